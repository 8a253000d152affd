"""Numbers a scenario's rooms, places and items, and packs them into the arrays that the rules read.

Packing runs at every reset, so rows are plain tuples here, for speed. Their values must be in the order of
the fields of the row classes in `arrays.py`.
"""

import zlib
from collections import Counter
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from ...core.data import packaged_text
from ...core.jit import Array
from . import rules
from .arrays import (
    BROKEN,
    NOTHING,
    OVERLOOKED,
    AboutRow,
    AgentRow,
    ConditionRow,
    Homes,
    ItemRow,
    PlacementRow,
    PlaceRow,
    RoomRow,
    Verb,
    Where,
    record_type,
)
from .scenario import Clarification, Condition, HouseholdScenario, Item, word_of
from .treatments import TreatmentTable

KIND_NUMBERS = 1024
_FIRST_HASHED_KIND = 512
Rows = list[tuple[int, ...]]

_ABOUT = record_type(AboutRow._fields)
_ROOM = record_type(RoomRow._fields)
_PLACE = record_type(PlaceRow._fields)
_ITEM = record_type(ItemRow._fields)
_CONDITION = record_type(ConditionRow._fields)
_AGENT = record_type(AgentRow._fields)
_PLACEMENT = record_type(PlacementRow._fields)


class Place(NamedTuple):
    """A receptacle, or one side of a door."""

    name: str
    kind: str
    room: str
    spot: str
    lid: str
    function: str | None = None
    leads_to: str = ""
    """For a door, the room beyond it."""


_place = lru_cache(maxsize=4096)(Place)  # Homes have many places in common.


def places_of(scenario: HouseholdScenario) -> list[Place]:
    """Return a scenario's places in the order of their numbers: room by room, receptacles before doors."""
    by_room: dict[str, list[Place]] = {room: [] for room in scenario.rooms}
    for receptacle in scenario.receptacles:
        name, room = receptacle.name, receptacle.room
        spot = receptacle.spot or name
        by_room[room].append(_place(name, receptacle.kind, room, spot, receptacle.lid, receptacle.function))
    for door in scenario.doors:
        lid = "closed" if door.closed else "open"
        for here, there in (door.rooms, door.rooms[::-1]):
            by_room[here].append(Place(door.name, "door", here, door.name, lid, leads_to=there))
    return [place for places in by_room.values() for place in places]


@cache
def known_kinds() -> dict[str, int]:
    """Return the number of each kind that kinds.txt lists."""
    lines = packaged_text(__package__, "kinds.txt").splitlines()
    words = [word for line in lines if not line.startswith("#") for word in line.split()]
    return {word: number for number, word in enumerate(words, 1)}


@lru_cache(maxsize=4096)
def kind_number(kind: str | None) -> int:
    """Return a kind's number in the tensor view. None is 0, and a user's kinds hash into the upper half."""
    if kind is None:
        return 0
    if kind in known_kinds():
        return known_kinds()[kind]
    return _FIRST_HASHED_KIND + zlib.crc32(kind.encode()) % (KIND_NUMBERS - _FIRST_HASHED_KIND)


class _Numbering:
    """The numbers of one scenario's rooms, places and spots."""

    def __init__(self, scenario: HouseholdScenario) -> None:
        self.places = places_of(scenario)
        self.room_numbers = {room: number for number, room in enumerate(scenario.rooms)}
        self.place_numbers = {place.name: number for number, place in enumerate(self.places)}
        first_at: dict[tuple[str, str], int] = {}
        self.spot_of = [
            first_at.setdefault((place.room, place.spot), number) for number, place in enumerate(self.places)
        ]
        """For each place, the number of its spot, which is the number of the first place there."""
        self.spot_numbers = {spot: number for (_, spot), number in first_at.items()}


