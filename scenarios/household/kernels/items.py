"""Draws the items that lie about in a furnished home."""

import numpy as np

from ....core.jit import Array, Records, helper, inlined
from ....core.kernel_rng import between, uniform
from ....envs.household.arrays import NOTHING
from ....envs.household.scenario import MAX_ITEMS
from ....envs.household.tensors import USUAL_ROWS
from .layouts import draw_count
from .records import Tables

_MAX_ITEMS_A_SPOT = USUAL_ROWS["objects"]


@helper
def draw_stock(tables: Tables, draft: Records, rng: Array) -> bool:
    """Draw which items each room has, kind by kind. Return False if a scenario cannot have so many."""
    total = 0
    for kind in range(len(tables.items)):
        for room in range(draft.room_count):
            count = draw_count(tables, tables.item_counts[kind, draft.rooms[room].kind], rng)
            if total + count > MAX_ITEMS:
                return False
            for entry in range(total, total + count):
                draft.stock[entry].kind = kind
                draft.stock[entry].room = room
            total += count
    draft.stock_count = total
    return True


@helper
def take_stock(draft: Records) -> None:
    """Make the stock exactly the items that were placed, so that they can be placed in other furniture."""
    draft.stock_count = draft.item_count
    for item in range(draft.item_count):
        draft.stock[item].kind = draft.items[item].kind
        draft.stock[item].room = draft.receptacles[draft.items[item].start].room


@helper
def place_stock(tables: Tables, draft: Records, rng: Array) -> bool:
    """Make an item of each entry in the stock, unless its room has nowhere for it.

    Returns False if a spot gets more items than the tensor view can show.
    """
    draft.item_count = 0
    draft.group_count = 0
    for place in range(draft.receptacle_count):
        draft.receptacles[place].item_count = 0
    weighed = NOTHING, NOTHING
    total = 0.0
    for entry in range(draft.stock_count):
        kind, room = draft.stock[entry].kind, draft.stock[entry].room
        if (kind, room) != weighed:
            weighed = kind, room
            total = _weigh_places(tables, draft, kind, draft.rooms[room])
        if total == 0:
            continue
        place = _place_at(draft, draft.rooms[room], uniform(rng) * total)
        _add_item(tables, draft, rng, kind, place)
        spot = draft.receptacles[draft.receptacles[place].spot]
        spot.item_count += 1
        if spot.item_count > _MAX_ITEMS_A_SPOT:
            return False
    return True


@helper
def items_of_kind(draft: Records, kind: int) -> tuple[int, int]:
    """Return the first of a kind's items, and the end of them. The two are equal if there are none."""
    for number in range(draft.group_count):
        group = draft.groups[number]
        if group.kind == kind:
            return group.first, group.end
    return 0, 0


@inlined
def _weigh_places(tables: Tables, draft: Records, kind: int, room: Records) -> float:
    """Write the running totals of a kind's start weights in a room into `weights`, and return the last."""
    pairings = tables.pairings[kind]
    total = 0.0
    for place in _places_of(room):
        total += pairings[np.uint32(draft.receptacles[place].kind)].start_weight
        draft.weights[place] = total
    return total


@inlined
def _place_at(draft: Records, room: Records, threshold: float) -> int:
    """The room's first place whose running total is above a threshold. Counting is quicker than searching."""
    chosen: int = room.first
    for place in _places_of(room):
        chosen += int(draft.weights[place] <= threshold)
    return chosen


@inlined
def _places_of(room: Records) -> range:
    """Unsigned indices spare numba's check for negative ones, in the loops that run most."""
    return range(np.uint64(room.first), np.uint64(room.end))


@inlined
def _add_item(tables: Tables, draft: Records, rng: Array, kind: int, place: int) -> None:
    """Add an item at a random position in its group, so that its number does not give away its room."""
    last = draft.item_count
    if draft.group_count == 0 or draft.groups[draft.group_count - 1].kind != kind:
        draft.groups[draft.group_count].kind = kind
        draft.groups[draft.group_count].first = last
        draft.group_count += 1
    group = draft.groups[draft.group_count - 1]
    group.end = draft.item_count = last + 1
    position = between(rng, group.first, last)
    draft.items[last] = draft.items[position]
    item = draft.items[position]
    item.kind = kind
    item.start = place
    item.traits = tables.items[kind].traits
    item.states = tables.pairings[kind, draft.receptacles[place].kind].start_states
