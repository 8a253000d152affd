import os
from functools import cache

import pytest

import afield
from afield.scenarios.audit import audit
from afield.scenarios.ontology import category_of, generated_worlds, ontology
from afield.scenarios.splits import LEVELS
from support import flat, refused

COUNT = int(os.environ.get("AFIELD_AUDIT_COUNT", "60"))


@cache
def split(world, name):
    return afield.generate(world, name, COUNT)


@pytest.mark.parametrize("world", generated_worlds())
@pytest.mark.slow
def test_nothing_held_out_is_in_training_and_all_has_its_place(world):
    tested = [scenario for level in LEVELS for scenario in split(world, level)]
    found = audit(split(world, "train") + split(world, "validation"), tested)
    assert [found["second"][level]["leaks"] for level in LEVELS] == [0] * 4
    for _, domain, task in map(category_of, split(world, "train") + tested):
        assert task in ontology(world)[domain]


@pytest.mark.parametrize("world", generated_worlds())
@pytest.mark.parametrize("level", LEVELS)
def test_a_planted_scenario_is_found_though_its_tags_deny_it(world, level):
    train, tested = split(world, "train"), split(world, level)
    planted = tested[0].model_copy(update={"tags": train[0].tags, "max_steps": tested[0].max_steps + 1})
    found = audit([*train, planted], tested)["second"][level]
    assert found["examples"][0]["id"] == tested[0].id and found["overlap"]["scenario"] == 0


def test_untagged_scenarios_are_judged_by_their_content():
    second = [
        flat(instruction="Put a hot apple on a DESK!", witness=["a", "b"]),
        flat(
            instruction="put a hot tomato on a countertop", goal=[{"kind": "tomato", "place": "countertop"}]
        ),
        flat(instruction="warm an apple up", witness=["a"] * 6),
    ]
    found = audit([flat()], second, level="instruction")["second"]["instruction"]
    overlap = [found["overlap"][name] for name in ("scenario", "situation", "sentence", "layout", "task")]
    assert overlap == [0, 2, 1, 3, None]
    assert found["witness_length"] == {"mean": 4, "median": 4, "least": 2, "most": 6}
    with refused("did you mean 'task'"):
        audit([flat()], second, level="tasks")


@pytest.mark.parametrize("tags", [{}, {"split": "train"}, {"split": "validation"}, {"split": "test"}])
def test_a_scenario_in_both_sets_is_a_leak_whatever_its_split(tags):
    second = [
        flat(tags=tags),
        flat(tags=tags, max_steps=7, instruction="warm an apple, for a desk."),
        flat(tags=tags, goal=[{"kind": "tomato", "place": "desk"}]),
    ]
    assert audit([flat()], second)["leaks"] == 2


def test_a_tested_chore_is_found_inside_a_longer_training_task():
    chore = {"kind": "apple", "states": ["hot"], "place": "desk"}
    longer = flat(goal=[chore, {"kind": "mug", "place": "cabinet"}])
    tested = flat(tags={"split": "task", "combination": "pick_heat_then_place_in_recep: apple desk"})
    assert audit([longer], [tested])["second"]["task"]["examples"][0]["shares"] == "combination"


@pytest.mark.parametrize(
    ("world", "task", "longer"),
    [
        ("household", "pick_heat_*", "three_chores"),
        ("navigation", "pick_up", "then"),
        ("web", "cart", "coupon"),
    ],
)
def test_a_users_hold_out_is_found_inside_longer_training_tasks(tmp_path, world, task, longer):
    (path := tmp_path / "mine.toml").write_text(f"[[hold_out]]\nworld = {world!r}\ntask = {task!r}")
    custom = afield.generate(world, "custom", 3, hold_out=path)
    leaking = afield.generate(world, count=20, tasks=longer)
    assert audit(leaking, custom)["second"]["custom"]["leaks"] == 3
    assert audit(leaking, custom, hold_out=path)["first"]["leaks"] > 0
    assert audit(afield.generate(world, count=40, hold_out=path), custom, hold_out=path)["leaks"] == 0
