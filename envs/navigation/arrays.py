"""A grid as the kernels read it."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from ...core.jit import Array, Records, inlined, slicer

NOTHING = -1
VIEW = 7


class Move(IntEnum):
    """MiniGrid's actions."""

    LEFT = 0
    RIGHT = 1
    FORWARD = 2
    PICK_UP = 3
    DROP = 4
    TOGGLE = 5
    WAIT = 6


class Refusal(IntEnum):
    NONE = 0
    BLOCKED = 1
    NOTHING_TO_TAKE = 2
    HANDS_FULL = 3
    HANDS_EMPTY = 4
    NO_SPACE = 5
    NOTHING_TO_TOGGLE = 6
    LOCKED = 7


class Wants(IntEnum):
    """A clause's verb."""

    GO = 1
    PICK = 2
    OPEN = 3
    PUT = 4


class Trail(IntEnum):
    """The planes of bits in `Grids.trail`. A view's rows lie along rows or columns, so each has its own."""

    SEEN_BY_ROW = 0
    SEEN_BY_COLUMN = 1
    WALKED_EAST = 2
    WALKED_SOUTH = 3


ABOUT = np.dtype(
    [
        *((field, "i4") for field in ("things", "targets", "clauses", "see_through", "minigrid", "noise")),
        *((field, "i2") for field in ("jam_x", "jam_y", "glitch_x", "glitch_y")),
        ("strict", "u1", 4),
        ("mission", "u1", (4, 8)),
    ]
)
"""A row of `mission` is a clause: its stage, its verb, and the type, colour and side of two descriptions."""
TARGET = np.dtype([(field, "i2") for field in ("clause", "thing", "beside")])
THING = np.dtype([(field, "i2") for field in ("code", "x", "y", "last_x", "last_y", "contains")])
AGENT = np.dtype(
    [("sight", "u1", 8), *((field, "i2") for field in ("x", "y", "heading", "held", "done", "stage"))]
    + [(field, "u1") for field in ("glitched", "asked")]
)
"""`sight` has a bit for each visible cell, a byte a row from the agent's own. `done` has a bit a clause."""


class Grids(NamedTuple):
    about: Records
    targets: Records
    # What follows is state.
    agent: Records
    cells: Array
    things: Records
    """One that is off the grid has x = NOTHING. `last_x` and `last_y` are where "go to" takes it to be."""
    trail: Array


@slicer
def one(grids: Grids, slot: int) -> Grids:
    return Grids(
        grids.about[slot],
        grids.targets[slot],
        grids.agent[slot],
        grids.cells[slot],
        grids.things[slot],
        grids.trail[slot],
    )


@inlined
def code_at(grid: Grids, x: int, y: int) -> int:
    # Unsigned indices need no check for wrapping round, and a signed code can be compared with a `Sort`.
    return int(np.int64(grid.cells[np.uint32(y), np.uint32(x)]))
