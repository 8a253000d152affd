"""Imported levels against the real package, step for step."""

import os
import random
from importlib.util import find_spec

import gymnasium as gym
import numpy as np
import pytest

import afield
from afield.envs.navigation.moves import COMMANDS
from support import NAVIGATION, level, missing, refused

pytestmark = pytest.mark.filterwarnings("ignore")
OWN_RULES = ("RedBlueDoors", "Dynamic-Obstacles", "PutNear", "GoToObject", "GoToDoor", "Memory", "Fetch")
SEEDS = int(os.environ.get("AFIELD_MINIGRID_SEEDS", "2"))


def ids():
    if not find_spec("minigrid"):
        return ["BabyAI-BossLevel-v0"]
    import minigrid  # noqa: F401

    # The WFC levels need pattern files that MiniGrid's wheel lacks.
    return sorted(
        name for name in gym.registry if name.startswith(("MiniGrid-", "BabyAI-")) and "WFC" not in name
    )


def has_own_rules(name):
    return name.startswith(tuple(f"MiniGrid-{family}" for family in OWN_RULES))


def assert_same_episode(name, seed, choose):
    """Return whether it was won."""
    theirs = level(name, seed)
    scenario = afield.from_minigrid(theirs)
    ours = gym.make(NAVIGATION, view="tensor", scenarios=[scenario])
    (mine, info), real = ours.reset(), theirs.unwrapped.gen_obs()
    mask = info["action_mask"]
    for action in choose(scenario, mask):
        assert np.array_equal(mine["image"], real["image"]) and mine["direction"] == real["direction"]
        mine, reward, *flags, info = ours.step(action)
        mask[:] = info["action_mask"]
        real, real_reward, *real_flags, _ = theirs.step(action)
        assert flags == real_flags and reward == pytest.approx(real_reward, abs=1e-6)
        if any(flags):
            break
    assert np.array_equal(mine["image"], real["image"]) and mine["direction"] == real["direction"]
    return info["success"]


def oracles(scenario, _):
    steps = afield.run("oracle", [scenario]).traces[0].steps
    return [COMMANDS.index(step.action) for step in steps if step.action] or [6]


@pytest.mark.parametrize("name", [name for name in ids() if not has_own_rules(name)])
@pytest.mark.slow
def test_random_and_winning_episodes_are_identical(name):
    wins = 0
    for seed in range(SEEDS):
        chance = random.Random(seed)

        def meddling(scenario, mask, chance=chance):
            """Part of a winning plan, and then at random, eager to pick up, drop and toggle."""
            plan = oracles(scenario, mask)
            yield from plan[: chance.randrange(len(plan))]
            for _ in range(200):
                yield chance.choices(range(7), np.array([2, 2, 6, 9, 3, 7, 0]) * mask + 0.5)[0]

        assert_same_episode(name, seed, meddling)
        wins += assert_same_episode(name, seed, oracles)
    assert wins or "Playground" in name  # It has no goal.


def test_every_level_is_either_imported_or_refused_by_name():
    if not find_spec("minigrid"):
        missing("needs the minigrid package")
    assert len([name for name in ids() if not has_own_rules(name)]) >= 148  # As many as MiniGrid 3.3 has.
    for name in filter(has_own_rules, ids()):
        with refused(f"{name}: .*rules of its own"):
            afield.from_minigrid(level(name, 0))


def test_wrappers_that_change_the_rules_are_refused_and_others_change_nothing():
    bare = level("MiniGrid-LavaGapS5-v0", 0)
    from minigrid import wrappers

    def imported(wrapper):
        env = wrappers.ImgObsWrapper(wrapper(gym.make("MiniGrid-LavaGapS5-v0")))
        env.reset(seed=0)
        return afield.from_minigrid(env)

    for wrapper in (
        lambda env: wrappers.NoDeath(env, ("lava",)),
        lambda env: wrappers.ViewSizeWrapper(env, 5),
        lambda env: gym.wrappers.TimeLimit(env, 10),
        lambda env: gym.wrappers.TransformReward(env, abs),
        wrappers.StochasticActionWrapper,
        wrappers.ActionBonus,
        wrappers.PositionBonus,
    ):
        with refused("changes the rules"):
            imported(wrapper)
    for wrapper in (
        lambda env: gym.wrappers.TimeLimit(env, 100),
        gym.wrappers.RecordEpisodeStatistics,
        wrappers.OneHotPartialObsWrapper,
    ):
        assert imported(wrapper).id == afield.from_minigrid(bare).id


def test_what_would_be_misread_is_refused():
    with refused("5 cells wide"):
        afield.from_minigrid(level("MiniGrid-Empty-5x5-v0", 0, agent_view_size=5))
    moved = level("MiniGrid-Empty-5x5-v0", 0)
    moved.step(0)
    for env in (moved, gym.make("MiniGrid-Empty-5x5-v0")):
        with refused("right after its reset"):
            afield.from_minigrid(env)
    with refused("not a MiniGrid environment"):
        afield.from_minigrid(gym.make("CartPole-v1"))
