"""A binary min-heap of (key, value) pairs, for kernels.

A heap is an integer array of shape (capacity + 1, 2), whose columns are `KEY` and `VALUE`. Row 0 holds the
number of entries, so an array of zeros is an empty heap. The children of row `n` are rows `2n` and `2n + 1`.
Nothing checks the capacity: the caller makes sure that there is room.
"""

from ..core.jit import Array, inlined

KEY, VALUE = 0, 1
_SIZE_ROW, _ROOT = 0, 1


@inlined
def size(heap: Array) -> int:
    """Return the number of entries."""
    count: int = heap[_SIZE_ROW, KEY]
    return count


@inlined
def clear(heap: Array) -> None:
    """Remove every entry."""
    heap[_SIZE_ROW, KEY] = 0


@inlined
def push(heap: Array, key: int, value: int) -> None:
    """Add an entry."""
    heap[_SIZE_ROW, KEY] += 1
    hole = size(heap)
    while hole > _ROOT and heap[_parent(hole), KEY] > key:
        _move(heap, _parent(hole), hole)
        hole = _parent(hole)
    heap[hole, KEY] = key
    heap[hole, VALUE] = value


@inlined
def least_value(heap: Array) -> int:
    """Return the value of the entry that `pop` would remove. The heap must not be empty."""
    value: int = heap[_ROOT, VALUE]
    return value


@inlined
def pop(heap: Array) -> tuple[int, int]:
    """Remove an entry with the least key, and return its key and value. The heap must not be empty."""
    least = heap[_ROOT, KEY], heap[_ROOT, VALUE]
    last = size(heap)
    heap[_SIZE_ROW, KEY] -= 1
    # The hole at the root sinks until the last entry fits in it.
    hole = _ROOT
    while 2 * hole < last:
        child = _lesser_child(heap, hole, last)
        if heap[child, KEY] >= heap[last, KEY]:
            break
        _move(heap, child, hole)
        hole = child
    _move(heap, last, hole)
    return least


@inlined
def _parent(row: int) -> int:
    return row >> 1


@inlined
def _lesser_child(heap: Array, row: int, end: int) -> int:
    """The child with the smaller key, among the rows before `end`."""
    left = 2 * row
    right_is_less: bool = left + 1 < end and heap[left + 1, KEY] < heap[left, KEY]
    # An addition rather than an `if`, since the processor cannot predict which way that would go.
    return left + right_is_less


@inlined
def _move(heap: Array, source: int, target: int) -> None:
    heap[target, KEY], heap[target, VALUE] = heap[source, KEY], heap[source, VALUE]
