"""Sets of small numbers, each kept as the bits of one integer, since kernels cannot allocate a `set`."""

from ...core.jit import inlined_or_python


@inlined_or_python
def bit(number: int) -> int:
    """Return the set that holds only this number."""
    return 1 << number


@inlined_or_python
def first_bits(count: int) -> int:
    """Return the set of the numbers from 0 up to, but not including, `count`."""
    return (1 << count) - 1


@inlined_or_python
def has_bit(bits: int, number: int) -> bool:
    """Return whether the set holds this number."""
    return (bits >> number) & 1 == 1


@inlined_or_python
def bit_if(condition: bool, number: int) -> int:
    """Return `bit(number)` if the condition holds, and else the empty set.

    It has no branch, for hot loops in which the processor could not predict the condition.
    """
    return condition << number


@inlined_or_python
def count_bits(bits: int) -> int:
    """Return how many numbers the set holds."""
    count = 0
    while bits:
        bits &= bits - 1  # Removes the lowest.
        count += 1
    return count
