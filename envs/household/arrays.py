"""The arrays that the household's kernels work on, and the meaning of the numbers in them.

A *place* is a receptacle or one side of a door. A *spot* is where the agent stands. All the places of the
agent's spot are *at hand*, which means within reach. A *move* is a verb, a place and an item, each as a
number. A *treatment* is what an appliance does to an item, such as heating it.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from ...core.jit import Array, Records, inlined, slicer
from ..world import quick_copy
from .treatments import MAX_OWN_STATES, built_in_treatments

NOTHING = -1
"""Stands for "none" where the number of a place, spot or item is expected."""
HELD = -2
"""The place of the item in the agent's hand."""
OVERLOOKED = -3
"""An item that shows only once place `n` is examined has the place `OVERLOOKED - n`. See `true_place`."""
BROKEN = -1
"""The `fault` of a place that never works."""

Move = tuple[int, int, int]
"""A verb, a place and an item. For `SLICE`, the second number is the blade's item number, not a place."""

BUILT_IN_TREATMENTS = len(built_in_treatments())
MAX_TREATMENTS = BUILT_IN_TREATMENTS + MAX_OWN_STATES


class Verb(IntEnum):
    """What a move does. The order matters: the rules test ranges of verbs, such as `verb <= Verb.HELP`."""

    # These need nothing.
    LOOK = 0
    INVENTORY = 1
    ASK = 2
    HELP = 3
    # These need a place in the room.
    GO = 4
    ENTER = 5
    # These need a place at hand.
    OPEN = 6
    CLOSE = 7
    INSPECT = 8
    """Examine a place."""
    # These need a place at hand and an item.
    PUT = 9
    TREAT = 10
    """The first treatment. The `n`th of a home's `TreatmentTable` is the verb `TREAT + n`."""
    TAKE = TREAT + MAX_TREATMENTS
    # These need an item.
    USE = TAKE + 1
    SLICE = TAKE + 2
    EXAMINE = TAKE + 3
    UNKNOWN = TAKE + 4


FIRST_OWN_TREATMENT = Verb.TREAT.value + BUILT_IN_TREATMENTS
"""The verb of the first treatment that is not built in."""


class StateBit(IntEnum):
    """The item states that the rules know by name. The lower and higher bits are the treatments' states."""

    SLICED = 1 << BUILT_IN_TREATMENTS
    ON = 2 << BUILT_IN_TREATMENTS


class TraitBit(IntEnum):
    """The item traits that the rules know by name. The higher bits are the treatments' traits."""

    PORTABLE = 1
    SLICEABLE = 2
    SWITCHABLE = 4
    SHARP = 8
    HOLLOW = 16


class Where(IntEnum):
    """Where a condition wants its items."""

    ANYWHERE = 0
    IN_HAND = 1
    IN_PLACE = 2
    IN_PLACE_NEARBY = 3


# Each class below lists the fields of one array of records. All fields are int16. Kernels read them as
# attributes, and Python code names a row's values with, for example, `PlaceRow._make(row)`.


class AboutRow(NamedTuple):
    """A home's true sizes, which a batch's padding would hide, and flags for its optional rules."""

    items: int
    placements: int
    conditions: int
    nearby_goal: int
    """Whether some condition depends on where the agent stands."""
    reach_through: int
    """Whether `use` and `slice` work on items in closed receptacles, as in ALFWorld."""
    tracks_taken: int
    """Whether taking an item is recorded in `Homes.taken_from`."""
    has_help: int
    has_user: int
    """Whether there is a user to answer `ask`."""
    has_overlooked: int
    has_own_treatments: int


class RoomRow(NamedTuple):
    """A room. Its places are those from `first` up to `end`, receptacles before doors."""

    kind: int
    first: int
    end: int


class PlaceRow(NamedTuple):
    """A receptacle, or one side of a door."""

    kind: int
    room: int
    spot: int
    """The number of the place's spot, which is the number of the first place at that spot."""
    next_here: int
    """The next place of the same spot, or NOTHING."""
    far_side: int
    """For a door, the place that is its other side. For a receptacle, NOTHING."""
    wanted: int
    """A bit for each condition whose items may end up here."""
    openable: int
    fault: int
    """BROKEN, 0 for no fault, or a sticky place's bit in `AgentRow.sticking`.

    A sticky place fails the first time that the agent opens it, or takes, puts or treats an item there.
    """
    treatment: int
    """For an appliance, its treatment's verb. For other places, this and the next three fields are 0."""
    needs_trait: int
    gives_state: int
    removes_states: int


class ItemRow(NamedTuple):
    """An item. Its placements are those from `first` up to `end`."""

    kind: int
    first: int
    end: int
    wanted: int
    """A bit for each condition that asks for its kind."""
    traits: int


class ConditionRow(NamedTuple):
    """One of the goal's conditions, as the tensor view shows it. `place` and `room` are kinds."""

    kind: int
    amount: int
    states: int
    where: int
    place: int
    room: int


class AgentRow(NamedTuple):
    """The agent, and the surprises that it has yet to get past."""

    room: int
    spot: int
    held: int
    sticking: int
    """A bit for each sticky place that has not failed yet."""
    untold: int
    """Which cell of the goal's table a vague instruction left out, counted row by row from 1.

    It is 0 if nothing was left out, or once the agent has asked.
    """


