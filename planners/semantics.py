"""What holds in a state and what an action does, by PDDL's definitions and without the grounder."""

from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from math import prod

from ..core.errors import InputError, did_you_mean
from .task import (
    MAX_BINDINGS,
    Action,
    Axiom,
    Binding,
    Condition,
    Fact,
    Junction,
    Literal,
    Task,
    Variables,
    fact_of,
    format_condition,
    format_fact,
    too_many_bindings,
)

MAX_BINDINGS_A_STATE = 10_000_000
Case = tuple[Condition, Binding]


class Inapplicable(Exception):
    """Why an action cannot be taken."""


@dataclass(frozen=True)
class Change:
    """What one action does in one state."""

    adds: set[Fact]
    deletes: set[Fact]
    cost: Fraction
    conditions: list[Case]
    """The precondition, and the conditions of the effects that took place."""


class State:
    """The facts that hold at one moment, derived ones included.

    Its methods raise `InputError` if quantifiers have more bindings than the limits.
    """

    def __init__(self, task: Task, basic: Set[Fact], complete: bool = False) -> None:
        """If `complete`, the derived facts are among those given."""
        self.task, self.basic, self.facts = task, basic, set(basic)
        self._lacked: set[Fact] = set()
        self._open_quantifiers = 0
        self._tried = 0
        self._tried_before_outermost = 0
        if not complete:
            for stratum in task.domain.strata:
                self._derive(stratum)

    def _derive(self, stratum: Iterable[Axiom]) -> None:
        """A case is tried again only when a fact that it lacked has been derived."""
        cases = [(axiom, binding) for axiom in stratum for binding in self._bindings(axiom.parameters, {})]
        waiting: dict[Fact, list[tuple[Axiom, Binding]]] = {}
        while cases:
            axiom, binding = cases.pop()
            fact = (axiom.predicate, *binding.values())
            if fact in self.facts:
                continue
            self._lacked = set()
            if self.holds(axiom.body, binding):
                self.facts.add(fact)
                cases += waiting.pop(fact, [])
            else:
                for lacked in self._lacked:
                    waiting.setdefault(lacked, []).append((axiom, binding))

    def holds(self, condition: Condition, binding: Binding) -> bool:
        if isinstance(condition, Literal):
            fact = fact_of(condition, binding)
            true = fact[1] == fact[2] if fact[0] == "=" else fact in self.facts
            if not true and fact[0] in self.task.domain.derived:
                self._lacked.add(fact)
            return true == condition.positive
        combine = all if condition.every else any
        return combine(self.holds(*case) for case in self._cases(condition, binding))

    def unmet(self, condition: Condition, binding: Binding) -> str:
        """The smallest part of a false condition that is to blame."""
        while not isinstance(condition, Literal) and condition.every:
            condition, binding = next(
                case for case in self._cases(condition, binding) if not self.holds(*case)
            )
        return format_condition(condition, binding)

    def facts_in(self, conditions: Iterable[Case]) -> set[Fact]:
        """Every fact that the conditions mention, and that their derived facts are defined by."""
        found: set[Fact] = set()
        waiting = list(conditions)
        axioms = [axiom for stratum in self.task.domain.strata for axiom in stratum]
        while waiting:
            for fact in set(self._atoms(*waiting.pop())) - found:
                found.add(fact)
                for axiom in axioms:
                    if axiom.predicate == fact[0]:
                        waiting.append((axiom.body, dict(zip(axiom.parameters, fact[1:], strict=True))))
        return found

    def after(self, step: Fact) -> tuple["State", Fraction]:
        """The next state and the step's cost. Raises `Inapplicable`."""
        change = self.change_by(step)
        return self.changed([change]), change.cost

    def changed(self, changes: Iterable[Change]) -> "State":
        """The state after changes that happen at once. A fact that is deleted and added holds."""
        adds, deletes = set[Fact](), set[Fact]()
        for change in changes:
            adds |= change.adds
            deletes |= change.deletes
        return State(self.task, (self.basic - deletes) | adds)

    def change_by(self, step: Fact) -> Change:
        """What an action with its arguments would do here. Raises `Inapplicable`."""
        action = self._action_of(step)
        binding = dict(zip(action.parameters, step[1:], strict=True))
        if not self.holds(action.precondition, binding):
            raise Inapplicable(f"its precondition {self.unmet(action.precondition, binding)} does not hold")
        change = Change(set(), set(), self._cost(action, binding), [(action.precondition, binding)])
        for effect in action.effects:
            for inner in self._bindings(effect.variables, binding):
                if self.holds(effect.condition, inner):
                    change.conditions.append((effect.condition, inner))
                    for literal in effect.literals:
                        facts = change.adds if literal.positive else change.deletes
                        facts.add(fact_of(literal, inner))
        return change

    def _action_of(self, step: Fact) -> Action:
        task = self.task
        action = task.domain.actions.get(step[0])
        if action is None:
            raise Inapplicable(f"unknown action '{step[0]}'{did_you_mean(step[0], task.domain.actions)}")
        if len(step) != 1 + len(action.parameters):
            raise Inapplicable(
                f"'{action.name}' takes {len(action.parameters)} arguments, not {len(step) - 1}"
            )
        for name, types in zip(step[1:], action.parameters.values(), strict=True):
            if name not in task.objects:
                raise Inapplicable(f"unknown object '{name}'{did_you_mean(name, task.objects)}")
            if not types & task.objects[name]:
                raise Inapplicable(f"'{name}' is not of type {' or '.join(sorted(types))}")
        return action

    def _cost(self, action: Action, binding: Binding) -> Fraction:
        if not self.task.has_metric:
            return Fraction(1)
        total = Fraction(0)
        for cost in action.costs:
            if isinstance(cost, Fraction):
                total += cost
                continue
            function = fact_of(cost, binding)
            if function not in self.task.values:
                raise Inapplicable(f"its cost {format_fact(function)} has no value")
            total += self.task.values[function]
        return total

    def _atoms(self, condition: Condition, binding: Binding) -> Iterator[Fact]:
        if isinstance(condition, Literal):
            yield fact_of(condition, binding)
        else:
            for case in self._cases(condition, binding):
                yield from self._atoms(*case)

    def _cases(self, condition: Condition, binding: Binding) -> Iterator[Case]:
        assert not isinstance(condition, Literal)
        if isinstance(condition, Junction):
            return ((part, binding) for part in condition.parts)
        return ((condition.body, inner) for inner in self._bindings(condition.variables, binding))

    def _bindings(self, variables: Variables, outer: Binding) -> Iterator[Binding]:
        if not variables:
            yield outer
            return
        ranges = [self.task.objects_of(types) for types in variables.values()]
        if prod(map(len, ranges)) > MAX_BINDINGS:
            raise too_many_bindings(self.task.name, variables)
        if not self._open_quantifiers:
            self._tried_before_outermost = self._tried
        self._open_quantifiers += 1
        try:
            for values in product(*ranges):
                self._count_binding(variables)
                yield {**outer, **dict(zip(variables, values, strict=True))}
        finally:
            self._open_quantifiers -= 1

    def _count_binding(self, variables: Variables) -> None:
        self._tried += 1
        if self._tried - self._tried_before_outermost > MAX_BINDINGS:
            raise too_many_bindings(self.task.name, variables)
        if self._tried > MAX_BINDINGS_A_STATE:
            raise InputError(
                f"problem '{self.task.name}' needs more bindings of its variables in one state "
                f"than the limit of {MAX_BINDINGS_A_STATE:,}"
            )
