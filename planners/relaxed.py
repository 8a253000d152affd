"""Heuristics that ignore deletes: FF (Hoffmann and Nebel) and LM-cut (Helmert and Domshlak)."""

from typing import NamedTuple

from ..core.jit import Array, helper, inlined, kernel
from .heap import clear, pop, push, size
from .states import Rows, holds, row

DEAD_END = 1 << 60
_LARGE = 1 << 30
_MAX_WORK = 20_000_000


class Relaxation(NamedTuple):
    """Rules that give literals once all that they need is reached. The last literal stands for the goal."""

    needs: Rows
    gives: Rows
    owner: Array
    """Each rule's action. Axioms and the goal's rule belong to one more action, which is free."""
    first_rule: Array
    needed_by: Rows
    given_by: Rows
    read: Array
    """The literals that some rule needs."""
    # The rest is scratch space: by action, by literal, then by rule.
    action_cost: Array
    action_mark: Array
    cost: Array
    achiever: Array
    mark: Array
    stack: Array
    waiting: Array
    rule_cost: Array
    supporter: Array
    cut: Array
    heap: Array


@inlined
def _offer(relaxed: Relaxation, rule: int, cost: int) -> None:
    for literal in row(relaxed.gives, rule):
        if cost < relaxed.cost[literal]:
            relaxed.cost[literal], relaxed.achiever[literal] = cost, rule
            push(relaxed.heap, cost, literal)


@inlined
def _begin(relaxed: Relaxation, state: Array) -> None:
    clear(relaxed.heap)
    for literal in range(len(relaxed.cost)):
        relaxed.cost[literal], relaxed.mark[literal] = DEAD_END, False
    for rule in range(len(relaxed.waiting)):
        relaxed.waiting[rule] = relaxed.needs.start[rule + 1] - relaxed.needs.start[rule]
        relaxed.rule_cost[rule] = 0
    for literal in relaxed.read:
        if holds(state, literal):
            relaxed.cost[literal], relaxed.achiever[literal] = 0, -1
            push(relaxed.heap, 0, literal)


@kernel
def ff(relaxed: Relaxation, state: Array) -> int:
    """The number of actions in a relaxed plan, which it leaves marked in `action_mark`."""
    goal, free = len(relaxed.cost) - 1, len(relaxed.action_mark) - 1
    _begin(relaxed, state)
    while size(relaxed.heap) and relaxed.cost[goal] == DEAD_END:
        cost, literal = pop(relaxed.heap)
        if cost == relaxed.cost[literal]:
            for rule in row(relaxed.needed_by, literal):
                relaxed.rule_cost[rule] += cost
                relaxed.waiting[rule] -= 1
                if relaxed.waiting[rule] == 0:
                    _offer(
                        relaxed, rule, min(relaxed.rule_cost[rule], _LARGE) + (relaxed.owner[rule] != free)
                    )
    if relaxed.cost[goal] == DEAD_END:
        return DEAD_END

    for action in range(free + 1):
        relaxed.action_mark[action] = action == free
    relaxed.stack[0] = goal
    length, depth = 0, 1
    while depth:
        depth -= 1
        rule = relaxed.achiever[relaxed.stack[depth]]
        length += not relaxed.action_mark[relaxed.owner[rule]]
        relaxed.action_mark[relaxed.owner[rule]] = True
        for literal in row(relaxed.needs, rule):
            if relaxed.achiever[literal] >= 0 and not relaxed.mark[literal]:
                relaxed.mark[literal], relaxed.stack[depth] = True, literal
                depth += 1
    return length


