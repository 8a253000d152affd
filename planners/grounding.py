"""Grounding: turns a lifted task into numbered facts and actions without variables.

Every condition becomes a conjunction of literals. A disjunction inside a condition becomes a new derived
fact, so that the action need not be copied once for each alternative.

An action schema has many instances, so each of its parts is first compiled into a function of a *row*:
a tuple of values for the variables. `columns` lists those variables in the row's order. For example, with the
columns `["?x", "?y"]`, the row `("a", "b")` turns `(on ?x ?y)` into `(on a b)`.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import chain
from typing import NamedTuple

from ..core.errors import InputError
from .ground_task import (
    UNNAMED,
    Conjunction,
    GroundAction,
    GroundAxiom,
    GroundTask,
    fact_number,
    negative_literal,
    positive_literal,
)
from .joins import Database, Projection, Query, Row, projection
from .limits import Limits
from .reachability import explore, relation_of
from .relevance import predicates_set_by, relevant_schemas
from .task import (
    MAX_BINDINGS,
    Action,
    Axiom,
    Condition,
    Effect,
    Fact,
    Junction,
    Literal,
    Quantified,
    Task,
    Variables,
    conjuncts,
    disjuncts,
    format_condition,
    format_fact,
    too_many_bindings,
)

CompiledCondition = Callable[[Row], Conjunction | None]
"""A function from a row to the condition's ground literals, or to `None` if the condition can never hold."""
CompiledQuantifier = Callable[[Row], Iterable[Row]]
"""A function from a row to longer rows, each with values for the quantifier's variables appended."""
CompiledCost = Callable[[Row], Fraction | int | None]
"""A function from a row to the action's cost, or to `None` if the problem gives that cost no value."""

_ALWAYS: Conjunction = ()
# Estimates, for the memory limit.
_BYTES_PER_ACTION = 1200
_BYTES_PER_LITERAL = 120


def ground(task: Task, init: Collection[Fact], limits: Limits, *, only_relevant: bool) -> GroundTask:
    """Return the ground task, with every fact and action that is reachable from the state `init`.

    With `only_relevant`, schemas that cannot bear on the goal are left out. Raises `InputError` if the task
    is too large, and `LimitReached` if time or memory runs out.
    """
    actions = list(task.domain.actions.values())
    strata: Sequence[Sequence[Axiom]] = task.domain.strata
    if only_relevant:
        actions, strata = relevant_schemas(task)
    database = explore(task, init, actions, chain(*strata), limits)

    fluent_predicates = set(task.domain.derived).union(*map(predicates_set_by, actions))
    grounder = _Grounder(database, fluent_predicates)
    for stratum in strata:
        grounder.add_stratum(stratum)
    ground_actions = [instance for action in actions for instance in grounder.instances_of(action)]
    goal = {format_condition(part, {}): grounder.ground_closed(part) for part in conjuncts(task.goal)}
    return GroundTask(
        facts=grounder.facts,
        derived=grounder.derived,
        actions=ground_actions,
        axioms=grounder.axioms,
        goal=goal,
        fluent_predicates=fluent_predicates,
    )


class _CompiledEffect(NamedTuple):
    extend: CompiledQuantifier
    """Appends values for the effect's `forall` variables to the action's row. The other fields read that."""
    condition: CompiledCondition
    literals: list[tuple[dict[Row, int], Projection]]
    """For each literal, a table from arguments to ground literals, and a function from a row to arguments."""


