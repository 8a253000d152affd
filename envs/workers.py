"""The threads of a vector environment, each of which works on its own part of the batch."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, TypeVar

Result = TypeVar("Result")


class Workers:
    """Runs a job once on each of `count` threads, of which the caller's own is the first.

    The other threads start when they are first needed, so a copy, a forked process and a closed `Workers`
    all start their own.
    """

    def __init__(self, count: int) -> None:
        self.count = count
        self._pool: ThreadPoolExecutor | None = None
        self._process = 0
        """The id of the process in which `_pool`'s threads run."""

    def run(self, job: Callable[[int], Result]) -> list[Result]:
        """Call `job` with each thread's number, and return the results. An error waits for every call."""
        if self.count == 1:
            return [job(0)]
        if self._pool is None or self._process != os.getpid():
            self._pool = ThreadPoolExecutor(self.count - 1, thread_name_prefix="afield")
            self._process = os.getpid()
        others = [self._pool.submit(job, number) for number in range(1, self.count)]
        try:
            return [job(0), *(other.result() for other in others)]
        except BaseException:
            wait(others)
            raise

    def close(self) -> None:
        """End the threads."""
        if self._pool and self._process == os.getpid():
            self._pool.shutdown()
        self._pool = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Workers, (self.count,)
