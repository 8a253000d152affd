"""Checks a plan against the lifted task, straight from PDDL's definitions and without the grounder."""

import os
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass
from fractions import Fraction
from itertools import product

from ..core.errors import PathLike, nearest
from .lifted import (
    Axiom,
    Binding,
    Condition,
    Fact,
    Junction,
    Literal,
    Task,
    Variables,
    fact_of,
    plain,
    show,
    write,
)
from .reader import as_lines, read_task, text_and_name


@dataclass(frozen=True)
class Verdict:
    valid: bool
    cost: float | None = None
    step: int | None = None
    """The first step that fails, counted from 1. None if only the goal does."""
    reason: str = ""

    def __bool__(self) -> bool:
        return self.valid


class Inapplicable(Exception):
    """Why an action cannot be taken."""


class State:
    """The facts that hold at one moment, derived ones included."""

    def __init__(self, task: Task, basic: Set[Fact], complete: bool = False) -> None:
        """If `complete`, the derived facts are among those given."""
        self.task, self.basic, self.facts = task, basic, set(basic)
        self._lacked: set[Fact] = set()
        for stratum in () if complete else task.domain.strata:
            # A case is tried again only when a fact that it lacked has been derived.
            cases = [
                (axiom, binding) for axiom in stratum for binding in self._bindings(axiom.parameters, {})
            ]
            waiting: dict[Fact, list[tuple[Axiom, Binding]]] = {}
            while cases:
                axiom, binding = case = cases.pop()
                self._lacked = set()
                if (fact := (axiom.predicate, *binding.values())) in self.facts:
                    continue
                if self.holds(axiom.body, binding):
                    self.facts.add(fact)
                    cases += waiting.pop(fact, [])
                else:
                    for lacked in self._lacked:
                        waiting.setdefault(lacked, []).append(case)

    def holds(self, condition: Condition, binding: Binding) -> bool:
        if isinstance(condition, Literal):
            fact = fact_of(condition, binding)
            true = fact[1] == fact[2] if fact[0] == "=" else fact in self.facts
            if not true and fact[0] in self.task.domain.derived:
                self._lacked.add(fact)
            return true == condition.positive
        return (all if condition.every else any)(
            self.holds(*case) for case in self._cases(condition, binding)
        )

    def unmet(self, condition: Condition, binding: Binding) -> str:
        """The smallest part of a false condition that is to blame."""
        if not isinstance(condition, Literal) and condition.every:
            return next(
                self.unmet(*case) for case in self._cases(condition, binding) if not self.holds(*case)
            )
        return write(condition, binding)

    def after(self, step: Fact) -> tuple["State", Fraction]:
        """The next state and the step's cost."""
        task = self.task
        if (action := task.domain.actions.get(step[0])) is None:
            raise Inapplicable(f"unknown action '{step[0]}'{nearest(step[0], task.domain.actions)}")
        if len(step) != 1 + len(action.parameters):
            raise Inapplicable(
                f"'{action.name}' takes {len(action.parameters)} arguments, not {len(step) - 1}"
            )
        for name, types in zip(step[1:], action.parameters.values(), strict=True):
            if name not in task.objects:
                raise Inapplicable(f"unknown object '{name}'{nearest(name, task.objects)}")
            if not types & task.objects[name]:
                raise Inapplicable(f"'{name}' is not of type {' or '.join(sorted(types))}")
        binding = dict(zip(action.parameters, step[1:], strict=True))
        if not self.holds(action.precondition, binding):
            raise Inapplicable(f"its precondition {self.unmet(action.precondition, binding)} does not hold")

        changes: dict[bool, set[Fact]] = {True: set(), False: set()}
        for effect in action.effects:
            for inner in self._bindings(effect.variables, binding):
                if self.holds(effect.condition, inner):
                    for literal in effect.literals:
                        changes[literal.positive].add(fact_of(literal, inner))
        costs = [self._value(cost, binding) for cost in action.costs] if task.has_metric else [Fraction(1)]
        return State(task, (self.basic - changes[False]) | changes[True]), sum(costs, Fraction(0))

    def _value(self, cost: Fraction | Literal, binding: Binding) -> Fraction:
        if isinstance(cost, Fraction):
            return cost
        if (function := fact_of(cost, binding)) not in self.task.values:
            raise Inapplicable(f"its cost {show(function)} has no value")
        return self.task.values[function]

    def _cases(self, condition: Condition, binding: Binding) -> Iterator[tuple[Condition, Binding]]:
        assert not isinstance(condition, Literal)
        if isinstance(condition, Junction):
            return ((part, binding) for part in condition.parts)
        return ((condition.body, inner) for inner in self._bindings(condition.variables, binding))

    def _bindings(self, variables: Variables, outer: Binding) -> Iterator[Binding]:
        for values in product(*map(self.task.objects_of, variables.values())):
            yield {**outer, **dict(zip(variables, values, strict=True))}


def validate(domain: PathLike, problem: PathLike, actions: Iterable[str] | PathLike) -> Verdict:
    """Check a plan: a list of actions such as "(pick a)", or a plan file's path or text."""
    task = read_task(domain, problem)
    if isinstance(actions, str | os.PathLike):
        actions = text_and_name(actions, "plan")[0].splitlines()
    steps = [step for line in as_lines(actions, "actions") if (step := read_step(line))]
    state, total = State(task, set(task.init)), Fraction(0)
    for number, step in enumerate(steps, 1):
        try:
            state, cost = state.after(step)
        except Inapplicable as why:
            return Verdict(False, step=number, reason=f"step {number}, {show(step)}: {why}")
        total += cost
    if not state.holds(task.goal, {}):
        return Verdict(False, reason=f"the goal {state.unmet(task.goal, {})} does not hold at the end")
    return Verdict(True, cost=plain(total))


def read_step(line: str) -> Fact:
    """The action, if any, on a line such as "(Pick A)", "pick a" or "3: (pick a) [1] ; why"."""
    code = line.partition(";")[0].lower()
    if "(" in code and ")" in code:
        before, _, rest = code.partition("(")
        inside, _, after = rest.partition(")")
        if not before.strip("0123456789.: \t") and not after.strip("[]0123456789. \t\r\n"):
            code = inside
    return tuple(code.split())
