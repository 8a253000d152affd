"""Checks the arguments that only a vector environment has, and gives it generated scenarios in batches."""

import warnings
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from ..core.checks import whole_number
from ..core.errors import InputError
from .config import EnvConfig
from .row_filler import RowFiller
from .scenario_rows import ScenarioRows
from .views import TensorView, ThreadSafeTensors
from .workers import Workers

MAX_ROWS = 1_000_000
"""The most slots in a vector environment, and the most rows in its bank."""
MAX_THREADS = 256
_TENSOR_BANK_SIZE = 1024
_OTHER_BANK_SIZE = 64
_MAX_KERNEL_SEED = 2**64 - 1


class VectorConfig:
    """A vector environment's checked arguments, with its threads and their row fillers."""

    def __init__(
        self, env: EnvConfig, slots: int, bank_size: int | None, refresh: float | None, threads: int
    ) -> None:
        """The last three arguments are `VectorEnv`'s. Raises `InputError` if one is wrong."""
        self.env = env
        self.slots = slots
        self.steps_in_kernels = type(env.view) is TensorView  # Not `PixelView`, which draws slot by slot.
        self.is_bank_size_given = bank_size is not None
        if env.given and (self.is_bank_size_given or refresh):
            raise InputError(
                "bank_size and refresh are for generated scenarios; given ones are the whole bank"
            )

        if refresh is None:
            refresh = 0 if env.given else 1
        if not isinstance(refresh, int | float | np.number) or not 0 <= refresh <= 1:
            raise InputError(
                f"refresh is fresh scenarios for each finished episode, from 0 to 1, not {refresh!r}"
            )
        self.refresh = float(refresh)

        if bank_size is None:
            bank_size = self._default_bank_size()
        self.bank_size = whole_number("bank_size", bank_size, 1, MAX_ROWS)
        self.workers = Workers(self._useful_threads(whole_number("threads", threads, 1, MAX_THREADS)))

    @cached_property
    def fillers(self) -> list[RowFiller]:
        """A row filler for each thread, or none if every scenario needs Python."""
        generator = self.env.generator
        first = generator.row_filler() if generator and self.steps_in_kernels else None
        if first is None:
            return []
        return [first, *(generator.row_filler() for _ in range(1, self.workers.count))]

    def kernel_source(self) -> tuple[Any, ...] | None:
        """Return what decides the scenarios that the fillers write, or None if there are no fillers.

        A snapshot knows those scenarios only by their seeds and indices, so it suits only the same source.
        """
        if not self.fillers:
            return None
        shapes = [np.shape(array) for array in self.fillers[0].blank()]
        return self.env.generator.split, self.env.generator.parameters, shapes

    def can_fill(self, seed: int) -> bool:
        """Return whether the fillers can write the scenarios of a seed."""
        return bool(self.fillers) and seed <= _MAX_KERNEL_SEED

    def first_scenarios(self, seeds: Sequence[int]) -> ScenarioRows:
        """Return the scenario that a single environment plays first, for each of these seeds."""
        if self.can_fill(max(seeds, default=0)):
            return ScenarioRows.deferred(self.env, np.array(seeds, np.uint64), np.zeros(len(seeds), np.int64))
        return ScenarioRows.of(self.env, [self.env.scenario_at(seed, 0) for seed in seeds])

    def sequence(self, seed: int, first: int, count: int) -> ScenarioRows:
        """Return `count` scenarios of a seed's sequence, from the index `first`."""
        if self.can_fill(seed):
            indices = np.arange(first, first + count, dtype=np.int64)
            return ScenarioRows.deferred(self.env, np.full(count, seed, np.uint64), indices)
        packed = [self.env.scenario_at(seed, index) for index in range(first, first + count)]
        return ScenarioRows.of(self.env, packed)

    def _default_bank_size(self) -> int:
        if self.env.given:
            return len(self.env.given)
        if self.steps_in_kernels:
            return max(self.slots, _TENSOR_BANK_SIZE)
        return max(self.slots, _OTHER_BANK_SIZE)

    def _useful_threads(self, threads: int) -> int:
        """How many of the threads that were asked for can have work. Warns if this view has none for them."""
        view = self.env.view
        if isinstance(view, TensorView) and self.steps_in_kernels:
            if isinstance(view.tensors, ThreadSafeTensors):
                return min(threads, self.slots)
            reason = f"the {self.env.world} world's tensor view runs on one thread"
        else:
            reason = "only the tensor view can use them"
        if threads > 1:
            warnings.warn(
                f"threads={threads} has no effect, since {reason}; "
                "to use more cores, pass vectorization_mode='async' instead",
                stacklevel=5,  # The caller of `gymnasium.make_vec`.
            )
        return 1

    def __getstate__(self) -> dict[str, Any]:
        """Leave out the fillers, which hold only scratch arrays."""
        return {name: value for name, value in self.__dict__.items() if name != "fillers"}
