"""Action elimination (Nakhost and Müller): shortens a plan by dropping the actions that it can do without."""

from contextlib import suppress

import numpy as np

from ..core.jit import Array, inlined, kernel
from .limits import LimitReached, Limits
from .states import all_hold, copy_state
from .transitions import TaskArrays, apply_in_place, is_applicable

_MAX_PLAN_LENGTH = 10_000
"""A longer plan is left as it is, since the pass is quadratic."""
_STEPS_PER_SLICE = 64


def eliminate_actions(task: TaskArrays, initial_state: Array, plan: list[int], limits: Limits) -> list[int]:
    """Return the plan without the actions that it does not need, or those found before the time ran out."""
    if len(plan) > _MAX_PLAN_LENGTH:
        return plan
    actions = np.array(plan, np.int32)
    kept = np.ones(len(plan), np.bool_)
    trial = np.empty_like(initial_state)
    scratch = np.empty_like(initial_state)
    state = initial_state.copy()
    with suppress(LimitReached):
        for first in range(0, len(plan), _STEPS_PER_SLICE):
            _eliminate(task, actions, kept, first, state, trial, scratch)
            limits.check()
    shorter: list[int] = actions[kept].tolist()
    return shorter


@kernel
def _eliminate(
    task: TaskArrays, plan: Array, kept: Array, first: int, state: Array, trial: Array, scratch: Array
) -> None:
    """Try the plan without each step of a slice, and set `kept` to false for those that it can do without.

    `state` is the one before step `first`, and follows the kept steps. `trial` and `scratch` are spare.
    """
    for step in range(first, min(first + _STEPS_PER_SLICE, len(plan))):
        if not kept[step]:
            continue
        copy_state(state, trial)
        _play_after(task, plan, kept, step, trial, scratch, drop_skipped=False)
        if all_hold(trial, task.goal):
            # The step goes, and so do the later ones that no longer apply without it.
            kept[step] = False
            copy_state(state, trial)
            _play_after(task, plan, kept, step, trial, scratch, drop_skipped=True)
        else:
            apply_in_place(task, state, plan[step], scratch)


@inlined
def _play_after(
    task: TaskArrays, plan: Array, kept: Array, step: int, state: Array, scratch: Array, drop_skipped: bool
) -> None:
    """Apply to `state` the kept steps that follow `step`, skipping any that does not apply.

    With `drop_skipped`, `kept` is set to false for the skipped steps.
    """
    for later in range(step + 1, len(plan)):
        if kept[later] and is_applicable(task, state, plan[later]):
            apply_in_place(task, state, plan[later], scratch)
        elif drop_skipped:
            kept[later] = False
