"""The scenarios that a curriculum remembers, and how the learner has done on each."""

from collections.abc import Sequence
from itertools import repeat
from typing import Any

import numpy as np

from ...core.jit import Array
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
        self.scenarios: list[Scenario] = []
        self.missed: list[str] = []
        """For each row, the verb that was missed in the latest failure, or "" if that is not known.

        The missed verb is the first word of the command that should have been given at the first wrong step.
        """
        self.row_of: dict[str, int] = {}
        """Each scenario's row, by its id."""
        self.clock = 0
        """The number of scenarios given out, plus the number of outcomes taken in."""
        self._records = np.zeros(size, list(_COLUMNS.items()))

    def __len__(self) -> int:
        return len(self.scenarios)

    def __getitem__(self, column: str) -> Array:
        return self._records[column][: len(self.scenarios)]

    @property
    def size(self) -> int:
        """How many rows there is room for."""
        return len(self._records)

    def resize(self, size: int) -> None:
        """Make room for `size` rows, which must be no fewer than are in use."""
        self._records = np.resize(self._records, size)

    @property
    def success_rates(self) -> Array:
        """Each row's share of wins, which is 0 for a row that has not been played."""
        rates: Array = self["wins"] / np.maximum(self["tries"], 1)
        return rates

    def put(self, row: int, scenario: Scenario, serial: int, rung: int) -> None:
        """Store an unplayed scenario. `row` is either a row to overwrite, or `len(self)` to add a row."""
        if row < len(self):
            del self.row_of[self.scenarios[row].id]
            self.scenarios[row] = scenario
            self.missed[row] = ""
        else:
            self.scenarios.append(scenario)
            self.missed.append("")
        self.row_of[scenario.id] = row
        self._records[row] = (serial, self.clock, rung, 0, 0, np.nan)  # In the order of `_COLUMNS`.

    def record(self, row: int) -> dict[str, Any]:
        """Return all that is known of a row, as values that JSON can hold."""
        record = dict(zip(_COLUMNS, self._records[row].item(), strict=True))
        if np.isnan(record["score"]):
            record["score"] = None
        record["missed"] = self.missed[row]
        return record

    def append(self, scenario: Scenario, record: dict[str, Any]) -> None:
        """Add a row for a scenario, with the values that the method `record` returned for that scenario."""
        row = len(self)
        self.put(row, scenario, record["serial"], record["rung"])
        for column in ("seen", "tries", "wins", "score"):
            if record[column] is not None:
                self._records[column][row] = record[column]
        self.missed[row] = record["missed"]

    def find(self, ids: Sequence[str]) -> Array:
        """Return each id's row (int64), or `NO_ROW` for an id that the buffer does not hold."""
        return np.fromiter(map(self.row_of.get, ids, repeat(NO_ROW)), np.int64, len(ids))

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


def _totals_by_row(rows: Array, values: Array) -> tuple[Array, Array, Array]:
    """Return the distinct rows, how often each is named, and the sum of each one's values."""
    counts = np.bincount(rows)
    distinct = np.flatnonzero(counts)
    return distinct, counts[distinct], np.bincount(rows, values)[distinct]
