"""The expert, the planner and the language agents in VirtualHome."""

import pytest
from episodes import recorded
from flats import FETCH_MILK, ME, milk_task, real_tasks, task
from models import fake

import afield

GOALS = {
    "a thing in a machine that is on": lambda: task((1004, "ON", 11)),
    "the left hand": lambda: task((ME, "HOLDS_LH", 1001)),
    "a seat with something on it": lambda: task((ME, "ON", 21), (ME, "SITTING")),
    "a tool and a hidden thing that the goal does not name": lambda: task(actions=["CUT", "SLEEP"]),
    "pouring, and then facing": lambda: task((1002, "INSIDE", 1001), (ME, "FACING", 22), (1001, "CLEAN")),
}


@pytest.mark.parametrize("goal", GOALS)
@pytest.mark.parametrize("agent", ["oracle", "planner"])
def test_the_agents_win_with_no_refusal(agent, goal):
    (trace,) = afield.run(agent, [GOALS[goal]()]).traces
    assert trace.success
    assert not any(step.refusal for step in trace.steps)


def test_the_oracle_takes_the_shortest_way_to_the_milk():
    assert len(afield.run("oracle", [milk_task()]).traces[0].steps) == len(FETCH_MILK) + 1


def test_the_planner_names_only_what_it_has_seen():
    (trace,) = afield.run("planner", [milk_task()]).traces
    seen = trace.observation.partition("(:goal")[2].partition("\n")[2]
    for step in trace.steps:
        assert all(name in seen for name in step.action.strip("()").split()[1:])
        seen += step.observation.partition("\n")[2]
    assert trace.success


def test_blame_finds_the_step_that_lost_a_thing_and_the_done_that_came_too_soon():
    wear = ["[WALK] <clothes_hat> (1005)", "[GRAB] <clothes_hat> (1005)", "[PUTON] <clothes_hat> (1005)"]
    lost = afield.blame(recorded(task((1005, "ON", 20)), [*wear, "[WALK] <bed> (20)", "done"]))
    assert (lost.cause, lost.fatal) == ("did harm", 2)
    hasty = afield.blame(recorded(milk_task(), [*FETCH_MILK[:2], "[GRAB] <bed> (20)", "done"]))
    assert hasty.cause == "stopped early"
    assert [step.verdict for step in hasty.steps] == ["nearer", "nearer", "refused", "fatal"]


def test_a_goal_of_one_thing_in_both_hands_is_unwinnable():
    scenario = task((ME, "HOLDS_RH", 1001), (ME, "HOLDS_LH", 1001))
    assert afield.blame(recorded(scenario, ["done"])).cause == "unwinnable"


@pytest.mark.slow
def test_llm_pddl_wins_with_a_models_goals():
    goals = ["(at kitchen-1)", "(is-open freezer-12)", "(and (on milk-1000 table-11) (ended))"]
    with fake(*[f"(:goal {goal}) (:init none)" for goal in goals]) as model:
        (trace,) = afield.run("llm-pddl", [milk_task()], model="script", base_url=model.url).traces
    assert trace.success
    assert "<milk> (1000) ON <table> (11)" in str(model.requests[-1])


def test_react_wins_with_a_models_script_lines():
    with fake(*[f"Thought: On we go.\nAction: {line}" for line in [*FETCH_MILK, "done"]]) as model:
        (trace,) = afield.run("react", [milk_task()], model="script", base_url=model.url).traces
    assert [step.action for step in trace.steps] == [*FETCH_MILK, "done"]


@pytest.mark.slow
@pytest.mark.parametrize("agent", ["oracle", "planner"])
def test_the_agents_win_a_real_task_of_each_kind(agent):
    of_each_kind = {scenario.tags["task"]: scenario for scenario in real_tasks().values()}
    assert all(trace.success for trace in afield.run(agent, list(of_each_kind.values())).traces)
