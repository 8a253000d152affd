"""A vector environment's running episodes: one padded batch for the tensor view, a list for the others."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.vector.utils import concatenate, create_empty_array

from ..core.errors import InputError
from ..core.jit import Array
from .bank import Bank
from .episode import Episode
from .padded_batch import PaddedBatch
from .views import TensorView, View
from .world import STATUS, Ending


class Slots(ABC):
    """One running episode for each of a vector environment's sub-environments, which are called slots."""

    status: Array
    """STATUS, (slots,)."""
    ids: Array
    """object, (slots,): the id of each slot's scenario."""

    @abstractmethod
    def __getitem__(self, slot: int) -> Episode: ...

    @abstractmethod
    def __setitem__(self, slot: int, episode: Episode) -> None: ...

    @abstractmethod
    def use_bank(self, bank: Bank, max_steps: int | None) -> None:
        """Get ready to restart from the bank as it now is, with this step limit."""

    @abstractmethod
    def restart(self, slots: Array, rows: Array) -> None:
        """Start each of these slots on the scenario in the matching row of the bank."""

    @abstractmethod
    def step(self, actions: Any, ended: Array) -> None:
        """Take an action in each slot. Slots marked in `ended` are about to restart, so may be skipped."""

    @abstractmethod
    def observe(self, slots: Array | None = None) -> tuple[Any, dict[str, Array]]:
        """Return the batched observations and infos of these slots, or of all."""


class EpisodeSlots(Slots):
    """A list of episodes that are stepped one at a time, for the text, facts and pixel views."""

    def __init__(self, view: View, episodes: Sequence[Episode]) -> None:
        self._view = view
        self._episodes = list(episodes)
        self.status = np.zeros(len(episodes), STATUS)
        self.ids = np.empty(len(episodes), object)
        for slot, episode in enumerate(episodes):
            self[slot] = episode

    def __getitem__(self, slot: int) -> Episode:
        return self._episodes[slot]

    def __setitem__(self, slot: int, episode: Episode) -> None:
        self._episodes[slot] = episode
        self.status[slot] = episode.status[0]
        self.ids[slot] = episode.packed.scenario.id

    def use_bank(self, bank: Bank, max_steps: int | None) -> None:
        self._bank = bank
        self._max_steps = max_steps

    def restart(self, slots: Array, rows: Array) -> None:
        for slot, row in zip(slots, rows, strict=True):
            self[slot] = Episode(self._bank.rows[row], self._max_steps)

    def step(self, actions: Any, ended: Array) -> None:
        if isinstance(actions, str) or np.array(actions, object).shape != ended.shape:
            raise InputError(f"expected {len(ended)} actions, one for each slot, not {actions!r:.60}")
        for slot in np.flatnonzero(~ended).tolist():
            episode = self._episodes[slot]
            self._view.step(episode, actions[slot])
            self.status[slot] = episode.status[0]

    def observe(self, slots: Array | None = None) -> tuple[Any, dict[str, Array]]:
        episodes = self._episodes
        if slots is not None:
            episodes = [episodes[slot] for slot in slots]
        observations, infos = zip(*map(self._view.observe, episodes), strict=True)
        space = self._view.observation_space
        empty: Any = create_empty_array(space, len(episodes))
        batched_infos = {key: _as_column([info[key] for info in infos]) for key in infos[0]}
        return concatenate(space, observations, empty), batched_infos


class TensorSlots(Slots):
    """One padded batch that kernels step all at once, for the tensor view."""

    def __init__(self, view: TensorView, episodes: Sequence[Episode]) -> None:
        self._view = view
        self._refusal_texts = np.array(view.tensors.refusals, object)
        self._running = PaddedBatch(len(episodes), episodes[0].packed)
        self._bank_starts: PaddedBatch | None = None
        """The first state of each of the bank's rows. It is kept as wide as `_running`, to be copied in."""
        self.status = self._running.status
        self.ids = self._running.ids
        for slot, episode in enumerate(episodes):
            self[slot] = episode

    def __getitem__(self, slot: int) -> Episode:
        return self._running.read(slot)

    def __setitem__(self, slot: int, episode: Episode) -> None:
        self._running.write(slot, episode)
        if self._bank_starts:
            self._bank_starts.widen(self._running.arrays)

    def use_bank(self, bank: Bank, max_steps: int | None) -> None:
        if not bank.changed_rows:
            return
        if self._bank_starts is None:
            self._bank_starts = PaddedBatch(len(bank), bank.rows[0])
            self._bank_starts.widen(self._running.arrays)
        for row in bank.changed_rows:
            self._bank_starts.write(row, Episode(bank.rows[row], max_steps))
        bank.changed_rows.clear()
        self._running.widen(self._bank_starts.arrays)

    def restart(self, slots: Array, rows: Array) -> None:
        assert self._bank_starts
        self._running.copy_from(self._bank_starts, rows, slots)

    def step(self, actions: Any, ended: Array) -> None:
        checked = self._view.checked_actions(actions, ended.shape)
        self.status["steps"] += 1
        self._view.tensors.step(self._running.arrays, self.status, checked)

    def observe(self, slots: Array | None = None) -> tuple[Any, dict[str, Array]]:
        if slots is None:
            status = self.status
            arrays = self._running.arrays
        else:
            status = self.status.take(slots)
            arrays = self._running.subset(slots)
        observations, masks = self._view.tensors.observe(arrays)
        return observations, {
            "action_mask": masks,
            "success": status["ending"] == Ending.WON.value,
            "progress": status["progress"].copy(),
            "refusal": self._refusal_texts.take(status["refusal"]),
        }


def _as_column(values: list[Any]) -> Array:
    """Batch one info's values as Gymnasium does: strings and lists stay objects."""
    if isinstance(values[0], str | list):
        return np.fromiter(values, object)
    return np.array(values)
