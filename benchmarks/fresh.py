"""Fresh scenarios in a vector environment: `python benchmarks/fresh.py PART [--worlds WORLD...]`."""

import argparse
import os
import resource
import subprocess
import sys
import time
from functools import partial
from itertools import chain, cycle
from statistics import median
from tempfile import TemporaryDirectory

import gymnasium as gym
import numpy as np
from timing import one_core, rate, table

import afield
from afield.core.registry import lookup
from afield.envs.lazy_scenario import LazyScenario, digests_of
from afield.scenarios.generate import stream
from afield.scenarios.splits import SPLITS

BATCH = 1024
EPISODES_WITH_IDS = 20_000
THREADED_BATCHES = (1024, 4096, 16384)
COLD_STARTS = (("text", 1), ("tensor", 64), ("tensor", BATCH))
FIRST_EPISODE = """
import sys, gymnasium as gym, numpy as np, afield
env_id, view, slots = sys.argv[1:]
envs = gym.make_vec(env_id, int(slots), view=view) if view == "tensor" else gym.make(env_id)
_, info = envs.reset(seed=0)
ended = False
while not np.any(ended):
    action = info["action_mask"].argmax(axis=1) if view == "tensor" else info["admissible_commands"][0]
    _, _, terminated, truncated, info = envs.step(action)
    ended = terminated | truncated
"""


def one_step_episodes(world):
    """Return a function that ends a batch of episodes, and gives the step's infos."""
    envs = gym.make_vec(lookup(world).env_id, BATCH, view="tensor", max_steps=1, autoreset_mode="SameStep")
    envs.reset(seed=0)
    actions = np.zeros(BATCH, np.int64)
    return lambda: envs.step(actions)[4]


def share(worlds, episodes):
    """How many of the episodes under default settings play a scenario that none before them did.

    Ids need Python, so a longer run compares the arrays of the first states. That ignores the wording.
    """
    rows = []
    for world in worlds:
        finish = one_step_episodes(world)
        ids = []
        while len(ids) < EPISODES_WITH_IDS:
            ids.extend(finish()["final_info"]["scenario_id"])
        generator = lookup(world).load("generator")("train", {}).for_view("tensor")
        digests = []
        for first in range(0, episodes or 1_000_000, BATCH):
            scenarios = [LazyScenario(generator, 0, index) for index in range(first, first + BATCH)]
            digests += digests_of(scenarios, world)
        rows.append(
            [world, *(f"{len(set(keys)) / len(keys):.2%} of {len(keys):,}" for keys in (ids, digests))]
        )
    table(["world", "episodes with a new id", "with new arrays"], *rows)


def memory(worlds, episodes):
    """The peak resident memory as episodes end."""
    (world,) = worlds
    episodes = episodes or 10_000_000
    finish, played, peaks = one_step_episodes(world), 0, []
    start = time.process_time()
    for mark in (0.01, 0.1, 0.5, 1):
        while played < mark * episodes:
            played += int(finish()["_final_info"].sum())
        peaks.append(f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.1f} MB")
    row = [world, f"{played:,}", *peaks, f"{played / (time.process_time() - start):,.0f}"]
    table(["world", "episodes", "after 1%", "after 10%", "after 50%", "at the end", "episodes/s"], row)


def audit(worlds, episodes):
    """Half of the scenarios are of `train`, and the other splits share the rest."""
    half = (episodes or 50_000) // 2
    others = SPLITS[1:]
    rows = []
    for world in worlds:
        start = time.process_time()
        tested = chain.from_iterable(stream(world, split, half // len(others), 0, {}) for split in others)
        result = afield.audit(stream(world, "train", half, 0, {}), tested)
        audited = sum(figures["scenarios"] for figures in (result["first"], *result["second"].values()))
        rows.append([world, f"{audited:,}", str(result["leaks"]), f"{time.process_time() - start:.0f}"])
    table(["world", "scenarios", "leaks", "seconds, with generating"], *rows)


def random_stepper(world, slots, threads):
    """Return a function that takes a step of random actions. Enough are taken first for episodes to end."""
    envs = gym.make_vec(lookup(world).env_id, slots, view="tensor", threads=threads)
    envs.reset(seed=0)
    actions = cycle(np.random.default_rng(0).integers(envs.single_action_space.n, size=(61, slots)))
    for _ in range(300):
        envs.step(next(actions))
    return lambda: len(envs.step(next(actions))[1])


def threads(worlds, _episodes):
    """One thread and two take turns, so that the machine's moods strike both."""
    rows = []
    for world in worlds:
        for slots in THREADED_BATCHES:
            steppers = [random_stepper(world, slots, threads) for threads in (1, 2)]
            rates = np.array([[rate(one, rounds=1, seconds=0.4) for one in steppers] for _ in range(7)])
            one, two = np.median(rates, axis=0)
            times = median(rates[:, 1] / rates[:, 0])
            rows.append([world, f"{slots:,}", f"{one:,.0f}", f"{two:,.0f}", f"{times:.2f}"])
    table(["world", "slots", "steps/s, one thread", "`threads=2`", "times"], *rows)


def seconds_to_first_episode(python, world, view, slots, cache):
    """The processor time of a new process that plays until an episode ends."""
    command = [python, "-c", FIRST_EPISODE, lookup(world).env_id, view, str(slots)]
    before = os.times()
    subprocess.run(command, check=True, cwd=cache, env=os.environ | {"NUMBA_CACHE_DIR": cache})
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def cold(worlds, _episodes, python):
    """From an empty cache of kernels, and then again with the cache that this leaves."""
    one_core()
    rows = []
    for world in worlds:
        for view, slots in COLD_STARTS:
            with TemporaryDirectory() as cache:
                seconds = [seconds_to_first_episode(python, world, view, slots, cache) for _ in range(2)]
            rows.append([world, view, f"{slots:,}", *(f"{one:.1f}" for one in seconds)])
    table(["world", "view", "slots", "seconds to the first finished episode", "the next time"], *rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["share", "memory", "audit", "threads", "cold"])
    parser.add_argument(
        "--worlds", nargs="+", default=["navigation", "household"], help="for memory, just one"
    )
    parser.add_argument("--episodes", type=int, help="or scenarios, for the audit")
    parser.add_argument("--python", default=sys.executable, help="for cold: one that has the afield to time")
    given = parser.parse_args()
    if given.part == "memory" and len(given.worlds) > 1:
        parser.error("memory takes one world, since a process has one peak")
    parts = {"share": share, "memory": memory, "audit": audit, "threads": threads}
    parts["cold"] = partial(cold, python=given.python)
    parts[given.part](given.worlds, given.episodes)
