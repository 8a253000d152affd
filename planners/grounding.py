"""Turns a lifted task into numbered facts and actions.

A literal is twice its fact's number, plus one if negated. Fact 0 always holds. Every condition becomes
a conjunction of literals, and a disjunction inside one becomes a derived fact of its own.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain
from typing import NamedTuple

from ..core.errors import InputError
from .joins import Database, Query, Row, getter
from .limits import Limits
from .reachability import explore, relation_of
from .task import (
    MAX_BINDINGS,
    Action,
    Axiom,
    Condition,
    Fact,
    Junction,
    Literal,
    Quantified,
    Task,
    Variables,
    format_condition,
    format_fact,
    literals,
    members,
    too_many_bindings,
)

Literals = tuple[int, ...]
Test = Callable[[Row], Literals | None]
"""From the values of a condition's variables to its literals, or to None if it can never hold."""

_BYTES_AN_ACTION, _BYTES_A_LITERAL = 1200, 120


class GroundAction(NamedTuple):
    name: Fact
    precondition: Literals
    effects: list[tuple[Literals, Literals]]
    """Pairs of a condition and the literals that it brings about."""
    cost: Fraction | int


class GroundAxiom(NamedTuple):
    stratum: int
    head: int
    body: Literals


@dataclass
class GroundTask:
    facts: list[Fact]
    """A derived fact that stands for a disjunction has the empty name."""
    derived: set[int]
    actions: list[GroundAction]
    axioms: list[GroundAxiom]
    goal: dict[str, Literals | None]
    """Each conjunct of the goal, as PDDL."""
    changing: set[str]
    """The predicates that actions or axioms set."""


def ground(task: Task, init: Collection[Fact], limits: Limits, *, for_goal: bool) -> GroundTask:
    """All that is reachable from `init`, less (if `for_goal`) the schemas that cannot bear on the goal."""
    actions = list(task.domain.actions.values())
    strata: Sequence[Sequence[Axiom]] = task.domain.strata
    if for_goal:
        actions, strata = _relevant_schemas(task)
    database = explore(task, init, actions, chain(*strata), limits)
    changing = set[str]().union(*map(_sets, actions))
    grounder = _Grounder(database, changing | task.domain.derived)
    for stratum in strata:
        for axiom in stratum:
            grounder.add_axiom(axiom)
        grounder.stratum += 1
    instances = [instance for action in actions for instance in grounder.instances(action)]
    goal = {format_condition(part, {}): grounder.test(part, [])(()) for part in members(task.goal)}
    return GroundTask(grounder.facts, grounder.derived, instances, grounder.axioms, goal, grounder.changing)


def _relevant_schemas(task: Task) -> tuple[list[Action], list[list[Axiom]]]:
    """Work back from the goal's predicates, through the conditions of whatever sets them."""
    actions, strata = task.domain.actions.values(), task.domain.strata
    rests_on: dict[str, list[list[Condition]]] = defaultdict(list)
    for action in actions:
        conditions = [action.precondition, *(effect.condition for effect in action.effects)]
        for predicate in _sets(action):
            rests_on[predicate].append(conditions)
    for axiom in chain(*strata):
        rests_on[axiom.predicate].append([axiom.body])
    relevant, waiting = set[str](), [task.goal]
    while waiting:
        for literal in literals(waiting.pop()):
            relevant.add(literal.predicate)
            for conditions in rests_on.pop(literal.predicate, ()):
                waiting += conditions
                conditions.clear()  # The action's other predicates share the list.
    return (
        [action for action in actions if _sets(action) & relevant],
        [[axiom for axiom in stratum if axiom.predicate in relevant] for stratum in strata],
    )


def _sets(action: Action) -> set[str]:
    return {literal.predicate for effect in action.effects for literal in effect.literals}


