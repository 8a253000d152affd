"""Holds many episodes' arrays as one batch, padded with zeros to the largest."""

from functools import cached_property
from typing import Any

import numpy as np

from ..core.jit import Array, hot_kernel
from .episode import Episode, PackedScenario
from .world import STATUS


class PaddedBatch:
    """A world's named tuple of arrays with a row for each episode. It widens to fit what is written to it."""

    def __init__(self, rows: int, example: PackedScenario) -> None:
        """Make `rows` blank rows, each as wide as the example's arrays."""
        self._batched_names = [name for name in example.arrays._fields if name not in example.world.shared]
        blanks = {}
        for name, array in self._batched(example.arrays):
            blanks[name] = np.zeros((rows, *array.shape[1:]), array.dtype)
        self.arrays = example.arrays._replace(**blanks)
        self.status = np.zeros(rows, STATUS)
        self.packed = np.empty(rows, object)
        """object, (rows,): each row's `PackedScenario`."""
        self.ids = np.empty(rows, object)
        """object, (rows,): each row's scenario id."""

    def write(self, row: int, episode: Episode) -> None:
        """Put an episode's arrays and status in a row."""
        self.widen(episode.arrays)
        for byte_rows in self._as_bytes:
            byte_rows[row] = 0
        for name, array in self._batched(episode.arrays):
            getattr(self.arrays, name)[_unpadded(row, array)] = array[0]
        self.status[row] = episode.status[0]
        self.packed[row] = episode.packed
        self.ids[row] = episode.packed.scenario.id

    def read(self, row: int) -> Episode:
        """Return a new episode with a row's state and status."""
        episode = Episode(self.packed[row])
        for name in episode.packed.world.state:
            array = getattr(episode.arrays, name)
            array[0] = getattr(self.arrays, name)[_unpadded(row, array)]
        episode.status[0] = self.status[row]
        return episode

    def widen(self, arrays: Any) -> None:
        """Make each of the batch's arrays at least as wide, on every axis, as its namesake in `arrays`."""
        for name, array in self._batched(arrays):
            old = getattr(self.arrays, name)
            row_shape = tuple(map(max, old.shape[1:], array.shape[1:]))
            if row_shape != old.shape[1:]:
                wider = np.zeros((len(old), *row_shape), old.dtype)
                wider[_unpadded(slice(None), old)] = old
                self.arrays = self.arrays._replace(**{name: wider})
                self.__dict__.pop("_as_bytes", None)  # The cached byte views are of the old arrays.

    def copy_from(self, source: "PaddedBatch", source_rows: Array, rows: Array) -> None:
        """Copy another batch's `source_rows` into these `rows`. The two batches must be equally wide."""
        for source_bytes, own_bytes in zip(source._as_bytes, self._as_bytes, strict=True):
            _copy_rows(source_bytes, source_rows, own_bytes, rows)
        self.packed[rows] = source.packed[source_rows]
        self.ids[rows] = source.ids[source_rows]

    def subset(self, rows: Array) -> Any:
        """Return new arrays with only these rows."""
        chosen = {name: array.take(rows, axis=0) for name, array in self._batched(self.arrays)}
        return self.arrays._replace(**chosen)

    def _batched(self, arrays: Any) -> list[tuple[str, Array]]:
        """The name and value of each array that has a batch axis."""
        return [(name, getattr(arrays, name)) for name in self._batched_names]

    @cached_property
    def _as_bytes(self) -> tuple[Array, ...]:
        """The status and each array viewed as uint8, (rows, bytes), so that one kernel can copy any."""
        arrays = [self.status, *(array for _, array in self._batched(self.arrays))]
        return tuple(array.reshape(len(array), -1).view(np.uint8) for array in arrays)

    def __getstate__(self) -> dict[str, Any]:
        """Leave out `_as_bytes`, whose copies would not be views of the copied arrays."""
        return {name: value for name, value in self.__dict__.items() if name != "_as_bytes"}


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
