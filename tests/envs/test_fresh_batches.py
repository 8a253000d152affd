"""Vector environments whose fresh scenarios are written by kernels, on one thread or several."""

import copy
import gc
import json
import multiprocessing
import pickle
import threading
from contextlib import closing

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.wrappers.vector import DictInfoToList, NormalizeReward, RecordEpisodeStatistics

import afield
from afield.core.registry import lookup
from afield.envs.filler_check import check_row_filler
from afield.envs.pddl.scenario import from_files
from afield.envs.scenario import as_scenario
from afield.envs.workers import Workers
from afield.scenarios.generator import Generator
from support import HOUSEHOLD, LAMPS, NAVIGATION, lamps, refused

FILLED = ["navigation", "household"]
MODES = ["NextStep", "SameStep", "Disabled"]
TINY = {"domains": "rooms", "size": (6, 8), "rooms": 1, "locks": 0, "clutter": 0, "tasks": "reach"}


def batch(world, slots=4, **arguments):
    return gym.make_vec(lookup(world).env_id, slots, **{"view": "tensor", "max_steps": 2} | arguments)


def play(envs, steps):
    """Take seeded random actions, restart slots by hand where the mode needs it, and return each result."""
    results = []
    for actions in np.random.default_rng(0).integers(envs.single_action_space.n, size=(steps, envs.num_envs)):
        results.append(envs.step(actions))
        ended = results[-1][2] | results[-1][3]
        if ended.any() and envs.metadata["autoreset_mode"].value == "Disabled":
            results.append(envs.reset(options={"reset_mask": ended}))
    return results


def ended_ids(results):
    infos = [result[-1].get("final_info", result[-1]) for result in results]
    return [one for info in infos for one in info["scenario_id"][info["_scenario_id"]]]


@pytest.fixture
def made(monkeypatch):
    """The (seed, index) of each scenario that is made in Python."""
    calls, call = [], Generator.__call__
    monkeypatch.setattr(Generator, "__call__", lambda self, *at: calls.append(at) or call(self, *at))
    return calls


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("world", FILLED)
def test_no_scenario_is_made_until_an_id_is_read_and_then_it_is_the_seeds_own(world, mode, made):
    envs = batch(world, autoreset_mode=mode, split="validation")
    envs.reset(seed=7)
    results = play(envs, 9)
    envs.restore(pickle.loads(pickle.dumps(envs.snapshot())))
    assert not made
    ids = ended_ids(results)  # Read long after those episodes were replaced.
    starts = [afield.generate(world, "validation", seed=7 + slot)[0] for slot in range(4)]
    later = afield.generate(world, "validation", len(ids) - 3, seed=7)[1:]
    assert len(ids) >= 12 and ids == [scenario.id for scenario in starts + later]


@pytest.mark.parametrize("seed", [3, 2**64 - 2, 2**64])
@pytest.mark.parametrize("world", FILLED)
def test_slots_play_what_single_environments_with_their_seeds_do(world, seed):
    envs = batch(world, 3, max_steps=None)
    singles = [gym.make(lookup(world).env_id, view="tensor").unwrapped for _ in range(3)]
    envs.reset(seed=seed)
    for slot, env in enumerate(singles):
        env.reset(seed=seed + slot)
    assert envs.scenarios == [env.scenario for env in singles]
    assert envs.state_keys() == [env.state_key() for env in singles]


@pytest.mark.slow
@pytest.mark.parametrize("split", ["train", "instruction", "task", "environment", "domain"])
@pytest.mark.parametrize(
    ("world", "parameters"),
    [
        ("navigation", {}),
        ("navigation", {"difficulty": 1}),
        ("navigation", {"layouts": None}),
        ("household", {}),
        ("household", {"difficulty": 1}),
        ("household", {"layouts": None}),
    ],
)
def test_a_filler_writes_what_packing_the_generators_scenarios_gives(world, parameters, split):
    check_row_filler(lookup(world).load("generator")(split, parameters), count=40)


def test_the_check_of_a_filler_fails_for_one_that_writes_other_scenarios():
    generator_type = lookup("navigation").load("generator")
    generator = generator_type("train", {})
    generator.row_filler = generator_type("validation", {}).row_filler
    with pytest.raises(AssertionError, match="navigation scenario"):
        check_row_filler(generator, count=2)


@pytest.mark.parametrize("world", FILLED)
def test_a_scenario_wider_than_the_generators_leaves_nothing_behind_in_its_slot(world):
    parameters = {"navigation": {"size": 40}, "household": {"rooms": 9}}[world]
    widened, plain = batch(world), batch(world)
    widened.reset(seed=0, options={"scenario": afield.generate(world, **parameters)[0]})
    plain.reset(seed=0)
    for envs in (widened, plain):
        envs.reset()
    assert data_equivalence(play(widened, 6), play(plain, 6), exact=True)


