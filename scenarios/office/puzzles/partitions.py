"""Finds the ways to share out amounts so that each share has an exact total.

A set of amounts is an integer, whose bits say which amounts are in it.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from ...subset_sums import subset_sums


def subsets_with_total(amounts: Sequence[int], total: int) -> list[int]:
    """Return every set of the amounts that adds up to the total, found by meeting in the middle."""
    middle = len(amounts) // 2
    low_sums = subset_sums(np.array(amounts[:middle], np.int64))
    missing = total - subset_sums(np.array(amounts[middle:], np.int64))
    # Sorting plain numbers is several times quicker than sorting their indices, or looking up unsorted ones.
    lows, wanted = np.sort(low_sums), np.sort(missing)
    met = np.unique(wanted[lows.take(np.searchsorted(lows, wanted), mode="clip") == wanted])
    return [
        high << middle | low
        for part in met
        for high in np.flatnonzero(missing == part).tolist()
        for low in np.flatnonzero(low_sums == part).tolist()
    ]


def count_partitions(amounts: Sequence[int], allowed: Sequence[Sequence[int]], totals: Sequence[int]) -> int:
    """Count the ways to put every amount in one share.

    `allowed` has, for each share, the indices of the amounts that it may take, and `totals` has its total.
    """
    choices = []
    for indices, total in zip(allowed, totals, strict=True):
        subsets = subsets_with_total([amounts[index] for index in indices], total)
        choices.append([_renumbered(subset, indices) for subset in subsets])
    everything = 2 ** len(amounts) - 1
    return sum(union == everything for union in _disjoint_unions(choices, 0))


def _renumbered(subset: int, indices: Sequence[int]) -> int:
    """Turn a set of positions in `indices` into the set of the indices at those positions."""
    return sum(1 << index for position, index in enumerate(indices) if subset >> position & 1)


def _disjoint_unions(choices: Sequence[Sequence[int]], taken: int) -> Iterator[int]:
    """Yield the union of each way to take one set from every list, with no amount in two sets."""
    if not choices:
        yield taken
        return
    for subset in choices[0]:
        if not subset & taken:
            yield from _disjoint_unions(choices[1:], taken | subset)
