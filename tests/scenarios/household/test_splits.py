import os
import re
from collections import Counter
from functools import cache
from random import Random
from statistics import mean

import gymnasium as gym
import pytest

import afield
from afield.envs.household.scenario import word_of
from afield.scenarios.household.catalogue import built_in_catalogue
from afield.scenarios.household.chores import chores_of
from afield.scenarios.household.generator import HomeGenerator
from afield.scenarios.splits import LEVELS, SPLITS
from afield.scenarios.surprises import SURPRISES
from support import HOUSEHOLD, ROOT, flat, refused

COUNT = int(os.environ.get("AFIELD_SPLIT_SIZE", "120"))


@cache
def sample(split, surprises=False):
    generator = HomeGenerator(split, {"surprises": surprises})
    return [generator(0, index) for index in range(COUNT)]


def held_out_in(home):
    """The levels at which a scenario has something that is set aside, going by its content."""
    aside, parts = built_in_catalogue(None).held_out, chores_of(built_in_catalogue(None), home.goal)
    found = {
        "instruction": home.tags["phrasing"] in built_in_catalogue(None).held_out_phrasings.patterns,
        "task": len(parts) > 3
        or any(p.task in aside.tasks or p.item in aside.pairs.get(p.task, ()) for p in parts),
        "environment": int(home.layout_id, 16) % 2,
        "domain": aside.rooms & set(map(word_of, home.rooms)),
    }
    return {level for level in LEVELS if found[level]}


def assert_witness_wins(env, home):
    assert env.reset(options={"scenario": home})[1]["progress"] < 1
    results = [env.step(command) for command in home.witness]
    assert [result[2] for result in results] == [False] * (len(results) - 1) + [True]
    assert not any(result[3] or result[4]["refusal"] for result in results)


@pytest.mark.parametrize("surprises", [False, True])
@pytest.mark.parametrize("split", SPLITS)
def test_a_split_holds_out_its_own_level_only_and_every_witness_wins(split, surprises):
    env = gym.make(HOUSEHOLD).unwrapped
    for home in sample(split, surprises):
        assert held_out_in(home) == {split} & set(LEVELS)
        assert home.tags["task"] in HomeGenerator.ontology[home.tags["domain"]]
        assert ("surprises" in home.tags) == surprises
        assert_witness_wins(env, home)


@pytest.mark.parametrize("surprises", [False, True])
def test_paired_splits_change_one_thing(surprises):
    splits = (sample(split, surprises) for split in ("validation", "instruction", "task", "environment"))
    for home, reworded, retasked, moved in zip(*splits, strict=True):
        assert home.tags["pair"] == reworded.tags["pair"] == retasked.tags["pair"] == moved.tags["pair"]
        assert reworded.instruction != home.instruction
        assert reworded.notes.keys() == home.notes.keys()
        same = {"instruction": home.instruction, "clarification": home.clarification, "notes": home.notes}
        assert reworded.model_copy(update=same).id == home.id
        assert (retasked.layout_id, retasked.items) == (
            home.layout_id,
            home.items,
        ) and retasked.goal != home.goal
        assert retasked.tags["phrasing"] == home.tags["phrasing"]
        assert (moved.goal, moved.rooms) == (home.goal, home.rooms) and moved.layout_id != home.layout_id
        articles = re.compile(r"\b(?:an?|some|the) ")  # Another home may have one desk where this has two.
        assert surprises or articles.sub("", moved.instruction) == articles.sub("", home.instruction)


@pytest.mark.parametrize("split", LEVELS)
def test_no_split_is_simply_harder(split):
    ours, usual = (mean(len(home.witness) for home in sample(name)) for name in (split, "validation"))
    assert abs(ours - usual) < 1.5


def test_a_held_out_phrasing_names_all_of_its_goal_and_is_in_no_agents_file():
    synonyms = built_in_catalogue(None).held_out_phrasings.synonyms
    assert len({home.tags["phrasing"] for home in sample("instruction")}) == 5
    for home in sample("instruction"):
        for kind in {kind for part in home.goal for kind in (part.kind, part.place, part.room) if kind}:
            assert kind[:-2] in home.instruction or synonyms[kind] in home.instruction
    for path in (ROOT / "agents").rglob("*.py"):
        assert not re.search("held_out_phrasings", path.read_text())


def test_surprises_leave_the_rest_of_a_scenario_alone():
    for plain, surprising in zip(sample("validation"), sample("validation", True), strict=True):
        assert (plain.layout_id, plain.items, plain.goal) == (
            surprising.layout_id,
            surprising.items,
            surprising.goal,
        )
    drawn = Counter(name for home in sample("validation", True) for name in home.tags["surprises"].split(","))
    assert drawn.keys() == set(SURPRISES)
    assert drawn.pop("ambiguity") > COUNT / 8  # Only about half of all goals allow one.
    assert min(drawn.values()) > COUNT / 4


@pytest.mark.parametrize(
    ("name", "field"),
    list(zip(SURPRISES, ["broken", "sticky", "overlooked", "notes", "clarification"], strict=True)),
)
def test_every_scenario_has_the_surprise_that_is_asked_for(name, field):
    for home in afield.generate("household", count=40, surprises=name, rooms=(1, 3)):
        assert getattr(home, field) and home.tags["surprises"] == name


@pytest.mark.parametrize(
    ("split", "parameters"),
    [*((split, {"surprises": True}) for split in SPLITS), ("train", {}), ("train", {"preset": "alfworld"})],
)
def test_mutants_stay_solvable_and_in_their_split_and_get_easier_and_harder(split, parameters):
    generator, env, random = HomeGenerator(split, parameters), gym.make(HOUSEHOLD).unwrapped, Random(0)
    changes = []
    for index in range(12):
        parent = generator(0, index)
        for _ in range(6):
            child = generator.mutate(parent, random)
            assert child.id != parent.id and child.layout_id == parent.layout_id
            assert child.tags.get("surprises") == parent.tags.get("surprises")
            assert "preset" in parameters or held_out_in(child) == {split} & set(LEVELS)
            assert_witness_wins(env, child)
            changes.append(len(child.witness) - len(parent.witness))
            parent = child
    assert min(changes) < 0 < max(changes)


def test_no_mutant_of_a_training_scenario_has_a_validation_goal():
    simple = {"layouts": 2, "tasks": "look_at_obj_in_light", "rooms": (1, 3)}
    generator, random = HomeGenerator("train", simple), Random(0)
    aside = {(home.layout_id, home.goal) for home in afield.generate("household", "validation", 40, **simple)}
    home, goals = generator(0, 0), set()
    for _ in range(300):
        home = generator.mutate(home, random)
        goals.add((home.layout_id, home.goal))
    assert len(goals) > 3 and not goals & aside


def test_only_a_generators_own_scenarios_can_be_mutated():
    for home in (flat(), sample("task")[0]):
        with refused("not one that this `train` generator made"):
            HomeGenerator("train", {}).mutate(home, Random(0))


@pytest.mark.slow
def test_the_ladder_leads_from_short_tasks_to_long_ones():
    target = {"difficulty": 5}
    ladder = HomeGenerator("train", target).ladder
    rungs = [afield.generate("household", count=15, **target | rung) for rung in ladder]
    first, second, third, fourth, fifth = (mean(len(home.witness) for home in homes) for homes in rungs)
    assert first < min(second, third) and max(second, third) < fourth < fifth
