import json
from collections import Counter
from itertools import chain
from random import Random
from statistics import fmean

import gymnasium as gym
import numpy as np
import pytest

import afield
from afield.core.registry import lookup
from afield.scenarios.curricula.ladder import Ladder
from afield.scenarios.rungs import rungs_between
from afield.scenarios.splits import is_unseen
from support import NAVIGATION, refused

STRATEGIES = ["uniform", "ladder", "plr", "accel", "learnability", "failures"]
SMALL = {"size": (9, 13), "locks": 0, "clutter": (1, 3), "layouts": None}


def grids(strategy, **arguments):
    return afield.curriculum("navigation", strategy, **SMALL | arguments)


def ids_of(scenarios):
    return [scenario.id for scenario in scenarios]


def played(curriculum, rounds, wins, count=16):
    """Each round's scenarios, once `wins` has said how each went."""
    history = []
    for _ in range(rounds):
        history.append(scenarios := curriculum.sample(count))
        curriculum.update(ids_of(scenarios), list(map(wins, scenarios)))
    return history


def test_uniform_gives_what_generate_does():
    curriculum = afield.curriculum("household", "uniform", seed=4, rooms=2)
    given = [*played(curriculum, 1, lambda _: False, 3)[0], *curriculum.sample(3)]
    assert ids_of(given) == ids_of(afield.generate("household", count=6, seed=4, rooms=2))


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_saved_curriculum_goes_on_as_one_left_alone(strategy, tmp_path):
    def wins(scenario):
        return scenario.tags["task"] != "go_to" and Random(scenario.id).random() < 0.95

    alone, resumed = grids(strategy, buffer=60), grids(strategy, buffer=60)
    played(alone, 6, wins)
    late = alone.sample(16)
    alone.save(file := tmp_path / "state.jsonl")
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n\r\n"))
    resumed.load(file)
    futures = []
    for curriculum in (alone, resumed):
        futures.append([curriculum.sample(16)])
        curriculum.update(ids_of(late), list(map(wins, late)), scores=range(16))
        futures[-1] += played(curriculum, 3, wins)
    assert futures[0] == futures[1]


def test_a_saved_state_is_refused_if_it_is_anothers_or_damaged(tmp_path):
    played(curriculum := grids("plr"), 1, bool, 4)
    curriculum.save(file := tmp_path / "state.jsonl")
    with refused("seed was 0, and is now 1"):
        grids("plr", seed=1).load(file)
    text = file.read_text()
    for damaged, message in [
        (text.replace('"version": 1', '"version": 2', 1), "format version is 2"),
        (text[: text.rindex('{"serial"')], "cut short"),
        (text.replace('"train"', '"environment"'), ":2: this is not a scenario of navigation's `train`"),
        ("", "not a saved curriculum"),
    ]:
        file.write_text(damaged)
        with refused(message):
            curriculum.load(file)


def test_a_saved_state_opens_in_a_release_with_other_defaults_and_a_shorter_ladder(tmp_path, monkeypatch):
    class Settings(Ladder.settings_type, frozen=True):
        threshold: float = 0.9
        haste: int = 3

    history = played(curriculum := grids("ladder", window=4), 3, bool, 4)
    curriculum.save(file := tmp_path / "state.jsonl")
    monkeypatch.setattr(Ladder, "settings_type", Settings)
    monkeypatch.setattr("afield.scenarios.rungs.RUNGS", 2)
    (later := grids("ladder", window=4)).load(file)
    assert (curriculum.rung, later.rung) == (3, 1)
    assert not set(later.sample(4)) & set(chain(*history))


@pytest.mark.parametrize("world", ["household", "navigation", "web"])
def test_mutants_of_mutants_can_be_won_and_are_not_held_out(world):
    curriculum = afield.curriculum(world, "accel", replay=0, mutation=1, surprises=True, layouts=None)
    env = gym.make(f"afield/{world.title()}-v0", layouts=None)
    history = played(curriculum, 5, lambda _: False, 3)
    held = {one.tags["domain"] for one in afield.generate(world, "domain", 6)}
    for number, scenarios in enumerate(history[1:], 1):
        for mutant in scenarios:
            assert mutant.tags["origin"] in ("mutant", "replay")
            assert mutant.tags["parent"] in ids_of(chain(*history[:number]))
            assert not is_unseen(mutant.layout_id) and mutant.tags["domain"] not in held
            env.reset(options={"scenario": mutant})
            assert [env.step(command)[4]["success"] for command in mutant.witness][-1]


@pytest.mark.parametrize("asked", [{"domains": "cave"}, {"tasks": "and"}])
def test_parameters_that_name_only_what_is_held_out_are_refused(asked):
    with refused("is held out"):
        grids("uniform", **asked)


def test_a_users_hold_outs_are_kept_out(tmp_path):
    (file := tmp_path / "held.toml").write_text('[[hold_out]]\ntask = "reach"\n')
    for strategy in ("accel", "ladder"):
        history = played(grids(strategy, hold_out=file), 4, bool)
        assert "reach" not in {one.tags["task"] for one in chain(*history)}


