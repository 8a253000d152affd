"""The LM-cut heuristic (Helmert and Domshlak): a lower bound on the cost to the goal, for optimal search.

Each round finds a cut: a set of actions of which every plan uses at least one. The cost of the cut's cheapest
action is added to the bound and taken off every action in the cut. Rounds go on until the relaxed goal costs
nothing.

An operator's *supporter* is its costliest precondition. The *goal zone* is the literals from which the goal
is reached by operators that cost nothing, going from supporter to effect.
"""

import numpy as np

from ..core.jit import Array, helper, inlined
from . import heap
from .ragged import row
from .relaxation import INFINITY, NO_OPERATOR, Relaxation, goal_literal
from .states import holds

_NO_SUPPORTER = -1
"""The supporter of an operator that is not reached."""
_MAX_WORK_PER_STATE = 20_000_000


@helper
def lm_cut(relaxed: Relaxation, state: Array, costs: Array) -> tuple[int, int]:
    """Return the bound, which is `INFINITY` at a dead end, and the number of cuts that it took.

    `costs` has each action's cost. The operators of an action's conditional effects share that cost, so the
    bound also holds for tasks with conditional effects.
    """
    goal = goal_literal(relaxed)
    for action in range(len(costs)):
        relaxed.action_cost[action] = costs[action]
        relaxed.action_marked[action] = False
    _compute_h_max(relaxed, state)
    if relaxed.literal_cost[goal] == INFINITY:
        return INFINITY, 0

    bound = 0
    cut_count = 0
    work_per_cut = len(relaxed.preconditions.items)
    # On a huge task the loop stops early, so that one state cannot outlast a time limit. The goal's remaining
    # h-max cost is a lower bound on the rest, so it is added to the result.
    while relaxed.literal_cost[goal] > 0 and cut_count * work_per_cut < _MAX_WORK_PER_STATE:
        cut = relaxed.cut[: _find_cut(relaxed)]
        cut_cost = INFINITY
        for action in cut:
            cut_cost = min(cut_cost, relaxed.action_cost[action])
        _reduce_costs(relaxed, cut, cut_cost)
        _update_h_max(relaxed)
        bound += cut_cost
        cut_count += 1
    return bound + relaxed.literal_cost[goal], cut_count


@inlined
def _remaining_cost(relaxed: Relaxation, operator: int) -> int:
    """What the cuts so far have left of the cost of an operator's action."""
    cost: int = relaxed.action_cost[relaxed.action_of[operator]]
    return cost


@inlined
def _compute_h_max(relaxed: Relaxation, state: Array) -> None:
    """Find each literal's h-max cost, as Dijkstra would, and each operator's supporter."""
    _start_exploration(relaxed, state)
    for operator in range(len(relaxed.supporter)):
        relaxed.supporter[operator] = _NO_SUPPORTER
    while heap.size(relaxed.queue) > 0:
        cost, literal = heap.pop(relaxed.queue)
        if cost != relaxed.literal_cost[literal]:  # The literal has since been queued at a lower cost.
            continue
        for operator in row(relaxed.precondition_of, literal):
            relaxed.unsatisfied[operator] -= 1
            if relaxed.unsatisfied[operator] == 0:  # The last precondition to be reached is the costliest.
                relaxed.supporter[operator] = literal
                relaxed.precondition_cost[operator] = cost
                _reach_effects(relaxed, operator, cost + _remaining_cost(relaxed, operator))


@inlined
def _find_cut(relaxed: Relaxation) -> int:
    """Mark the actions that lead into the goal zone, list them in `relaxed.cut`, and return their number.

    As in Lauer and Fickert's quick cuts, there is no forward pass from the state to drop redundant actions.
    """
    goal_zone = relaxed.marked_literals[: _mark_goal_zone(relaxed)]
    cut_size = 0
    for literal in goal_zone:
        for operator in row(relaxed.effect_of, literal):
            action = relaxed.action_of[operator]
            if _is_supported_from_outside(relaxed, operator) and not relaxed.action_marked[action]:
                relaxed.action_marked[action] = True
                relaxed.cut[cut_size] = action
                cut_size += 1
    for literal in goal_zone:
        relaxed.literal_marked[literal] = False
    return cut_size


