"""Draws a home's rooms, doors and furniture, and then the items that lie about in it."""

from bisect import bisect
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from random import Random
from typing import TypeVar

from ...envs.household.scenario import Door, Item, Receptacle, layout_id, word_of
from ..generate import chance
from .catalogue import Catalogue, catalogue, held_out

_MOST_DOORS = 3
_CLOSED_DOORS = 0.6
MOST_FURNITURE = 56
"""In a room, which is as many as the tensor view has rows for."""

Choice = TypeVar("Choice")


@dataclass(frozen=True)
class Layout:
    id: str
    rooms: tuple[str, ...]
    doors: tuple[Door, ...]
    receptacles: tuple[Receptacle, ...]
    functions: frozenset[str | None]

    @property
    def unseen(self) -> bool:
        """Half of all layouts belong to the `environment` split, and to no other."""
        return int(self.id, 16) % 2 == 1


def pick(random: Random, choices: Sequence[Choice]) -> Choice:
    """`random.choice` at a third of its cost. Only `random()` itself is the same in every Python."""
    return choices[int(random.random() * len(choices))]


def pick_weighted(random: Random, choices: Sequence[Choice], weights: Sequence[float]) -> Choice:
    totals = list(accumulate(weights))
    return choices[bisect(totals, random.random() * totals[-1])]


@lru_cache(maxsize=2048)
def training_layout(preset: str | None, rooms: tuple[int, int], index: int) -> Layout:
    return draw_layout(chance("layout", index), preset, rooms, unseen=False)


def draw_layout(random: Random, preset: str | None, rooms: tuple[int, int], *, unseen: bool) -> Layout:
    kinds = _room_kinds(random, preset, pick(random, range(rooms[0], rooms[1] + 1)))
    while True:
        layout = _furnish(random, catalogue(preset), kinds, count_down=preset is not None)
        if layout and layout.unseen == unseen:
            return layout


def _room_kinds(random: Random, preset: str | None, count: int) -> list[str]:
    allowed = {kind: room for kind, room in catalogue(preset).rooms.items() if kind not in held_out(preset).rooms}
    chosen: Counter[str] = Counter()
    for _ in range(count):
        # A second bedroom is less likely than a first.
        weights = [room.weight * (chosen[kind] < room.most) / 4 ** chosen[kind] for kind, room in allowed.items()]
        chosen[pick_weighted(random, list(allowed), weights)] += 1
    return [kind for kind in allowed for _ in range(chosen[kind])]


def _furnish(random: Random, parts: Catalogue, kinds: list[str], *, count_down: bool) -> Layout | None:
    rooms = [f"{kind} {kinds[: index + 1].count(kind)}" for index, kind in enumerate(kinds)]
    doors: list[Door] = []
    for index, room in enumerate(rooms[1:], 1):
        free = [other for other in rooms[:index] if sum(other in door.rooms for door in doors) < _MOST_DOORS]
        fitting = [other for other in free if word_of(other) in parts.rooms[kinds[index]].opens_onto]
        doors.append(Door(f"door {index}", (pick(random, fitting or free), room), random.random() < _CLOSED_DOORS))

    receptacles: list[Receptacle] = []
    used: dict[str, int] = {}
    for room, room_kind in zip(rooms, kinds, strict=True):
        before = len(receptacles)
        for kind, counts in sorted(parts.rooms[room_kind].furniture.items()):
            first, about, spot = used.get(kind, 0), parts.receptacles[kind], None
            used[kind] = first + pick(random, counts)
            for number in range(first + 1, used[kind] + 1)[:: -1 if count_down else 1]:
                name, closed = f"{kind} {number}", random.random() < about.lid
                # Only closed receptacles share a spot, so that arriving shows nothing that the reply does not.
                shared = spot if closed and random.random() < about.crowded else None
                spot = (shared or name) if closed else None
                receptacles.append(_receptacle(name, room, "closed" if closed else "none", about.function, None, shared))
        if len(receptacles) - before > MOST_FURNITURE:
            return None
    functions = frozenset(receptacle.function for receptacle in receptacles)
    return Layout(layout_id(rooms, doors, receptacles), tuple(rooms), tuple(doors), tuple(receptacles), functions)


def draw_items(random: Random, layout: Layout, preset: str | None) -> dict[str, list[Item]]:
    """By kind, in the order in which replies list them."""
    parts = catalogue(preset)
    furniture: dict[str, dict[str, list[Receptacle]]] = {room: {} for room in layout.rooms}
    for receptacle in layout.receptacles:
        furniture[receptacle.room].setdefault(word_of(receptacle.name), []).append(receptacle)

    starts: dict[str, list[Receptacle]] = {}
    for room, standing in furniture.items():
        for kind, counts in parts.rooms[word_of(room)].items.items():
            if count := pick(random, counts):
                places = parts.items[kind].places
                groups = [standing[place] for place in places if place in standing]
                weights = [weight * len(standing[place]) for place, weight in places.items() if place in standing]
                for _ in range(count if any(weights) else 0):
                    starts.setdefault(kind, []).append(pick(random, pick_weighted(random, groups, weights)))

    items: dict[str, list[Item]] = {}
    for kind, receptacles in sorted(starts.items()):
        receptacles.sort(key=lambda _: random.random())  # Or an item's number would tell its room.
        traits = parts.items[kind].all_traits
        items[kind] = [
            _item(f"{kind} {number}", (place.name,), traits, ("cold",) * (place.function == "cools" and "coolable" in traits and not preset))
            for number, place in enumerate(receptacles, 1)
        ][:: -1 if preset else 1]
    return items


# Homes have many parts in common, and a part that was checked once need not be checked again.
_receptacle = lru_cache(maxsize=4096)(Receptacle)
_item = lru_cache(maxsize=16384)(Item)
