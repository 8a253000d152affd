"""What runs in a worker process or a Ray task."""

import faulthandler
import os
import pickle
import signal
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, as_completed
from functools import lru_cache
from threading import Thread

import cloudpickle
import psutil

from ...core.errors import InputError
from ...core.world_transfer import pickle_worlds, register_pickled
from .runner import EpisodeRunner, Job, Tries, settle

Lane = Callable[[list[Job]], Iterable[tuple[int, Tries]]]
"""A function that plays a batch of jobs, and yields each job's position and tries as the job ends."""
_HEARTBEAT_SECONDS = 0.2
_GRACE_SECONDS = 30


def parcel_of(runner: EpisodeRunner) -> bytes:
    """Return the parcel that another process needs to play: `sys.path`, the worlds and the runner, pickled.

    The runner is a pickle inside the pickle, since it can be read only once the path and worlds are set up.

    Raises:
        InputError: If the agent cannot be pickled.
    """
    try:
        return pickle.dumps((sys.path, pickle_worlds(), cloudpickle.dumps(runner)))
    except Exception as error:
        raise InputError(
            f"cannot send the agent to another process ({error}); give it as 'module:name', or use threads"
        ) from error


@lru_cache(maxsize=1)
def _unpacked(parcel: bytes) -> EpisodeRunner:
    """Take on a parcel's `sys.path` and worlds in this process, and return its runner."""
    path, worlds, pickled = pickle.loads(parcel)
    sys.path += [folder for folder in path if folder not in sys.path]
    register_pickled(worlds)
    runner: EpisodeRunner = pickle.loads(pickled)
    return runner


def play_batch(parcel: bytes, jobs: bytes) -> Iterator[tuple[int, Tries]]:
    """Play each job in a thread, and yield its position and tries as it ends.

    If a job raises, its error is raised only after all the other jobs have ended.
    """
    runner = _unpacked(parcel)
    batch: list[Job] = pickle.loads(jobs)
    if len(batch) == 1:
        yield 0, runner.play(batch[0])
        return
    positions = {Future[Tries](): position for position in range(len(batch))}
    for future, job in zip(positions, batch, strict=True):
        Thread(target=settle, args=(future, runner.play, job), daemon=True).start()
    for future in as_completed(positions):
        if future.exception() is None:
            yield positions[future], future.result()
    for future in positions:
        future.result()


class _State:
    """What a worker process keeps from one call to the next."""

    parcel: bytes = b""
    playing: Iterator[tuple[int, Tries]] = iter(())


_STATE = _State()


def begin(parcel: bytes, parent_id: int, timeout: float | None) -> None:
    """Set up a worker process."""
    _STATE.parcel = parcel
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which ends its workers.
    os.dup2(2, 1)  # Send what an agent prints to stderr, since stdout is for results.
    Thread(target=_watch, args=(parent_id, timeout), daemon=True).start()


def next_finished(new_jobs: bytes | None) -> tuple[int, Tries]:
    """Start any new batch, and wait for the next of its jobs to end."""
    if new_jobs is not None:
        _STATE.playing = play_batch(_STATE.parcel, new_jobs)
    try:
        return next(_STATE.playing)
    finally:
        sys.stdout.flush()


def _watch(parent_id: int, timeout: float | None) -> None:
    """End this process when its parent is killed, or when it hangs in code that holds the GIL."""
    try:
        parent = psutil.Process(parent_id)
        while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
            if timeout:  # The timer needs no GIL. It ends the process if this loop stops resetting it.
                faulthandler.dump_traceback_later(timeout + _GRACE_SECONDS, exit=True, file=2)
            time.sleep(_HEARTBEAT_SECONDS)
    finally:
        os._exit(0)
