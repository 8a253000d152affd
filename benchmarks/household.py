"""The household world's speed and size beside ALFWorld and the floor, through the public API.

python benchmarks/household.py ALFWORLD_GAMES --peer PYTHON_WITH_ALFWORLD
"""

import argparse
import gc
import itertools
import json
import random
import subprocess
import time
import tracemalloc
from pathlib import Path
from statistics import median

import gymnasium as gym
import numpy as np
from timing import floor, one_core, rate, table

import afield

ID, BATCH = "afield/Household-v0", 1024


def text_steps(**source):
    """Random admissible commands, with a reset whenever an episode ends."""
    env, choose = gym.make(ID, **source), random.Random(0).choice
    env.reset(seed=0)

    def episode():
        _, info = env.reset()
        steps = terminated = truncated = 0
        while not (terminated or truncated):
            _, _, terminated, truncated, info = env.step(choose(info["admissible_commands"]))
            steps += 1
        return steps

    return rate(episode)


def tensor_steps():
    """Random legal actions. They are drawn once and replayed from the same seed, so only `step` is timed."""
    envs, chance = gym.make_vec(ID, BATCH, view="tensor", preset="alfworld"), np.random.default_rng(0)
    _, info = envs.reset(seed=0)
    actions = []
    for _ in range(1020):
        actions.append(
            (chance.random(info["action_mask"].shape, np.float32) * info["action_mask"]).argmax(axis=1)
        )
        *_, info = envs.step(actions[-1])
    rates, floors = [], []
    for _ in range(9):  # In turn with the floor, so that a change in the machine's pace meets both.
        floors.append(floor())
        envs.reset(seed=0)
        start = time.perf_counter()
        for batch in actions:
            envs.step(batch)
        rates.append(BATCH * len(actions) / (time.perf_counter() - start))
    return median(rates), median(floors)


def load_seconds(games):
    """From a file to the first observation."""
    env, times = gym.make(ID), []
    env.reset(seed=0)
    afield.load_scenarios(games[0])
    for game in games:
        start = time.perf_counter()
        env.reset(options={"scenario": afield.load_scenarios(game)[0]})
        times.append(time.perf_counter() - start)
    return sum(times) / len(times)


def fresh_scenarios(split):
    seeds = itertools.count()
    return rate(lambda: len(afield.generate("household", split, 200, next(seeds), preset="alfworld")))


def bytes_an_environment(count=500):
    """Each with a scenario of its own, ten steps in."""
    gc.collect()
    tracemalloc.start()
    envs = [gym.make(ID, preset="alfworld") for _ in range(count)]
    for seed, env in enumerate(envs):
        _, info = env.reset(seed=seed)
        for _ in range(10):
            *_, info = env.step(random.choice(info["admissible_commands"]))
    gc.collect()
    size = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    return size / count


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", type=Path, help="a folder of ALFWorld's games; every tenth is used")
    parser.add_argument("--peer", required=True, help="a Python that has alfworld installed")
    arguments = parser.parse_args()
    games = sorted(arguments.games.rglob("game.tw-pddl"))[::10]
    one_core()
    command = [arguments.peer, Path(__file__).with_name("alfworld_peer.py"), *games]
    peer = json.loads(
        subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()[-1]
    )

    def against(name, ours, theirs):
        return name, f"{ours:,.0f}", f"{theirs:,.1f}", f"{ours / theirs:,.1f}"

    load = load_seconds(games)
    same = [scenario for game in games for scenario in afield.load_scenarios(game)]
    table(
        ("measure", "afield", "peer", "ratio"),
        against("text steps/s, a fresh scenario at each reset", text_steps(preset="alfworld"), peer["steps"]),
        against("text steps/s, the peer's games", ours := text_steps(scenarios=same), peer["steps"]),
        against("the same, leaving out the peer's resets", ours, peer["bare"]),
        (
            "ms to load a game",
            f"{load * 1e3:.1f}",
            f"{peer['load'] * 1e3:,.0f}",
            f"{peer['load'] / load:,.1f}",
        ),
        against(f"tensor steps/s at batch {BATCH:,}, against the floor", *tensor_steps()),
        *(
            (f"fresh `{split}` scenarios/s", f"{fresh_scenarios(split):,.0f}", "", "")
            for split in ("train", "environment")
        ),
        ("kB a live environment", f"{bytes_an_environment() / 1e3:.0f}", "", ""),
    )


if __name__ == "__main__":
    main()
