"""A curriculum's scenarios as the tensor view takes them: written by kernels, and made only if asked for."""

import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache, reduce
from typing import Any, NamedTuple

import numpy as np

from ..core.jit import Array
from ..core.kernel_rng import seed_word
from .episode import PackedScenario, pack
from .row_filler import RowFiller
from .scenario import Scenario
from .world import STATUS, world_named


class LazyScenario:
    """`generator(seed, index)`, which is not called until `scenario` is read. Or else a given scenario."""

    def __init__(self, generator: Any, seed: int, index: int) -> None:
        self.generator = generator
        self.seed = seed
        self.index = index
        self._scenario: Scenario | None = None

    @classmethod
    def of(cls, scenario: Scenario) -> "LazyScenario":
        """Wrap a scenario that no generator's sequence has, such as a mutant."""
        lazy = cls(None, 0, 0)
        lazy._scenario = scenario
        return lazy

    @property
    def scenario(self) -> Scenario:
        """The scenario itself."""
        if self._scenario is None:
            self._scenario = self.generator(self.seed, self.index)
        return self._scenario

    def packed(self) -> PackedScenario:
        """Return the scenario packed. If it is made only now, its generator may have the arrays at hand."""
        if self._scenario is not None:
            return pack(self._scenario)
        packed = PackedScenario(*self.generator.first_state(self.seed, self.index))
        self._scenario = packed.scenario
        return packed

    def __deepcopy__(self, memo: dict[int, Any]) -> "LazyScenario":
        return self  # A curriculum knows it by its identity, even when it comes back from a snapshot.


class FillerGroup(NamedTuple):
    """Those of a list of lazy scenarios that one filler can write."""

    filler: RowFiller
    blank: Any
    positions: Array
    """int64, (count,): their positions in the list."""
    seeds: Array
    indices: Array


def filler_groups(scenarios: Sequence[LazyScenario]) -> Iterator[FillerGroup]:
    """Group the scenarios that kernels can write, by their generators."""
    positions_by_generator = defaultdict(list)
    for position, lazy in enumerate(scenarios):
        if not needs_python(lazy):
            positions_by_generator[lazy.generator].append(position)
    for generator, positions in positions_by_generator.items():
        seeds = np.array([seed_word(scenarios[position].seed) for position in positions], np.uint64)
        indices = np.array([scenarios[position].index for position in positions], np.int64)
        yield FillerGroup(*_filler_and_blank(generator), np.array(positions, np.int64), seeds, indices)


def needs_python(lazy: LazyScenario) -> bool:
    """Whether a scenario must be made and packed, since no filler can write it."""
    return lazy.generator is None or _filler_and_blank(lazy.generator)[0] is None


def digests_of(scenarios: Sequence[LazyScenario], world: str) -> list[int]:
    """Hash the arrays of each scenario's first state. Scenarios with one id have one digest."""
    shared = world_named(world).shared
    digests = np.zeros(len(scenarios), np.uint64)
    for filler, blank, positions, seeds, indices in filler_groups(scenarios):
        count = len(positions)
        rows = {name: array.repeat(count, axis=0) for name, array in _batched(blank, shared)}
        arrays = blank._replace(**rows)
        filler.fill(arrays, np.zeros(count, STATUS), np.arange(count, dtype=np.int64), seeds, indices)
        digests[positions] = _row_digests(arrays, shared)
    for position, lazy in enumerate(scenarios):
        if needs_python(lazy):
            (digests[position],) = _row_digests(pack(lazy.scenario).arrays, shared)
    return list(digests.tolist())


def _filler_and_blank(generator: Any) -> tuple[Any, Any]:
    """This thread's filler for a generator and the filler's blank, or two Nones if there is no filler."""
    return _cached_filler_and_blank(generator, threading.get_ident())


@lru_cache(maxsize=128)
def _cached_filler_and_blank(generator: Any, thread: int) -> tuple[Any, Any]:
    filler = generator.row_filler()
    return filler, None if filler is None else filler.blank()


def _batched(arrays: Any, shared: Sequence[str]) -> list[tuple[str, Array]]:
    return [(name, array) for name, array in arrays._asdict().items() if name not in shared]


def _row_digests(arrays: Any, shared: Sequence[str]) -> Array:
    """Return uint64, (rows,): the sum of each row's bytes, each times a random weight for its position.

    So padding with zeros does not change a digest.
    """
    batched = [array for _, array in _batched(arrays, shared)]
    count = len(batched[0])
    row_bytes = np.concatenate([array.reshape(count, -1).view(np.uint8) for array in batched], axis=1)
    weights = _byte_weights(tuple((*array.shape[1:], array.itemsize) for array in batched))
    digests: Array = row_bytes @ weights
    return digests


@lru_cache(maxsize=16)
def _byte_weights(shapes: tuple[tuple[int, ...], ...]) -> Array:
    """An odd uint64 for each byte of arrays of these shapes, which depends only on its array and index."""
    weights = []
    for number, shape in enumerate(shapes):
        by_axis = [_axis_weights(number, axis, length) for axis, length in enumerate(shape)]
        weights.append(reduce(np.multiply.outer, by_axis).ravel())
    return np.concatenate(weights)


@lru_cache(maxsize=4096)
def _axis_weights(number: int, axis: int, length: int) -> Array:
    weights: Array = np.random.PCG64([number, axis]).random_raw(length) | np.uint64(1)
    return weights
