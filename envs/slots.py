"""A vector environment's running episodes: one padded batch for the tensor view, a list for the others."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from gymnasium.vector.utils import concatenate, create_empty_array

from ..core.errors import InputError
from ..core.jit import Array
from .bank import Bank
from .episode import Episode
from .lazy_dict import Later
from .lazy_scenario import LazyScenario
from .padded_batch import STATUS_BYTES, Outcomes, PaddedBatch, StatusColumns
from .scenario_rows import ScenarioRows
from .threaded_batch import Observed, ThreadedBatch
from .vector_config import VectorConfig
from .views import TensorView
from .world import STATUS, Ending

_WON = Ending.WON.value
_ONE_STEP = np.array(1, STATUS["steps"])


class Slots(ABC):
    """One running episode for each of a vector environment's sub-environments, which are called slots.

    After starting some slots, call `observe()` before anything else.
    """

    status: Array
    """STATUS, (slots,)."""
    scenarios: ScenarioRows

    @abstractmethod
    def __getitem__(self, slot: int) -> Episode: ...

    @abstractmethod
    def start(self, slots: Array, scenarios: ScenarioRows) -> None:
        """Start each of these slots on the matching scenario."""

    @abstractmethod
    def use_bank(self, bank: Bank) -> None:
        """Get ready to start slots from the bank as it now is."""

    @abstractmethod
    def start_from_bank(self, slots: Array, rows: Array) -> None:
        """Start each of these slots on the scenario in the matching row of the bank."""

    @abstractmethod
    def step(self, actions: Any, ended: Array) -> Outcomes:
        """Take an action in each slot. Slots marked in `ended` are about to restart, so may be skipped."""

    @abstractmethod
    def observe(self, slots: Array | None = None) -> tuple[Any, dict[str, Any]]:
        """Return the batched observations and infos of these slots, or of all. An info may be a `Later`."""


class EpisodeSlots(Slots):
    """Episodes that are stepped one at a time, for the text, facts and pixel views."""

    def __init__(self, config: VectorConfig) -> None:
        self._view = config.env.view
        self._max_steps = config.env.max_steps
        self._episodes: dict[int, Episode] = {}
        self.status = np.zeros(config.slots, STATUS)
        self.scenarios = ScenarioRows.blank(config.env, config.slots)

    def __getitem__(self, slot: int) -> Episode:
        return self._episodes[slot]

    def start(self, slots: Array, scenarios: ScenarioRows) -> None:
        self.scenarios.put(slots, scenarios)
        for slot in slots.tolist():
            self._episodes[slot] = Episode(self.scenarios[slot], self._max_steps)
            self.status[slot] = self._episodes[slot].status[0]

    def use_bank(self, bank: Bank) -> None:
        self._bank = bank

    def start_from_bank(self, slots: Array, rows: Array) -> None:
        self.start(slots, self._bank.rows.take(rows))

    def step(self, actions: Any, ended: Array) -> Outcomes:
        if isinstance(actions, str) or np.array(actions, object).shape != ended.shape:
            raise InputError(f"expected {len(ended)} actions, one for each slot, not {actions!r:.60}")
        for slot in np.flatnonzero(~ended).tolist():
            episode = self._episodes[slot]
            self._view.step(episode, actions[slot])
            self.status[slot] = episode.status[0]
        return Outcomes.of(StatusColumns.of(self.status))

    def observe(self, slots: Array | None = None) -> tuple[Any, dict[str, Any]]:
        chosen = range(len(self.status)) if slots is None else slots.tolist()
        episodes = [self._episodes[slot] for slot in chosen]
        observations, infos = zip(*map(self._view.observe, episodes), strict=True)
        space = self._view.observation_space
        empty: Any = create_empty_array(space, len(episodes))
        batched_infos = {key: _as_column([info[key] for info in infos]) for key in infos[0]}
        return concatenate(space, observations, empty), batched_infos


class TensorSlots(Slots):
    """One padded batch that kernels step all at once, for the tensor view. Each thread has a part of it."""

    def __init__(self, config: VectorConfig) -> None:
        assert isinstance(config.env.view, TensorView)
        self._config = config
        self._view = config.env.view
        self._refusal_texts = np.array(self._view.tensors.refusals, object)
        self._running = PaddedBatch(config, config.slots)
        self._bank_starts: PaddedBatch | None = None
        """The first state of each of the bank's rows."""
        self._observed: Observed | None = None
        """What `step_and_observe` has left for `observe`."""
        self.status = self._running.status
        self.scenarios = self._running.scenarios

    def __getitem__(self, slot: int) -> Episode:
        return self._running.read(slot)

    def start(self, slots: Array, scenarios: ScenarioRows) -> None:
        self._observed = None
        self._running.start(slots, scenarios)  # `observe` fills the rows, to wake the threads once for both.

    def start_lazy(self, slots: Array, scenarios: Sequence[LazyScenario]) -> None:
        """Start each of these slots on the matching scenario of a curriculum's."""
        self._running.start_lazy(slots, scenarios)

    def use_bank(self, bank: Bank) -> None:
        if not bank.changed_rows:
            return
        if self._bank_starts is None:
            self._bank_starts = PaddedBatch(self._config, len(bank))
        rows = np.array(sorted(bank.changed_rows), np.int64)
        self._bank_starts.start(rows, bank.rows.take(rows))
        self._config.workers.run(self._bank_starts.fill)
        bank.changed_rows.clear()

    def start_from_bank(self, slots: Array, rows: Array) -> None:
        assert self._bank_starts
        self._running.copy_from(self._bank_starts, rows, slots)

    def step(self, actions: Any, ended: Array) -> Outcomes:
        checked = self._view.checked_actions(actions, ended.shape)
        if self._config.workers.count > 1:
            return self._threaded().step(checked)
        _, arrays, status, columns = self._running.parts[0]
        np.add(columns.steps, _ONE_STEP, out=columns.steps)
        self._view.tensors.step(arrays, status, checked)
        return Outcomes.of(columns)

    def step_and_observe(self, actions: Any, restart: Callable[[], None]) -> Outcomes:
        """Do as `step` and then `restart` would, and have the next `observe` ready, waking the threads once.

        `restart` may start only deferred scenarios, whose rows are filled after the step.
        """
        checked = self._view.checked_actions(actions, self.status.shape)
        restart()
        outcomes, self._observed = self._threaded().step_and_observe(checked)
        return outcomes

    def observe(self, slots: Array | None = None) -> tuple[Any, dict[str, Any]]:
        if slots is not None:
            observations, masks = self._view.tensors.observe(self._running.subset(slots))
            status_copy = self.status.view(STATUS_BYTES)[slots]
        elif self._config.workers.count == 1:
            self._running.fill(thread=0)
            observations, masks = self._view.tensors.observe(self._running.arrays)
            status_copy = self.status.view(STATUS_BYTES).copy()
        else:
            observations, masks, status_copy = self._observed or self._threaded().observe()
            self._observed = None

        status = status_copy.view(STATUS)
        return observations, {
            "action_mask": masks,
            "success": Later(np.equal, status["ending"], _WON),
            "progress": Later(np.copy, status["progress"]),
            "refusal": Later(self._refusal_texts.take, status["refusal"]),
        }

    def _threaded(self) -> ThreadedBatch:
        return ThreadedBatch(self._running, self._view, self._config.workers)


def _as_column(values: list[Any]) -> Array:
    """Batch one info's values as Gymnasium does: strings and lists stay objects."""
    if isinstance(values[0], str | list):
        return np.fromiter(values, object)
    return np.array(values)
