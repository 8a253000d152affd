"""The household's rules, as kernels: what is refused, and what a move does."""

from enum import IntEnum

import numpy as np

from ...core.jit import Array, hot_kernel, inlined, kernel
from ..world import Ending
from .arrays import BROKEN, HELD, NOTHING, OVERLOOKED, Has, Homes, Is, Verb, at_hand, one
from .goal import progress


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
        known = home.about.has_help if verb == Verb.HELP else verb != Verb.ASK or home.about.has_user
        return Refusal.NONE if known else Refusal.UNKNOWN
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
def _fails(home: Homes, verb: int, place: int) -> bool:
    """Whether a move that is not refused comes to nothing. No view tells of it beforehand."""
    if verb != Verb.OPEN and not Verb.PUT.value <= verb <= Verb.TAKE.value:
        return False
    faulty = home.places[place]
    if faulty.fault == BROKEN:
        return bool(verb == (faulty.does if faulty.does else Verb.OPEN.value))
    return bool(faulty.fault & home.agent.sticking)


@inlined
def _uncover(home: Homes, place: int) -> None:
    for index in range(0 if home.closed[place] else home.about.placements):
        if home.placements[index].place == OVERLOOKED - place:
            home.placements[index].place = place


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
    elif verb == Verb.ASK:
        home.agent.unsure = 0


@inlined
def play(home: Homes, status: np.record, verb: int, place: int, item: int) -> None:
    why = refusal(home, verb, place, item)
    if why == Refusal.NONE and _fails(home, verb, place):
        home.agent.sticking &= ~max(home.places[place].fault, 0)
    elif why == Refusal.NONE and verb == Verb.INSPECT and home.about.overlooks:
        _uncover(home, place)
        status.progress = progress(home)
    elif why == Refusal.NONE:
        _carry_out(home, verb, place, item)
        if (verb >= Verb.PUT and home.items[item].wanted) or home.about.nearby_goal:
            status.progress = progress(home)
    won = status.progress == 1
    status.refusal, status.reward, status.ending = (
        why.value,
        won,
        Ending.WON.value if won else Ending.NONE.value,
    )


@kernel
def begin(homes: Homes, status: Array) -> None:
    _look_around(one(homes, 0))
    status[0].progress = progress(one(homes, 0))


@hot_kernel
def step(homes: Homes, status: Array, verb: int, place: int, item: int) -> bool:
    """Make a move in a batch of one, and return whether a fault brought it to nothing."""
    home = one(homes, 0)
    failed = refusal(home, verb, place, item) == Refusal.NONE and _fails(home, verb, place)
    play(home, status[0], verb, place, item)
    return failed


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


@hot_kernel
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
