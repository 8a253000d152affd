"""Writes a draft's first state into a row of a batch. `envs.household.packing` is the definition."""

import numpy as np

from ....core.jit import Records, helper, inlined
from ....envs.household.arrays import (
    BUILT_IN_TREATMENTS,
    NOTHING,
    ConditionRow,
    Homes,
    ItemRow,
    PlacementRow,
    PlaceRow,
    RoomRow,
    StateBit,
    Verb,
    Where,
    home_in,
    record_type,
)
from ....envs.household.goal import progress
from ....envs.household.packing import kind_number
from ..step_limits import ALFWORLD_STEP_LIMIT, limit_for, steps_to_search
from .records import Ending, Tables

_DOOR = kind_number("door")
_LAMP_CONDITION = 1
"""A goal with a lamp has one chore, so the lamp's condition is the second."""
_BLANK_ROOM = np.zeros(1, record_type(RoomRow._fields))
_BLANK_PLACE = np.zeros(1, record_type(PlaceRow._fields))
_BLANK_ITEM = np.zeros(1, record_type(ItemRow._fields))
_BLANK_PLACEMENT = np.zeros(1, record_type(PlacementRow._fields))
_BLANK_CONDITION = np.zeros(1, record_type(ConditionRow._fields))


@helper
def write_row(
    tables: Tables, settings: Records, draft: Records, homes: Homes, status: Records, row: int
) -> None:
    """Overwrite one row of a batch's arrays, padding included, and that row's status."""
    home = home_in(homes, row)
    _clear(home)
    _write_about_and_agent(tables, settings, draft, home)
    _write_goal(tables, draft, home)
    for room in range(draft.room_count):
        _write_room(tables, draft, home, room)
    for group in range(draft.group_count):
        _write_items(tables, draft, home, draft.groups[group])
    _write_fits(tables, draft, home)
    status.reward = status.steps = status.refusal = status.ending = 0
    status.limit = _step_limit(settings, draft)
    status.progress = progress(home)


@inlined
def _clear(home: Homes) -> None:
    for index in range(len(home.rooms)):
        home.rooms[index] = _BLANK_ROOM[0]
    for index in range(len(home.places)):
        home.places[index] = _BLANK_PLACE[0]
    for index in range(len(home.items)):
        home.items[index] = _BLANK_ITEM[0]
    for index in range(len(home.placements)):
        home.placements[index] = _BLANK_PLACEMENT[0]
    for index in range(len(home.goal)):
        home.goal[index] = _BLANK_CONDITION[0]
    home.fits.fill(0)
    home.taken_from.fill(0)
    home.states.fill(0)
    home.closed.fill(False)
    home.seen.fill(False)


@inlined
def _write_about_and_agent(tables: Tables, settings: Records, draft: Records, home: Homes) -> None:
    about = home.about
    about.items = about.placements = draft.item_count
    about.nearby_goal = _has_lamp(draft)
    about.conditions = draft.chore_count + about.nearby_goal
    about.reach_through = about.has_overlooked = False
    about.tracks_taken = settings.is_alfworld
    about.has_help = True
    about.has_user = not settings.is_alfworld
    about.has_own_treatments = len(tables.treatments) > BUILT_IN_TREATMENTS
    home.agent.room = draft.start
    home.agent.spot = home.agent.held = NOTHING
    home.agent.sticking = home.agent.untold = 0


@inlined
def _has_lamp(draft: Records) -> bool:
    return bool(draft.chore_count == 1 and draft.chores[0].lamp_kind != NOTHING)


@inlined
def _write_goal(tables: Tables, draft: Records, home: Homes) -> None:
    for position in range(draft.chore_count):
        chore = draft.chores[position]
        task = tables.tasks[chore.task]
        condition = home.goal[position]
        condition.kind = tables.items[chore.kind].tensor_kind
        condition.amount = task.count
        condition.states = task.states
        condition.where = Where.ANYWHERE.value if task.ending == Ending.ANYWHERE else Where.IN_HAND.value
        if chore.place_kind != NOTHING:
            condition.where = Where.IN_PLACE.value
            condition.place = tables.receptacles[chore.place_kind].tensor_kind
        if chore.room_kind != NOTHING:
            condition.room = tables.rooms[chore.room_kind].tensor_kind
    if _has_lamp(draft):
        condition = home.goal[_LAMP_CONDITION]
        condition.kind = tables.items[draft.chores[0].lamp_kind].tensor_kind
        condition.amount = 1
        condition.states = StateBit.ON.value
        condition.where = Where.IN_PLACE_NEARBY.value


