"""Finds good routes as a solver without a computer would. A problem that these solve is too easy to set."""

from functools import cache
from itertools import combinations, permutations
from typing import NamedTuple

import numpy as np

from ....core.jit import Array, kernel
from ....envs.navigation.bits import has_bit


class Costs(NamedTuple):
    """What the routes through some boxes cost. A route is an array of the boxes' numbers."""

    first_legs: Array
    """(boxes,): the distance from the origin to each box."""
    legs: Array
    """(boxes, boxes): the distance from each box to each other, which is huge if the leg is forbidden."""
    weights: Array
    """(boxes,): how many times the route's first leg counts, then its second, and so on."""

    def of(self, routes: Array) -> Array:
        """Return the cost of each route, given (routes, boxes)."""
        totals = np.empty(len(routes), int)
        _fill_costs(self.first_legs, self.legs, self.weights, routes, totals)
        return totals


@kernel
def _fill_costs(first_legs: Array, legs: Array, weights: Array, routes: Array, totals: Array) -> None:
    for number in range(len(routes)):
        total = weights[0] * first_legs[routes[number, 0]]
        for turn in range(1, len(weights)):
            total += weights[turn] * legs[routes[number, turn - 1], routes[number, turn]]
        totals[number] = total


def beam_search(costs: Costs, shortest_in: Array, width: int) -> Array:
    """Return the route that is found by keeping only the `width` best beginnings.

    Beginnings are compared by a lower bound: their cost, plus that of entering each box that is left by its
    leg in `shortest_in`, the shortest first. Of those with the same boxes and the same end, one is kept.
    """
    count = len(costs.legs)
    box_bits = 1 << np.arange(count)
    nearest_first = shortest_in.argsort()
    routes = np.empty((1, 0), int)
    spent = np.array([0])
    unopened = np.array([box_bits.sum()])
    next_legs = costs.first_legs[np.newaxis]
    for turn, weight in enumerate(costs.weights):
        parents, boxes = np.nonzero(unopened[:, np.newaxis] & box_bits)
        spent = spent[parents] + weight * next_legs[parents, boxes]
        unopened = unopened[parents] ^ box_bits[boxes]
        bounds = spent.copy()
        _add_least_rest(unopened, nearest_first, shortest_in, costs.weights[turn:], bounds)
        ranked = bounds.argsort(kind="stable")
        _, distinct = np.unique((unopened * count + boxes)[ranked], return_index=True)
        best = ranked[np.sort(distinct)[:width]]
        routes = np.column_stack([routes[parents[best]], boxes[best]])
        spent, unopened, next_legs = spent[best], unopened[best], costs.legs[boxes[best]]
    route: Array = routes[0]
    return route


@kernel
def _add_least_rest(
    unopened: Array, nearest_first: Array, shortest_in: Array, weights: Array, bounds: Array
) -> None:
    """Add to each bound the least that its unopened boxes can cost. `weights` starts at the last leg."""
    for number in range(len(bounds)):
        turn, rest = 0, 0
        for box in nearest_first:
            is_left = has_bit(unopened[number], box)
            turn += is_left
            rest += is_left * weights[turn] * shortest_in[box]
        bounds[number] += rest


def greedy_route(costs: Costs, first: int) -> Array:
    """Return the route that starts with this box, and always goes on by the shortest leg."""
    route = [first]
    while len(route) < len(costs.legs):
        nearest_first = costs.legs[route[-1]].argsort(kind="stable").tolist()
        route.append(next(box for box in nearest_first if box not in route))
    return np.array(route)


def local_search(costs: Costs, route: Array) -> Array:
    """Return the route that is reached by making the best small change for as long as one helps."""
    while True:
        neighbours = route.take(_small_changes(len(route)))
        best = costs.of(neighbours).argmin()
        if best == 0:
            return route
        route = neighbours[best]


@cache
def _small_changes(count: int) -> Array:
    """Return the reorderings that move one box, swap two or reverse a stretch. The first changes nothing."""
    unchanged = list(range(count))
    changes = [unchanged]
    for source, target in permutations(unchanged, 2):
        moved = unchanged.copy()
        moved.insert(target, moved.pop(source))
        changes.append(moved)
    for start, end in combinations(unchanged, 2):
        before, between, after = unchanged[:start], unchanged[start + 1 : end], unchanged[end + 1 :]
        changes.append([*before, end, *between, start, *after])
        changes.append([*before, end, *reversed(between), start, *after])
    return np.array(changes)
