"""Sets the problem of the order in which to open all the boxes.

It is a travelling salesman's, in which the route must be shortest, or a travelling repairman's, in which the
sum of the boxes' waits must be least. A leg then counts once for each box that is still unopened.
Boxes that are close together or alike may not follow one another, so the answer cannot be read off the map.
"""

from collections.abc import Iterator
from random import Random
from typing import NamedTuple

import numpy as np

from ....core.jit import Array, kernel
from ....core.rng import shuffled
from ....envs.navigation.bits import bit, has_bit
from ..placement import NoRoom
from .route_heuristics import Costs, beam_search, greedy_route, local_search
from .scene import Piece

_MIN_LEGS = range(5, 10)
_MIN_LEGS_WITH_WAITS = range(8, 11)
"""With shorter legs, it is nearly always best to open the nearest boxes first."""
_FORBIDDEN = 16_000
"""More than any route that is set may cost, and twice this fits an int16."""
_NARROW_BEAM_WIDTH = 16
_SETS_PER_BEAM_ENTRY = 1024
"""The wide beam grows with the number of sets of boxes: 256 wide for 18 boxes."""


class NoRoute(NoRoom):
    """The boxes of this scene give no problem, so other draws of the task will not help."""


class Route(NamedTuple):
    """A problem, and its one answer."""

    origin: Piece
    min_leg: int
    """The least distance from one box to the next."""
    order: list[Piece]


def draw_route(rng: Random, boxes: list[Piece], origins: list[Piece], counts_waits: bool) -> Route:
    """Return a problem that has just one best route, which heuristics do not find.

    The best route has the least total wait if `counts_waits`, and is otherwise the shortest.

    Raises:
        NoRoute: If these things give none.
    """
    if not boxes:
        raise NoRoute
    apart = np.array([[box.distance_to(other) for other in boxes] for box in boxes])
    are_alike = np.array([[box.colour == other.colour for other in boxes] for box in boxes])
    weights = np.arange(len(boxes), 0, -1) if counts_waits else np.ones(len(boxes), int)
    is_hard = _defeats_search if counts_waits else _defeats_greed
    least_costs = np.empty((bit(len(boxes)), len(boxes)), np.int16)
    for min_leg in shuffled(rng, _MIN_LEGS_WITH_WAITS if counts_waits else _MIN_LEGS):
        legs = np.where(are_alike | (apart < min_leg), _FORBIDDEN, apart)
        leg_costs = np.minimum(np.multiply.outer(weights, legs), _FORBIDDEN).astype(np.int16)
        _fill_least_costs(leg_costs, least_costs)
        for origin in shuffled(rng, origins):
            costs = Costs(np.array([origin.distance_to(box) for box in boxes]), legs, weights)
            order = _only_best(costs, least_costs)
            if order and is_hard(costs, np.array(order)):
                return Route(origin, min_leg, [boxes[number] for number in order])
    raise NoRoute


@kernel
def _fill_least_costs(leg_costs: Array, least_costs: Array) -> None:
    """Work out the cost of the best route through each set of boxes from each box, as Held and Karp do.

    `leg_costs` is int16 (turns, boxes, boxes), and symmetric for each turn. `least_costs` is int16
    (2 ** boxes, boxes), indexed by a set, which has a bit for each box, and by the box that the route starts
    from, before any of the set.
    """
    count = len(leg_costs)
    for start in range(count):
        least_costs[0, start] = 0
    for boxes in range(1, len(least_costs)):
        row = least_costs[boxes]
        turn = count
        for box in range(count):
            row[box] = _FORBIDDEN
            turn -= has_bit(boxes, box)
        for first in range(count):
            if not has_bit(boxes, first):
                continue
            rest = least_costs[boxes ^ bit(first), first]
            if rest < _FORBIDDEN:
                first_legs = leg_costs[turn, first]
                for start in range(count):
                    row[start] = min(row[start], np.int16(first_legs[start] + rest))


def _only_best(costs: Costs, least_costs: Array) -> list[int]:
    """Return the best route's boxes. The list is empty if there is a tie or no route."""
    order = []
    unopened = len(least_costs) - 1
    next_legs = costs.first_legs
    for weight in costs.weights.tolist():
        totals = np.full(len(next_legs), _FORBIDDEN)
        for box, leg in enumerate(next_legs.tolist()):
            if has_bit(unopened, box):
                totals[box] = weight * leg + least_costs.item(unopened ^ bit(box), box)
        if totals.min() >= _FORBIDDEN or np.count_nonzero(totals == totals.min()) > 1:
            return []
        box = int(totals.argmin())
        order.append(box)
        unopened ^= bit(box)
        next_legs = costs.legs[box]
    return order


def _defeats_greed(costs: Costs, best: Array) -> bool:
    """Return whether a beam search of width 1 misses the best route."""
    shortest_in = np.minimum(costs.legs.min(axis=0), costs.first_legs)
    return not np.array_equal(beam_search(costs, shortest_in, width=1), best)


def _defeats_search(costs: Costs, best: Array) -> bool:
    """Return whether every heuristic misses, and the best that they find goes wrong in its first half."""
    found = []
    for start in _starting_routes(costs):
        found.append(local_search(costs, start))
        if np.array_equal(found[-1], best):
            return False
    best_found = found[costs.of(np.array(found)).argmin()]
    half = len(best) // 2
    return not np.array_equal(best_found[:half], best[:half])


def _starting_routes(costs: Costs) -> Iterator[Array]:
    """Yield the routes of a narrow beam, of greed from each first box, and of a wide beam, which is slow."""
    width = max(1, bit(len(costs.legs)) // _SETS_PER_BEAM_ENTRY)
    shortest_in = costs.legs.min(axis=0)
    yield beam_search(costs, shortest_in, min(width, _NARROW_BEAM_WIDTH))
    for first in costs.first_legs.argsort(kind="stable")[:width].tolist():
        yield greedy_route(costs, first)
    yield beam_search(costs, shortest_in, width)
