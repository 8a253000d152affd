"""The job of choosing the most valuable load that a receptacle can take, which is a knapsack problem."""

from collections.abc import Callable
from random import Random
from typing import NamedTuple

import numpy as np

from ....core.rng import pick
from .levels import Level
from .things import Thing, Unsuitable

_GRAMS_A_THING = range(480, 600)
_GRAMS_A_CENTIMETRE = range(21, 27)
"""A limit on width is the limit on weight over one of these. That makes both limits bind."""


class Limits(NamedTuple):
    """The most that a load may come to. A load also has at most one thing of each owner."""

    weight: int
    width: int | None

    def __str__(self) -> str:
        weight = f"weigh at most {self.weight} g in all"
        if self.width is None:
            return weight
        return f"{weight}, with widths that add up to at most {self.width} cm"

    def allow(self, load: list[Thing]) -> bool:
        """Whether these things may make a load."""
        is_narrow_enough = self.width is None or sum(thing.width for thing in load) <= self.width
        is_light_enough = sum(thing.weight for thing in load) <= self.weight
        return is_narrow_enough and is_light_enough and len({thing.owner for thing in load}) == len(load)


def draw_limits(rng: Random, level: Level) -> Limits:
    """Return limits that a load of about the level's size reaches."""
    weight = round(level.load_size * pick(rng, _GRAMS_A_THING), -1)
    return Limits(weight, weight // pick(rng, _GRAMS_A_CENTIMETRE) if level.limits_width else None)


def best_load(things: list[Thing], limits: Limits, level: Level) -> list[Thing]:
    """Return the load with the highest price.

    Raises:
        Unsuitable: If two loads tie for that, it is not of the level's size, or a greedy choice finds it.
    """
    best, *equals = _best_loads(things, limits)
    if equals or len(best) not in (level.load_size, level.load_size + 1):
        raise Unsuitable("there is no one best load of the right size")
    merits: list[Callable[[Thing], float]] = [
        lambda thing: thing.price,
        lambda thing: thing.price / thing.weight,
        lambda thing: thing.price / thing.width,
    ]
    if any(set(_greedy_load(things, limits, merit)) == set(best) for merit in merits):
        raise Unsuitable("the best load needs no looking ahead")
    return best


def _best_loads(things: list[Thing], limits: Limits) -> list[list[Thing]]:
    """List every load within the limits, one owner at a time, and return those with the highest price."""
    # A row is a load's price, weight and width, and a bit for each of its things. Loads add as rows do.
    rows = np.array([(t.price, t.weight, t.width, 1 << number) for number, t in enumerate(things)], np.int64)
    empty = np.zeros((1, 4), np.int64)
    loads = empty
    for owner in dict.fromkeys(thing.owner for thing in things):
        choices = np.vstack([empty, rows[[thing.owner == owner for thing in things]]])
        loads = (loads[:, None] + choices).reshape(-1, 4)
        _, weights, widths, _ = loads.T
        loads = loads[(weights <= limits.weight) & (widths <= (limits.width or np.inf))]
    prices, _, _, members = loads.T
    best = members[prices == prices.max()].tolist()
    return [[thing for number, thing in enumerate(things) if bits & (1 << number)] for bits in best]


def _greedy_load(things: list[Thing], limits: Limits, merit: Callable[[Thing], float]) -> list[Thing]:
    load: list[Thing] = []
    for thing in sorted(things, key=merit, reverse=True):
        if limits.allow([*load, thing]):
            load.append(thing)
    return load
