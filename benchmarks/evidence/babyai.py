"""Whether a policy that is trained only on afield's own grids wins BabyAI levels that it never saw."""

import contextlib
import io
from functools import cache

import gymnasium as gym

import afield
from examples import ppo

from .study import SEEDS, over_seeds, print_table

LEVELS = ["GoToLocal", "PickupLoc", "Open"]
"""Chosen before any result: three verbs, one room and nine, and descriptions by side."""
LEVEL_STEPS = 300_000
"""Of training on each level. The one policy for afield's grids gets as many as the three together."""
OWN_TASKS = {"difficulty": 1, "size": (7, 13), "clutter": (3, 8), "tasks": ("go_to", "pick_up", "open")}
MOVES = range(6)  # All but "done".
TEST_SEEDS = range(1_000_000, 1_000_200)
TRAINING_SEEDS = range(2000)


@cache
def imported(level, seeds):
    """Return a level's scenario for each of BabyAI's seeds."""
    env = gym.make(f"minigrid:BabyAI-{level}-v0")
    scenarios = []
    with contextlib.redirect_stdout(io.StringIO()):  # BabyAI prints each draw that it rejects.
        for seed in seeds:
            env.reset(seed=seed)
            scenarios.append(afield.from_minigrid(env))
    return scenarios


def success_on(level, policy, seed):
    return ppo.wins(policy, imported(level, TEST_SEEDS), seed).mean()


def untrained(seed):
    """Return each level's success for a policy that picks at random among the moves that have an effect."""
    return {level: success_on(level, ppo.new_policy(seed, MOVES), seed) for level in LEVELS}


def trained_on_afield(seed):
    """Train on generated grids with the default curriculum, and return each level's success."""
    policy = ppo.new_policy(seed, MOVES)
    curriculum = afield.curriculum("navigation", seed=seed, **OWN_TASKS)
    for _ in ppo.train_on(policy, curriculum, len(LEVELS) * LEVEL_STEPS, seed):
        pass
    return {level: success_on(level, policy, seed) for level in LEVELS}


def trained_on_level(level, seed):
    """Train on other seeds of a level, and return the success on that level."""
    policy = ppo.new_policy(seed, MOVES)
    envs = ppo.make_envs(ppo.SLOTS, scenarios=imported(level, TRAINING_SEEDS))
    for _ in ppo.train(policy, envs, LEVEL_STEPS, seed):
        pass
    return success_on(level, policy, seed)


def run(study):
    at_random = [study.measure(untrained, seed=seed) for seed in SEEDS]
    transferred = [study.measure(trained_on_afield, seed=seed) for seed in SEEDS]
    rows = []
    for level in LEVELS:
        columns = (
            [by_level[level] for by_level in at_random],
            [by_level[level] for by_level in transferred],
            [study.measure(trained_on_level, level=level, seed=seed) for seed in SEEDS],
        )
        rows.append([level, *(over_seeds(column).percent() for column in columns)])
    print_table(["level", "untrained", "trained on afield's grids", "trained on the level"], rows)
