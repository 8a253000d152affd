import pickle
from collections import Counter
from contextlib import closing

import gymnasium as gym
import numpy as np
import pytest

import afield
from support import HOUSEHOLD, NAVIGATION, refused

TINY = {"domains": "rooms", "size": (6, 8), "rooms": 1, "locks": 0, "clutter": (0, 2), "tasks": "reach"}


def fed(strategy="plr", slots=32, **arguments):
    curriculum = afield.curriculum("navigation", strategy, **TINY)
    arguments = {"view": "tensor", "bank_size": 64, "max_steps": 30, "refresh": 0.1} | arguments
    return curriculum, gym.make_vec(NAVIGATION, slots, curriculum=curriculum, **arguments)


def wander(envs, steps):
    """Each finished episode's id, success, and whether it was a replay."""
    endings = []
    for actions in np.random.default_rng(0).integers(3, size=(steps, envs.num_envs)):
        _, _, terminated, truncated, info = envs.step(actions)
        last = info.get("final_info", info)
        for slot in np.flatnonzero(terminated | truncated):
            endings.append((last["scenario_id"][slot], last["success"][slot], last["replayed"][slot]))
    return endings


def test_a_single_environment_plays_the_samples_and_reports_each_episode_once():
    curriculum = afield.curriculum("household", "ladder", window=2, threshold=1)
    env = gym.make(HOUSEHOLD, curriculum=curriculum)
    for rung in (0, 1):
        assert env.reset()[1]["replayed"] is False
        for command in (*env.unwrapped.scenario.witness, "look", "look"):
            env.step(command)
        assert curriculum.rung == rung


def test_an_episode_that_a_time_limit_cuts_short_is_reported_as_lost(monkeypatch):
    curriculum, outcomes = afield.curriculum("navigation", **TINY), []
    monkeypatch.setattr(curriculum, "update", lambda ids, successes: outcomes.append((*ids, *successes)))
    env = gym.make(NAVIGATION, curriculum=curriculum, max_episode_steps=1)
    env.reset()
    played = env.unwrapped.scenario.id
    assert env.step("wait")[3]
    env.reset()
    env.reset()
    assert outcomes == [(played, False)]


def test_a_single_environment_says_which_episodes_are_replays():
    env = gym.make(NAVIGATION, curriculum=afield.curriculum("navigation", replay=1, **TINY), max_steps=1)
    seen = [(env.reset()[1]["replayed"], env.step("wait")[4]["scenario_id"]) for _ in range(2)]
    assert seen == [(False, seen[0][1]), (True, seen[0][1])]


@pytest.mark.parametrize("mode", ["next_step", "same_step"])
def test_a_vector_environment_reports_every_outcome_in_batches(mode, monkeypatch):
    curriculum, envs = fed(autoreset_mode=mode)
    reports, update = [], curriculum.update
    monkeypatch.setattr(curriculum, "update", lambda *given: (reports.append(given), update(*given)))
    assert not envs.reset(seed=0)[1]["replayed"].any()
    first, endings = set(envs.bank.ids), wander(envs, 300)
    envs.close()
    assert [pair for report in reports for pair in zip(*report, strict=True)] == [one[:2] for one in endings]
    assert len(reports) <= 1 + len(endings) / 32
    assert 5 < len(set(envs.bank.ids) - first) <= len(endings) / 10
    once = Counter(name for name, _, _ in endings)
    assert any(replayed for *_, replayed in endings)
    assert not any(replayed for name, _, replayed in endings if once[name] == 1)


def test_the_bank_leans_to_what_the_strategy_wants():
    rates = {}
    for strategy in ("uniform", "learnability"):
        _, envs = fed(strategy, 128, refresh=0)
        envs.reset(seed=0)
        rates[strategy] = np.mean([won for _, won, _ in wander(envs, 900)[-1000:]])
    assert 1.3 * rates["uniform"] < rates["learnability"] < 0.5


