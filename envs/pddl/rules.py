"""Steps the states of one ground task, with the planner's own kernels."""

from typing import NamedTuple

import numpy as np

from ...core.errors import InputError
from ...core.jit import Array, Records, inlined, kernel
from ...planners.grounding import ground
from ...planners.limits import Exhausted, Limits
from ...planners.states import Model, advance, all_hold, applicable, complete, holds, row
from ...planners.tables import Tables
from ...planners.task import Fact, Task
from ..world import Ending

REFUSALS = ("", "That action's precondition does not hold.", "This task has no such action.")
_INAPPLICABLE, _UNKNOWN = 1, 2


class Machine:
    """A ground task. Its facts and actions are sorted, so that their numbers owe nothing to the grounder."""

    def __init__(self, task: Task) -> None:
        try:
            grounded = ground(task, task.init, limits := Limits(), for_goal=False)
            tables = Tables(grounded, limits, for_goal=False)
        except Exhausted as limit:
            raise InputError(f"problem '{task.name}' is too large to play: {limit}") from None
        self.task, self.model = task, tables.model
        self.start = tables.state(task.init)
        complete(self.model, self.start)
        self.static = sorted(fact for fact in task.init if fact[0] not in grounded.changing)
        self.facts = sorted(tables.facts)
        self.bits = np.array([tables.facts[fact] for fact in self.facts], np.int64)
        self.own_numbers = np.array(
            sorted(range(len(tables.actions)), key=tables.actions.__getitem__), np.int64
        )
        """For each action, the model's number."""
        self.numbers = np.argsort(self.own_numbers)
        self.actions = sorted(tables.actions)
        self.hopeless = sum(part is None for part in grounded.goal.values())
        """How many parts of the goal can never hold."""
        wanted = {literal // 2: -1 if literal & 1 else 1 for literal in self.model.goal.tolist()}
        self.goal = np.array([wanted.get(bit, 0) for bit in self.bits.tolist()], np.int8)

    def step(self, states: Array, status: Array, slots: Array, actions: Array) -> None:
        scratch, found = np.empty_like(self.start), np.empty(len(self.actions), np.int32)
        _step(self.model, self.own_numbers, self.hopeless, states, status, slots, actions, scratch, found)

    def observe(self, states: Array, slots: Array, facts: Array, masks: Array) -> None:
        found = np.empty(len(self.actions), np.int32)
        _observe(self.model, self.bits, self.numbers, states, slots, facts, masks, found)

    def true_facts(self, states: Array) -> list[Fact]:
        """For a batch of one."""
        bits = np.unpackbits(states[0].astype("<u8").view(np.uint8), bitorder="little")
        return [self.facts[number] for number in np.flatnonzero(bits[self.bits]).tolist()]

    def legal(self, states: Array) -> list[int]:
        """For a batch of one."""
        found = np.empty(len(self.actions), np.int32)
        numbers: list[int] = self.numbers[found[: applicable(self.model.tree, states[0], found)]].tolist()
        return numbers


class States(NamedTuple):
    machine: Machine
    """Slots that play one task share it, by way of `task`, rather than each holding a copy."""
    task: Array
    """The scenario's id, as a number."""
    state: Array


@inlined
def _judge(model: Model, hopeless: int, state: Array, status: Records, found: Array) -> None:
    met = 0
    for literal in model.goal:
        met += holds(state, literal)
    won = met == len(model.goal) + hopeless
    status.reward, status.progress = won, 1 if won else met / (len(model.goal) + hopeless)
    status.ending = Ending.NONE.value
    if won or not applicable(model.tree, state, found):
        status.ending = Ending.WON.value if won else Ending.LOST.value


@kernel
def _step(
    model: Model,
    own_numbers: Array,
    hopeless: int,
    states: Array,
    status: Records,
    slots: Array,
    actions: Array,
    scratch: Array,
    found: Array,
) -> None:
    for slot in slots:
        state = states[slot, : len(scratch)]
        if not 0 <= actions[slot] < len(own_numbers):
            status[slot].refusal = _UNKNOWN
        elif all_hold(state, row(model.preconditions, own_numbers[actions[slot]])):
            status[slot].refusal = 0
            advance(model, state, own_numbers[actions[slot]], scratch)
        else:
            status[slot].refusal = _INAPPLICABLE
        _judge(model, hopeless, state, status[slot], found)


@kernel
def _observe(
    model: Model,
    bits: Array,
    numbers: Array,
    states: Array,
    slots: Array,
    facts: Array,
    masks: Array,
    found: Array,
) -> None:
    for slot in slots:
        for fact in range(len(bits)):
            facts[slot, fact] = holds(states[slot], 2 * bits[fact])
        for action in found[: applicable(model.tree, states[slot], found)]:
            masks[slot, numbers[action]] = True
