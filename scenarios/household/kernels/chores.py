"""Draws the chores of a goal for a furnished home, and tells which split may have them."""

import numpy as np

from ....core.jit import Array, Records, helper, inlined
from ....core.kernel_rng import below, hashed, weighted
from ....envs.household.arrays import NOTHING, StateBit, TraitBit
from ...splits import GOALS_PER_VALIDATION_GOAL
from .items import items_of_kind
from .layouts import layout_allows
from .records import Ending, Subject, Tables


@helper
def draw_chores(tables: Tables, draft: Records, rng: Array, task: int, kept: int, first_subject: int) -> bool:
    """Give the draft a goal of a task type, with no chore done already. Return False if this draw fails.

    The first `kept` chores stay. `first_subject` is a `Subject`: whether the first chore is about a kind of
    item that is held out for its task type. No later chore is. No two are about the same kind of item.
    """
    draft.task = task
    draft.chore_count = tables.tasks[task].chores
    for position in range(kept, draft.chore_count):
        draft.chores[position].task = task if draft.chore_count == 1 else _draw_part(tables, draft, rng)

    needs_blade = False
    can_be_a_goal = False
    for position in range(draft.chore_count):
        chore_type = tables.tasks[draft.chores[position].task]
        needs_blade |= chore_type.states & StateBit.SLICED.value != 0
        can_be_a_goal |= chore_type.is_alone
    if not can_be_a_goal or (needs_blade and not _has_spare_blade(tables, draft, kept)):
        return False

    for position in range(kept, draft.chore_count):
        subject = first_subject if position == 0 else Subject.TRAINED.value
        chore = draft.chores[position]
        chore.kind = _draw_subject(tables, draft, rng, position, subject, needs_blade)
        if chore.kind == NOTHING or not _draw_ending(tables, draft, rng, chore):
            return False
    return True


@helper
def is_left_to_do(tables: Tables, draft: Records) -> bool:
    """Whether the layout allows each chore, and no item of a chore's kind is in place already.

    A task type with an `occupied_target` may have such items, since they still need their treatment.
    Whether the home has all the things that the chores name is left to `find_witness`.
    """
    for position in range(draft.chore_count):
        chore = draft.chores[position]
        if not layout_allows(draft, tables.tasks[chore.task]):
            return False
        first, end = items_of_kind(draft, chore.kind)
        may_be_occupied = tables.tasks[chore.task].occupied_target > 0
        if not may_be_occupied and _any_starts_in(draft, first, end, chore.place_kind):
            return False
    return True


@helper
def is_validation_goal(tables: Tables, draft: Records) -> bool:
    """Whether the draft's goal, in its layout, is kept from `train`. A quarter are, for any seed.

    It depends on names alone, and not on the chores' order or on what else the catalogue has.
    """
    goal = np.uint64(0)
    for position in range(draft.chore_count):
        chore = draft.chores[position]
        digest = hashed(tables.tasks[chore.task].goal_hash, tables.items[chore.kind].name_hash)
        if chore.place_kind != NOTHING:
            digest = hashed(digest, tables.receptacles[chore.place_kind].name_hash)
        if chore.room_kind != NOTHING:
            digest = hashed(digest, tables.rooms[chore.room_kind].name_hash)
        if chore.lamp_kind != NOTHING:
            digest = hashed(digest, tables.items[chore.lamp_kind].name_hash)
        goal += digest
    return bool(hashed(draft.layout_id, goal) % np.uint64(GOALS_PER_VALIDATION_GOAL) == 0)


@inlined
def _draw_part(tables: Tables, draft: Records, rng: Array) -> int:
    """The task type of one chore of several. Every home allows some, such as putting an item somewhere."""
    while True:
        task = below(rng, len(tables.tasks))
        if tables.tasks[task].is_combinable and layout_allows(draft, tables.tasks[task]):
            return task


@inlined
def _has_spare_blade(tables: Tables, draft: Records, kept: int) -> bool:
    """Whether the home has a blade, and none of the kept chores is about one."""
    for position in range(kept):
        if _is_blade(tables, draft.chores[position].kind):
            return False
    for group in range(draft.group_count):  # noqa: SIM110
        if _is_blade(tables, draft.groups[group].kind):
            return True
    return False


@inlined
def _is_blade(tables: Tables, kind: int) -> bool:
    return bool(tables.items[kind].traits & TraitBit.SHARP.value)


