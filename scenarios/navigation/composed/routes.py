"""Sets a travelling salesman's problem: the order in which to open all the boxes.

Boxes that are close together or alike may not follow one another, so the answer cannot be read off the map.
"""

from random import Random
from typing import NamedTuple

import numpy as np

from ....core.jit import Array
from ....core.rng import shuffled
from ..placement import NoRoom
from .scene import Piece

_MIN_LEGS = range(5, 9)
_FORBIDDEN = 1 << 20


class Route(NamedTuple):
    """A problem, and its one answer."""

    origin: Piece
    min_leg: int
    """The least distance from one box to the next."""
    order: list[Piece]


def draw_route(rng: Random, boxes: list[Piece], origins: list[Piece]) -> Route:
    """Return a problem that has just one shortest route, which always taking the nearest box does not find.

    Raises:
        NoRoom: If these things give none.
    """
    apart = np.array([[box.distance_to(other) for other in boxes] for box in boxes])
    are_alike = np.array([[box.colour == other.colour for other in boxes] for box in boxes])
    for min_leg in shuffled(rng, _MIN_LEGS):
        legs = np.where(are_alike | (apart < min_leg), _FORBIDDEN, apart)
        lengths = _shortest_lengths(legs)
        for origin in shuffled(rng, origins):
            first_legs = np.array([origin.distance_to(box) for box in boxes])
            order = _only_shortest_order(first_legs, legs, lengths)
            if order and not _is_greedy(order, first_legs, legs):
                return Route(origin, min_leg, [boxes[number] for number in order])
    raise NoRoom


def _shortest_lengths(legs: Array) -> Array:
    """Return the length of the shortest route through each set of boxes from each of them, by Held and Karp.

    The result is int32 (2 ** boxes, boxes). A set is a number with a bit for each box.
    """
    count = len(legs)
    sets = np.arange(1 << count)
    has_box = (sets[:, np.newaxis] >> np.arange(count)) & 1 == 1
    sizes = has_box.sum(axis=1)
    lengths = np.full((len(sets), count), _FORBIDDEN, np.int32)
    lengths[1 << np.arange(count), np.arange(count)] = 0
    for size in range(2, count + 1):
        of_size = sets[sizes == size]
        for first in range(count):
            with_first = of_size[has_box[of_size, first]]
            lengths[with_first, first] = (lengths[with_first ^ (1 << first)] + legs[first]).min(axis=1)
    return lengths


def _only_shortest_order(first_legs: Array, legs: Array, lengths: Array) -> list[int] | None:
    """Return the shortest route's boxes, or None if there is a tie or no route."""
    order = []
    unopened = len(lengths) - 1
    next_legs = first_legs
    while unopened:
        totals = next_legs + lengths[unopened]
        if totals.min() >= _FORBIDDEN or np.count_nonzero(totals == totals.min()) > 1:
            return None
        box = int(totals.argmin())
        order.append(box)
        unopened ^= 1 << box
        next_legs = legs[box]
    return order


def _is_greedy(order: list[int], first_legs: Array, legs: Array) -> bool:
    """Return whether each box of a route is a nearest one of those that are left."""
    next_legs = first_legs
    for position, box in enumerate(order):
        if next_legs[box] > next_legs[order[position:]].min():
            return False
        next_legs = legs[box]
    return True
