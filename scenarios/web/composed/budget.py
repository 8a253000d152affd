"""Sets a knapsack puzzle: of many records, choose the few with the most gain whose costs are within limits.

Each record's gain follows its costs closely. Such puzzles are the hard kind, since no record is a bargain,
and simple bounds rule out few choices.
"""

from collections.abc import Collection, Iterator, Sequence
from random import Random
from typing import NamedTuple

import numpy as np

from ....core.jit import Array
from ....core.rng import pick, shuffled

_MAX_LIMITS_TRIED = 16
_SLACKS = (0, 1, 2)


class Budget(NamedTuple):
    """A limit on the total of each cost, and the one best choice of records within those limits."""

    limits: list[int]
    best: list[int]


def draw_gains(
    rng: Random, costs: Sequence[Sequence[int]], lowest: int, highest: int, noise: float
) -> list[int]:
    """Draw a gain for each record that rises with each of its costs. `costs` has a column for each cost.

    `noise` is the share of a gain that does not follow from the costs. The less it is, the weaker bounds are.
    """
    gains = []
    tops = [max(column) for column in costs]
    for record_costs in zip(*costs, strict=True):
        dearness = sum(cost / top for cost, top in zip(record_costs, tops, strict=True)) / len(tops)
        share = (1 - noise) * dearness + noise * rng.random()
        gains.append(lowest + int(share * (highest - lowest)))
    return gains


def draw_budgets(
    rng: Random,
    records: Collection[int],
    usable: Collection[int],
    count: int,
    costs: Sequence[Sequence[int]],
    gains: Sequence[int],
) -> Iterator[Budget]:
    """Yield random limits under which one choice of `count` records is the best, and is not found greedily.

    That choice has only `usable` records. `gains`, and each column of `costs`, are indexed by record. There
    may be no such limits.
    """
    records = sorted(records)
    total_costs = [_totals([column[record] for record in records], count) for column in costs]
    total_gains = _totals([gains[record] for record in records], count)
    masks = _totals([1 << position for position in range(len(records))], count)

    def records_of(choice: int) -> list[int]:
        return [record for position, record in enumerate(records) if masks[choice] >> position & 1]

    for _ in range(_MAX_LIMITS_TRIED):
        # Limits just above the totals of a random choice are tight, and many other choices come close.
        example = shuffled(rng, sorted(usable))[:count]
        limits = [sum(column[record] for record in example) + pick(rng, _SLACKS) for column in costs]
        fits = np.all([totals <= limit for totals, limit in zip(total_costs, limits, strict=True)], axis=0)
        fitting_gains = total_gains * fits
        best_gain = fitting_gains.max()
        winners = np.flatnonzero(fitting_gains == best_gain)
        if len(winners) > 1 or not set(records_of(winners[0])) <= set(usable):
            continue
        first_fitting = records_of(int(fits.argmax()))
        if _greedy_gain(first_fitting, records, costs, gains, limits) < best_gain:
            yield Budget(limits, records_of(winners[0]))


def _totals(amounts: Sequence[int], count: int) -> Array:
    """int64 (ways): the total of each way to choose `count` of the amounts, always in one order."""
    by_count = [np.zeros(1, np.int64)] + [np.zeros(0, np.int64)] * count
    for amount in amounts:
        for chosen in range(count, 0, -1):
            by_count[chosen] = np.concatenate([by_count[chosen], by_count[chosen - 1] + amount])
    return by_count[count]


def _greedy_gain(
    start: Sequence[int],
    records: Sequence[int],
    costs: Sequence[Sequence[int]],
    gains: Sequence[int],
    limits: Sequence[int],
) -> int:
    """The gain from beginning with a choice that fits, and making the best swap until none helps."""

    def gain_of(choice: set[int]) -> int:
        for column, limit in zip(costs, limits, strict=True):
            if sum(column[record] for record in choice) > limit:
                return 0
        return sum(gains[record] for record in choice)

    chosen = set(start)
    while True:
        swapped = [chosen - {old} | {new} for old in sorted(chosen) for new in records if new not in chosen]
        best = max(swapped, key=gain_of)
        if gain_of(best) <= gain_of(chosen):
            return gain_of(chosen)
        chosen = best
