"""Breadth-first search in a draft: `start_flood`, then `add_source` for each source, and then `flood`.

Afterwards `draft.steps` has each reached cell's distance from the nearest source, and is negative elsewhere.
`draft.queue` lists the reached cells, nearest first.
"""

import numpy as np

from ....core.jit import Records, helper, inlined
from ....envs.navigation.cells import TYPES, CellType

UNREACHED = -1
_BLOCKED = -2
_PASSABLE = (CellType.EMPTY, CellType.CLOSED_DOOR, CellType.OPEN_DOOR)
_STEPS_AT_START = np.where(np.isin(TYPES, _PASSABLE), UNREACHED, _BLOCKED).astype(np.int32)
"""For each code, what `steps` holds for such a cell before a search."""


@helper
def start_flood(draft: Records) -> None:
    """Forget the last search. The next may cross ground and doors that are not locked."""
    cells, steps = draft.cells, draft.steps
    for cell in range(draft.size * draft.size):
        steps[cell] = _STEPS_AT_START[cells[cell]]
    draft.queue_length = 0


@inlined
def add_source(draft: Records, cell: int) -> None:
    """Let the search start from a cell, whatever is in it."""
    draft.steps[cell] = 0
    draft.queue[draft.queue_length] = cell
    draft.queue_length += 1


@helper
def flood(draft: Records, last_cell: int) -> None:
    """Spread from the sources until `last_cell` is reached, or with NO_CELL as far as there is a way."""
    steps, queue = draft.steps, draft.queue
    # This loop takes much of the generator's time. Unsigned indices spare numba its test for negative ones.
    one, size = np.uint32(1), np.uint32(draft.size)
    end = draft.queue_length
    for head in range(len(queue)):
        if head == end or steps[last_cell] >= 0:
            break
        cell = queue[head]
        gain = steps[cell] + 1 - UNREACHED
        for neighbour in (cell + one, cell + size, cell - one, cell - size):
            # The processor could not predict an `if`, so an old neighbour is written too, and not counted.
            is_new = steps[neighbour] == UNREACHED
            steps[neighbour] += gain * is_new
            queue[np.uint32(end)] = neighbour
            end += is_new
    draft.queue_length = end
