"""Draws a home's layout: its rooms, doors and furniture."""

from collections import Counter
from functools import lru_cache
from random import Random
from typing import NamedTuple

from ...core.rng import pick, pick_weighted, seeded_rng
from ...envs.household.scenario import Door, Receptacle, layout_id, word_of
from ..splits import is_unseen
from .catalogue import HOME, Catalogue, Counts

MAX_FURNITURE = 56
"""The most receptacles in a room. The tensor view's `places` table has this many rows."""
_MAX_DOORS_A_ROOM = 3
_SHARE_OF_DOORS_CLOSED = 0.6
_REPEAT_PENALTY = 4
"""A kind of room becomes this many times less likely for each room of that kind that the home has."""
_MAX_FURNISHINGS = 100


class Layout(NamedTuple):
    """A home without its items."""

    id: str
    rooms: tuple[str, ...]
    doors: tuple[Door, ...]
    receptacles: tuple[Receptacle, ...]
    functions: frozenset[str | None]
    """The functions of the home's appliances, such as "heats"."""


@lru_cache(maxsize=2048)
def training_layout(catalogue: Catalogue, room_counts: tuple[int, int], index: int) -> Layout | None:
    """Return the `index`th of the layouts that `train` and `validation` draw on, whatever their seed."""
    rng = seeded_rng("layout", index)
    rooms = draw_rooms(rng, catalogue, room_counts, HOME)
    return draw_layout(rng, catalogue, rooms, unseen=False)


def draw_rooms(rng: Random, catalogue: Catalogue, room_counts: tuple[int, int], domain: str) -> list[str]:
    """Return the names of some rooms of a domain. `room_counts` is the fewest and the most."""
    kinds = catalogue.rooms_by_domain[domain]
    min_rooms, max_rooms = room_counts
    chosen = dict.fromkeys(kinds, 0)
    for _ in range(pick(rng, range(min_rooms, max_rooms + 1))):
        weights = [
            room.weight / _REPEAT_PENALTY ** chosen[kind] if chosen[kind] < room.max_count else 0
            for kind, room in kinds.items()
        ]
        chosen[pick_weighted(rng, list(kinds), weights)] += 1
    return [f"{kind} {number}" for kind, count in chosen.items() for number in range(1, count + 1)]


def draw_layout(rng: Random, catalogue: Catalogue, rooms: list[str], *, unseen: bool) -> Layout | None:
    """Join and furnish these rooms, for the `environment` split if `unseen`, or else for the others.

    A layout's id decides which of the two it is for. Returns None if no draw gives a suitable layout, as can
    happen when a user's room can be furnished in only one way.
    """
    for _ in range(_MAX_FURNISHINGS):
        doors = _draw_doors(rng, catalogue, rooms)
        furniture = {
            room: sorted(draw_kinds(rng, catalogue.rooms[word_of(room)].furniture)) for room in rooms
        }
        drawn_id = layout_id(furniture, doors)
        if is_unseen(drawn_id) == unseen and max(map(len, furniture.values())) <= MAX_FURNITURE:
            receptacles = _draw_receptacles(rng, catalogue, furniture)
            functions = frozenset([receptacle.function for receptacle in receptacles])
            return Layout(drawn_id, tuple(rooms), tuple(doors), tuple(receptacles), functions)
    return None


def _draw_doors(rng: Random, catalogue: Catalogue, rooms: list[str]) -> list[Door]:
    """Join each room to an earlier one, so that the doors form a tree."""
    doors: list[Door] = []
    door_counts = dict.fromkeys(rooms, 0)
    for index, room in enumerate(rooms[1:], 1):
        free = [earlier for earlier in rooms[:index] if door_counts[earlier] < _MAX_DOORS_A_ROOM]
        opens_onto = catalogue.rooms[word_of(room)].opens_onto
        preferred = [earlier for earlier in free if word_of(earlier) in opens_onto]
        neighbour = pick(rng, preferred or free)
        doors.append(Door(f"door {index}", (neighbour, room), rng.random() < _SHARE_OF_DOORS_CLOSED))
        door_counts[neighbour] += 1
        door_counts[room] += 1
    return doors


def draw_kinds(rng: Random, counts: Counts) -> list[str]:
    """Return the kinds of furniture or item in one room, each as many times as the room has it."""
    kinds: list[str] = []
    random = rng.random
    for kind, choices in counts.items():
        count = choices[int(random() * len(choices))]  # This is `pick`, inlined for speed.
        if count:
            kinds += [kind] * count
    return kinds


# Homes have many receptacles in common, and one that was checked once need not be checked again.
_make_receptacle = lru_cache(maxsize=4096)(Receptacle)


def _draw_receptacles(rng: Random, catalogue: Catalogue, furniture: dict[str, list[str]]) -> list[Receptacle]:
    """Number each room's furniture, and draw its lids and spots."""
    receptacles: list[Receptacle] = []
    last_numbers: dict[str, int] = {}
    for room, kinds in furniture.items():
        for kind, count in Counter(kinds).items():
            about = catalogue.receptacles[kind]
            first = last_numbers.get(kind, 0) + 1
            numbers = range(first, first + count)
            last_numbers[kind] = numbers[-1]
            if catalogue.preset:  # ALFWorld lists receptacles from the highest number down.
                numbers = numbers[::-1]
            # Only closed receptacles share a spot, so that nothing is in reach that was not shown.
            previous_spot: str | None = None
            for number in numbers:
                name = f"{kind} {number}"
                if rng.random() < about.lid:
                    lid = "closed"
                    spot = previous_spot if rng.random() < about.crowded else None
                    previous_spot = spot or name
                else:
                    lid = "none"
                    spot = previous_spot = None
                receptacles.append(_make_receptacle(name, room, lid, about.function, kind, spot))
    return receptacles
