"""The job of choosing the most valuable load that a receptacle can take, which is a knapsack problem."""

from collections.abc import Callable
from random import Random
from typing import NamedTuple

import numpy as np

from ....core.jit import Array
from ....core.rng import pick
from .levels import Level
from .things import Thing, Unsuitable, base_price

_GRAMS_A_THING = range(520, 620)
_MILLIMETRES_A_THING = range(215, 260)
"""With the grams, these are near the average thing's, which makes both limits bind."""


class Limits(NamedTuple):
    """The most that a load may come to. A load also has at most one thing of each owner."""

    weight: int
    width: int

    def __str__(self) -> str:
        return f"weigh at most {self.weight} g in all, with widths that add up to at most {self.width} mm"

    def allow(self, load: list[Thing]) -> bool:
        """Whether these things may make a load."""
        is_narrow_enough = sum(thing.width for thing in load) <= self.width
        is_light_enough = sum(thing.weight for thing in load) <= self.weight
        return is_narrow_enough and is_light_enough and len({thing.owner for thing in load}) == len(load)


def draw_limits(rng: Random, level: Level) -> Limits:
    """Return limits that a load of about the level's size reaches."""
    weight = level.load_size * pick(rng, _GRAMS_A_THING)
    width = level.load_size * pick(rng, _MILLIMETRES_A_THING)
    return Limits(round(weight, -1), round(width, -1))


def best_load(things: list[Thing], limits: Limits, level: Level) -> list[Thing]:
    """Return the load with the highest price.

    Raises:
        Unsuitable: If two loads tie for that, if it is not of the level's size, or if it is too easy to find.
    """
    prices, weights, widths, members = _all_loads(things, limits).T
    highest = prices.max()
    bits, *equals = members[prices == highest].tolist()
    best = [thing for number, thing in enumerate(things) if bits & (1 << number)]
    if equals or len(best) not in (level.load_size, level.load_size + 1):
        raise Unsuitable("there is no one best load of the right size")

    # A search by branch and bound values whatever room a load leaves at the base price. It has to try each
    # load whose bound reaches the best price.
    bounds = prices + base_price(limits.weight - weights, limits.width - widths)
    if np.count_nonzero(bounds >= highest) < level.rival_loads:
        raise Unsuitable("bounds rule out nearly every other load")
    merits: list[Callable[[Thing], float]] = [
        lambda thing: thing.price,
        lambda thing: thing.price / thing.weight,
        lambda thing: thing.price / thing.width,
    ]
    if any(set(_greedy_load(things, limits, merit)) == set(best) for merit in merits):
        raise Unsuitable("the best load needs no looking ahead")
    return best


def _all_loads(things: list[Thing], limits: Limits) -> Array:
    """An int64 array, (loads, 4), of every load within the limits.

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
