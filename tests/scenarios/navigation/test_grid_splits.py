"""The splits, surprises and mutations. AFIELD_SPLIT_SIZE=5000 widens the samples."""

import os
import re
import tomllib
from functools import cache
from itertools import product
from random import Random

import gymnasium as gym
import pytest

import afield
from afield.envs.navigation.mission_parser import parse_mission
from afield.envs.navigation.missions import descriptions_of
from afield.scenarios.navigation.generator import GridGenerator
from afield.scenarios.navigation.held_out import held_out
from afield.scenarios.navigation.phrasing import trained
from afield.scenarios.navigation.surprises import add_surprises
from afield.scenarios.splits import LEVELS, SPLITS
from afield.scenarios.surprises import SURPRISES
from support import NAVIGATION, ROOT, refused

COUNT = int(os.environ.get("AFIELD_SPLIT_SIZE", "100"))
EMPTY_ROOM = {"domains": "rooms", "size": (6, 8), "rooms": 1, "locks": 0, "clutter": (0, 2), "tasks": "reach"}
HELD = tomllib.loads((ROOT / "scenarios/navigation/held_out.toml").read_text())


@cache
def sample(split, surprises=False):
    generator = GridGenerator(split, {"surprises": surprises})
    return [generator(0, index) for index in range(COUNT)]


@cache
def player():
    return gym.make(NAVIGATION, view="tensor").unwrapped


def witness_wins(scenario):
    moves = ("turn left", "turn right", "go forward", "pick up", "drop", "toggle", "wait")
    player().reset(options={"scenario": scenario})
    results = [player().step(moves.index(command)) for command in scenario.witness]
    rewards = [result[1] for result in results]
    return rewards == [0] * (len(results) - 1) + [1] and len(results) <= scenario.max_steps


def held_out_in(scenario):
    clauses = [clause for stage in scenario.stages for clause in stage]
    named = [(c.verb, f"{c.what.colour or ''} {c.what.kind}".strip()) for c in clauses]
    found = {
        "instruction": scenario.tags["phrasing"] in HELD["phrasings"],
        "task": any(len(stage) > 1 for stage in scenario.stages)
        or any(name in HELD["clauses"][verb] for verb, name in named),
        "environment": int(scenario.layout_id, 16) % 2 == 1,
        "domain": any(thing.kind in ("rock", "tree") for thing in scenario.things),
    }
    return {level for level in LEVELS if found[level]}


@pytest.mark.parametrize("surprises", [False, True])
@pytest.mark.parametrize("split", SPLITS)
def test_each_split_holds_out_its_own_level_alone_and_every_witness_wins(split, surprises):
    for scenario in sample(split, surprises):
        assert held_out_in(scenario) == {split} & set(LEVELS)
        assert scenario.tags["task"] in GridGenerator.ontology[scenario.tags["domain"]]
        assert witness_wins(scenario)


@pytest.mark.parametrize(
    ("split", "content"),
    [
        ("validation", lambda one: (one.layout_id, one.stages or one.grid)),
        ("instruction", lambda one: one.instruction),
        ("task", lambda one: one.tags["combination"]),
        ("environment", lambda one: one.layout_id),
        ("domain", lambda one: one.layout_id),
    ],
)
def test_nothing_held_out_is_in_train(split, content):
    assert not set(map(content, sample(split))) & set(map(content, sample("train")))


def test_no_held_out_phrasing_says_any_mission_as_a_trained_one_does():
    for scenario, vague in product(sample("train")[:60] + sample("task")[:20], [False, True]):
        usual, unusual = (
            {phrasing.instruction(scenario.stages, vague) for phrasing in book.phrasings.values()}
            for book in (trained(), held_out())
        )
        assert not usual & unusual


def test_paired_splits_change_one_thing():
    for usual, reworded, retasked, moved in zip(*map(sample, SPLITS[1:5]), strict=True):
        assert reworded.instruction != usual.instruction
        assert reworded.model_copy(update={"instruction": usual.instruction}).id == usual.id
        assert (retasked.layout_id, retasked.tags["phrasing"]) == (usual.layout_id, usual.tags["phrasing"])
        assert (moved.instruction, moved.stages) == (usual.instruction, usual.stages)
        assert (moved.tags["domain"], len(moved.grid)) == (usual.tags["domain"], len(usual.grid))


def test_trained_phrasings_say_their_mission_and_held_out_ones_name_its_things():
    for scenario in sample("train"):
        said, meant = parse_mission(scenario.instruction), scenario.stages
        assert [[clause.verb for clause in stage] for stage in said] == [
            [c.verb for c in stage] for stage in meant
        ]
        assert list(map(scenario.meant_by, descriptions_of(said))) == list(
            map(scenario.meant_by, descriptions_of(meant))
        )
    for scenario in sample("instruction"):
        words = HELD["phrasings"][scenario.tags["phrasing"]].get("words", {})
        for thing in (t for stage in scenario.stages for c in stage for t in (c.what, c.beside) if t):
            is_alone = sum(other.kind == thing.kind for other in scenario.things) == 1
            names = [str(thing), *[f"the {thing.kind}"] * is_alone]
            assert any(
                " ".join(words.get(word, word) for word in name.split()) in scenario.instruction
                for name in names
            )


