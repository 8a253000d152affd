"""Arranges a home's rooms on a grid for drawing, with each door's two rooms side by side if possible."""

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from .scenario import Door

Cell = tuple[int, int]
"""A column and a row."""
Grid = dict[str, Cell]

_DIRECTIONS = (1, 0), (0, 1), (-1, 0), (0, -1)
_MAX_TRIES = 3000
# A grid's cost is its area, plus penalties for a bad shape and for each door whose rooms are not adjacent.
_IDEAL_EXTRA_COLUMNS = 0.4
_COST_OF_BAD_SHAPE = 1.5
_COST_OF_SPLIT_DOOR = 4


@lru_cache(maxsize=64)
def arrange(rooms: tuple[str, ...], doors: tuple[Door, ...]) -> Grid:
    """Return each room's cell in the cheapest grid found. If the search finds none, put the rooms in rows."""
    parents = _breadth_first_parents(rooms, doors)
    after_the_first = list(parents.items())[1:]
    tries = islice(_partial_grids({rooms[0]: (0, 0)}, after_the_first), _MAX_TRIES)
    whole_grids = [_moved_to_corner(grid) for grid in tries if len(grid) == len(rooms)]
    if whole_grids:
        return min(whole_grids, key=lambda grid: _cost(grid, doors))
    columns = math.ceil(math.sqrt(len(rooms)))
    return {room: (index % columns, index // columns) for index, room in enumerate(parents)}


def grid_size(grid: Grid) -> tuple[int, int]:
    """Return how many columns and rows a grid has."""
    return 1 + max(column for column, _ in grid.values()), 1 + max(row for _, row in grid.values())


def _breadth_first_parents(rooms: tuple[str, ...], doors: tuple[Door, ...]) -> dict[str, str | None]:
    """Map each room to the room from which a breadth-first search first reaches it.

    The first room of each connected part of the home maps to None.
    """
    neighbours: dict[str, list[str]] = {room: [] for room in rooms}
    for door in doors:
        first, second = door.rooms
        neighbours[first].append(second)
        neighbours[second].append(first)
    parents: dict[str, str | None] = {}
    for root in rooms:
        if root in parents:
            continue
        parents[root] = None
        queue = [root]
        for room in queue:
            for neighbour in neighbours[room]:
                if neighbour not in parents:
                    parents[neighbour] = room
                    queue.append(neighbour)
    return parents


def _partial_grids(grid: Grid, waiting: list[tuple[str, str | None]]) -> Iterator[Grid]:
    """Yield this grid, and each grid that extends it by putting the waiting rooms beside their parents.

    `waiting` has a (room, parent) pair for each room not yet placed. A room with no parent may go beside any
    room.
    """
    yield grid
    if not waiting:
        return
    room, parent = waiting[0]
    anchors = [grid[parent]] if parent else list(grid.values())
    for column, row in anchors:
        for across, down in _DIRECTIONS:
            cell = column + across, row + down
            if cell not in grid.values():
                yield from _partial_grids(grid | {room: cell}, waiting[1:])


def _moved_to_corner(grid: Grid) -> Grid:
    left = min(column for column, _ in grid.values())
    top = min(row for _, row in grid.values())
    return {room: (column - left, row - top) for room, (column, row) in grid.items()}


def _cost(grid: Grid, doors: tuple[Door, ...]) -> float:
    columns, rows = grid_size(grid)
    bad_shape = abs(columns - rows - _IDEAL_EXTRA_COLUMNS)
    split_doors = [door for door in doors if math.dist(grid[door.rooms[0]], grid[door.rooms[1]]) > 1]
    return columns * rows + _COST_OF_BAD_SHAPE * bad_shape + _COST_OF_SPLIT_DOOR * len(split_doors)
