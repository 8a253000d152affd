"""Steps, refills and observes a tensor batch in several threads, each of which has its own part.

Waking a thread is slow, and so is each wait for the GIL. So a thread does all that it can in one job, and in
few calls.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..core.jit import Array, Records, hot_kernel
from .padded_batch import STATUS_BYTES, Outcomes, PaddedBatch
from .views import TensorView
from .workers import Workers
from .world import STATUS


class Observed(NamedTuple):
    """New arrays with a row for each slot."""

    observations: dict[str, Array]
    masks: Array
    status_bytes: Array
    """A copy of the status, as `STATUS_BYTES`."""


class ThreadedBatch(NamedTuple):
    """A batch with the threads that work on it. Its methods take actions that have been checked."""

    batch: PaddedBatch
    view: TensorView
    workers: Workers

    def step(self, actions: Array) -> Outcomes:
        """Take an action in each row."""
        outcomes = self._blank_outcomes()
        self.workers.run(partial(self._step_part, actions, outcomes))
        return outcomes

    def observe(self) -> Observed:
        """Fill the rows that wait for a scenario, and observe every row."""
        observed = self._blank_observed()
        self.workers.run(partial(self._fill_and_observe_part, observed))
        return observed

    def step_and_observe(self, actions: Array) -> tuple[Outcomes, Observed]:
        """Do `step` and then `observe`, in one job."""
        outcomes, observed = self._blank_outcomes(), self._blank_observed()

        def step_and_observe_part(thread: int) -> None:
            self._step_part(actions, outcomes, thread)
            self._fill_and_observe_part(observed, thread)

        self.workers.run(step_and_observe_part)
        return outcomes, observed

    def _blank_outcomes(self) -> Outcomes:
        rows = len(self.batch.status)
        return Outcomes(np.empty(rows, STATUS["reward"]), np.empty(rows, bool), np.empty(rows, bool))

    def _blank_observed(self) -> Observed:
        rows = len(self.batch.status)
        return Observed(*self.view.blank_observations(rows), np.empty(rows, STATUS_BYTES))

    def _step_part(self, actions: Array, outcomes: Outcomes, thread: int) -> None:
        span, arrays, status, _ = self.batch.parts[thread]
        _count_step(status)
        self.view.tensors.step(arrays, status, actions[span])
        _write_outcomes(status, *outcomes, span.start)

    def _fill_and_observe_part(self, observed: Observed, thread: int) -> None:
        self.batch.fill(thread)
        span, arrays, status, _ = self.batch.parts[thread]
        observations = {name: array[span] for name, array in observed.observations.items()}
        masks = observed.masks[span]
        for array in (*observations.values(), masks):
            array.view(np.uint8).fill(0)
        tensors: Any = self.view.tensors
        tensors.observe_into(arrays, observations, masks)
        observed.status_bytes[span] = status.view(STATUS_BYTES)


@hot_kernel
def _count_step(status: Records) -> None:
    for row in range(len(status)):
        status[row].steps += 1


@hot_kernel
def _write_outcomes(status: Records, rewards: Array, terminated: Array, truncated: Array, first: int) -> None:
    """Write what `Outcomes.of` gives for some rows, from the slot `first` on."""
    for row in range(len(status)):
        rewards[first + row] = status[row].reward
        terminated[first + row] = status[row].ending != 0
        truncated[first + row] = status[row].steps >= status[row].limit
