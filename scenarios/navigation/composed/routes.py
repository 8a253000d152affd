"""Sets a travelling salesman's problem: the order in which to open all the boxes.

Boxes that are close together or alike may not follow one another, so the answer cannot be read off the map.
"""

from random import Random
from typing import NamedTuple

import numpy as np

from ....core.jit import Array, kernel
from ....core.rng import shuffled
from ....envs.navigation.bits import bit, has_bit
from ..placement import NoRoom
from .scene import Piece

_MIN_LEGS = range(5, 10)
_FORBIDDEN = 16_000
"""Longer than any route, and twice this fits an int16."""
_BOXES_OF_A_LONG_ROUTE = 15
_BEAM_WIDTH = 100
"""A beam search of this width must miss a long route. A short one need only defeat a beam of width 1."""


class NoRoute(NoRoom):
    """The boxes of this scene give no problem, so other draws of the task will not help."""


class Route(NamedTuple):
    """A problem, and its one answer."""

    origin: Piece
    min_leg: int
    """The least distance from one box to the next."""
    order: list[Piece]


def draw_route(rng: Random, boxes: list[Piece], origins: list[Piece]) -> Route:
    """Return a problem that has just one shortest route, which a beam search does not find.

    Raises:
        NoRoute: If these things give none.
    """
    if not boxes:
        raise NoRoute
    apart = np.array([[box.distance_to(other) for other in boxes] for box in boxes], np.int16)
    are_alike = np.array([[box.colour == other.colour for other in boxes] for box in boxes])
    beam_width = _BEAM_WIDTH if len(boxes) >= _BOXES_OF_A_LONG_ROUTE else 1
    lengths = np.empty((bit(len(boxes)), len(boxes)), np.int16)
    for min_leg in shuffled(rng, _MIN_LEGS):
        legs = np.where(are_alike | (apart < min_leg), np.int16(_FORBIDDEN), apart)
        _fill_shortest_lengths(legs, lengths)
        for origin in shuffled(rng, origins):
            first_legs = np.array([origin.distance_to(box) for box in boxes])
            order, length = _only_shortest(first_legs, legs, lengths)
            if order and _beam_search(first_legs, legs, beam_width) > length:
                return Route(origin, min_leg, [boxes[number] for number in order])
    raise NoRoute


@kernel
def _fill_shortest_lengths(legs: Array, lengths: Array) -> None:
    """Work out the length of the shortest route through each set of boxes from each box, as Held and Karp do.

    `legs` is int16 (boxes, boxes), and symmetric. `lengths` is int16 (2 ** boxes, boxes), indexed by a set,
    which has a bit for each box, and by the box that the route starts from, before any of the set.
    """
    count = len(legs)
    for start in range(count):
        lengths[0, start] = 0
    for boxes in range(1, len(lengths)):
        row = lengths[boxes]
        for start in range(count):
            row[start] = _FORBIDDEN
        for first in range(count):
            if not has_bit(boxes, first):
                continue
            rest = lengths[boxes ^ bit(first), first]
            if rest < _FORBIDDEN:
                first_legs = legs[first]
                for start in range(count):
                    row[start] = min(row[start], np.int16(first_legs[start] + rest))


def _lengths_by_first_box(first_legs: Array, unopened: int, lengths: Array) -> Array:
    """Return, for each box, the length of the shortest route through `unopened` that starts with it."""
    totals = np.full(len(first_legs), _FORBIDDEN)
    for box, leg in enumerate(first_legs.tolist()):
        if has_bit(unopened, box):
            totals[box] = leg + lengths.item(unopened ^ bit(box), box)
    return totals


def _only_shortest(first_legs: Array, legs: Array, lengths: Array) -> tuple[list[int], int]:
    """Return the shortest route's boxes and its length. The list is empty if there is a tie or no route."""
    order = []
    unopened = len(lengths) - 1
    length = int(_lengths_by_first_box(first_legs, unopened, lengths).min())
    next_legs = first_legs
    while unopened:
        totals = _lengths_by_first_box(next_legs, unopened, lengths)
        if totals.min() >= _FORBIDDEN or np.count_nonzero(totals == totals.min()) > 1:
            return [], length
        box = int(totals.argmin())
        order.append(box)
        unopened ^= bit(box)
        next_legs = legs[box]
    return order, length


def _beam_search(first_legs: Array, legs: Array, width: int) -> int:
    """Return the length of the route that is found by keeping only the `width` best beginnings.

    Beginnings are compared by a lower bound: their length, plus the shortest leg into each box that is left.
    """
    shortest_in = np.minimum(legs.min(axis=0), first_legs)
    box_bits = 1 << np.arange(len(legs))
    bounds = np.array([shortest_in.sum()])
    opened = np.array([0])
    next_legs = first_legs[np.newaxis]
    for _ in legs:
        new_bounds = bounds[:, np.newaxis] + next_legs - shortest_in
        new_bounds[opened[:, np.newaxis] & box_bits != 0] = len(legs) ** 2 * _FORBIDDEN
        best = new_bounds.argsort(axis=None, kind="stable")[:width]
        parents, boxes = np.unravel_index(best, new_bounds.shape)
        bounds, opened, next_legs = new_bounds[parents, boxes], opened[parents] | box_bits[boxes], legs[boxes]
    return int(bounds[0])
