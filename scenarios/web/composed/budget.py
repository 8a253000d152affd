"""Sets a knapsack puzzle: of many records, choose the few with the most gain whose cost is within a limit."""

from collections.abc import Collection, Iterator, Sequence
from heapq import nlargest
from itertools import combinations
from random import Random
from typing import NamedTuple

from ....core.rng import pick

_MAX_LIMITS_TRIED = 12


class Budget(NamedTuple):
    """A limit on the total cost, and the one best choice of records within it."""

    limit: int
    best: tuple[int, ...]


def in_step_with(costs: Sequence[int], gains: Sequence[int]) -> list[int]:
    """Deal the gains out again so that dearer records gain more. No record is then plainly a bargain."""
    cheapest_first = sorted(range(len(costs)), key=costs.__getitem__)
    gain_of = dict(zip(cheapest_first, sorted(gains), strict=True))
    return [gain_of[record] for record in range(len(costs))]


def draw_budgets(
    rng: Random, records: Collection[int], count: int, costs: Sequence[int], gains: Sequence[int]
) -> Iterator[Budget]:
    """Yield random limits under which one choice of `count` records is the best, and is not found greedily.

    `costs` and `gains` are indexed by record. There may be no such limit.
    """
    choices = list(combinations(sorted(records), count))
    total_costs = list(map(sum, combinations([costs[record] for record in sorted(records)], count)))
    total_gains = list(map(sum, combinations([gains[record] for record in sorted(records)], count)))
    lowest, highest = min(total_costs), max(total_costs)
    quarter = (highest - lowest) // 4
    for _ in range(_MAX_LIMITS_TRIED):
        limit = pick(rng, range(lowest + quarter, highest - quarter + 1))
        affordable = [index for index, cost in enumerate(total_costs) if cost <= limit]
        best, *runners_up = nlargest(2, affordable, key=total_gains.__getitem__)
        is_unique = runners_up and total_gains[runners_up[0]] < total_gains[best]
        if is_unique and set(choices[best]) != _climb(records, count, costs, gains, limit):
            yield Budget(limit, choices[best])


def _climb(
    records: Collection[int], count: int, costs: Sequence[int], gains: Sequence[int], limit: int
) -> set[int]:
    """The greedy answer: begin with the cheapest records, and make the best swap until none helps."""
    chosen = set(sorted(records, key=lambda record: (costs[record], record))[:count])
    while True:
        spare = limit - sum(costs[record] for record in chosen)
        swaps = [
            (gains[new] - gains[old], old, new)
            for old in chosen
            for new in records
            if new not in chosen and costs[new] - costs[old] <= spare
        ]
        improvement, old, new = max(swaps, default=(0, 0, 0))
        if improvement <= 0:
            return chosen
        chosen = chosen - {old} | {new}
