"""The household's rules, as kernels: which moves are refused, and what the others do."""

from enum import IntEnum

import numpy as np

from ...core.jit import Array, hot_kernel, inlined, inlined_or_python, kernel
from ..world import Ending
from .arrays import (
    BROKEN,
    HELD,
    NOTHING,
    OVERLOOKED,
    Homes,
    Move,
    StateBit,
    TraitBit,
    Verb,
    byte_and_mask,
    home_in,
    is_at_hand,
    is_door,
)
from .goal import progress
from .scenario import MAX_DOORS, MAX_ITEMS, MAX_PLACES_AN_ITEM, MAX_RECEPTACLES

_PLAIN_VERBS, _PLACE_VERBS, _ITEM_VERBS = 4, 6, 3
MAX_LEGAL_MOVES = (
    _PLAIN_VERBS
    + _PLACE_VERBS * (MAX_RECEPTACLES + MAX_DOORS)
    + (_ITEM_VERBS + MAX_PLACES_AN_ITEM) * MAX_ITEMS
)
"""The most codes that `list_legal_moves` writes for any home."""


class Refusal(IntEnum):
    """Why a move does nothing. A wording file has a sentence for each, keyed by its lower-case name."""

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


# Preconditions.


@inlined
def refusal(home: Homes, verb: int, place: int, item: int) -> Refusal:
    """Return why a move would do nothing. `place` is in the agent's room, and `item` may be NOTHING.

    What can be seen from afar is checked first, so that a refusal never reveals anything hidden.
    """
    if verb <= Verb.HELP:
        return _refuse_talking(home, verb)
    if verb == Verb.GO:
        return Refusal.ALREADY_THERE if is_at_hand(home, place) else Refusal.NONE
    if verb == Verb.ENTER:
        return _refuse_entering(home, place)
    if verb <= Verb.TAKE and not is_at_hand(home, place):
        return Refusal.NOT_THERE
    if verb <= Verb.CLOSE:
        return _refuse_opening_or_closing(home, verb, place)
    if verb == Verb.INSPECT:
        return Refusal.NONE
    if verb == Verb.PUT:
        return _refuse_putting(home, place, item)
    if verb < Verb.TAKE:
        return _refuse_treating(home, verb, place, item)
    if verb == Verb.TAKE:
        return _refuse_taking(home, place, item)
    if verb <= Verb.SLICE:
        return _refuse_using_or_slicing(home, verb, item)
    if verb == Verb.EXAMINE:
        return Refusal.NONE if _is_held(home, item) else Refusal.NOT_HELD
    return Refusal.UNKNOWN


@inlined
def _refuse_talking(home: Homes, verb: int) -> Refusal:
    if verb == Verb.HELP and not home.about.has_help:
        return Refusal.UNKNOWN
    if verb == Verb.ASK and not home.about.has_user:
        return Refusal.UNKNOWN
    return Refusal.NONE


@inlined
def _refuse_entering(home: Homes, place: int) -> Refusal:
    if not is_door(home, place):
        return Refusal.NOT_A_DOOR
    return Refusal.CLOSED if home.closed[place] else Refusal.NONE


@inlined
def _refuse_opening_or_closing(home: Homes, verb: int, place: int) -> Refusal:
    if not home.places[place].openable:
        return Refusal.DOES_NOT_OPEN
    if verb == Verb.OPEN:
        return Refusal.NONE if home.closed[place] else Refusal.ALREADY_OPEN
    return Refusal.ALREADY_CLOSED if home.closed[place] else Refusal.NONE


@inlined
def _refuse_putting(home: Homes, place: int, item: int) -> Refusal:
    if not _is_held(home, item):
        return Refusal.NOT_HELD
    if home.closed[place]:
        return Refusal.CLOSED
    byte, mask = byte_and_mask(place)
    return Refusal.NONE if home.fits[item, byte] & mask else Refusal.DOES_NOT_FIT


@inlined
def _refuse_treating(home: Homes, verb: int, place: int, item: int) -> Refusal:
    if not _is_held(home, item):
        return Refusal.NOT_HELD
    if home.places[place].treatment != verb:
        return Refusal.WRONG_APPLIANCE
    return Refusal.NONE if _has_trait(home, item, home.places[place].needs_trait) else Refusal.UNSUITED


@inlined
def _refuse_taking(home: Homes, place: int, item: int) -> Refusal:
    if home.closed[place]:
        return Refusal.CLOSED
    if item == NOTHING or _find_placement(home, item, place) == NOTHING:
        return Refusal.NOT_INSIDE
    if not _has_trait(home, item, TraitBit.PORTABLE.value):
        return Refusal.FIXED
    return Refusal.NONE if home.agent.held == NOTHING else Refusal.HANDS_FULL


@inlined
def _refuse_using_or_slicing(home: Homes, verb: int, item: int) -> Refusal:
    held = home.agent.held
    if item == NOTHING:
        return Refusal.UNSEEN
    trait = TraitBit.SWITCHABLE if verb == Verb.USE else TraitBit.SLICEABLE
    if not _has_trait(home, item, trait.value):
        return Refusal.UNSUITED
    if verb == Verb.SLICE and (held == NOTHING or not _has_trait(home, held, TraitBit.SHARP.value)):
        return Refusal.NO_BLADE
    if _is_within_reach(home, item, verb):
        return Refusal.NONE
    return Refusal.HANDS_FULL if item == held else Refusal.UNSEEN


