"""The household's rules, as kernels: what is refused, what a move does, and how near the goal is."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from ...core.jit import Array, Records, inlined, kernel, slicer
from ..world import Ending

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


class Refusal(IntEnum):
    NONE = 0
    UNKNOWN = 1
    ALREADY_THERE = 2
    NOT_THERE = 3
    NOT_A_DOOR = 4
    DOES_NOT_OPEN = 5
    ALREADY_OPEN = 6
    ALREADY_CLOSED = 7
    CLOSED = 8
    UNSEEN = 9
    NOT_INSIDE = 10
    HANDS_FULL = 11
    FIXED = 12
    NOT_HELD = 13
    DOES_NOT_FIT = 14
    WRONG_APPLIANCE = 15
    UNSUITED = 16
    NO_BLADE = 17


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


@inlined
def _placement(home: Homes, item: int, place: int) -> int:
    for index in range(home.items[item].first, home.items[item].end):
        if home.placements[index].place == place:
            return index
    return NOTHING


@inlined
def _within_reach(home: Homes, item: int, verb: int) -> bool:
    through = home.about.reach_through != 0
    for index in range(home.items[item].first, home.items[item].end):
        placement = home.placements[index]
        if through and verb == Verb.SLICE:
            if placement.spot >= 0 and placement.spot == home.agent.spot:
                return True
        elif at_hand(home, placement.place) and (through or not home.closed[placement.place]):
            return True
    return False


@inlined
def refusal(home: Homes, verb: int, place: int, item: int) -> Refusal:
    """Why a move would do nothing. Its place is in the agent's room, and an item not in view may be NOTHING.

    What can be seen from afar is checked first, so that no reason tells of anything hidden.
    """
    if verb <= Verb.HELP:
        return Refusal.NONE if verb != Verb.HELP or home.about.has_help else Refusal.UNKNOWN
    if verb == Verb.GO:
        return Refusal.ALREADY_THERE if at_hand(home, place) else Refusal.NONE
    if verb == Verb.ENTER:
        if home.places[place].far_side < 0:
            return Refusal.NOT_A_DOOR
        return Refusal.CLOSED if home.closed[place] else Refusal.NONE
    if verb <= Verb.TAKE and not at_hand(home, place):
        return Refusal.NOT_THERE
    if verb <= Verb.INSPECT:
        return _refuse_opening(home, verb, place)
    if verb <= Verb.CLEAN:
        return _refuse_handling(home, verb, place, item)
    if verb == Verb.TAKE:
        return _refuse_taking(home, place, item)
    if verb <= Verb.SLICE:
        return _refuse_touching(home, verb, item)
    if verb == Verb.EXAMINE:
        return Refusal.NONE if item >= 0 and item == home.agent.held else Refusal.NOT_HELD
    return Refusal.UNKNOWN


@inlined
def _refuse_opening(home: Homes, verb: int, place: int) -> Refusal:
    if verb == Verb.INSPECT:
        return Refusal.NONE
    if not home.places[place].openable:
        return Refusal.DOES_NOT_OPEN
    if verb == Verb.OPEN:
        return Refusal.NONE if home.closed[place] else Refusal.ALREADY_OPEN
    return Refusal.ALREADY_CLOSED if home.closed[place] else Refusal.NONE


@inlined
def _refuse_handling(home: Homes, verb: int, place: int, item: int) -> Refusal:
    if item < 0 or item != home.agent.held:
        return Refusal.NOT_HELD
    if verb == Verb.PUT:
        if home.closed[place]:
            return Refusal.CLOSED
        return Refusal.NONE if home.fits[item, place >> 3] >> (place & 7) & 1 else Refusal.DOES_NOT_FIT
    if home.places[place].does != verb:
        return Refusal.WRONG_APPLIANCE
    trait = Has.HEATABLE if verb == Verb.HEAT else Has.COOLABLE if verb == Verb.COOL else Has.CLEANABLE
    return Refusal.NONE if home.items[item].traits & trait.value else Refusal.UNSUITED


@inlined
def _refuse_taking(home: Homes, place: int, item: int) -> Refusal:
    if home.closed[place]:
        return Refusal.CLOSED
    if item < 0 or _placement(home, item, place) < 0:
        return Refusal.NOT_INSIDE
    if not home.items[item].traits & Has.PORTABLE.value:
        return Refusal.FIXED
    return Refusal.HANDS_FULL if home.agent.held >= 0 else Refusal.NONE


@inlined
def _refuse_touching(home: Homes, verb: int, item: int) -> Refusal:
    held = home.agent.held
    if item < 0:
        return Refusal.UNSEEN
    trait = Has.SWITCHABLE if verb == Verb.USE else Has.SLICEABLE
    if not home.items[item].traits & trait.value:
        return Refusal.UNSUITED
    if verb == Verb.SLICE and (held < 0 or not home.items[held].traits & Has.SHARP.value):
        return Refusal.NO_BLADE
    if _within_reach(home, item, verb):
        return Refusal.NONE
    return Refusal.HANDS_FULL if item == held else Refusal.UNSEEN


@inlined
def _look_around(home: Homes) -> None:
    place = home.agent.spot
    while place >= 0:
        home.seen[place] |= not home.closed[place] and home.places[place].far_side < 0
        place = home.places[place].next_here


@inlined
def _take(home: Homes, place: int, item: int) -> None:
    for index in range(home.items[item].first, home.items[item].end):
        placement = home.placements[index]
        if placement.spot == home.agent.spot:
            placement.spot = NOTHING
        if placement.place == place:
            placement.place = HELD
    home.agent.held = item
    if home.about.remembers:
        home.left[item, place >> 3] |= 1 << (place & 7)


@inlined
def _put(home: Homes, place: int, item: int) -> None:
    placement = home.placements[_placement(home, item, HELD)]
    placement.place = place if _placement(home, item, place) < 0 else NOTHING
    placement.spot = home.agent.spot
    home.agent.held = NOTHING
    home.left[item, place >> 3] &= ~(1 << (place & 7))


@inlined
def _carry_out(home: Homes, verb: int, place: int, item: int) -> None:
    if verb == Verb.GO:
        home.agent.spot = home.places[place].spot
        _look_around(home)
    elif verb == Verb.ENTER:
        far_side = home.places[place].far_side
        home.agent.room, home.agent.spot = home.places[far_side].room, NOTHING
        home.seen[place] = home.seen[far_side] = True
    elif verb == Verb.OPEN or verb == Verb.CLOSE:
        home.closed[place] = verb == Verb.CLOSE
        if home.places[place].far_side >= 0:
            home.closed[home.places[place].far_side] = verb == Verb.CLOSE
        _look_around(home)
    elif verb == Verb.TAKE:
        _take(home, place, item)
    elif verb == Verb.PUT:
        _put(home, place, item)
    elif verb == Verb.HEAT:
        home.states[item] = home.states[item] & ~Is.COLD.value | Is.HOT.value
    elif verb == Verb.COOL:
        home.states[item] = home.states[item] & ~Is.HOT.value | Is.COLD.value
    elif verb == Verb.CLEAN:
        home.states[item] |= Is.CLEAN.value
    elif verb == Verb.SLICE:
        home.states[item] |= Is.SLICED.value
    elif verb == Verb.USE:
        home.states[item] |= Is.ON.value


@inlined
def _ready(home: Homes, item: int, part: int) -> bool:
    """Whether an item has the kind and states that a condition asks for."""
    states = home.goal[part].states
    return bool(home.items[item].wanted >> part & 1 and home.states[item] & states == states)


@inlined
def _gathered(home: Homes, place: int, part: int) -> int:
    """How many ready items a place holds, if it is one that the condition asks for."""
    if place < 0 or not home.places[place].wanted >> part & 1:
        return 0
    if home.goal[part].where == Where.IN_PLACE_NEARBY and not at_hand(home, place):
        return 0
    count = 0
    for index in range(home.about.placements):
        count += home.placements[index].place == place and _ready(home, home.placements[index].item, part)
    return count


@inlined
def _milestones(home: Homes, part: int) -> tuple[int, int]:
    """How many of a condition's milestones are met, and how many it has.

    Each item asked for has one for each state, one for being picked up if it must go somewhere, and a last
    one for being as asked.
    """
    condition = home.goal[part]
    done = carried = 0
    for item in range(home.about.items):
        if not home.items[item].wanted >> part & 1:
            continue
        carried |= item == home.agent.held
        if not _ready(home, item, part):
            continue
        if condition.where == Where.ANYWHERE:
            done += 1
        elif condition.where == Where.IN_HAND:
            done += item == home.agent.held
        else:
            for index in range(home.items[item].first, home.items[item].end):
                done = max(done, _gathered(home, home.placements[index].place, part))
    met, total = min(done, condition.count), condition.count
    if condition.where == Where.IN_PLACE:
        met, total = met + min(done + carried, condition.count), total + condition.count
    states = condition.states
    while states:
        state, having = states & -states, 0
        for item in range(home.about.items):
            having += home.items[item].wanted >> part & 1 and home.states[item] & state != 0
        met, total, states = met + min(having, condition.count), total + condition.count, states - state
    return met, total


@inlined
def _progress(home: Homes) -> float:
    met = total = 0
    for part in range(home.about.conditions):
        more_met, more = _milestones(home, part)
        met, total = met + more_met, total + more
    return met / total


@inlined
def play(home: Homes, status: np.record, verb: int, place: int, item: int) -> None:
    why = refusal(home, verb, place, item)
    if why == Refusal.NONE:
        _carry_out(home, verb, place, item)
        if verb >= Verb.PUT or home.about.nearby_goal:
            status.progress = _progress(home)
    won = status.progress == 1
    status.refusal, status.reward, status.ending = (
        why.value,
        won,
        Ending.WON.value if won else Ending.NONE.value,
    )


@kernel
def begin(homes: Homes, status: Array) -> None:
    _look_around(one(homes, 0))
    status[0].progress = _progress(one(homes, 0))


@kernel
def step(homes: Homes, status: Array, verb: int, place: int, item: int) -> int:
    """Make a move in a batch of one, and return its refusal."""
    play(one(homes, 0), status[0], verb, place, item)
    return int(status[0].refusal)


@kernel
def check(homes: Homes, verb: int, place: int, item: int) -> int:
    return refusal(one(homes, 0), verb, place, item).value


@kernel
def inside(placements: Array, place: int, found: Array) -> int:
    """List the items in a place, for a batch of one. Return their number."""
    count = 0
    for index in range(placements.shape[1]):
        if placements[0, index].place == place:
            found[count] = placements[0, index].item
            count += 1
    return count


@inlined
def _offer(home: Homes, verb: int, place: int, item: int, found: Array, count: int) -> int:
    found[count] = verb | (place + 1) << 8 | (item + 1) << 24
    return count + (refusal(home, verb, place, item) == Refusal.NONE)


def decode(code: int) -> tuple[int, int, int]:
    return code & 0xFF, (code >> 8 & 0xFFFF) - 1, (code >> 24) - 1


@kernel
def legal(homes: Homes, found: Array) -> int:
    """List the moves of a batch of one that would not be refused, as codes to `decode`. Return their number.

    A slice has its knife where the place would be, so that each code has one spelling.
    """
    home, count = one(homes, 0), 0
    for verb in range(Verb.LOOK.value, Verb.GO.value):
        count = _offer(home, verb, NOTHING, NOTHING, found, count)
    room = home.rooms[home.agent.room]
    for place in range(room.first, room.end):
        for verb in range(Verb.GO.value, Verb.TAKE.value if at_hand(home, place) else Verb.OPEN.value):
            count = _offer(home, verb, place, home.agent.held if verb >= Verb.PUT else NOTHING, found, count)
    for index in range(home.about.placements):
        placement = home.placements[index]
        count = _offer(home, Verb.TAKE.value, placement.place, placement.item, found, count)
    for item in range(home.about.items):
        for verb in range(Verb.USE.value, Verb.UNKNOWN.value):
            count = _offer(home, verb, home.agent.held if verb == Verb.SLICE else NOTHING, item, found, count)
    return count
