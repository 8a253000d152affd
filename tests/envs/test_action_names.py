"""Each numbered action's name is the text command that does the same."""

import gymnasium as gym
import numpy as np
import pytest
from episodes import solved

import afield
from afield.core.registry import lookup
from afield.envs.episode import Episode
from afield.envs.views import WordView


def check_names(scenario, steps):
    """Walk at random. On the way, try every legal action and some others, by number and by name."""
    env = gym.make(lookup(scenario.world).env_id, scenarios=[scenario], view="tensor").unwrapped
    _, info = env.reset()
    rng = np.random.default_rng(0)
    for _ in range(steps):
        start = env.snapshot()
        legal = np.flatnonzero(info["action_mask"]).tolist()
        goes_on = []
        for action in legal + rng.integers(env.action_space.n, size=10).tolist():
            by_name = Episode.restored(start)
            world = by_name.packed.world
            name = world.action_name(scenario, by_name.arrays, action)
            assert name or action not in legal
            env.restore(start)
            _, _, has_ended, _, after = env.step(action)
            if action in legal:
                WordView("text").step(by_name, name)
                by_number = Episode.restored(env.snapshot())
                assert world.situation(by_name.arrays) == world.situation(by_number.arrays), name
                assert by_name.status["ending"] == by_number.status["ending"], name
                assert bool(by_name.refusal) == bool(after["refusal"]), name
                if not has_ended:
                    goes_on.append(action)
        env.restore(start)
        info = env.step(rng.choice(goes_on))[-1]


@pytest.mark.parametrize("world", ["household", "navigation", "web", "pddl"])
def test_a_name_does_what_its_number_does(world):
    check_names(solved(world)[0], steps=15)


@pytest.mark.slow
@pytest.mark.parametrize("world", ["household", "web"])
def test_that_holds_in_generated_scenarios(world):
    for scenario in afield.generate(world, count=4):
        if not scenario.needs_words:
            check_names(scenario, steps=25)
