"""The office's PDDL domain, held to its rules and its judge."""

from contextlib import suppress
from itertools import product
from random import Random

import pytest
from offices import BUYER, call, goal_of, small_tasks, task, wins

import afield
from afield.envs.office.goal import Goal
from afield.envs.office.problem import Problem
from afield.planners.parser import read_task
from afield.planners.plan_parser import read_step
from afield.planners.semantics import Inapplicable, State
from afield.planners.task import format_fact
from support import val_accepts

DOMAIN = afield.domain("office")


def plan_for(scenario):
    return afield.plan(DOMAIN, scenario.to_pddl()).actions


def ordered_task():
    calls = (
        call("board.update_task", id="t1", status="Done"),
        call("mail.reply_email", id="m1", body="Paid"),
        call("board.delete_task", id="t2"),
    )
    first, *others = goal_of(*calls).changes
    later = [change.model_copy(update={"after": (index,)}) for index, change in enumerate(others)]
    return task(*calls, goal=Goal(changes=(first, *later)))


def filing_task():
    return task(
        call("files.create_folder", name="Zoo"),
        call("files.create_folder", name="Bills"),
        call("mail.save_attachment", id="f2", folder="d4"),
        call("mail.send_email", to=[BUYER], subject="Filed", attachments=["f3"]),
        call("sheets.create_sheet", name="Sums"),
        call("sheets.append_row", id="s2", values=["1", "=A1+1"]),
    )


@pytest.mark.parametrize("interface", ["tools", "screen"])
def test_a_plan_for_the_problem_wins(interface):
    generated = afield.generate("office", count=3, interface=interface, surprises=["glitch"])
    by_hand = [one.model_copy(update={"interface": interface}) for one in (ordered_task(), filing_task())]
    for scenario in [*small_tasks(interface), *by_hand, *generated]:
        assert wins(scenario, *Problem(scenario).commands(plan_for(scenario)))


@pytest.mark.slow
@pytest.mark.parametrize("difficulty", [2, 3, 4])
def test_plans_for_generated_tasks_win_and_val_accepts_them(difficulty, tmp_path):
    (tmp_path / "domain.pddl").write_text(DOMAIN)
    scenarios = afield.generate("office", count=4, difficulty=difficulty, interface="tools")
    for scenario in [one for one in scenarios if not one.infeasible]:
        (tmp_path / "problem.pddl").write_text(scenario.to_pddl())
        actions = plan_for(scenario)
        assert wins(scenario, *Problem(scenario).commands(actions))
        files = tmp_path / "domain.pddl", tmp_path / "problem.pddl"
        assert val_accepts(*files, actions, tmp_path)
        assert not val_accepts(*files, actions[1:], tmp_path)


def test_an_impossible_task_has_no_problem():
    with pytest.raises(afield.InputError, match="cannot be done"):
        task(infeasible="there is no such task").to_pddl()


def applicable_actions(state):
    """Each action but `tell` that the domain allows, with the state after it."""
    fitting = [fact[1:] for fact in sorted(state.basic) if fact[0] == "fits"]
    held = {fact[1:3]: fact[3] for fact in state.basic if fact[0] == "holds"}
    records = sorted({fact[1] for fact in state.basic if fact[0] in ("draft", "present")})
    actions = list(product(["create", "delete"], records))
    for verb, (record, field, value) in product(["type", "update"], fitting):
        actions.append((verb, record, field, held[record, field], value))
    for action in actions:
        with suppress(Inapplicable):
            yield action, state.after(action)[0]


def test_the_rules_allow_what_the_domain_allows_and_the_judge_agrees_with_its_goal():
    scenario = ordered_task()
    problem, pddl = Problem(scenario), read_task(DOMAIN, scenario.to_pddl())
    needed = [read_step(action) for action in plan_for(scenario)]
    rng, outcomes = Random(0), []
    for _ in range(60):
        state, actions = State(pddl, set(pddl.init)), []
        for planned in needed[:-1]:
            if rng.random() < 0.3 and any(
                applicable_actions(state)
            ):  # A detour, which may also take a planned action too early.
                action, state = rng.choice(list(applicable_actions(state)))
                actions.append(action)
            with suppress(Inapplicable):
                state = state.after(planned)[0]
                actions.append(planned)
        state = state.after(needed[-1])[0]
        commands = problem.commands(map(format_fact, [*actions, needed[-1]]))  # It raises for a refused call.
        outcomes.append(wins(scenario, *commands))
        assert outcomes[-1] == state.holds(pddl.goal, {}), actions
    assert set(outcomes) == {True, False}