def test_plr_replays_by_the_published_mix_of_rank_and_staleness():
    curriculum = grids("plr", temperature=1, staleness=0.25, buffer=4)
    envs = gym.make_vec(NAVIGATION, 1, view="tensor", curriculum=curriculum, refresh=0)
    envs.reset(seed=0)
    for one, score in zip(envs.bank.ids, [0.1, 9, -3, 2], strict=True):
        curriculum.update([one], [False], [score])
    envs.reset(seed=0)
    by_rank, by_wait = np.array([1 / 3, 1, 1 / 4, 1 / 2]), np.array([4, 3, 2, 1])
    expected = 0.75 * by_rank / by_rank.sum() + 0.25 * by_wait / 10
    assert envs.bank.weights / envs.bank.weights.sum() == pytest.approx(expected)


def test_replays_are_marked_and_come_at_their_rate():
    met, origins = set(), Counter()
    for scenarios in played(grids("plr"), 30, lambda one: len(one.witness) < 15):
        assert len(set(ids_of(scenarios))) == 16
        assert all((one.tags["origin"] == "replay") == (one.id in met) for one in scenarios)
        origins.update(one.tags["origin"] for one in scenarios if met)
        met.update(ids_of(scenarios))
    assert origins["replay"] / origins.total() == pytest.approx(0.8, abs=0.06)


def test_a_full_buffer_keeps_high_scores_and_ignores_ids_that_it_has_dropped():
    curriculum = grids("plr", buffer=8, replay=0.5, staleness=0)
    first = ids_of(curriculum.sample(8))
    curriculum.update(first, scores=range(8))
    for _ in range(30):
        fresh = [one.id for one in curriculum.sample(2) if one.id not in first]
        curriculum.update(fresh, scores=[-1] * len(fresh))
    curriculum.update([first[0]] * 2, [0, 1], [99, 99])
    replayed = Counter(curriculum.sample(1)[0].id for _ in range(20))
    assert first[0] not in replayed and replayed.most_common(1)[0][0] == first[7]


def test_the_ladder_rises_only_with_success_and_ends_at_the_given_ranges():
    assert played(stuck := grids("ladder"), 6, lambda _: False) and stuck.rung == 0
    history = played(grids("ladder", size=(12, 14), window=16), 8, lambda _: True)
    sizes = [{len(one.grid) for one in scenarios} for scenarios in history]
    assert sizes[0] <= {7, 8, 9, 10} and sizes[-1] <= {12, 13, 14}


def test_default_rungs_ease_each_parameter_and_bring_the_lock_in_while_the_grid_is_small():
    simplest = {"size": (7, 8), "locks": (0, 0), "clutter": (1, 3), "rooms": (1, 1)}
    target = {"size": (15, 16), "locks": (1, 1), "clutter": (0, 0), "rooms": None}
    *lower, top = rungs_between(simplest, target)
    assert [rung["size"] for rung in lower] == [(7, 8), (9, 10), (11, 12), (13, 14)]
    assert [rung["locks"] for rung in lower] == [(0, 0), (1, 1), (1, 1), (1, 1)]
    assert all(rung["clutter"] == (0, 0) and "rooms" not in rung for rung in lower)
    assert top == {}
    assert rungs_between(simplest, simplest) == [{}]


@pytest.mark.parametrize(
    "world, parameters",
    [
        ("navigation", SMALL),
        ("household", {}),
        ("household", {"rooms": 4}),
        ("web", {"layouts": 20}),
        ("office", {"interface": "tools"}),
    ],
)
def test_the_default_curriculum_starts_easy_and_ends_on_exactly_what_was_asked_for(world, parameters):
    curriculum = afield.curriculum(world, window=1, **parameters)
    history = ids_of(chain(*played(curriculum, 6, bool, 1)))
    asked_for = lookup(world).load("generator")("train", parameters)
    assert history[0] != asked_for(0, 0).id
    assert history[4:] == [asked_for(0, 4).id, asked_for(0, 5).id]


@pytest.mark.parametrize("patience, rung", [(3, 2), (None, 0)])
def test_a_learner_that_never_wins_still_climbs_when_patience_runs_out(patience, rung):
    played(curriculum := grids("ladder", window=4, patience=patience), 6, lambda _: False, 4)
    assert curriculum.rung == rung


@pytest.mark.parametrize("win_rate, rung", [(0.4, 0), (0.9, 1)])
def test_a_large_batch_is_not_flattered_by_wins_that_end_first(win_rate, rung):
    curriculum, random = grids("ladder"), Random(0)
    under_way = ids_of(curriculum.sample(100))
    # Each win frees its slot for a new episode, while each loss runs on to the step limit.
    while under_way and curriculum.rung == 0:
        scenario_id = under_way.pop()
        if random.random() < win_rate:
            curriculum.update([scenario_id], [True])
            under_way += ids_of(curriculum.sample())
    assert curriculum.rung == rung


