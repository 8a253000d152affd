"""The navigation world's rules, as kernels: which moves are allowed, and what each does."""

from ...core.jit import Array, Records, hot_kernel, inlined, kernel
from ..world import Ending
from .arrays import NOTHING, GridArrays, Trail, code_at, grid_in_slot, mark_trail
from .cells import EMPTY, CellType, is_door, is_portable, is_walkable, type_of, with_type
from .geometry import DX, DY, is_vertical
from .mission_progress import follow_mission
from .moves import Move, Refusal, heading_after
from .sight import update_sight

_MINIGRID_TIME_PENALTY = 0.9
"""In MiniGrid a win pays 1, less this times the share of the step limit that was used."""


@kernel
def begin(grids: GridArrays) -> None:
    """Give the agent of a batch of one its first view."""
    update_sight(grid_in_slot(grids, 0))


@hot_kernel
def step(grids: GridArrays, status: Records, moves: Array) -> None:
    """Play one move in each grid of a batch. `status` is STATUS (batch,) and `moves` is int64 (batch,)."""
    for slot in range(len(moves)):
        play_move(grid_in_slot(grids, slot), status[slot], moves[slot])


@hot_kernel
def play_walk(grids: GridArrays, statuses: Records, moves: Array) -> tuple[int, bool]:
    """Play several moves in a batch of one, until a move fails, the episode ends or the steps run out.

    The caller has counted the first move as a step already, and each further move costs another step.
    Return how many moves were played, and whether the last of them failed.
    """
    grid = grid_in_slot(grids, 0)
    status = statuses[0]
    for index in range(len(moves)):
        if index > 0:
            if status.ending != Ending.NONE or status.steps >= status.limit:
                return index, False
            status.steps += 1
        failed = play_move(grid, status, moves[index])
        if failed:
            return index + 1, True
    return len(moves), False


@inlined
def play_move(grid: GridArrays, status: Records, move: int) -> bool:
    """Play one move in one grid, and write its outcome to `status`.

    Return whether the move failed, at a glitch or a jammed door. A move that is refused has not failed.
    """
    agent = grid.agent
    held_before = agent.held
    x = agent.x + DX[agent.heading]
    y = agent.y + DY[agent.heading]
    front = code_at(grid, x, y)
    refusal = refusal_of(grid, move, front)
    status.refusal = refusal.value
    status.reward = 0

    if refusal == Refusal.NONE and move != Move.WAIT:
        if _fails(grid, move, x, y):
            return True
        _carry_out(grid, move, front, x, y)
        update_sight(grid)

    if move == Move.FORWARD and type_of(front) == CellType.GOAL:
        status.ending = Ending.WON.value
    elif move == Move.FORWARD and type_of(front) == CellType.LAVA:
        status.ending = Ending.LOST.value
    if grid.settings.clause_count > 0:
        # BabyAI updates its targets' positions only on a drop, even a refused drop. Imported levels copy it.
        if move == Move.DROP or not grid.settings.minigrid:
            _refresh_target_positions(grid)
        follow_mission(grid, status, move, held_before)
    if status.ending == Ending.WON:
        status.progress = 1
        status.reward = 1
        if grid.settings.minigrid:
            status.reward = 1 - _MINIGRID_TIME_PENALTY * (status.steps / status.limit)
    return False


@inlined
def refusal_of(grid: GridArrays, move: int, front: int) -> Refusal:
    """Return why a move is not allowed, given the code of the cell in front, or `Refusal.NONE` if it is."""
    hands_are_empty = grid.agent.held == NOTHING
    if move == Move.FORWARD:
        if not is_walkable(front):
            return Refusal.BLOCKED
    elif move == Move.PICK_UP:
        if not is_portable(front):
            return Refusal.NOTHING_TO_TAKE
        if not hands_are_empty:
            return Refusal.HANDS_FULL
    elif move == Move.DROP:
        if hands_are_empty:
            return Refusal.HANDS_EMPTY
        if type_of(front) != CellType.EMPTY:
            return Refusal.NO_SPACE
    elif move == Move.TOGGLE:
        if not is_door(front) and type_of(front) != CellType.BOX:
            return Refusal.NOTHING_TO_TOGGLE
        if type_of(front) == CellType.LOCKED_DOOR and not _holds_key_to(grid, front):
            return Refusal.LOCKED
    return Refusal.NONE


@inlined
def _holds_key_to(grid: GridArrays, door: int) -> bool:
    held = grid.agent.held
    return bool(held != NOTHING and grid.things[held].code == with_type(door, CellType.KEY))


@inlined
def _fails(grid: GridArrays, move: int, x: int, y: int) -> bool:
    """Return whether an allowed move towards (x, y) does nothing. A glitch fails one move and is then spent.

    A failure does not count as a refusal, since the action mask would then reveal the glitch or the jam.
    """
    settings = grid.settings
    faces_glitch = x == settings.glitch_x and y == settings.glitch_y
    if faces_glitch and move != Move.LEFT and move != Move.RIGHT and not grid.agent.glitched:
        grid.agent.glitched = True
        return True
    return bool(x == settings.jam_x and y == settings.jam_y and move == Move.TOGGLE)


@inlined
def _carry_out(grid: GridArrays, move: int, front: int, x: int, y: int) -> None:
    """Make an allowed move other than waiting. The cell in front is (x, y), and its code is `front`."""
    agent = grid.agent
    if move == Move.LEFT or move == Move.RIGHT:
        agent.heading = heading_after(agent.heading, move)
    elif move == Move.FORWARD:
        _step_to(grid, x, y)
    elif move == Move.PICK_UP:
        agent.held = _take_off_grid(grid, x, y)
    elif move == Move.DROP:
        _put_on_grid(grid, agent.held, x, y)
        agent.held = NOTHING
    elif type_of(front) == CellType.BOX:
        _open_box(grid, x, y)
    elif type_of(front) == CellType.OPEN_DOOR:
        grid.cells[y, x] = with_type(front, CellType.CLOSED_DOOR)
    else:
        grid.cells[y, x] = with_type(front, CellType.OPEN_DOOR)


@inlined
def _step_to(grid: GridArrays, x: int, y: int) -> None:
    agent = grid.agent
    plane = Trail.WALKED_SOUTH.value if is_vertical(agent.heading) else Trail.WALKED_EAST.value
    mark_trail(grid.trail[plane], min(y, agent.y), min(x, agent.x), 1)
    agent.x, agent.y = x, y


@inlined
def _open_box(grid: GridArrays, x: int, y: int) -> None:
    """Remove the box in a cell, and leave its contents there."""
    box = _take_off_grid(grid, x, y)
    contents = grid.things[box].contains
    if contents != NOTHING:
        _put_on_grid(grid, contents, x, y)


@inlined
def _take_off_grid(grid: GridArrays, x: int, y: int) -> int:
    """Empty a cell, and return the index of the thing that was in it."""
    grid.cells[y, x] = EMPTY
    for index in range(grid.settings.thing_count):
        thing = grid.things[index]
        if thing.x == x and thing.y == y:
            thing.x = thing.y = NOTHING
            return index
    return NOTHING


@inlined
def _put_on_grid(grid: GridArrays, index: int, x: int, y: int) -> None:
    thing = grid.things[index]
    thing.x, thing.y = x, y
    grid.cells[y, x] = thing.code


@inlined
def _refresh_target_positions(grid: GridArrays) -> None:
    """Copy the present position of each of the mission's things to its `last_x` and `last_y`."""
    for index in range(grid.settings.target_count):
        thing = grid.things[grid.targets[index].thing]
        thing.last_x, thing.last_y = thing.x, thing.y
