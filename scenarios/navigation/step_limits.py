"""A generated scenario's step limit: enough to see the whole grid, and to do the mission twice over."""

from ...core.jit import Array, inlined_or_python, kernel
from ...envs.navigation.cells import WALL, is_door

MAX_STEPS_PER_CELL = 12
"""No step limit is higher than this for each cell of the grid. Few come near it."""
_SPARE_STEPS = 30
_STEPS_PER_WITNESS_MOVE = 2
_CELLS_SEEN_PER_STEP = 3
_STEPS_PER_NARROW_CELL = 2
_STEPS_PER_DOOR = 4
_WALLS_BY_A_NARROW_CELL = 2


@kernel
def exploring_steps(cells: Array) -> int:
    """Return the steps allowed for seeing all of a grid, which is uint8 (height, width) with a wall round it.

    Open ground is seen from afar, but a corridor or a corner must be walked into and out of again.
    """
    height, width = cells.shape
    ground = narrow_cells = doors = 0
    for y in range(1, height - 1):
        for x in range(1, width - 1):
            if cells[y, x] == WALL:
                continue
            walls = 0
            for neighbour in (cells[y, x - 1], cells[y, x + 1], cells[y - 1, x], cells[y + 1, x]):
                walls += neighbour == WALL
            ground += 1
            narrow_cells += walls >= _WALLS_BY_A_NARROW_CELL
            doors += is_door(cells[y, x])
    return ground // _CELLS_SEEN_PER_STEP + _STEPS_PER_NARROW_CELL * narrow_cells + _STEPS_PER_DOOR * doors


@inlined_or_python
def step_limit(exploring: int, witness_moves: int, cell_count: int) -> int:
    """Return the step limit of a grid with so many cells, given its `exploring_steps`."""
    steps = _SPARE_STEPS + _STEPS_PER_WITNESS_MOVE * witness_moves + exploring
    return min(steps, MAX_STEPS_PER_CELL * cell_count)
