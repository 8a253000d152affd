"""Seeds and random draws that are the same in every process and every version of Python.

Python keeps `Random.random` the same across versions, but not `choice` or `shuffle`. So the functions here
draw only with `Random.random`.
"""

import hashlib
from bisect import bisect
from collections.abc import Iterable, Sequence
from itertools import accumulate
from random import Random
from typing import TypeVar

Choice = TypeVar("Choice")


def stable_hash(*parts: object) -> int:
    """Return a 64-bit hash of the parts' texts. Unlike `hash`, it is the same in every process."""
    text = "/".join(map(str, parts))
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest())


def seeded_rng(*parts: object) -> Random:
    """Return a random number generator whose draws depend only on the parts."""
    return Random(stable_hash(*parts))


def pick(rng: Random, choices: Sequence[Choice]) -> Choice:
    """Return one of the choices, each being equally likely."""
    return choices[int(rng.random() * len(choices))]


def pick_weighted(rng: Random, choices: Sequence[Choice], weights: Sequence[float]) -> Choice:
    """Return one of the choices, each being as likely as its share of the weights."""
    running_totals = list(accumulate(weights))
    return choices[bisect(running_totals, rng.random() * running_totals[-1])]


def shuffled(rng: Random, things: Iterable[Choice]) -> list[Choice]:
    """Return the things in a random order."""
    draw = rng.random
    return sorted(things, key=lambda _: draw())
