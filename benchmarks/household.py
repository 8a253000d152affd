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

import gymnasium as gym
from timing import FRESH, REPLAY, REPLAYED, one_core, rate, table, tensor_steps, text_steps

import afield

ID, BATCH = "afield/Household-v0", 1024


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

    load, choose = load_seconds(games), random.Random(0).choice
    fresh = gym.make_vec(ID, BATCH, view="tensor", preset="alfworld")
    replayed = gym.make_vec(ID, BATCH, view="tensor", preset="alfworld", **REPLAY)
    tensors = f"tensor steps/s at batch {BATCH:,} against the floor"
    same = [scenario for game in games for scenario in afield.load_scenarios(game)]
    table(
        ("measure", "afield", "peer", "ratio"),
        against(
            "text steps/s, a fresh scenario at each reset",
            text_steps(gym.make(ID, preset="alfworld"), choose),
            peer["steps"],
        ),
        against(
            "text steps/s, the peer's games",
            ours := text_steps(gym.make(ID, scenarios=same), choose),
            peer["steps"],
        ),
        against("the same, leaving out the peer's resets", ours, peer["bare"]),
        (
            "ms to load a game",
            f"{load * 1e3:.1f}",
            f"{peer['load'] * 1e3:,.0f}",
            f"{peer['load'] / load:,.1f}",
        ),
        against(f"{tensors}, {FRESH}", *tensor_steps(fresh, steps=255, rounds=3)),
        against(f"{tensors}, {REPLAYED}", *tensor_steps(replayed)),
        *(
            (f"fresh `{split}` scenarios/s", f"{fresh_scenarios(split):,.0f}", "", "")
            for split in ("train", "environment")
        ),
        ("kB a live environment", f"{bytes_an_environment() / 1e3:.0f}", "", ""),
    )


if __name__ == "__main__":
    main()
