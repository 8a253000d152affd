"""What the household's kernels work on: the arrays, and the meaning of the numbers in them."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from ...core.jit import Array, Records, inlined, slicer

NOTHING = -1
HELD = -2
OVERLOOKED = -3
"""An item that is in a place, but shows only once that is examined, is in OVERLOOKED less its number."""
BROKEN = -1


class Verb(IntEnum):
    LOOK = 0
    INVENTORY = 1
    ASK = 2
    HELP = 3
    GO = 4
    ENTER = 5
    OPEN = 6
    CLOSE = 7
    INSPECT = 8
    """Examine a place."""
    PUT = 9
    HEAT = 10
    COOL = 11
    CLEAN = 12
    TAKE = 13
    USE = 14
    SLICE = 15
    EXAMINE = 16
    UNKNOWN = 17


class Is(IntEnum):
    """An item's states, as bits."""

    HOT = 1
    COLD = 2
    CLEAN = 4
    SLICED = 8
    ON = 16


class Has(IntEnum):
    """An item's traits, as bits."""

    PORTABLE = 1
    HEATABLE = 2
    COOLABLE = 4
    CLEANABLE = 8
    SLICEABLE = 16
    SWITCHABLE = 32
    SHARP = 64
    HOLLOW = 128


class Where(IntEnum):
    ANYWHERE = 0
    IN_HAND = 1
    IN_PLACE = 2
    IN_PLACE_NEARBY = 3


def _record(fields: str) -> np.dtype[np.void]:
    return np.dtype([(field, np.int16) for field in fields.split()])


# `wanted` has a bit for each of the goal's conditions that a place or item could serve.
ABOUT = _record("items placements conditions nearby_goal reach_through remembers has_help has_user overlooks")
ROOM = _record("kind first end")
PLACE = _record("kind room spot next_here far_side wanted openable does fault")
ITEM = _record("kind first end wanted traits")
CONDITION = _record("kind count states where place room")
AGENT = _record("room spot held sticking unsure")
PLACEMENT = _record("item place spot")


class Homes(NamedTuple):
    about: Records
    rooms: Records
    """Each has the places from `first` to `end`."""
    places: Records
    """Receptacles, and doors once for each side. `does` is the verb that an appliance serves.

    A spot goes by the number of its first place, from which `next_here` leads through the others.
    `fault` is BROKEN, or the bit of the agent's `sticking` that is set until the place has failed once.
    """
    items: Records
    """Each has the placements from `first` to `end`."""
    fits: Array
    """A bit for each item and place."""
    goal: Records
    # What follows is state.
    agent: Records
    """Until it asks, `unsure` is 1 more than the index of what it is not told in the flattened `goal`."""
    closed: Array
    states: Array
    placements: Records
    """An item is in `place` (or HELD, or in NOTHING) and can be sliced from `spot`. Ours have one placement.

    ALFWorld's may have several, which are taken one at a time, so their number never grows.
    """
    left: Array
    """A bit for each item and place that it was taken from. Only ALFWorld's `look` remembers."""
    seen: Array
    """The places whose contents the agent has seen, and the doors that it has passed."""


@slicer
def one(homes: Homes, slot: int) -> Homes:
    """A slot's row of each array."""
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
        homes.left[slot],
        homes.seen[slot],
    )


@inlined
def at_hand(home: Homes, place: int) -> bool:
    return bool(place >= 0 and home.places[place].spot == home.agent.spot)
