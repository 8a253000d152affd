"""Kernels that lay out walls, doorways and lava.

Each kernel fills `grid`, which is uint8 (height, width), has no margin and starts as solid wall. Random
numbers come from `rng_state`, which is uint64 (1,), since a kernel cannot call Python's `Random`.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from ...core.jit import Array, inlined, inlined_or_python, kernel
from ...envs.navigation.bits import bit, has_bit
from ...envs.navigation.cells import EMPTY, LAVA, WALL, code_of
from ...envs.navigation.geometry import DX, DY, turned

DOORWAY = code_of("door")
"""Where a door will be. It gets its colour and state later."""

_LCG_MULTIPLIER = np.uint64(6364136223846793005)
_LCG_INCREMENT = np.uint64(1442695040888963407)
_LCG_WEAK_BITS = np.uint64(33)

_LEFT, _TOP, _RIGHT, _BOTTOM = range(4)
"""Where a row of `rooms` keeps each edge. The right and bottom edges are the first cells outside the room."""
_MIN_ROOM_SIDE = 3
_MIN_ROOMS = 2
_MIN_CELLS_PER_ROOM, _MAX_CELLS_PER_ROOM = 45, 70
_MAX_PILLARS = 2
_TRIES_PER_ROOM = 60
_CELLS_PER_MAZE_LOOP = 40
_CAVE_SHARE = 0.75
_CELLS_PER_LAVA_TRY = 5
_CELLS_PER_SQUARE = 100
_SQUARE_SIDE = 5
_BARRIER_TRIES = 300
_MAX_BARRIER_LENGTH = 6
_MIN_DETOUR = 0.2
"""A barrier is kept only if it adds this many steps to the mean distance from the first empty cell."""


class DomainNumber(IntEnum):
    """A kind of place, as kernels have it."""

    ROOMS = 0
    MAZE = 1
    FLAT = 2
    CAVE = 3
    STREETS = 4


class TerrainScratch(NamedTuple):
    """The arrays that `lay_out` overwrites."""

    rooms: Array
    stack: Array
    ground: Array
    tried: Array
    """For each cell, a bit for each heading in which a barrier from it would be refused again."""
    unreached: Array
    queue: Array

    @classmethod
    def blank(cls, max_size: int, max_rooms: int) -> "TerrainScratch":
        """Return arrays that are large enough for layouts up to this size."""
        return cls(
            rooms=np.empty((max_rooms, 4), np.int64),
            stack=np.empty((max_size**2, 2), np.int64),
            ground=np.empty(max_size**2, np.bool_),
            tried=np.empty(max_size**2, np.uint8),
            unreached=np.empty(max_size**2, np.bool_),
            queue=np.empty(max_size**2, np.uint32),
        )


@inlined_or_python
def has_rooms(domain: int) -> bool:
    """Return whether a `DomainNumber` is divided into rooms."""
    return domain == DomainNumber.ROOMS or domain == DomainNumber.FLAT


@inlined_or_python
def is_outdoors(domain: int) -> bool:
    """Return whether a `DomainNumber` is a cave or streets."""
    return domain >= DomainNumber.CAVE


@inlined_or_python
def usual_room_counts(size: int) -> tuple[int, int]:
    """Return the fewest and the most rooms of a grid, for when the user gives no number."""
    area = size * size
    return max(_MIN_ROOMS, area // _MAX_CELLS_PER_ROOM), max(_MIN_ROOMS, area // _MIN_CELLS_PER_ROOM)


@inlined_or_python
def lay_out(grid: Array, domain: int, room_count: int, rng_state: Array, scratch: TerrainScratch) -> bool:
    """Fill a square grid with a `DomainNumber`'s terrain. Return False if it has rooms, but too few.

    Called from Python, it compiles only the kernels of the domains that it is given.
    """
    if has_rooms(domain):
        return divide_into_rooms(grid, rng_state, scratch.rooms[:room_count]) == room_count
    if domain == DomainNumber.MAZE:
        dig_maze(grid, rng_state, scratch.stack)
        return True
    if domain == DomainNumber.CAVE:
        dig_cave(grid, rng_state)
    else:
        lay_streets(grid, rng_state)
    add_barriers(grid.reshape(grid.size), len(grid), rng_state, scratch)
    return True


@inlined
def _draw_below(rng_state: Array, count: int) -> int:
    """Draw a number from 0 to `count - 1`, with Knuth's 64-bit linear congruential generator."""
    rng_state[0] = rng_state[0] * _LCG_MULTIPLIER + _LCG_INCREMENT
    return int(np.int64(rng_state[0] >> _LCG_WEAK_BITS) % count)


@inlined
def _draw_between(rng_state: Array, low: int, high: int) -> int:
    """Draw a number from `low` to `high`, both included."""
    return low + _draw_below(rng_state, high - low + 1)


@inlined
def _draw_inner_cell(rng_state: Array, grid: Array) -> tuple[int, int]:
    """Draw the x and y of a cell that is not in the outer wall."""
    height, width = grid.shape
    x = _draw_between(rng_state, 1, width - 2)
    y = _draw_between(rng_state, 1, height - 2)
    return x, y


