"""Connects a vector environment to a curriculum: scenarios go one way, and outcomes the other."""

import numpy as np

from ..core.jit import Array
from .bank import Bank
from .config import CurriculumProtocol, EnvConfig
from .lazy_scenario import LazyScenario
from .scenario import Scenario
from .scenario_rows import ScenarioRows

_UPDATES_PER_PASS = 8
"""The bank is updated about this many times in a pass, which is as many episodes as the bank has rows."""


class CurriculumFeed:
    """Gives slots a curriculum's scenarios, and reports their outcomes to it in batches.

    Slots either take the curriculum's samples directly, or draw from a bank that mirrors its buffer.
    """

    row_was_played: Array
    """bool, (rows,), once there is a bank: whether each row's scenario has been played before."""

    def __init__(self, curriculum: CurriculumProtocol, config: EnvConfig, slots: int) -> None:
        self.curriculum = curriculum
        self._config = config
        self.replayed = np.zeros(slots, np.bool_)
        """bool, (slots,): whether each slot's episode is a replay."""
        self._unreported_ids: list[Array] = []
        self._unreported_successes: list[Array] = []
        self._unreported_count = 0

    def record(self, scenarios: Array, successes: Array) -> None:
        """Keep some episodes' outcomes for the next report. `scenarios` are packed or lazy ones."""
        ids = [one if isinstance(one, LazyScenario) else one.scenario.id for one in scenarios]
        self._unreported_ids.append(np.array(ids, object))
        self._unreported_successes.append(successes)
        self._unreported_count += len(ids)

    def report(self) -> None:
        """Tell the curriculum the outcomes that it has not had."""
        if not self._unreported_count:
            return
        ids = np.concatenate(self._unreported_ids)
        successes = np.concatenate(self._unreported_successes)
        self.curriculum.update(ids, successes)
        self._unreported_ids = []
        self._unreported_successes = []
        self._unreported_count = 0

    def sample(self, slots: Array) -> ScenarioRows:
        """Return a scenario for each of these slots, chosen in the light of every outcome so far."""
        self.report()
        scenarios = self.curriculum.sample(len(slots))
        self.replayed[slots] = [scenario.tags["origin"] == "replay" for scenario in scenarios]
        return self._packed(scenarios)

    def deal(self, slots: Array) -> list[LazyScenario]:
        """`sample` for the tensor view, where most scenarios need never be made."""
        self.report()
        scenarios, self.replayed[slots] = self.curriculum.deal(len(slots), len(self.replayed))
        return scenarios

    def new_bank(self) -> Bank:
        """Fill the curriculum's buffer, and return a bank that mirrors it."""
        scenarios, serials, weights, self.row_was_played = self.curriculum.stock(0)
        bank = Bank(self._packed(scenarios))
        bank.put_weights(weights)
        self._mirrored_serials = serials.copy()
        return bank

    def is_update_due(self, bank: Bank) -> bool:
        """Return whether enough outcomes are waiting to be worth an `update_bank`."""
        slots = len(self.replayed)
        return self._unreported_count >= max(slots, len(bank) // _UPDATES_PER_PASS)

    def update_bank(self, bank: Bank, fresh: int) -> None:
        """Report the outcomes, take `fresh` new scenarios into the buffer, and mirror it in the bank."""
        self.report()
        scenarios, serials, weights, self.row_was_played = self.curriculum.stock(fresh, len(bank))
        bank.put_weights(weights)
        rows = np.flatnonzero(serials != self._mirrored_serials)
        bank.put(rows, self._packed([scenarios[row] for row in rows.tolist()]))
        self._mirrored_serials = serials.copy()

    def _packed(self, scenarios: list[Scenario]) -> ScenarioRows:
        return ScenarioRows.of(self._config, list(map(self._config.pack_generated, scenarios)))
