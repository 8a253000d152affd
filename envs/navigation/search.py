"""Kernels that search a grid: the moves between poses, and which cells hang together."""

import numpy as np

from ...core.jit import Array, inlined, kernel
from ...planners.heap import pop, push, size
from .arrays import Move
from .cells import ACROSS, DOWN, EMPTY, Sort

FAR = 1 << 28
_MOVES, _START = tuple(Move), len(Move)


def route(cells: Array, pose: tuple[int, int, int], targets: Array, opens_doors: bool) -> list[Move] | None:
    """The fewest moves that end facing a target. No outermost cell may be one to walk on."""
    queue, came = np.empty(8 * cells.size, np.int32), np.full(8 * cells.size, -1, np.int8)
    width, first = cells.shape[1], (pose[1] * cells.shape[1] + pose[0]) << 3 | pose[2]
    count = _route(cells.ravel(), targets.ravel(), width, first, opens_doors, came, queue)
    return None if count < 0 else [_MOVES[move] for move in queue[:count].tolist()[::-1]]


@inlined
def _reach(came: Array, queue: Array, end: int, state: int, move: Move) -> int:
    if came[state] >= 0:
        return end
    came[state], queue[end] = move.value, state
    return end + 1


@kernel
def _route(
    cells: Array, targets: Array, width: int, first: int, opens_doors: bool, came: Array, queue: Array
) -> int:
    """A state is 8 times a cell, plus a heading, plus 4 once the door ahead is opened.

    Leaves the moves in `queue`, from the last, and returns their number or -1.
    """
    came[first], queue[0] = _START, first
    end = 1
    for index in range(len(queue)):
        if index == end:
            break
        state = queue[index]
        front = (state >> 3) + ACROSS[state & 3] + DOWN[state & 3] * width
        if targets[front]:
            return _retrace(cells, width, state, came, queue)
        sort = np.int64(cells[front]) >> 3
        if state & 4 or Sort.EMPTY <= sort <= Sort.OPEN:
            end = _reach(came, queue, end, front << 3 | state & 3, Move.FORWARD)
        elif opens_doors and sort == Sort.CLOSED:
            end = _reach(came, queue, end, state | 4, Move.TOGGLE)
        if not state & 4:
            end = _reach(came, queue, end, state & ~3 | (state + 3) & 3, Move.LEFT)
            end = _reach(came, queue, end, state & ~3 | (state + 1) & 3, Move.RIGHT)
    return -1


@inlined
def _retrace(cells: Array, width: int, state: int, came: Array, moves: Array) -> int:
    count = 0
    while came[state] != _START:
        move = moves[count] = int(np.int64(came[state]))
        count += 1
        if move == Move.FORWARD:
            opened = 4 if np.int64(cells[state >> 3]) >> 3 == Sort.CLOSED else 0
            state += opened - 8 * (ACROSS[state & 3] + DOWN[state & 3] * width)
        elif move == Move.TOGGLE:
            state -= 4
        else:
            state = state & ~3 | (state + 1 - 2 * move) & 3
    return count


def distances(inside: Array, cell: tuple[int, int]) -> Array:
    """The steps from a cell to each of a mask's, or FAR. The mask's outermost cells must be false."""
    steps, queue = np.full(inside.shape, FAR, np.int32), np.empty(inside.size + 1, np.int32)
    _distances(inside.ravel(), inside.shape[1], cell[1] * inside.shape[1] + cell[0], steps.ravel(), queue)
    return steps


@kernel
def _distances(inside: Array, width: int, first: int, steps: Array, queue: Array) -> None:
    steps[first], queue[0] = 0, first
    index, end = 0, 1
    while index < end:
        for heading in range(4):
            cell = queue[index] + ACROSS[heading] + DOWN[heading] * width
            if inside[cell] and steps[cell] == FAR:
                steps[cell], queue[end] = steps[queue[index]] + 1, cell
                end += 1
        index += 1


