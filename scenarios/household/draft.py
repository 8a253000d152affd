"""A scenario while it is being drawn, changed for a split or mutated."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from ...envs.household.scenario import Condition, Door, Item
from .chores import Part
from .layouts import Layout


class Draft(NamedTuple):
    preset: str | None
    layout: Layout
    items: Mapping[str, list[Item]]
    start: str
    task: str
    parts: list[Part]
    phrasing: str
    # What follows are its surprises.
    broken: tuple[str, ...] = ()
    stuck_door: Door | None = None
    """A short cut that never opens. It is no part of the layout."""
    sticky: tuple[str, ...] = ()
    overlooked: frozenset[str] = frozenset()
    notes: tuple[tuple[str, str], ...] = ()
    unsaid: tuple[int, Literal["kind", "place"]] | None = None
    """The part about which the instruction is vague, and what it leaves out."""

    @property
    def goal(self) -> list[Condition]:
        return [condition for part in self.parts for condition in part.conditions()]
