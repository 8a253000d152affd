"""A binary heap of (key, value) rows for kernels. Row 0 holds the size."""

from ..core.jit import Array, inlined

KEY, VALUE = 0, 1


@inlined
def size(heap: Array) -> int:
    count: int = heap[0, KEY]
    return count


@inlined
def clear(heap: Array) -> None:
    heap[0, KEY] = 0


@inlined
def push(heap: Array, key: int, value: int) -> None:
    heap[0, KEY] += 1
    hole = heap[0, KEY]
    while hole > 1 and heap[hole >> 1, KEY] > key:
        heap[hole, KEY], heap[hole, VALUE] = heap[hole >> 1, KEY], heap[hole >> 1, VALUE]
        hole >>= 1
    heap[hole, KEY], heap[hole, VALUE] = key, value


@inlined
def pop(heap: Array) -> tuple[int, int]:
    least = heap[1, KEY], heap[1, VALUE]
    last = heap[0, KEY]
    heap[0, KEY] -= 1
    hole, child = 1, 2
    while child < last:
        child += child + 1 < last and heap[child + 1, KEY] < heap[child, KEY]
        if heap[child, KEY] >= heap[last, KEY]:
            break
        heap[hole, KEY], heap[hole, VALUE] = heap[child, KEY], heap[child, VALUE]
        hole, child = child, 2 * child
    heap[hole, KEY], heap[hole, VALUE] = heap[last, KEY], heap[last, VALUE]
    return least
