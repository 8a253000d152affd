"""The threads of a vector environment, each of which works on its own part of the batch."""

import os
import threading
import weakref
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any

Job = Callable[[int], None]


class Workers:
    """Runs a job once on each of `count` threads, of which the caller's own is the first.

    The other threads start when they are first needed, so a copy, a forked process and a closed `Workers`
    all start their own. They are fed by plain queues, since an executor's futures cost a step 3% of its time.
    """

    def __init__(self, count: int) -> None:
        self.count = count
        self._threads: list[_Worker] = []
        self._process = 0
        """The id of the process in which `_threads` run."""

    def run(self, job: Job) -> None:
        """Call `job` with each thread's number. An error is raised only once every call has ended."""
        if self.count == 1:
            job(0)
            return
        if self._process != os.getpid():
            self._start()
        errors: SimpleQueue[BaseException | None] = SimpleQueue()
        for thread in self._threads:
            thread.jobs.put((job, errors))
        try:
            job(0)
        finally:
            reports = [errors.get() for _ in self._threads]
        for error in reports:
            if error:
                raise error

    def close(self) -> None:
        """End the threads."""
        if self._process == os.getpid():
            for thread in self._threads:
                thread.stop()
                thread.join()
        self._process = 0

    def _start(self) -> None:
        self._threads = [_Worker(number) for number in range(1, self.count)]
        self._process = os.getpid()
        for thread in self._threads:
            weakref.finalize(self, thread.stop)  # For an environment that is dropped without `close`.
            thread.start()

    def __reduce__(self) -> tuple[Any, ...]:
        return Workers, (self.count,)


class _Worker(threading.Thread):
    """Takes jobs from a queue, each with another queue on which to put its error or None."""

    def __init__(self, number: int) -> None:
        super().__init__(name=f"afield_{number}", daemon=True)
        self._number = number
        self.jobs: SimpleQueue[tuple[Job, SimpleQueue[BaseException | None]] | None] = SimpleQueue()

    def run(self) -> None:
        for job, errors in iter(self.jobs.get, None):
            try:
                job(self._number)
            except BaseException as error:
                errors.put(error)
            else:
                del job  # While it waits, it must not keep the environment alive.
                errors.put(None)

    def stop(self) -> None:
        """Let the thread end once it has done its jobs."""
        self.jobs.put(None)
