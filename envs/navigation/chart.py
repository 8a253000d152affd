"""A map as someone knows it, whole or in part, and the walks that it allows."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...core.jit import Array
from .cells import AHEAD, EMPTY, KINDS, UNKNOWN, Sort, colour_of, kind_of
from .missions import Description
from .rules import Move
from .search import FAR, components, spread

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
    wanted = np.zeros(32, np.bool_)
    wanted[list(sorts)] = True
    return wanted.take(cells >> 3)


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


def out_of_the_way(cells: Array) -> Array:
    """The empty cells in which a thing would part no neighbours, and stand before no door or other thing."""
    ground = having(cells, Sort.EMPTY, Sort.FLOOR)
    height, width = ground.shape
    around = [(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)]
    ring = np.array([ground[1 + y : height - 1 + y, 1 + x : width - 1 + x] for x, y in around])
    sides = ring[::2]
    groups = sides.sum(axis=0) - (sides & ring[1::2] & sides[[1, 2, 3, 0]]).sum(axis=0)
    harmless = np.zeros_like(ground)
    harmless[1:-1, 1:-1] = groups <= 1
    crowded = beside(having(cells, Sort.UNKNOWN, Sort.GOAL, *DOORS, *range(Sort.KEY, len(KINDS))))
    free: Array = harmless & (cells == EMPTY) & ~crowded
    return free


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

    @cached_property
    def _entry(self) -> Array:
        costs = np.zeros(32, np.int32)
        costs[[Sort.EMPTY, Sort.FLOOR, Sort.OPEN]], costs[Sort.CLOSED] = 1, 2 * self.opens_doors
        return costs.take(self.cells >> 3)

    @cached_property
    def _moves(self) -> Array:
        moves = np.full((*self.cells.shape, 4), FAR, np.int32)
        moves[self.pose[1], self.pose[0], self.pose[2]] = 0
        return spread(self._entry, moves)

    @cached_property
    def to_face(self) -> Array:
        """The moves that it takes to face each cell, by the heading that does it."""
        facing, moves = np.full_like(self._moves, FAR), self._moves
        facing[:, 1:, 0], facing[1:, :, 1] = moves[:, :-1, 0], moves[:-1, :, 1]
        facing[:, :-1, 2], facing[:-1, :, 3] = moves[:, 1:, 2], moves[1:, :, 3]
        return facing

    def nearest(self, cells: Array) -> Cell | None:
        """Of these cells, the one that is soonest faced."""
        ys, xs = cells.nonzero()
        moves = self.to_face[ys, xs].min(axis=1)
        return (
            (int(xs[moves.argmin()]), int(ys[moves.argmin()])) if len(moves) and moves.min() < FAR else None
        )

    def face(self, cells: Array, then: Move | None = None) -> list[Move] | None:
        """The shortest walk that ends facing one of these cells, and one more move. None if there is none."""
        if (cell := self.nearest(cells)) is None:
            return None
        heading = int(self.to_face[cell[::-1]].argmin())
        x, y = cell[0] - AHEAD[heading][0], cell[1] - AHEAD[heading][1]
        walk, moves = [] if then is None else [then], self._moves.item
        while count := moves(y, x, heading):
            back_x, back_y, cost = x - AHEAD[heading][0], y - AHEAD[heading][1], self._entry.item(y, x)
            if cost and moves(back_y, back_x, heading) == count - cost:
                walk += [Move.FORWARD, Move.TOGGLE][:cost]
                x, y = back_x, back_y
            elif moves(y, x, (heading + 1) % 4) == count - 1:
                walk.append(Move.LEFT)
                heading = (heading + 1) % 4
            else:
                walk.append(Move.RIGHT)
                heading = (heading - 1) % 4
        return walk[::-1]

    def drop(self, where: Array | None = None) -> list[Move] | None:
        """A walk that ends by dropping in one of these cells, or anywhere; out of the way, if that can be."""
        empty = self.cells == EMPTY if where is None else where & (self.cells == EMPTY)
        for cells in (empty & out_of_the_way(self.cells), empty & ~beside(having(self.cells, *DOORS)), empty):
            if walk := self.face(cells, Move.DROP):
                return walk
        return None

    def explore(self) -> list[Move] | None:
        """A walk towards the nearest cell that was never seen."""
        return self.face(self.cells == UNKNOWN)
