import json

import pytest

import afield
from afield.scenarios.generate import stream_with_hold_outs
from afield.scenarios.holdouts import load_hold_outs
from afield.scenarios.ontology import generated_worlds
from afield.scenarios.splits import SPLITS
from support import refused

HEAT = "pick_heat_then_place_in_recep"


@pytest.fixture
def written(tmp_path):
    def write(text):
        (tmp_path / "mine.toml").write_text(text, encoding="utf-8")
        return tmp_path / "mine.toml"

    return write


def test_what_is_held_out_leaves_every_split_and_makes_its_own(written):
    path = written('\ufeff[[hold_out]]\r\nworld = "Household"\r\ntask = ["PICK_HEAT_*"]\r\n')

    def tasks(split):
        return {
            one.tags["task"]
            for one in stream_with_hold_outs(load_hold_outs(path), "household", split, 40, 0, {})
        }

    assert HEAT in {one.tags["task"] for one in afield.generate("household", count=40)}
    assert HEAT not in tasks("train") | tasks("environment") and tasks("custom") == {HEAT}
    found = afield.evaluate("random", "household", episodes=2, hold_out=path, max_steps=1, judge=0).summary()
    assert {cell["task"] for cell in found["worlds"]["household"]["splits"]["custom"]["cells"]} == {HEAT}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            '[[hold_out]]\nworld = "household"\ntask = "pick_heat_then_place"',
            f"hold_out.0: .*did you mean '{HEAT}'",
        ),
        ('[[hold_out]]\ntasks = "a"', "hold_out.0.tasks: there is no such field"),
        ('[[hold_out]]\nworld = "household"', "name a domain, task"),
        ('[[hold_out]]\ncombination = "mug"', r"there is no combination 'mug'.*try '\*mug\*'"),
        ('[[hold_out]]\ncombination = ["* mug *", "* mugg *"]', "there is no combination '. mugg .'"),
        ('[[hold_out]]\ncombination = "pick_heat_*: pillow *"', "there is no combination"),
        ('[[hold_out]]\nworld = "navigation"\ncombination = "* mug *"', "there is no combination"),
        ('[[hold_out]]\nphrasing = "polit"', "did you mean 'polite'"),
        ('[[hold_out]]\ndomain = "forum"\ntask = "cart"', "no scenario has this domain and task together"),
        ('[[hold_out]]\ntask = "cart"\ncombination = "find/*"', "no scenario has this task and combination"),
        ("[[hold_out]\n", "line 1"),
        ("", "hold_out: Field required"),
    ],
)
def test_a_wrong_file_is_named(written, text, message):
    with refused(f"mine.toml: .*{message}"):
        load_hold_outs(written(text))


def heats(scenario):
    return any("hot" in condition.states for condition in scenario.goal)


def picks_up(scenario):
    return any(clause.verb == "pick" for stage in scenario.stages for clause in stage)


@pytest.mark.parametrize(
    ("world", "rule", "contains"),
    [
        ("household", 'task = "pick_heat_*"', heats),
        ("household", 'combination = "pick_heat_*: *"', heats),
        ("household", 'task = "two_chores"', lambda one: one.tags["task"] in ("two_chores", "three_chores")),
        ("navigation", 'task = "pick_up"', picks_up),
        ("navigation", 'combination = "pick_up/*"', picks_up),
        ("web", 'task = "cart"', lambda one: one.tags["task"] in ("cart", "cheapest", "coupon", "checkout")),
        ("web", 'combination = "find/*"', lambda one: one.tags["task"] in ("find", "compare")),
    ],
)
def test_what_is_held_out_is_held_out_as_a_part_of_a_larger_task(written, world, rule, contains):
    path = written(f"[[hold_out]]\n{rule}")
    usual = afield.generate(world, count=80)
    assert len({one.tags["task"] for one in usual if contains(one)}) > 1
    others = [one for one in usual if not contains(one)]
    assert afield.generate(world, count=len(others), hold_out=path) == others


def test_a_held_out_phrasing_does_not_return_under_another_name(written):
    path = written('[[hold_out]]\nworld = "navigation"\nphrasing = "after"')
    small = {"tasks": ["reach", "open"], "size": 11, "hold_out": path}
    trained = {one.instruction for one in afield.generate("navigation", count=40, **small)}
    tested = {one.instruction for one in afield.generate("navigation", "custom", 10, **small)}
    assert not trained & tested


def test_a_curriculum_neither_makes_nor_mutates_nor_reloads_a_held_out_chore(written, tmp_path):
    path = written('[[hold_out]]\ntask = "pick_heat_*"')
    compound = {"tasks": ["two_chores", "three_chores"]}
    curriculum = afield.curriculum("household", "accel", hold_out=path, **compound)
    sampled = []
    for _ in range(6):
        sampled += curriculum.sample(30)
        curriculum.update([one.id for one in sampled[-30:]], [number % 2 for number in range(30)])
    assert "mutant" in {one.tags["origin"] for one in sampled} and not any(map(heats, sampled))

    curriculum.save(state := tmp_path / "state.jsonl")
    header, *rows = map(json.loads, state.read_text().splitlines())
    rows[0]["scenario"] = next(filter(heats, afield.generate("household", count=40, **compound))).to_dict()
    state.write_text("".join(json.dumps(line) + "\n" for line in [header, *rows]))
    curriculum.load(state)
    curriculum.save(state)
    assert list(map(json.loads, state.read_text().splitlines()))[1:] == rows[1:]


@pytest.mark.parametrize("world", generated_worlds())
def test_any_generated_tag_can_be_held_out_as_it_stands(written, world):
    scenarios = [one for split in SPLITS for one in afield.generate(world, split, 12)]
    if world == "household":
        scenarios += afield.generate(world, count=12, preset="alfworld")
    fields = ("domain", "task", "combination", "phrasing")
    tables = [[f"{field} = {one.tags[field]!r}" for field in fields] for one in scenarios]
    held = load_hold_outs(
        written("\n".join(f"[[hold_out]]\nworld = {world!r}\n" + "\n".join(t) for t in tables))
    )
    assert all(map(held.holds, scenarios))


def test_a_rule_without_a_world_bears_only_on_those_that_have_what_it_names(written):
    held = load_hold_outs(written('[[hold_out]]\ncombination = ["* mug *", "*mug*apple*"]'))
    assert [world for world in ("household", "navigation", "web") if held.apply_to(world)] == ["household"]


def test_the_webs_own_held_out_combinations_are_in_no_larger_training_task():
    longer = afield.generate("web", count=60, tasks=["cheapest", "coupon", "checkout"])
    assert not any(one.tags["combination"].endswith("/Office") for one in longer)
