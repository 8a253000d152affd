"""A map as someone knows it, whole or in part, and the walks that it allows."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from ...core.jit import Array
from .arrays import Move
from .cells import AHEAD, EMPTY, UNKNOWN, Sort, colour_of, kind_of
from .missions import Description
from .search import components, out_of_the_way, route

Cell = tuple[int, int]
Pose = tuple[int, int, int]
DOORS = (Sort.OPEN, Sort.CLOSED, Sort.LOCKED)


class Known(NamedTuple):
    code: int
    at: Cell | None
    """None if it is held."""
    origin: Cell | None
    """Where it stood at the start, unless it was held or in a box."""


def having(cells: Array, *sorts: int) -> Array:
    return _of_sorts(sorts).take(cells)


@cache
def _of_sorts(sorts: tuple[int, ...]) -> Array:
    return np.isin(np.arange(256) >> 3, sorts)


def beside(mask: Array) -> Array:
    """The cells that share an edge with one of the mask's."""
    near = np.zeros_like(mask)
    near[1:] |= mask[:-1]
    near[:-1] |= mask[1:]
    near[:, 1:] |= mask[:, :-1]
    near[:, :-1] |= mask[:, 1:]
    return near


def start_room(cells: Array, start: Pose) -> Array:
    """What walls and doors enclose with the start, and those doors."""
    labels = components(~having(cells, Sort.WALL, Sort.UNKNOWN, *DOORS))
    room: Array = (labels == labels[start[1], start[0]]) & (labels > 0)
    room |= beside(room)
    return room


def fits(description: Description, thing: Known, start: Pose, room: Array | None) -> bool:
    if description.kind not in (None, kind_of(thing.code)) or description.colour not in (
        None,
        colour_of(thing.code),
    ):
        return False
    if description.side is None:
        return True
    if room is None or thing.origin is None or not room[thing.origin[::-1]]:
        return False
    across, down = AHEAD[(start[2] + ("front", "right", "behind", "left").index(description.side)) % 4]
    return (thing.origin[0] - start[0]) * across + (thing.origin[1] - start[1]) * down > 0


@dataclass
class Chart:
    cells: Array
    """Codes, with UNKNOWN for what was never seen. No outermost cell can be walked on."""
    pose: Pose
    start: Pose
    things: dict[int, Known]
    opens_doors: bool = False
    """Whether walks go through closed doors."""

    @property
    def held(self) -> int | None:
        return next((index for index, thing in self.things.items() if thing.at is None), None)

    @property
    def front(self) -> Cell:
        x, y, heading = self.pose
        return x + AHEAD[heading][0], y + AHEAD[heading][1]

    def meant_by(self, description: Description) -> list[int]:
        room = start_room(self.cells, self.start) if description.side else None
        return [index for index, thing in self.things.items() if fits(description, thing, self.start, room)]

    def mask(self, *cells: Cell | None) -> Array:
        mask = np.zeros(self.cells.shape, np.bool_)
        for cell in filter(None, cells):
            mask[cell[::-1]] = True
        return mask

    def face(self, cells: Array, then: Move | None = None) -> list[Move] | None:
        """The shortest walk that ends facing one of these cells, and one more move. None if there is none."""
        walk = route(self.cells, self.pose, cells, self.opens_doors)
        return walk if walk is None or then is None else [*walk, then]

    def drop(self, where: Array | None = None) -> list[Move] | None:
        """A walk that ends by dropping in one of these cells, or anywhere; out of the way, if that can be."""
        empty = self.cells == EMPTY if where is None else where & (self.cells == EMPTY)
        return (
            self.face(empty & out_of_the_way(self.cells), Move.DROP)
            or self.face(empty & ~beside(having(self.cells, *DOORS)), Move.DROP)
            or self.face(empty, Move.DROP)
        )

    def explore(self) -> list[Move] | None:
        """A walk towards the nearest cell that was never seen."""
        return self.face(self.cells == UNKNOWN)
