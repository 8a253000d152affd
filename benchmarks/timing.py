"""What the benchmarks share: one core, medians of timed rounds, the floor, and the table."""

import os
import platform
import time
from statistics import median

import gymnasium as gym
import numpy as np

FRESH = "a fresh scenario each episode (the default)"
REPLAYED = "replaying a bank (`refresh=0.001`)"
REPLAY = {"refresh": 0.001}
"""A vector environment's arguments with which each scenario is played about a thousand times."""


def one_core():
    """Peers started from here inherit it."""
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    print(
        f"{platform.machine()}, Python {platform.python_version()}, Gymnasium {gym.__version__}, one core\n"
    )


def rate(work, rounds=5, seconds=1.5):
    """The median over rounds of units a second, where a call of `work` returns how many units it did."""
    work()
    rates = []
    for _ in range(rounds):
        start, done = time.perf_counter(), 0
        while (elapsed := time.perf_counter() - start) < seconds:
            done += work()
        rates.append(done / elapsed)
    return median(rates)


class Nothing(gym.Env):
    observation_space = gym.spaces.Box(0, 1, (1,), np.float32)
    action_space = gym.spaces.Discrete(2)
    observation = np.zeros(1, np.float32)

    def reset(self, *, seed=None, options=None):
        return self.observation, {}

    def step(self, action):
        return self.observation, 0.0, False, False, {}


def floor():
    """Steps a second of `SyncVectorEnv` over 64 environments that do nothing."""
    envs, actions = gym.vector.SyncVectorEnv([Nothing] * 64), np.zeros(64, np.int64)
    envs.reset()
    return rate(lambda: len(envs.step(actions)[1]), rounds=1, seconds=0.5)


def table(*rows):
    header, *body = rows
    for row in (header, ["---"] * len(header), *body):
        print("|", " | ".join(row), "|")


def text_steps(env, choose):
    """Steps a second of `choose(admissible commands)`, with a reset whenever an episode ends."""
    env.reset(seed=0)

    def episode():
        _, info = env.reset()
        steps = terminated = truncated = 0
        while not (terminated or truncated):
            _, _, terminated, truncated, info = env.step(choose(info["admissible_commands"]))
            steps += 1
        return steps

    return rate(episode)


def tensor_steps(envs, allowed=1, steps=1020, rounds=9):
    """Steps a second of random legal actions among those allowed, and the floor.

    They are drawn once and replayed from a snapshot, so only `step` is timed.
    """
    chance, actions = np.random.default_rng(0), []
    _, info = envs.reset(seed=0)
    start = envs.snapshot()
    for _ in range(steps):
        mask = info["action_mask"] * allowed
        actions.append((chance.random(mask.shape, np.float32) * mask).argmax(axis=1))
        *_, info = envs.step(actions[-1])
    rates, floors = [], []
    for _ in range(rounds):  # In turn with the floor, so that a change in the machine's pace meets both.
        floors.append(floor())
        envs.restore(start)
        began = time.perf_counter()
        for batch in actions:
            envs.step(batch)
        rates.append(envs.num_envs * steps / (time.perf_counter() - began))
    return median(rates), median(floors)
