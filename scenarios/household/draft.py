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
    """The chore's position in the draft's `chores`."""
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
    def goal(self) -> list[Condition]:
        """The conditions of all the draft's chores."""
        return [condition for chore in self.chores for condition in conditions_of(self.catalogue, chore)]
