"""Arranges a home's rooms on a grid for drawing, with each door's two rooms side by side if possible."""

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from .scenario import Door

Cell = tuple[int, int]
_SIDES = (1, 0), (0, 1), (-1, 0), (0, -1)
_MAX_TRIES = 3000


@lru_cache(maxsize=64)
def arrange(rooms: tuple[str, ...], doors: tuple[Door, ...]) -> dict[str, Cell]:
    """Each room's column and row."""
    parents: dict[str, str | None] = {}
    for root in rooms:
        queue = [] if root in parents else [root]
        parents.setdefault(root, None)
        for room in queue:
            for other in (b for door in doors for a, b in (door.rooms, door.rooms[::-1]) if a == room):
                if other not in parents:
                    parents[other] = room
                    queue.append(other)

    tries = islice(_placings({rooms[0]: (0, 0)}, list(parents.items())[1:]), _MAX_TRIES)
    whole = [_from_corner(cells) for cells in tries if len(cells) == len(rooms)]
    columns = math.ceil(math.sqrt(len(rooms)))
    in_rows = {room: (index % columns, index // columns) for index, room in enumerate(parents)}
    return min(whole, key=lambda cells: _ungainliness(cells, doors), default=in_rows)


def _placings(cells: dict[str, Cell], waiting: list[tuple[str, str | None]]) -> Iterator[dict[str, Cell]]:
    yield cells
    if waiting:
        room, parent = waiting[0]
        for x, y in [cells[parent]] if parent else cells.values():
            for across, down in _SIDES:
                if (x + across, y + down) not in cells.values():
                    yield from _placings(cells | {room: (x + across, y + down)}, waiting[1:])


def _from_corner(cells: dict[str, Cell]) -> dict[str, Cell]:
    left, top = map(min, zip(*cells.values(), strict=True))
    return {room: (x - left, y - top) for room, (x, y) in cells.items()}


def _ungainliness(cells: dict[str, Cell], doors: tuple[Door, ...]) -> float:
    columns, rows = (1 + max(values) for values in zip(*cells.values(), strict=True))
    astray = sum(math.dist(*map(cells.__getitem__, door.rooms)) > 1 for door in doors)
    return float(columns * rows + 1.5 * abs(columns - rows - 0.4) + 4 * astray)
