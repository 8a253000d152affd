"""Lazy greedy best-first search, which finds some plan quickly and ignores costs.

It is lazy in that a successor is made and evaluated only when its edge is taken. An edge is an action that
applies in a state. A state stays in an open list, ranked by its own value, until its edges are all taken.
"""

import numpy as np

from ..core.jit import Array, helper, inlined, kernel
from .action_elimination import eliminate_actions
from .ff import ff
from .frontier import (
    EXPANSION,
    NO_ACTION,
    OPEN_LIST_COUNT,
    Frontier,
    boost_preferred,
    push,
    store_edges,
    take_edge,
)
from .goal_orders import NO_ORDERS, find_goal_orders
from .limits import Limits
from .novelty import record_novelty
from .ragged import row
from .relaxation import INFINITY, Relaxation
from .search import Search, SearchStatus
from .search_space import NO_PARENT, SearchSpace, candidate_state, register_candidate
from .states import all_hold, count_true, fact_holds, holds
from .successor_generator import find_applicable
from .transitions import TaskArrays, apply_axioms, apply_effects, is_applicable

_WORK_BEFORE_GOAL_ORDERS = 20_000_000
"""Finding the goals' orders takes about as long as this much search, which is enough for an easy task."""
_WORK_BEFORE_LOOKAHEAD = 3_000_000_000
"""Lookahead finds plans sooner, and they cost more. So it is kept for tasks that last several seconds."""
_WORK_PER_EDGE = 20
_MAX_LOOKAHEAD = 60
"""The most actions in one lookahead. It is less than the spare room that a search space starts with."""


class GreedySearch(Search):
    """Greedy best-first search. Its plan is then shortened by action elimination."""

    def __init__(self, task: TaskArrays, relaxed: Relaxation, initial_state: Array, limits: Limits) -> None:
        super().__init__(task, relaxed, initial_state, limits, open_lists=OPEN_LIST_COUNT)
        capacity = len(self.space.states)
        self.frontier = Frontier(
            open_lists=self.open_lists,
            turns_taken=np.zeros(OPEN_LIST_COUNT, np.int64),
            expansions=self.allocate((capacity,), EXPANSION),
            edges=self.allocate((capacity,), np.dtype(np.int32)),
            seen_facts=self.allocate((len(task.goal) + 1, len(initial_state)), np.dtype(np.uint64)),
            goal_orders=NO_ORDERS,
        )
        self._has_goal_orders = False
        self.space.progress["best_h"] = INFINITY
        self.space.progress["best_goals_left"] = INFINITY

    def grow(self) -> None:
        """Double the edges if they are full, and otherwise all that has a row for each state."""
        frontier = self.frontier
        if self.space.progress["edges"][0] + len(self.applicable) > len(frontier.edges):
            self.frontier = frontier._replace(edges=self.doubled(frontier.edges))
            return
        self.grow_space()
        self.open_lists = self.doubled(self.open_lists, axis=1)
        expansions = self.doubled(frontier.expansions)
        self.frontier = frontier._replace(open_lists=self.open_lists, expansions=expansions)

    def resume(self, until_work: int) -> SearchStatus:
        if self.work > _WORK_BEFORE_GOAL_ORDERS and not self._has_goal_orders:
            goal_orders = find_goal_orders(self.task, self.space.states[0], self.limits)
            self.frontier = self.frontier._replace(goal_orders=goal_orders)
            self._has_goal_orders = True
        return _search(self.task, self.relaxed, self.space, self.frontier, self.applicable, until_work)

    def plan(self) -> list[int]:
        """Return the actions that lead to the goal state, less those that the plan can do without."""
        return eliminate_actions(self.task, self.space.states[0], super().plan(), self.limits)


