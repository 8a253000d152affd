"""Kernels that lay out walls, doorways and lava. Each fills a grid that starts as solid wall."""

import numpy as np

from ...core.jit import Array, inlined, kernel
from ...envs.navigation.cells import ACROSS, DOWN, EMPTY, LAVA, WALL, code_of

DOORWAY = code_of("door")
_SMALLEST_ROOM = 3


@inlined
def _below(chance: Array, count: int) -> int:
    """A number under `count`, from a 64-bit linear congruential generator whose state is `chance[0]`."""
    chance[0] = chance[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return int(np.int64(chance[0] >> np.uint64(33)) % count)


@inlined
def _fill(grid: Array, left: int, top: int, right: int, bottom: int, code: int) -> None:
    for y in range(top, bottom):
        for x in range(left, right):
            grid[y, x] = code


@inlined
def _split(grid: Array, chance: Array, room: Array, other: Array, axis: int) -> bool:
    """Wall across a room (left, top, right, bottom), with a doorway, unless that would block another."""
    view = grid.T if axis else grid[:, :]
    low, high, first, end = room[axis], room[axis + 2], room[1 - axis], room[3 - axis]
    if high - low <= 2 * _SMALLEST_ROOM:
        return False
    line = low + _SMALLEST_ROOM + _below(chance, high - low - 2 * _SMALLEST_ROOM)
    if view[first - 1, line] != WALL or view[end, line] != WALL:
        return False
    for along in range(first, end):
        view[along, line] = WALL
    view[first + _below(chance, end - first), line] = DOORWAY
    for side in range(4):
        other[side] = room[side]
    room[axis + 2], other[axis] = line, line + 1
    return True


@kernel
def rooms(grid: Array, chance: Array, boxes: Array) -> int:
    """Divide the grid into as many rooms as `boxes` has rows, if they fit. Return how many did."""
    boxes[0, 0], boxes[0, 1], boxes[0, 2], boxes[0, 3] = 1, 1, grid.shape[1] - 1, grid.shape[0] - 1
    _fill(grid, 1, 1, boxes[0, 2], boxes[0, 3], EMPTY)
    if len(boxes) == 1:  # Without pillars a size would have one layout, and only one split could have it.
        for _ in range(_below(chance, 3)):
            grid[2 + _below(chance, grid.shape[0] - 4), 2 + _below(chance, grid.shape[1] - 4)] = WALL
    count = 1
    for _ in range(60 * len(boxes)):
        if count == len(boxes):
            break
        first, second = boxes[_below(chance, count)], boxes[_below(chance, count)]
        larger = (first[2] - first[0]) * (first[3] - first[1]) > (second[2] - second[0]) * (
            second[3] - second[1]
        )
        room = first if larger else second
        axis = int(room[3] - room[1] + _below(chance, 2) > room[2] - room[0])
        count += _split(grid, chance, room, boxes[count], axis)
    return count


@kernel
def maze(grid: Array, chance: Array, stack: Array) -> None:
    """Corridors dug depth first, with a few loops."""
    height, width = grid.shape
    grid[1, 1], stack[0, 0], stack[0, 1] = EMPTY, 1, 1
    depth = 1
    while depth:
        x, y, turn, sense = (
            stack[depth - 1, 0],
            stack[depth - 1, 1],
            _below(chance, 4),
            1 + 2 * _below(chance, 2),
        )
        depth -= 1
        for attempt in range(4):
            across, down = ACROSS[(turn + sense * attempt) & 3], DOWN[(turn + sense * attempt) & 3]
            next_x, next_y = x + 2 * across, y + 2 * down
            if 0 < next_x < width - 1 and 0 < next_y < height - 1 and grid[next_y, next_x] == WALL:
                grid[y + down, x + across] = grid[next_y, next_x] = EMPTY
                stack[depth + 1, 0], stack[depth + 1, 1] = next_x, next_y
                depth += 2
                break
    for _ in range(height * width // 40):
        x, y = 1 + _below(chance, width - 2), 1 + _below(chance, height - 2)
        if (x + y) % 2 and x < width - 2 + width % 2 and y < height - 2 + height % 2:
            grid[y, x] = EMPTY


@kernel
def cave(grid: Array, chance: Array) -> None:
    """Ground worn by a wanderer, so that it all hangs together, with pools of lava in the rock beside it."""
    height, width = grid.shape
    x, y, dug, heading = width // 2, height // 2, 0, 0
    while 2 * dug < (height - 2) * (width - 2):
        dug += grid[y, x] == WALL
        grid[y, x] = EMPTY
        heading = _below(chance, 4) if _below(chance, 4) else heading
        x, y = min(max(x + ACROSS[heading], 1), width - 2), min(max(y + DOWN[heading], 1), height - 2)
    for _ in range(height * width // 5):
        x, y = 1 + _below(chance, width - 2), 1 + _below(chance, height - 2)
        if grid[y, x] == WALL and (grid[y - 1, x] == EMPTY or grid[y, x + 1] == EMPTY):
            grid[y, x] = LAVA


@kernel
def streets(grid: Array, chance: Array) -> None:
    """Roads of uneven width and spacing between blocks, and here and there a square in place of a block."""
    height, width = grid.shape
    x = y = 1
    while x < width - 1:
        wide = 1 + _below(chance, 2)
        _fill(grid, x, 1, min(x + wide, width - 1), height - 1, EMPTY)
        x += wide + 2 + _below(chance, 3)
    while y < height - 1:
        wide = 1 + _below(chance, 2)
        _fill(grid, 1, y, width - 1, min(y + wide, height - 1), EMPTY)
        y += wide + 2 + _below(chance, 3)
    for _ in range(height * width // 100 + 1):
        x, y = 1 + _below(chance, width - 2), 1 + _below(chance, height - 2)
        _fill(grid, x, y, min(x + 5, width - 1), min(y + 5, height - 1), EMPTY)
