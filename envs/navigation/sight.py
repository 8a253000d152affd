"""The kernels that work out which cells are in sight, and remember which have been."""

import numpy as np

from ...core.jit import Array, inlined
from .arrays import VIEW, Grids, Trail, code_at
from .cells import ACROSS, DOWN, Sort


def _light() -> Array:
    """For a row's lit and clear cells, as bits: all that is visible in it, and what that lights in the next.

    Light spreads to the right and then to the left, and from each clear cell into the row beyond.
    """
    lit, clear = np.indices((128, 128))
    beyond = np.zeros_like(lit)
    for source, target in [(i, i + 1) for i in range(VIEW - 1)] + [
        (i, i - 1) for i in range(VIEW - 1, 0, -1)
    ]:
        spreads = (lit & clear) >> source & 1
        lit |= spreads << target
        beyond |= spreads << target | spreads << source
    return np.stack([lit, beyond], axis=-1).astype(np.uint8)


_LIGHT = _light()
_MIRRORED = np.array([int(f"{bits:07b}"[::-1], 2) for bits in range(128)], np.uint8)


@inlined
def code_in_view(grid: Grids, x: int, y: int, heading: int, ahead: int, column: int) -> int:
    across, down = ACROSS[heading], DOWN[heading]
    return code_at(grid, x + ahead * across - (column - 3) * down, y + ahead * down + (column - 3) * across)


@inlined
def mark(plane: Array, line: int, first: int, bits: int) -> None:
    shifted = bits << (first & 7)
    plane[np.uint32(line), np.uint32(first >> 3)] |= shifted & 0xFF
    plane[np.uint32(line), np.uint32((first >> 3) + 1)] |= shifted >> 8


@inlined
def _missed(seed: int) -> int:
    """Bits of which a quarter are set, by a multiplicative hash."""
    mixed = seed * 0x2545F4914F6CDD1D
    mixed = (mixed ^ mixed >> 32) * 0x2545F4914F6CDD1D
    return mixed >> 48 & mixed >> 56 & 127


@inlined
def look(grid: Grids) -> None:
    agent = grid.agent
    x, y, heading, lit = agent.x, agent.y, agent.heading, 1 << 3
    for ahead in range(VIEW):
        visible = 127
        if not grid.about.see_through:
            clear = 0
            for column in range(VIEW):
                clear |= (code_in_view(grid, x, y, heading, ahead, column) >> 3 > Sort.LOCKED) << column
            visible, lit = _LIGHT[lit, clear, 0], _LIGHT[lit, clear, 1]
        if grid.about.noise and ahead > 1:
            visible &= ~_missed(grid.about.noise + (((y << 10 | x) << 2 | heading) << 3 | ahead))
        agent.sight[ahead] = visible
        in_order = _MIRRORED[visible] if heading == 1 or heading == 2 else visible
        if heading & 1:
            mark(grid.trail[Trail.SEEN_BY_ROW.value], y + ahead * DOWN[heading], x - 3, in_order)
        else:
            mark(grid.trail[Trail.SEEN_BY_COLUMN.value], x + ahead * ACROSS[heading], y - 3, in_order)
