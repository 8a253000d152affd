"""Sets a knapsack puzzle: of many records, choose the few with the most gain whose costs are within limits.

Each record's gain follows its costs closely. Such puzzles are the hard kind, since no record is a bargain,
and simple bounds rule out few choices.
"""

from collections.abc import Collection, Iterator, Sequence
from functools import cache
from itertools import combinations
from random import Random
from typing import NamedTuple

import numpy as np

from ....core.jit import Array
from ....core.rng import pick

_MAX_LIMITS_TRIED = 16
_NOISE = 0.03
"""The share of a gain that does not follow from the costs."""


class Budget(NamedTuple):
    """A limit on the total of each cost, and the one best choice of records within those limits."""

    limits: list[int]
    best: list[int]


def draw_gains(rng: Random, costs: Sequence[Sequence[int]], lowest: int, highest: int) -> list[int]:
    """Draw a gain for each record that rises with each of its costs. `costs` has a column for each cost."""
    gains = []
    tops = [max(column) for column in costs]
    for record_costs in zip(*costs, strict=True):
        dearness = sum(cost / top for cost, top in zip(record_costs, tops, strict=True)) / len(tops)
        share = (1 - _NOISE) * dearness + _NOISE * rng.random()
        gains.append(lowest + int(share * (highest - lowest)))
    return gains


def draw_budgets(
    rng: Random, records: Collection[int], count: int, costs: Sequence[Sequence[int]], gains: Sequence[int]
) -> Iterator[Budget]:
    """Yield random limits under which one choice of `count` records is the best, and is not found greedily.

    `gains`, and each column of `costs`, are indexed by record. There may be no such limits.
    """
    choices = np.array(sorted(records))[_ways_to_choose(len(records), count)]
    total_costs = [np.array(column)[choices].sum(axis=1) for column in costs]
    total_gains = np.array(gains)[choices].sum(axis=1)
    for _ in range(_MAX_LIMITS_TRIED):
        limits = [_draw_limit(rng, totals) for totals in total_costs]
        fits = np.all([totals <= limit for totals, limit in zip(total_costs, limits, strict=True)], axis=0)
        best_gain = total_gains.max(where=fits, initial=0)
        winners = choices[fits & (total_gains == best_gain)].tolist()
        if len(winners) == 1 and _greedy_gain(choices, fits, total_gains) < best_gain:
            yield Budget(limits, winners[0])


@cache
def _ways_to_choose(total: int, count: int) -> Array:
    """int8 (ways, count): each way to choose `count` of the numbers below `total`."""
    return np.fromiter(combinations(range(total), count), np.dtype((np.int8, count)))


def _draw_limit(rng: Random, totals: Array) -> int:
    """A limit from the middle of the possible totals, where the most choices come close to it."""
    lowest, highest = int(totals.min()), int(totals.max())
    third = (highest - lowest) // 3
    return pick(rng, range(lowest + third, highest - third + 1))


def _greedy_gain(choices: Array, fits: Array, total_gains: Array) -> int:
    """The gain from taking the first choice that fits, and making the best swap until none helps."""
    choices, total_gains = choices[fits], total_gains[fits]
    present = 0
    while True:
        is_chosen = np.zeros(choices.max() + 1, np.int8)
        is_chosen[choices[present]] = 1
        is_one_swap_away = is_chosen[choices].sum(axis=1) == choices.shape[1] - 1
        best = int(np.argmax(total_gains * is_one_swap_away))
        if not is_one_swap_away[best] or total_gains[best] <= total_gains[present]:
            return int(total_gains[present])
        present = best
