"""Draws a home's rooms, doors and furniture, and then the items that lie about in it."""

from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from random import Random
from typing import NamedTuple

import numpy as np

from ...core.rng import pick, pick_weighted, seeded_rng, shuffled
from ...envs.household.scenario import Door, Item, Receptacle, layout_id, word_of
from ..splits import is_unseen
from .catalogue import Catalogue, Counts, catalogue, held_out

_MAX_DOORS = 3
_CLOSED_DOORS = 0.6
MAX_FURNITURE = 56
"""In a room, which is as many as the tensor view has rows for."""


class Layout(NamedTuple):
    id: str
    rooms: tuple[str, ...]
    doors: tuple[Door, ...]
    receptacles: tuple[Receptacle, ...]
    functions: frozenset[str | None]


@lru_cache(maxsize=2048)
def training_layout(preset: str | None, rooms: tuple[int, int], index: int) -> Layout:
    random = seeded_rng("layout", index)
    return draw_layout(random, draw_rooms(random, preset, rooms), preset, unseen=False)


def draw_rooms(random: Random, preset: str | None, counts: tuple[int, int], aside: bool = False) -> list[str]:
    """Of the kinds that are trained on, or of those that are set aside."""
    allowed = {
        kind: room
        for kind, room in catalogue(preset).rooms.items()
        if (kind in held_out(preset).rooms) == aside
    }
    chosen = dict.fromkeys(allowed, 0)
    for _ in range(pick(random, range(counts[0], counts[1] + 1))):
        # A second bedroom is less likely than a first.
        weights = [
            room.weight * (chosen[kind] < room.most) / 4 ** chosen[kind] for kind, room in allowed.items()
        ]
        chosen[pick_weighted(random, list(allowed), weights)] += 1
    return [f"{kind} {number + 1}" for kind, count in chosen.items() for number in range(count)]


def draw_layout(random: Random, rooms: list[str], preset: str | None, *, unseen: bool) -> Layout:
    parts = catalogue(preset)
    while True:
        doors = _draw_doors(random, rooms, parts)
        furniture = {
            room: sorted(_draw_kinds(random, parts.rooms[word_of(room)].furniture)) for room in rooms
        }
        if (
            is_unseen(found := layout_id(furniture, doors)) == unseen
            and max(map(len, furniture.values())) <= MAX_FURNITURE
        ):
            break

    receptacles: list[Receptacle] = []
    used: dict[str, int] = {}
    for room, kinds in furniture.items():
        for kind, count in Counter(kinds).items():
            first, about = used.get(kind, 0), parts.receptacles[kind]
            spot: str | None = None
            used[kind] = first + count
            for number in range(first + 1, used[kind] + 1)[:: -1 if preset else 1]:
                name, closed = f"{kind} {number}", random.random() < about.lid
                # Only closed receptacles share a spot, so that nothing is in reach that was not shown.
                shared = spot if closed and random.random() < about.crowded else None
                spot = (shared or name) if closed else None
                receptacles.append(
                    _receptacle(name, room, "closed" if closed else "none", about.function, kind, shared)
                )
    functions = frozenset(parts.receptacles[kind].function for kind in used)
    return Layout(found, tuple(rooms), tuple(doors), tuple(receptacles), functions)


def _draw_doors(random: Random, rooms: list[str], parts: Catalogue) -> list[Door]:
    doors: list[Door] = []
    for index, room in enumerate(rooms[1:], 1):
        free = [other for other in rooms[:index] if sum(other in door.rooms for door in doors) < _MAX_DOORS]
        fitting = [other for other in free if word_of(other) in parts.rooms[word_of(room)].opens_onto]
        doors.append(
            Door(f"door {index}", (pick(random, fitting or free), room), random.random() < _CLOSED_DOORS)
        )
    return doors


def _draw_kinds(random: Random, counts: Counts) -> list[str]:
    kinds: list[str] = []
    draw = random.random
    for kind, choices in counts.items():
        if count := choices[int(draw() * len(choices))]:
            kinds += [kind] * count
    return kinds


def draw_starts(
    random: Random, layout: Layout, preset: str | None, stock: Mapping[str, list[str]] | None = None
) -> dict[str, tuple[str, ...]]:
    """For each kind of item, the receptacles that hold one. `stock` gives each room's kinds, if known."""
    parts, draw = catalogue(preset), random.random
    starts: dict[str, tuple[str, ...]] = {}
    for room in layout.rooms:
        standing = [receptacle for receptacle in layout.receptacles if receptacle.room == room]
        kinds = stock[room] if stock else _draw_kinds(random, parts.rooms[word_of(room)].items)
        totals = parts.weights(kinds, [receptacle.kind for receptacle in standing]).cumsum(axis=1)
        darts = np.array([draw() for _ in kinds]) * totals[:, -1]
        for kind, hit in zip(kinds, (totals <= darts[:, None]).sum(axis=1).tolist(), strict=True):
            if hit < len(standing):  # Or the room has nowhere for it.
                starts[kind] = *starts.get(kind, ()), standing[hit].name
    if len(layout.rooms) > 1:  # Or an item's number would tell its room.
        return {kind: tuple(shuffled(random, starts[kind])) for kind in sorted(starts)}
    return starts


def items_at(starts: Mapping[str, tuple[str, ...]], preset: str | None) -> dict[str, list[Item]]:
    """By kind, in the order in which replies list them."""
    return {kind: _of_kind(preset, kind, starts[kind]) for kind in sorted(starts)}


def _of_kind(preset: str | None, kind: str, places: tuple[str, ...]) -> list[Item]:
    if len(places) == 1:  # As most are.
        return [make_item(preset, kind, 1, places[0])]
    items = [make_item(preset, kind, number, place) for number, place in enumerate(places, 1)]
    return items[::-1] if preset else items


# Homes have many parts in common, and a part that was checked once need not be checked again.
_receptacle = lru_cache(maxsize=4096)(Receptacle)


@lru_cache(maxsize=32768)
def make_item(preset: str | None, kind: str, number: int, place: str) -> Item:
    parts = catalogue(preset)
    traits = parts.items[kind].all_traits
    chilled = not preset and "coolable" in traits and parts.receptacles[word_of(place)].function == "cools"
    return Item(f"{kind} {number}", (place,), traits, ("cold",) if chilled else ())