class _Grounder:
    def __init__(self, database: Database, changing: set[str]) -> None:
        self.database, self.task, self.limits = database, database.task, database.limits
        self.changing = changing
        self.facts: list[Fact] = [()]
        self.derived: set[int] = set()
        self.axioms: list[GroundAxiom] = []
        self.stratum = 0
        self._open_quantifiers = 0
        self._bindings = 0
        """How many the outermost open quantifier, and those inside it, have made."""
        self._literal: dict[str, dict[Row, int]] = {}
        self._disjunctions: dict[tuple[Literals, ...], int] = {}
        for predicate in sorted(changing):
            first, rows = len(self.facts), database.rows[predicate]
            self._literal[predicate] = {row: 2 * fact for fact, row in enumerate(rows, first)}
            self.facts += [(predicate, *row) for row in rows]
            if predicate in self.task.domain.derived:
                self.derived.update(range(first, len(self.facts)))

    def add_axiom(self, axiom: Axiom) -> None:
        tests = [self.test(part, list(axiom.parameters)) for part in members(axiom.body, every=False)]
        allowed = [self.task.objects_of(types) for types in axiom.parameters.values()]
        for row, literal in self._literal[axiom.predicate].items():
            if all(value in objects for value, objects in zip(row, allowed, strict=True)):
                self._define(literal // 2, [body for test in tests if (body := test(row)) is not None])

    def instances(self, action: Action) -> Iterable[GroundAction]:
        columns = list(action.parameters)
        precondition = self.test(action.precondition, columns)
        effects = [
            (
                self._extender(effect.variables, members(effect.condition), True, columns),
                self.test(effect.condition, inner := [*columns, *effect.variables]),
                [
                    (self._literal[a.predicate].get, getter(a.terms, inner), not a.positive)
                    for a in effect.literals
                ],
            )
            for effect in action.effects
        ]
        cost_of = self._cost(action, columns)
        for row in self.limits.watch(self.database.rows[relation_of(action)]):
            if (needs := precondition(row)) is None or (cost := cost_of(row)) is None:
                continue
            brings: dict[Literals, list[int]] = {}
            for extend, test, changes in effects:
                for values in extend(row):
                    if (condition := test(values)) is not None:
                        brings.setdefault(condition, []).extend(
                            [fact + sign for find, terms, sign in changes if (fact := find(terms(values)))]
                        )
            pairs = [(condition, tuple(changed)) for condition, changed in brings.items() if changed]
            size = len(needs) + sum([len(condition) + len(changed) for condition, changed in pairs])
            self.limits.check(_BYTES_AN_ACTION + _BYTES_A_LITERAL * size)
            yield GroundAction((action.name, *row), needs, pairs, cost)

    def test(self, condition: Condition, columns: list[str]) -> Test:
        """Compile a condition once, to run on many rows."""
        match condition:
            case Literal():
                return self._literal_test(condition, columns)
            case Junction(every, parts):
                tests, combine = [self.test(part, columns) for part in parts], _all if every else self._any
                return lambda row: combine([test(row) for test in tests])
            case Quantified(every, variables, body):
                # Only reachable facts can make an `exists` true, or a `forall` false.
                extend = self._extender(variables, members(body, not every), not every, columns)
                test, combine = self.test(body, [*columns, *variables]), _all if every else self._any
                return lambda row: combine(map(test, extend(row)))

    def _literal_test(self, literal: Literal, columns: list[str]) -> Test:
        terms, positive = getter(literal.terms, columns), literal.positive
        if literal.predicate not in self.changing:
            rows = self.database.rows[literal.predicate]
            return lambda row: () if (terms(row) in rows) == positive else None
        find = self._literal[literal.predicate].get
        if positive:
            return lambda row: (found,) if (found := find(terms(row))) else None
        return lambda row: (found + 1,) if (found := find(terms(row))) else ()

    def _extender(
        self, variables: Variables, parts: Iterable[Condition], positive: bool, columns: list[str]
    ) -> Callable[[Row], Iterable[Row]]:
        """From a row to its extensions by the variables, where the parts' atoms of one sign are reachable."""
        if not variables:
            return lambda row: (row,)
        atoms = [part for part in parts if isinstance(part, Literal) and part.positive == positive]
        query = Query(self.database, atoms, variables, columns, [*columns, *variables])

        def extend(row: Row) -> Iterable[Row]:
            if not self._open_quantifiers:
                self._bindings = 0
            self._open_quantifiers += 1
            held = 0
            try:
                for rows in query.run([row]):
                    self._bindings += len(rows)
                    if self._bindings > MAX_BINDINGS:
                        raise too_many_bindings(self.task.name, variables)
                    size = _BYTES_A_LITERAL * len(rows)
                    self.limits.check(size)
                    held += size
                    yield from rows
            finally:
                self._open_quantifiers -= 1
                self.limits.bytes_held -= held

        return extend

    def _any(self, options: Iterable[Literals | None]) -> Literals | None:
        bodies = tuple(dict.fromkeys([option for option in options if option is not None]))
        if len(bodies) < 2:
            return bodies[0] if bodies else None
        if () in bodies:
            return ()
        if bodies not in self._disjunctions:
            self._disjunctions[bodies] = fact = len(self.facts)
            self.facts.append(())
            self.derived.add(fact)
            self._define(fact, bodies)
        return (2 * self._disjunctions[bodies],)

    def _define(self, fact: int, bodies: Collection[Literals]) -> None:
        self.limits.check(_BYTES_AN_ACTION * len(bodies))
        self.axioms += [GroundAxiom(self.stratum, fact, body) for body in bodies]

    def _cost(self, action: Action, columns: list[str]) -> Callable[[Row], Fraction | int | None]:
        if not self.task.has_metric:
            return lambda row: 1
        fixed = sum(cost for cost in action.costs if isinstance(cost, Fraction))
        functions = [getter((f.predicate, *f.terms), columns) for f in action.costs if isinstance(f, Literal)]

        def cost(row: Row) -> Fraction | int | None:
            total = fixed
            for function in functions:
                if (value := self.task.values.get(function(row))) is None:
                    return None
                if value < 0:
                    raise InputError(
                        f"problem '{self.task.name}': the cost {format_fact(function(row))} is negative"
                    )
                total += value
            return total

        return cost


def _all(parts: Iterable[Literals | None]) -> Literals | None:
    found: list[int] = []
    for part in parts:
        if part is None:
            return None
        found += part
    return tuple(dict.fromkeys(found))
