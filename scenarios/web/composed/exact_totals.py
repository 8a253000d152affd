"""Sets a subset-sum puzzle: of many records, choose those whose amounts have exactly the given totals.

With three columns it is a market split problem. A choice that comes close says little about the one that
fits, so there is nothing to improve step by step.
"""

from collections.abc import Collection, Sequence
from functools import cache
from random import Random
from statistics import fmean, pstdev

import numpy as np

from ....core.rng import shuffled
from ...subset_sums import subset_sums
from ..kind import SiteKind
from ..operations import operations_of
from .descriptions import require

_CHOICES_COMPARED = 30
_LENGTHENED_FROM = 24
_LONG_LIST = 36
"""Enough records to leave 30 candidates once rules and exceptions have kept some out."""


@cache
def with_long_lists(kind: SiteKind) -> SiteKind:
    """Return a copy of a built-in kind whose main lists have room for the largest puzzle."""
    tables = dict(kind.tables)
    for operation in operations_of(kind, kind.tasks):
        table = kind.tables[operation.listing.table]
        if _LENGTHENED_FROM <= table.filled_count < _LONG_LIST:
            tables[operation.listing.table] = table.model_copy(update={"count": _LONG_LIST + table.spare})
    return kind.model_copy(update={"tables": tables})


def draw_exact_choice(
    rng: Random,
    records: Collection[int],
    usable: Collection[int],
    count: int,
    columns: Sequence[Sequence[int]],
) -> list[int]:
    """Draw `count` of the `usable` records, whose totals no other choice of `records`, of any size, has.

    Each column is indexed by record. Raises `NoFitError` if another choice has the totals of the one drawn.
    """
    amounts = [[column[record] for record in sorted(records)] for column in columns]
    means = [fmean(column) for column in amounts]
    spreads = [pstdev(column) or 1 for column in amounts]

    def distance_from_average(choice: Sequence[int]) -> float:
        return max(
            abs(fmean(column[record] for record in choice) - mean) / spread
            for column, mean, spread in zip(columns, means, spreads, strict=True)
        )

    # An unusually high or low total would hint at which records are in the choice.
    choices = [shuffled(rng, sorted(usable))[:count] for _ in range(_CHOICES_COMPARED)]
    choice = min(choices, key=distance_from_average)
    totals = [sum(column[record] for record in choice) for column in columns]
    require(count_choices(amounts, totals) == 1)
    return choice


def count_choices(columns: Sequence[Sequence[int]], totals: Sequence[int]) -> int:
    """Return how many subsets of the rows have these totals, by meeting in the middle.

    If the totals do not fit in 64 bits together, the result may be too high. It is never too low.
    """
    base = max(*map(sum, columns), *totals) + 1
    rows = np.array([_packed(row, base) for row in zip(*columns, strict=True)], np.uint64)
    middle = len(rows) // 2
    first_half = np.sort(subset_sums(rows[:middle]))
    missing = np.sort(_packed(totals, base) - subset_sums(rows[middle:]))
    matches = np.searchsorted(first_half, missing, "right") - np.searchsorted(first_half, missing, "left")
    return int(matches.sum())


def _packed(amounts: Sequence[int], base: int) -> np.uint64:
    """The number whose digits are the amounts, so that one addition adds every column."""
    return np.uint64(sum(amount * base**place for place, amount in enumerate(amounts)) % 2**64)
