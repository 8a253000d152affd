"""The parent's side of a worker process."""

import os
import pickle
from collections.abc import Iterator
from concurrent.futures import CancelledError
from threading import Lock
from typing import Any

import loky
from loky.process_executor import TerminatedWorkerError

from . import worker
from .runner import TIMEOUT, EpisodeRunner, Job, Tries

_ENVIRONMENT = {
    "PYTHONSAFEPATH": "1",  # Or the working folder's modules could hide the standard ones.
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e18",  # Or loky would restart a worker whose agent loads a model.
}


class Process:
    """A lane that plays in a process of its own, so that a crash costs only the episode that caused it.

    Call it with a batch of jobs, and it yields each job's position and tries. It uses loky, whose workers,
    unlike the standard library's, never run the caller's script again.
    """

    def __init__(self, runner: EpisodeRunner) -> None:
        self._runner, self._parcel = runner, worker.parcel_of(runner)
        self._executor: Any = None
        self._closed = False
        self._lock = Lock()

    def __call__(self, batch: list[Job]) -> Iterator[tuple[int, Tries]]:
        unfinished = dict(enumerate(batch))
        executor = self._started()
        has_timed_out = False
        try:
            while unfinished:
                new_jobs = pickle.dumps(batch) if len(unfinished) == len(batch) else None
                position, tries = executor.submit(worker.next_finished, new_jobs).result()
                del unfinished[position]
                has_timed_out |= tries[-1].error.startswith(TIMEOUT)
                yield position, tries
        except TerminatedWorkerError:
            self._stop()
            yield from self._after_crash(unfinished, was_alone=len(batch) == 1)
        if has_timed_out:  # The timed-out agent's thread still runs, and ends only with its process.
            self._stop()

    def close(self) -> None:
        """End the process, whatever it is doing."""
        self._closed = True
        self._stop()

    def _after_crash(self, unfinished: dict[int, Job], was_alone: bool) -> Iterator[tuple[int, Tries]]:
        """Yield tries for the jobs that a crash left unfinished. A job that crashed alone gets an error."""
        for position, job in unfinished.items():
            if was_alone and not self._closed:
                yield position, self._runner.crashed(job)
            else:  # Play each job alone, to find which one crashed.
                for _, tries in self([job]):
                    yield position, tries

    def _started(self) -> Any:
        """Return the executor, starting its process if none is running."""
        with self._lock:
            if self._closed:
                raise CancelledError
            if self._executor is None:
                self._executor = loky.ProcessPoolExecutor(
                    max_workers=1,
                    initializer=worker.begin,
                    initargs=(self._parcel, os.getpid(), self._runner.timeout),
                    env=_ENVIRONMENT,
                )
            return self._executor

    def _stop(self) -> None:
        with self._lock:
            executor, self._executor = self._executor, None
        if executor:
            executor.shutdown(kill_workers=True)
