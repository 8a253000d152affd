"""The scenarios that a curriculum remembers, and how the learner has done on each."""

from collections.abc import Hashable, Sequence
from itertools import repeat
from typing import Any

import numpy as np

from ...core.jit import Array
from ...envs.lazy_scenario import LazyScenario, digests_of
from ...envs.scenario import Scenario

MAX_BUFFER = 1_000_000
NO_ROW = -1
_DECAY = 15 / 16
"""A row's earlier outcomes are multiplied by this at each new outcome, so that recent episodes count most."""
_COLUMNS = {"serial": "i8", "seen": "i8", "rung": "i8", "tries": "f8", "wins": "f8", "score": "f8"}


class Buffer:
    """A table with a row for each scenario, and room for `size` rows.

    `buffer[name]` is a writable column of shape `(len(buffer),)`:

    - `serial` (int64) numbers the scenarios in the order in which they came.
    - `seen` (int64) is the `clock` when the scenario was last given out or reported on.
    - `rung` (int64) is the ladder's rung for which it was made.
    - `tries` and `wins` (float64) count its episodes, with the older ones weighing less.
    - `score` (float64) is the learner's own score for it, or NaN if there is none.
    """

    def __init__(self, size: int) -> None:
        self.scenarios: list[LazyScenario] = []
        self.missed: list[str] = []
        """For each row, the verb that was missed in the latest failure, or "" if that is not known.

        The missed verb is the first word of the command that should have been given at the first wrong step.
        """
        self.clock = 0
        """The number of scenarios given out, plus the number of outcomes taken in."""
        self._columns = {name: np.zeros(size, dtype) for name, dtype in _COLUMNS.items()}
        self._row_of: dict[Hashable, int] = {}
        """Each scenario's row by its keys: its `LazyScenario` and, once they are known, its id and digest."""
        self._keys: list[list[Hashable]] = []
        """Each row's keys in `_row_of`."""
        self._rows_without_id: set[int] = set()
        self._rows_without_digest: set[int] = set()

    def __len__(self) -> int:
        return len(self.scenarios)

    def __getitem__(self, column: str) -> Array:
        return self._columns[column][: len(self.scenarios)]

    @property
    def size(self) -> int:
        """How many rows there is room for."""
        return len(self._columns["serial"])

    def resize(self, size: int) -> None:
        """Make room for `size` rows, which must be no fewer than are in use."""
        self._columns = {name: np.resize(column, size) for name, column in self._columns.items()}

    @property
    def success_rates(self) -> Array:
        """Each row's share of wins, which is 0 for a row that has not been played."""
        rates: Array = self["wins"] / np.maximum(self["tries"], 1)
        return rates

    def put(
        self, row: int, scenario: LazyScenario, serial: int, rung: int, digest: int | None = None
    ) -> None:
        """Store an unplayed scenario. `row` is either a row to overwrite, or `len(self)` to add a row."""
        if row < len(self):
            for key in self._keys[row]:
                del self._row_of[key]
            self.scenarios[row] = scenario
            self.missed[row] = ""
            self._keys[row] = []
        else:
            self.scenarios.append(scenario)
            self.missed.append("")
            self._keys.append([])
        values = (serial, self.clock, rung, 0, 0, np.nan)  # In the order of `_COLUMNS`.
        for column, value in zip(self._columns.values(), values, strict=True):
            column[row] = value

        self._add_key(row, scenario)
        self._rows_without_id.add(row)
        if digest is None:
            self._rows_without_digest.add(row)
        else:
            self._rows_without_digest.discard(row)
            self._add_key(row, digest)

    def record(self, row: int) -> dict[str, Any]:
        """Return all that is known of a row, as values that JSON can hold."""
        record = {name: column[row].item() for name, column in self._columns.items()}
        if np.isnan(record["score"]):
            record["score"] = None
        record["missed"] = self.missed[row]
        return record

    def append(self, scenario: Scenario, record: dict[str, Any]) -> None:
        """Add a row for a scenario, with the values that the method `record` returned for that scenario."""
        row = len(self)
        self.put(row, LazyScenario.of(scenario), record["serial"], record["rung"])
        for column in ("seen", "tries", "wins", "score"):
            if record[column] is not None:
                self._columns[column][row] = record[column]
        self.missed[row] = record["missed"]

    def find(self, keys: Sequence[str | LazyScenario]) -> Array:
        """Return the row (int64) of each id or lazy scenario, or `NO_ROW` if the buffer does not hold it."""
        if self._rows_without_id and not all(isinstance(key, LazyScenario) for key in keys):
            self._index_ids()
        return np.fromiter(map(self._row_of.get, keys, repeat(NO_ROW)), np.int64, len(keys))

    def row_with_id(self, scenario_id: str) -> int:
        """Return the row of the scenario with this id, or `NO_ROW`."""
        self._index_ids()
        return self._row_of.get(scenario_id, NO_ROW)

    def row_with_digest(self, digest: int, world: str) -> int:
        """Return the row of a scenario for which `digests_of` gives this, or `NO_ROW`."""
        if self._rows_without_digest:
            rows = sorted(self._rows_without_digest)
            digests = digests_of([self.scenarios[row] for row in rows], world)
            for row, row_digest in zip(rows, digests, strict=True):
                self._add_key(row, row_digest)
            self._rows_without_digest.clear()
        return self._row_of.get(digest, NO_ROW)

    def add_outcomes(self, rows: Array, successes: Array) -> None:
        """Count an episode for each entry of `rows`, with its success from 0 to 1. A row may occur often."""
        self.clock += len(rows)
        played, tries, wins = _totals_by_row(rows, successes)
        decay = _DECAY**tries
        self["tries"][played] = self["tries"][played] * decay + tries
        self["wins"][played] = self["wins"][played] * decay + wins
        self["seen"][played] = self.clock

    def set_scores(self, rows: Array, scores: Array) -> None:
        """Replace these rows' scores. A row that is named several times gets their mean."""
        scored, counts, sums = _totals_by_row(rows, scores)
        self["score"][scored] = sums / counts

    def _index_ids(self) -> None:
        """Make each scenario that is not made yet, so that it can be found by its id."""
        for row in self._rows_without_id:
            self._add_key(row, self.scenarios[row].scenario.id)
        self._rows_without_id.clear()

    def _add_key(self, row: int, key: Hashable) -> None:
        if key not in self._row_of:  # Scenarios that differ only in their words can have one digest.
            self._row_of[key] = row
            self._keys[row].append(key)


def _totals_by_row(rows: Array, values: Array) -> tuple[Array, Array, Array]:
    """Return the distinct rows, how often each is named, and the sum of each one's values."""
    counts = np.bincount(rows)
    distinct = np.flatnonzero(counts)
    return distinct, counts[distinct], np.bincount(rows, values)[distinct]
