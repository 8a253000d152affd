"""The scenarios that a curriculum remembers, and how the learner has done on each."""

from collections.abc import Sequence
from itertools import repeat
from typing import Any

import numpy as np

from ...core.jit import Array
from ...envs.scenario import Scenario

_KEPT = 15 / 16
"""How much of a row's earlier outcomes still counts after each new one, so that they follow the learner."""
_FIELDS = {"serial": "i8", "seen": "i8", "rung": "i8", "tries": "f8", "wins": "f8", "score": "f8"}


class Buffer:
    def __init__(self, size: int) -> None:
        self.scenarios: list[Scenario] = []
        self.missed: list[str] = []
        """For each row, the verb that was due at the first wrong step of its latest failure, if known."""
        self.row_of: dict[str, int] = {}
        self._records = np.zeros(size, list(_FIELDS.items()))
        self.clock = 0
        """It counts the scenarios given out and the outcomes taken in."""

    def __len__(self) -> int:
        return len(self.scenarios)

    def __getitem__(self, field: str) -> Array:
        """A column. `serial` numbers the rows as they came, and `score` is the learner's own, or NaN."""
        return self._records[field][: len(self.scenarios)]

    @property
    def size(self) -> int:
        return len(self._records)

    def resize(self, size: int) -> None:
        self._records = np.resize(self._records, size)

    @property
    def rates(self) -> Array:
        """Of success."""
        rates: Array = self["wins"] / np.maximum(self["tries"], 1)
        return rates

    def put(self, row: int, scenario: Scenario, serial: int, rung: int) -> None:
        """Into a row that is taken, or the first that is not."""
        if row < len(self):
            del self.row_of[self.scenarios[row].id]
        self.scenarios[row : row + 1], self.missed[row : row + 1] = [scenario], [""]
        self.row_of[scenario.id] = row
        self._records[row] = serial, self.clock, rung, 0, 0, np.nan

    def record(self, row: int) -> dict[str, Any]:
        """All that is known of a row, as JSON can hold it."""
        values = dict(zip(_FIELDS, self._records[row].item(), strict=True))
        score = None if np.isnan(values["score"]) else values["score"]
        return values | {"score": score, "missed": self.missed[row]}

    def append(self, scenario: Scenario, record: dict[str, Any]) -> None:
        self.put(row := len(self), scenario, 0, 0)
        self._records[row] = tuple(np.nan if record[name] is None else record[name] for name in _FIELDS)
        self.missed[row] = record["missed"]

    def find(self, ids: Sequence[str]) -> Array:
        """Each id's row, or -1."""
        return np.fromiter(map(self.row_of.get, ids, repeat(-1)), np.int64, len(ids))

    def count(self, rows: Array, successes: Array) -> None:
        self.clock += len(rows)
        played, tries, wins = self._totals(rows, successes)
        kept = _KEPT**tries
        self["tries"][played] = self["tries"][played] * kept + tries
        self["wins"][played] = self["wins"][played] * kept + wins
        self["seen"][played] = self.clock

    def score(self, rows: Array, scores: Array) -> None:
        scored, counts, sums = self._totals(rows, scores)
        self["score"][scored] = sums / counts

    def _totals(self, rows: Array, values: Array) -> tuple[Array, Array, Array]:
        counts = np.bincount(rows)
        distinct = np.flatnonzero(counts)
        return distinct, counts[distinct], np.bincount(rows, values)[distinct]
