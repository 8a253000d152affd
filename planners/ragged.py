"""Lists of integers of different lengths, held in two arrays so that kernels can read them."""

from collections.abc import Collection, Iterable
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np

from ..core.jit import Array, slicer


class Ragged(NamedTuple):
    """Rows of different lengths, end to end, as in a compressed sparse row matrix."""

    start: Array
    """int32 (rows + 1,). Where each row starts in `items`. The last entry is the total length."""
    items: Array
    """uint32 (total length,). They are unsigned, which makes them faster indices."""


@slicer
def row(rows: Ragged, index: int) -> Array:
    """Return a view of one row."""
    # With unsigned bounds, numba skips its checks for negative indices.
    return rows.items[np.uint32(rows.start[index]) : np.uint32(rows.start[index + 1])]


def offsets(lengths: Iterable[int]) -> Array:
    """Return each row's start and then the total, as int32: the lengths 2 and 3 give `[0, 2, 5]`."""
    return np.array([0, *accumulate(lengths)], np.int32)


def ragged(rows: Collection[list[int]]) -> Ragged:
    """Return these lists as a `Ragged`."""
    return Ragged(start=offsets(map(len, rows)), items=np.fromiter(chain.from_iterable(rows), np.uint32))


def transposed(rows: Ragged, item_count: int) -> Ragged:
    """Return, for each item below `item_count`, the numbers of the rows that have it."""
    row_numbers = np.arange(len(rows.start) - 1, dtype=np.uint32)
    row_of_each_item = np.repeat(row_numbers, np.diff(rows.start))
    by_item = np.argsort(rows.items, kind="stable")
    start = np.searchsorted(rows.items[by_item], np.arange(item_count + 1))
    return Ragged(start=start.astype(np.int32), items=row_of_each_item[by_item])
