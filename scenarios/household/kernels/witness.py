"""Finds moves that win a draft, greedily and with nothing hidden. They are few, though not always fewest."""

from ....core.jit import Records, helper, inlined
from ....envs.household.arrays import NOTHING, StateBit, TraitBit, Verb
from .chores import room_kind_at
from .items import items_of_kind
from .records import MAX_MOVES, Ending, Tables

_STEPS_THROUGH_OPEN_DOOR = 1
_STEPS_THROUGH_CLOSED_DOOR = 3
_TOO_FAR = 1_000_000


@helper
def find_witness(tables: Tables, draft: Records) -> bool:
    """Write the draft's `moves`. Return False if something that the chores need is missing or broken."""
    _go_back_to_start(draft)
    for position in range(draft.chore_count):
        if not _do_chore(tables, draft, draft.chores[position]):
            return False
    return bool(draft.move_count <= MAX_MOVES)


@inlined
def _go_back_to_start(draft: Records) -> None:
    draft.move_count = 0
    draft.agent_room = draft.start
    draft.agent_spot = NOTHING
    for room in range(1, draft.room_count):
        draft.rooms[room].is_closed = draft.rooms[room].starts_closed
    for place in range(draft.receptacle_count):
        draft.receptacles[place].is_closed = draft.receptacles[place].has_lid
    for item in range(draft.item_count):
        draft.items[item].place = draft.items[item].start
        draft.items[item].is_chosen = False


# Chores.


@helper
def _do_chore(tables: Tables, draft: Records, chore: Records) -> bool:
    task = tables.tasks[chore.task]
    chosen = draft.candidates[: task.count]
    for index in range(len(chosen)):
        chosen[index] = _choose_item(draft, chore.kind, chore.meant_item)
        if chosen[index] == NOTHING:
            return False
    target = NOTHING
    for item in chosen:
        if not _prepare(tables, draft, task, item):
            return False
        if chore.place_kind != NOTHING:
            if target == NOTHING:
                target = _nearest_target(draft, chore)
            if target == NOTHING:
                return False
            _put(draft, item, target)
    if chore.lamp_kind != NOTHING:
        lamp = _choose_item(draft, chore.lamp_kind, NOTHING)
        if lamp == NOTHING:
            return False
        _use_where_it_lies(draft, Verb.USE.value, lamp)
    return True


@inlined
def _prepare(tables: Tables, draft: Records, task: Records, item: int) -> bool:
    """Give an item the states that a task type asks for, and pick it up if it must go somewhere."""
    if task.states & StateBit.SLICED.value and not _slice(tables, draft, item):
        return False
    if task.states & StateBit.ON.value:
        _use_where_it_lies(draft, Verb.USE.value, item)
    if task.ending == Ending.ANYWHERE:
        return True
    _use_where_it_lies(draft, Verb.TAKE.value, item)
    states = draft.items[item].states
    for treatment in task.treatments[: task.treatment_count]:
        if not states & tables.treatments[treatment].gives_state:
            appliance = _nearest_appliance(draft, treatment)
            if appliance == NOTHING:
                return False
            _go_to(draft, appliance)
            _add_move(draft, Verb.TREAT.value + treatment, appliance, item)
            states &= ~tables.treatments[treatment].removes_states
    return True


@inlined
def _slice(tables: Tables, draft: Records, item: int) -> bool:
    """Fetch a blade, slice the item, and put the blade down."""
    blade = _nearest_blade(draft)
    if blade == NOTHING:
        return False
    _use_where_it_lies(draft, Verb.TAKE.value, blade)
    _use_where_it_lies(draft, Verb.SLICE.value, item)
    resting_place = _nearest_that_fits(tables, draft, draft.items[blade].kind)
    if resting_place == NOTHING:
        return False
    _put(draft, blade, resting_place)
    return True


# Choosing the nearest thing. Each gives NOTHING if there is none that can be used.


@helper
def _choose_item(draft: Records, kind: int, meant: int) -> int:
    """The nearest item of a kind that has not been chosen before. If `meant` is an item, only it will do."""
    first, end = items_of_kind(draft, kind)
    best = _TOO_FAR, NOTHING
    for item in range(first, end):
        if not draft.items[item].is_chosen and meant in (NOTHING, item):
            best = _nearer(draft, best, draft.items[item].place, item)
    _, chosen = best
    if chosen != NOTHING:
        draft.items[chosen].is_chosen = True
    return chosen


@helper
def _nearest_blade(draft: Records) -> int:
    best = _TOO_FAR, NOTHING
    for item in range(draft.item_count):
        if draft.items[item].traits & TraitBit.SHARP.value:
            best = _nearer(draft, best, draft.items[item].place, item)
    return best[1]


