"""The tensor view of PDDL tasks: an entry for each fact that can change, and each ground action."""

from collections.abc import Iterator, Sequence

import numpy as np
from gymnasium import spaces

from ...core.errors import InputError
from ...core.jit import Array
from .rules import REFUSALS
from .simulator import UNWANTED, WANTED, PddlArrays, Simulator


class PddlTensors:
    """The tensor view, with spaces that fit the largest task given. Smaller tasks are padded with zeros.

    An observation has `facts`, which is 1 for each fact that holds, and `goal`, which is 1 for each fact that
    must hold and -1 for each that must not. Both are int8 of shape (batch, facts).
    """

    refusals: Sequence[str] = REFUSALS

    def __init__(self, packed: Sequence[PddlArrays]) -> None:
        # Gymnasium's spaces cannot be empty.
        self._max_facts = max(1, *(len(arrays.simulator.facts) for arrays in packed))
        self._max_actions = max(1, *(len(arrays.simulator.actions) for arrays in packed))
        self._simulators: dict[int, Simulator] = {}
        """The simulator of each scenario that has been admitted, by the scenario's id."""
        self.observation_space = spaces.Dict(
            facts=spaces.Box(0, 1, (self._max_facts,), np.int8),
            goal=spaces.Box(UNWANTED, WANTED, (self._max_facts,), np.int8),
        )
        self.action_space: spaces.Discrete[np.int64] = spaces.Discrete(self._max_actions)

    def admit(self, arrays: PddlArrays) -> None:
        """Keep a packed scenario's simulator. Raises `InputError` if the task does not fit the spaces."""
        fact_count = len(arrays.simulator.facts)
        action_count = len(arrays.simulator.actions)
        if fact_count > self._max_facts or action_count > self._max_actions:
            raise InputError(
                f"it has {fact_count} facts and {action_count} actions, "
                f"and the spaces have {self._max_facts} and {self._max_actions}"
            )
        self._simulators[arrays.scenario_id.item()] = arrays.simulator

    def step(self, arrays: PddlArrays, status: Array, actions: Array) -> None:
        """Take each slot's action, and write its row of `status`."""
        for simulator, slots in self._slots_by_task(arrays):
            simulator.step(arrays.state, status, slots, actions)

    def observe(self, arrays: PddlArrays) -> tuple[dict[str, Array], Array]:
        """Return the batch's observations, and its action masks, which are int8 of shape (batch, actions)."""
        batch_size = len(arrays.scenario_id)
        facts = np.zeros((batch_size, self._max_facts), np.int8)
        goal = np.zeros((batch_size, self._max_facts), np.int8)
        masks = np.zeros((batch_size, self._max_actions), np.int8)
        for simulator, slots in self._slots_by_task(arrays):
            simulator.observe(arrays.state, slots, facts, masks)
            goal[slots, : len(simulator.goal)] = simulator.goal
        return {"facts": facts, "goal": goal}, masks

    def _slots_by_task(self, arrays: PddlArrays) -> Iterator[tuple[Simulator, Array]]:
        for scenario_id in set(arrays.scenario_id.tolist()):
            yield self._simulators[scenario_id], np.flatnonzero(arrays.scenario_id == scenario_id)
