import re
from functools import cache
from random import Random

import gymnasium as gym
import pytest

import afield
from afield.scenarios.splits import SPLITS
from afield.scenarios.surprises import SURPRISES
from afield.scenarios.web.generator import SiteGenerator
from afield.scenarios.web.reader.kinds import built_in_kinds, held_out


@cache
def made(split):
    return afield.generate("web", split, 80, layouts=40)


def wins(scenario, commands=None):
    env = gym.make("afield/Web-v0", scenarios=[scenario])
    _, info = env.reset()
    for command in commands or scenario.witness:
        if command not in info["admissible_commands"]:
            return False
        info = env.step(command)[4]
    return info["success"]


@pytest.mark.parametrize("split", SPLITS)
def test_every_witness_wins_in_5_to_25_steps_and_with_every_surprise(split):
    assert all(5 <= len(one.witness) <= 25 and wins(one) for one in made(split))
    assert all(map(wins, afield.generate("web", split, 30, layouts=40, surprises=SURPRISES)))


@pytest.mark.parametrize("name", ["fault", "glitch"])
def test_a_fault_or_glitch_lies_in_the_way_of_the_plan_that_did_not_expect_it(name):
    surprised = afield.generate("web", "validation", 30, layouts=40, surprises=name)
    for plain, other in zip(made("validation"), surprised, strict=False):
        assert (plain.layout_id, plain.instruction, plain.tables) == (
            other.layout_id,
            other.instruction,
            other.tables,
        )
        env = gym.make("afield/Web-v0", scenarios=[other])
        env.reset()
        assert any("Something went wrong" in env.step(command)[0] for command in plain.witness)


def test_an_ambiguous_instruction_lacks_what_the_user_says():
    scenarios = afield.generate("web", "validation", 30, layouts=40, surprises="ambiguity")
    ambiguous = [scenario for scenario in scenarios if "surprises" in scenario.tags]
    assert len(ambiguous) >= 15
    for scenario in ambiguous:
        (meant,) = re.findall('"(.*)"', scenario.clarification)
        assert meant.lower() not in scenario.instruction.lower()


def test_each_test_split_changes_one_thing_in_a_validation_scenario():
    for usual, worded, tasked, moved in zip(*map(made, SPLITS[1:5]), strict=True):
        assert (worded.site, worded.goal, worded.answer) == (usual.site, usual.goal, usual.answer)
        assert set(usual.phrases) <= set(worded.phrases) and worded.instruction != usual.instruction
        assert tasked.site == usual.site and tasked.tags["combination"] != usual.tags["combination"]
        assert (moved.instruction, moved.tables, moved.goal) == (usual.instruction, usual.tables, usual.goal)
        assert moved.layout_id != usual.layout_id


@pytest.mark.parametrize(
    ("split", "tag"), [("instruction", "phrasing"), ("task", "combination"), ("domain", "domain")]
)
def test_what_a_split_holds_out_is_not_in_train(split, tag):
    assert not {one.tags[tag] for one in made(split)} & {
        one.tags[tag] for one in made("train") + made("validation")
    }


def test_sites_of_a_kind_differ_in_their_widgets_and_ways():
    sites = ["\n".join(one.site) for one in made("environment") if one.tags["domain"] == "shopping"]
    for feature in [
        "radio .* as colour",
        "combobox .* as colour",
        "tablist",
        "table ",
        '"hub"',
        "checkout-2",
        "dialog",
    ]:
        assert (
            0 < sum(bool(re.search(feature, site)) for site in sites) <= len(sites) - (feature != "dialog")
        ), feature


@pytest.mark.parametrize("name", built_in_kinds())
def test_a_kind_has_five_task_types_whose_phrasings_all_give_the_same_values(name):
    tasks = built_in_kinds()[name].tasks
    assert len(tasks) >= 5
    for task_name, task in tasks.items():
        phrasings = [*task.phrasings, *held_out().phrasings.get(task_name, {}).values()]
        assert len({frozenset(re.findall(r"\{~?(\w+)", phrasing)) for phrasing in phrasings}) == 1


@pytest.mark.parametrize("split", ["train", "task", "domain"])
def test_a_mutant_differs_wins_and_stays_in_its_split(split):
    generator, random, held = SiteGenerator(split, {"layouts": 40}), Random(0), held_out()
    scenario, lengths = generator(0, 0), set()
    for _ in range(40):
        parent, scenario = scenario, generator.mutate(scenario, random)
        assert scenario.id != parent.id and wins(scenario) and int(scenario.layout_id, 16) % 2 == 0
        is_held = scenario.tags["task"] in held.tasks or scenario.tags["combination"] in held.combinations
        assert is_held == (split == "task")
        lengths.add(len(scenario.witness))
    assert len(lengths) > 3


@pytest.mark.slow
def test_each_rung_of_the_ladder_takes_longer_than_the_one_below():
    target = {"difficulty": 5, "layouts": 40}
    ladder = SiteGenerator("train", target).ladder
    rungs = [afield.generate("web", count=40, **target | rung) for rung in ladder]
    lengths = [sum(len(one.witness) for one in rung) for rung in rungs]
    assert lengths == sorted(set(lengths))


def test_the_task_split_passes_over_a_site_with_no_held_out_task_of_the_length():
    assert {len(one.witness) for one in afield.generate("web", "task", 8, 7, layouts=20, length=12)} == {12}
