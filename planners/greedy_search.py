"""Lazy greedy best-first search, which finds some plan quickly and ignores costs.

It is lazy in that an open list holds edges rather than states. An edge is a state and an action that applies
there, and is ranked by that state's value. A successor is made and evaluated only when its edge is taken.

Four open lists take turns. The first is ordered by the FF heuristic. The second puts novel states first:
those with a fact that no earlier state with the same number of goals left had. The other two are ordered in
the same two ways, but hold only the edges of FF's preferred actions.
"""

import numpy as np

from ..core.jit import Array, inlined, kernel
from . import heap
from .action_elimination import eliminate_actions
from .ff import ff
from .limits import Limits
from .novelty import record_novelty
from .relaxation import INFINITY, Relaxation
from .search import Search, SearchStatus, has_room
from .search_space import NO_PARENT, SearchSpace, candidate_state, register_candidate
from .states import all_hold, count_true
from .successor_generator import find_applicable
from .transitions import TaskArrays, apply_axioms, apply_effects

_OPEN_LIST_COUNT = 4
_BY_FF, _BY_FF_PREFERRED, _BY_NOVELTY, _BY_NOVELTY_PREFERRED = range(_OPEN_LIST_COUNT)
_ALL_EMPTY = -1
_NO_ACTION = -1
_BOOST = 1000
"""How many extra turns the lists of preferred actions get whenever the search makes progress."""
_WORK_PER_EDGE = 20

# The widths of the fields that are packed into an open list's keys and values.
_NUMBER_BITS = 32
_COUNT_BITS = 14
_MAX_NUMBER = 2**_NUMBER_BITS - 1
_MAX_COUNT = 2**_COUNT_BITS - 1


class GreedySearch(Search):
    """Greedy best-first search with FF and novelty. Its plan is then shortened by action elimination.

    Attributes:
        turns_taken: int64 (open lists,). How many turns each list has had, less its boosts (see `_BOOST`).
            The list with the lowest count goes next.
        seen_facts: uint64 (goal literals + 1, words). Row n has every fact that has held in a state with n
            goals left.
    """

    def __init__(self, task: TaskArrays, relaxed: Relaxation, initial_state: Array, limits: Limits) -> None:
        super().__init__(task, relaxed, initial_state, limits, open_lists=_OPEN_LIST_COUNT)
        self.turns_taken = np.zeros(_OPEN_LIST_COUNT, np.int64)
        self.seen_facts = self.allocate((len(task.goal) + 1, len(initial_state)), np.dtype(np.uint64))
        self.space.progress["best_h"] = INFINITY
        self.space.progress["best_goals_left"] = INFINITY

    def resume(self, until_work: int) -> SearchStatus:
        return _search(
            self.task,
            self.relaxed,
            self.space,
            self.open_lists,
            self.turns_taken,
            self.seen_facts,
            self.applicable,
            until_work,
        )

    def plan(self) -> list[int]:
        """Return the actions that lead to the goal state, less those that the plan can do without."""
        return eliminate_actions(self.task, self.space.states[0], super().plan())


@kernel
def _search(
    task: TaskArrays,
    relaxed: Relaxation,
    space: SearchSpace,
    open_lists: Array,
    turns_taken: Array,
    seen_facts: Array,
    applicable: Array,
    until_work: int,
) -> SearchStatus:
    """Take edges from the open lists until the search ends, needs room, or has done `until_work` in all."""
    progress = space.progress[0]
    while progress.work < until_work:
        for index in range(len(open_lists)):
            if not has_room(space, open_lists[index], len(applicable)):
                return SearchStatus.NEEDS_ROOM

        # Take an edge and make its successor. At the very start, the candidate is the initial state.
        parent = NO_PARENT
        action = _NO_ACTION
        if progress.states > 0:
            chosen = _next_open_list(open_lists, turns_taken)
            if chosen == _ALL_EMPTY:
                return SearchStatus.UNSOLVABLE
            turns_taken[chosen] += 1
            _, edge = heap.pop(open_lists[chosen])
            parent, action = _unpack_edge(edge)
            apply_effects(task, space.states[parent], action, candidate_state(space))
        number, is_new = register_candidate(space, task.basic_words)
        progress.work += _WORK_PER_EDGE
        if not is_new:
            continue
        space.nodes[number].parent = parent
        space.nodes[number].action = action
        state = space.states[number]
        apply_axioms(task, state)
        if all_hold(state, task.goal):
            progress.goal_state = number
            return SearchStatus.SOLVED

        # Evaluate the new state.
        progress.work += len(relaxed.preconditions.items) + len(relaxed.literal_cost)
        h = ff(relaxed, state)
        if h == INFINITY:
            continue
        goals_left = len(task.goal) - count_true(state, task.goal)
        is_novel = record_novelty(state, seen_facts[goals_left])
        if h < progress.best_h or goals_left < progress.best_goals_left:
            progress.best_h = min(h, progress.best_h)
            progress.best_goals_left = min(goals_left, progress.best_goals_left)
            turns_taken[_BY_FF_PREFERRED] -= _BOOST
            turns_taken[_BY_NOVELTY_PREFERRED] -= _BOOST

        # Expand the new state: put an edge on the open lists for each action that applies.
        progress.expanded += 1
        ff_key = _ff_key(h, number)
        novelty_key = _novelty_key(is_novel, goals_left, h, number)
        applicable_count = find_applicable(task.successor_tree, state, applicable)
        for next_action in applicable[:applicable_count]:
            edge = _pack_edge(number, next_action)
            heap.push(open_lists[_BY_FF], ff_key, edge)
            heap.push(open_lists[_BY_NOVELTY], novelty_key, edge)
            is_preferred = relaxed.action_marked[next_action]
            if is_preferred:
                heap.push(open_lists[_BY_FF_PREFERRED], ff_key, edge)
                heap.push(open_lists[_BY_NOVELTY_PREFERRED], novelty_key, edge)
    return SearchStatus.IN_PROGRESS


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
def _pack_edge(state_number: int, action: int) -> int:
    return (state_number << _NUMBER_BITS) | action


@inlined
def _unpack_edge(edge: int) -> tuple[int, int]:
    return edge >> _NUMBER_BITS, edge & _MAX_NUMBER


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
