"""Packed states, and kernels that test and set their literals.

A state is a uint64 array with a bit for each fact: fact `n` is bit `n % 64` of word `n // 64`. A literal is
packed as `ground_task.py` describes.
"""

import math

import numpy as np

from ..core.jit import Array, inlined

BITS_PER_WORD = 64
_WORD_SHIFT = 6
"""Shifting right by this divides by `BITS_PER_WORD`. `//` is slower, as it allows for negative numbers."""
_ONE = np.uint64(1)


def words_for(fact_count: int) -> int:
    """Return how many words hold this many facts."""
    return math.ceil(fact_count / BITS_PER_WORD)


def pack_state(true_facts: list[int], words: int) -> Array:
    """Return the state, of this many words, in which exactly the facts with these numbers hold."""
    bits = np.zeros(words * BITS_PER_WORD, np.bool_)
    bits[true_facts] = True
    return np.packbits(bits, bitorder="little").view("<u8").astype(np.uint64)


def unpack_state(state: Array) -> Array:
    """Return a uint8 array that has, at each fact's number, 1 if it holds and 0 if not."""
    return np.unpackbits(state.astype("<u8").view(np.uint8), bitorder="little")


@inlined
def _fact_of(literal: int) -> int:
    return literal >> 1


@inlined
def deletes(literal: int) -> bool:
    """Return whether a literal is negative, so that as an effect it deletes its fact."""
    return literal & 1 == 1


@inlined
def _word_and_bit(fact: int) -> tuple[np.uint32, np.uint64]:
    """The word and the bit that hold a fact. Both are unsigned, so numba skips its negative-index check."""
    return np.uint32(fact >> _WORD_SHIFT), np.uint64(fact & (BITS_PER_WORD - 1))


@inlined
def fact_holds(state: Array, fact: int) -> bool:
    """Return whether the fact with this number is true in the state."""
    word, bit = _word_and_bit(fact)
    return bool((state[word] >> bit) & _ONE)


@inlined
def holds(state: Array, literal: int) -> bool:
    """Return whether a literal is true in the state."""
    return fact_holds(state, _fact_of(literal)) != deletes(literal)


@inlined
def all_hold(state: Array, literals: Array) -> bool:
    """Return whether every one of the literals is true in the state."""
    for literal in literals:  # noqa: SIM110 (numba has no generator expressions)
        if not holds(state, literal):
            return False
    return True


@inlined
def count_true(state: Array, literals: Array) -> int:
    """Return how many of the literals are true in the state."""
    count = 0
    for literal in literals:
        if holds(state, literal):
            count += 1
    return count


@inlined
def add_fact(state: Array, fact: int) -> None:
    """Make the fact with this number true, in place."""
    word, bit = _word_and_bit(fact)
    state[word] |= _ONE << bit


@inlined
def delete_fact(state: Array, fact: int) -> None:
    """Make the fact with this number false, in place."""
    word, bit = _word_and_bit(fact)
    state[word] &= ~(_ONE << bit)


@inlined
def make_true(state: Array, literal: int) -> None:
    """Add or delete a literal's fact, in place, so that the literal holds."""
    if deletes(literal):
        delete_fact(state, _fact_of(literal))
    else:
        add_fact(state, _fact_of(literal))


@inlined
def copy_state(source: Array, target: Array) -> None:
    """Overwrite `target` with `source`."""
    for word in range(len(source)):
        target[word] = source[word]
