"""Numbers a scenario's rooms, places and items, and packs them into the arrays that the rules read."""

import zlib
from collections import Counter
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from ...core.data import packaged_text
from ...core.jit import Array
from . import arrays, rules
from .arrays import BROKEN, NOTHING, OVERLOOKED, Has, Homes, Is, Verb, Where
from .scenario import Condition, HouseholdScenario, word_of

KIND_NUMBERS, _FIRST_SPARE = 1024, 512
_VERBS = {None: 0, "heats": Verb.HEAT.value, "cools": Verb.COOL.value, "cleans": Verb.CLEAN.value}
Rows = list[tuple[int, ...]]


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
        by_room[one.room].append(
            Place(one.name, one.kind, one.room, one.spot or one.name, one.lid, one.function)
        )
    for door in scenario.doors:
        for here, there in (door.rooms, door.rooms[::-1]):
            lid = "closed" if door.closed else "open"
            by_room[here].append(Place(door.name, "door", here, door.name, lid, leads_to=there))
    return [place for places in by_room.values() for place in places]


@cache
def known_kinds() -> dict[str, int]:
    lines = packaged_text(__package__, "kinds.txt").splitlines()
    words = [word for line in lines if not line.startswith("#") for word in line.split()]
    return {word: number for number, word in enumerate(words, 1)}


@lru_cache(maxsize=4096)
def kind_number(kind: str | None) -> int:
    """A kind's number in the tensor view. 0 is none, and a user's kinds are hashed into the upper half."""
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
    numbers = {place.name: number for number, place in enumerate(places)}
    spots: dict[tuple[str, str], int] = {}
    spot_of = [spots.setdefault((place.room, place.spot), number) for number, place in enumerate(places)]
    items, placements = _items(scenario, numbers, spot_of, {name: spot for (_, name), spot in spots.items()})

    bounds: Rows = []
    standing, end = Counter([place.room for place in places]), 0
    for room in rooms:
        first, end = end, end + standing[room]
        bounds.append((kind_number(word_of(room)), first, end))
    start = scenario.start or scenario.rooms[0]
    agent = (
        (rooms[start], NOTHING)
        if start in rooms
        else (rooms[places[numbers[start]].room], spot_of[numbers[start]])
    )
    counts = len(items), len(placements), len(goal)
    ours = scenario.wording == "afield"
    quirks = scenario.reach_through, not ours, scenario.wording != "alfworld-put", ours
    faults = dict.fromkeys(scenario.broken, BROKEN) | {name: 1 << n for n, name in enumerate(scenario.sticky)}
    sticking = (1 << len(scenario.sticky)) - 1
    fits = _fits(scenario, places)
    homes = Homes(
        about=np.array(
            [(*counts, any(part.nearby for part in goal), *quirks, bool(scenario.overlooked))], arrays.ABOUT
        ),
        rooms=_row(bounds, arrays.ROOM),
        places=_row(_places(places, rooms, spot_of, goal, faults), arrays.PLACE),
        items=_row(items, arrays.ITEM),
        fits=fits,
        goal=_row(list(map(_condition, goal)), arrays.CONDITION),
        agent=np.array([(*agent, NOTHING, sticking, _unsure(scenario))], arrays.AGENT),
        closed=np.array([[place.lid == "closed" for place in places]]),
        states=np.array([[bits(item.states) for item in scenario.items]], np.uint8),
        placements=_row(placements, arrays.PLACEMENT),
        left=np.zeros(fits.shape, np.uint8),
        seen=np.zeros((1, len(places)), np.bool_),
    )
    rules.begin(homes, status)
    return homes


def _places(
    places: list[Place],
    rooms: dict[str, int],
    spot_of: list[int],
    goal: Sequence[Condition],
    faults: dict[str, int],
) -> Rows:
    sides = {(place.name, place.room): number for number, place in enumerate(places) if place.leads_to}
    later: dict[int, int] = {}
    records: Rows = []
    for number in reversed(range(len(places))):
        name, kind, room, _, lid, function, leads_to = places[number]
        spot, wanted = spot_of[number], 0
        for bit, part in enumerate(goal):
            wanted |= (part.place in (None, kind) and (not part.room or part.room == word_of(room))) << bit
        links = later.get(spot, NOTHING), sides[name, leads_to] if leads_to else NOTHING
        records.append(
            (
                kind_number(kind),
                rooms[room],
                spot,
                *links,
                wanted,
                lid != "none",
                _VERBS[function],
                faults.get(name, 0),
            )
        )
        later[spot] = number
    return records[::-1]


def _items(
    scenario: HouseholdScenario, places: dict[str, int], spot_of: list[int], spots: dict[str, int]
) -> tuple[Rows, Rows]:
    wanted: dict[str, int] = {}
    for bit, part in enumerate(scenario.goal):
        wanted[part.kind] = wanted.get(part.kind, 0) | 1 << bit
    items: Rows = []
    placements: Rows = []
    overlooked = set(scenario.overlooked)
    for number, item in enumerate(scenario.items):
        first = len(placements)
        lies_at = None if item.lies_at is None else [spots[name] for name in item.lies_at]
        for name in item.places:
            spot = spot_of[places[name]]
            place = OVERLOOKED - places[name] if item.name in overlooked else places[name]
            placements.append((number, place, spot if lies_at is None or spot in lies_at else NOTHING))
        if lies_at:
            covered = {spot for _, _, spot in placements[first:]}
            placements += [(number, NOTHING, spot) for spot in lies_at if spot not in covered]
        items.append(
            (kind_number(item.kind), first, len(placements), wanted.get(item.kind, 0), bits(item.traits))
        )
    return items, placements


def _row(records: Rows, dtype: np.dtype[np.void]) -> Array:
    return np.fromiter(chain.from_iterable(records), np.int16).view(dtype).reshape(1, -1)


def _condition(part: Condition) -> tuple[int, ...]:
    where = Where.IN_PLACE if part.place or part.room else Where.ANYWHERE
    where = Where.IN_HAND if part.held else Where.IN_PLACE_NEARBY if part.nearby else where
    kind, place, room = map(kind_number, (part.kind, part.place, part.room))
    return kind, part.count, bits(part.states), where.value, place, room


def _unsure(scenario: HouseholdScenario) -> int:
    if (unsaid := scenario.clarification) is None:
        return 0
    columns = list(arrays.CONDITION.names or ())
    return 1 + unsaid.condition * len(columns) + columns.index(unsaid.about)


def _fits(scenario: HouseholdScenario, places: list[Place]) -> Array:
    of_kind: dict[str, int] = {}
    for number, place in enumerate(places):
        if not place.leads_to:
            of_kind[place.kind] = of_kind.get(place.kind, 0) | 1 << number
    anything = sum(mask for kind, mask in of_kind.items() if kind not in scenario.accepts)
    taken_by = {item.kind: anything for item in scenario.items}
    for kind, mask in of_kind.items():
        for accepted in taken_by.keys() & scenario.accepts.get(kind, ()):
            taken_by[accepted] |= mask
    width = (len(places) + 7) // 8
    rows = bytearray().join([taken_by[item.kind].to_bytes(width, "little") for item in scenario.items])
    return np.frombuffer(rows, np.uint8).reshape(1, -1, width).copy()