@inlined
def _mark_goal_zone(relaxed: Relaxation) -> int:
    """Mark the literals of the goal zone, list them in `relaxed.marked_literals`, and return their number."""
    goal = goal_literal(relaxed)
    zone = relaxed.marked_literals
    relaxed.literal_marked[goal] = True
    zone[0] = goal
    zone_size = 1
    visited = 0
    while visited < zone_size:
        for operator in row(relaxed.effect_of, zone[visited]):
            if _remaining_cost(relaxed, operator) == 0 and _is_supported_from_outside(relaxed, operator):
                supporter = relaxed.supporter[operator]
                relaxed.literal_marked[supporter] = True
                zone[zone_size] = supporter
                zone_size += 1
        visited += 1
    return zone_size


@inlined
def _is_supported_from_outside(relaxed: Relaxation, operator: int) -> bool:
    """Whether an operator is reached, and its supporter is not in the goal zone."""
    supporter = relaxed.supporter[operator]
    # With an unsigned index, numba skips its check for a negative index.
    return bool(supporter != _NO_SUPPORTER and not relaxed.literal_marked[np.uint32(supporter)])


@inlined
def _reduce_costs(relaxed: Relaxation, cut: Array, amount: int) -> None:
    """Take an amount off the cost of the cut's actions, unmark them, and queue what gets cheaper."""
    for action in cut:
        relaxed.action_marked[action] = False
        relaxed.action_cost[action] -= amount
        for operator in range(relaxed.first_operator[action], relaxed.first_operator[action + 1]):
            if relaxed.supporter[operator] != _NO_SUPPORTER:
                effect_cost = relaxed.precondition_cost[operator] + relaxed.action_cost[action]
                _reach_effects(relaxed, operator, effect_cost)


@inlined
def _update_h_max(relaxed: Relaxation) -> None:
    """Update h-max by spreading the queued literals' lower costs, which is quicker than computing it anew."""
    while heap.size(relaxed.queue) > 0:
        cost, literal = heap.pop(relaxed.queue)
        if cost != relaxed.literal_cost[literal]:
            continue
        for operator in row(relaxed.precondition_of, literal):
            if relaxed.supporter[operator] == literal and relaxed.precondition_cost[operator] > cost:
                supporter = _costliest_precondition(relaxed, operator)
                supporter_cost = relaxed.literal_cost[supporter]
                relaxed.supporter[operator] = supporter
                relaxed.precondition_cost[operator] = supporter_cost
                _reach_effects(relaxed, operator, supporter_cost + _remaining_cost(relaxed, operator))


@inlined
def _costliest_precondition(relaxed: Relaxation, operator: int) -> int:
    """The operator's precondition that has the highest h-max cost.

    A tie goes to a precondition whose achiever still costs something, which keeps the goal zone small.
    """
    costliest = _NO_SUPPORTER
    highest_rank = -1
    for literal in row(relaxed.preconditions, operator):
        rank = 2 * relaxed.literal_cost[literal]  # Doubled, so that adding 1 only breaks ties.
        achiever = relaxed.achiever[literal]
        if achiever != NO_OPERATOR and _remaining_cost(relaxed, achiever) > 0:
            rank += 1
        if rank >= highest_rank:
            costliest = literal
            highest_rank = rank
    return costliest


@inlined
def _start_exploration(relaxed: Relaxation, state: Array) -> None:
    """Reset the scratch space, and queue the state's own literals at no cost."""
    heap.clear(relaxed.queue)
    for literal in range(len(relaxed.literal_cost)):
        relaxed.literal_cost[literal] = INFINITY
        relaxed.literal_marked[literal] = False
    start = relaxed.preconditions.start
    for operator in range(len(relaxed.unsatisfied)):
        relaxed.unsatisfied[operator] = start[operator + 1] - start[operator]
        relaxed.precondition_cost[operator] = 0
    for literal in relaxed.needed_literals:
        if holds(state, literal):
            relaxed.literal_cost[literal] = 0
            relaxed.achiever[literal] = NO_OPERATOR
            heap.push(relaxed.queue, 0, literal)


@inlined
def _reach_effects(relaxed: Relaxation, operator: int, cost: int) -> None:
    """Queue each effect of an operator for which this cost is the lowest so far."""
    for literal in row(relaxed.effects, operator):
        if cost < relaxed.literal_cost[literal]:
            relaxed.literal_cost[literal] = cost
            relaxed.achiever[literal] = operator
            heap.push(relaxed.queue, cost, literal)
