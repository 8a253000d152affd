"""Holds many episodes' arrays as one batch, padded with zeros to the largest."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ..core.jit import Array, hot_kernel
from .episode import Episode
from .lazy_scenario import LazyScenario, filler_groups, needs_python
from .scenario_rows import ScenarioRows
from .vector_config import VectorConfig
from .world import STATUS, world_named

STATUS_BYTES = np.dtype((np.void, STATUS.itemsize))
"""A status record without its fields, which numpy copies many times faster."""
_CACHED_VIEWS = ("parts", "_as_bytes")
"""The cached properties that hold numpy views, which go stale when the arrays are replaced or copied."""


class StatusColumns(NamedTuple):
    """Numpy views of the `STATUS` fields that every step reads. Keeping them is quicker than making them."""

    reward: Array
    steps: Array
    limit: Array
    ending: Array

    @classmethod
    def of(cls, status: Array) -> "StatusColumns":
        """Return the columns of some `STATUS` records."""
        return cls(*(status[name] for name in cls._fields))


class Outcomes(NamedTuple):
    """What a step returns for each slot, besides its observation and info."""

    rewards: Array
    terminated: Array
    truncated: Array

    @classmethod
    def of(cls, status: StatusColumns) -> "Outcomes":
        """Read them from some slots' status."""
        return cls(status.reward.copy(), status.ending.astype(np.bool_), status.steps >= status.limit)


class Part(NamedTuple):
    """The rows of a batch that one thread works on."""

    span: slice
    arrays: Any
    status: Array
    columns: StatusColumns