@helper
def _nearest_target(draft: Records, chore: Records) -> int:
    best = _TOO_FAR, NOTHING
    for place in range(draft.receptacle_count):
        if draft.receptacles[place].kind != chore.place_kind:
            continue
        is_in_room = chore.room_kind == NOTHING or chore.room_kind == room_kind_at(draft, place)
        if is_in_room and (chore.meant_place == NOTHING or chore.meant_place == place):
            best = _nearer(draft, best, place, place)
    return best[1]


@helper
def _nearest_appliance(draft: Records, treatment: int) -> int:
    best = _TOO_FAR, NOTHING
    for place in range(draft.receptacle_count):
        if draft.receptacles[place].treatment == treatment and not draft.receptacles[place].is_broken:
            best = _nearer(draft, best, place, place)
    return best[1]


@helper
def _nearest_that_fits(tables: Tables, draft: Records, item_kind: int) -> int:
    best = _TOO_FAR, NOTHING
    for place in range(draft.receptacle_count):
        if tables.fits[item_kind, draft.receptacles[place].kind]:
            best = _nearer(draft, best, place, place)
    return best[1]


@inlined
def _nearer(draft: Records, best: tuple[int, int], place: int, thing: int) -> tuple[int, int]:
    """The better of two (steps, thing) pairs: the best so far, and that of a thing at a place."""
    steps = _steps_to(draft, place)
    return (steps, thing) if steps < best[0] else best


@helper
def _steps_to(draft: Records, place: int) -> int:
    """How many moves it takes to reach into a place. One whose lid is jammed is `_TOO_FAR`."""
    receptacle = draft.receptacles[place]
    if receptacle.is_broken and receptacle.treatment == NOTHING:
        return _TOO_FAR
    steps = int(draft.agent_spot != receptacle.spot) + int(receptacle.is_closed)
    room = draft.agent_room
    while room != receptacle.room:
        beyond = _next_room(draft, room, receptacle.room)
        is_closed = draft.rooms[max(room, beyond)].is_closed
        steps += _STEPS_THROUGH_CLOSED_DOOR if is_closed else _STEPS_THROUGH_OPEN_DOOR
        room = beyond
    return steps


@inlined
def _next_room(draft: Records, here: int, goal: int) -> int:
    """The next room on the only way to a goal: the child of `here` that leads to it, or else the parent."""
    room = goal
    while room > here:
        if draft.rooms[room].parent == here:
            return room
        room = draft.rooms[room].parent
    return int(draft.rooms[here].parent)


# Moves.


@inlined
def _use_where_it_lies(draft: Records, verb: int, item: int) -> None:
    """Go to an item, and take it, slice it or turn it on."""
    _reach_into(draft, draft.items[item].place)
    _add_move(draft, verb, draft.items[item].place, item)


@inlined
def _put(draft: Records, item: int, place: int) -> None:
    _reach_into(draft, place)
    _add_move(draft, Verb.PUT.value, place, item)
    draft.items[item].place = place


@helper
def _reach_into(draft: Records, place: int) -> None:
    _go_to(draft, place)
    if draft.receptacles[place].is_closed:
        draft.receptacles[place].is_closed = False
        _add_move(draft, Verb.OPEN.value, place, NOTHING)


@helper
def _go_to(draft: Records, place: int) -> None:
    receptacle = draft.receptacles[place]
    while draft.agent_room != receptacle.room:
        _enter(draft, _next_room(draft, draft.agent_room, receptacle.room))
    if draft.agent_spot != receptacle.spot:
        draft.agent_spot = receptacle.spot
        _add_move(draft, Verb.GO.value, place, NOTHING)


@inlined
def _enter(draft: Records, room: int) -> None:
    door = max(draft.agent_room, room)
    if draft.rooms[door].is_closed:
        draft.rooms[door].is_closed = False
        _add_move(draft, Verb.GO.value, draft.receptacle_count + door - 1, NOTHING)
        _add_move(draft, Verb.OPEN.value, draft.receptacle_count + door - 1, NOTHING)
    _add_move(draft, Verb.ENTER.value, room, NOTHING)
    draft.agent_room = room
    draft.agent_spot = NOTHING


@inlined
def _add_move(draft: Records, verb: int, target: int, item: int) -> None:
    """Count a move, and write it down if there is room."""
    if draft.move_count < MAX_MOVES:
        move = draft.moves[draft.move_count]
        move.verb = verb
        move.target = target
        move.item = item
    draft.move_count += 1
