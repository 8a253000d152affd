"""Guesses which room a piece of furniture is in. Rooms have no names, so each is known by its furniture."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache
from itertools import permutations

import numpy as np

from ...core.data import packaged
from ...core.jit import Array
from ...envs.navigation.cells import FURNITURE, UNKNOWN, kind_of
from ...envs.navigation.grid_map import GridMap
from ...envs.navigation.masks import next_to, room_labels
from ...envs.navigation.moves import Move
from ..reasoner import Association


@cache
def common_sense() -> Mapping[Association, float]:
    """Return the built-in priors: a count of 1 for each pair of kinds that share a room in the data file."""
    rooms = packaged(__package__, "room_priors.toml", dict[str, list[str]])
    return dict.fromkeys(_associations_in(rooms.values()), 1.0)


def associations_seen(grid_map: GridMap) -> list[Association]:
    """Return an association, such as ("fridge", "room with a stove"), for each pair seen in one room."""
    return _associations_in(_furniture_by_room(grid_map, room_labels(grid_map.cells)).values())


def walk_to_likely_room(
    kind: str, grid_map: GridMap, priors: Mapping[Association, float]
) -> list[Move] | None:
    """Return a walk to an unseen part of a room that is likely to have this kind of furniture.

    Failing that, the walk goes to an unseen cell outside the rooms where furniture was seen. Return None if
    there is neither, or if the priors say nothing of the kind.
    """
    if not any(sought == kind for sought, _ in priors):
        return None
    labels = room_labels(grid_map.cells)
    furniture_by_room = _furniture_by_room(grid_map, labels)
    likely_rooms = []
    for room, others in furniture_by_room.items():
        if any(priors.get(_association(kind, other)) for other in others):
            likely_rooms.append(room)

    unseen = grid_map.cells == UNKNOWN
    through_doors = replace(grid_map, opens_doors=True)
    walk = through_doors.walk_to_face(unseen & next_to(np.isin(labels, likely_rooms)))
    return walk or through_doors.walk_to_face(unseen & ~next_to(np.isin(labels, list(furniture_by_room))))


def _association(kind: str, other: str) -> Association:
    return kind, f"room with a {other}"


def _associations_in(rooms: Iterable[Iterable[str]]) -> list[Association]:
    return [_association(kind, other) for kinds in rooms for kind, other in permutations(sorted(kinds), 2)]


def _furniture_by_room(grid_map: GridMap, labels: Array) -> dict[int, set[str]]:
    """Return the kinds of furniture seen in each room, given each cell's room."""
    by_room: dict[int, set[str]] = {}
    for thing in grid_map.things.values():
        if thing.at and kind_of(thing.code) in FURNITURE:
            x, y = thing.at
            by_room.setdefault(labels.item(y, x), set()).add(kind_of(thing.code))
    return by_room
