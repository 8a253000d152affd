"""Draws and seeds that are the same in every process and every Python, as only `random()` itself is."""

import hashlib
from bisect import bisect
from collections.abc import Iterable, Sequence
from itertools import accumulate
from random import Random
from typing import TypeVar

Choice = TypeVar("Choice")


def stable_hash(*parts: object) -> int:
    return int.from_bytes(hashlib.blake2b("/".join(map(str, parts)).encode(), digest_size=8).digest())


def seeded_rng(*parts: object) -> Random:
    return Random(stable_hash(*parts))


def pick(random: Random, choices: Sequence[Choice]) -> Choice:
    return choices[int(random.random() * len(choices))]


def pick_weighted(random: Random, choices: Sequence[Choice], weights: Sequence[float]) -> Choice:
    totals = list(accumulate(weights))
    return choices[bisect(totals, random.random() * totals[-1])]


def shuffled(random: Random, things: Iterable[Choice]) -> list[Choice]:
    draw = random.random
    return sorted(things, key=lambda _: draw())
