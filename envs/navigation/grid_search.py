"""Searches of a grid: shortest walks, distances and connected components.

Each public function allocates the arrays that the kernel beneath it fills. No kernel checks bounds, so
the outermost cells of a grid must be ones that cannot be entered. A *flat* cell is `y * width + x`.
"""

import numpy as np

from ...core.jit import Array, inlined, inlined_or_python, kernel
from ...planners.heap import clear, pop, push, size
from .cells import CellType, type_of
from .geometry import DX, DY, Cell, Pose, turned
from .moves import Move, heading_after

UNREACHABLE = 1 << 28
"""The distance to what cannot be reached. A few of these can be added up within an int32."""

_MOVES = tuple(Move)
_STATES_PER_CELL = 8
_NOT_REACHED = -1
_START = len(Move)
"""What `came_by` holds for a walk's first state, to which no move led."""


@inlined_or_python
def _pack_state(cell: int, heading: int, door_opened: bool) -> int:
    """A state of a walk is a flat cell, a heading, and whether the door ahead has just been opened."""
    return cell << 3 | door_opened << 2 | heading


@inlined
def _unpack_state(state: int) -> tuple[int, int, bool]:
    return state >> 3, state & 3, state & 4 != 0


@inlined
def flat_step(heading: int, width: int) -> int:
    """Return what a step forward adds to a flat cell."""
    step: int = DX[heading] + DY[heading] * width
    return step


def shortest_walk(cells: Array, pose: Pose, targets: Array, opens_doors: bool) -> list[Move] | None:
    """Return the fewest moves from a pose that end facing a target, or None if there is no way.

    `cells` is uint8 (height, width), and `targets` is a mask of the same shape. The walk keeps off lava
    and goal squares. With `opens_doors` it may open closed doors, but never locked ones.
    """
    x, y, heading = pose
    width = cells.shape[1]
    start = _pack_state(y * width + x, heading, False)
    came_by = np.full(_STATES_PER_CELL * cells.size, _NOT_REACHED, np.int8)
    queue = np.empty(_STATES_PER_CELL * cells.size, np.int32)
    length = _shortest_walk(cells.ravel(), targets.ravel(), width, start, opens_doors, came_by, queue)
    if length < 0:
        return None
    return [_MOVES[move] for move in reversed(queue[:length].tolist())]


@kernel
def _shortest_walk(
    cells: Array, targets: Array, width: int, start: int, opens_doors: bool, came_by: Array, queue: Array
) -> int:
    """Search breadth first. Leave the moves in `queue`, last first, and return their number or -1.

    `came_by` records, for each state that is reached, the move that led to it.
    """
    came_by[start] = _START
    queue[0] = start
    end = 1
    for head in range(len(queue)):
        if head == end:
            break
        cell, heading, door_opened = _unpack_state(queue[head])
        front = cell + flat_step(heading, width)
        if targets[front]:
            return _retrace(cells, width, queue[head], came_by, queue)
        front_type = type_of(cells[front])
        if door_opened or CellType.EMPTY <= front_type <= CellType.OPEN_DOOR:
            end = _enqueue(came_by, queue, end, _pack_state(front, heading, False), Move.FORWARD)
        elif opens_doors and front_type == CellType.CLOSED_DOOR:
            end = _enqueue(came_by, queue, end, _pack_state(cell, heading, True), Move.TOGGLE)
        if not door_opened:
            end = _enqueue(came_by, queue, end, _pack_state(cell, turned(heading, -1), False), Move.LEFT)
            end = _enqueue(came_by, queue, end, _pack_state(cell, turned(heading, 1), False), Move.RIGHT)
    return -1


@inlined
def _enqueue(came_by: Array, queue: Array, end: int, state: int, move: Move) -> int:
    """Add a state to the queue unless it was reached before. Return the queue's new end."""
    if came_by[state] != _NOT_REACHED:
        return end
    came_by[state] = move.value
    queue[end] = state
    return end + 1


@inlined
def _retrace(cells: Array, width: int, state: int, came_by: Array, moves: Array) -> int:
    """Undo moves from a state back to the start, and write them to `moves`. Return their number."""
    length = 0
    while came_by[state] != _START:
        move = int(np.int64(came_by[state]))
        moves[length] = move
        length += 1
        cell, heading, _ = _unpack_state(state)
        if move == Move.FORWARD:
            entered_door = type_of(cells[cell]) == CellType.CLOSED_DOOR
            state = _pack_state(cell - flat_step(heading, width), heading, entered_door)
        elif move == Move.TOGGLE:
            state = _pack_state(cell, heading, False)
        else:
            opposite_turn = Move.RIGHT.value if move == Move.LEFT else Move.LEFT.value
            state = _pack_state(cell, heading_after(heading, opposite_turn), False)
    return length