def pack(scenario: HouseholdScenario, status: Array) -> Homes:
    """Return a scenario's start as a batch of one, and set the status's `progress`."""
    numbering = _Numbering(scenario)
    table = scenario.treatment_table
    places = numbering.places
    items, placements = _item_and_placement_rows(scenario, numbering)
    fits = _fits(scenario, places)
    state_bits = table.state_bits
    homes = Homes(
        about=np.array([_about_row(scenario, len(placements))], _ABOUT),
        rooms=_batch_of_one(_room_rows(scenario, places), _ROOM),
        places=_batch_of_one(_place_rows(scenario, numbering), _PLACE),
        items=_batch_of_one(items, _ITEM),
        fits=fits,
        goal=_batch_of_one([_condition_row(condition, table) for condition in scenario.goal], _CONDITION),
        agent=np.array([_agent_row(scenario, numbering)], _AGENT),
        closed=np.array([[place.lid == "closed" for place in places]]),
        states=np.array([[state_bits(item.states) for item in scenario.items]], np.int16),
        placements=_batch_of_one(placements, _PLACEMENT),
        taken_from=np.zeros(fits.shape, np.uint8),
        seen=np.zeros((1, len(places)), np.bool_),
    )
    if scenario.clarification and scenario.clarification.meant:
        _narrow_to_the_one_meant(homes, scenario, places, scenario.clarification)
    rules.begin(homes, status)
    return homes


def _narrow_to_the_one_meant(
    homes: Homes, scenario: HouseholdScenario, places: list[Place], clarification: Clarification
) -> None:
    """Let only one item or receptacle meet the unclear condition.

    The tensor view has no names. So each thing that fits gets a kind of its own, by which the goal tells it.
    """
    kind = getattr(scenario.goal[clarification.condition], clarification.about)
    rows = homes.items if clarification.about == "kind" else homes.places
    things: Sequence[Item | Place] = scenario.items if clarification.about == "kind" else places
    for number, thing in enumerate(things):
        if thing.kind == kind:
            rows["kind"][0, number] = kind_number(thing.name)
            if thing.name != clarification.meant:
                rows["wanted"][0, number] &= ~(1 << clarification.condition)
    homes.goal[clarification.about][0, clarification.condition] = kind_number(clarification.meant)


def _batch_of_one(rows: Rows, dtype: np.dtype[np.void]) -> Array:
    return np.fromiter(chain.from_iterable(rows), np.int16).view(dtype).reshape(1, -1)


def _about_row(scenario: HouseholdScenario, placement_count: int) -> AboutRow:
    return AboutRow(
        items=len(scenario.items),
        placements=placement_count,
        conditions=len(scenario.goal),
        nearby_goal=any(condition.nearby for condition in scenario.goal),
        reach_through=scenario.reach_through,
        tracks_taken=scenario.wording != "afield",
        has_help=scenario.wording != "alfworld-put",
        has_user=scenario.wording == "afield",
        has_overlooked=bool(scenario.overlooked),
        has_own_treatments=bool(scenario.treatments),
    )


def _agent_row(scenario: HouseholdScenario, numbering: _Numbering) -> tuple[int, ...]:
    start = scenario.start or scenario.rooms[0]
    if start in numbering.room_numbers:
        room = numbering.room_numbers[start]
        spot = NOTHING
    else:
        place = numbering.place_numbers[start]
        room = numbering.room_numbers[numbering.places[place].room]
        spot = numbering.spot_of[place]
    every_sticky_bit = (1 << len(scenario.sticky)) - 1
    untold = 0
    if scenario.clarification:
        columns = ConditionRow._fields
        cells_above = scenario.clarification.condition * len(columns)
        untold = 1 + cells_above + columns.index(scenario.clarification.about)
    return room, spot, NOTHING, every_sticky_bit, untold


def _room_rows(scenario: HouseholdScenario, places: list[Place]) -> Rows:
    place_counts = Counter([place.room for place in places])
    rows: Rows = []
    first = 0
    for room in scenario.rooms:
        end = first + place_counts[room]
        rows.append((kind_number(word_of(room)), first, end))
        first = end
    return rows


def _place_rows(scenario: HouseholdScenario, numbering: _Numbering) -> Rows:
    places, spot_of, room_numbers = numbering.places, numbering.spot_of, numbering.room_numbers
    door_sides = {(place.name, place.room): number for number, place in enumerate(places) if place.leads_to}
    faults = dict.fromkeys(scenario.broken, BROKEN)
    for position, name in enumerate(scenario.sticky):
        faults[name] = 1 << position
    appliances = _appliance_fields(scenario.treatment_table)
    conditions = _with_bits(scenario.goal)

    # The loop runs backwards, so that the next place at the same spot is already known for `next_here`.
    next_at_spot: dict[int, int] = {}
    rows: Rows = []
    for number in reversed(range(len(places))):
        name, kind, room, _, lid, function, leads_to = places[number]
        spot = spot_of[number]
        next_here = next_at_spot.get(spot, NOTHING)
        next_at_spot[spot] = number
        far_side = door_sides[name, leads_to] if leads_to else NOTHING
        wanted = 0
        for bit, condition in conditions:
            if condition.place in (None, kind) and (not condition.room or condition.room == word_of(room)):
                wanted |= bit
        openable = lid != "none"
        fault = faults.get(name, 0)
        row = kind_number(kind), room_numbers[room], spot, next_here, far_side, wanted, openable, fault
        rows.append(row + appliances[function])
    rows.reverse()
    return rows


