"""Draws a home's layout: its rooms, doors and furniture."""

import numpy as np

from ....core.jit import Array, Records, helper, inlined
from ....core.kernel_rng import below, between, happens, hashed, uniform
from ....core.rng import stable_hash
from ....envs.household.arrays import NOTHING
from ....envs.household.tensors import USUAL_ROWS
from .layout_id import layout_id
from .records import MAX_DOORS_A_ROOM, MAX_PLACES_A_ROOM, Ending, Tables

_TRAINING_LAYOUTS = np.uint64(stable_hash("layout"))
_SHARE_OF_DOORS_CLOSED = 0.6
_REPEAT_PENALTY = 4
"""A kind of room becomes this many times less likely for each room of that kind that the home has."""
_MAX_FURNISHINGS = 100
_MAX_PLACES_A_SPOT = USUAL_ROWS["here"]


@helper
def draw_layout(tables: Tables, settings: Records, draft: Records, rng: Array, task: int) -> bool:
    """Draw a layout that is not held out. Return False if that fails, or if it cannot have a task type.

    The training layouts are numbered, and each is drawn from a seed of its own, so all splits share them.
    """
    # Only the preset's task types prefer some rooms to others.
    least_share = uniform(rng) if settings.is_alfworld else 0.0
    if not settings.layouts:
        _draw_rooms(tables, settings, draft, rng)
        is_drawn = _rooms_suit(tables, draft, task, least_share) and furnish(tables, draft, rng, False)
    else:
        number = settings.first_layout + int(uniform(rng) * settings.layouts)
        scenarios_state = rng[0]
        rng[0] = hashed(_TRAINING_LAYOUTS, number)
        _draw_rooms(tables, settings, draft, rng)
        rooms_suit = _rooms_suit(tables, draft, task, least_share)
        is_drawn = rooms_suit and _furnish_as_before(tables, draft, rng, number)
        rng[0] = scenarios_state
    return is_drawn and layout_allows(draft, tables.tasks[task])


@inlined
def layout_allows(draft: Records, task: Records) -> bool:
    """Whether a home has the rooms and appliances for a task type."""
    if task.ending == Ending.IN_ROOM and draft.room_count == 1:
        return False
    return bool(task.needed_treatments & ~draft.treatments == 0)


@helper
def furnish(tables: Tables, draft: Records, rng: Array, is_unseen: bool) -> bool:
    """Join and furnish the draft's rooms, for the `environment` split if `is_unseen`, or else for the others.

    The layout's id decides which of the two it is for, as `splits.is_unseen` says. Returns False if no draw
    gives a suitable layout, as can happen when a user's room can be furnished in only one way.
    """
    for _ in range(_MAX_FURNISHINGS):
        if _draw_doors_and_furniture(tables, draft, rng):
            draft.layout_id = layout_id(tables, draft)
            if bool(draft.layout_id & np.uint64(1)) == is_unseen:
                return True
    return False


@inlined
def draw_count(tables: Tables, choices: Records, rng: Array) -> int:
    """Draw how many of one kind of furniture or item a room has."""
    if choices.first == choices.end:
        return 0
    return int(tables.counts[choices.first + below(rng, choices.end - choices.first)])


@helper
def _furnish_as_before(tables: Tables, draft: Records, rng: Array, number: int) -> bool:
    """Do as `furnish` does for a training layout, but skip the ids if it has been furnished lately."""
    known = draft.known_layouts[number % len(draft.known_layouts)]
    if known.is_set and known.number == number:
        rng[0] = known.furnishing_seed
        draft.layout_id = known.id
        return _draw_doors_and_furniture(tables, draft, rng)
    if not furnish(tables, draft, rng, False):
        return False
    known.is_set = True
    known.number = number
    known.id = draft.layout_id
    known.furnishing_seed = draft.furnishing_seed
    return True


@helper
def _draw_rooms(tables: Tables, settings: Records, draft: Records, rng: Array) -> None:
    """Draw the kinds of the rooms, and list them in the catalogue's order."""
    draft.room_count = 0
    for _ in range(between(rng, settings.min_rooms, settings.max_rooms)):
        kind = _draw_room_kind(tables, settings, draft, rng)
        position = draft.room_count
        while position > 0 and draft.rooms[position - 1].kind > kind:
            draft.rooms[position].kind = draft.rooms[position - 1].kind
            position -= 1
        draft.rooms[position].kind = kind
        draft.room_count += 1


