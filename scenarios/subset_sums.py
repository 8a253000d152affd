"""The sums of all subsets, from which a generator proves that a puzzle of exact totals has one answer."""

import numpy as np

from ..core.jit import Array


def subset_sums(numbers: Array) -> Array:
    """Return each subset's sum, in the numbers' dtype. The bits of an index say which numbers it adds."""
    sums: Array = np.zeros(1, numbers.dtype)
    for number in numbers:
        sums = np.concatenate([sums, sums + number])
    return sums
