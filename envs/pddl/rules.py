"""The PDDL world's rules, as kernels over a batch of packed states of one task.

The environment numbers facts and actions in alphabetical order, and the encoded task numbers them to suit
its arrays. `Simulator` holds the tables that convert between the two numberings, and calls these kernels.
"""

from enum import IntEnum

from ...core.jit import Array, Records, inlined, kernel
from ...planners.states import count_true, fact_holds
from ...planners.successor_generator import find_applicable
from ...planners.transitions import TaskArrays, apply_in_place, is_applicable
from ..world import Ending


class Refusal(IntEnum):
    """Why an action did nothing."""

    NONE = 0
    INAPPLICABLE = 1
    UNKNOWN_ACTION = 2


REFUSALS = ("", "That action's precondition does not hold.", "This task has no such action.")
"""The message for each `Refusal`."""


@kernel
def step_slots(
    task: TaskArrays,
    encoded_actions: Array,
    impossible_goals: int,
    states: Array,
    status: Records,
    slots: Array,
    actions: Array,
    scratch: Array,
    applicable: Array,
) -> None:
    """Take the action of each of these slots, and write the slot's status.

    `states`, `status` and `actions` have a row for each slot of the batch. `scratch` is a spare state, and
    `applicable` has room for every action.
    """
    for slot in slots:
        state = states[slot, : len(scratch)]  # A batch pads its states to the longest.
        action = actions[slot]
        if not 0 <= action < len(encoded_actions):
            status[slot].refusal = Refusal.UNKNOWN_ACTION.value
        elif is_applicable(task, state, encoded_actions[action]):
            status[slot].refusal = Refusal.NONE.value
            apply_in_place(task, state, encoded_actions[action], scratch)
        else:
            status[slot].refusal = Refusal.INAPPLICABLE.value
        _judge(task, impossible_goals, state, status[slot], applicable)


@inlined
def _judge(task: TaskArrays, impossible_goals: int, state: Array, status: Records, applicable: Array) -> None:
    """Write the reward, progress and ending. The goal wins, and any other state with no action loses."""
    goals_met = count_true(state, task.goal)
    goal_count = len(task.goal) + impossible_goals
    if goals_met == goal_count:
        status.reward = 1.0
        status.progress = 1.0
        status.ending = Ending.WON.value
        return
    status.reward = 0.0
    status.progress = goals_met / goal_count
    if find_applicable(task.successor_tree, state, applicable) == 0:
        status.ending = Ending.LOST.value
    else:
        status.ending = Ending.NONE.value


@kernel
def observe_slots(
    task: TaskArrays,
    encoded_facts: Array,
    env_actions: Array,
    states: Array,
    slots: Array,
    facts: Array,
    masks: Array,
    applicable: Array,
) -> None:
    """Write these slots' rows of `facts` and of the action `masks`, which must start as zeros."""
    for slot in slots:
        state = states[slot]
        for fact in range(len(encoded_facts)):
            facts[slot, fact] = fact_holds(state, encoded_facts[fact])
        applicable_count = find_applicable(task.successor_tree, state, applicable)
        for encoded_action in applicable[:applicable_count]:
            masks[slot, env_actions[encoded_action]] = True
