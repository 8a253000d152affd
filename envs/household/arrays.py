"""What the household's kernels work on: the arrays, and the meaning of the numbers in them."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from ...core.jit import Array, Records, inlined, slicer

NOTHING = -1
HELD = -2


class Verb(IntEnum):
    LOOK = 0
    INVENTORY = 1
    HELP = 2
    GO = 3
    ENTER = 4
    OPEN = 5
    CLOSE = 6
    INSPECT = 7
    """Examine a place."""
    PUT = 8
    HEAT = 9
    COOL = 10
    CLEAN = 11
    TAKE = 12
    USE = 13
    SLICE = 14
    EXAMINE = 15
    UNKNOWN = 16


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
ABOUT = _record("items placements conditions nearby_goal reach_through remembers has_help")
ROOM = _record("kind first end")
PLACE = _record("kind room spot next_here far_side wanted openable does")
ITEM = _record("kind first end wanted traits")
CONDITION = _record("kind place room count states where")
AGENT = _record("room spot held")
PLACEMENT = _record("item place spot")


class Homes(NamedTuple):
    about: Records
    rooms: Records
    """Each has the places from `first` to `end`."""
    places: Records
    """Receptacles, and doors once for each side. `does` is the verb that an appliance serves.

    A spot goes by the number of its first place, from which `next_here` leads through the others.
    """
    items: Records
    """Each has the placements from `first` to `end`."""
    fits: Array
    """A bit for each item and place."""
    goal: Records
    # What follows is state.
    agent: Records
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