def out_of_the_way(cells: Array) -> Array:
    """The empty cells in which a thing would part no neighbours, and stand before no door or other thing."""
    free = np.zeros(cells.shape, np.bool_)
    _out_of_the_way(cells, free)
    return free


@inlined
def _is_ground(code: int) -> bool:
    return bool(Sort.EMPTY <= np.int64(code) >> 3 <= Sort.FLOOR)


@kernel
def _out_of_the_way(cells: Array, free: Array) -> None:
    for y in range(1, cells.shape[0] - 1):
        for x in range(1, cells.shape[1] - 1):
            if cells[y, x] != EMPTY:
                continue
            groups, crowded = 0, False
            for heading in range(4):
                across, down = ACROSS[heading], DOWN[heading]
                sort = np.int64(cells[y + down, x + across]) >> 3
                if _is_ground(cells[y + down, x + across]):
                    corner, side = cells[y + down + across, x + across - down], cells[y + across, x - down]
                    groups += not (_is_ground(corner) and _is_ground(side))
                else:
                    crowded |= sort != Sort.WALL and sort != Sort.LAVA
            free[y, x] = groups <= 1 and not crowded


def spread(entry: Array, moves: Array, backwards: bool = False) -> Array:
    """Lower each pose's count of moves to the least from (or, backwards, to) the poses that have one.

    `entry` is the cost of stepping into each cell, or 0 if one cannot. The outermost cells are never entered.
    """
    _spread(entry, moves, backwards, np.empty((3 * moves.size + 2, 2), np.int64))
    return moves


@kernel
def _spread(entry: Array, moves: Array, backwards: bool, heap: Array) -> None:
    heap[0, 0] = 0
    for y in range(1, moves.shape[0] - 1):
        for x in range(1, moves.shape[1] - 1):
            for heading in range(4):
                if moves[y, x, heading] < FAR:
                    push(heap, moves[y, x, heading], y << 22 | x << 2 | heading)
    sign = -1 if backwards else 1
    while size(heap):
        count, pose = pop(heap)
        y, x, heading = pose >> 22, pose >> 2 & 0xFFFFF, pose & 3
        if count > moves[y, x, heading]:
            continue
        for turned in ((heading + 1) & 3, (heading + 3) & 3):
            if count + 1 < moves[y, x, turned]:
                moves[y, x, turned] = count + 1
                push(heap, count + 1, pose & ~3 | turned)
        next_x, next_y = x + sign * ACROSS[heading], y + sign * DOWN[heading]
        cost = entry[y, x] if backwards else entry[next_y, next_x]
        if cost and entry[next_y, next_x] and count + cost < moves[next_y, next_x, heading]:
            moves[next_y, next_x, heading] = count + cost
            push(heap, count + cost, next_y << 22 | next_x << 2 | heading)


def components(inside: Array) -> Array:
    """Number the connected parts of a mask from 1, in reading order. Its outermost cells must be false."""
    labels = np.zeros(inside.shape, np.int32)
    _components(np.ascontiguousarray(inside), labels, np.empty((inside.size, 2), np.int32))
    return labels


@kernel
def _components(inside: Array, labels: Array, stack: Array) -> None:
    count = 0
    for first_y in range(inside.shape[0]):
        for first_x in range(inside.shape[1]):
            if not inside[first_y, first_x] or labels[first_y, first_x]:
                continue
            count += 1
            labels[first_y, first_x], stack[0, 0], stack[0, 1] = count, first_x, first_y
            depth = 1
            while depth:
                depth -= 1
                here_x, here_y = stack[depth, 0], stack[depth, 1]
                for heading in range(4):
                    x, y = here_x + ACROSS[heading], here_y + DOWN[heading]
                    if inside[y, x] and not labels[y, x]:
                        labels[y, x], stack[depth, 0], stack[depth, 1] = count, x, y
                        depth += 1
