"""Checks a plan against the lifted task. It shares only the reader with the planner."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction

from ..core.errors import PathLike, printable
from .parser import as_lines, read_task, text_and_name
from .plan_parser import Step, read_plan
from .semantics import Change, Inapplicable, State
from .task import Fact, format_fact, plain


@dataclass(frozen=True)
class Verdict:
    valid: bool
    cost: float | None = None
    step: int | None = None
    """The first step that fails, counted from 1 in the order of time. None if only the goal does."""
    reason: str = ""

    def __bool__(self) -> bool:
        return self.valid


def validate(domain: PathLike, problem: PathLike, actions: Iterable[str] | PathLike) -> Verdict:
    """Check a plan.

    Args:
        domain: A path or PDDL text.
        problem: A path or PDDL text.
        actions: A list of actions such as "(pick a)", or a plan file's path or text. Time stamps give
            the order, where there are any.

    Returns:
        The verdict, which is true only if the plan is valid.

    Raises:
        InputError: If the task or the plan cannot be read, or its quantifiers are too large to check.
    """
    task = read_task(domain, problem)
    if isinstance(actions, str | os.PathLike):
        text, name = text_and_name(actions, "plan")
    else:
        text, name = "\n".join(as_lines(actions, "actions")), "<plan>"
    happenings = read_plan(text, name, task)
    state, cost, done = State(task, set(task.init)), Fraction(0), 0
    for steps in happenings:
        changes = []
        for number, step in enumerate(steps, done + 1):
            try:
                changes.append(state.change_by(step.action))
            except Inapplicable as why:
                return _failure(number, step, str(why))
        if len(steps) > 1 and (conflict := _first_conflict(state, steps, changes)):
            index, why_not = conflict
            return _failure(done + index + 1, steps[index], why_not)
        state = state.changed(changes)
        cost += sum(change.cost for change in changes)
        done += len(steps)
    if not state.holds(task.goal, {}):
        reason = f"the goal {state.unmet(task.goal, {})} does not hold at the end"
        return Verdict(False, reason=printable(reason))
    return Verdict(True, cost=plain(cost))


def _failure(number: int, step: Step, why: str) -> Verdict:
    when = "" if step.time is None else f" at time {step.time:.15g}"
    return Verdict(
        False, step=number, reason=printable(f"step {number}, {format_fact(step.action)}{when}: {why}")
    )


def _first_conflict(state: State, steps: Sequence[Step], changes: Sequence[Change]) -> tuple[int, str] | None:
    """The index of the first of these simultaneous steps that interferes with an earlier one, and how.

    By PDDL 2.1's rule, two steps may share a fact only if both test it, both add it or both delete it.
    """
    earlier: dict[Fact, dict[str, Step]] = defaultdict(dict)
    for index, (step, change) in enumerate(zip(steps, changes, strict=True)):
        touched = {"tests": state.facts_in(change.conditions), "adds": change.adds, "deletes": change.deletes}
        uses = [(fact, verb) for verb, facts in touched.items() for fact in sorted(facts)]
        for fact, verb in uses:
            for other_verb, other in earlier[fact].items():
                if other_verb != verb:
                    rival = f"{format_fact(other.action)} {other_verb}"
                    return index, f"it {verb} {format_fact(fact)}, which {rival} at the same time"
        for fact, verb in uses:
            earlier[fact].setdefault(verb, step)
    return None