@pytest.mark.parametrize("world", FILLED)
def test_a_bank_is_refreshed_in_kernels_and_its_slots_play_its_scenarios(world, made):
    envs = batch(world, bank_size=5, refresh=0.5)
    envs.reset(seed=0)
    play(envs, 12)
    assert not made
    single = gym.make(lookup(world).env_id, view="tensor").unwrapped
    for scenario, key in zip(envs.scenarios, envs.state_keys(), strict=True):
        single.reset(options={"scenario": scenario})
        assert scenario.id in envs.bank.ids and single.state_key() == key


@pytest.mark.slow
def test_a_snapshot_is_refused_by_an_environment_that_generates_other_scenarios():
    envs = batch("navigation")
    envs.reset(seed=0)
    twin = batch("navigation", threads=2)
    twin.restore(envs.snapshot())
    assert data_equivalence(play(twin, 5), play(envs, 5), exact=True)
    for other in (batch("navigation", split="task"), batch("navigation", size=9)):
        with refused("split and parameters"):
            other.restore(envs.snapshot())


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_gymnasiums_wrappers_pass_the_ids_on_and_read_them_only_if_they_must(mode, made):
    plain = batch("navigation", autoreset_mode=mode)
    counted = RecordEpisodeStatistics(NormalizeReward(batch("navigation", autoreset_mode=mode)))
    listed = DictInfoToList(batch("navigation", autoreset_mode=mode))
    for envs in (plain, counted, listed):
        envs.reset(seed=0)
    results = play(counted, 2)
    assert not made
    expected = ended_ids(play(plain, 2))
    assert len(expected) == 4 and ended_ids(results) == expected
    assert ended_ids(pickle.loads(pickle.dumps(results))) == ended_ids(copy.deepcopy(results)) == expected
    assert [info.get("final_info", info)["scenario_id"] for info in play(listed, 2)[-1][-1]] == expected


@pytest.mark.parametrize("strategy", ["uniform", "ladder", "plr", "learnability"])
@pytest.mark.parametrize("world", FILLED)
@pytest.mark.slow
def test_a_curriculum_makes_no_scenario_until_it_is_asked_for_one(world, strategy, made, tmp_path):
    curriculum = afield.curriculum(world, strategy, buffer=12)
    envs = batch(world, curriculum=curriculum)
    made.clear()
    envs.reset(seed=0)
    play(envs, 30)
    assert not made
    single = gym.make(lookup(world).env_id, view="tensor").unwrapped
    for scenario, key in zip(envs.scenarios, envs.state_keys(), strict=True):
        single.reset(options={"scenario": scenario})
        assert single.state_key() == key
    last_ids = ended_ids(play(envs, 2))
    envs.close()
    curriculum.save(tmp_path / "state.jsonl")
    rows = map(json.loads, (tmp_path / "state.jsonl").read_text().splitlines()[1:])
    assert {as_scenario(row["scenario"]).id for row in rows if row["tries"]} >= set(last_ids) != set()


def test_scores_that_are_sent_by_id_reach_scenarios_that_were_never_made():
    curriculum = afield.curriculum("navigation", "plr", replay=1, staleness=0, temperature=0.02)
    envs = batch("navigation", curriculum=curriculum)
    envs.reset(seed=0)
    ids = ended_ids(play(envs, 2))
    curriculum.update(ids, scores=[0, 0, 9, 0])
    assert curriculum.sample(1)[0].id == ids[2]


def test_a_curriculum_deals_nothing_that_is_held_out(tmp_path):
    (file := tmp_path / "held.toml").write_text('[[hold_out]]\ntask = "reach"\n')
    curriculum = afield.curriculum("navigation", "accel", hold_out=file, tasks=("reach", "go_to"))
    envs = batch("navigation", 8, curriculum=curriculum, max_steps=1, autoreset_mode="SameStep")
    envs.reset(seed=0)
    played = []
    for _ in range(6):
        play(envs, 1)
        played += envs.scenarios
    assert {one.tags["task"] for one in played} == {"go_to"} and any("parent" in one.tags for one in played)


def test_a_new_scenario_that_repeats_a_remembered_one_counts_as_a_replay(tmp_path):
    earlier, resumed = (afield.curriculum("navigation", "uniform", **TINY) for _ in range(2))
    seen = {scenario.id for scenario in earlier.sample(40)}
    earlier.save(tmp_path / "state.jsonl")
    resumed.load(tmp_path / "state.jsonl")
    envs = batch("navigation", 16, curriculum=resumed, max_steps=1, autoreset_mode="SameStep")
    envs.reset(seed=0)
    replays = []
    for *_, infos in play(envs, 12):
        last = infos["final_info"]
        for scenario_id, replayed in zip(last["scenario_id"], last["replayed"], strict=True):
            assert replayed == (scenario_id in seen)
            replays.append(replayed)
            seen.add(scenario_id)
    assert any(replays) and not all(replays)
    resumed.save(tmp_path / "state.jsonl")
    earlier.load(tmp_path / "state.jsonl")  # It would refuse a state that held a scenario twice.