def test_a_fed_environment_repeats_itself_and_pickles_with_its_curriculum():
    (_, envs), (_, twin) = fed("accel"), fed("accel")
    for one in (envs, twin):
        one.reset(seed=3)
        wander(one, 70)
    twin = pickle.loads(pickle.dumps(twin))
    assert wander(envs, 100) == wander(twin, 100)
    saved, keys = envs.snapshot(), envs.state_keys()
    wander(envs, 100)
    envs.restore(saved)
    assert envs.state_keys() == keys and wander(envs, 100)
    with refused("another curriculum"):
        twin.restore(saved)


@pytest.mark.parametrize("view", ["tensor", "text"])
def test_by_default_slots_replay_only_what_the_strategy_chooses(view):
    shares = {}
    for strategy in ("uniform", "plr"):
        curriculum = afield.curriculum("household", strategy)
        envs = gym.make_vec(HOUSEHOLD, 4, view=view, curriculum=curriculum, max_steps=1)
        envs.reset(seed=0)
        steps = [envs.step([0 if view == "tensor" else "look"] * 4)[4] for _ in range(32)]
        endings = steps[::2]  # Each is followed by a step that restarts the slots.
        ids = [one for infos in endings for one in infos["scenario_id"]]
        assert sum(infos["replayed"].sum() for infos in endings) == len(ids) - len(set(ids))
        shares[strategy] = 1 - len(set(ids)) / len(ids)
    assert shares["uniform"] == 0 and 0.6 < shares["plr"] < 0.9


@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
@pytest.mark.parametrize("seed", [0, None])
@pytest.mark.parametrize("mode", ["sync", "async"])
def test_gymnasiums_slots_play_different_scenarios_of_a_curriculum(mode, seed):
    curriculum = afield.curriculum("household", "uniform")
    with closing(gym.make_vec(HOUSEHOLD, 3, mode, curriculum=curriculum)) as envs:
        envs.reset(seed=seed)
        first = envs.get_attr("scenario")
        envs.reset()
        assert len({*first, *envs.get_attr("scenario")}) == 6


def test_slots_that_each_make_the_same_curriculum_differ_by_their_seeds():
    def starts():
        slots = [lambda: gym.make(HOUSEHOLD, curriculum=afield.curriculum("household"))] * 3
        envs = gym.vector.SyncVectorEnv(slots)
        envs.reset(seed=0)
        return [scenario.id for scenario in envs.get_attr("scenario")]

    assert starts() == starts() and len(set(starts())) == 3
    assert starts()[0] == afield.curriculum("household").sample()[0].id


@pytest.mark.parametrize("slots", [None, 2])
def test_info_has_the_same_keys_throughout(slots):
    given = {"view": "tensor", "curriculum": afield.curriculum("navigation", **TINY), "max_steps": 2}
    env = gym.make_vec(NAVIGATION, slots, **given) if slots else gym.make(NAVIGATION, **given)
    keys = env.reset(seed=0)[1].keys()
    assert {"scenario_id", "replayed"} < keys
    assert all(env.step([0] * slots if slots else 0)[4].keys() == keys for _ in range(4))


def test_slots_start_from_the_bank_unless_they_are_given_a_scenario():
    _, envs = fed(slots=3, view="text", bank_size=8)
    own = afield.generate("navigation", seed=5)[0]
    envs.reset(seed=0, options={"scenarios": [None, own, None]})
    assert [one.id in envs.bank.ids for one in envs.scenarios] == [True, False, True]
    assert envs.scenarios[1] == own


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        (HOUSEHOLD, {}, "of the navigation world"),
        (NAVIGATION, {"split": "task"}, "'split' is not an argument"),
        (NAVIGATION, {"size": 9}, "'size' is not an argument"),
        (NAVIGATION, {"curriculum": "plr"}, "what afield.curriculum"),
    ],
)
def test_arguments_that_do_not_go_with_a_curriculum_are_refused(name, arguments, message):
    with refused(message):
        gym.make(name, **{"curriculum": afield.curriculum("navigation", **TINY)} | arguments)
