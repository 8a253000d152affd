"""Grounds a PDDL task, and steps and observes its states with the planner's own kernels."""

from typing import NamedTuple

import numpy as np

from ...core.errors import InputError
from ...core.jit import Array
from ...planners.encoding import EncodedTask
from ...planners.ground_task import fact_number, is_negative
from ...planners.grounding import ground
from ...planners.limits import LimitReached, Limits
from ...planners.states import unpack_state
from ...planners.successor_generator import find_applicable
from ...planners.task import Fact, Task
from .rules import observe_slots, step_slots

NO_ACTION = -1
"""An action number that is always refused."""
WANTED, UNWANTED, NOT_IN_GOAL = 1, -1, 0
"""What `Simulator.goal` can say of a fact."""
_ONLY_SLOT = np.zeros(1, np.int64)


class Simulator:
    """One ground task. It holds no state, so every episode of the task shares it.

    Facts and actions are numbered in alphabetical order, so that the numbers do not depend on the grounder.
    A `states` argument is a uint64 array of shape (batch, words), with a packed state for each slot.

    Attributes:
        task: The lifted task.
        initial_state: uint64 (words,).
        static_facts: The facts that hold and that no action changes.
        facts: The facts that can change, by their numbers.
        actions: The ground actions, by their numbers.
        goal: int8 (facts,). Whether each fact is `WANTED`, `UNWANTED` or `NOT_IN_GOAL`.
    """

    def __init__(self, task: Task) -> None:
        """Ground the task. Raises `InputError` if it is too large."""
        limits = Limits()
        try:
            ground_task = ground(task, task.init, limits, only_relevant=False)
            encoded = EncodedTask(ground_task, limits, only_relevant=False)
        except LimitReached as limit:
            raise InputError(f"problem '{task.name}' is too large to play: {limit}") from None
        self.task = task
        self.initial_state = encoded.state(task.init)
        self.static_facts = sorted(fact for fact in task.init if fact[0] not in ground_task.fluent_predicates)
        self.facts = sorted(encoded.fact_numbers)
        self.actions = sorted(encoded.action_names)

        self._arrays = encoded.arrays
        self._encoded_facts = np.array([encoded.fact_numbers[fact] for fact in self.facts], np.int64)
        """int64 (facts,). The encoded task's number for each fact."""
        alphabetical = sorted(range(len(self.actions)), key=encoded.action_names.__getitem__)
        self._encoded_actions = np.array(alphabetical, np.int64)
        """int64 (actions,). The encoded task's number for each action."""
        self._env_actions = np.argsort(self._encoded_actions)
        """int64 (actions,). The environment's number for each action of the encoded task."""
        self._impossible_goals = list(ground_task.goal.values()).count(None)
        """How many of the goal's conjuncts can never hold. The encoded goal leaves them out."""

        signs = {}
        for literal in encoded.goal:
            signs[fact_number(literal)] = UNWANTED if is_negative(literal) else WANTED
        self.goal = np.array([signs.get(fact, NOT_IN_GOAL) for fact in self._encoded_facts.tolist()], np.int8)

    def step(self, states: Array, status: Array, slots: Array, actions: Array) -> None:
        """Take the actions of these slots of a batch, in place, and write their rows of `status`."""
        scratch = np.empty_like(self.initial_state)
        applicable = np.empty(len(self.actions), np.int32)
        step_slots(
            self._arrays,
            self._encoded_actions,
            self._impossible_goals,
            states,
            status,
            slots,
            actions,
            scratch,
            applicable,
        )

    def step_one(self, states: Array, status: Array, action: int) -> None:
        """Take an action in a batch of one."""
        self.step(states, status, _ONLY_SLOT, np.array([action], np.int64))

    def observe(self, states: Array, slots: Array, facts: Array, masks: Array) -> None:
        """Write these slots' rows of the tensor view's `facts` and action `masks`, which start as zeros."""
        applicable = np.empty(len(self.actions), np.int32)
        observe_slots(
            self._arrays, self._encoded_facts, self._env_actions, states, slots, facts, masks, applicable
        )

    def true_facts(self, states: Array) -> list[Fact]:
        """Return the facts that hold and can change, derived ones included, in a batch of one."""
        is_true = unpack_state(states[0])[self._encoded_facts]
        return [self.facts[number] for number in np.flatnonzero(is_true).tolist()]

    def applicable_actions(self, states: Array) -> list[int]:
        """Return the numbers of the actions that apply, in a batch of one."""
        applicable = np.empty(len(self.actions), np.int32)
        count = find_applicable(self._arrays.successor_tree, states[0], applicable)
        numbers: list[int] = self._env_actions[applicable[:count]].tolist()
        return numbers


class PddlArrays(NamedTuple):
    """A batch of episodes of the PDDL world."""

    simulator: Simulator
    """In a batch of one, the task's simulator. The tensor view finds each slot's by `scenario_id` instead."""
    scenario_id: Array
    """uint64 (batch,). Each slot's scenario's id, as a number."""
    state: Array
    """uint64 (batch, words). Each slot's packed state."""
