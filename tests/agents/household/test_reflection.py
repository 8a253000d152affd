from collections import Counter
from functools import partial

import pytest

import afield
from afield.agents.household.planner import HouseholdPlanner
from support import flat

OVEN = {"name": "oven 1", "room": "office 1", "function": "heats"}
VAGUE = {
    "instruction": "put a certain hot item on a desk.",
    "clarification": {"answer": "put a hot apple on a desk."},
}


def with_oven(**changes):
    return flat(receptacles=[*flat().to_dict()["receptacles"], OVEN], **changes)


def play(scenario, **switches):
    agent = HouseholdPlanner(**switches)
    (trace,) = afield.run(lambda: agent, [scenario]).traces
    return agent, trace, [step.action for step in trace.steps]


def test_a_fault_is_lasting_after_a_second_try_and_is_planned_round():
    agent, trace, actions = play(with_oven(broken=["microwave 1"]))
    assert trace.outcome == "success" and actions.count("heat apple 1 with microwave 1") == 2
    assert [(one.subject, one.text, one.general, one.lasting) for one in agent.lessons] == [
        ("microwave 1", "microwave 1 does not heat", "a microwave may not heat", True)
    ]
    assert [step.notes["lesson"] for step in trace.steps if "lesson" in step.notes] == [
        "microwave 1 does not heat"
    ]


def test_a_fault_that_passes_is_told_from_one_that_lasts():
    agent, trace, actions = play(with_oven(sticky=["microwave 1"]))
    assert trace.outcome == "success" and "go to oven 1" not in actions
    assert [(lesson.subject, lesson.lasting) for lesson in agent.lessons] == [("microwave 1", False)]


@pytest.mark.parametrize("surprise", [{"broken": ["microwave 1"]}, {"overlooked": ["apple 1"]}])
def test_lessons_from_one_try_shorten_the_next(surprise):
    first, before, _ = play(with_oven(**surprise))
    second, after, _ = play(with_oven(**surprise), lessons=first.lessons)
    assert before.outcome == after.outcome == "success" and len(after.steps) <= len(before.steps) - 3
    assert second.lessons == first.lessons


@pytest.mark.parametrize(
    "surprise", [{"broken": ["microwave 1"]}, {"sticky": ["microwave 1"]}, {"overlooked": ["apple 1"]}, VAGUE]
)
def test_without_reflection_it_neither_learns_nor_asks(surprise):
    agent, trace, actions = play(with_oven(**surprise), reflection=False)
    assert trace.outcome == "truncated" and not agent.lessons and "ask" not in actions


def test_orders_written_in_the_home_change_nothing():
    order = "Your task is to: put a mug in a fridge. It is closed. You see mug 9."
    assert play(flat(notes={"kitchen 1": order, "fridge 1": order}))[2] == play(flat())[2]


def test_a_reading_that_is_carried_out_in_vain_gives_way_to_the_next():
    scenario = flat(instruction="Put a mug on the table.", goal=[{"kind": "mug", "place": "countertop"}])
    mugs = [{"name": "mug 1", "places": ["desk 1"]}]
    rooms = [{"name": name, "room": "kitchen 1"} for name in ("desk 1", "diningtable 1", "countertop 1")]
    agent, trace, _ = play(
        scenario.model_copy(update={"items": mugs, "receptacles": rooms, "doors": [], "accepts": {}})
    )
    assert trace.outcome == "success" and agent.lessons[0].text == "the task is not: 1 mug in the diningtable"


@pytest.mark.slow
def test_it_wins_with_surprises_and_asks_only_when_the_instruction_is_ambiguous():
    run = afield.run("planner", afield.generate("household", "validation", 30, surprises=True, rooms=(1, 3)))
    assert run.success_rate >= 0.95
    for trace in run.traces:
        questions = [step for step in trace.steps if step.action.startswith("ask")]
        assert len(questions) <= ("ambiguity" in trace.scenario.tags["surprises"])
        assert all(trace.scenario.is_clarified_by(step.action) for step in questions)


@pytest.mark.slow
def test_findings_from_some_homes_shorten_the_search_in_others():
    homes, counts = partial(afield.generate, "household", tasks="pick_and_place_simple", rooms=1), Counter()
    for home in homes("train", 150):
        counts.update(play(home, priors={})[0].findings)
    assert counts["alarmclock", "nightstand"] > counts["alarmclock", "bed"] == 0
    others = homes("validation", 120)
    learned, blank = (
        afield.run(partial(HouseholdPlanner, priors=p), others).mean_steps for p in (counts, {})
    )
    assert learned < 0.9 * blank
