"""The scenarios that a vector environment's slots restart from, when they are given or replayed."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from ..core.errors import InputError
from ..core.jit import Array
from .config import whole_number
from .episode import PackedScenario
from .scenario import Scenario


class Bank:
    """Rows of packed scenarios, drawn by weight. Changing a row never touches an episode under way."""

    def __init__(self, rows: Sequence[PackedScenario], admit: Callable[[object], PackedScenario]) -> None:
        self.rows, self._admit = list(rows), admit
        self.changed = set(range(len(rows)))
        self.weigh(np.ones(len(rows)))
        self.edited = False
        """Once its user has changed it, slots draw from it, and fresh scenarios no longer push rows out."""

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, row: int) -> Scenario:
        return self.rows[row].scenario

    @property
    def ids(self) -> list[str]:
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
        if weights.shape != (len(self),) or not (0 < weights.sum() < np.inf and weights.min() >= 0):
            raise InputError(f"the bank takes {len(self)} finite weights, none negative and not all zero")
        self.weigh(weights)
        self.edited = True

    def weigh(self, weights: Array) -> None:
        """Take weights that need no check, and do not count as the user's."""
        self._weights = weights
        self._thresholds = np.cumsum(weights)
        self._thresholds /= self._thresholds[-1]

    def replace(self, row: int, scenario: object) -> None:
        """Put a scenario, or its dict, in a row."""
        self.put(whole_number("row", row, 0, len(self) - 1), self._admit(scenario))
        self.edited = True

    def put(self, row: int, packed: PackedScenario) -> None:
        self.rows[row] = packed
        self.changed.add(row)

    def draw(self, random: np.random.Generator, count: int) -> Array:
        return self._thresholds.searchsorted(random.random(count), side="right")