@kernel
def _search(
    task: TaskArrays,
    relaxed: Relaxation,
    space: SearchSpace,
    frontier: Frontier,
    applicable: Array,
    until_work: int,
) -> SearchStatus:
    """Take edges from the open lists until the search ends, needs room, or has done `until_work` in all."""
    progress = space.progress[0]
    while progress.work < until_work:
        states_fit = progress.states + _MAX_LOOKAHEAD + 2 < len(space.states)
        if not states_fit or progress.edges + len(applicable) > len(frontier.edges):
            return SearchStatus.NEEDS_ROOM

        # Choose a state: the initial one, the end of a lookahead, or the successor along an edge.
        if progress.states == 0:
            number, _ = register_candidate(space, task.basic_words)
            space.nodes[number].parent = NO_PARENT
        elif progress.far_state:
            number = progress.far_state
            progress.far_state = 0
        else:
            parent, action = take_edge(frontier)
            if action == NO_ACTION:
                return SearchStatus.UNSOLVABLE
            number = _successor(task, space, parent, action)
        progress.work += _WORK_PER_EDGE
        if frontier.expansions[number].is_evaluated:
            continue
        frontier.expansions[number].is_evaluated = True
        state = space.states[number]
        if all_hold(state, task.goal):
            progress.goal_state = number
            return SearchStatus.SOLVED
        if _breaks_an_order(state, frontier.goal_orders):
            continue

        progress.work += len(relaxed.preconditions.items) + len(relaxed.literal_cost)
        h = ff(relaxed, state)
        if h == INFINITY:
            continue
        goals_left = len(task.goal) - count_true(state, task.goal)
        is_novel = record_novelty(state, frontier.seen_facts[goals_left])
        is_progress = h < progress.best_h or goals_left < progress.best_goals_left
        if is_progress:
            progress.best_h = min(h, progress.best_h)
            progress.best_goals_left = min(goals_left, progress.best_goals_left)
            boost_preferred(frontier)

        progress.expanded += 1
        _prefer_goal_achievers(relaxed, task.goal, state)
        applicable_count = find_applicable(task.successor_tree, state, applicable)
        store_edges(frontier, progress, number, applicable[:applicable_count], relaxed.action_marked)
        push(frontier, number, h, goals_left, is_novel)
        if is_progress and progress.work > _WORK_BEFORE_LOOKAHEAD:
            progress.far_state = _look_ahead(task, space, number, relaxed.plan[:h])
    return SearchStatus.IN_PROGRESS


@inlined
def _prefer_goal_achievers(relaxed: Relaxation, goal: Array, state: Array) -> None:
    """Mark every action that meets an open goal. FF marks only one for each, which may undo another goal."""
    for literal in goal:
        if not holds(state, literal):
            for operator in row(relaxed.effect_of, literal):
                relaxed.action_marked[relaxed.action_of[operator]] = True


@inlined
def _breaks_an_order(state: Array, goal_orders: Array) -> bool:
    for index in range(len(goal_orders)):
        if fact_holds(state, goal_orders[index, 1]) and not fact_holds(state, goal_orders[index, 0]):
            return True
    return False


@helper
def _successor(task: TaskArrays, space: SearchSpace, parent: int, action: int) -> int:
    """Return the number of the state that an action leads to, which is registered if it is new."""
    apply_effects(task, space.states[parent], action, candidate_state(space))
    number, is_new = register_candidate(space, task.basic_words)
    if is_new:
        space.nodes[number].parent = parent
        space.nodes[number].action = action
        apply_axioms(task, space.states[number])
    return number


@inlined
def _look_ahead(task: TaskArrays, space: SearchSpace, number: int, plan: Array) -> int:
    """Carry out as much of a relaxed plan as applies, as Vidal's YAHSP does. Return the state that results.

    It takes many steps for the price of one evaluation. `plan` is overwritten.
    """
    steps = 0
    index = len(plan) - 1
    while index >= 0 and steps < _MAX_LOOKAHEAD:
        if plan[index] != NO_ACTION and is_applicable(task, space.states[number], plan[index]):
            number = _successor(task, space, number, plan[index])
            plan[index] = NO_ACTION
            steps += 1
            index = len(plan)
        index -= 1
    return number
