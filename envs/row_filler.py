"""The interface by which a generator writes fresh scenarios straight into a batch's arrays."""

from typing import Any, Protocol

from ..core.jit import Array


class RowFiller(Protocol):
    """Generates scenarios in kernels, with no Python for each. `Generator.row_filler` makes one.

    It owns its scratch arrays, so each thread needs a filler of its own.
    """

    def blank(self) -> Any:
        """Return the world's arrays for a batch of one, as wide as any scenario of these parameters needs."""

    def fill(self, arrays: Any, status: Array, rows: Array, seed: int, indices: Array) -> None:
        """Overwrite rows with the first states of some of a seed's scenarios.

        Each row then holds what packing `generator(seed, index)` gives, padded with zeros.

        Args:
            arrays: The world's arrays, at least as wide as `blank()` on every axis.
            status: The batch's `STATUS` records. Those of `rows` are reset, with each scenario's step limit.
            rows: int64, (count,): the rows to overwrite.
            seed: Chooses the sequence.
            indices: int64, (count,): each row's position in the sequence.
        """