@lru_cache(maxsize=256)
def _appliance_fields(table: TreatmentTable) -> dict[str | None, tuple[int, ...]]:
    """For each `function`, the last four fields of a `PlaceRow`."""
    fields: dict[str | None, tuple[int, ...]] = {None: (0, 0, 0, 0)}
    for verb, treatment in enumerate(table.treatments, Verb.TREAT.value):
        needs_trait = table.trait_bits((treatment.trait,))
        gives_state = table.state_bits((treatment.state,))
        fields[treatment.function] = verb, needs_trait, gives_state, table.state_bits(treatment.removes)
    return fields


def _with_bits(goal: Sequence[Condition]) -> list[tuple[int, Condition]]:
    """Return a (bit, condition) pair for each condition. The bit stands for it in the `wanted` fields."""
    return [(1 << position, condition) for position, condition in enumerate(goal)]


def _item_and_placement_rows(scenario: HouseholdScenario, numbering: _Numbering) -> tuple[Rows, Rows]:
    place_numbers, spot_of = numbering.place_numbers, numbering.spot_of
    trait_bits = scenario.treatment_table.trait_bits
    overlooked = set(scenario.overlooked)
    wanted: dict[str, int] = {}
    for bit, condition in _with_bits(scenario.goal):
        wanted[condition.kind] = wanted.get(condition.kind, 0) | bit

    items: Rows = []
    placements: Rows = []
    for number, item in enumerate(scenario.items):
        first = len(placements)
        lies_at = None if item.lies_at is None else [numbering.spot_numbers[name] for name in item.lies_at]
        for name in item.places:
            place = place_numbers[name]
            spot = spot_of[place]
            if lies_at is not None and spot not in lies_at:
                spot = NOTHING
            if item.name in overlooked:
                place = OVERLOOKED - place
            placements.append((number, place, spot))
        if lies_at:  # An ALFWorld item may lie at a spot without being in any receptacle there.
            covered = {spot for _, _, spot in placements[first:]}
            placements += [(number, NOTHING, spot) for spot in lies_at if spot not in covered]
        kind = item.kind
        items.append(
            (kind_number(kind), first, len(placements), wanted.get(kind, 0), trait_bits(item.traits))
        )
    return items, placements


def _condition_row(condition: Condition, table: TreatmentTable) -> tuple[int, ...]:
    if condition.held:
        where = Where.IN_HAND
    elif condition.nearby:
        where = Where.IN_PLACE_NEARBY
    elif condition.place or condition.room:
        where = Where.IN_PLACE
    else:
        where = Where.ANYWHERE
    kind, place, room = map(kind_number, (condition.kind, condition.place, condition.room))
    return kind, condition.count, table.state_bits(condition.states), where.value, place, room


def _fits(scenario: HouseholdScenario, places: list[Place]) -> Array:
    """Return `Homes.fits`. Each set of places is first built as a Python integer, with a bit per place."""
    places_of_kind: dict[str, int] = {}
    for number, place in enumerate(places):
        if not place.leads_to:
            places_of_kind[place.kind] = places_of_kind.get(place.kind, 0) | (1 << number)
    take_anything = sum(bits for kind, bits in places_of_kind.items() if kind not in scenario.accepts)
    taken_by = {item.kind: take_anything for item in scenario.items}
    for kind, bits in places_of_kind.items():
        for accepted in taken_by.keys() & scenario.accepts.get(kind, ()):
            taken_by[accepted] |= bits
    byte_count = (len(places) + 7) // 8
    rows = bytearray().join([taken_by[item.kind].to_bytes(byte_count, "little") for item in scenario.items])
    return np.frombuffer(rows, np.uint8).reshape(1, -1, byte_count).copy()
