"""The navigation world's speed beside EnvPool, XLand-MiniGrid and MiniGrid, with observations and resets.

python benchmarks/navigation.py [--peer PYTHON_WITH_ENVPOOL_AND_XMINIGRID]

Every reset, on each side, makes a new level. afield plays its own scenarios, with default parameters but for
the size and the step limit, which are those of the peer's level.
"""

import argparse
import contextlib
import io
import itertools
import json
import os
import subprocess
import time
from functools import partial
from pathlib import Path
from random import Random

import gymnasium as gym
import numpy as np
from timing import FRESH, REPLAY, REPLAYED, one_core, rate, table

import afield
from afield.agents.navigation.expert import advise
from afield.envs.episode import Episode
from afield.envs.world import STATUS
from afield.scenarios.navigation.generator import GridGenerator

ID, BATCH = "afield/Navigation-v0", 1024
THREADED_BATCH = 16_384
COUNTED_EPISODES = 200_000
LEVELS = {
    "MiniGrid-DoorKey-8x8-v0": {"size": 8, "max_steps": 640},
    "BabyAI-GoToLocal-v0": {"size": 8, "max_steps": 64},
    "BabyAI-BossLevel-v0": {"size": 22, "max_steps": 576},  # The lowest of its limits, so the most resets.
}
quick_rate = partial(rate, rounds=3, seconds=0.5)


def imported(env, seeds):
    return [env.reset(seed=seed) and afield.from_minigrid(env) for seed in seeds]


def batch_stepper(slots=BATCH, **arguments):
    """Each call takes 16 steps of random actions. Enough are taken first for episodes to end."""
    envs = gym.make_vec(ID, slots, view="tensor", **arguments)
    envs.reset(seed=0)
    actions = itertools.cycle(np.random.default_rng(0).integers(7, size=(251, slots)))

    def work():
        return sum(len(envs.step(next(actions))[1]) for _ in range(16))

    for _ in range(8):
        work()
    return work


def batch_resetter(**arguments):
    envs = gym.make_vec(ID, BATCH, view="tensor", **arguments)
    envs.reset(seed=0)
    return lambda: envs.reset() and BATCH


def share_of_new_scenarios(size):
    """Of a seed's first scenarios. They are compared by grid, start and mission, and not by words."""
    filler = GridGenerator("train", {"size": size}).row_filler()
    blank = filler.blank()
    grids = blank._make(np.repeat(array, BATCH, axis=0) for array in blank)
    status, rows, seeds = np.zeros(BATCH, STATUS), np.arange(BATCH), np.zeros(BATCH, np.uint64)
    hashes = []
    for first in range(0, COUNTED_EPISODES, BATCH):
        filler.fill(grids, status, rows, seeds, first + rows)
        parts = (grids.cells, grids.agent, grids.settings)
        contents = np.hstack([part.reshape(BATCH, -1).view(np.uint8) for part in parts])
        hashes += [hash(content.tobytes()) for content in contents]
    return len(set(hashes)) / len(hashes)


def single_stepper(env):
    actions = np.random.default_rng(0).integers(7, size=997).tolist()
    env.reset(seed=0)

    def work():
        for action in actions:
            if any(env.step(action)[2:4]):
                env.reset()
        return len(actions)

    return work


def one_and_two_threads(level, cores):
    """They take turns, with all the cores to run on."""
    own_core = os.sched_getaffinity(0)
    os.sched_setaffinity(0, cores)
    steppers = [batch_stepper(THREADED_BATCH, threads=threads, **LEVELS[level]) for threads in (1, 2)]
    rates = np.median([[rate(one, rounds=1, seconds=0.4) for one in steppers] for _ in range(5)], axis=0)
    os.sched_setaffinity(0, own_core)
    return rates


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
        "`Scenario` objects/s, `train`": lambda: len(
            afield.generate("navigation", "train", 200, next(seeds))
        ),
        "`Scenario` objects/s, `environment`": lambda: len(
            afield.generate("navigation", "environment", 200, next(seeds))
        ),
        "mutations/s": lambda: len([generator.mutate(parent, random) for parent in parents]),
        "the expert's answers/s": lambda: len([advise(*state) for state in states]),
    }
    work[f"tensor steps/s at batch {BATCH:,}, {FRESH}"] = batch_stepper()
    work[f"tensor steps/s at batch {BATCH:,}, {REPLAYED}"] = batch_stepper(**REPLAY)
    for split in ("train", "environment", "domain"):
        work[f"scenarios/s in a batch, `{split}`"] = batch_resetter(split=split)
    return [(name, f"{quick_rate(one):,.0f}") for name, one in work.items()]


def peer_rates(python, name, level):
    command = [python, Path(__file__).with_name("navigation_peers.py"), name, level]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return json.loads(output.splitlines()[-1])


def measure(level, python, cores):
    size = LEVELS[level]["size"]
    steps = rate(batch_stepper(**LEVELS[level]), rounds=3, seconds=1)
    fresh = quick_rate(batch_resetter(**LEVELS[level]))
    envpool = peer_rates(python, "envpool", level) if python else None
    xland = peer_rates(python, "xland", level) if python and "DoorKey" in level else None
    one_thread, two_threads = one_and_two_threads(level, cores)
    envs = gym.make(ID, view="tensor", **LEVELS[level]), gym.make(f"minigrid:{level}")
    steppers = [single_stepper(env) for env in envs]
    single, minigrid = np.median([[rate(one, 1, 0.3) for one in steppers] for _ in range(3)], axis=0)
    return {
        "size, step limit": f"{size}, {LEVELS[level]['max_steps']}",
        f"afield, steps/s at batch {BATCH:,}": f"{steps:,.0f}",
        "EnvPool, steps/s": against(steps, envpool["steps"]) if envpool else "",
        "XLand-MiniGrid, steps/s": against(steps, xland["steps"]) if xland else "",
        "afield, fresh levels/s": f"{fresh:,.0f}",
        "EnvPool, fresh levels/s": against(fresh, envpool["fresh"]) if envpool else "",
        "XLand-MiniGrid, fresh levels/s": against(fresh, xland["fresh"]) if xland else "",
        f"afield, new among {COUNTED_EPISODES:,} episodes": f"{share_of_new_scenarios(size):.2%}",
        f"afield, steps/s at batch {THREADED_BATCH:,}, `threads=2`": f"{two_threads:,.0f}",
        "the same with one thread": against(two_threads, one_thread),
        "afield, steps/s in one environment": f"{single:,.0f}",
        "MiniGrid, steps/s": against(single, minigrid),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", help="a Python that has envpool and xminigrid installed")
    python, cores = parser.parse_args().peer, os.sched_getaffinity(0)
    one_core()
    with contextlib.redirect_stdout(io.StringIO()):  # BabyAI prints each level that it rejects.
        columns = [measure(level, python, cores) | frames(level) for level in LEVELS]
    table(("measure", *LEVELS), *((name, *(column[name] for column in columns)) for name in columns[0]))
    print()
    table(("measure", "afield"), *own_rates())


if __name__ == "__main__":
    main()