def distances(passable: Array, start: Cell) -> Array:
    """Return the steps from `start` to each cell, walking only on the cells of the mask `passable`.

    The result is int32 (height, width), with UNREACHABLE where there is no way. Turns are not counted.
    """
    x, y = start
    width = passable.shape[1]
    steps = np.full(passable.shape, UNREACHABLE, np.int32)
    queue = np.empty(passable.size + 1, np.int32)
    fill_distances(passable.ravel(), width, y * width + x, steps.ravel(), queue)
    return steps


@kernel
def fill_distances(passable: Array, width: int, start: int, steps: Array, queue: Array) -> None:
    """Do the work of `distances` on flat arrays. `steps` must start as UNREACHABLE everywhere."""
    steps[start] = 0
    queue[0] = start
    head = 0
    end = 1
    while head < end:
        cell = queue[head]
        head += 1
        for heading in range(4):
            neighbour = cell + flat_step(heading, width)
            if passable[neighbour] and steps[neighbour] == UNREACHABLE:
                steps[neighbour] = steps[cell] + 1
                queue[end] = neighbour
                end += 1


def fill_moves_to_go(passable: Array, moves_to_go: Array) -> None:
    """Work out the fewest turns and steps from each pose to an end, by Dijkstra's algorithm run backwards.

    `moves_to_go` is int32 (height, width, 4), indexed [y, x, heading], and is changed in place. It starts
    with the cost of ending at each pose, or UNREACHABLE. `passable` is a mask of shape (height, width).
    """
    heap = np.empty((3 * moves_to_go.size + 2, 2), np.int64)  # A pose is reached by at most three moves.
    _fill_moves_to_go(passable, moves_to_go, heap)


@inlined
def _pack_pose(x: int, y: int, heading: int) -> int:
    return y << 22 | x << 2 | heading


@inlined
def _unpack_pose(pose: int) -> Pose:
    return pose >> 2 & 0xFFFFF, pose >> 22, pose & 3


@kernel
def _fill_moves_to_go(passable: Array, moves_to_go: Array, heap: Array) -> None:
    height, width = passable.shape
    clear(heap)
    for y in range(1, height - 1):
        for x in range(1, width - 1):
            for heading in range(4):
                if moves_to_go[y, x, heading] < UNREACHABLE:
                    push(heap, moves_to_go[y, x, heading], _pack_pose(x, y, heading))
    while size(heap):
        cost, pose = pop(heap)
        x, y, heading = _unpack_pose(pose)
        if cost > moves_to_go[y, x, heading]:
            continue
        _relax(moves_to_go, heap, x, y, turned(heading, 1), cost + 1)
        _relax(moves_to_go, heap, x, y, turned(heading, -1), cost + 1)
        behind_x = x - DX[heading]
        behind_y = y - DY[heading]
        if passable[y, x] and passable[behind_y, behind_x]:
            _relax(moves_to_go, heap, behind_x, behind_y, heading, cost + 1)


@inlined
def _relax(moves_to_go: Array, heap: Array, x: int, y: int, heading: int, cost: int) -> None:
    if cost < moves_to_go[y, x, heading]:
        moves_to_go[y, x, heading] = cost
        push(heap, cost, _pack_pose(x, y, heading))


def components(mask: Array) -> Array:
    """Number a mask's connected parts from 1, in reading order.

    The result is int32 (height, width), with each cell's part, or 0 for a cell outside the mask.
    """
    labels = np.zeros(mask.shape, np.int32)
    stack = np.empty((mask.size, 2), np.int32)
    _components(np.ascontiguousarray(mask), labels, stack)
    return labels


@kernel
def _components(mask: Array, labels: Array, stack: Array) -> None:
    height, width = mask.shape
    count = 0
    for y in range(height):
        for x in range(width):
            if mask[y, x] and not labels[y, x]:
                count += 1
                _flood(mask, labels, stack, x, y, count)


@inlined
def _flood(mask: Array, labels: Array, stack: Array, first_x: int, first_y: int, label: int) -> None:
    """Give a label to all of the mask that is connected to a cell. A row of `stack` is an x and a y."""
    labels[first_y, first_x] = label
    stack[0, 0], stack[0, 1] = first_x, first_y
    depth = 1
    while depth > 0:
        depth -= 1
        here_x, here_y = stack[depth, 0], stack[depth, 1]
        for heading in range(4):
            x = here_x + DX[heading]
            y = here_y + DY[heading]
            if mask[y, x] and not labels[y, x]:
                labels[y, x] = label
                stack[depth, 0], stack[depth, 1] = x, y
                depth += 1
