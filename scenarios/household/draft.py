"""A scenario while it is being drawn, changed for a split, given surprises or mutated."""

from typing import Literal, NamedTuple

from ...envs.household.scenario import Condition, Door
from .catalogue import Catalogue
from .chores import Chore, conditions_of
from .items import ItemsByKind
from .layouts import Layout


class Omission(NamedTuple):
    """What a vague instruction leaves out of one of its chores."""

    chore: int
    about: Literal["kind", "place"]


class HomeDraft(NamedTuple):
    """All that was drawn for a scenario. It is cheap to change, since nothing checks it."""

    catalogue: Catalogue
    layout: Layout
    items: ItemsByKind
    start: str
    task: str
    chores: list[Chore]
    phrasing: str
    # What follows are its surprises.
    broken: tuple[str, ...] = ()
    stuck_door: Door | None = None
    """A short cut that never opens. It is no part of the layout."""
    sticky: tuple[str, ...] = ()
    overlooked: frozenset[str] = frozenset()
    notes: tuple[tuple[str, str], ...] = ()
    """Each a room or receptacle, and what is written there."""
    omission: Omission | None = None

    @property
    def goal(self) -> list[Condition]:
        """The conditions of all its chores."""
        return [condition for chore in self.chores for condition in conditions_of(self.catalogue, chore)]