@helper
def _draw_subject(
    tables: Tables, draft: Records, rng: Array, position: int, subject: int, spares_blades: bool
) -> int:
    """The kind of item that the chore at a position is about, or NOTHING if the home has none that suits."""
    task = draft.chores[position].task
    count = 0
    for number in range(draft.group_count):
        group = draft.groups[number]
        if tables.subjects[task, group.kind] != subject or group.end - group.first < tables.tasks[task].count:
            continue
        if _any_starts_in_avoided(tables.tasks[task], draft, group):
            continue
        is_taken = spares_blades and _is_blade(tables, group.kind)
        for earlier in range(position):
            is_taken |= draft.chores[earlier].kind == group.kind
        if not is_taken:
            draft.candidates[count] = group.kind
            count += 1
    return _pick_candidate(draft, rng, count)


@inlined
def _draw_ending(tables: Tables, draft: Records, rng: Array, chore: Records) -> bool:
    """Draw the lamp, receptacle or room that a chore names. Return False if the home has none for it."""
    chore.place_kind = chore.room_kind = chore.lamp_kind = NOTHING
    chore.meant_item = chore.meant_place = NOTHING
    ending = tables.tasks[chore.task].ending
    if ending == Ending.LIT:
        chore.lamp_kind = _draw_lamp(tables, draft, rng)
        return bool(chore.lamp_kind != NOTHING)
    if ending == Ending.PLACED or ending == Ending.IN_ROOM:
        return _draw_target(tables, draft, rng, chore, ending == Ending.IN_ROOM)
    return True


@inlined
def _draw_lamp(tables: Tables, draft: Records, rng: Array) -> int:
    count = 0
    for group in range(draft.group_count):
        if tables.items[draft.groups[group].kind].is_lamp:
            draft.candidates[count] = draft.groups[group].kind
            count += 1
    return _pick_candidate(draft, rng, count)


@helper
def _draw_target(tables: Tables, draft: Records, rng: Array, chore: Records, names_room: bool) -> bool:
    """Draw a kind of receptacle that suits the chore's items and leaves work to do, and maybe its room."""
    task = tables.tasks[chore.task]
    first, end = items_of_kind(draft, chore.kind)
    count = 0
    for place in range(draft.receptacle_count):
        kind = draft.receptacles[place].kind
        if not tables.pairings[chore.kind, kind].may_be_goal or _is_avoided(task, draft.receptacles[place]):
            continue
        factor = task.occupied_target if _any_starts_in(draft, first, end, kind) else 1.0
        if factor > 0 and not _is_listed(draft, count, place, names_room):
            draft.candidates[count] = place
            draft.weights[count] = factor * tables.receptacles[kind].target
            count += 1
    chosen = weighted(rng, draft.weights[:count])
    if chosen < 0:
        return False
    target = draft.candidates[chosen]
    chore.place_kind = draft.receptacles[target].kind
    if names_room:
        chore.room_kind = room_kind_at(draft, target)
    return True


@inlined
def _is_listed(draft: Records, count: int, place: int, names_room: bool) -> bool:
    """Whether a goal would name a place in the same words as one of the first `count` candidates."""
    for index in range(count):
        other = draft.candidates[index]
        is_same_kind = draft.receptacles[other].kind == draft.receptacles[place].kind
        if is_same_kind and (not names_room or room_kind_at(draft, other) == room_kind_at(draft, place)):
            return True
    return False


@inlined
def room_kind_at(draft: Records, place: int) -> int:
    """Return the kind of the room that a place is in."""
    return int(draft.rooms[draft.receptacles[place].room].kind)


@inlined
def _any_starts_in(draft: Records, first: int, end: int, place_kind: int) -> bool:
    for item in range(first, end):  # noqa: SIM110
        if draft.receptacles[draft.items[item].start].kind == place_kind:
            return True
    return False


@inlined
def _is_avoided(task: Records, receptacle: Records) -> bool:
    """Whether a receptacle is an appliance that a task type's items must neither start nor end in."""
    return bool(receptacle.treatment != NOTHING and task.avoided_treatments & (1 << receptacle.treatment))


@inlined
def _any_starts_in_avoided(task: Records, draft: Records, group: Records) -> bool:
    if not task.avoided_treatments:
        return False
    for item in range(group.first, group.end):
        if _is_avoided(task, draft.receptacles[draft.items[item].start]):
            return True
    return False


@inlined
def _pick_candidate(draft: Records, rng: Array, count: int) -> int:
    return int(draft.candidates[below(rng, count)]) if count else NOTHING
