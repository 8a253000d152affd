"""The frontier of greedy search: the edges that it has not taken, and the open lists that choose among them.

Four open lists take turns. The first is ordered by the FF heuristic. The second puts novel states first:
those with a fact that no earlier state with the same number of goals left had. The other two are ordered
in the same two ways, but take only the edges of preferred actions: those of FF's relaxed plan, and those
that meet a goal.
"""

from typing import NamedTuple

import numpy as np

from ..core.jit import Array, Records, inlined
from . import heap
from .search_space import NO_PARENT

OPEN_LIST_COUNT = 4
_BY_FF, _BY_FF_PREFERRED, _BY_NOVELTY, _BY_NOVELTY_PREFERRED = range(OPEN_LIST_COUNT)
_ALL_EMPTY = -1
NO_ACTION = -1
_BOOST = 1000
"""How many extra turns the lists of preferred actions get whenever the search makes progress."""

# The widths of the fields that are packed into an open list's keys.
_NUMBER_BITS = 32
_COUNT_BITS = 14
_MAX_COUNT = 2**_COUNT_BITS - 1

EXPANSION = np.dtype(
    [
        ("next_edge", "i8"),  # Where the state's first edge that has not been taken is in `edges`.
        ("preferred_end", "i8"),  # Where its preferred edges end. They come first.
        ("end", "i8"),  # Where all its edges end.
        ("is_evaluated", "i8"),  # False for a state that a lookahead has only passed through.
    ]
)


class Frontier(NamedTuple):
    """What greedy search keeps beside its search space."""

    open_lists: Array
    """int64 (4, capacity, 2). Heaps of states' numbers."""
    turns_taken: Array
    """int64 (4,). How many turns each list has had, less its boosts. The list with the fewest goes next."""
    expansions: Records
    """`EXPANSION` (capacity,). One for each state."""
    edges: Array
    """int32 (edges,). The actions that apply in each evaluated state, one state after another."""
    seen_facts: Array
    """uint64 (goal literals + 1, words). Row n has each fact that has held in a state with n goals left."""
    goal_orders: Array
    """int32 (orders, 2). See `find_goal_orders`. There are none until the task has proved hard."""


@inlined
def push(frontier: Frontier, number: int, h: int, goals_left: int, is_novel: bool) -> None:
    """Put a state whose edges are stored on every open list."""
    ff_key = _ff_key(h, number)
    novelty_key = _novelty_key(is_novel, goals_left, h, number)
    heap.push(frontier.open_lists[_BY_FF], ff_key, number)
    heap.push(frontier.open_lists[_BY_FF_PREFERRED], ff_key, number)
    heap.push(frontier.open_lists[_BY_NOVELTY], novelty_key, number)
    heap.push(frontier.open_lists[_BY_NOVELTY_PREFERRED], novelty_key, number)


@inlined
def boost_preferred(frontier: Frontier) -> None:
    """Give the lists of preferred actions extra turns."""
    frontier.turns_taken[_BY_FF_PREFERRED] -= _BOOST
    frontier.turns_taken[_BY_NOVELTY_PREFERRED] -= _BOOST


@inlined
def store_edges(frontier: Frontier, progress: Records, number: int, actions: Array, preferred: Array) -> None:
    """Append the actions that apply in a state to `edges`, the preferred ones first."""
    expansion = frontier.expansions[number]
    expansion.next_edge = progress.edges
    for action in actions:
        if preferred[action]:
            frontier.edges[progress.edges] = action
            progress.edges += 1
    expansion.preferred_end = progress.edges
    for action in actions:
        if not preferred[action]:
            frontier.edges[progress.edges] = action
            progress.edges += 1
    expansion.end = progress.edges


@inlined
def take_edge(frontier: Frontier) -> tuple[int, int]:
    """Return a state's number and its next action, from the list whose turn it is; or `NO_ACTION`."""
    while True:
        chosen = _next_open_list(frontier.open_lists, frontier.turns_taken)
        if chosen == _ALL_EMPTY:
            return NO_PARENT, NO_ACTION
        number = heap.least_value(frontier.open_lists[chosen])
        expansion = frontier.expansions[number]
        takes_preferred = chosen in (_BY_FF_PREFERRED, _BY_NOVELTY_PREFERRED)
        end = expansion.preferred_end if takes_preferred else expansion.end
        if expansion.next_edge < end:
            frontier.turns_taken[chosen] += 1
            expansion.next_edge += 1
            return number, int(frontier.edges[expansion.next_edge - 1])
        heap.pop(frontier.open_lists[chosen])


@inlined
def _next_open_list(open_lists: Array, turns_taken: Array) -> int:
    """The list that has had the fewest turns among those that are not empty, or `_ALL_EMPTY`."""
    chosen = _ALL_EMPTY
    for index in range(len(open_lists)):
        if heap.size(open_lists[index]) == 0:
            continue
        if chosen == _ALL_EMPTY or turns_taken[index] < turns_taken[chosen]:
            chosen = index
    return chosen


@inlined
def _ff_key(h: int, state_number: int) -> int:
    """One integer that orders by the heuristic, and then puts older states first."""
    return (h << _NUMBER_BITS) | state_number


@inlined
def _novelty_key(is_novel: bool, goals_left: int, h: int, state_number: int) -> int:
    """One integer that puts novel states first, and then orders by goals left, the heuristic and age."""
    key = 0 if is_novel else 1
    key = (key << _COUNT_BITS) | min(goals_left, _MAX_COUNT)
    key = (key << _COUNT_BITS) | min(h, _MAX_COUNT)
    return (key << _NUMBER_BITS) | state_number
