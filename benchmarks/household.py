"""The household world's speed and size beside ALFWorld, EnvPool and the floor, through the public API.

python benchmarks/household.py ALFWORLD_GAMES --peer PYTHON_WITH_ALFWORLD --grids PYTHON_WITH_ENVPOOL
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
BOSS_LEVEL = "BabyAI-BossLevel-v0"
ONE_GAME_IN = 25
WARM_UP_SCENARIOS = 200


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


def fresh_rows(split):
    """Scenarios a second, each drawn, packed and observed by `reset`, which is how EnvPool's are timed."""
    envs = gym.make_vec(ID, BATCH, view="tensor", split=split)
    envs.reset(seed=0)
    return rate(lambda: envs.reset() and BATCH, rounds=3, seconds=0.5)


def fresh_objects():
    seeds = itertools.count()
    return rate(lambda: len(afield.generate("household", "train", 200, next(seeds))), rounds=3, seconds=0.5)


def run_peer(python, script, *arguments):
    command = [python, Path(__file__).with_name(script), *arguments]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return json.loads(output.splitlines()[-1])


def against(name, ours, theirs):
    return name, f"{ours:,.0f}", f"{theirs:,.1f}", f"{ours / theirs:,.1f}"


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


def text_rows(games, python):
    peer = run_peer(python, "alfworld_peer.py", *games)
    choose = random.Random(0).choice
    same_games = [scenario for game in games for scenario in afield.load_scenarios(game)]
    default = text_steps(gym.make(ID), choose)
    preset = text_steps(gym.make(ID, preset="alfworld"), choose)
    replayed = text_steps(gym.make(ID, scenarios=same_games), choose)
    load = load_seconds(games)
    return [
        against(f"text steps/s against ALFWorld, {FRESH}", default, peer["steps"]),
        against("the same, with the `alfworld` preset", preset, peer["steps"]),
        against("text steps/s, the peer's games", replayed, peer["steps"]),
        against("the same, leaving out the peer's resets", replayed, peer["bare"]),
        (
            "ms to load a game",
            f"{load * 1e3:.1f}",
            f"{peer['load'] * 1e3:,.0f}",
            f"{peer['load'] / load:,.1f}",
        ),
    ]


def tensor_rows():
    name = f"tensor steps/s at batch {BATCH:,} against the floor"
    fresh = gym.make_vec(ID, BATCH, view="tensor")
    replayed = gym.make_vec(ID, BATCH, view="tensor", **REPLAY)
    return [
        against(f"{name}, {FRESH}", *tensor_steps(fresh, steps=510, rounds=5)),
        against(f"{name}, {REPLAYED}", *tensor_steps(replayed, steps=510, rounds=5)),
    ]


def generation_rows(python):
    peer = run_peer(python, "navigation_peers.py", "envpool", BOSS_LEVEL)
    return [
        against("fresh scenarios/s against EnvPool's BossLevel", fresh_rows("train"), peer["fresh"]),
        against("the same, in the `environment` split", fresh_rows("environment"), peer["fresh"]),
        ("`Scenario` objects/s from `afield.generate`", f"{fresh_objects():,.0f}", "", ""),
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "games", type=Path, help=f"a folder of ALFWorld's games; one in {ONE_GAME_IN} is used"
    )
    parser.add_argument("--peer", required=True, help="a Python that has alfworld installed")
    parser.add_argument("--grids", required=True, help="a Python that has envpool installed")
    arguments = parser.parse_args()
    games = sorted(arguments.games.rglob("game.tw-pddl"))[::ONE_GAME_IN]
    one_core()
    afield.generate("household", count=WARM_UP_SCENARIOS)  # So many that the generator is compiled.
    table(
        ("measure", "afield", "peer", "ratio"),
        *text_rows(games, arguments.peer),
        *tensor_rows(),
        *generation_rows(arguments.grids),
        ("kB a live environment", f"{bytes_an_environment() / 1e3:.0f}", "", ""),
    )


if __name__ == "__main__":
    main()
