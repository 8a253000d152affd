"""Says which scenario is in each row of a batch or a bank, without making those that nobody asks for."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..core.jit import Array
from .config import EnvConfig
from .episode import PackedScenario, pack
from .lazy_scenario import LazyScenario


@dataclass(eq=False)
class ScenarioRows:
    """A scenario for each row. A deferred one is known only by its seed and index, until it is read."""

    config: EnvConfig
    """Its generator makes the deferred scenarios."""
    packed: Array
    """object, (rows,): each row's `PackedScenario`, a curriculum's `LazyScenario`, or None if deferred."""
    seeds: Array
    """uint64, (rows,): the seed of each deferred row."""
    indices: Array
    """int64, (rows,): each deferred row's position in its seed's sequence."""

    @classmethod
    def deferred(cls, config: EnvConfig, seeds: Array, indices: Array) -> "ScenarioRows":
        """Return rows for the generator's scenarios of these seeds and indices."""
        return cls(config, np.empty(len(seeds), object), seeds, indices)

    @classmethod
    def blank(cls, config: EnvConfig, count: int) -> "ScenarioRows":
        """Return rows that are yet to be `put`."""
        return cls.deferred(config, np.zeros(count, np.uint64), np.zeros(count, np.int64))

    @classmethod
    def of(cls, config: EnvConfig, packed: Sequence[PackedScenario]) -> "ScenarioRows":
        """Return rows for scenarios that are already made."""
        rows = cls.blank(config, len(packed))
        rows.packed[:] = packed
        return rows

    def __len__(self) -> int:
        return len(self.packed)

    def __getitem__(self, row: int) -> PackedScenario:
        """Return a row's scenario, making it if it was deferred."""
        if isinstance(self.packed[row], LazyScenario):
            return pack(self.packed[row].scenario)
        if self.packed[row] is None:
            self.packed[row] = self.config.scenario_at(int(self.seeds[row]), int(self.indices[row]))
        packed: PackedScenario = self.packed[row]
        return packed

    def are_deferred(self) -> Array:
        """Return bool, (rows,): whether each row's scenario is yet to be made."""
        return ~self.packed.astype(np.bool_)

    def ids(self) -> Array:
        """Return object, (rows,): the id of each row's scenario."""
        return np.array([self._id_of(row) for row in range(len(self))], object)

    def take(self, rows: Array) -> "ScenarioRows":
        """Return a copy of some rows."""
        return ScenarioRows(self.config, self.packed[rows], self.seeds[rows], self.indices[rows])

    def put(self, rows: Array, scenarios: "ScenarioRows") -> None:
        """Overwrite some rows, each with the matching row of `scenarios`."""
        self.packed[rows] = scenarios.packed
        self.seeds[rows] = scenarios.seeds
        self.indices[rows] = scenarios.indices

    def _id_of(self, row: int) -> str:
        if self.packed[row] is None:  # An id needs no packing.
            return self.config.generated_id(int(self.seeds[row]), int(self.indices[row]))
        return str(self.packed[row].scenario.id)
