"""The FF heuristic (Hoffmann and Nebel): the length of a plan for the delete relaxation."""

from typing import Any

import numpy as np

from ..core.jit import Array, inlined, kernel
from .ragged import row
from .relaxation import (
    INFINITY,
    MAX_ADDITIVE_COST,
    NO_OPERATOR,
    Relaxation,
    free_action,
    goal_literal,
    tally,
    untally,
)
from .states import holds

# A bucket is a linked list of rows of `Relaxation.queue`. Row 0 is unused, so 0 ends a list.
_LITERAL, _NEXT_ENTRY = 0, 1
_NO_ENTRY = 0


@kernel
def ff(relaxed: Relaxation, state: Array) -> int:
    """Return the number of actions in a relaxed plan from the state, or `INFINITY` if there is none.

    That plan's actions are left marked in `relaxed.action_marked`, and listed in `relaxed.plan`. The
    marked actions that apply in the state are FF's preferred actions.
    """
    _compute_h_add(relaxed, state)
    if relaxed.literal_cost[goal_literal(relaxed)] == INFINITY:
        return INFINITY
    return _mark_relaxed_plan(relaxed)


@inlined
def _compute_h_add(relaxed: Relaxation, state: Array) -> None:
    """Find literals' additive costs and cheapest achievers, as Dijkstra would, until the goal is reached.

    Every action of the task counts as 1, whatever its cost. So costs are small, and each has a bucket.
    """
    goal = goal_literal(relaxed)
    entries = _start_exploration(relaxed, state)
    cost = highest_cost = 0
    while cost <= highest_cost and relaxed.literal_cost[goal] == INFINITY:
        entry = np.uint32(relaxed.buckets[cost])
        if entry == _NO_ENTRY:
            cost += 1
            continue
        relaxed.buckets[cost] = relaxed.queue[entry, _NEXT_ENTRY]
        literal: Any = np.uint32(relaxed.queue[entry, _LITERAL])
        if cost != relaxed.literal_cost[literal]:  # The literal has since been queued at a lower cost.
            continue
        one_more_reached = tally(cost, -1)
        for operator in row(relaxed.precondition_of, literal):
            relaxed.tallies[operator] += one_more_reached
            operator_cost, unreached = untally(relaxed.tallies[operator])
            if unreached > 0:
                continue
            operator_cost = min(operator_cost, MAX_ADDITIVE_COST)
            for effect in row(relaxed.effects, operator):
                if operator_cost < relaxed.literal_cost[effect]:
                    entries += 1
                    _reach(relaxed, effect, operator, operator_cost, entries)
                    highest_cost = max(highest_cost, operator_cost)
    for unvisited in range(cost, highest_cost + 1):
        relaxed.buckets[unvisited] = _NO_ENTRY


@inlined
def _start_exploration(relaxed: Relaxation, state: Array) -> int:
    """Reset the scratch space, and queue the state's own literals at no cost. Return how many they are."""
    for literal in range(len(relaxed.literal_cost)):
        relaxed.literal_cost[literal] = INFINITY
        relaxed.literal_marked[literal] = False
    for operator in range(len(relaxed.tallies)):
        relaxed.tallies[operator] = relaxed.first_tallies[operator]
    entries = 0
    for literal in relaxed.needed_literals:
        if holds(state, literal):
            entries += 1
            _reach(relaxed, literal, NO_OPERATOR, 0, entries)
    return entries


@inlined
def _reach(relaxed: Relaxation, literal: int, achiever: int, cost: int, entry: int) -> None:
    """Record a literal's new cost and achiever, and queue it in this free entry."""
    relaxed.literal_cost[literal] = cost
    relaxed.achiever[literal] = achiever
    relaxed.queue[entry, _LITERAL] = literal
    relaxed.queue[entry, _NEXT_ENTRY] = relaxed.buckets[cost]
    relaxed.buckets[cost] = entry


@inlined
def _mark_relaxed_plan(relaxed: Relaxation) -> int:
    """Work back from the goal through each subgoal's achiever. Mark the achievers' actions and count them."""
    for action in range(len(relaxed.action_marked)):
        relaxed.action_marked[action] = False
    relaxed.action_marked[free_action(relaxed)] = True  # So that it is not counted.
    plan_length = 0

    subgoals = relaxed.marked_literals
    subgoals[0] = goal_literal(relaxed)
    subgoal_count = 1
    while subgoal_count > 0:
        subgoal_count -= 1
        operator = relaxed.achiever[subgoals[subgoal_count]]
        action = relaxed.action_of[operator]
        if not relaxed.action_marked[action]:
            relaxed.plan[plan_length] = action
            plan_length += 1
        relaxed.action_marked[action] = True
        for literal in row(relaxed.preconditions, operator):
            holds_in_state = relaxed.achiever[literal] == NO_OPERATOR
            if not holds_in_state and not relaxed.literal_marked[literal]:
                relaxed.literal_marked[literal] = True
                subgoals[subgoal_count] = literal
                subgoal_count += 1
    return plan_length
