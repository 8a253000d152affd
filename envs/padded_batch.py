"""Many scenarios' arrays in one batch, padded with zeros to the largest."""

from functools import cached_property
from typing import Any

import numpy as np

from ..core.jit import Array, hot_kernel
from .episode import Episode, PackedScenario
from .world import STATUS


class Table:
    def __init__(self, rows: int, example: PackedScenario) -> None:
        self._batched = [name for name in example.arrays._fields if name not in example.world.shared]
        self.arrays = example.arrays._replace(
            **{
                name: np.zeros((rows, *array.shape[1:]), array.dtype)
                for name, array in self._items(example.arrays)
            }
        )
        self.status = np.zeros(rows, STATUS)
        self.packed = np.empty(rows, object)
        self.ids = np.empty(rows, object)

    def write(self, row: int, episode: Episode) -> None:
        self.widen(episode.arrays)
        for flat in self._flat:
            flat[row] = 0
        for name, array in self._items(episode.arrays):
            getattr(self.arrays, name)[_corner(row, array)] = array[0]
        self.status[row] = episode.status[0]
        self.packed[row], self.ids[row] = episode.packed, episode.packed.scenario.id

    def read(self, row: int) -> Episode:
        episode = Episode(self.packed[row])
        for name in episode.packed.world.state:
            array = getattr(episode.arrays, name)
            array[0] = getattr(self.arrays, name)[_corner(row, array)]
        episode.status[0] = self.status[row]
        return episode

    def widen(self, arrays: Any) -> None:
        """Make each row at least as large as theirs."""
        for name, array in self._items(arrays):
            old = getattr(self.arrays, name)
            if (shape := tuple(map(max, old.shape[1:], array.shape[1:]))) != old.shape[1:]:
                new = np.zeros((len(old), *shape), old.dtype)
                new[_corner(slice(None), old)] = old
                self.arrays = self.arrays._replace(**{name: new})
                self.__dict__.pop("_flat", None)

    def copy_from(self, source: "Table", source_rows: Array, rows: Array) -> None:
        """The tables must be equally wide."""
        for theirs, ours in zip(source._flat, self._flat, strict=True):
            _copy_rows(theirs, source_rows, ours, rows)
        self.packed[rows], self.ids[rows] = source.packed[source_rows], source.ids[source_rows]

    def subset(self, rows: Array) -> Any:
        return self.arrays._replace(
            **{name: array.take(rows, axis=0) for name, array in self._items(self.arrays)}
        )

    def _items(self, arrays: Any) -> list[tuple[str, Array]]:
        return [(name, getattr(arrays, name)) for name in self._batched]

    @cached_property
    def _flat(self) -> tuple[Array, ...]:
        """Each array as rows of bytes, so that one kernel can copy any world's."""
        arrays = [self.status, *(array for _, array in self._items(self.arrays))]
        return tuple(array.reshape(len(array), -1).view(np.uint8) for array in arrays)

    def __getstate__(self) -> dict[str, Any]:
        """Without `_flat`, whose copies would not be views of the copied arrays."""
        return {name: value for name, value in self.__dict__.items() if name != "_flat"}


def _corner(row: int | slice, array: Array) -> tuple[int | slice, ...]:
    return (row, *map(slice, array.shape[1:]))


@hot_kernel
def _copy_rows(sources: Array, source_rows: Array, targets: Array, rows: Array) -> None:
    for index in range(len(rows)):
        source, target = sources[source_rows[index]], targets[rows[index]]
        for byte in range(len(source)):
            target[np.uint32(byte)] = source[np.uint32(byte)]