class PlacementRow(NamedTuple):
    """Where an item is: it is in `place` (or HELD, or NOTHING), and can be sliced from `spot`.

    A generated item has one placement. An item in ALFWorld's games may have several, and taking the item from
    one place leaves its other placements as they are.
    """

    item: int
    place: int
    spot: int


def record_type(fields: tuple[str, ...]) -> np.dtype[np.void]:
    """Return the dtype of an array of records with these int16 fields."""
    return np.dtype([(field, np.int16) for field in fields])


# For reading one field of `homes.agent.item()` where naming the whole row would be too slow.
AGENT_ROOM = AgentRow._fields.index("room")
AGENT_SPOT = AgentRow._fields.index("spot")
AGENT_HELD = AgentRow._fields.index("held")


class Homes(NamedTuple):
    """A batch of homes. `home_in` gives one of them, as the same tuple without the batch axis."""

    about: Records
    """(batch,) of `AboutRow`."""
    rooms: Records
    """(batch, rooms) of `RoomRow`."""
    places: Records
    """(batch, places) of `PlaceRow`."""
    items: Records
    """(batch, items) of `ItemRow`."""
    fits: Array
    """(batch, items, places / 8) uint8: a bit for each place that accepts the item."""
    goal: Records
    """(batch, conditions) of `ConditionRow`."""
    # The fields above never change. Those below change during an episode.
    agent: Records
    """(batch,) of `AgentRow`."""
    closed: Array
    """(batch, places) bool."""
    states: Array
    """(batch, items) int16: a bit for each of the `TreatmentTable`'s states."""
    placements: Records
    """(batch, placements) of `PlacementRow`."""
    taken_from: Array
    """(batch, items, places / 8) uint8: a bit for each place that the item left, for ALFWorld's `look`."""
    seen: Array
    """(batch, places) bool: the receptacles whose contents the agent saw, and the doors that it passed."""


def blank_homes(rooms: int, places: int, items: int, conditions: int) -> Homes:
    """Return a batch of one, all zeros, with room for so many of each thing, and one placement an item."""
    place_bytes = (places + 7) // 8
    return Homes(
        about=np.zeros(1, record_type(AboutRow._fields)),
        rooms=np.zeros((1, rooms), record_type(RoomRow._fields)),
        places=np.zeros((1, places), record_type(PlaceRow._fields)),
        items=np.zeros((1, items), record_type(ItemRow._fields)),
        fits=np.zeros((1, items, place_bytes), np.uint8),
        goal=np.zeros((1, conditions), record_type(ConditionRow._fields)),
        agent=np.zeros(1, record_type(AgentRow._fields)),
        closed=np.zeros((1, places), np.bool_),
        states=np.zeros((1, items), np.int16),
        placements=np.zeros((1, items), record_type(PlacementRow._fields)),
        taken_from=np.zeros((1, items, place_bytes), np.uint8),
        seen=np.zeros((1, places), np.bool_),
    )


def trimmed(homes: Homes) -> Homes:
    """Return a copy of a batch of one without its padding, as `packing.pack` would have made it."""
    about = AboutRow._make(homes.about.item())
    room_ends = [end for end in homes.rooms["end"][0].tolist() if end]
    places = room_ends[-1]
    place_bytes = (places + 7) // 8
    return Homes(
        about=quick_copy(homes.about),
        rooms=quick_copy(homes.rooms[:, : len(room_ends)]),
        places=quick_copy(homes.places[:, :places]),
        items=quick_copy(homes.items[:, : about.items]),
        fits=quick_copy(homes.fits[:, : about.items, :place_bytes]),
        goal=quick_copy(homes.goal[:, : about.conditions]),
        agent=quick_copy(homes.agent),
        closed=quick_copy(homes.closed[:, :places]),
        states=quick_copy(homes.states[:, : about.items]),
        placements=quick_copy(homes.placements[:, : about.placements]),
        taken_from=quick_copy(homes.taken_from[:, : about.items, :place_bytes]),
        seen=quick_copy(homes.seen[:, :places]),
    )


def true_place(place: int) -> int:
    """Return the place that a placement's item is in, whether or not it is overlooked there."""
    return OVERLOOKED - place if place <= OVERLOOKED else place


@slicer
def home_in(homes: Homes, slot: int) -> Homes:
    """Return one slot's row of each array."""
    return Homes(
        homes.about[slot],
        homes.rooms[slot],
        homes.places[slot],
        homes.items[slot],
        homes.fits[slot],
        homes.goal[slot],
        homes.agent[slot],
        homes.closed[slot],
        homes.states[slot],
        homes.placements[slot],
        homes.taken_from[slot],
        homes.seen[slot],
    )


@inlined
def is_at_hand(home: Homes, place: int) -> bool:
    """Whether a place, which may be NOTHING, is at the agent's spot."""
    return bool(place >= 0 and home.places[place].spot == home.agent.spot)


@inlined
def is_door(home: Homes, place: int) -> bool:
    """Whether a place is one side of a door."""
    return bool(home.places[place].far_side >= 0)


@inlined
def has_bit(bits: int, position: int) -> bool:
    """Whether a number has the bit at this position set."""
    return (bits >> position) & 1 != 0


@inlined
def byte_and_mask(place: int) -> tuple[int, int]:
    """Where a place's bit is in a row of `fits` or `taken_from`, which pack eight places into a byte."""
    return place >> 3, 1 << (place & 7)
