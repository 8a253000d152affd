"""The interface by which a generator writes fresh scenarios straight into a batch's arrays."""

from typing import Any, Protocol

from numpy.typing import NDArray

Array = NDArray[Any]
"""As in `core.jit`, which would load numba for those who only read a generator's help."""


class RowFiller(Protocol):
    """Generates scenarios in kernels, with no Python for each. `Generator.row_filler` makes one.

    It owns its scratch arrays, so each thread needs a filler of its own.
    """

    def blank(self) -> Any:
        """Return the world's arrays for a batch of one, as wide as any scenario of these parameters needs."""

    def fill(self, arrays: Any, status: Array, rows: Array, seeds: Array, indices: Array) -> None:
        """Overwrite rows with the first states of some scenarios.

        Each row then holds what packing `generator(seed, index)` gives, padded with zeros. So where the
        generator would try again, this does too: with `retry` from 0 upwards, until an attempt succeeds.

        Args:
            arrays: The world's arrays, at least as wide as `blank()` on every axis.
            status: The batch's `STATUS` records. Those of `rows` are reset, with each scenario's step limit.
            rows: int64, (count,): the rows to overwrite.
            seeds: uint64, (count,): each row's seed, as `kernel_rng.seed_word` gives it.
            indices: int64, (count,): each row's position in its seed's sequence.
        """