@inlined
def _write_room(tables: Tables, draft: Records, home: Homes, number: int) -> None:
    """Write a room, its receptacles, and both sides of the door to its parent."""
    room = draft.rooms[number]
    home.rooms[number].kind = tables.rooms[room.kind].tensor_kind
    home.rooms[number].first = room.first + room.doors_before
    home.rooms[number].end = _first_door(room) + room.door_count
    for place in range(room.first, room.end):
        _write_receptacle(tables, draft, home, place)
    if room.parent != NOTHING:
        near_side = _first_door(room)
        far_side = _first_door(draft.rooms[room.parent]) + room.position_in_parent
        _write_door_side(draft, home, near_side, far_side, number)
        _write_door_side(draft, home, far_side, near_side, room.parent)
        home.closed[near_side] = home.closed[far_side] = room.starts_closed


@inlined
def _first_door(room: Records) -> int:
    """Where a room's doors begin in a row's `places`."""
    return int(room.end + room.doors_before)


@inlined
def _in_row(draft: Records, place: int) -> int:
    """Where a draft's place is in a row's `places`, which has the doors too."""
    return int(place + draft.rooms[draft.receptacles[place].room].doors_before)


@inlined
def _write_receptacle(tables: Tables, draft: Records, home: Homes, place: int) -> None:
    receptacle = draft.receptacles[place]
    number = _in_row(draft, place)
    site = home.places[number]
    site.kind = tables.receptacles[receptacle.kind].tensor_kind
    site.room = receptacle.room
    site.spot = _in_row(draft, receptacle.spot)
    site.next_here = site.far_side = NOTHING
    if receptacle.spot != place:
        home.places[number - 1].next_here = number
    site.wanted = _wanted_here(draft, receptacle.kind, receptacle.room)
    site.openable = home.closed[number] = receptacle.has_lid
    if receptacle.treatment != NOTHING:
        treatment = tables.treatments[receptacle.treatment]
        site.treatment = Verb.TREAT.value + receptacle.treatment
        site.needs_trait = treatment.needs_trait
        site.gives_state = treatment.gives_state
        site.removes_states = treatment.removes_states


@helper
def _write_door_side(draft: Records, home: Homes, number: int, far_side: int, room: int) -> None:
    site = home.places[number]
    site.kind = _DOOR
    site.room = room
    site.spot = number
    site.next_here = NOTHING
    site.far_side = far_side
    site.wanted = _wanted_here(draft, NOTHING, room)
    site.openable = True


@inlined
def _wanted_here(draft: Records, place_kind: int, room: int) -> int:
    """A bit for each condition whose items may end up in a kind of place in a room."""
    wanted = int(_has_lamp(draft)) << _LAMP_CONDITION
    for position in range(draft.chore_count):
        chore = draft.chores[position]
        is_right_kind = chore.place_kind == NOTHING or chore.place_kind == place_kind
        if is_right_kind and (chore.room_kind == NOTHING or chore.room_kind == draft.rooms[room].kind):
            wanted |= 1 << position
    return wanted


@inlined
def _write_items(tables: Tables, draft: Records, home: Homes, group: Records) -> None:
    """Write all the items of one kind."""
    wanted = _wanted_kind(draft, group.kind)
    for number in range(group.first, group.end):
        item = draft.items[number]
        home.items[number].kind = tables.items[group.kind].tensor_kind
        home.items[number].first = number
        home.items[number].end = number + 1
        home.items[number].wanted = wanted
        home.items[number].traits = item.traits
        home.states[number] = item.states
        home.placements[number].item = number
        home.placements[number].place = _in_row(draft, item.start)
        home.placements[number].spot = _in_row(draft, draft.receptacles[item.start].spot)


@inlined
def _wanted_kind(draft: Records, kind: int) -> int:
    """A bit for each condition that asks for a kind of item."""
    wanted = 0
    for position in range(draft.chore_count):
        if draft.chores[position].kind == kind:
            wanted |= 1 << position
        if draft.chores[position].lamp_kind == kind:
            wanted |= 1 << _LAMP_CONDITION
    return wanted


@inlined
def _write_fits(tables: Tables, draft: Records, home: Homes) -> None:
    """Write each item's bits, which `byte_and_mask` reads. This is the hottest loop, so it goes by bytes."""
    byte_count = (home.rooms[draft.room_count - 1].end + 7) // 8
    kinds = draft.place_kinds[: 8 * byte_count]
    kinds.fill(len(tables.receptacles))  # This column of `fits` takes nothing.
    for place in range(draft.receptacle_count):
        kinds[_in_row(draft, place)] = draft.receptacles[place].kind
    for number in range(draft.group_count):
        group = draft.groups[number]
        fits = tables.fits[group.kind]
        for byte in range(byte_count):
            bits = 0
            for bit in range(8):
                bits |= int(fits[kinds[8 * byte + bit]]) << bit
            for item in range(group.first, group.end):
                home.fits[item, byte] = bits


@inlined
def _step_limit(settings: Records, draft: Records) -> int:
    if settings.is_alfworld:
        return ALFWORLD_STEP_LIMIT
    lids = 0
    for place in range(draft.receptacle_count):
        lids += int(draft.receptacles[place].has_lid)
    return limit_for(steps_to_search(draft.receptacle_count, lids, draft.room_count - 1), draft.move_count)
