"""A PDDL task as it was written, with variables. Conditions are in negation normal form."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import TypeAlias

from ..core.errors import InputError

Fact = tuple[str, ...]
"""A predicate, function or action, followed by its arguments."""
Types = frozenset[str]
"""Any one of these types."""
Variables = Mapping[str, Types]
Binding = Mapping[str, str]

MAX_BINDINGS = 1_000_000
"""How many values one quantifier, with those inside it, may be tried with."""


def plain(cost: Fraction) -> float:
    """An `int` where the cost is whole."""
    return int(cost) if cost.denominator == 1 else float(cost)


def too_many_bindings(problem: str, variables: Variables) -> InputError:
    """The error for passing `MAX_BINDINGS` in the quantifier over these variables."""
    return InputError(
        f"problem '{problem}' has quantifiers with more bindings than the limit of {MAX_BINDINGS:,}, "
        f"passed at {format_fact(tuple(variables))}"
    )


def format_fact(fact: Fact) -> str:
    return f"({' '.join(fact)})"


@dataclass(frozen=True, slots=True)
class Literal:
    predicate: str
    terms: tuple[str, ...]
    positive: bool = True


@dataclass(frozen=True, slots=True)
class Junction:
    every: bool
    """`and` if true, `or` if false."""
    parts: tuple["Condition", ...]


@dataclass(frozen=True, slots=True)
class Quantified:
    every: bool
    """`forall` if true, `exists` if false."""
    variables: Variables
    body: "Condition"


Condition: TypeAlias = Literal | Junction | Quantified
TRUE = Junction(True, ())


def join(every: bool, parts: list[Condition]) -> Condition:
    """An `and` or an `or`, with no other of its own sort directly inside it."""
    flat = [member for part in parts for member in members(part, every)]
    return flat[0] if len(flat) == 1 else Junction(every, tuple(flat))


def members(condition: Condition, every: bool = True) -> tuple[Condition, ...]:
    """The conjuncts of a condition or, if `every` is false, its disjuncts."""
    return condition.parts if isinstance(condition, Junction) and condition.every == every else (condition,)


def literals(condition: Condition) -> Iterator[Literal]:
    if isinstance(condition, Literal):
        yield condition
    else:
        for part in condition.parts if isinstance(condition, Junction) else (condition.body,):
            yield from literals(part)


def fact_of(literal: Literal, binding: Binding) -> Fact:
    return (literal.predicate, *[binding.get(term, term) for term in literal.terms])


def format_condition(condition: Condition, binding: Binding) -> str:
    """A condition as PDDL, for messages."""
    if isinstance(condition, Literal):
        atom = format_fact(fact_of(condition, binding))
        return atom if condition.positive else f"(not {atom})"
    if isinstance(condition, Junction):
        return format_fact(
            (
                "and" if condition.every else "or",
                *(format_condition(part, binding) for part in condition.parts),
            )
        )
    quantifier = "forall" if condition.every else "exists"
    return format_fact(
        (quantifier, format_fact(tuple(condition.variables)), format_condition(condition.body, binding))
    )


@dataclass(frozen=True, slots=True)
class Effect:
    """For all values of the variables that meet the condition, the literals come to hold."""

    variables: Variables
    condition: Condition
    literals: tuple[Literal, ...]


@dataclass(frozen=True, slots=True)
class Action:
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
    predicate: str
    parameters: Variables
    body: Condition


@dataclass(frozen=True)
class Domain:
    name: str
    ancestors: Mapping[str, Types]
    """For each type, itself and all above it."""
    constants: Mapping[str, Types]
    predicates: Mapping[str, tuple[Types, ...]]
    functions: Mapping[str, tuple[Types, ...]]
    actions: Mapping[str, Action]
    strata: tuple[tuple[Axiom, ...], ...]
    """Axioms in the order of evaluation: one negates only what earlier strata derive."""
    borrowed: Mapping[str, str]
    """Names that it uses and leaves to the problem to declare, with the place of first use."""
    borrowed_types: Mapping[str, str]
    """Types that its `:types` lack, with the error to give if the problem has no such objects either."""
    warnings: tuple[str, ...]

    @cached_property
    def derived(self) -> frozenset[str]:
        return frozenset(axiom.predicate for stratum in self.strata for axiom in stratum)


@dataclass(frozen=True)
class Task:
    domain: Domain
    name: str
    objects: Mapping[str, Types]
    """For each object and constant, all the types that it has."""
    init: tuple[Fact, ...]
    values: Mapping[Fact, Fraction]
    goal: Condition
    has_metric: bool
    """Without a metric every action costs 1."""
    warnings: tuple[str, ...]

    def objects_of(self, types: Types) -> dict[str, None]:
        """The objects of any of these types, as an ordered set."""
        if types not in self._by_types:
            self._by_types[types] = {name: None for name, own in self.objects.items() if own & types}
        return self._by_types[types]

    @cached_property
    def _by_types(self) -> dict[Types, dict[str, None]]:
        return {}