@inlined
def _clear(grid: Array, left: int, top: int, width: int, height: int) -> None:
    """Empty a rectangle of cells, as far as the outer wall."""
    grid_height, grid_width = grid.shape
    for y in range(top, min(top + height, grid_height - 1)):
        for x in range(left, min(left + width, grid_width - 1)):
            grid[y, x] = EMPTY


@kernel
def divide_into_rooms(grid: Array, rng_state: Array, rooms: Array) -> int:
    """Start from one big room, and split rooms in two until there is a room for each row of `rooms`.

    `rooms` is int64 (rooms, 4), and receives each room's edges. Return how many rooms were made, which is
    fewer than asked for if they did not fit.
    """
    height, width = grid.shape
    _clear(grid, 1, 1, width, height)
    rooms[0, _LEFT], rooms[0, _RIGHT] = 1, width - 1
    rooms[0, _TOP], rooms[0, _BOTTOM] = 1, height - 1
    # Without pillars, each size would have just one single-room layout, which only one split could use.
    if len(rooms) == 1:
        for _ in range(_draw_between(rng_state, 0, _MAX_PILLARS)):
            y = _draw_between(rng_state, 2, height - 3)
            x = _draw_between(rng_state, 2, width - 3)
            grid[y, x] = WALL
    count = 1
    for _ in range(_TRIES_PER_ROOM * len(rooms)):
        if count == len(rooms):
            break
        # Splitting the larger of two random rooms, across its longer side, keeps the rooms alike in size.
        first = rooms[_draw_below(rng_state, count)]
        second = rooms[_draw_below(rng_state, count)]
        room = first if _area(first) > _area(second) else second
        tie_break = _draw_below(rng_state, 2)
        is_tall = room[_BOTTOM] - room[_TOP] + tie_break > room[_RIGHT] - room[_LEFT]
        if _split_room(grid, rng_state, room, rooms[count], is_tall):
            count += 1
    return count


@inlined
def _area(room: Array) -> int:
    return int((room[_RIGHT] - room[_LEFT]) * (room[_BOTTOM] - room[_TOP]))


@inlined
def _split_room(grid: Array, rng_state: Array, room: Array, new_room: Array, is_tall: bool) -> bool:
    """Build a wall with a doorway across `room`, and write the far part's edges to `new_room`.

    Return False, and build nothing, if the room is too small or the wall would end at a doorway.
    """
    # What follows builds a wall from north to south. For a tall room it works on the transposed grid.
    if is_tall:
        view = grid.T
        left, top, right, bottom = _TOP, _LEFT, _BOTTOM, _RIGHT
    else:
        view = grid[:, :]
        left, top, right, bottom = _LEFT, _TOP, _RIGHT, _BOTTOM
    if room[right] - room[left] <= 2 * _MIN_ROOM_SIDE:
        return False
    x = _draw_between(rng_state, room[left] + _MIN_ROOM_SIDE, room[right] - _MIN_ROOM_SIDE - 1)
    if view[room[top] - 1, x] != WALL or view[room[bottom], x] != WALL:
        return False
    for y in range(room[top], room[bottom]):
        view[y, x] = WALL
    view[_draw_between(rng_state, room[top], room[bottom] - 1), x] = DOORWAY
    for side in range(len(room)):
        new_room[side] = room[side]
    room[right] = x
    new_room[left] = x + 1
    return True


