"""What holds in a state and what an action does, straight from PDDL's definitions.

It works on the lifted task and is slow but obvious, so it can check what grounding and search produce.
"""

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
    Quantified,
    Task,
    Variables,
    fact_of,
    format_condition,
    format_fact,
    too_many_bindings,
)

MAX_BINDINGS_PER_STATE = 10_000_000
BoundCondition = tuple[Condition, Binding]
"""A condition with values for its free variables."""


class Inapplicable(Exception):
    """An action cannot be taken. The message says why."""


@dataclass(frozen=True)
class Change:
    """What one action does in one state."""

    adds: set[Fact]
    deletes: set[Fact]
    cost: Fraction
    conditions: list[BoundCondition]
    """The precondition, and the conditions of the effects that took place."""


class State:
    """The facts that hold at one moment.

    `basic` holds the facts that were given, and `facts` adds the derived facts to them. The methods raise
    `InputError` if quantifiers have more bindings than the limits allow.
    """

    def __init__(self, task: Task, basic: Set[Fact], includes_derived: bool = False) -> None:
        """Work out the derived facts from the basic ones, unless those given already include them."""
        self.task = task
        self.basic = basic
        self.facts = set(basic)
        self._missing_derived: set[Fact] = set()
        """The derived facts that `holds` has looked for and not found. `_derive` reads and resets the set."""
        self._open_quantifiers = 0
        self._bindings_tried = 0
        self._tried_before_outermost_quantifier = 0
        if not includes_derived:
            for stratum in task.domain.strata:
                self._derive(stratum)

    def holds(self, condition: Condition, binding: Binding) -> bool:
        """Return whether a condition is true here, with these values for its free variables."""
        if isinstance(condition, Literal):
            fact = fact_of(condition, binding)
            if condition.predicate == "=":
                _, left, right = fact
                is_true = left == right
            else:
                is_true = fact in self.facts
            if not is_true and condition.predicate in self.task.domain.derived:
                self._missing_derived.add(fact)
            return is_true == condition.positive
        combine = all if condition.conjunctive else any
        return combine(self.holds(*operand) for operand in self._operands(condition, binding))

    def unmet(self, condition: Condition, binding: Binding) -> str:
        """Return, as PDDL, why a condition is false: the first false part inside its `and`s and `forall`s."""
        while not isinstance(condition, Literal) and condition.conjunctive:
            condition, binding = self._first_false_operand(condition, binding)
        return format_condition(condition, binding)

    def facts_in(self, conditions: Iterable[BoundCondition]) -> set[Fact]:
        """Return every fact that the conditions mention, or that their derived facts are defined by."""
        axioms = [axiom for stratum in self.task.domain.strata for axiom in stratum]
        mentioned: set[Fact] = set()
        pending = list(conditions)
        while pending:
            new_facts = set(self._atoms(*pending.pop())) - mentioned
            mentioned |= new_facts
            for predicate, *arguments in new_facts:
                for axiom in axioms:
                    if axiom.predicate == predicate:
                        binding = dict(zip(axiom.parameters, arguments, strict=True))
                        pending.append((axiom.body, binding))
        return mentioned

    def after(self, step: Fact) -> tuple["State", Fraction]:
        """Return the state after a ground action, and the action's cost. Raises `Inapplicable`."""
        change = self.change_by(step)
        return self.after_changes([change]), change.cost

    def after_changes(self, changes: Iterable[Change]) -> "State":
        """Return the state after changes that happen at once. A fact that is deleted and added holds."""
        adds: set[Fact] = set()
        deletes: set[Fact] = set()
        for change in changes:
            adds |= change.adds
            deletes |= change.deletes
        return State(self.task, (self.basic - deletes) | adds)

    def change_by(self, step: Fact) -> Change:
        """Return what a ground action would do here. Raises `Inapplicable`."""
        action, binding = self._schema_and_binding(step)
        if not self.holds(action.precondition, binding):
            raise Inapplicable(f"its precondition {self.unmet(action.precondition, binding)} does not hold")
        cost = self._cost(action, binding)
        change = Change(adds=set(), deletes=set(), cost=cost, conditions=[(action.precondition, binding)])
        for effect in action.effects:
            for effect_binding in self._bindings(effect.variables, binding):
                if not self.holds(effect.condition, effect_binding):
                    continue
                change.conditions.append((effect.condition, effect_binding))
                for literal in effect.literals:
                    facts = change.adds if literal.positive else change.deletes
                    facts.add(fact_of(literal, effect_binding))
        return change

    def _derive(self, stratum: Iterable[Axiom]) -> None:
        """Add every fact that these axioms derive.

        An axiom that fails for a binding is tried again only once a derived fact that it lacked is added.
        """
        pending = [(axiom, binding) for axiom in stratum for binding in self._bindings(axiom.parameters, {})]
        waiting_for: dict[Fact, list[tuple[Axiom, Binding]]] = {}
        while pending:
            axiom, binding = pending.pop()
            fact = (axiom.predicate, *binding.values())
            if fact in self.facts:
                continue
            self._missing_derived = set()
            if self.holds(axiom.body, binding):
                self.facts.add(fact)
                pending += waiting_for.pop(fact, [])
            else:
                for missing in self._missing_derived:
                    waiting_for.setdefault(missing, []).append((axiom, binding))

    def _schema_and_binding(self, step: Fact) -> tuple[Action, Binding]:
        """The schema that a step names, and its parameters' values. Raises `Inapplicable`."""
        task = self.task
        name, *arguments = step
        action = task.domain.actions.get(name)
        if action is None:
            raise Inapplicable(f"unknown action '{name}'{did_you_mean(name, task.domain.actions)}")
        if len(arguments) != len(action.parameters):
            raise Inapplicable(f"'{name}' takes {len(action.parameters)} arguments, not {len(arguments)}")
        for argument, types in zip(arguments, action.parameters.values(), strict=True):
            if argument not in task.objects:
                raise Inapplicable(f"unknown object '{argument}'{did_you_mean(argument, task.objects)}")
            if types.isdisjoint(task.objects[argument]):
                raise Inapplicable(f"'{argument}' is not of type {' or '.join(sorted(types))}")
        return action, dict(zip(action.parameters, arguments, strict=True))

    def _cost(self, action: Action, binding: Binding) -> Fraction:
        if not self.task.has_metric:
            return Fraction(1)
        total = Fraction(0)
        for cost in action.costs:
            if isinstance(cost, Fraction):
                total += cost
                continue
            function = fact_of(cost, binding)
            if function not in self.task.function_values:
                raise Inapplicable(f"its cost {format_fact(function)} has no value")
            total += self.task.function_values[function]
        return total

    def _atoms(self, condition: Condition, binding: Binding) -> Iterator[Fact]:
        """Every fact that a condition mentions, for all values of its quantified variables."""
        if isinstance(condition, Literal):
            yield fact_of(condition, binding)
        else:
            for operand in self._operands(condition, binding):
                yield from self._atoms(*operand)

    def _operands(self, condition: Junction | Quantified, binding: Binding) -> Iterator[BoundCondition]:
        """The parts of an `and` or `or`, or a quantifier's body with each binding of its variables."""
        if isinstance(condition, Junction):
            return ((part, binding) for part in condition.parts)
        return ((condition.body, inner) for inner in self._bindings(condition.variables, binding))

    def _first_false_operand(self, condition: Junction | Quantified, binding: Binding) -> BoundCondition:
        return next(operand for operand in self._operands(condition, binding) if not self.holds(*operand))

    def _bindings(self, variables: Variables, outer: Binding) -> Iterator[Binding]:
        """Every way to extend a binding with values for these variables."""
        if not variables:
            yield outer
            return
        candidates = [self.task.objects_of(types) for types in variables.values()]
        if prod(map(len, candidates)) > MAX_BINDINGS:
            raise too_many_bindings(self.task.name, variables)
        if not self._open_quantifiers:
            self._tried_before_outermost_quantifier = self._bindings_tried
        self._open_quantifiers += 1
        try:
            for values in product(*candidates):
                self._count_binding(variables)
                yield {**outer, **dict(zip(variables, values, strict=True))}
        finally:
            self._open_quantifiers -= 1

    def _count_binding(self, variables: Variables) -> None:
        self._bindings_tried += 1
        if self._bindings_tried - self._tried_before_outermost_quantifier > MAX_BINDINGS:
            raise too_many_bindings(self.task.name, variables)
        if self._bindings_tried > MAX_BINDINGS_PER_STATE:
            raise InputError(
                f"problem '{self.task.name}' needs more bindings of its variables in one state "
                f"than the limit of {MAX_BINDINGS_PER_STATE:,}"
            )
