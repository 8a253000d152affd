"""The FF heuristic (Hoffmann and Nebel): the length of a plan for the delete relaxation."""

from ..core.jit import Array, inlined, kernel
from . import heap
from .ragged import row
from .relaxation import (
    INFINITY,
    NO_OPERATOR,
    Relaxation,
    free_action,
    goal_literal,
    reach_effects,
    start_exploration,
)

_MAX_ADDITIVE_COST = 2**30
"""Sums of costs can grow exponentially with the depth, and must stay far below `INFINITY`."""


@kernel
def ff(relaxed: Relaxation, state: Array) -> int:
    """Return the number of actions in a relaxed plan from the state, or `INFINITY` if there is none.

    That plan's actions are left marked in `relaxed.action_marked`. The marked actions that apply in the state
    are FF's preferred actions, which greedy search favours.
    """
    _compute_h_add(relaxed, state)
    if relaxed.literal_cost[goal_literal(relaxed)] == INFINITY:
        return INFINITY
    return _mark_relaxed_plan(relaxed)


@inlined
def _compute_h_add(relaxed: Relaxation, state: Array) -> None:
    """Find literals' additive costs and cheapest achievers, as Dijkstra would, until the goal is reached.

    Every action of the task counts as 1, whatever its cost.
    """
    goal = goal_literal(relaxed)
    start_exploration(relaxed, state)
    while heap.size(relaxed.queue) > 0 and relaxed.literal_cost[goal] == INFINITY:
        cost, literal = heap.pop(relaxed.queue)
        if cost != relaxed.literal_cost[literal]:  # The literal has since been queued at a lower cost.
            continue
        for operator in row(relaxed.precondition_of, literal):
            relaxed.precondition_cost[operator] += cost
            relaxed.unsatisfied[operator] -= 1
            if relaxed.unsatisfied[operator] == 0:
                effect_cost = min(relaxed.precondition_cost[operator], _MAX_ADDITIVE_COST)
                if relaxed.action_of[operator] != free_action(relaxed):
                    effect_cost += 1
                reach_effects(relaxed, operator, effect_cost)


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
            plan_length += 1
        relaxed.action_marked[action] = True
        for literal in row(relaxed.preconditions, operator):
            holds_in_state = relaxed.achiever[literal] == NO_OPERATOR
            if not holds_in_state and not relaxed.literal_marked[literal]:
                relaxed.literal_marked[literal] = True
                subgoals[subgoal_count] = literal
                subgoal_count += 1
    return plan_length
