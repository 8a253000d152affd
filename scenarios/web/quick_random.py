"""A random number generator that costs nothing to seed, for a part of a scenario that makes a few draws."""

from random import Random

# Knuth's linear congruential generator for MMIX.
_MULTIPLIER = 6364136223846793005
_INCREMENT = 1442695040888963407
_MASK = 2**64 - 1
_FLOAT_STEP = 2.0**-53


class QuickRandom(Random):
    """A `Random` of which only `random` may be called, as core/rng.py does. Its seed should be random."""

    def __init__(self, seed: int) -> None:
        self._state = seed

    def random(self) -> float:
        """Draw a number that is at least 0 and less than 1."""
        self._state = state = (self._state * _MULTIPLIER + _INCREMENT) & _MASK
        return (state >> 11) * _FLOAT_STEP