class _Grounder:
    """Numbers the reachable facts, and makes the ground actions and axioms over them."""

    def __init__(self, database: Database, fluent_predicates: set[str]) -> None:
        self.facts: list[Fact] = [UNNAMED]  # The first is `TRUE_FACT`.
        self.derived: set[int] = set()
        self.axioms: list[GroundAxiom] = []
        self._database = database
        self._task = database.task
        self._limits = database.limits
        self._stratum = 0
        """The stratum of the axioms being made. Disjunctions in actions and the goal get the last stratum."""
        self._open_quantifiers = 0
        self._bindings_made = 0
        """How many bindings the outermost open quantifier, with the quantifiers inside it, has made."""
        self._fact_for_disjunction: dict[tuple[Conjunction, ...], int] = {}

        # For each fluent predicate, from the arguments of a reachable fact to one of its two literals.
        self._positive_literals: dict[str, dict[Row, int]] = {}
        self._negative_literals: dict[str, dict[Row, int]] = {}
        for predicate in sorted(fluent_predicates):
            self._number_facts_of(predicate)

    def add_stratum(self, stratum: Iterable[Axiom]) -> None:
        """Ground the next stratum's axioms, and add them to `axioms`."""
        for axiom in stratum:
            self._add_axiom(axiom)
        self._stratum += 1

    def instances_of(self, action: Action) -> Iterator[GroundAction]:
        """Yield a schema's reachable instances, less those whose precondition or cost rules them out."""
        columns = list(action.parameters)
        precondition_of = self._compile(action.precondition, columns)
        effects = [self._compile_effect(effect, columns) for effect in action.effects]
        cost_of = self._compile_cost(action, columns)
        for row in self._limits.watch(self._database.rows[relation_of(action)]):
            precondition = precondition_of(row)
            if precondition is None:
                continue
            cost = cost_of(row)
            if cost is None:
                continue
            ground_effects = _ground_effects(effects, row)
            literal_count = len(precondition)
            for condition, literals in ground_effects:
                literal_count += len(condition) + len(literals)
            self._limits.check(_BYTES_PER_ACTION + _BYTES_PER_LITERAL * literal_count)
            yield GroundAction((action.name, *row), precondition, ground_effects, cost)

    def ground_closed(self, condition: Condition) -> Conjunction | None:
        """Return the literals of a condition with no free variables, or `None` if it can never hold."""
        compiled = self._compile(condition, columns=[])
        return compiled(())

    def _number_facts_of(self, predicate: str) -> None:
        """Give the next free numbers to a predicate's reachable facts, and record their literals."""
        rows = self._database.rows[predicate]
        numbers = range(len(self.facts), len(self.facts) + len(rows))
        self.facts += [(predicate, *row) for row in rows]
        self._positive_literals[predicate] = dict(zip(rows, map(positive_literal, numbers), strict=True))
        self._negative_literals[predicate] = dict(zip(rows, map(negative_literal, numbers), strict=True))
        if predicate in self._task.domain.derived:
            self.derived.update(numbers)

    def _add_axiom(self, axiom: Axiom) -> None:
        """Add the ground axioms of a lifted one: for each reachable head, one for each way to derive it."""
        columns = list(axiom.parameters)
        alternatives = [self._compile(part, columns) for part in disjuncts(axiom.body)]
        allowed = [self._task.objects_of(types) for types in axiom.parameters.values()]
        for row, head in self._positive_literals[axiom.predicate].items():
            # Another axiom for the same predicate may have reached objects of other types.
            if all(value in objects for value, objects in zip(row, allowed, strict=True)):
                bodies = [alternative(row) for alternative in alternatives]
                self._define(fact_number(head), [body for body in bodies if body is not None])

    def _define(self, fact: int, bodies: Collection[Conjunction]) -> None:
        """Add axioms by which a derived fact holds wherever one of the bodies does."""
        self._limits.check(_BYTES_PER_ACTION * len(bodies))
        self.axioms += [GroundAxiom(self._stratum, fact, body) for body in bodies]

    def _compile(self, condition: Condition, columns: list[str]) -> CompiledCondition:
        """A function that grounds the condition for a row with these columns."""
        if isinstance(condition, Literal):
            return self._compile_literal(condition, columns)
        combine = _conjoin if condition.conjunctive else self._disjoin
        if isinstance(condition, Junction):
            parts = [self._compile(part, columns) for part in condition.parts]
            return lambda row: combine([part(row) for part in parts])
        extend = self._compile_quantifier(condition.variables, _deciding_atoms(condition), columns)
        body = self._compile(condition.body, [*columns, *condition.variables])
        return lambda row: combine(map(body, extend(row)))

    def _compile_literal(self, literal: Literal, columns: list[str]) -> CompiledCondition:
        arguments_of = projection(literal.terms, columns)
        if literal.predicate not in self._positive_literals:  # A static fact's value is known now.
            true_rows = self._database.rows[literal.predicate]
            if literal.positive:
                return lambda row: _ALWAYS if arguments_of(row) in true_rows else None
            return lambda row: None if arguments_of(row) in true_rows else _ALWAYS

        ground_literals = self._ground_literals_of(literal)
        if_unreachable = None if literal.positive else _ALWAYS

        def ground_literal(row: Row) -> Conjunction | None:
            number = ground_literals.get(arguments_of(row))
            return if_unreachable if number is None else (number,)

        return ground_literal

    def _ground_literals_of(self, literal: Literal) -> dict[Row, int]:
        """The ground literals that have this literal's predicate and sign, by their arguments."""
        by_predicate = self._positive_literals if literal.positive else self._negative_literals
        return by_predicate[literal.predicate]

    def _compile_effect(self, effect: Effect, columns: list[str]) -> _CompiledEffect:
        required_atoms = _literals_among(conjuncts(effect.condition), positive=True)
        extend = self._compile_quantifier(effect.variables, required_atoms, columns)
        extended_columns = [*columns, *effect.variables]
        condition = self._compile(effect.condition, extended_columns)
        literals = [
            (self._ground_literals_of(literal), projection(literal.terms, extended_columns))
            for literal in effect.literals
        ]
        return _CompiledEffect(extend, condition, literals)

    def _compile_quantifier(
        self, variables: Variables, atoms: list[Literal], columns: list[str]
    ) -> CompiledQuantifier:
        """A function that extends a row by each value of the variables for which the atoms are reachable."""
        if not variables:
            return lambda row: (row,)
        query = Query(self._database, atoms, variables, given=columns, wanted=[*columns, *variables])

        def extend(row: Row) -> Iterator[Row]:
            if not self._open_quantifiers:
                self._bindings_made = 0
            self._open_quantifiers += 1
            bytes_held = 0
            try:
                for chunk in query.run([row]):
                    self._bindings_made += len(chunk)
                    if self._bindings_made > MAX_BINDINGS:
                        raise too_many_bindings(self._task.name, variables)
                    chunk_bytes = _BYTES_PER_LITERAL * len(chunk)
                    self._limits.check(chunk_bytes)
                    bytes_held += chunk_bytes
                    yield from chunk
            finally:
                self._open_quantifiers -= 1
                self._limits.release(bytes_held)

        return extend

    def _compile_cost(self, action: Action, columns: list[str]) -> CompiledCost:
        if not self._task.has_metric:
            return lambda row: 1
        fixed_cost = sum(cost for cost in action.costs if isinstance(cost, Fraction))
        functions = [cost for cost in action.costs if isinstance(cost, Literal)]
        # `projection` copies any term that is not a column, so the function's name is kept as it is.
        ground_functions = [projection((atom.predicate, *atom.terms), columns) for atom in functions]

        def cost_of(row: Row) -> Fraction | int | None:
            total = fixed_cost
            for ground_function in ground_functions:
                function = ground_function(row)
                value = self._task.function_values.get(function)
                if value is None:
                    return None
                if value < 0:
                    raise InputError(
                        f"problem '{self._task.name}': the cost {format_fact(function)} is negative"
                    )
                total += value
            return total

        return cost_of

    def _disjoin(self, options: Iterable[Conjunction | None]) -> Conjunction | None:
        """The `or` of ground conditions. Where two or more can hold, a derived fact stands for their `or`."""
        bodies = tuple(dict.fromkeys([option for option in options if option is not None]))
        if not bodies:
            return None
        if len(bodies) == 1:
            return bodies[0]
        if _ALWAYS in bodies:
            return _ALWAYS
        if bodies not in self._fact_for_disjunction:
            fact = len(self.facts)
            self.facts.append(UNNAMED)
            self.derived.add(fact)
            self._define(fact, bodies)
            self._fact_for_disjunction[bodies] = fact
        return (positive_literal(self._fact_for_disjunction[bodies]),)


