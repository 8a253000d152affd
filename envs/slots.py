"""A vector environment's running episodes: one batch for the tensor view, a list for the others."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.vector.utils import concatenate, create_empty_array

from ..core.errors import InputError
from ..core.jit import Array
from .bank import Bank
from .episode import Episode
from .padded_batch import Table
from .views import TensorView, View
from .world import STATUS, Ending


class Slots(ABC):
    status: Array
    ids: Array

    @abstractmethod
    def __getitem__(self, slot: int) -> Episode: ...

    @abstractmethod
    def __setitem__(self, slot: int, episode: Episode) -> None: ...

    @abstractmethod
    def stock(self, bank: Bank, max_steps: int | None) -> None:
        """Get ready to restart from the bank as it now is."""

    @abstractmethod
    def restart(self, slots: Array, rows: Array) -> None: ...

    @abstractmethod
    def step(self, actions: Any, ended: Array) -> None:
        """Slots that have ended are about to restart, so their actions do not matter."""

    @abstractmethod
    def observe(self, slots: Array | None = None) -> tuple[Any, dict[str, Array]]:
        """Batched observations and infos, of all slots or of some."""


class EpisodeSlots(Slots):
    def __init__(self, view: View, episodes: Sequence[Episode]) -> None:
        self._view, self._episodes = view, list(episodes)
        self.status, self.ids = np.zeros(len(episodes), STATUS), np.empty(len(episodes), object)
        for slot, episode in enumerate(episodes):
            self[slot] = episode

    def __getitem__(self, slot: int) -> Episode:
        return self._episodes[slot]

    def __setitem__(self, slot: int, episode: Episode) -> None:
        self._episodes[slot] = episode
        self.status[slot], self.ids[slot] = episode.status[0], episode.packed.scenario.id

    def stock(self, bank: Bank, max_steps: int | None) -> None:
        self._bank, self._max_steps = bank, max_steps

    def restart(self, slots: Array, rows: Array) -> None:
        for slot, row in zip(slots, rows, strict=True):
            self[slot] = Episode(self._bank.rows[row], self._max_steps)

    def step(self, actions: Any, ended: Array) -> None:
        if isinstance(actions, str) or np.shape(np.array(actions, object)) != ended.shape:
            raise InputError(f"expected {len(ended)} actions, one for each slot, not {actions!r:.60}")
        for slot in np.flatnonzero(~ended).tolist():
            self._view.step(self._episodes[slot], actions[slot])
            self.status[slot] = self._episodes[slot].status[0]

    def observe(self, slots: Array | None = None) -> tuple[Any, dict[str, Array]]:
        episodes = self._episodes if slots is None else [self._episodes[slot] for slot in slots]
        observations, infos = zip(*map(self._view.observe, episodes), strict=True)
        space = self._view.observation_space
        empty: Any = create_empty_array(space, len(episodes))
        batched = concatenate(space, observations, empty)
        return batched, {key: _column([info[key] for info in infos]) for key in infos[0]}


class TensorSlots(Slots):
    def __init__(self, view: TensorView, episodes: Sequence[Episode]) -> None:
        self._view = view
        self._refusals = np.array(view.tensors.refusals, object)
        self._live = Table(len(episodes), episodes[0].packed)
        self._stocked: Table | None = None
        self.status, self.ids = self._live.status, self._live.ids
        for slot, episode in enumerate(episodes):
            self[slot] = episode

    def __getitem__(self, slot: int) -> Episode:
        return self._live.read(slot)

    def __setitem__(self, slot: int, episode: Episode) -> None:
        self._live.write(slot, episode)
        if self._stocked:
            self._stocked.widen(self._live.arrays)

    def stock(self, bank: Bank, max_steps: int | None) -> None:
        if not bank.changed:
            return
        if self._stocked is None:
            self._stocked = Table(len(bank), bank.rows[0])
            self._stocked.widen(self._live.arrays)
        for row in bank.changed:
            self._stocked.write(row, Episode(bank.rows[row], max_steps))
        bank.changed.clear()
        self._live.widen(self._stocked.arrays)

    def restart(self, slots: Array, rows: Array) -> None:
        assert self._stocked
        self._live.copy_from(self._stocked, rows, slots)

    def step(self, actions: Any, ended: Array) -> None:
        checked = self._view.checked(actions, ended.shape)
        self.status["steps"] += 1
        self._view.tensors.step(self._live.arrays, self.status, checked)

    def observe(self, slots: Array | None = None) -> tuple[Any, dict[str, Array]]:
        status = self.status if slots is None else self.status.take(slots)
        observations, masks = self._view.tensors.observe(
            self._live.arrays if slots is None else self._live.subset(slots)
        )
        return observations, {
            "action_mask": masks,
            "success": status["ending"] == Ending.WON.value,
            "progress": status["progress"].copy(),
            "refusal": self._refusals.take(status["refusal"]),
        }


def _column(values: list[Any]) -> Array:
    """As Gymnasium batches infos: strings and lists stay objects."""
    return np.fromiter(values, object) if isinstance(values[0], str | list) else np.array(values)