@inlined
def _draw_room_kind(tables: Tables, settings: Records, draft: Records, rng: Array) -> int:
    """A weighted choice in one pass: each kind replaces the choice so far with its share of the total."""
    chosen = NOTHING
    total = 0.0
    for kind in range(len(tables.rooms)):
        if tables.rooms[kind].is_held_out == settings.is_workshop:
            weight = _weight_of_another(tables.rooms[kind], kind, draft)
            total += weight
            if uniform(rng) * total < weight:
                chosen = kind
    return chosen


@inlined
def _weight_of_another(room_kind: Records, kind: int, draft: Records) -> float:
    weight = float(room_kind.weight)
    count = 0
    for room in range(draft.room_count):
        if draft.rooms[room].kind == kind:
            weight /= _REPEAT_PENALTY
            count += 1
    return weight if count < room_kind.max_count else 0.0


@helper
def _rooms_suit(tables: Tables, draft: Records, task: int, least_share: float) -> bool:
    """Whether such rooms can ever have the lamp or appliances for a task type, before they are furnished.

    A kind of room whose share for the task type is below `least_share` does not suit it.
    """
    lacks_lamp = tables.tasks[task].ending == Ending.LIT
    lacking = tables.tasks[task].needed_treatments
    for room in range(draft.room_count):
        if tables.room_shares[task, draft.rooms[room].kind] < least_share:
            return False
        kind = tables.rooms[draft.rooms[room].kind]
        lacks_lamp = lacks_lamp and not kind.may_have_lamp
        lacking &= ~kind.possible_treatments
    return not lacks_lamp and not lacking


@helper
def _draw_doors_and_furniture(tables: Tables, draft: Records, rng: Array) -> bool:
    """Return False if a room gets more than the tensor view can show."""
    draft.furnishing_seed = rng[0]
    draft.rooms[0].parent = NOTHING
    draft.rooms[0].door_count = 0
    for room in range(1, draft.room_count):
        _draw_door(tables, draft, rng, room)
    draft.receptacle_count = 0
    draft.treatments = 0
    doors_before = 0
    for room in range(draft.room_count):
        draft.rooms[room].doors_before = doors_before
        doors_before += draft.rooms[room].door_count
        if not _draw_furniture(tables, draft, rng, room):
            return False
    return True


@inlined
def _draw_door(tables: Tables, draft: Records, rng: Array, number: int) -> None:
    """Join a room to an earlier one that has a wall to spare, and if possible to a kind that it prefers."""
    room = draft.rooms[number]
    count = 0
    for must_be_preferred in (True, False):
        for other in range(number):
            is_free = draft.rooms[other].door_count < MAX_DOORS_A_ROOM
            if is_free and (tables.opens_onto[room.kind, draft.rooms[other].kind] or not must_be_preferred):
                draft.candidates[count] = other
                count += 1
        if count:
            break
    room.parent = draft.candidates[below(rng, count)]
    room.starts_closed = happens(rng, _SHARE_OF_DOORS_CLOSED)
    room.door_count = 1
    room.position_in_parent = draft.rooms[room.parent].door_count
    draft.rooms[room.parent].door_count += 1


@inlined
def _draw_furniture(tables: Tables, draft: Records, rng: Array, number: int) -> bool:
    room = draft.rooms[number]
    room.first = draft.receptacle_count
    limit = room.first + MAX_PLACES_A_ROOM - room.door_count
    for kind in range(len(tables.receptacles)):
        count = draw_count(tables, tables.furniture_counts[room.kind, kind], rng)
        if draft.receptacle_count + count > limit:
            return False
        if count:
            _add_receptacles(tables.receptacles[kind], draft, rng, number, kind, count)
    room.end = draft.receptacle_count
    return True


@inlined
def _add_receptacles(about: Records, draft: Records, rng: Array, room: int, kind: int, count: int) -> None:
    """Add a room's receptacles of one kind, and draw their lids and spots."""
    if about.treatment != NOTHING:
        draft.treatments |= 1 << about.treatment
    # Only closed receptacles share a spot, so that nothing is in reach that was not shown.
    shared_spot = NOTHING
    for place in range(draft.receptacle_count, draft.receptacle_count + count):
        receptacle = draft.receptacles[place]
        receptacle.kind = kind
        receptacle.room = room
        receptacle.treatment = about.treatment
        receptacle.is_broken = False
        receptacle.has_lid = happens(rng, about.lid)
        may_share = receptacle.has_lid and shared_spot != NOTHING and place - shared_spot < _MAX_PLACES_A_SPOT
        receptacle.spot = shared_spot if may_share and happens(rng, about.crowded) else place
        shared_spot = receptacle.spot if receptacle.has_lid else NOTHING
    draft.receptacle_count += count
