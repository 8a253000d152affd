"""Kernels that work out which cells the agent sees, as MiniGrid does, and remember which it has seen.

The view is worked out a row at a time, starting from the agent's row. A set of a row's columns is kept as
bits. Sight is treated as light that starts at the agent: a cell is *lit* if the light reaches it, and *clear*
if it lets light through.
"""

import numpy as np

from ...core.jit import Array, inlined
from .arrays import GridArrays, Trail, mark_trail
from .bits import bit, bit_if, first_bits
from .cells import blocks_view
from .geometry import AGENT_COLUMN, DX, DY, SOUTH, VIEW_SIZE, WEST, is_vertical

_WHOLE_ROW = first_bits(VIEW_SIZE)
_COLUMN_SETS = _WHOLE_ROW + 1
_VISIBLE, _LIT_BEYOND = 0, 1
_FIRST_NOISY_ROW = 2
_HASH_MULTIPLIER = 0x2545F4914F6CDD1D


def _light_table() -> Array:
    """Work out how light spreads in a row, for every set of lit columns and every set of clear ones.

    Light spreads from a lit, clear cell to its neighbour, first rightwards and then leftwards. Each time, it
    also lights the two cells in the next row that are beyond that cell and its neighbour.
    """
    lit, clear = np.indices((_COLUMN_SETS, _COLUMN_SETS))
    lit_beyond = np.zeros_like(lit)
    rightwards = [(column, column + 1) for column in range(VIEW_SIZE - 1)]
    leftwards = [(column, column - 1) for column in range(VIEW_SIZE - 1, 0, -1)]
    for source, neighbour in rightwards + leftwards:
        spreads = lit & clear & bit(source) != 0
        lit[spreads] |= bit(neighbour)
        lit_beyond[spreads] |= bit(neighbour) | bit(source)
    return np.stack([lit, lit_beyond], axis=-1).astype(np.uint8)


_LIGHT = _light_table()
"""uint8 (128, 128, 2), indexed by a row's lit columns and its clear columns.

The last axis has the row's visible columns, and the columns that are lit in the next row.
"""
_MIRRORED = np.array([int(f"{row:0{VIEW_SIZE}b}"[::-1], 2) for row in range(_COLUMN_SETS)], np.uint8)
"""uint8 (128,): each set of columns with left and right swapped."""


@inlined
def view_in_cells(grid: GridArrays) -> tuple[int, int, int]:
    """Return where the agent's view lies in `grid.cells.flat`.

    That is the index of its row 0 and column 0, what each row adds to the index, and what each column adds.
    """
    agent = grid.agent
    width = grid.cells.shape[1]
    dx, dy = DX[agent.heading], DY[agent.heading]
    per_row, per_column = dx + dy * width, dx * width - dy
    return int(agent.y) * width + int(agent.x) - AGENT_COLUMN * per_column, per_row, per_column


@inlined
def update_sight(grid: GridArrays) -> None:
    """Set `agent.sight` for the agent's pose, and add what it sees to the trail."""
    agent = grid.agent
    x, y, heading = agent.x, agent.y, agent.heading
    corner, per_row, per_column = view_in_cells(grid)
    see_through, noise = grid.settings.see_through, grid.settings.noise
    for ahead in range(VIEW_SIZE):
        agent.sight[ahead] = 0
    lit = bit(AGENT_COLUMN)
    for ahead in range(VIEW_SIZE):
        visible = _WHOLE_ROW
        if not see_through:
            clear = _clear_columns(grid.cells, corner + ahead * per_row, per_column)
            visible = _LIGHT[lit, clear, _VISIBLE]
            lit = _LIGHT[lit, clear, _LIT_BEYOND]
        if noise and ahead >= _FIRST_NOISY_ROW:
            visible &= ~_columns_lost_to_noise(noise, x, y, heading, ahead)
        agent.sight[ahead] = visible
        _mark_seen(grid, x, y, heading, ahead, visible)
        if not lit:
            break


@inlined
def _clear_columns(cells: Array, first: int, per_column: int) -> int:
    """Return the columns that let light through, in the row that starts at a flat index."""
    clear = 0
    for column in range(VIEW_SIZE):
        clear |= bit_if(not blocks_view(cells.flat[first + column * per_column]), column)
    return clear


@inlined
def _columns_lost_to_noise(seed: int, x: int, y: int, heading: int, ahead: int) -> int:
    """Return the columns of a row that noise hides, which are a quarter of them on average.

    A hash picks the columns, so the same pose always loses the same cells.
    """
    row_number = ((y * 1024 + x) * 4 + heading) * 8 + ahead  # Different for each row of each pose.
    mixed = (seed + row_number) * _HASH_MULTIPLIER
    mixed = (mixed ^ (mixed >> 32)) * _HASH_MULTIPLIER
    return (mixed >> 48) & (mixed >> 56) & _WHOLE_ROW  # Two random bytes share a bit one time in four.


@inlined
def _mark_seen(grid: GridArrays, x: int, y: int, heading: int, ahead: int, visible: int) -> None:
    """Record the visible columns of one row of the view in the grid's trail."""
    # Facing south or west, the view's columns run against the grid's coordinates.
    if SOUTH <= heading <= WEST:
        visible = _MIRRORED[visible]
    if is_vertical(heading):
        mark_trail(grid.trail[Trail.SEEN_BY_ROW.value], y + ahead * DY[heading], x - AGENT_COLUMN, visible)
    else:
        mark_trail(grid.trail[Trail.SEEN_BY_COLUMN.value], x + ahead * DX[heading], y - AGENT_COLUMN, visible)