class PaddedBatch:
    """A world's named tuple of arrays with a row for each episode. It widens to fit what is written to it."""

    def __init__(self, config: VectorConfig, rows: int) -> None:
        """Make `rows` blank rows."""
        self._config = config
        self._shared_names = world_named(config.env.world).shared
        self.arrays: Any = None
        """It is None until there is a scenario, or a filler's blank, to give it a shape."""
        self.status = np.zeros(rows, STATUS)
        self.scenarios = ScenarioRows.blank(config.env, rows)
        self._unfilled = np.zeros(rows, np.bool_)
        """bool, (rows,): whether each row is waiting for `fill`."""
        self._row_shapes: list[tuple[int, ...]] = []
        """The shape of a row of each array that has a batch axis."""
        if config.fillers:
            self.widen(config.fillers[0].blank())

    def start(self, rows: Array, scenarios: ScenarioRows) -> None:
        """Put the first state of each scenario in its row. Deferred scenarios' rows then wait for `fill`."""
        are_deferred = scenarios.are_deferred()
        self.scenarios.put(rows, scenarios)
        self._unfilled[rows] = are_deferred
        for row in rows[~are_deferred].tolist():
            self._write(row, Episode(self.scenarios[row], self._config.env.max_steps))

    def fill(self, thread: int) -> None:
        """Generate the scenarios of the waiting rows, in one thread's part of the batch."""
        span, arrays, status, _ = self.parts[thread]
        unfilled = self._unfilled[span]
        (rows,) = unfilled.nonzero()
        if not len(rows):
            return
        seeds = self.scenarios.seeds[span][rows]
        indices = self.scenarios.indices[span][rows]
        self._config.fillers[thread].fill(arrays, status, rows, seeds, indices)
        self._set_step_limits(status, rows)
        unfilled[rows] = False

    def start_lazy(self, rows: Array, scenarios: Sequence[LazyScenario]) -> None:
        """Put the first state of each of a curriculum's scenarios in its row, by a filler where one can."""
        self.scenarios.packed[rows] = scenarios
        for filler, blank, positions, seeds, indices in filler_groups(scenarios):
            self.widen(blank)
            filler.fill(self.arrays, self.status, rows[positions], seeds, indices)
        self._set_step_limits(self.status, rows)
        env = self._config.env
        for row, lazy in zip(rows.tolist(), scenarios, strict=True):
            if needs_python(lazy):
                self._write(row, Episode(env.view.admit(self.scenarios[row]), env.max_steps))

    def read(self, row: int) -> Episode:
        """Return a new episode with a row's state and status."""
        episode = Episode(self.scenarios[row])
        for name in episode.packed.world.state:
            array = getattr(episode.arrays, name)
            array[0] = getattr(self.arrays, name)[_unpadded(row, array)]
        episode.status[0] = self.status[row]
        return episode

    def widen(self, arrays: Any) -> None:
        """Make each of the batch's arrays at least as wide, on every axis, as its namesake in `arrays`."""
        if self.arrays is None:
            blanks = {
                name: np.zeros((len(self.status), *array.shape[1:]), array.dtype)
                for name, array in self._batched(arrays)
            }
            self._use(arrays._replace(**blanks))
        for name, array in self._batched(arrays):
            old = getattr(self.arrays, name)
            if array.shape[1:] == old.shape[1:]:
                continue
            row_shape = tuple(map(max, old.shape[1:], array.shape[1:]))
            if row_shape != old.shape[1:]:
                wider = np.zeros((len(old), *row_shape), old.dtype)
                wider[_unpadded(slice(None), old)] = old
                self._use(self.arrays._replace(**{name: wider}))

    def copy_from(self, source: "PaddedBatch", source_rows: Array, rows: Array) -> None:
        """Copy another batch's `source_rows`, which must be filled, into these `rows`."""
        if source._row_shapes != self._row_shapes:
            self.widen(source.arrays)
            source.widen(self.arrays)
        for source_bytes, own_bytes in zip(source._as_bytes, self._as_bytes, strict=True):
            _copy_rows(source_bytes, source_rows, own_bytes, rows)
        self.scenarios.put(rows, source.scenarios.take(source_rows))

    def subset(self, rows: Array) -> Any:
        """Return new arrays with only these rows."""
        chosen = {name: array.take(rows, axis=0) for name, array in self._batched(self.arrays)}
        return self.arrays._replace(**chosen)

    @cached_property
    def parts(self) -> list[Part]:
        """The batch cut into a part for each thread."""
        threads = self._config.workers.count
        bounds = [len(self.status) * thread // threads for thread in range(threads + 1)]
        parts = []
        for start, stop in pairwise(bounds):
            span = slice(start, stop)
            views = {name: array[span] for name, array in self._batched(self.arrays)}
            status = self.status[span]
            parts.append(Part(span, self.arrays._replace(**views), status, StatusColumns.of(status)))
        return parts

    def _set_step_limits(self, status: Array, rows: Array) -> None:
        if self._config.env.max_steps:
            status["limit"][rows] = self._config.env.max_steps

    def _use(self, arrays: Any) -> None:
        self.arrays = arrays
        self._row_shapes = [array.shape[1:] for _, array in self._batched(arrays)]
        for name in _CACHED_VIEWS:
            self.__dict__.pop(name, None)

    def _write(self, row: int, episode: Episode) -> None:
        self.widen(episode.arrays)
        for byte_rows in self._as_bytes:
            byte_rows[row] = 0
        for name, array in self._batched(episode.arrays):
            getattr(self.arrays, name)[_unpadded(row, array)] = array[0]
        self.status[row] = episode.status[0]

    def _batched(self, arrays: Any) -> list[tuple[str, Array]]:
        """The name and value of each array that has a batch axis."""
        fields = zip(arrays._fields, arrays, strict=True)
        return [(name, array) for name, array in fields if name not in self._shared_names]

    @cached_property
    def _as_bytes(self) -> tuple[Array, ...]:
        """The status and each array viewed as uint8, (rows, bytes), so that one kernel can copy any."""
        arrays = [self.status, *(array for _, array in self._batched(self.arrays))]
        return tuple(array.reshape(len(array), -1).view(np.uint8) for array in arrays)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in self.__dict__.items() if name not in _CACHED_VIEWS}


def _unpadded(row: int | slice, array: Array) -> tuple[int | slice, ...]:
    """The index of the part of a padded row that is as large as a row of `array`."""
    return (row, *map(slice, array.shape[1:]))


@hot_kernel
def _copy_rows(sources: Array, source_rows: Array, targets: Array, rows: Array) -> None:
    for index in range(len(rows)):
        source = sources[source_rows[index]]
        target = targets[rows[index]]
        for byte in range(len(source)):
            # An unsigned index spares numba its test for negative ones, so the loop can be vectorised.
            target[np.uint32(byte)] = source[np.uint32(byte)]
