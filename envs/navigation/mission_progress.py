"""Kernels that judge, after each move, which clauses of the mission are met, as BabyAI's verifier does."""

from ...core.jit import Records, inlined
from ..world import Ending
from .arrays import NOTHING, STAGE, GridArrays, VerbNumber, code_at, verb_of
from .bits import bit, first_bits, has_bit
from .cells import CellType, is_door, type_of
from .geometry import DX, DY
from .moves import Move


@inlined
def follow_mission(grid: GridArrays, status: Records, move: int, held_before: int) -> None:
    """Record the clauses that the move just made has met, and end the episode if that wins or loses it.

    `held_before` is the thing that the agent held before the move, or NOTHING.
    """
    agent = grid.agent
    clause_count = grid.settings.clause_count
    is_new_stage = False
    for clause in range(clause_count):
        if grid.settings.mission[clause, STAGE] > agent.stage:
            if agent.done != first_bits(clause):
                break
            # The move that ends a stage may also meet clauses of the next stage. But it cannot break a
            # strict clause there, and the new stage takes the hands to have been empty before the move.
            agent.stage += 1
            is_new_stage = True
            held_before = NOTHING
        if has_bit(agent.done, clause):
            continue
        if _meets(grid, clause, move, held_before):
            agent.done |= bit(clause)
            status.progress += 1 / clause_count
        elif grid.settings.strict[clause] and not is_new_stage and _breaks(grid, clause, move):
            status.ending = Ending.LOST.value
    if agent.done == first_bits(clause_count) and status.ending == Ending.NONE:
        status.ending = Ending.WON.value


@inlined
def _meets(grid: GridArrays, clause: int, move: int, held_before: int) -> bool:
    """Return whether the move just made meets a clause."""
    agent = grid.agent
    x = agent.x + DX[agent.heading]
    y = agent.y + DY[agent.heading]
    verb = verb_of(grid, clause)
    if verb == VerbNumber.GO:
        return _has_target_last_at(grid, clause, x, y)
    if verb == VerbNumber.OPEN:
        opened_a_door = move == Move.TOGGLE and type_of(code_at(grid, x, y)) == CellType.OPEN_DOOR
        return opened_a_door and _has_target_at(grid, clause, x, y)
    if verb == VerbNumber.PICK:
        return move == Move.PICK_UP and held_before == NOTHING and _is_target(grid, clause, agent.held)
    dropped_a_thing = held_before != NOTHING and agent.held == NOTHING
    return dropped_a_thing and _is_target(grid, clause, held_before) and _is_put_beside(grid, clause, x, y)


@inlined
def _breaks(grid: GridArrays, clause: int, move: int) -> bool:
    """Return whether a move that did not meet a strict clause has handled the wrong thing."""
    agent = grid.agent
    verb = verb_of(grid, clause)
    if verb == VerbNumber.GO:
        return False
    if verb == VerbNumber.OPEN:
        front = code_at(grid, agent.x + DX[agent.heading], agent.y + DY[agent.heading])
        return move == Move.TOGGLE and is_door(front)
    if move != Move.PICK_UP or agent.held == NOTHING:
        return False
    return verb == VerbNumber.PICK or not _is_target(grid, clause, agent.held)


@inlined
def _is_target(grid: GridArrays, clause: int, thing: int) -> bool:
    """Return whether the clause may be met by acting on this thing."""
    for index in range(grid.settings.target_count):
        target = grid.targets[index]
        if target.clause == clause and target.thing == thing and not target.beside:
            return True
    return False


@inlined
def _has_target_at(grid: GridArrays, clause: int, x: int, y: int) -> bool:
    """Return whether one of the clause's things is in this cell now."""
    for index in range(grid.settings.target_count):
        target = grid.targets[index]
        thing = grid.things[target.thing]
        if target.clause == clause and thing.x == x and thing.y == y:
            return True
    return False


@inlined
def _has_target_last_at(grid: GridArrays, clause: int, x: int, y: int) -> bool:
    """Return whether one of the clause's things was last recorded in this cell. See `arrays.THING`."""
    for index in range(grid.settings.target_count):
        target = grid.targets[index]
        thing = grid.things[target.thing]
        if target.clause == clause and thing.last_x == x and thing.last_y == y:
            return True
    return False


@inlined
def _is_put_beside(grid: GridArrays, clause: int, x: int, y: int) -> bool:
    """Return whether a cell is next to some Y of the clause "put X next to Y"."""
    for index in range(grid.settings.target_count):
        target = grid.targets[index]
        thing = grid.things[target.thing]
        if target.clause == clause and target.beside and abs(thing.x - x) + abs(thing.y - y) == 1:
            return True
    return False
