"""Sets a subset-sum puzzle: of many records, choose the few whose amounts have exactly the given totals.

With three columns it is a market split problem. A choice that comes close says little about the one that
fits, so there is nothing to improve step by step.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from operator import add, sub
from random import Random
from statistics import fmean, pstdev

from ....core.rng import shuffled
from .descriptions import require

_CHOICES_COMPARED = 30


def draw_exact_choice(
    rng: Random,
    records: Collection[int],
    usable: Collection[int],
    count: int,
    columns: Sequence[Sequence[int]],
) -> list[int]:
    """Draw `count` of the `usable` records, whose totals no other choice of as many `records` has.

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
    require(count_choices(amounts, count, totals) == 1)
    return choice


def count_choices(columns: Sequence[Sequence[int]], count: int, totals: Sequence[int]) -> int:
    """Return how many choices of `count` rows have these totals, by meeting in the middle."""
    rows = [(1, *row) for row in zip(*columns, strict=True)]  # The ones add up to the number of rows chosen.
    target = (count, *totals)
    middle = len(rows) // 2
    first_half = Counter(_subset_sums(rows[:middle], len(target)))
    second_half = _subset_sums(rows[middle:], len(target))
    return sum(first_half[tuple(map(sub, target, sums))] for sums in second_half)


def _subset_sums(rows: Sequence[tuple[int, ...]], width: int) -> list[tuple[int, ...]]:
    """The total of each column, for every subset of the rows."""
    subsets = [(0,) * width]
    for row in rows:
        subsets += [tuple(map(add, sums, row)) for sums in subsets]
    return subsets
