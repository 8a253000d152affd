"""The bank: the scenarios that a vector environment's slots restart from, when they are given or replayed."""

import numpy as np
from numpy.typing import ArrayLike

from ..core.checks import whole_number
from ..core.errors import InputError
from ..core.jit import Array
from .scenario import Scenario
from .scenario_rows import ScenarioRows


class Bank:
    """Rows of scenarios, from which slots draw by weight. `VectorEnv.bank` gives it.

    Users have `len(bank)`, `bank[row]`, `ids`, `weights` and `replace`. Changing a row never touches an
    episode that is under way.
    """

    def __init__(self, rows: ScenarioRows) -> None:
        """Start with equal weights."""
        self.rows = rows
        self.changed_rows = set(range(len(rows)))
        """The indices of the rows that have changed since the slots last copied them."""
        self.is_edited = False
        """Whether the user has changed the bank. Slots then draw from it, whatever `refresh` is."""
        self.put_weights(np.ones(len(rows)))

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, row: int) -> Scenario:
        return self.rows[row].scenario

    @property
    def ids(self) -> list[str]:
        """The id of each row's scenario."""
        return [self[row].id for row in range(len(self))]

    @property
    def weights(self) -> Array:
        """How often each row is drawn, relative to the others. Assign a whole array to change them."""
        weights = self._weights.view()
        weights.flags.writeable = False
        return weights

    @weights.setter
    def weights(self, values: ArrayLike) -> None:
        weights = np.array(values, np.float64)
        if weights.shape != (len(self),) or not 0 < weights.sum() < np.inf or weights.min() < 0:
            raise InputError(f"the bank takes {len(self)} finite weights, none negative and not all zero")
        self.put_weights(weights)
        self.is_edited = True

    def replace(self, row: int, scenario: object) -> None:
        """Put another scenario in a row.

        Args:
            row: The row's index.
            scenario: A scenario, its dict, or the id of one that the environment was given.

        Raises:
            InputError: If there is no such row, or the environment cannot play the scenario.
        """
        row = whole_number("row", row, 0, len(self) - 1)
        config = self.rows.config
        self.put(np.array([row]), ScenarioRows.of(config, [config.pack_chosen(scenario)]))
        self.is_edited = True

    def put(self, rows: Array, scenarios: ScenarioRows) -> None:
        """`replace` for the environment's own use: nothing is checked, and it is not a user's edit."""
        self.rows.put(rows, scenarios)
        self.changed_rows.update(rows.tolist())

    def put_weights(self, weights: Array) -> None:
        """Set `weights` for the environment's own use: nothing is checked, and it is not a user's edit."""
        self._weights = weights
        self._cumulative_shares = np.cumsum(weights)
        self._cumulative_shares /= self._cumulative_shares[-1]

    def sample_rows(self, rng: np.random.Generator, count: int) -> Array:
        """Draw `count` rows by weight, with replacement. Returns int64, (count,)."""
        return self._cumulative_shares.searchsorted(rng.random(count), side="right")
