"""Draws that use only `random()`, which alone is the same in every Python."""

from collections.abc import Iterable
from random import Random
from typing import TypeVar

Thing = TypeVar("Thing")


def shuffled(random: Random, things: Iterable[Thing]) -> list[Thing]:
    draw = random.random
    return sorted(things, key=lambda _: draw())