def test_a_curriculum_with_no_strategy_named_resumes_the_saved_one(tmp_path):
    played(saved := grids("plr"), 2, bool, 4)
    saved.save(file := tmp_path / "state.jsonl")
    resumed = grids(None)
    assert (resumed.strategy, grids(None, replay=0.5).strategy) == ("ladder", "plr")
    resumed.load(file)
    assert resumed.strategy == "plr" and resumed.sample(8) == saved.sample(8)
    with refused('strategy was "plr", and is now "ladder"'):
        grids("ladder").load(file)
    file.write_text(file.read_text().replace('"plr"', '"newer"'))
    with refused("unknown strategy, 'newer'"):
        grids(None).load(file)


def test_late_wins_on_a_lower_rung_do_not_raise_the_ladder_again():
    curriculum = grids("ladder", window=8)
    early = ids_of(curriculum.sample(16))
    curriculum.update(early[:8], [True] * 8)
    curriculum.update(early[8:], [True] * 8)
    assert curriculum.rung == 1


def test_learnability_doubles_the_share_of_mixed_groups():
    def mixed(strategy):
        curriculum, random, groups = grids(strategy), Random(0), []
        for _ in range(15):
            for one in curriculum.sample(16):
                chance = min(1, 0.5 ** (len(one.witness) - 12))
                groups.append([random.random() < chance for _ in range(8)])
                curriculum.update([one.id] * 8, groups[-1])
        return fmean(0 < sum(group) < 8 for group in groups)

    assert 0 < 2 * mixed("uniform") < min(mixed("learnability"), 1)


@pytest.mark.parametrize(
    ("world", "trait", "is_weak"),
    [
        ("household", ("needs", "slice"), lambda one: any(step[:6] == "slice " for step in one.witness)),
        ("navigation", ("task", "open"), lambda one: one.tags["task"] == "open"),
        ("web", ("task", "checkout"), lambda one: one.tags["task"] == "checkout"),
    ],
)
@pytest.mark.slow
def test_failures_names_a_planted_weakness_and_triples_its_share_with_new_scenarios(world, trait, is_weak):
    curriculum, random = afield.curriculum(world, "failures", layouts=None), Random(0)
    history = played(curriculum, 5, lambda one: not is_weak(one) and random.random() < 0.9, 40)
    assert curriculum.weaknesses()[0].trait == trait
    usual = afield.generate(world, count=150, seed=1, layouts=None)
    assert fmean(map(is_weak, history[-1])) >= 3 * fmean(map(is_weak, usual))
    assert len(set(ids_of(chain(*history)))) == 200


@pytest.mark.parametrize(
    ("trait", "is_weak"),
    [
        (("surprise", "glitch"), lambda one: one.glitch),
        (("size", "largest"), lambda one: len(one.grid) > 15),
        (("length", "longest"), lambda one: len(one.witness) > 40),
    ],
)
def test_surprises_and_size_are_found_too(trait, is_weak):
    played(curriculum := grids("uniform", surprises=True, size=(9, 17)), 1, lambda one: not is_weak(one), 150)
    assert curriculum.weaknesses()[0].trait == trait


@pytest.mark.parametrize(
    ("others_won", "settings", "focus"), [(1, {}, 0.95), (0.6, {}, 0.8), (1, {"focus": 0.5}, 0.5)]
)
def test_failures_keeps_less_watch_where_little_else_fails(others_won, settings, focus):
    curriculum = grids("failures", **settings)
    played(curriculum, 1, lambda one: others_won * (one.tags["task"] != "open"), 100)
    others = sum(one.tags["task"] != "open" for one in curriculum.sample(100))
    # A seventh of those that keep watch are of that task too.
    assert others == pytest.approx(100 * (1 - focus) * 6 / 7, rel=0.1, abs=2)


def test_failures_by_chance_are_no_weakness():
    for seed in range(3):
        random = Random(seed)
        played(curriculum := grids("failures", seed=seed), 3, lambda _, r=random: r.random() < 0.5, 50)
        assert curriculum.weaknesses() == []


def test_rows_are_json_that_restarts_the_same_episode():
    env = gym.make(NAVIGATION, **SMALL)
    for row in json.loads(json.dumps(grids("plr").rows(3))):
        assert env.reset(options={"scenario": row["scenario"]})[0] == row["prompt"][0]["content"]
        assert (env.unwrapped.scenario.id, row["replayed"]) == (row["id"], False)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda _: grids("prl"), "did you mean 'plr'"),
        (lambda _: grids("plr", staleness=2), "staleness"),
        (lambda _: grids("uniform", replay=1), "no setting of uniform"),
        (lambda _: grids("plr", split="task"), "'split' is no setting"),
        (lambda _: afield.curriculum("pddl"), "no generator"),
        (lambda one: one.sample(0), "count must be"),
        (lambda one: one.update(one.sample(1), [True]), "expected a scenario's id"),
        (lambda one: one.update("a" * 16, [True]), "expected a list"),
        (lambda one: one.update(["a" * 16]), "successes, scores or both"),
        (lambda one: one.update(["a" * 16], [1, 0]), "one for each id"),
        (lambda one: one.update(["a" * 16], [7]), "from 0 to 1"),
        (lambda one: one.update(["a" * 16], [1], [np.nan]), "finite"),
    ],
)
def test_bad_input_is_named(call, message):
    with refused(message):
        call(grids("plr"))
