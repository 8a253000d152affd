"""The job of choosing the most valuable load that a receptacle can take, which is a knapsack problem."""

from collections.abc import Callable
from random import Random
from typing import NamedTuple

from ....core.rng import pick
from .things import Thing, Unsuitable

_SIZES = range(4, 6)
_WEIGHT_LIMITS = range(1500, 2600, 10)
_GRAMS_A_CENTIMETRE = range(21, 27)
"""A limit on width is the limit on weight over one of these. That makes both limits bind."""


class Limits(NamedTuple):
    """The most that a load may come to. A load also has at most one thing of each owner."""

    weight: int
    width: int | None

    def __str__(self) -> str:
        weight = f"weigh at most {self.weight} g in all"
        return (
            weight if self.width is None else f"{weight}, with widths that add up to at most {self.width} cm"
        )

    def allow(self, weight: int, width: int) -> bool:
        """Whether a load of this weight and width is within the limits."""
        return weight <= self.weight and (self.width is None or width <= self.width)


class _Load(NamedTuple):
    price: int = 0
    weight: int = 0
    width: int = 0
    things: tuple[Thing, ...] = ()

    def plus(self, thing: Thing) -> "_Load":
        price, weight, width, things = self
        return _Load(price + thing.price, weight + thing.weight, width + thing.width, (*things, thing))


def draw_limits(rng: Random, limits_width: bool) -> Limits:
    """Return limits that about four things reach."""
    weight = pick(rng, _WEIGHT_LIMITS)
    return Limits(weight, weight // pick(rng, _GRAMS_A_CENTIMETRE) if limits_width else None)


def best_load(things: list[Thing], limits: Limits) -> list[Thing]:
    """Return the load with the highest price.

    Raises:
        Unsuitable: If two loads tie for that, it has too few or many things, or a greedy choice finds it.
    """
    loads = [_Load()]
    for owner in dict.fromkeys(thing.owner for thing in things):
        owned = [thing for thing in things if thing.owner == owner]
        loads += [load.plus(thing) for load in loads for thing in owned if _has_room(load, thing, limits)]
    highest = max(load.price for load in loads)
    best, *equals = [load for load in loads if load.price == highest]
    if equals or len(best.things) not in _SIZES:
        raise Unsuitable("there is no one best load of a few things")
    merits: list[Callable[[Thing], float]] = [
        lambda thing: thing.price,
        lambda thing: thing.price / thing.weight,
        lambda thing: thing.price / thing.width,
    ]
    if any(_greedy_price(things, limits, merit) == highest for merit in merits):
        raise Unsuitable("the best load needs no looking ahead")
    return list(best.things)


def _has_room(load: _Load, thing: Thing, limits: Limits) -> bool:
    return limits.allow(load.weight + thing.weight, load.width + thing.width)


def _greedy_price(things: list[Thing], limits: Limits, merit: Callable[[Thing], float]) -> int:
    load = _Load()
    for thing in sorted(things, key=merit, reverse=True):
        if _has_room(load, thing, limits) and all(thing.owner != other.owner for other in load.things):
            load = load.plus(thing)
    return load.price
