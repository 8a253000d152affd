"""The bank: the scenarios that a vector environment's slots restart from, when they are given or replayed."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from ..core.checks import whole_number
from ..core.errors import InputError
from ..core.jit import Array
from .episode import PackedScenario
from .scenario import Scenario


class Bank:
    """Rows of scenarios, from which slots draw by weight. `VectorEnv.bank` gives it.

    Users have `len(bank)`, `bank[row]`, `ids`, `weights` and `replace`. Changing a row never touches an
    episode that is under way.
    """

    def __init__(
        self, rows: Sequence[PackedScenario], pack_chosen: Callable[[object], PackedScenario]
    ) -> None:
        """Start with equal weights. `pack_chosen` checks and packs what a user passes to `replace`."""
        self.rows = list(rows)
        self.changed_rows = set(range(len(rows)))
        """The indices of the rows that have changed since the slots last copied them."""
        self.is_edited = False
        """Whether the user has changed the bank. Slots then draw from it, whatever `refresh` is."""
        self._pack_chosen = pack_chosen
        self.put_weights(np.ones(len(rows)))

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, row: int) -> Scenario:
        return self.rows[row].scenario

    @property
    def ids(self) -> list[str]:
        """The id of each row's scenario."""
        return [packed.scenario.id for packed in self.rows]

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
        self.put(row, self._pack_chosen(scenario))
        self.is_edited = True

    def put(self, row: int, packed: PackedScenario) -> None:
        """`replace` for the environment's own use: nothing is checked, and it is not a user's edit."""
        self.rows[row] = packed
        self.changed_rows.add(row)

    def put_weights(self, weights: Array) -> None:
        """Set `weights` for the environment's own use: nothing is checked, and it is not a user's edit."""
        self._weights = weights
        self._cumulative_shares = np.cumsum(weights)
        self._cumulative_shares /= self._cumulative_shares[-1]

    def sample_rows(self, rng: np.random.Generator, count: int) -> Array:
        """Draw `count` rows by weight, with replacement. Returns int64, (count,)."""
        return self._cumulative_shares.searchsorted(rng.random(count), side="right")
