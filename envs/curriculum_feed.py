"""Connects a vector environment to a curriculum: scenarios go one way, and outcomes the other."""

import numpy as np

from ..core.jit import Array
from .bank import Bank
from .config import CurriculumProtocol, EnvConfig
from .episode import PackedScenario


class Feed:
    """Slots either take the curriculum's samples, or draw from a bank that mirrors its buffer."""

    def __init__(self, teacher: CurriculumProtocol, setup: EnvConfig, slots: int) -> None:
        self.teacher, self._setup = teacher, setup
        self.replayed = np.zeros(slots, np.bool_)
        """For each slot, whether its episode is a replay."""
        self._ids: list[Array] = []
        self._successes: list[Array] = []
        self._waiting = 0

    def record(self, ids: Array, successes: Array) -> None:
        """Keep these outcomes for the next report."""
        self._ids.append(ids)
        self._successes.append(successes)
        self._waiting += len(ids)

    def report(self) -> None:
        """Tell the curriculum the outcomes that it has not had."""
        if self._waiting:
            self.teacher.update(np.concatenate(self._ids), np.concatenate(self._successes))
            self._ids, self._successes, self._waiting = [], [], 0

    def sample(self, slots: Array) -> list[PackedScenario]:
        """A scenario for each of these slots, chosen in the light of every outcome so far."""
        self.report()
        scenarios = self.teacher.sample(len(slots))
        self.replayed[slots] = [scenario.tags["origin"] == "replay" for scenario in scenarios]
        return [self._setup.fit(scenario) for scenario in scenarios]

    def new_bank(self) -> Bank:
        """A bank of the curriculum's buffer, which is filled first."""
        scenarios, serials, weights, self.played = self.teacher.stock(0)
        bank = Bank([self._setup.fit(scenario) for scenario in scenarios], self._setup.admit)
        bank.weigh(weights)
        self._serials = serials.copy()
        return bank

    def is_due(self, bank: Bank) -> bool:
        """Whether enough outcomes are waiting to be worth a restocking."""
        return self._waiting >= max(len(self.replayed), len(bank) // 8)

    def restock(self, bank: Bank, fresh: int) -> None:
        """Report, take so many new scenarios into the buffer, and bring the bank up to date."""
        self.report()
        scenarios, serials, weights, self.played = self.teacher.stock(fresh, len(bank))
        bank.weigh(weights)
        for row in np.flatnonzero(serials != self._serials).tolist():
            bank.put(row, self._setup.fit(scenarios[row]))
        self._serials = serials.copy()
