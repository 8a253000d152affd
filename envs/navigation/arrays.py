"""The arrays that hold a batch of grids for the kernels."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from ...core.jit import Array, Records, inlined, slicer

NOTHING = -1
"""Stands for a thing's index where there is no thing, and for the coordinates of a thing off the grid."""

MAX_CLAUSES = 4
CLAUSE_SIZE = 8
"""How many numbers encode a clause: its stage, its verb, and the kind, colour and side of two descriptions.

A clause is one part of a mission, such as "put the red ball next to a box".
"""
STAGE, VERB = 0, 1
"""The positions, among a clause's numbers, of its stage (counted from 1) and its `VerbNumber`."""
WHAT_KIND, WHAT_SIDE, BESIDE_KIND = 2, 4, 5
"""The positions of some of its descriptions' numbers. A colour comes right after its kind."""
MISSION_SIZE = MAX_CLAUSES * CLAUSE_SIZE


class VerbNumber(IntEnum):
    """A clause's verb, as the kernels and the tensor view have it."""

    GO = 1
    PICK = 2
    OPEN = 3
    PUT = 4


class Trail(IntEnum):
    """The planes of `GridArrays.trail`, each of which has one bit for each cell.

    A row of the agent's view is marked in one write, so it must lie along a line of its plane. That is why
    there are two planes of what was seen. A cell was seen if it is marked in either plane.
    """

    SEEN_BY_ROW = 0
    """Seen while facing north or south. Indexed [y, x]."""
    SEEN_BY_COLUMN = 1
    """Seen while facing east or west. Indexed [x, y]."""
    WALKED_EAST = 2
    """The agent has walked, either way, between this cell and the one to its east. Indexed [y, x]."""
    WALKED_SOUTH = 3
    """The agent has walked, either way, between this cell and the one to its south. Indexed [y, x]."""


SETTINGS = np.dtype(
    [
        ("thing_count", "i4"),
        ("target_count", "i4"),
        ("clause_count", "i4"),
        ("see_through", "i4"),  # This and the next two are the scenario's fields.
        ("minigrid", "i4"),
        ("noise", "i4"),
        ("jam_x", "i2"),  # Without a jammed door or a glitch, its cell is (0, 0), deep in the margin.
        ("jam_y", "i2"),
        ("glitch_x", "i2"),
        ("glitch_y", "i2"),
        ("strict", "u1", MAX_CLAUSES),
        ("mission", "u1", (MAX_CLAUSES, CLAUSE_SIZE)),
    ]
)
TARGET = np.dtype(
    [
        ("clause", "i2"),
        ("thing", "i2"),  # A thing that fits one of the clause's descriptions.
        ("beside", "i2"),  # 1 if the description that the thing fits is the Y of "put X next to Y".
    ]
)
AGENT = np.dtype(
    [
        ("sight", "u1", 8),  # For each of the view's 7 rows, its visible columns as bits. Byte 8 is unused.
        ("x", "i2"),
        ("y", "i2"),
        ("heading", "i2"),
        ("held", "i2"),  # A thing's index, or NOTHING.
        ("done", "i2"),  # The clauses that are met, as bits.
        ("stage", "i2"),  # The stage of the mission that the agent has reached, from 1.
        ("glitched", "u1"),  # Whether the glitch has happened.
        ("asked", "u1"),  # Whether the agent has asked the user.
    ]
)
THING = np.dtype(
    [
        ("code", "i2"),  # The thing's cell code at the start. A door's present state is in `cells`.
        ("x", "i2"),  # NOTHING while the thing is held or in a box, and for a box that was opened.
        ("y", "i2"),
        ("last_x", "i2"),  # Where "go to" takes the thing to be, which in MiniGrid can be out of date.
        ("last_y", "i2"),
        ("contains", "i2"),  # A thing's index, or NOTHING.
    ]
)


class GridArrays(NamedTuple):
    """A batch of grids. `settings` and `targets` are fixed, and the rest is state."""

    settings: Records
    """SETTINGS (batch,)."""
    targets: Records
    """TARGET (batch, targets)."""
    agent: Records
    """AGENT (batch,)."""
    cells: Array
    """uint8 (batch, height, width): the cells' codes, with the margin."""
    things: Records
    """THING (batch, things), in the scenario's order."""
    trail: Array
    """uint8 (batch, 4, side, side // 8 + 1): the planes of `Trail`. `side` is the longer side of `cells`."""


@slicer
def grid_in_slot(grids: GridArrays, slot: int) -> GridArrays:
    """Return one grid of a batch: the same arrays, without their batch axis."""
    return GridArrays(
        grids.settings[slot],
        grids.targets[slot],
        grids.agent[slot],
        grids.cells[slot],
        grids.things[slot],
        grids.trail[slot],
    )


@inlined
def code_at(grid: GridArrays, x: int, y: int) -> int:
    """Return the code of one grid's cell."""
    # With unsigned indices, numba skips its check for negative indices.
    return int(np.int64(grid.cells[np.uint32(y), np.uint32(x)]))


@inlined
def verb_of(grid: GridArrays, clause: int) -> int:
    """Return a clause's `VerbNumber`."""
    return int(np.int64(grid.settings.mission[clause, VERB]))  # numba compares only signed numbers to enums.


@inlined
def mark_trail(plane: Array, line: int, first: int, bits: int) -> None:
    """Mark up to eight cells along a line of a `Trail` plane. The lowest of `bits` is for cell `first`."""
    byte = first >> 3
    shifted = bits << (first & 7)
    plane[np.uint32(line), np.uint32(byte)] |= shifted & 0xFF
    plane[np.uint32(line), np.uint32(byte + 1)] |= shifted >> 8


@inlined
def is_marked(plane: Array, line: int, position: int) -> bool:
    """Return whether a cell along a line of a `Trail` plane is marked."""
    return bool(plane[line, position >> 3] >> (position & 7) & 1)
