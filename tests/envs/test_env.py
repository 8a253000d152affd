import dataclasses

import gymnasium as gym
import pytest
from gymnasium.error import ResetNeeded

import afield
from afield.core.registry import lookup
from support import FLAT_PLAN, HOUSEHOLD, flat, refused, started


def played(env, count, seed):
    env.reset(seed=seed)
    scenarios = [env.unwrapped.scenario]
    for _ in range(count - 1):
        env.reset()
        scenarios.append(env.unwrapped.scenario)
    return scenarios


def test_a_seed_plays_the_scenarios_that_generate_lists():
    env = gym.make(HOUSEHOLD, split="environment", rooms=2)
    assert played(env, 4, seed=3) == afield.generate("household", "environment", 4, seed=3, rooms=2)


def test_given_scenarios_are_played_in_turn_from_the_seed():
    a, b, c = afield.generate("household", count=3)
    assert played(gym.make(HOUSEHOLD, scenarios=[a, b, c]), 4, seed=None) == [a, b, c, a]
    assert played(gym.make(HOUSEHOLD, scenarios=[a, b, c]), 2, seed=2) == [c, a]


def test_a_given_scenario_is_chosen_by_its_id():
    a, b, c = afield.generate("household", count=3)
    env = gym.make(HOUSEHOLD, scenarios=[a, b])
    env.reset(options={"scenario": b.id})
    assert env.unwrapped.scenario == b
    with refused(f"has the id '{c.id}'"):
        env.reset(options={"scenario": c.id})
    with refused("this environment has none"):
        gym.make(HOUSEHOLD).reset(options={"scenario": c.id})


@pytest.mark.parametrize(
    ("arguments", "limit"),
    [({"max_steps": 4}, 4), ({"max_episode_steps": 5}, 5), ({"scenarios": [flat(max_steps=8)]}, 8)],
)
def test_time_aware_observations_know_the_step_limit(arguments, limit):
    env = gym.make(HOUSEHOLD, view="tensor", **arguments)
    env = gym.wrappers.TimeAwareObservation(env, flatten=False, normalize_time=True)
    env.reset(seed=0)
    assert env.step(0)[0]["time"] == pytest.approx(1 / limit)


@pytest.mark.parametrize("world", ["household", "navigation", "web"])
@pytest.mark.parametrize("parameters", [{}, {"surprises": True}])
def test_the_spec_bounds_the_step_limits_of_generated_scenarios(world, parameters):
    bound = gym.make(lookup(world).env_id, **parameters).spec.max_episode_steps
    longest = max(scenario.max_steps for scenario in afield.generate(world, count=30, **parameters))
    assert longest <= bound < 10 * longest


def test_environments_without_a_seed_differ():
    assert played(gym.make(HOUSEHOLD), 1, None) != played(gym.make(HOUSEHOLD), 1, None)


def test_a_win_on_the_last_step_is_paid_and_sets_both_flags():
    env = started(flat(), *FLAT_PLAN[:-1], max_steps=len(FLAT_PLAN))
    assert env.step(FLAT_PLAN[-1])[1:4] == (1.0, True, True)


def test_the_state_key_ignores_the_way_there_but_not_the_state():
    direct = started(flat(), "go to fridge 1")
    roundabout = started(flat(), "go to countertop 1", "go to fridge 1", "open fridge 1", "close fridge 1")
    assert direct.state_key() == roundabout.state_key()
    assert direct.state_key() != started(flat(), "go to fridge 1", "open fridge 1").state_key()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"view": "txt"}, "did you mean 'text'"),
        ({"split": "test"}, "unknown split 'test'"),
        ({"room": 2}, "did you mean 'rooms'"),
        ({"max_steps": 0}, "max_steps must be a whole number"),
        ({"scenarios": []}, "is empty"),
        ({"scenarios": "games/"}, "load_scenarios"),
        ({"scenarios": [flat()], "rooms": 2}, "'rooms' is not an argument"),
        ({"scenarios": [{"world": "household"}]}, r"scenarios\[0\]: instruction: Field required"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with refused(message):
        gym.make(HOUSEHOLD, **arguments)


@pytest.mark.parametrize("action", [-1, 10**6, 2**70, 1.0, "look", None, [0, 1]])
def test_no_action_reaches_a_kernel_unchecked(action):
    with refused("expected an integer"):
        started(flat(), view="tensor").step(action)


def test_misuse_is_named():
    with pytest.raises(ResetNeeded):
        gym.make(HOUSEHOLD).unwrapped.snapshot()
    env = started(flat())
    with refused("is a string"):
        env.step(3)
    with refused("did you mean 'scenario'"):
        env.reset(options={"scenarios": [flat()]})
    with refused("does not belong"):
        env.restore(dataclasses.replace(env.snapshot(), state=b"\0"))
