"""Finds goals that must be met before others, since the later one is for good and blocks every way to them.

A floor must be painted from the far end, for example. The delete relaxation cannot see that, so a search
that has painted itself in would otherwise go on for ever.
"""

import numpy as np

from ..core.jit import Array
from .limits import Limits
from .ragged import Ragged
from .states import BITS_PER_WORD, unpack_state
from .transitions import TaskArrays

NO_ORDERS = np.zeros((0, 2), np.int32)
_MAX_WORK_PER_ROUND = 2**30
"""The most that the actions times the square of the facts may be. A larger task is given no orders."""


def find_goal_orders(task: TaskArrays, state: Array, limits: Limits) -> Array:
    """Return int32 (orders, 2): pairs of facts such that no plan has the second while the first is false."""
    fact_count = len(state) * BITS_PER_WORD
    is_strips = len(task.axiom_heads) == len(task.effect_conditions.items) == 0
    if not is_strips or len(task.costs) * fact_count**2 > _MAX_WORK_PER_ROUND:
        return NO_ORDERS
    effects = Ragged(task.effect_literals.start[task.first_effect], task.effect_literals.items)
    needs, _ = _as_matrices(task.preconditions, fact_count)
    adds, deletes = _as_matrices(effects, fact_count)
    goals = task.goal[task.goal % 2 == 0] // 2
    is_for_good = ~deletes[:, goals].any(axis=0)
    if not is_for_good.any():
        return NO_ORDERS

    mutex = _find_mutexes(needs, adds, deletes, unpack_state(state).astype(np.bool_), limits)
    blocked_by = _any_shared(needs, mutex[goals])  # (actions, goals): it cannot apply beside the goal.
    achieves = adds[:, goals]
    precedes = np.zeros((len(goals), len(goals)), np.bool_)
    while True:
        limits.check()
        # An action is no way to a goal if a goal that must come earlier blocks it.
        is_way = achieves & ~_any_shared(blocked_by & ~achieves, precedes.T)
        has_way_beside = _any_shared(is_way.T, ~blocked_by.T)
        found = ~has_way_beside & is_for_good & ~np.eye(len(goals), dtype=np.bool_)
        if np.array_equal(found, precedes):
            return np.ascontiguousarray(goals[np.argwhere(precedes)], np.int32)
        precedes = found


def _find_mutexes(needs: Array, adds: Array, deletes: Array, holds: Array, limits: Limits) -> Array:
    """Return bool (facts, facts): the pairs that no reachable state has, by Haslum and Geffner's h²."""
    together = np.outer(holds, holds)
    while True:
        limits.check()
        is_ruled_out = _any_shared(needs, ~together) | ~together.diagonal()  # (actions, facts)
        applies = ~(is_ruled_out & needs).any(axis=1)
        may_hold_after = (adds | ~(is_ruled_out | deletes))[applies]
        reached = _any_shared(adds[applies].T, may_hold_after.T)
        widened = together | reached | reached.T
        if np.array_equal(widened, together):
            mutex: Array = ~together
            return mutex
        together = widened


def _as_matrices(literals: Ragged, fact_count: int) -> tuple[Array, Array]:
    """Return two of bool (rows, facts): the facts of each row's positive and negative literals."""
    row_count = len(literals.start) - 1
    table = np.zeros((row_count, 2 * fact_count), np.bool_)
    table[np.repeat(np.arange(row_count), np.diff(literals.start)), literals.items] = True
    return table[:, 0::2], table[:, 1::2]


def _any_shared(first: Array, second: Array) -> Array:
    """For each row of `first` and each of `second`, whether both are true in some column."""
    counts: Array = first.astype(np.float32) @ second.T.astype(np.float32)
    return counts > 0
