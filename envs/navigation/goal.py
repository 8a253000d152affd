"""The kernels that follow a mission through its stages and clauses."""

import numpy as np

from ...core.jit import Records, inlined
from ..world import Ending
from .arrays import NOTHING, Grids, Move, Wants, code_at
from .cells import ACROSS, DOWN, Sort


@inlined
def _verify(grid: Grids, clause: int, move: int, held_before: int) -> Ending:
    """Whether this move met a clause, or broke a strict one."""
    agent, verb = grid.agent, np.int64(grid.about.mission[clause, 1])
    x, y = agent.x + ACROSS[agent.heading], agent.y + DOWN[agent.heading]
    met = holds_target = dropped_target = beside = False
    for index in range(grid.about.targets):
        target = grid.targets[index]
        if target.clause != clause:
            continue
        thing = grid.things[target.thing]
        if target.beside:
            beside |= abs(thing.x - x) + abs(thing.y - y) == 1
        elif verb == Wants.GO:
            met |= thing.last_x == x and thing.last_y == y
        elif verb == Wants.OPEN:
            met |= (
                move == Move.TOGGLE
                and thing.x == x
                and thing.y == y
                and code_at(grid, x, y) >> 3 == Sort.OPEN
            )
        else:
            holds_target |= target.thing == agent.held
            dropped_target |= target.thing == held_before and agent.held < 0
    met |= verb == Wants.PICK and move == Move.PICK_UP and held_before < 0 and holds_target
    if met or (verb == Wants.PUT and dropped_target and beside):
        return Ending.WON
    if not grid.about.strict[clause] or verb == Wants.GO:
        return Ending.NONE
    if verb == Wants.OPEN:
        sort = code_at(grid, x, y) >> 3
        broken = move == Move.TOGGLE and (sort == Sort.OPEN or sort == Sort.CLOSED or sort == Sort.LOCKED)
    else:
        broken = move == Move.PICK_UP and agent.held >= 0 and (verb == Wants.PICK or not holds_target)
    return Ending.LOST if broken else Ending.NONE


@inlined
def follow_mission(grid: Grids, status: Records, move: int, held_before: int) -> None:
    agent, clauses, fresh = grid.agent, grid.about.clauses, False
    for clause in range(clauses):
        if grid.about.mission[clause, 0] > agent.stage:
            if agent.done != (1 << clause) - 1:
                break
            # The move that ends a stage counts for the next too. It cannot break that one, which also
            # knows nothing of what was held before.
            agent.stage, held_before, fresh = agent.stage + 1, NOTHING, True
        if not agent.done >> clause & 1:
            verdict = _verify(grid, clause, move, held_before)
            if verdict == Ending.WON:
                agent.done |= 1 << clause
                status.progress += 1 / clauses
            elif verdict == Ending.LOST and not fresh:
                status.ending = Ending.LOST.value
    if agent.done == (1 << clauses) - 1 and status.ending == Ending.NONE:
        status.ending = Ending.WON.value