@kernel
def dig_maze(grid: Array, rng_state: Array, stack: Array) -> None:
    """Dig corridors depth first, and then a few loops. `stack` is int64 (cells, 2) of scratch space.

    The corridors join the cells whose x and y are both odd.
    """
    height, width = grid.shape
    grid[1, 1] = EMPTY
    stack[0, 0], stack[0, 1] = 1, 1
    depth = 1
    while depth > 0:
        x, y = stack[depth - 1, 0], stack[depth - 1, 1]
        heading = _heading_to_undug(grid, rng_state, x, y)
        if heading < 0:
            depth -= 1
            continue
        dx, dy = DX[heading], DY[heading]
        grid[y + dy, x + dx] = EMPTY
        grid[y + 2 * dy, x + 2 * dx] = EMPTY
        stack[depth, 0], stack[depth, 1] = x + 2 * dx, y + 2 * dy
        depth += 1
    for _ in range(height * width // _CELLS_PER_MAZE_LOOP):
        x, y = _draw_inner_cell(rng_state, grid)
        is_between_corridors = (x + y) % 2 == 1
        # A grid of even size has a double wall on its far sides, where a gap would lead nowhere.
        if is_between_corridors and x < width - 2 + width % 2 and y < height - 2 + height % 2:
            grid[y, x] = EMPTY


@inlined
def _heading_to_undug(grid: Array, rng_state: Array, x: int, y: int) -> int:
    """Return a random heading in which the cell two steps away is inner wall, or -1 if there is none."""
    height, width = grid.shape
    heading = _draw_below(rng_state, 4)
    turn = 1 if _draw_below(rng_state, 2) == 0 else -1
    for _ in range(4):
        next_x = x + 2 * DX[heading]
        next_y = y + 2 * DY[heading]
        if 0 < next_x < width - 1 and 0 < next_y < height - 1 and grid[next_y, next_x] == WALL:
            return heading
        heading = turned(heading, turn)
    return -1


@kernel
def dig_cave(grid: Array, rng_state: Array) -> None:
    """Dig out most of the grid by a random walk, so that it is connected, and put lava in the walls."""
    height, width = grid.shape
    x, y = width // 2, height // 2
    heading = 0
    dug = 0
    while dug < _CAVE_SHARE * (height - 2) * (width - 2):
        if grid[y, x] == WALL:
            grid[y, x] = EMPTY
            dug += 1
        keeps_heading = _draw_below(rng_state, 4) == 0
        if not keeps_heading:
            heading = _draw_below(rng_state, 4)
        x = min(max(x + DX[heading], 1), width - 2)
        y = min(max(y + DY[heading], 1), height - 2)
    for _ in range(height * width // _CELLS_PER_LAVA_TRY):
        x, y = _draw_inner_cell(rng_state, grid)
        if grid[y, x] == WALL and (grid[y - 1, x] == EMPTY or grid[y, x + 1] == EMPTY):
            grid[y, x] = LAVA


@kernel
def lay_streets(grid: Array, rng_state: Array) -> None:
    """Lay roads 1 or 2 cells wide between blocks 2 to 4 cells wide, and here and there an open square."""
    height, width = grid.shape
    x = 1
    while x < width - 1:
        road_width = _draw_between(rng_state, 1, 2)
        _clear(grid, x, 1, road_width, height)
        x += road_width + _draw_between(rng_state, 2, 4)
    y = 1
    while y < height - 1:
        road_width = _draw_between(rng_state, 1, 2)
        _clear(grid, 1, y, width, road_width)
        y += road_width + _draw_between(rng_state, 2, 4)
    for _ in range(height * width // _CELLS_PER_SQUARE + 1):
        x, y = _draw_inner_cell(rng_state, grid)
        _clear(grid, x, y, _SQUARE_SIDE, _SQUARE_SIDE)


@kernel
def add_barriers(cells: Array, width: int, rng_state: Array, scratch: TerrainScratch) -> None:
    """Build short walls, like rockfalls or roadworks, that make the ways longer and cut off no cell.

    Without them an agent sees most of a cave or a town at a glance, which is easier than any building.
    `cells` is the flat grid.
    """
    ground, tried = scratch.ground[: len(cells)], scratch.tried[: len(cells)]
    for cell in range(len(cells)):
        ground[cell] = cells[cell] == EMPTY
    tried.fill(0)
    origin = 0
    while not ground[origin]:
        origin += 1
    mean_distance = _mean_distance(ground, width, origin, scratch)
    for _ in range(_BARRIER_TRIES):
        cell = _draw_below(rng_state, len(cells))
        heading = _draw_below(rng_state, 4)
        step = DX[heading] + DY[heading] * width
        if not ground[cell]:
            continue
        while ground[cell - step]:  # A barrier starts from a wall.
            cell -= step
        if has_bit(tried[cell], heading):
            continue
        tried[cell] |= bit(heading)
        length = 0
        while length < _MAX_BARRIER_LENGTH and ground[cell + length * step]:
            ground[cell + length * step] = False
            length += 1
        new_mean = _mean_distance(ground, width, origin, scratch)
        is_kept = new_mean > mean_distance + _MIN_DETOUR
        if is_kept:
            mean_distance = new_mean
            tried.fill(0)
        for blocked in range(cell, cell + length * step, step):
            ground[blocked] = not is_kept
            cells[blocked] = WALL if is_kept else EMPTY


@inlined
def _mean_distance(ground: Array, width: int, origin: int, scratch: TerrainScratch) -> float:
    """Return the mean number of steps from a flat cell to the ground, or -1 if any of it is cut off."""
    if not ground[origin]:
        return -1.0
    # This takes most of an outdoor layout's time. Unsigned indices spare numba its test for negative ones.
    unreached, queue = scratch.unreached, scratch.queue
    one, row = np.uint32(1), np.uint32(width)
    ground_count = 0
    for cell in range(np.uint32(len(ground))):
        unreached[cell] = ground[cell]
        ground_count += ground[cell]
    unreached[origin] = False
    queue[0] = origin
    first, end = 0, 1
    distance = total = 0
    while first < end:
        total += distance * (end - first)
        frontier = queue[first:end]
        first = end
        for cell in frontier:
            for neighbour in (cell + one, cell + row, cell - one, cell - row):
                # The processor could not predict an `if`, so any neighbour is written, and a new one counted.
                queue[np.uint32(end)] = neighbour
                end += unreached[neighbour]
                unreached[neighbour] = False
        distance += 1
    return total / end if end == ground_count else -1.0