@pytest.mark.parametrize(
    ("world", "arguments"),
    [
        *((world, {"autoreset_mode": mode}) for world in FILLED for mode in MODES),
        ("navigation", {"bank_size": 9, "refresh": 0.5}),
        ("navigation", {"max_steps": None, "max_episode_steps": 3, **TINY}),
        ("web", {}),
    ],
)
def test_threads_give_the_results_of_one_thread(world, arguments):
    runs = []
    for threads in (1, 3):
        with closing(batch(world, 7, threads=threads, **arguments)) as envs:
            runs.append([envs.reset(seed=1), play(envs, 8), envs.state_keys()])
    assert data_equivalence(*runs, exact=True)


def test_a_refused_step_changes_nothing_in_threads_that_have_slots_to_restart():
    with closing(batch("navigation", threads=2)) as envs, closing(batch("navigation")) as twin:
        for one in (envs, twin):
            one.reset(seed=0)
            play(one, 2)
        with refused("expected 4 integers"):
            envs.step([0, 0, 0, 99])
        assert data_equivalence(play(envs, 4), play(twin, 4), exact=True)


def test_the_threads_of_an_environment_that_is_dropped_come_to_an_end():
    before = set(threading.enumerate())
    envs = batch("navigation", threads=2)
    envs.reset(seed=0)
    (worker,) = set(threading.enumerate()) - before
    del envs
    gc.collect()
    worker.join(timeout=60)
    assert not worker.is_alive()


def test_threads_are_started_when_needed_and_ended_by_close():
    before = set(threading.enumerate())
    envs = batch("navigation", 2, threads=50)
    assert set(threading.enumerate()) <= before
    envs.reset(seed=0)
    assert len(set(threading.enumerate()) - before) == 1  # Two slots have work for one more thread.
    envs.close()
    assert set(threading.enumerate()) <= before


@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
def test_a_copy_and_a_forked_process_go_on_with_threads_of_their_own():
    with closing(batch("navigation", threads=2)) as envs:
        envs.reset(seed=0)
        copies = [copy.deepcopy(envs), pickle.loads(pickle.dumps(envs))]
        fork = multiprocessing.get_context("fork")
        queue = fork.Queue()
        child = fork.Process(target=lambda: queue.put(ended_ids(play(envs, 6))), daemon=True)
        child.start()
        from_child = queue.get(timeout=120)
        child.join()
        expected = ended_ids(play(envs, 6))
    assert from_child == expected and all(ended_ids(play(twin, 6)) == expected for twin in copies)


def test_an_error_in_any_thread_is_raised_once_all_have_ended():
    ended = []

    def job(thread):
        ended.append(thread)
        if thread == 1:
            raise ZeroDivisionError

    with closing(Workers(3)) as workers, pytest.raises(ZeroDivisionError):
        workers.run(job)
    assert sorted(ended) == [0, 1, 2]


@pytest.mark.parametrize("threads", [0, -1, 1.5, "2", True, None, 10**6])
def test_a_bad_number_of_threads_is_refused(threads):
    with refused("threads must be a whole number from 1"):
        gym.make_vec(NAVIGATION, 2, view="tensor", threads=threads)


def test_threads_that_cannot_help_are_named():
    with pytest.warns(UserWarning, match="threads=2 has no effect, since only the tensor view") as caught:
        gym.make_vec(HOUSEHOLD, 2, threads=2)
    assert caught[0].filename == __file__
    with pytest.warns(UserWarning, match="the pddl world's tensor view runs on one thread"):
        gym.make_vec("afield/Pddl-v0", 2, view="tensor", scenarios=[from_files(LAMPS, lamps(3))], threads=2)


def dealt_and_lost(curriculum, slots, rounds, is_lost):
    """Deal batches of 64, report the outcomes, and return the last batch and which of it are replays."""
    for _ in range(rounds):
        dealt, are_replays = curriculum.deal(64, slots)
        curriculum.update(dealt, [not is_lost(lazy) for lazy in dealt])
    return dealt, are_replays


@pytest.mark.parametrize(
    ("slots", "ration", "fewest", "most"), [(64, True, 64, 64), (512, True, 2, 16), (512, False, 64, 64)]
)
def test_accel_gives_a_large_batch_only_as_many_mutants_as_64_slots_get(slots, ration, fewest, most):
    curriculum = afield.curriculum("navigation", "accel", replay=0, mutation=1, edits=1, ration=ration)
    dealt, are_replays = dealt_and_lost(curriculum, slots, 2, lambda lazy: True)
    mutants = sum(
        "parent" in lazy.scenario.tags or again for lazy, again in zip(dealt, are_replays, strict=True)
    )
    assert fewest <= mutants <= most


@pytest.mark.parametrize(("kind", "value"), [("task", "open"), ("domain", "maze")])
def test_failures_keeps_its_aim_in_a_large_batch_while_it_reads_only_a_sample(kind, value):
    def is_weak(lazy):
        return lazy.generator(lazy.seed, lazy.index).tags[kind] == value

    curriculum = afield.curriculum("navigation", "failures", focus=0.8)
    dealt, are_replays = dealt_and_lost(curriculum, 256, 5, is_weak)
    assert sum(map(is_weak, dealt)) >= 0.75 * 64
    assert any(are_replays) == (kind == "domain") and not all(are_replays)
    remembered = curriculum._buffer.scenarios
    assert sum(lazy._scenario is not None for lazy in remembered) < len(remembered) / 2
