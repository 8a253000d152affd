"""The ground task: numbered facts, and actions and axioms without variables.

A ground literal is one integer, so that literals can index arrays: twice its fact's number, plus one if it
is negated. The functions here pack and unpack literals in Python, and `states.py` unpacks them in kernels.
"""

from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from .task import Fact

Conjunction = tuple[int, ...]
"""Ground literals that must all hold. The empty conjunction is always true."""

TRUE_FACT = 0
"""The number of a fact that holds in every state."""
TRUE_LITERAL = 0
"""The positive literal of `TRUE_FACT`."""
UNNAMED: Fact = ()
"""The name of a fact that the PDDL does not have: `TRUE_FACT`, or one that stands for a disjunction."""


def positive_literal(fact: int) -> int:
    """Return the literal that says that the fact with this number holds."""
    return 2 * fact


def negative_literal(fact: int) -> int:
    """Return the literal that says that the fact with this number does not hold."""
    return 2 * fact + 1


def fact_number(literal: int) -> int:
    """Return the number of a literal's fact."""
    return literal // 2


def is_negative(literal: int) -> bool:
    """Return whether a literal says that its fact does not hold."""
    return literal % 2 == 1


def negation(literal: int) -> int:
    """Return the other literal of the same fact."""
    return literal ^ 1


class GroundAction(NamedTuple):
    """An action schema with objects for its parameters."""

    name: Fact
    """The schema's name, followed by the objects."""
    precondition: Conjunction
    effects: list[tuple[Conjunction, Conjunction]]
    """Pairs of a condition and the literals that it brings about."""
    cost: Fraction | int


class GroundAxiom(NamedTuple):
    """A rule by which the derived fact numbered `head` holds wherever `body` does."""

    stratum: int
    head: int
    body: Conjunction


@dataclass
class GroundTask:
    """The facts, actions and axioms that are reachable from one state.

    Static facts, which no action or axiom sets, are compiled away and have no numbers.
    """

    facts: list[Fact]
    """Each fact's name, by its number."""
    derived: set[int]
    """The numbers of the facts that axioms derive."""
    actions: list[GroundAction]
    axioms: list[GroundAxiom]
    """In the order of their strata."""
    goal: dict[str, Conjunction | None]
    """The literals of each conjunct of the goal, by its PDDL text. `None` if the conjunct can never hold."""
    fluent_predicates: set[str]
    """The predicates that actions or axioms set. The others are static."""
