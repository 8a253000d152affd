"""The tensor view of PDDL tasks: an entry for each fact that can change, and each ground action."""

from collections.abc import Iterator, Sequence

import numpy as np
from gymnasium import spaces

from ...core.errors import InputError
from ...core.jit import Array
from .rules import REFUSALS, Machine, States


class PddlTensors:
    refusals: Sequence[str] = REFUSALS

    def __init__(self, packed: Sequence[States]) -> None:
        self._facts = max(1, *(len(arrays.machine.facts) for arrays in packed))
        self._actions = max(1, *(len(arrays.machine.actions) for arrays in packed))
        self._machines: dict[int, Machine] = {}
        self.observation_space = spaces.Dict(
            facts=spaces.Box(0, 1, (self._facts,), np.int8), goal=spaces.Box(-1, 1, (self._facts,), np.int8)
        )
        self.action_space: spaces.Discrete[np.int64] = spaces.Discrete(self._actions)

    def admit(self, arrays: States) -> None:
        facts, actions = len(arrays.machine.facts), len(arrays.machine.actions)
        if facts > self._facts or actions > self._actions:
            raise InputError(
                f"it has {facts} facts and {actions} actions, "
                f"and the spaces have {self._facts} and {self._actions}"
            )
        self._machines[arrays.task.item()] = arrays.machine

    def step(self, arrays: States, status: Array, actions: Array) -> None:
        for machine, slots in self._by_task(arrays):
            machine.step(arrays.state, status, slots, actions)

    def observe(self, arrays: States) -> tuple[dict[str, Array], Array]:
        facts, goal = (np.zeros((len(arrays.task), self._facts), np.int8) for _ in range(2))
        masks = np.zeros((len(arrays.task), self._actions), np.int8)
        for machine, slots in self._by_task(arrays):
            machine.observe(arrays.state, slots, facts, masks)
            goal[slots, : len(machine.goal)] = machine.goal
        return {"facts": facts, "goal": goal}, masks

    def _by_task(self, arrays: States) -> Iterator[tuple[Machine, Array]]:
        for task in set(arrays.task.tolist()):
            yield self._machines[task], np.flatnonzero(arrays.task == task)
