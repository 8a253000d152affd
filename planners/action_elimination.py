"""Action elimination (Nakhost and Müller): shortens a plan by dropping the actions that it can do without."""

import numpy as np

from ..core.jit import Array, inlined, kernel
from .states import all_hold, copy_state
from .transitions import TaskArrays, apply_in_place, is_applicable

_MAX_PLAN_LENGTH = 2000
"""A longer plan is left as it is, since the pass is quadratic and cannot be interrupted."""


def eliminate_actions(task: TaskArrays, initial_state: Array, plan: list[int]) -> list[int]:
    """Return the plan without the actions that it does not need."""
    if len(plan) > _MAX_PLAN_LENGTH:
        return plan
    actions = np.array(plan, np.int32)
    kept = np.ones(len(plan), np.bool_)
    trial = np.empty_like(initial_state)
    scratch = np.empty_like(initial_state)
    _eliminate(task, actions, kept, initial_state.copy(), trial, scratch)
    shorter: list[int] = actions[kept].tolist()
    return shorter


@kernel
def _eliminate(
    task: TaskArrays, plan: Array, kept: Array, state: Array, trial: Array, scratch: Array
) -> None:
    """Try the plan without each step in turn, and set `kept` to false for the steps that it can do without.

    `state` starts as the initial state and follows the kept steps. `trial` and `scratch` are spare states.
    """
    for step in range(len(plan)):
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
