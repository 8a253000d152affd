from collections import Counter

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.error import ResetNeeded

import afield
from support import HOUSEHOLD, flat, refused

IDLE = {"tensor": 0, "text": "look"}


def finished(envs, view, steps):
    """The scenario ids of the episodes that end within so many steps."""
    infos = [envs.step([IDLE[view]] * envs.num_envs)[4] for _ in range(steps)]
    return [id for info in infos if "scenario_id" in info for id in info["scenario_id"][info["_scenario_id"]]]


@pytest.mark.parametrize("view", IDLE)
def test_restarts_follow_the_banks_weights(view):
    pool = afield.generate("household", count=3)
    envs = gym.make_vec(HOUSEHOLD, 50, view=view, scenarios=pool, max_steps=1)
    envs.reset(seed=0)
    assert envs.bank.ids == [scenario.id for scenario in pool]
    envs.bank.weights = [0, 1, 3]
    counts = Counter(finished(envs, view, 41)[50:])
    assert counts[pool[0].id] == 0
    assert counts[pool[2].id] / 1000 == pytest.approx(0.75, abs=0.05)


@pytest.mark.parametrize("view", IDLE)
def test_replacing_a_row_with_a_larger_scenario_leaves_live_episodes_alone(view):
    small, (large,) = flat(), afield.generate("household", rooms=8)
    envs = gym.make_vec(HOUSEHOLD, 2, view=view, scenarios=[small], max_steps=3)
    envs.reset(seed=0)
    envs.step([IDLE[view]] * 2)
    keys = envs.state_keys()
    envs.bank.replace(0, large)
    envs.reset(options={"reset_mask": np.array([True, False])})
    assert envs.scenarios == [large, small] and envs.state_keys()[1] == keys[1]
    assert finished(envs, view, 6) == [small.id, large.id, large.id]


@pytest.mark.parametrize(("refresh", "fresh"), [(0, 0), (0.25, 20), (1, 80)])
def test_the_bank_takes_fresh_scenarios_at_the_rate_asked(refresh, fresh):
    envs = gym.make_vec(HOUSEHOLD, 4, view="tensor", bank_size=100, refresh=refresh, max_steps=1)
    envs.reset(seed=0)
    before = set(envs.bank.ids)
    assert len(finished(envs, "tensor", 40)) == 80
    assert len(set(envs.bank.ids) - before) == fresh


def test_a_bank_that_its_user_has_changed_is_not_refreshed():
    envs = gym.make_vec(HOUSEHOLD, 4, bank_size=8, max_steps=1)
    envs.reset(seed=np.arange(4))
    envs.bank.replace(0, flat())
    ids = envs.bank.ids
    assert flat().id in finished(envs, "text", 40) and envs.bank.ids == ids


def test_a_seed_repeats_a_run_however_the_bank_changed():
    envs = gym.make_vec(HOUSEHOLD, 4, view="tensor", bank_size=8, refresh=0.5, max_steps=2)
    runs = []
    for seed in (5, 5, 6):
        envs.reset(seed=seed)
        runs.append(finished(envs, "tensor", 30))
    assert runs[0] == runs[1] != runs[2]


def test_gymnasiums_statistics_wrapper_counts_episodes():
    envs = gym.wrappers.vector.RecordEpisodeStatistics(gym.make_vec(HOUSEHOLD, 2, max_steps=3))
    envs.reset(seed=0)
    *_, (*_, info) = [envs.step(["look", "look"]) for _ in range(3)]
    assert info["episode"]["l"].tolist() == [3, 3]


def test_without_autoreset_an_ended_slot_must_be_reset():
    envs = gym.make_vec(HOUSEHOLD, 2, scenarios=[flat()], max_steps=1, autoreset_mode="Disabled")
    envs.reset()
    envs.step(["look", "look"])
    with pytest.raises(ResetNeeded, match="slot 0"):
        envs.step(["look", "look"])


def test_misuse_is_named():
    envs = gym.make_vec(HOUSEHOLD, 2, view="tensor", scenarios=[flat()])
    envs.reset()
    for actions in ([0], [0, -1], [0, 10**6], [0.5, 1], [[0], [0, 1]]):
        with refused("expected 2 integers"):
            envs.step(actions)
    for weights in ([0], [-1], [np.nan], [1, 1]):
        with refused("finite weights"):
            envs.bank.weights = weights
    with refused("must list 2"):
        envs.reset(options={"scenarios": [flat()]})
    words = gym.make_vec(HOUSEHOLD, 2, scenarios=[flat()])
    words.reset()
    with refused("expected 2 actions"):
        words.step("ab")
    with refused("same world, view"):
        envs.restore(words.snapshot())
    with refused("did you mean 'SameStep'"):
        gym.make_vec(HOUSEHOLD, 2, autoreset_mode="SameStp")
