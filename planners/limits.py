"""The time and memory that one call to the planner may use."""

import math
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from numbers import Real
from typing import TypeVar

from ..core.errors import InputError

Thing = TypeVar("Thing")


class Exhausted(Exception):
    """A limit ran out. The message says which."""


@dataclass
class Limits:
    seconds: float | None = None
    megabytes: float = 4096
    work: float = math.inf
    """Of search, in units of a few nanoseconds. Unlike time, it runs out alike on every machine."""
    bytes_held: int = 0
    started: float = field(default_factory=time.perf_counter)

    def __post_init__(self) -> None:
        for name, limit in {
            "time": 1 if self.seconds is None else self.seconds,
            "memory": self.megabytes,
        }.items():
            if not (isinstance(limit, Real) and limit > 0):
                raise InputError(f"the {name} limit must be a number above 0, not {limit!r:.60}")

    @contextmanager
    def paused(self) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.started += time.perf_counter() - start

    def watch(self, things: Iterable[Thing]) -> Iterator[Thing]:
        """Pass the things on, minding the time."""
        source = iter(things)
        while chunk := list(islice(source, 2048)):
            self.check()
            yield from chunk

    def check(self, more_bytes: int = 0) -> None:
        """Count memory that is about to be taken, and stop if that or the time is too much."""
        if self.bytes_held + more_bytes > self.megabytes * 2**20:
            raise Exhausted(f"the memory limit of {self.megabytes:g} MB ran out")
        self.bytes_held += more_bytes
        if self.seconds and time.perf_counter() - self.started > self.seconds:
            raise Exhausted(f"the time limit of {self.seconds:g} s ran out")
