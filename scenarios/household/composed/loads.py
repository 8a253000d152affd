"""The job of choosing the most valuable load that a receptacle can take, which is a knapsack problem."""

from collections.abc import Callable
from random import Random
from statistics import fmean
from typing import NamedTuple

import numpy as np

from ....core.jit import Array
from ....core.rng import pick, shuffled
from ...subset_sums import subset_sums
from .levels import Level
from .things import Thing, Unsuitable

_GRAMS_A_THING = range(520, 620)
_MILLIMETRES_A_THING = range(215, 260)
"""With the grams, these are near the average thing's, which makes both limits bind."""
_CANDIDATE_LOADS = 10


class Limits(NamedTuple):
    """The most that a load may come to."""

    weight: int
    width: int
    one_an_owner: bool
    """Whether a load may have at most one thing of each owner."""

    def __str__(self) -> str:
        return f"weigh at most {self.weight} g in all, with widths that add up to at most {self.width} mm"

    def allow(self, load: list[Thing]) -> bool:
        """Whether these things may make a load."""
        is_narrow_enough = sum(thing.width for thing in load) <= self.width
        is_light_enough = sum(thing.weight for thing in load) <= self.weight
        repeats_an_owner = len({thing.owner for thing in load}) < len(load)
        return is_narrow_enough and is_light_enough and not (self.one_an_owner and repeats_an_owner)


def draw_size(rng: Random, level: Level) -> int:
    """Return about how many things the best load is to have."""
    return pick(rng, level.exact_load_sizes) if level.exact_load_sizes else level.load_size


def draw_limits(rng: Random, things: list[Thing], size: int, level: Level) -> Limits:
    """Return limits that a load of about this size reaches, or that an exact load meets."""
    if level.exact_load_sizes:
        load = _typical_load(rng, things, size)
        return Limits(sum(t.weight for t in load), sum(t.width for t in load), one_an_owner=False)
    weight = size * pick(rng, _GRAMS_A_THING)
    width = size * pick(rng, _MILLIMETRES_A_THING)
    return Limits(round(weight, -1), round(width, -1), one_an_owner=True)


def best_load(things: list[Thing], limits: Limits, size: int, level: Level) -> list[Thing]:
    """Return the load with the highest price, within limits that `draw_limits` gave.

    Raises:
        Unsuitable: If two loads tie for that, if its size is wrong, or if it is too easy to find.
    """
    if level.exact_load_sizes:
        # A price is then the weight plus the width, so a load that meets both limits beats any that does not.
        bits, *equals = _exact_loads(things, limits)
    else:
        prices, _, _, members = _all_loads(things, limits).T
        bits, *equals = members[prices == prices.max()].tolist()
    best = [thing for number, thing in enumerate(things) if bits & (1 << number)]
    if equals or len(best) not in (size, size + 1):
        raise Unsuitable("there is no one best load of the right size")

    merits: list[Callable[[Thing], float]] = [
        lambda thing: thing.price,
        lambda thing: thing.price / thing.weight,
        lambda thing: thing.price / thing.width,
    ]
    if any(set(_greedy_load(things, limits, merit)) == set(best) for merit in merits):
        raise Unsuitable("the best load needs no looking ahead")
    return best


def _typical_load(rng: Random, things: list[Thing], size: int) -> list[Thing]:
    """A random load whose totals are near the average. Extreme totals would hint at what is in it."""
    average_weight = size * fmean(thing.weight for thing in things)
    average_width = size * fmean(thing.width for thing in things)

    def distance(load: list[Thing]) -> float:
        relative_weight = sum(thing.weight for thing in load) / average_weight
        relative_width = sum(thing.width for thing in load) / average_width
        return abs(relative_weight - 1) + abs(relative_width - 1)

    return min((shuffled(rng, things)[:size] for _ in range(_CANDIDATE_LOADS)), key=distance)


def _exact_loads(things: list[Thing], limits: Limits) -> list[int]:
    """Every load that meets both limits exactly, as a bit for each thing. The search meets in the middle."""
    # One number stands for a weight and a width. No widths add up to `scale`, so the two never mix.
    scale = sum(thing.width for thing in things) + 1
    measures = np.array([thing.weight * scale + thing.width for thing in things], np.int64)
    half = len(things) // 2
    first_sums = subset_sums(measures[:half])
    shortfalls = limits.weight * scale + limits.width - subset_sums(measures[half:])
    loads = []
    for second in np.flatnonzero(np.isin(shortfalls, first_sums)).tolist():
        for first in np.flatnonzero(first_sums == shortfalls[second]).tolist():
            loads.append(first + (second << half))
    return loads


def _all_loads(things: list[Thing], limits: Limits) -> Array:
    """An int64 array, (loads, 4), of every load within the limits that has at most one thing an owner.

    A row is a load's price, weight and width, and a bit for each of its things. So loads add as rows do.
    """
    rows = np.array([(t.price, t.weight, t.width, 1 << number) for number, t in enumerate(things)], np.int64)
    empty = np.zeros((1, 4), np.int64)
    loads: Array = empty
    for owner in dict.fromkeys(thing.owner for thing in things):
        choices = np.vstack([empty, rows[[thing.owner == owner for thing in things]]])
        loads = (loads[:, None] + choices).reshape(-1, 4)
        _, weights, widths, _ = loads.T
        loads = loads[(weights <= limits.weight) & (widths <= limits.width)]
    return loads


def _greedy_load(things: list[Thing], limits: Limits, merit: Callable[[Thing], float]) -> list[Thing]:
    load: list[Thing] = []
    for thing in sorted(things, key=merit, reverse=True):
        if limits.allow([*load, thing]):
            load.append(thing)
    return load
