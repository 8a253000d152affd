"""How well the household's planner and expert do: people's sentences, and distances.

python benchmarks/household_agents.py expert
python benchmarks/household_agents.py sentences --alfworld FOLDER_WITH_GAMES_AND_HUMAN_INSTRUCTIONS
"""

import argparse
import json
import time
from functools import partial
from pathlib import Path
from statistics import NormalDist, mean, median, quantiles

import gymnasium as gym
from timing import table

import afield
from afield.agents.household.expert import advise
from afield.agents.household.planner import HouseholdPlanner
from afield.envs.episode import Episode

COLUMNS = "success (95% interval)", "mean steps"


def result(scenarios, **switches):
    """The interval is Wilson's, which takes episodes to be independent."""
    run = afield.run(partial(HouseholdPlanner, **switches), scenarios)
    rate, spread = run.success_rate, NormalDist().inv_cdf(0.975) ** 2 / len(scenarios)
    middle, half = rate + spread / 2, (spread * rate * (1 - rate) + spread**2 / 4) ** 0.5
    low, high = (100 * (middle + sign * half) / (1 + spread) for sign in (-1, 1))
    return f"{rate:.1%} ({low:.1f} to {high:.1f})", f"{run.mean_steps:.1f}"


def sentences(folder):
    games = {game.tags["game"]: game for game in afield.load_scenarios(folder / "valid_unseen")}
    scenarios = [
        games[name].model_copy(update={"instruction": sentence})
        for row in map(json.loads, (folder / "human_instructions.jsonl").read_text().splitlines())
        if (name := "/".join(row["game"].split("/")[1:3])) in games
        for sentence in row["sentences"]
    ]
    rows = [(str(on), str(len(scenarios)), *result(scenarios, reflection=on)) for on in (True, False)]
    table(("reflection", "sentences", *COLUMNS), *rows)


def expert():
    """At every step of the planner's episodes."""
    env, found = gym.make("afield/Household-v0").unwrapped, {}
    homes = afield.generate("household", split="validation", count=60, surprises=True)
    for trace in afield.run("planner", homes).traces:
        env.reset(options={"scenario": trace.scenario})
        chores = 1 if "chores" not in trace.scenario.tags["task"] else len(trace.scenario.goal)
        for step in trace.steps:
            arrays, start = Episode.restored(env.snapshot()).arrays, time.process_time()
            quality = advise(trace.scenario, arrays).quality
            found.setdefault(chores, []).append((1e3 * (time.process_time() - start), quality == "exact"))
            env.step(step.action)
    rows = []
    for chores, calls in sorted(found.items()):
        times, exact = zip(*calls, strict=True)
        spread = f"{median(times):.1f}", f"{quantiles(times, n=20)[-1]:.0f}"
        rows.append((str(chores), str(len(calls)), f"{mean(exact):.1%}", *spread))
    table(("chores", "states", "exact", "median ms", "95th percentile"), *rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    measures = parser.add_subparsers(dest="measure", required=True)
    measures.add_parser("expert")
    measures.add_parser("sentences").add_argument("--alfworld", type=Path, required=True)
    arguments = parser.parse_args()
    if arguments.measure == "expert":
        expert()
    else:
        sentences(arguments.alfworld)