def _conjoin(parts: Iterable[Conjunction | None]) -> Conjunction | None:
    """The `and` of ground conditions, with each literal once."""
    literals: list[int] = []
    for part in parts:
        if part is None:
            return None
        literals += part
    return tuple(dict.fromkeys(literals))


def _ground_effects(effects: list[_CompiledEffect], row: Row) -> list[tuple[Conjunction, Conjunction]]:
    """The effects of one instance of an action, with those that have the same condition merged."""
    literals_by_condition: dict[Conjunction, list[int]] = {}
    for extend, condition_of, literals in effects:
        for extended_row in extend(row):
            condition = condition_of(extended_row)
            if condition is None:
                continue
            brought_about = literals_by_condition.setdefault(condition, [])
            for ground_literals, arguments_of in literals:
                literal = ground_literals.get(arguments_of(extended_row))
                if literal is not None:  # A fact that is never reached need not be deleted.
                    brought_about.append(literal)
    return [(condition, tuple(literals)) for condition, literals in literals_by_condition.items() if literals]


def _deciding_atoms(quantified: Quantified) -> list[Literal]:
    """Atoms that must be reachable for a binding to matter: to make an `exists` true, or a `forall` false."""
    if quantified.conjunctive:
        return _literals_among(disjuncts(quantified.body), positive=False)
    return _literals_among(conjuncts(quantified.body), positive=True)


def _literals_among(conditions: Iterable[Condition], *, positive: bool) -> list[Literal]:
    return [part for part in conditions if isinstance(part, Literal) and part.positive == positive]
