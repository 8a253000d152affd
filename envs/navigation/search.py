"""Kernels that search a grid: the moves between poses, and which cells hang together."""

import numpy as np

from ...core.jit import Array, kernel
from ...planners.heap import pop, push, size

FAR = 1 << 28
_ACROSS, _DOWN = np.array([1, 0, -1, 0]), np.array([0, 1, 0, -1])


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
        next_x, next_y = x + sign * _ACROSS[heading], y + sign * _DOWN[heading]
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
                    x, y = here_x + _ACROSS[heading], here_y + _DOWN[heading]
                    if inside[y, x] and not labels[y, x]:
                        labels[y, x], stack[depth, 0], stack[depth, 1] = count, x, y
                        depth += 1
