"""A scenario while it is being drawn, changed for a split, given surprises or mutated."""

from typing import Literal, NamedTuple

from ...envs.household.scenario import Condition, Door, Item
from ..goals import Shape, shape
from .catalogue import Catalogue
from .chores import Chore, conditions_of, shape_of
from .items import ItemsByKind
from .layouts import Layout


class Omission(NamedTuple):
    """Which of several things the user means, where the instruction says only "the mug" or "the desk"."""

    chore: int
    """The chore's position in the draft's `chores`."""
    about: Literal["kind", "place"]
    meant: str
    """The name of that item or receptacle."""


class Branch(NamedTuple):
    """A test on which a chore depends: whether the home has at least so many items of a kind."""

    kind: str
    at_least: int
    holds: bool
    other: Chore
    """The chore that the instruction gives for the case that does not arise."""


class HomeDraft(NamedTuple):
    """All that was drawn for a scenario. It is cheap to change, since nothing checks it."""

    catalogue: Catalogue
    layout: Layout
    items: ItemsByKind
    start: str
    task: str
    chores: list[Chore]
    phrasing: str
    branches: tuple[Branch, ...] = ()
    """The tests on which the first few chores depend."""
    # The remaining fields are the surprises.
    broken: tuple[str, ...] = ()
    stuck_door: Door | None = None
    """An extra door that looks like a short cut but never opens. It is not in `layout.doors`."""
    sticky: tuple[str, ...] = ()
    overlooked: frozenset[str] = frozenset()
    notes: tuple[tuple[str, str], ...] = ()
    """Pairs of a room or receptacle, and the text of the note there."""
    omission: Omission | None = None

    @property
    def all_items(self) -> list[Item]:
        """The items, kind by kind."""
        return [item for of_kind in self.items.values() for item in of_kind]

    @property
    def goal(self) -> list[Condition]:
        """The conditions of all the draft's chores."""
        return [condition for chore in self.chores for condition in conditions_of(self.catalogue, chore)]

    @property
    def shape(self) -> Shape:
        """How the draft's goal is composed."""
        parts = [shape_of(self.catalogue, chore.task) for chore in self.chores]
        for number, branch in enumerate(self.branches):
            cases = [parts[number], shape_of(self.catalogue, branch.other.task)]
            parts[number] = shape("if", "count", *(cases if branch.holds else cases[::-1]))
        return shape("and", *parts) if len(parts) > 1 else parts[0]
