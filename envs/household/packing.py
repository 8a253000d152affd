"""Numbers a scenario's rooms, places and items, and packs them into the arrays that the rules read."""

import zlib
from collections.abc import Iterable
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from ...core.jit import Array
from . import rules
from .rules import NOTHING, Has, Homes, Is, Verb, Where
from .scenario import Condition, HouseholdScenario, kind_of, word_of

KIND_NUMBERS, _FIRST_SPARE = 1024, 512
_VERBS = {None: 0, "heats": Verb.HEAT.value, "cools": Verb.COOL.value, "cleans": Verb.CLEAN.value}


class Place(NamedTuple):
    """A receptacle, or one side of a door."""

    name: str
    kind: str
    room: str
    spot: str
    lid: str
    function: str | None = None
    leads_to: str = ""


def places_of(scenario: HouseholdScenario) -> list[Place]:
    """In the order of their numbers: room by room, receptacles before doors."""
    by_room: dict[str, list[Place]] = {room: [] for room in scenario.rooms}
    for one in scenario.receptacles:
        by_room[one.room].append(Place(one.name, kind_of(one), one.room, one.spot or one.name, one.lid, one.function))
    for door in scenario.doors:
        for here, there in (door.rooms, door.rooms[::-1]):
            lid = "closed" if door.closed else "open"
            by_room[here].append(Place(door.name, "door", here, door.name, lid, leads_to=there))
    return [place for places in by_room.values() for place in places]


@cache
def known_kinds() -> dict[str, int]:
    lines = files(__package__).joinpath("kinds.txt").read_text().splitlines()
    words = [word for line in lines if not line.startswith("#") for word in line.split()]
    return {word: number for number, word in enumerate(words, 1)}


@lru_cache(maxsize=4096)
def kind_number(kind: str | None) -> int:
    """A kind's number in the tensor view. 0 is none, and a user's own kinds are hashed into the upper half."""
    if kind is None:
        return 0
    return known_kinds().get(kind) or _FIRST_SPARE + zlib.crc32(kind.encode()) % (KIND_NUMBERS - _FIRST_SPARE)


@lru_cache(maxsize=1024)
def bits(names: tuple[str, ...]) -> int:
    """States or traits as a number."""
    return sum({**Is.__members__, **Has.__members__}[name.upper()] for name in set(names))


def pack(scenario: HouseholdScenario, status: Array) -> Homes:
    places, goal = places_of(scenario), scenario.goal
    rooms = {room: number for number, room in enumerate(scenario.rooms)}
    numbers = {(place.room, place.name): number for number, place in enumerate(places)}
    receptacles = {place.name: number for number, place in enumerate(places) if not place.leads_to}
    spots: dict[tuple[str, str], int] = {}
    spot_of = [spots.setdefault((place.room, place.spot), len(spots)) for place in places]
    spot_named = {name: number for (_, name), number in spots.items()}

    items, placements = [], []
    for number, item in enumerate(scenario.items):
        inside = [receptacles[name] for name in item.places]
        near = [spot_of[place] for place in inside]
        lies_at = near if item.lies_at is None else [spot_named[name] for name in item.lies_at]
        first, kind = len(placements), kind_of(item)
        placements += [(number, place, spot_of[place] if spot_of[place] in lies_at else NOTHING) for place in inside]
        placements += [(number, NOTHING, spot) for spot in lies_at if spot not in near]
        wanted = sum([1 << part for part, condition in enumerate(goal) if condition.kind == kind])
        items.append((kind_number(kind), first, len(placements), wanted, bits(item.traits)))

    ends = {place.room: number + 1 for number, place in enumerate(places)}
    firsts = {place.room: number for number, place in reversed(list(enumerate(places)))}
    start = receptacles.get(scenario.start or "")
    room = places[start].room if start is not None else scenario.start or scenario.rooms[0]
    strict = scenario.wording != "afield"
    about = (len(items), len(placements), len(goal), scenario.reach_through, strict, scenario.wording != "alfworld-put")
    fits = _fits(scenario, places)
    homes = Homes(
        about=np.array([about], rules.ABOUT),
        rooms=_row([(kind_number(word_of(r)), firsts.get(r, 0), ends.get(r, 0)) for r in rooms], rules.ROOM),
        places=_row(
            [
                (
                    kind_number(place.kind),
                    rooms[place.room],
                    spot,
                    numbers[place.leads_to, place.name] if place.leads_to else NOTHING,
                    sum([1 << part for part, condition in enumerate(goal) if _serves(place, condition)]),
                    place.lid != "none",
                    _VERBS[place.function],
                )
                for place, spot in zip(places, spot_of, strict=True)
            ],
            rules.PLACE,
        ),
        items=_row(items, rules.ITEM),
        fits=fits,
        goal=_row(map(_condition, goal), rules.CONDITION),
        agent=np.array([(rooms[room], NOTHING if start is None else spot_of[start], NOTHING)], rules.AGENT),
        closed=np.array([[place.lid == "closed" for place in places]]),
        states=np.array([[bits(item.states) for item in scenario.items]], np.uint8),
        placements=_row(placements, rules.PLACEMENT),
        left=np.zeros_like(fits),
        seen=np.zeros((1, len(places)), np.bool_),
    )
    rules.begin(homes, status)
    return homes


def _row(records: Iterable[tuple[int, ...]], dtype: np.dtype[np.void]) -> Array:
    return np.array([list(records)], dtype)


def _serves(place: Place, condition: Condition) -> bool:
    return condition.place in (None, place.kind) and condition.room in (None, word_of(place.room))


def _condition(part: Condition) -> tuple[int, ...]:
    where = Where.IN_PLACE if part.place or part.room else Where.ANYWHERE
    where = Where.IN_HAND if part.held else Where.IN_PLACE_NEARBY if part.nearby else where
    kinds = map(kind_number, (part.kind, part.place, part.room))
    return (*kinds, part.count, bits(part.states), where.value)


def _fits(scenario: HouseholdScenario, places: list[Place]) -> Array:
    of_kind: dict[str, int] = {}
    for number, place in enumerate(places):
        if not place.leads_to:
            of_kind[place.kind] = of_kind.get(place.kind, 0) | 1 << number
    anything = sum(mask for kind, mask in of_kind.items() if kind not in scenario.accepts)
    taken_by = dict.fromkeys(map(kind_of, scenario.items), anything)
    for kind, mask in of_kind.items():
        for accepted in taken_by.keys() & scenario.accepts.get(kind, ()):
            taken_by[accepted] |= mask
    width = (len(places) + 7) // 8
    rows = bytearray().join([taken_by[kind_of(item)].to_bytes(width, "little") for item in scenario.items])
    return np.frombuffer(rows, np.uint8).reshape(1, -1, width).copy()
