"""Works out once what every scenario in a layout needs to know: its rooms, and where things may stand."""

import numpy as np

from ....core.jit import Array, Records, helper, kernel
from ....envs.navigation.cells import EMPTY, WALL
from ....envs.navigation.masks import is_out_of_the_way
from ..step_limits import exploring_steps
from ..terrain import DOORWAY
from .flood import UNREACHED, add_source, flood, start_flood
from .records import NO_CELL, Site


@kernel
def survey(
    grid: Array,
    domain: int,
    layout_hash: np.uint64,
    layouts: Records,
    all_tiles: Records,
    row: int,
    drafts: Records,
) -> None:
    """Write a layout to a row of a `LayoutTable`. `grid` is uint8 (size, size). `drafts` is scratch space."""
    layout, tiles, draft = layouts[row], all_tiles[row], drafts[0]
    size = len(grid)
    layout.hash = layout_hash
    layout.domain = domain
    layout.size = draft.size = size
    layout.door_count = layout.free_count = 0
    layout.exploring_steps = exploring_steps(grid)
    for y in range(size):
        for x in range(size):
            code = grid[y, x]
            tile = tiles[y * size + x]
            tile.code = code
            tile.site = Site.IN_THE_WAY.value
            if code == EMPTY and is_out_of_the_way(grid, x, y):
                lowest_neighbour = min(grid[y, x - 1], grid[y, x + 1], grid[y - 1, x], grid[y + 1, x])
                tile.site = Site.FREE_ALONG_WALL.value if lowest_neighbour == WALL else Site.FREE.value
                layout.free_count += 1
            layout.door_count += code == DOORWAY
            draft.cells[y * size + x] = WALL if code == DOORWAY else code
    _number_rooms(draft, layout, tiles)


@helper
def _number_rooms(draft: Records, layout: Records, tiles: Records) -> None:
    """Give each empty cell its room. The draft has the layout, with its doorways walled up."""
    layout.room_count = 0
    start_flood(draft)
    for cell in range(draft.size * draft.size):
        if draft.steps[cell] == UNREACHED:
            draft.queue_length = 0
            add_source(draft, cell)
            flood(draft, NO_CELL)
            for index in range(draft.queue_length):
                tiles[draft.queue[index]].room = layout.room_count
            layout.room_count += 1
