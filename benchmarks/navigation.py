"""The navigation world's speed beside EnvPool, XLand-MiniGrid and MiniGrid, with observations and resets.

python benchmarks/navigation.py [--peer PYTHON_WITH_ENVPOOL_AND_XMINIGRID]

Without a peer it measures only frames, the generator and the expert.
"""

import argparse
import contextlib
import io
import itertools
import json
import os
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random

import gymnasium as gym
import numpy as np
from timing import FRESH, REPLAY, REPLAYED, one_core, rate, table, tensor_steps

import afield
from afield.agents.navigation.expert import advise
from afield.envs.episode import Episode
from afield.scenarios.navigation.generator import GridGenerator

ID, BATCH = "afield/Navigation-v0", 1024
LEVELS = ["MiniGrid-DoorKey-8x8-v0", "BabyAI-GoToLocal-v0", "BabyAI-BossLevel-v0"]


def imported(env, seeds):
    return [env.reset(seed=seed) and afield.from_minigrid(env) for seed in seeds]


def batch_stepper(bank, steps=1):
    envs = gym.make_vec(ID, BATCH, view="tensor", scenarios=bank)
    envs.reset(seed=0)
    actions = itertools.cycle(np.random.default_rng(0).integers(7, size=(997, BATCH)))
    return lambda: sum(len(envs.step(next(actions))[1]) for _ in range(steps))


def single_stepper(env):
    actions = np.random.default_rng(0).integers(7, size=997).tolist()
    env.reset(seed=0)

    def work():
        for action in actions:
            if any(env.step(action)[2:4]):
                env.reset()
        return len(actions)

    return work


def two_threads(bank, cores):
    """Two vector environments, a thread each. The kernels release the GIL."""
    steppers = [batch_stepper(bank, 200) for _ in range(2)]
    with ThreadPoolExecutor(2, initializer=os.sched_setaffinity, initargs=(0, cores)) as pool:
        return rate(lambda: sum(pool.map(lambda stepper: stepper(), steppers)))


def frames(level):
    """Each draws the same moments of the same episodes, with cells of as many pixels. Steps are not timed."""
    rates, actions = [], np.random.default_rng(0).integers(3, size=40).tolist()
    theirs = gym.make(f"minigrid:{level}", render_mode="rgb_array").unwrapped
    ours = gym.make(
        ID, view="tensor", scenarios=imported(theirs, range(12)), render_mode="rgb_array"
    ).unwrapped
    theirs.tile_size = min(48, 800 // theirs.width)
    for seed in range(12):
        seconds = []
        for env in (ours, theirs):
            env.reset(seed=seed)
            seconds.append(0)
            for action in actions:
                env.step(action)
                start = time.perf_counter()
                env.render()
                seconds[-1] += time.perf_counter() - start
        rates.append(len(actions) / np.array(seconds))
    mine, minigrid = np.median(rates, axis=0)
    return {"afield, frames/s": f"{mine:,.0f}", "MiniGrid, frames/s": against(mine, minigrid)}


def against(ours, theirs):
    return f"{theirs:,.0f} ({ours / theirs:.1f} times)"


def own_rates():
    """Of the generator, mutation, the expert along witnesses, and a batch of generated grids."""
    seeds, generator, random = itertools.count(), GridGenerator("train", {}), Random(0)
    parents, env = afield.generate("navigation", count=40), gym.make(ID).unwrapped
    states = []
    for scenario in parents:
        env.reset(options={"scenario": scenario})
        for command in scenario.witness:
            states.append((scenario, Episode.restored(env.snapshot()).arrays))
            env.step(command)
    work = {
        "scenarios/s, `train`": lambda: len(afield.generate("navigation", "train", 200, next(seeds))),
        "scenarios/s, `environment`": lambda: len(
            afield.generate("navigation", "environment", 200, next(seeds))
        ),
        "mutations/s": lambda: len([generator.mutate(parent, random) for parent in parents]),
        "the expert's answers/s": lambda: len([advise(*state) for state in states]),
    }
    rates = {name: rate(one, rounds=3, seconds=1) for name, one in work.items()}
    for name, arguments in {FRESH: {}, REPLAYED: REPLAY}.items():
        envs = gym.make_vec(ID, BATCH, view="tensor", **arguments)
        rates[f"tensor steps/s at batch {BATCH:,}, {name}"], _ = tensor_steps(envs, steps=4000, rounds=3)
    return [(name, f"{one:,.0f}") for name, one in rates.items()]


def measure(level, python, cores):
    def peer(name):
        command = [python, Path(__file__).with_name("navigation_peers.py"), name, level]
        return json.loads(
            subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()[-1]
        )

    theirs, seeds = gym.make(f"minigrid:{level}"), itertools.count(BATCH)
    bank = imported(theirs, range(BATCH))
    batch, envpool = rate(batch_stepper(bank)), peer("envpool")
    xland = peer("xland") if "DoorKey" in level else None
    steppers = [single_stepper(env) for env in (gym.make(ID, view="tensor", scenarios=bank), theirs)]
    single, minigrid = np.median([[rate(one, 1, 0.6) for one in steppers] for _ in range(9)], axis=0)
    fresh = rate(lambda: len(imported(theirs, [next(seeds)])), rounds=3)
    return {
        f"afield, steps/s at batch {BATCH:,}, replaying {BATCH:,} imported levels": f"{batch:,.0f}",
        "EnvPool": against(batch, envpool["steps"]),
        "XLand-MiniGrid": against(batch, xland["steps"]) if xland else "",
        "afield, two threads": f"{two_threads(bank, cores):,.0f}",
        "afield, one environment": f"{single:,.0f}",
        "MiniGrid": against(single, minigrid),
        "fresh scenarios/s: MiniGrid's, imported": f"{fresh:,.0f}",
        "fresh scenarios/s: EnvPool": f"{envpool['fresh']:,.0f}",
        "fresh scenarios/s: XLand-MiniGrid": f"{xland['fresh']:,.0f}" if xland else "",
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", help="a Python that has envpool and xminigrid installed")
    python, cores = parser.parse_args().peer, os.sched_getaffinity(0)
    one_core()
    with contextlib.redirect_stdout(io.StringIO()):  # BabyAI prints each level that it rejects.
        columns = [(measure(level, python, cores) if python else {}) | frames(level) for level in LEVELS]
    table(("measure", *LEVELS), *((name, *(column[name] for column in columns)) for name in columns[0]))
    print()
    table(("measure", "afield"), *own_rates())


if __name__ == "__main__":
    main()
