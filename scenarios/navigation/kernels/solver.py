"""Plays a draft's mission with the whole grid in view, and records the moves, which are the witness.

It meets the clauses in order, by walks of the fewest cells, and opens locks when they are in the way. It
moves nothing else. If it is stuck it sets `draft.has_failed`, and changes no cell after that.
"""

from ....core.jit import Records, helper, inlined
from ....envs.navigation.arrays import VerbNumber
from ....envs.navigation.cells import EMPTY, GOAL, CellType, type_of, with_type
from ....envs.navigation.geometry import turned
from ....envs.navigation.grid_search import flat_step
from ....envs.navigation.moves import Move
from .flood import add_source, flood, start_flood
from .placement import occupy
from .records import BESIDE, MAX_MOVES, NO_CODE, WHAT

_QUARTER_TURNS = (0, 1, -1, 2)
"""The ways to turn, in order of preference: not at all, right, left and about."""


@helper
def solve(draft: Records, outline: Records) -> None:
    """Win the mission, or step on the goal square if there is no mission."""
    draft.cell, draft.heading = draft.start, draft.start_heading
    draft.held = NO_CODE
    draft.locks_opened = draft.move_count = 0
    if outline.clause_count == 0:
        _unlock_way_to(draft, GOAL)
        _go_to(draft, GOAL)
        _record(draft, Move.FORWARD.value)
    for clause in range(outline.clause_count):
        verb, what = outline.verbs[clause], outline.names[clause, WHAT]
        if verb == VerbNumber.PUT:
            _unlock_way_to(draft, outline.names[clause, BESIDE])  # First, while the hands are free for keys.
        _unlock_way_to(draft, what)
        if verb == VerbNumber.GO:
            _go_to(draft, what)
        elif verb == VerbNumber.OPEN:
            _go_to(draft, what)
            _open_door(draft)
        else:
            _pick_up(draft, what)
        if verb == VerbNumber.PUT:
            _put_beside(draft, outline.names[clause, BESIDE])
        if draft.move_count == 0:  # A clause is only judged after a move.
            _record(draft, Move.WAIT.value)


@helper
def _unlock_way_to(draft: Records, code: int) -> None:
    """Open locks, the nearest to the start first, until a thing of this code is within reach."""
    while draft.locks_opened < draft.lock_count:
        _find_way_to(draft, code)
        if draft.steps[draft.cell] > 0 or draft.has_failed:
            return
        door = draft.cells[draft.locks[draft.locks_opened]]
        key = with_type(door, CellType.KEY.value)
        _pick_up(draft, key)
        _go_to(draft, with_type(key, CellType.LOCKED_DOOR.value))
        _open_door(draft)
        draft.locks_opened += 1


@helper
def _open_door(draft: Records) -> None:
    """Open the door in front. If it is open already, close it first."""
    if draft.has_failed:
        return
    door = _front(draft)
    if type_of(draft.cells[door]) == CellType.OPEN_DOOR:
        _record(draft, Move.TOGGLE.value)
    _record(draft, Move.TOGGLE.value)
    draft.cells[door] = with_type(draft.cells[door], CellType.OPEN_DOOR.value)


@helper
def _pick_up(draft: Records, code: int) -> None:
    if draft.held != NO_CODE:
        _free_hands(draft)
    _go_to(draft, code)
    if draft.has_failed:
        return
    _record(draft, Move.PICK_UP.value)
    draft.held, draft.held_from = code, _front(draft)
    draft.cells[draft.held_from] = EMPTY


@helper
def _free_hands(draft: Records) -> None:
    """Drop what is held in the nearest cell where it is in nobody's way. Its old cell is one such."""
    start_flood(draft)
    for index in range(draft.free_count):
        cell = draft.free[index]
        if cell == draft.held_from or not draft.is_taken[cell]:
            _add_place_to_drop(draft, cell)
    _drop(draft)


@helper
def _put_beside(draft: Records, code: int) -> None:
    start_flood(draft)
    for index in range(draft.thing_count):
        if draft.thing_codes[index] == code:
            for heading in range(4):
                _add_place_to_drop(draft, draft.thing_cells[index] + flat_step(heading, draft.size))
    _drop(draft)


@inlined
def _add_place_to_drop(draft: Records, cell: int) -> None:
    if draft.cells[cell] == EMPTY and cell != draft.cell:
        add_source(draft, cell)


@helper
def _drop(draft: Records) -> None:
    """Drop what is held on the nearest of the search's sources."""
    flood(draft, draft.cell)
    _walk(draft)
    _record(draft, Move.DROP.value)
    if not draft.has_failed:
        occupy(draft, _front(draft), draft.held)
    draft.held = NO_CODE


@helper
def _go_to(draft: Records, code: int) -> None:
    _find_way_to(draft, code)
    _walk(draft)


@helper
def _find_way_to(draft: Records, code: int) -> None:
    """Search from the things that began with this code. The solver never seeks one that it has moved."""
    start_flood(draft)
    if code == GOAL:
        add_source(draft, draft.goal)
    for index in range(draft.thing_count):
        if draft.thing_codes[index] == code:
            add_source(draft, draft.thing_cells[index])
    flood(draft, draft.cell)


@helper
def _walk(draft: Records) -> None:
    """Follow the last search back until the agent faces one of its sources. Open doors on the way."""
    if draft.steps[draft.cell] <= 0:
        draft.has_failed = True
    while not draft.has_failed:
        _turn_towards_source(draft)
        front = _front(draft)
        if draft.steps[front] == 0:
            return
        if type_of(draft.cells[front]) == CellType.CLOSED_DOOR:
            _open_door(draft)
        _record(draft, Move.FORWARD.value)
        draft.cell = front


@inlined
def _turn_towards_source(draft: Records) -> None:
    nearer = draft.steps[draft.cell] - 1
    for quarter_turns in _QUARTER_TURNS:
        heading = turned(draft.heading, quarter_turns)
        if draft.steps[draft.cell + flat_step(heading, draft.size)] == nearer:
            draft.heading = heading
            for _ in range(abs(quarter_turns)):
                _record(draft, Move.RIGHT.value if quarter_turns > 0 else Move.LEFT.value)
            return


@inlined
def _front(draft: Records) -> int:
    return int(draft.cell + flat_step(draft.heading, draft.size))


@inlined
def _record(draft: Records, move: int) -> None:
    if draft.move_count == MAX_MOVES:
        draft.has_failed = True
    else:
        draft.moves[draft.move_count] = move
        draft.move_count += 1
