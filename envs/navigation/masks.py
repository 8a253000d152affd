"""Picks out cells of a grid. A mask is a bool array of the same shape as the grid's codes."""

from collections.abc import Iterable
from functools import cache

import numpy as np

from ...core.jit import Array, inlined, kernel
from .cells import DOOR_STATES, EMPTY, TYPES, CellType, type_of
from .geometry import DX, DY, Cell
from .grid_search import components


def of_type(cells: Array, *cell_types: int) -> Array:
    """Return the mask of the cells that have one of these types."""
    return _codes_of_type(cell_types).take(cells)


@cache
def _codes_of_type(cell_types: tuple[int, ...]) -> Array:
    return np.isin(TYPES, cell_types)


def mask_of(shape: tuple[int, ...], cells: Iterable[Cell]) -> Array:
    """Return the mask of the cells that are listed."""
    mask = np.zeros(shape, np.bool_)
    for x, y in cells:
        mask[y, x] = True
    return mask


def cells_in(mask: Array) -> list[Cell]:
    """Return a mask's cells, in reading order."""
    return [(x, y) for y, x in np.argwhere(mask).tolist()]


def next_to(mask: Array) -> Array:
    """Return the mask of the cells that share an edge with some cell of `mask`."""
    near = np.zeros_like(mask)
    near[1:] |= mask[:-1]
    near[:-1] |= mask[1:]
    near[:, 1:] |= mask[:, :-1]
    near[:, :-1] |= mask[:, 1:]
    return near


def room_labels(cells: Array) -> Array:
    """Return each cell's room, from 1. Walls, doors and unknown cells bound the rooms, and have 0."""
    return components(~of_type(cells, CellType.WALL, CellType.UNKNOWN, *DOOR_STATES))


def room_around(cells: Array, cell: Cell) -> Array:
    """Return the mask of the room that a cell is in, with its walls and doors."""
    x, y = cell
    labels = room_labels(cells)
    inside: Array = (labels == labels[y, x]) & (labels > 0)
    return inside | next_to(inside)


def out_of_the_way(cells: Array) -> Array:
    """Return the mask of the empty cells where a thing would cut no path, and touch no door or thing."""
    mask = np.zeros(cells.shape, np.bool_)
    _out_of_the_way(cells, mask)
    return mask


@kernel
def _out_of_the_way(cells: Array, mask: Array) -> None:
    height, width = cells.shape
    for y in range(1, height - 1):
        for x in range(1, width - 1):
            if cells[y, x] == EMPTY:
                mask[y, x] = is_out_of_the_way(cells, x, y)


@inlined
def is_out_of_the_way(cells: Array, x: int, y: int) -> bool:
    """Return whether a thing in this cell would block no path, and touch only ground, wall or lava.

    The test goes clockwise round the cell and counts the separate stretches of ground beside it. If there is
    at most one, the agent can walk round the thing.
    """
    stretch_ends = 0
    for heading in range(4):
        dx, dy = DX[heading], DY[heading]
        neighbour = cells[y + dy, x + dx]
        if _is_ground(neighbour):
            corner = cells[y + dy + dx, x + dx - dy]
            next_neighbour = cells[y + dx, x - dy]
            if not (_is_ground(corner) and _is_ground(next_neighbour)):
                stretch_ends += 1
        elif type_of(neighbour) != CellType.WALL and type_of(neighbour) != CellType.LAVA:
            return False
    return stretch_ends <= 1


@inlined
def _is_ground(code: int) -> bool:
    return CellType.EMPTY <= type_of(code) <= CellType.FLOOR