@inlined
def _is_held(home: Homes, item: int) -> bool:
    return bool(item != NOTHING and item == home.agent.held)


@inlined
def _has_trait(home: Homes, item: int, trait: int) -> bool:
    return bool(home.items[item].traits & trait)


@inlined
def _find_placement(home: Homes, item: int, place: int) -> int:
    """The index of the item's placement in this place, or NOTHING."""
    for index in range(home.items[item].first, home.items[item].end):
        if home.placements[index].place == place:
            return index
    return NOTHING


@inlined
def _is_within_reach(home: Homes, item: int, verb: int) -> bool:
    """Whether the item can be used or sliced from the agent's spot.

    Under ALFWorld's rules (`reach_through`), a closed lid is no obstacle, and slicing depends on the
    placement's spot rather than on its receptacle.
    """
    reach_through = home.about.reach_through != 0
    for index in range(home.items[item].first, home.items[item].end):
        placement = home.placements[index]
        if reach_through and verb == Verb.SLICE:
            if placement.spot >= 0 and placement.spot == home.agent.spot:
                return True
        elif is_at_hand(home, placement.place) and (reach_through or not home.closed[placement.place]):
            return True
    return False


@inlined
def _fails(home: Homes, verb: int, place: int) -> bool:
    """Whether a broken or sticky place makes a legal move do nothing. No view shows this beforehand."""
    if verb != Verb.OPEN and not Verb.PUT.value <= verb <= Verb.TAKE.value:
        return False
    site = home.places[place]
    if site.fault != BROKEN:
        return bool(site.fault & home.agent.sticking)
    if site.treatment:  # A broken appliance still opens.
        return bool(verb == site.treatment)
    return verb == Verb.OPEN.value


# Effects.


@inlined
def play(home: Homes, status: np.record, verb: int, place: int, item: int) -> None:
    """Make a move in one home, unless it is refused or fails, and write the outcome into its status."""
    why = refusal(home, verb, place, item)
    if why == Refusal.NONE:
        if _fails(home, verb, place):
            _unstick(home, place)
        elif verb == Verb.INSPECT and home.about.has_overlooked:
            _uncover(home, place)
            status.progress = progress(home)
        else:
            _carry_out(home, verb, place, item)
            touches_goal_item = verb >= Verb.PUT and home.items[item].wanted != 0
            if touches_goal_item or home.about.nearby_goal:
                status.progress = progress(home)
    won = status.progress == 1
    status.refusal = why.value
    status.reward = 1.0 if won else 0.0
    status.ending = Ending.WON.value if won else Ending.NONE.value


@inlined
def _carry_out(home: Homes, verb: int, place: int, item: int) -> None:
    if verb == Verb.GO:
        home.agent.spot = home.places[place].spot
        _look_around(home)
    elif verb == Verb.ENTER:
        _enter(home, place)
    elif verb == Verb.OPEN or verb == Verb.CLOSE:
        _set_closed(home, place, verb == Verb.CLOSE)
    elif verb == Verb.TAKE:
        _take(home, place, item)
    elif verb == Verb.PUT:
        _put(home, place, item)
    elif Verb.TREAT.value <= verb < Verb.TAKE.value:
        _treat(home, place, item)
    elif verb == Verb.SLICE:
        home.states[item] |= StateBit.SLICED.value
    elif verb == Verb.USE:
        home.states[item] |= StateBit.ON.value
    elif verb == Verb.ASK:
        home.agent.untold = 0


@inlined
def _look_around(home: Homes) -> None:
    """Mark the receptacles at hand that are not closed as seen."""
    place = home.agent.spot
    while place >= 0:
        if not home.closed[place] and not is_door(home, place):
            home.seen[place] = True
        place = home.places[place].next_here


@inlined
def _enter(home: Homes, door: int) -> None:
    far_side = home.places[door].far_side
    home.agent.room = home.places[far_side].room
    home.agent.spot = NOTHING
    home.seen[door] = True
    home.seen[far_side] = True


@inlined
def _set_closed(home: Homes, place: int, closed: bool) -> None:
    home.closed[place] = closed
    if is_door(home, place):
        home.closed[home.places[place].far_side] = closed
    _look_around(home)


@inlined
def _take(home: Homes, place: int, item: int) -> None:
    for index in range(home.items[item].first, home.items[item].end):
        placement = home.placements[index]
        if placement.spot == home.agent.spot:
            placement.spot = NOTHING
        if placement.place == place:
            placement.place = HELD
    home.agent.held = item
    if home.about.tracks_taken:
        byte, mask = byte_and_mask(place)
        home.taken_from[item, byte] |= mask


