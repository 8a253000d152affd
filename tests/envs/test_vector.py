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
    ids = []
    for _ in range(steps):
        infos = envs.step([IDLE.get(view, 0)] * envs.num_envs)[4]
        ids += infos["scenario_id"][infos["_scenario_id"]].tolist()
    return ids


@pytest.mark.parametrize("arguments", [{}, {"bank_size": 2}])
@pytest.mark.parametrize("view", ["text", "facts", "tensor", "pixels"])
def test_by_default_each_episode_has_a_fresh_scenario(view, arguments):
    envs = gym.make_vec(HOUSEHOLD, 4, view=view, max_steps=1, **arguments)
    envs.reset(seed=0)
    ids = finished(envs, "text" if view == "facts" else view, 20)
    assert len(set(ids)) == len(ids) == 40


def test_restarts_take_up_the_seeds_sequence_and_neighbouring_seeds_share_only_starts():
    runs = []
    for seed in (0, 1):
        envs = gym.make_vec(HOUSEHOLD, 3, view="tensor", max_steps=1)
        envs.reset(seed=seed)
        runs.append(finished(envs, "tensor", 8))
    assert runs[0][3:] == [scenario.id for scenario in afield.generate("household", count=10)[1:]]
    assert not set(runs[0][3:]) & set(runs[1])


def test_replay_is_a_choice():
    envs = gym.make_vec(HOUSEHOLD, 4, view="tensor", max_steps=1, bank_size=3, refresh=0)
    envs.reset(seed=0)
    assert set(finished(envs, "tensor", 40)[4:]) == set(envs.bank.ids) and len(envs.bank) == 3


@pytest.mark.parametrize("view", IDLE)
def test_no_given_scenario_comes_again_before_all_have(view):
    pool = afield.generate("household", count=12)
    envs = gym.make_vec(HOUSEHOLD, 3, view=view, scenarios=pool, max_steps=1)
    envs.reset(seed=2)
    assert finished(envs, view, 10) == [scenario.id for scenario in (pool * 2)[2:17]]


def test_a_list_of_seeds_may_leave_slots_unseeded():
    (ninth,) = afield.generate("household", seed=9)
    envs = gym.make_vec(HOUSEHOLD, 2, autoreset_mode="Disabled")
    for _ in range(2):
        envs.reset(seed=[None, 9])
        assert envs.scenarios[0] != envs.scenarios[1] == ninth
    kept = envs.scenarios[1]
    envs.reset(seed=[9, None], options={"reset_mask": np.array([True, False])})
    assert envs.scenarios == [ninth, kept]


def test_given_scenarios_are_chosen_by_their_ids():
    a, b, c = afield.generate("household", count=3)
    envs = gym.make_vec(HOUSEHOLD, 2, view="tensor", scenarios=[a, b, c])
    envs.reset(options={"scenarios": [c.id, None]})
    assert envs.scenarios == [c, b]
    envs.reset(options={"scenarios": np.array([b.id, c.id])})
    assert envs.scenarios == [b, c]


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
@pytest.mark.parametrize("limits", [{"max_episode_steps": 3}, {"max_episode_steps": 9, "max_steps": 3}])
@pytest.mark.parametrize("view", IDLE)
def test_max_episode_steps_truncates_as_in_gymnasiums_own_batch(view, limits, mode):
    given = {"view": view, "scenarios": [flat()], **limits}
    native = gym.make_vec(HOUSEHOLD, 2, autoreset_mode=mode, **given)
    sync = gym.make_vec(HOUSEHOLD, 2, "sync", {"autoreset_mode": mode}, **given)
    truncations = []
    for envs in (native, sync):
        envs.reset(seed=0)
        truncations.append([envs.step([IDLE[view]] * 2)[3].tolist() for _ in range(9)])
    assert truncations[0] == truncations[1] and truncations[0][2] == [True, True]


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
