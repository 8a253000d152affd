"""Validates a plan against the lifted task. It shares only the parser with the planner."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from ..core.errors import PathLike, printable
from .inputs import join_lines, text_and_name
from .parser import read_task
from .plan_parser import PlanStep, read_plan
from .semantics import Change, Inapplicable, State
from .task import Fact, cost_as_number, format_fact


@dataclass(frozen=True)
class Verdict:
    """What `validate` found. `bool(verdict)` is true only if the plan is valid.

    Attributes:
        valid: Whether every step applies and the goal holds at the end.
        cost: The cost of a valid plan, and otherwise `None`.
        step: The first step that fails, counted from 1 in the order of time. `None` if no step does.
        reason: Why the plan is invalid, or "" if it is valid.
    """

    valid: bool
    cost: float | None = None
    step: int | None = None
    reason: str = ""

    def __bool__(self) -> bool:
        return self.valid


class _Conflict(NamedTuple):
    """A step that interferes with an earlier step of the same happening (a group of simultaneous steps)."""

    position: int
    """The step's index among the happening's steps."""
    reason: str


def validate(domain: PathLike, problem: PathLike, actions: Iterable[str] | PathLike) -> Verdict:
    """Check a plan.

    Args:
        domain: A path or PDDL text.
        problem: A path or PDDL text.
        actions: A list of actions such as "(pick a)", or a plan file's path or text. Time stamps give
            the order, where there are any.

    Returns:
        The verdict, with `valid`, `cost`, `step` and `reason`. It is true only if the plan is valid.

    Raises:
        InputError: If the task or the plan cannot be read, or its quantifiers are too large to check.
    """
    task = read_task(domain, problem)
    plan_text, plan_name = _plan_text_and_name(actions)
    happenings = read_plan(plan_text, plan_name, task)

    state = State(task, set(task.init))
    cost = Fraction(0)
    first_number = 1  # The number of the next happening's first step.
    for steps in happenings:
        changes = []
        for number, step in enumerate(steps, first_number):
            try:
                changes.append(state.change_by(step.action))
            except Inapplicable as why:
                return _failure(number, step, str(why))
        conflict = _first_conflict(state, steps, changes)
        if conflict is not None:
            return _failure(first_number + conflict.position, steps[conflict.position], conflict.reason)
        state = state.after_changes(changes)
        cost += sum(change.cost for change in changes)
        first_number += len(steps)

    if not state.holds(task.goal, {}):
        reason = f"the goal {state.unmet(task.goal, {})} does not hold at the end"
        return Verdict(valid=False, reason=printable(reason))
    return Verdict(valid=True, cost=cost_as_number(cost))


def _plan_text_and_name(actions: Iterable[str] | PathLike) -> tuple[str, str]:
    if isinstance(actions, str | os.PathLike):
        return text_and_name(actions, "plan")
    return join_lines(actions, "actions"), "<plan>"


def _failure(number: int, step: PlanStep, why: str) -> Verdict:
    which = f"step {number}, {format_fact(step.action)}"
    if step.time is not None:
        which += f" at time {step.time:.15g}"
    return Verdict(valid=False, step=number, reason=printable(f"{which}: {why}"))


def _first_conflict(state: State, steps: Sequence[PlanStep], changes: Sequence[Change]) -> _Conflict | None:
    """The first of these simultaneous steps that interferes with an earlier one, if any does.

    By PDDL 2.1's rule, two steps may share a fact only if both test it, both add it or both delete it.
    """
    if len(steps) == 1:
        return None
    # For each fact, the first step that "tests", "adds" or "deletes" it.
    earlier_uses: dict[Fact, dict[str, PlanStep]] = defaultdict(dict)
    for position, (step, change) in enumerate(zip(steps, changes, strict=True)):
        touched = {"tests": state.facts_in(change.conditions), "adds": change.adds, "deletes": change.deletes}
        uses = [(fact, verb) for verb, facts in touched.items() for fact in sorted(facts)]
        for fact, verb in uses:
            for other_verb, other_step in earlier_uses[fact].items():
                if other_verb != verb:
                    other_use = f"{format_fact(other_step.action)} {other_verb}"
                    reason = f"it {verb} {format_fact(fact)}, which {other_use} at the same time"
                    return _Conflict(position, reason)
        for fact, verb in uses:
            earlier_uses[fact].setdefault(verb, step)
    return None