@inlined
def _put(home: Homes, place: int, item: int) -> None:
    placement = home.placements[_find_placement(home, item, HELD)]
    # An ALFWorld item can have several placements, and another of them may be in this place already.
    is_there_already = _find_placement(home, item, place) != NOTHING
    placement.place = NOTHING if is_there_already else place
    placement.spot = home.agent.spot
    home.agent.held = NOTHING
    byte, mask = byte_and_mask(place)
    home.taken_from[item, byte] &= ~mask


@inlined
def _treat(home: Homes, appliance: int, item: int) -> None:
    home.states[item] &= ~home.places[appliance].removes_states
    home.states[item] |= home.places[appliance].gives_state


@inlined
def _unstick(home: Homes, place: int) -> None:
    """Make a sticky place work from now on, since it fails only once. A broken place stays broken."""
    if home.places[place].fault != BROKEN:
        home.agent.sticking &= ~home.places[place].fault


@inlined
def _uncover(home: Homes, place: int) -> None:
    """Reveal the items that are overlooked in this place, unless the place is closed."""
    if home.closed[place]:
        return
    for index in range(home.about.placements):
        if home.placements[index].place == OVERLOOKED - place:
            home.placements[index].place = place


# The kernels that Python code calls. Each takes a batch of one home.


@kernel
def begin(homes: Homes, status: Array) -> None:
    """Finish a newly packed home: mark what the agent sees at the start, and set the status's progress."""
    home = home_in(homes, 0)
    _look_around(home)
    status[0].progress = progress(home)


@hot_kernel
def step(homes: Homes, status: Array, verb: int, place: int, item: int) -> bool:
    """Make a move, and return whether it was legal but failed because its place is broken or sticky."""
    home = home_in(homes, 0)
    failed = refusal(home, verb, place, item) == Refusal.NONE and _fails(home, verb, place)
    play(home, status[0], verb, place, item)
    return failed


@kernel
def refusal_code(homes: Homes, verb: int, place: int, item: int) -> int:
    """Return the `Refusal` that a move would meet, as a number."""
    return refusal(home_in(homes, 0), verb, place, item).value


@hot_kernel
def list_items_in(placements: Array, place: int, items: Array) -> int:
    """Write the items that show in a place into `items`, an int64 array, and return how many there are."""
    count = 0
    for index in range(placements.shape[1]):
        if placements[0, index].place == place:
            items[count] = placements[0, index].item
            count += 1
    return count


@hot_kernel
def list_legal_moves(homes: Homes, codes: Array) -> tuple[int, int, int]:
    """Write the codes of the moves that would not be refused into `codes`, for `decode_move` to read.

    It leaves out `Verb.GO`, which is legal for every place in the room that is not at hand.

    Args:
        homes: A batch of one.
        codes: int64, (`MAX_LEGAL_MOVES`,).

    Returns:
        How many codes there are, and the agent's room and spot.
    """
    home = home_in(homes, 0)
    held = home.agent.held
    count = 0
    for verb in range(Verb.LOOK.value, Verb.HELP.value + 1):
        count = _add_if_legal(home, verb, NOTHING, NOTHING, codes, count)
    room = home.rooms[home.agent.room]
    for place in range(room.first, room.end):
        count = _add_if_legal(home, Verb.ENTER.value, place, NOTHING, codes, count)
        if is_at_hand(home, place):
            for verb in range(Verb.OPEN.value, Verb.INSPECT.value + 1):
                count = _add_if_legal(home, verb, place, NOTHING, codes, count)
            count = _add_if_legal(home, Verb.PUT.value, place, held, codes, count)
            if home.places[place].treatment:
                count = _add_if_legal(home, home.places[place].treatment, place, held, codes, count)
    for index in range(home.about.placements):
        placement = home.placements[index]
        count = _add_if_legal(home, Verb.TAKE.value, placement.place, placement.item, codes, count)
    for item in range(home.about.items):
        count = _add_if_legal(home, Verb.USE.value, NOTHING, item, codes, count)
        count = _add_if_legal(home, Verb.SLICE.value, held, item, codes, count)
        count = _add_if_legal(home, Verb.EXAMINE.value, NOTHING, item, codes, count)
    return count, int(home.agent.room), int(home.agent.spot)


@inlined
def _add_if_legal(home: Homes, verb: int, place: int, item: int, codes: Array, count: int) -> int:
    """Write a move's code at `codes[count]` unless the move would be refused. Return the new count."""
    if refusal(home, verb, place, item) != Refusal.NONE:
        return count
    codes[count] = encode_move(verb, place, item)
    return count + 1


# A move's code has the verb in 8 bits, then the place in 16, then the item. Adding 1 makes NOTHING 0.
_PLACE_SHIFT, _ITEM_SHIFT = 8, 24
_VERB_MASK, _PLACE_MASK = 0xFF, 0xFFFF


@inlined_or_python
def encode_move(verb: int, place: int, item: int) -> int:
    """Return the code that stands for a move."""
    return verb | ((place + 1) << _PLACE_SHIFT) | ((item + 1) << _ITEM_SHIFT)


def decode_move(code: int) -> Move:
    """Return the move that one of `list_legal_moves`'s codes stands for."""
    return code & _VERB_MASK, ((code >> _PLACE_SHIFT) & _PLACE_MASK) - 1, (code >> _ITEM_SHIFT) - 1
