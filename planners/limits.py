"""The time, memory and work that one call to the planner may use."""

import gc
import math
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from itertools import islice
from numbers import Real
from typing import TypeVar

from ..core.errors import InputError

Item = TypeVar("Item")

_BYTES_PER_MEGABYTE = 2**20
_ITEMS_BETWEEN_CHECKS = 2048


class LimitReached(Exception):
    """A limit ran out. The message says which."""


@dataclass
class Limits:
    """One call's limits, and how much of them it has used. The clock starts when the object is made."""

    seconds: float | None = None
    megabytes: float = 4096
    work: float = math.inf
    """How much searching is allowed, in units of a few nanoseconds each.

    Searches count their own work, so unlike a time limit this runs out at the same point on every machine.
    """
    bytes_held: int = 0
    started: float = field(default_factory=time.perf_counter)

    def __post_init__(self) -> None:
        if self.seconds is not None:
            _check_positive(self.seconds, "time")
        _check_positive(self.megabytes, "memory")

    def check(self, more_bytes: int = 0) -> None:
        """Count memory that is about to be taken. Raises `LimitReached` if memory or time has run out."""
        if self.bytes_held + more_bytes > self.megabytes * _BYTES_PER_MEGABYTE:
            raise LimitReached(f"the memory limit of {self.megabytes:g} MB ran out")
        self.bytes_held += more_bytes
        if self.seconds and time.perf_counter() - self.started > self.seconds:
            raise LimitReached(f"the time limit of {self.seconds:g} s ran out")

    def release(self, freed_bytes: int) -> None:
        """Stop counting memory that is no longer held."""
        self.bytes_held -= freed_bytes

    def watch(self, items: Iterable[Item]) -> Iterator[Item]:
        """Yield the items, and check the limits every so many of them."""
        remaining = iter(items)
        while chunk := list(islice(remaining, _ITEMS_BETWEEN_CHECKS)):
            self.check()
            yield from chunk

    @contextmanager
    def in_force(self) -> Iterator[None]:
        """Have `watched` check these limits, and collect no garbage, for the length of a `with` block.

        Reading and grounding make millions of small objects and no cycles. Looking for cycles among them
        would take a third of the time, in pauses that no limit can interrupt.
        """
        token = _IN_FORCE.set(self)
        was_collecting = gc.isenabled()
        gc.disable()
        try:
            yield
        finally:
            _IN_FORCE.reset(token)
            if was_collecting:
                gc.enable()

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Stop the clock for the length of a `with` block."""
        pause_started = time.perf_counter()
        yield
        self.started += time.perf_counter() - pause_started


_IN_FORCE: ContextVar[Limits | None] = ContextVar("limits", default=None)


def watched(items: Iterable[Item]) -> Iterable[Item]:
    """`Limits.watch` for the parser, whose results are cached and so cannot take limits as an argument."""
    limits = _IN_FORCE.get()
    return limits.watch(items) if limits else items


def _check_positive(limit: float, name: str) -> None:
    if not (isinstance(limit, Real) and limit > 0):
        raise InputError(f"the {name} limit must be a number above 0, not {limit!r:.60}")
