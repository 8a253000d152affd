"""Seeded random draws for kernels, which are the same on every platform.

The generator is SplitMix64 (Steele, Lea and Flood, 2014). Its state, called `rng`, is uint64, (1,), and each
draw advances it. Only `new_rng` and `seed_word` may be called from Python.
"""

import numpy as np

from .jit import Array, helper, inlined
from .rng import stable_hash

_GAMMA = np.uint64(0x9E3779B97F4A7C15)
_FIRST_MULTIPLIER = np.uint64(0xBF58476D1CE4E5B9)
_SECOND_MULTIPLIER = np.uint64(0x94D049BB133111EB)
_WORD_VALUES = 2**64
_FLOAT_STEP = 2.0**-53


def new_rng() -> Array:
    """Return a state for a kernel to `reseed`."""
    return np.zeros(1, np.uint64)


def seed_word(seed: int) -> np.uint64:
    """Return the 64 bits that stand for a seed in kernels: the seed itself if it fits, or else its hash."""
    return np.uint64(seed if 0 <= seed < _WORD_VALUES else stable_hash(seed))


@inlined
def mixed(word: np.uint64) -> np.uint64:
    """Return a word whose every bit depends on every bit of this one. No two words give the same."""
    word = (word ^ (word >> np.uint64(30))) * _FIRST_MULTIPLIER
    word = (word ^ (word >> np.uint64(27))) * _SECOND_MULTIPLIER
    return word ^ (word >> np.uint64(31))


@inlined
def hashed(digest: np.uint64, number: int | np.integer) -> np.uint64:
    """Return a 64-bit hash that has taken in one more number. Start from any constant."""
    return mixed((np.uint64(digest) ^ np.uint64(number)) + _GAMMA)


@helper
def reseed(rng: Array, stream: np.uint64, seed: np.uint64, index: int, retry: int) -> None:
    """Start the draws for one attempt at one scenario of a seed's sequence. See `Generator.stream`."""
    rng[0] = hashed(hashed(hashed(stream, seed), index), retry)


@inlined
def word(rng: Array) -> np.uint64:
    """Draw 64 random bits."""
    rng[0] += _GAMMA
    return mixed(rng[0])


@inlined
def below(rng: Array, count: int) -> int:
    """Draw a whole number from 0 to `count - 1`. `count` is from 1 to 2**32."""
    high_bits = word(rng) >> np.uint64(32)
    return np.int64((high_bits * np.uint64(count)) >> np.uint64(32))  # type: ignore[return-value]


@inlined
def between(rng: Array, low: int, high: int) -> int:
    """Draw a whole number from `low` to `high`, both included."""
    return low + below(rng, high - low + 1)


@inlined
def uniform(rng: Array) -> float:
    """Draw a number that is at least 0 and less than 1."""
    return np.int64(word(rng) >> np.uint64(11)) * _FLOAT_STEP


@inlined
def happens(rng: Array, probability: float) -> bool:
    """Return True with this probability."""
    return uniform(rng) < probability


@helper
def weighted(rng: Array, weights: Array) -> int:
    """Draw an index, each being as likely as its share of the weights. Returns -1 if all are zero."""
    total = 0.0
    for index in range(len(weights)):
        total += weights[index]
    target = uniform(rng) * total
    running_total = 0.0
    for index in range(len(weights)):
        running_total += weights[index]
        if target < running_total:
            return index
    return -1


@helper
def shuffle(rng: Array, values: Array) -> None:
    """Put the numbers of a one-dimensional array in a random order, in place."""
    for last in range(len(values) - 1, 0, -1):
        other = below(rng, last + 1)
        values[last], values[other] = values[other], values[last]
