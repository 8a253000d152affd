"""The lifted task: a PDDL domain and problem as they were written, with variables.

Conditions are in negation normal form, so `not` stands only before an atom.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import TypeAlias

from ..core.errors import InputError

Fact = tuple[str, ...]
"""A predicate, function or action, followed by its arguments: `("on", "a", "b")`."""
Types = frozenset[str]
"""A set of type names. A variable's value may have any one of them, as with PDDL's `either`."""
Variables = Mapping[str, Types]
"""The types of each variable, in the order of declaration."""
Binding = Mapping[str, str]
"""The object that each variable stands for."""

MAX_BINDINGS = 1_000_000
"""How many values one quantifier, with those inside it, may be tried with."""


@dataclass(frozen=True, slots=True)
class Literal:
    """An atom or its negation. Each term is a variable or an object."""

    predicate: str
    terms: tuple[str, ...]
    positive: bool = True


@dataclass(frozen=True, slots=True)
class Junction:
    """An `and` or an `or` of conditions."""

    conjunctive: bool
    """`and` if true, `or` if false."""
    parts: tuple["Condition", ...]


@dataclass(frozen=True, slots=True)
class Quantified:
    """A `forall` or an `exists`."""

    conjunctive: bool
    """`forall` if true, since that is an `and` over the variables' values. `exists` if false."""
    variables: Variables
    body: "Condition"


Condition: TypeAlias = Literal | Junction | Quantified
TRUE = Junction(conjunctive=True, parts=())


@dataclass(frozen=True, slots=True)
class Effect:
    """For all values of the variables that meet the condition, the literals come to hold."""

    variables: Variables
    condition: Condition
    literals: tuple[Literal, ...]


@dataclass(frozen=True, slots=True)
class Action:
    """An action schema."""

    name: str
    parameters: Variables
    precondition: Condition
    effects: tuple[Effect, ...]
    costs: tuple[Fraction | Literal, ...]
    """What it adds to the total cost: numbers, and functions of its parameters."""
    local_variables: int = 0
    """How many of the last parameters were declared as PDDL 1.2's `:vars`."""


@dataclass(frozen=True, slots=True)
class Axiom:
    """The rule of a derived predicate, which holds of the parameters wherever the body does."""

    predicate: str
    parameters: Variables
    body: Condition


@dataclass(frozen=True)
class Domain:
    """A parsed PDDL domain."""

    name: str
    ancestors: Mapping[str, Types]
    """For each type, a set of that type and all its ancestors."""
    constants: Mapping[str, Types]
    predicates: Mapping[str, tuple[Types, ...]]
    """The types of each predicate's arguments."""
    functions: Mapping[str, tuple[Types, ...]]
    """The types of each cost function's arguments."""
    actions: Mapping[str, Action]
    strata: tuple[tuple[Axiom, ...], ...]
    """Axioms in groups, in the order of evaluation. An axiom negates only what earlier groups derive."""
    undeclared_objects: Mapping[str, str]
    """Objects that the domain uses and leaves to the problem to declare, each with where it is first used."""
    undeclared_types: Mapping[str, str]
    """Types that the domain uses but omits from `:types`, with the error to give if no object has one."""
    warnings: tuple[str, ...]

    @cached_property
    def derived(self) -> frozenset[str]:
        """The names of the derived predicates."""
        return frozenset(axiom.predicate for stratum in self.strata for axiom in stratum)


@dataclass(frozen=True)
class Task:
    """A parsed PDDL problem with its domain."""

    domain: Domain
    name: str
    objects: Mapping[str, Types]
    """For each object and constant, all the types that it has."""
    init: tuple[Fact, ...]
    function_values: Mapping[Fact, Fraction]
    """The values that the problem gives to cost functions."""
    goal: Condition
    has_metric: bool
    """Whether the problem minimises `(total-cost)`. If not, every action costs 1."""
    warnings: tuple[str, ...]

    def objects_of(self, types: Types) -> dict[str, None]:
        """Return the objects of any of these types, as an ordered set."""
        cache = self._objects_by_types
        if types not in cache:
            cache[types] = {name: None for name, its_types in self.objects.items() if its_types & types}
        return cache[types]

    @cached_property
    def _objects_by_types(self) -> dict[Types, dict[str, None]]:
        return {}


def junction_of(parts: list[Condition], *, conjunctive: bool) -> Condition:
    """Return the `and` or the `or` of the parts, flattened: `(and a (and b c))` becomes `(and a b c)`."""
    operands_of = conjuncts if conjunctive else disjuncts
    operands = [operand for part in parts for operand in operands_of(part)]
    if len(operands) == 1:
        return operands[0]
    return Junction(conjunctive, tuple(operands))


def conjuncts(condition: Condition) -> tuple[Condition, ...]:
    """Return the parts of an `and`, or any other condition on its own."""
    if isinstance(condition, Junction) and condition.conjunctive:
        return condition.parts
    return (condition,)


def disjuncts(condition: Condition) -> tuple[Condition, ...]:
    """Return the parts of an `or`, or any other condition on its own."""
    if isinstance(condition, Junction) and not condition.conjunctive:
        return condition.parts
    return (condition,)


def literals_in(condition: Condition) -> Iterator[Literal]:
    """Yield every literal of a condition, however deep it stands."""
    if isinstance(condition, Literal):
        yield condition
    elif isinstance(condition, Junction):
        for part in condition.parts:
            yield from literals_in(part)
    else:
        yield from literals_in(condition.body)


def fact_of(literal: Literal, binding: Binding) -> Fact:
    """Return a literal's atom, with the binding's objects in place of its variables."""
    return (literal.predicate, *[binding.get(term, term) for term in literal.terms])


def format_fact(fact: Fact) -> str:
    """Return a fact or a ground action as PDDL, such as `(on a b)`."""
    return f"({' '.join(fact)})"


def format_condition(condition: Condition, binding: Binding) -> str:
    """Return a condition as PDDL, for messages. Quantified variables are written without their types."""
    if isinstance(condition, Literal):
        atom = format_fact(fact_of(condition, binding))
        return atom if condition.positive else f"(not {atom})"
    if isinstance(condition, Junction):
        connective = "and" if condition.conjunctive else "or"
        parts = [format_condition(part, binding) for part in condition.parts]
        return format_fact((connective, *parts))
    quantifier = "forall" if condition.conjunctive else "exists"
    variables = format_fact(tuple(condition.variables))
    return f"({quantifier} {variables} {format_condition(condition.body, binding)})"


def cost_as_number(cost: Fraction) -> float:
    """Return an `int` if the cost is whole, and otherwise a `float`."""
    return int(cost) if cost.denominator == 1 else float(cost)


def too_many_bindings(problem: str, variables: Variables) -> InputError:
    """Return the error for passing `MAX_BINDINGS` in the quantifier over these variables."""
    return InputError(
        f"problem '{problem}' has quantifiers with more bindings than the limit of {MAX_BINDINGS:,}, "
        f"passed at {format_fact(tuple(variables))}"
    )
