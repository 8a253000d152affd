"""The navigation world's rules, as kernels: what each move does, and what the agent then sees."""

import numpy as np

from ...core.jit import Array, Records, hot_kernel, inlined, kernel
from ..world import Ending
from .arrays import NOTHING, VIEW, Grids, Move, Refusal, Trail, code_at, one
from .cells import ACROSS, DOWN, EMPTY, ENCODED, UNKNOWN, Sort
from .goal import follow_mission
from .sight import code_in_view, look, mark


@inlined
def refusal(grid: Grids, move: int, front: int) -> Refusal:
    sort, held = front >> 3, grid.agent.held
    if move == Move.FORWARD:
        return Refusal.NONE if Sort.EMPTY <= sort <= Sort.LAVA else Refusal.BLOCKED
    if move == Move.PICK_UP:
        if not Sort.KEY <= sort <= Sort.BOX:
            return Refusal.NOTHING_TO_TAKE
        return Refusal.HANDS_FULL if held >= 0 else Refusal.NONE
    if move == Move.DROP:
        return Refusal.HANDS_EMPTY if held < 0 else Refusal.NONE if sort == Sort.EMPTY else Refusal.NO_SPACE
    if move == Move.TOGGLE:
        if sort == Sort.LOCKED:
            return (
                Refusal.NONE
                if held >= 0 and grid.things[held].code == _as(Sort.KEY, front)
                else Refusal.LOCKED
            )
        if sort != Sort.CLOSED and sort != Sort.OPEN and sort != Sort.BOX:
            return Refusal.NOTHING_TO_TOGGLE
    return Refusal.NONE


@inlined
def _as(sort: Sort, code: int) -> int:
    """Of the same colour."""
    return sort.value << 3 | code & 7


@inlined
def _thing_at(grid: Grids, x: int, y: int) -> int:
    for index in range(grid.about.things):
        if grid.things[index].x == x and grid.things[index].y == y:
            return index
    return NOTHING


@inlined
def _place(grid: Grids, index: int, x: int, y: int) -> None:
    """Fill a cell with a thing, or with NOTHING."""
    grid.cells[y, x] = grid.things[index].code if index >= 0 else EMPTY
    if index >= 0:
        grid.things[index].x, grid.things[index].y = x, y


@inlined
def _carry_out(grid: Grids, move: int, front: int, x: int, y: int) -> None:
    agent = grid.agent
    if move <= Move.RIGHT:
        agent.heading = (agent.heading + 2 * move - 1) & 3
    elif move == Move.FORWARD:
        plane = Trail.WALKED_SOUTH.value if agent.heading & 1 else Trail.WALKED_EAST.value
        mark(grid.trail[plane], min(y, agent.y), min(x, agent.x), 1)
        agent.x, agent.y = x, y
    elif move == Move.DROP:
        _place(grid, agent.held, x, y)
        agent.held = NOTHING
    elif front >> 3 < Sort.KEY:
        grid.cells[y, x] = _as(Sort.CLOSED if front >> 3 == Sort.OPEN else Sort.OPEN, front)
    else:
        index = _thing_at(grid, x, y)
        grid.things[index].x = grid.things[index].y = NOTHING
        _place(grid, grid.things[index].contains if move == Move.TOGGLE else NOTHING, x, y)
        agent.held = index if move == Move.PICK_UP else agent.held


@inlined
def _fails(grid: Grids, move: int, x: int, y: int) -> bool:
    """Whether a legal move comes to nothing. That is no refusal, or the mask would give it away."""
    about = grid.about
    if x == about.glitch_x and y == about.glitch_y and move >= Move.FORWARD and not grid.agent.glitched:
        grid.agent.glitched = 1
        return True
    return bool(x == about.jam_x and y == about.jam_y and move == Move.TOGGLE)


@inlined
def play(grid: Grids, status: Records, move: int) -> bool:
    """Return whether the move failed."""
    agent = grid.agent
    x, y, held_before = agent.x + ACROSS[agent.heading], agent.y + DOWN[agent.heading], agent.held
    front = code_at(grid, x, y)
    why = refusal(grid, move, front)
    status.refusal, status.reward = why.value, 0
    if why == Refusal.NONE and move != Move.WAIT:
        if _fails(grid, move, x, y):
            return True
        _carry_out(grid, move, front, x, y)
        look(grid)
    if move == Move.FORWARD and (front >> 3 == Sort.GOAL or front >> 3 == Sort.LAVA):
        status.ending = Ending.WON.value if front >> 3 == Sort.GOAL else Ending.LOST.value
    if grid.about.clauses:
        if move == Move.DROP or not grid.about.minigrid:
            for index in range(grid.about.targets):
                thing = grid.things[grid.targets[index].thing]
                thing.last_x, thing.last_y = thing.x, thing.y
        follow_mission(grid, status, move, held_before)
    if status.ending == Ending.WON:
        status.reward = 1 - 0.9 * (status.steps / status.limit) if grid.about.minigrid else 1
        status.progress = 1
    return False


@kernel
def begin(grids: Grids) -> None:
    look(one(grids, 0))


@hot_kernel
def step(grids: Grids, status: Records, moves: Array) -> None:
    for slot in range(len(moves)):
        play(one(grids, slot), status[slot], moves[slot])


@hot_kernel
def follow(grids: Grids, status: Records, moves: Array) -> tuple[int, bool]:
    """Play moves until one fails or the episode ends. Return how many were played, and whether one failed.

    The first is counted already, and each further one costs a step.
    """
    grid, own = one(grids, 0), status[0]
    for index in range(len(moves)):
        if index and (own.ending or own.steps >= own.limit):
            return index, False
        own.steps += index > 0
        if play(grid, own, moves[index]):
            return index + 1, True
    return len(moves), False


@hot_kernel
def observe(grids: Grids, images: Array, headings: Array, missions: Array, masks: Array) -> None:
    """MiniGrid's images go by column, then by row from the farthest. The agent's cell shows what it holds."""
    for slot in range(len(images)):
        grid, image = one(grids, slot), images[slot]
        agent = grid.agent
        x, y, heading = agent.x, agent.y, agent.heading
        for ahead in range(VIEW):
            visible = agent.sight[ahead]
            for column in range(VIEW if visible else 0):
                code = code_in_view(grid, x, y, heading, ahead, column) if visible >> column & 1 else UNKNOWN
                for part in range(3):
                    image[column, VIEW - 1 - ahead, part] = ENCODED[np.uint8(code), part]
        for part in range(3):
            image[3, VIEW - 1, part] = ENCODED[
                grid.things[agent.held].code if agent.held >= 0 else EMPTY, part
            ]
        headings[slot] = heading
        for clause in range(grid.about.clauses):
            for part in range(8):
                missions[slot, 8 * clause + part] = grid.about.mission[clause, part]
        front = code_in_view(grid, x, y, heading, 1, 3)
        for move in range(Move.WAIT.value + 1):
            masks[slot, move] = refusal(grid, move, front) == Refusal.NONE
