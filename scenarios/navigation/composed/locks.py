"""Sets a puzzle of locked doors. A key opens only one door, so the wrong order of doors is a dead end."""

from collections import Counter
from functools import cache
from random import Random
from typing import NamedTuple

from ....core.rng import pick, shuffled
from ....envs.navigation.cells import COLOURS
from ....envs.navigation.geometry import DIRECTIONS, HEADINGS
from ..layouts import Layout
from ..placement import NoRoom

_DRAWS = 15
_HARD_ENOUGH = 0.25
"""A puzzle is kept at once if greedy play solves it no more often than this."""
_LOCKS_PER_COLOUR = 2


class Doorway(NamedTuple):
    """A way between two rooms."""

    cell: int
    near_room: int
    """The room on the side of the start."""
    far_room: int
    wall: str
    """Which wall of the near room it is in, such as "north"."""


class LockPuzzle(NamedTuple):
    """Locks, and one key for each."""

    locks: dict[Doorway, str]
    """The colour of each locked door."""
    keys: list[tuple[str, int]]
    """Each key's colour and room."""


def doorways_from(layout: Layout, start_room: int) -> list[Doorway]:
    """Return a layout's doorways, each after those that lead to it. Its rooms form a tree."""
    doorways: list[Doorway] = []
    rooms = [start_room]
    for room in rooms:
        for cell in layout.doorways:
            for wall, (dx, dy) in zip(HEADINGS, DIRECTIONS, strict=True):
                step = dx + dy * layout.width
                near_room, far_room = layout.room_of.item(cell - step), layout.room_of.item(cell + step)
                if near_room == room and far_room not in rooms:
                    doorways.append(Doorway(cell, near_room, far_room, wall))
                    rooms.append(far_room)
    return doorways


def draw_puzzle(rng: Random, doorways: list[Doorway], start_room: int, lock_count: int) -> LockPuzzle:
    """Draw several puzzles in which every door can be opened, and return the one that most punishes greed.

    Raises:
        NoRoom: If there are too few doors, or words could not tell two locked ones apart.
    """
    if lock_count > len(doorways):
        raise NoRoom
    scored = []
    for _ in range(_DRAWS):
        puzzle = _draw_solvable(rng, doorways, start_room, lock_count)
        names = {(door.near_room, door.wall, colour) for door, colour in puzzle.locks.items()}
        if len(names) < lock_count:
            continue
        success = greedy_success(puzzle, doorways, start_room)
        if success <= _HARD_ENOUGH:
            return puzzle
        scored.append((success, puzzle))
    if not scored:
        raise NoRoom
    return min(scored, key=lambda pair: pair[0])[1]


def _draw_solvable(rng: Random, doorways: list[Doorway], start_room: int, lock_count: int) -> LockPuzzle:
    """Open the locks in a random order, and leave each one's key in a room that is within reach by then."""
    colours = shuffled(rng, COLOURS)[: max(1, lock_count // _LOCKS_PER_COLOUR)]
    locks = {door: pick(rng, colours) for door in shuffled(rng, doorways)[:lock_count]}
    shut = list(locks)
    keys = []
    while shut:
        rooms = _rooms_within_reach(doorways, start_room, frozenset(shut))
        door = pick(rng, [door for door in shut if door.near_room in rooms])
        latest_rooms = rooms[-2:]
        keys.append((locks[door], pick(rng, rooms + latest_rooms)))
        shut.remove(door)
    return LockPuzzle(locks, keys)


def _rooms_within_reach(doorways: list[Doorway], start_room: int, shut: frozenset[Doorway]) -> list[int]:
    rooms = [start_room]
    for door in doorways:
        if door.near_room in rooms and door not in shut:
            rooms.append(door.far_room)
    return rooms


def greedy_success(puzzle: LockPuzzle, doorways: list[Doorway], start_room: int) -> float:
    """Return the chance of opening every door, by always opening one with the most keys right behind it."""

    @cache
    def keys_in_hand(shut: frozenset[Doorway]) -> Counter[str]:
        rooms = _rooms_within_reach(doorways, start_room, shut)
        found = Counter(colour for colour, room in puzzle.keys if room in rooms)
        return found - Counter(colour for door, colour in puzzle.locks.items() if door not in shut)

    @cache
    def chance(shut: frozenset[Doorway]) -> float:
        if not shut:
            return 1
        rooms = _rooms_within_reach(doorways, start_room, shut)
        openable = [door for door in puzzle.locks if door in shut and door.near_room in rooms]
        outcomes = [shut - {door} for door in openable if keys_in_hand(shut)[puzzle.locks[door]]]
        if not outcomes:
            return 0
        most_keys = max(keys_in_hand(outcome).total() for outcome in outcomes)
        best = [outcome for outcome in outcomes if keys_in_hand(outcome).total() == most_keys]
        return sum(map(chance, best)) / len(best)

    return chance(frozenset(puzzle.locks))
