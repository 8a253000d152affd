"""Cells, headings and the agent's view, as coordinates. x grows to the east and y to the south.

A cell is `(x, y)`, but arrays are indexed `[y, x]`. A scenario's fields count from the corner of its grid.
An array's coordinates count from the corner of a margin of wall, which is added around the grid.
"""

import numpy as np

from ...core.jit import inlined_or_python

Cell = tuple[int, int]
"""x and y."""
Pose = tuple[int, int, int]
"""x, y and heading."""

HEADINGS = ("east", "south", "west", "north")
EAST, SOUTH, WEST, NORTH = range(4)
DIRECTIONS = ((1, 0), (0, 1), (-1, 0), (0, -1))
"""For each heading, what a step forward adds to x and y."""
DX, DY = np.array(DIRECTIONS).T.copy()
"""`DIRECTIONS` for kernels, as two int64 arrays of shape (4,)."""
_TURNS_TO_SIDE = {"front": 0, "right": 1, "behind": 2, "left": 3}
TURNS_BY_SIDE_NUMBER = np.array([0, *(_TURNS_TO_SIDE[side] for side in ("left", "right", "front", "behind"))])
"""For kernels: the quarter turns to each side, as the tensor view numbers sides from 1."""

VIEW_SIZE = 7
"""The side of the square of cells that the agent sees.

The view has a row for each distance ahead, from 0, and its columns run from left to right.
"""
AGENT_COLUMN = VIEW_SIZE // 2
"""The agent stands in this column of the view's row 0."""
MARGIN = VIEW_SIZE - 1
"""How many cells of wall are added on each side of a grid, so that no view reaches outside the array."""


@inlined_or_python
def turned(heading: int, quarter_turns: int) -> int:
    """Return the heading after so many quarter turns to the right. A negative number turns left."""
    return (heading + quarter_turns) & 3  # Modulo 4.


@inlined_or_python
def is_vertical(heading: int) -> bool:
    """Return whether the heading is south or north."""
    return heading & 1 == 1


@inlined_or_python
def cell_in_view(x: int, y: int, dx: int, dy: int, ahead: int, right: int) -> Cell:
    """Return the cell so far ahead and to the right of an agent at (x, y) who faces (dx, dy)."""
    return x + ahead * dx - right * dy, y + ahead * dy + right * dx


def cell_ahead(pose: Pose) -> Cell:
    """Return the cell that an agent in this pose faces."""
    x, y, heading = pose
    dx, dy = DIRECTIONS[heading]
    return x + dx, y + dy


def direction_of_side(heading: int, side: str) -> tuple[int, int]:
    """Return the (dx, dy) that is "front", "right", "behind" or "left" for an agent with this heading."""
    return DIRECTIONS[turned(heading, _TURNS_TO_SIDE[side])]


def with_margin(cell: Cell) -> Cell:
    """Convert a scenario's coordinates to an array's."""
    x, y = cell
    return x + MARGIN, y + MARGIN


def without_margin(cell: Cell) -> Cell:
    """Convert an array's coordinates to a scenario's."""
    x, y = cell
    return x - MARGIN, y - MARGIN
