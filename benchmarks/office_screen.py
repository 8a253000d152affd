"""The speed of the office's generator and screen, in processor time, and whether its witnesses win.

python benchmarks/office_screen.py [--scenarios 100] [--workbench FOLDER]
"""

import argparse
import time
from random import Random
from statistics import median

import gymnasium as gym
from timing import one_core, table

import afield

ROUNDS = 3


def generated(count, difficulty):
    """Scenarios with their witnesses for the screen, and how many were made a second."""
    afield.generate("office", "validation", 1, difficulty=difficulty)  # The first reads the content files.
    began = time.process_time()
    scenarios = list(afield.generate("office", count=count, difficulty=difficulty))
    return scenarios, count / (time.process_time() - began)


def witness_round(env, scenarios):
    """Steps a second, with resets, and wins. A later round finds some of its screens' sections kept."""
    began, wins = time.process_time(), 0
    for scenario in scenarios:
        env.reset(options={"scenario": scenario})
        for command in scenario.witness:
            *_, info = env.step(command)
        wins += info["success"]
    steps = sum(len(scenario.witness) for scenario in scenarios)
    return steps / (time.process_time() - began), wins


def random_round(env, scenarios, seed=0, steps=30):
    """Steps a second of random admissible commands, other than those that end an episode."""
    rng, began = Random(seed), time.process_time()
    for scenario in scenarios:
        _, info = env.reset(options={"scenario": scenario})
        for _ in range(steps):
            commands = info["admissible_commands"]
            command = rng.choice(commands)
            while command.startswith(("send_msg_to_user", "report_infeasible")):
                command = rng.choice(commands)
            *_, info = env.step(command)
    return steps * len(scenarios) / (time.process_time() - began)


def row(name, scenarios, fresh_rate=""):
    env = gym.make("afield/Office-v0", scenarios=scenarios, max_steps=10_000)
    first_rate, wins = witness_round(env, scenarios)
    later_rate = median(witness_round(env, scenarios)[0] for _ in range(ROUNDS))
    random_rate = median(random_round(env, scenarios, seed) for seed in range(ROUNDS))
    length = median(len(scenario.witness) for scenario in scenarios)
    rates = [f"{rate:,.0f}" for rate in (first_rate, later_rate, random_rate)]
    return [name, fresh_rate, f"{wins} of {len(scenarios)}", f"{length:.0f}", *rates]


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--scenarios", type=int, default=100, help="how many at each difficulty")
    parser.add_argument("--workbench", help="a WorkBench folder")
    given = parser.parse_args()
    one_core()
    speeds = ["first play, steps/s", "replay", "random clicks"]
    rows = [["tasks", "fresh organisations/s", "witnesses won", "median length", *speeds]]
    for difficulty in range(1, 6):
        scenarios, fresh_rate = generated(given.scenarios, difficulty)
        rows.append(row(f"difficulty {difficulty}", scenarios, f"{fresh_rate:,.0f}"))
    if given.workbench:
        tasks = afield.load_scenarios(given.workbench)
        rows.append(row("WorkBench", [task.model_copy(update={"interface": "screen"}) for task in tasks]))
    table(*rows)


if __name__ == "__main__":
    main()