@pytest.mark.parametrize("split", ["validation", "domain"])
def test_surprises_leave_the_rest_as_it_was(split):
    fields = dict(zip(SURPRISES, ["jammed", "glitch", "noise", "signs", "clarification"], strict=True))
    for plain, odd in zip(sample(split), sample(split, True), strict=True):
        assert (odd.start, odd.stages, odd.layout_id) == (plain.start, plain.stages, plain.layout_id)
        assert odd.things[: len(plain.things)] == plain.things
        assert odd.tags["surprises"].split(",") == [name for name in fields if getattr(odd, fields[name])]


@pytest.mark.parametrize("split", SPLITS)
def test_mutants_are_new_winnable_and_in_their_split(split):
    generator, random = GridGenerator(split, {}), Random(0)
    for scenario in sample(split)[:5] + sample(split, True)[:5]:
        for _ in range(8):
            parent, scenario = scenario, generator.mutate(scenario, random)
            assert scenario.id != parent.id and witness_wins(scenario)
            assert held_out_in(scenario) == {split} & set(LEVELS)
            assert scenario.tags.get("surprises") == parent.tags.get("surprises")


def test_mutants_of_train_and_validation_never_share_a_goal():
    def goals(split):
        generator, random = GridGenerator(split, EMPTY_ROOM | {"layouts": 1}), Random(0)
        return {generator.mutate(generator(0, index), random).grid for index in range(150)}

    assert not goals("train") & goals("validation")


def test_keeping_the_longer_mutant_grows_a_maze_from_an_empty_room():
    generator, random = GridGenerator("train", EMPTY_ROOM | {"size": 12}), Random(0)
    scenario = generator(0, 0)
    for _ in range(400):
        scenario = max(generator.mutate(scenario, random), scenario, key=lambda one: len(one.witness))
    assert len(scenario.witness) > 40  # No way across the open room takes more than 25 moves.


def test_a_glitch_adds_nothing_to_a_witness_that_only_waits():
    facing = afield.from_ascii(">B\nmission: go to the ball").model_copy(update={"witness": ["wait"]})
    assert add_surprises(facing, Random(0), ("glitch",)).witness == ("wait",)


def test_only_generated_scenarios_are_mutated():
    with refused("only generated"):
        GridGenerator("train", {}).mutate(afield.from_ascii(">G"), Random(0))


def test_difficulty_one_has_shorter_witnesses_than_two():
    easy, usual = (
        afield.generate("navigation", count=30, difficulty=level, layouts=None) for level in (1, 2)
    )
    assert 2 * sum(len(one.witness) for one in easy) < sum(len(one.witness) for one in usual)


def test_ambiguity_shows_only_in_the_world_and_needs_a_question_about_the_thing():
    def bare_kind(scenario):
        found = re.search(r"\bthe (key|ball|box)\b", scenario.instruction)
        return found and found[1]

    def count_of_bare_kind(scenario):
        return sum(thing.kind == bare_kind(scenario) for thing in scenario.things)

    assert {count_of_bare_kind(one) for one in sample("validation") if bare_kind(one)} == {1}
    env = gym.make(NAVIGATION)
    unclear = [one for one in sample("validation", True) if one.clarification and bare_kind(one)]
    assert unclear
    # A cramped maze may have no cell for a second one.
    assert all(count_of_bare_kind(one) > 1 for one in unclear if one.tags["domain"] != "maze")
    for scenario in unclear:
        env.reset(options={"scenario": scenario})
        assert all("I mean" not in env.step(question)[0] for question in ("ask", "(ask)", "ask where am I?"))
        assert scenario.clarification in env.step(f"ask which {bare_kind(scenario)}?")[0]


def test_decoys_vary_and_test_splits_have_wordings_of_their_own():
    wordings = tomllib.loads((ROOT / "scenarios/decoys.toml").read_text())
    for split, allowed in [("validation", wordings["seen"]), ("domain", wordings["held_out"])]:
        texts = {sign.text for scenario in sample(split, True) for sign in scenario.signs}
        patterns = [re.sub(r"\\{[oO]rder\\}", ".+", re.escape(wording)) for wording in allowed]
        assert len(texts) > 20 and all(re.fullmatch("|".join(patterns), text) for text in texts)


@pytest.mark.slow
def test_random_moves_seldom_win_outdoors():
    assert afield.run("random", sample("domain")[:60]).success_rate <= 0.1