@helper
def lm_cut(relaxed: Relaxation, state: Array, costs: Array) -> tuple[int, int]:
    """A lower bound on the cost to the goal, and the number of cuts that it took.

    The rules of an action's conditional effects share its cost, so the bound holds for them too.
    """
    goal = len(relaxed.cost) - 1
    for action in range(len(costs)):
        relaxed.action_cost[action], relaxed.action_mark[action] = costs[action], False
    _begin(relaxed, state)
    for rule in range(len(relaxed.supporter)):
        relaxed.supporter[rule] = -1
    while size(relaxed.heap):
        cost, literal = pop(relaxed.heap)
        if cost == relaxed.cost[literal]:
            for rule in row(relaxed.needed_by, literal):
                relaxed.waiting[rule] -= 1
                if relaxed.waiting[rule] == 0:
                    relaxed.supporter[rule], relaxed.rule_cost[rule] = literal, cost
                    _offer(relaxed, rule, cost + relaxed.action_cost[relaxed.owner[rule]])
    if relaxed.cost[goal] == DEAD_END:
        return DEAD_END, 0

    bound, cuts = 0, 0
    # On a huge task it stops early, lest one state outlast a time limit. What is left is a bound too.
    while relaxed.cost[goal] and cuts * len(relaxed.needs.items) < _MAX_WORK:
        cut = relaxed.cut[: _find_cut(relaxed)]
        least = DEAD_END
        for action in cut:
            least = min(least, relaxed.action_cost[action])
        _cheapen(relaxed, cut, least)
        bound += least
        cuts += 1
    return bound + relaxed.cost[goal], cuts


@inlined
def _find_cut(relaxed: Relaxation) -> int:
    """List the actions that lead into the goal zone, from which the goal is free. Every plan has one.

    As in Lauer and Fickert's quick cuts, no pass from the state's side weeds out the redundant ones.
    """
    goal = len(relaxed.cost) - 1
    relaxed.mark[goal], relaxed.stack[0] = True, goal
    done, zone = 0, 1
    while done < zone:
        for rule in row(relaxed.given_by, relaxed.stack[done]):
            literal = relaxed.supporter[rule]
            if literal >= 0 and not relaxed.action_cost[relaxed.owner[rule]] and not relaxed.mark[literal]:
                relaxed.mark[literal], relaxed.stack[zone] = True, literal
                zone += 1
        done += 1
    count = 0
    for inside in relaxed.stack[:zone]:
        for rule in row(relaxed.given_by, inside):
            literal, action = relaxed.supporter[rule], relaxed.owner[rule]
            if literal >= 0 and not relaxed.mark[literal] and not relaxed.action_mark[action]:
                relaxed.action_mark[action], relaxed.cut[count] = True, action
                count += 1
    for inside in relaxed.stack[:zone]:
        relaxed.mark[inside] = False
    return count


@inlined
def _dearest_need(relaxed: Relaxation, rule: int) -> int:
    """Among equals, one that still costs something to achieve: that keeps the goal zone small."""
    dearest, highest = -1, -1
    for literal in row(relaxed.needs, rule):
        achiever = relaxed.achiever[literal]
        rank = 2 * relaxed.cost[literal] + (
            achiever >= 0 and relaxed.action_cost[relaxed.owner[achiever]] > 0
        )
        if rank >= highest:
            dearest, highest = literal, rank
    return dearest


@inlined
def _cheapen(relaxed: Relaxation, cut: Array, amount: int) -> None:
    """Take an amount off the cut's actions, and lower the costs that rested on them."""
    for action in cut:
        relaxed.action_mark[action] = False
        relaxed.action_cost[action] -= amount
        for rule in range(relaxed.first_rule[action], relaxed.first_rule[action + 1]):
            if relaxed.supporter[rule] >= 0:
                _offer(relaxed, rule, relaxed.rule_cost[rule] + relaxed.action_cost[action])
    while size(relaxed.heap):
        cost, lowered = pop(relaxed.heap)
        if cost != relaxed.cost[lowered]:
            continue
        for rule in row(relaxed.needed_by, lowered):
            if relaxed.supporter[rule] == lowered and relaxed.rule_cost[rule] > cost:
                relaxed.supporter[rule] = _dearest_need(relaxed, rule)
                relaxed.rule_cost[rule] = relaxed.cost[relaxed.supporter[rule]]
                _offer(relaxed, rule, relaxed.rule_cost[rule] + relaxed.action_cost[relaxed.owner[rule]])
