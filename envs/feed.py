"""Keeps a vector environment's bank in step with a curriculum, in batches, so no Python runs per episode."""

import numpy as np

from ..core.jit import Array
from .bank import Bank
from .setup import Setup, Teacher


class Feed:
    def __init__(self, teacher: Teacher, setup: Setup, size: int | None, slots: int) -> None:
        self.teacher, self._setup = teacher, setup
        scenarios, serials, weights, self.played = teacher._stock(size, 0)
        self.bank, self._serials = Bank(list(map(setup.fit, scenarios)), setup.admit), serials.copy()
        self.bank.weights = weights
        self.replayed = np.zeros(slots, np.bool_)
        """For each slot, whether the curriculum had an outcome of its scenario when the episode began."""
        self._ids: list[Array] = []
        self._successes: list[Array] = []
        self._waiting, self._batch = 0, max(slots, len(scenarios) // 8)

    def record(self, ids: Array, successes: Array) -> None:
        self._ids.append(ids)
        self._successes.append(successes)
        self._waiting += len(ids)

    @property
    def is_due(self) -> bool:
        return self._waiting >= self._batch

    def report(self) -> None:
        if self._waiting:
            self.teacher.update(np.concatenate(self._ids), np.concatenate(self._successes))
            self._ids, self._successes, self._waiting = [], [], 0

    def restock(self, fresh: int) -> None:
        scenarios, serials, self.bank.weights, self.played = self.teacher._stock(len(self.bank), fresh)
        for row in np.flatnonzero(serials != self._serials).tolist():
            self.bank.put(row, self._setup.fit(scenarios[row]))
        self._serials = serials.copy()
