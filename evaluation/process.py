"""The parent's side of a worker process."""

import pickle
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import suppress
from threading import Lock

import cloudpickle  # type: ignore[import-untyped]

from ..core.errors import InputError
from ..core.registry import WORLDS
from .episodes import Job, Player
from .trace import Trace


def parcel_of(player: Player) -> bytes:
    """What another process needs. The player is pickled apart, since reading it needs the path."""
    try:
        return pickle.dumps((sys.path, list(WORLDS.values()), cloudpickle.dumps(player)))
    except Exception as error:
        raise InputError(
            f"cannot send the agent to another process ({error}); give it as 'module:name', or use threads"
        ) from error


class Process:
    """A worker. Unlike the standard pools', it never runs the caller's script again, it ends when its
    parent is killed, and its own death costs only the jobs that it had."""

    def __init__(self, player: Player) -> None:
        self._player, self._parcel = player, parcel_of(player)
        self._child: subprocess.Popen[bytes] | None = None
        self._closed, self._lock = False, Lock()

    def __call__(self, batch: list[Job]) -> Iterator[tuple[int, list[Trace]]]:
        child, left = self._started(), dict(enumerate(batch))
        assert child.stdin and child.stdout
        while left:
            try:
                if len(left) == len(batch):
                    child.stdin.write(pickle.dumps((self._parcel, pickle.dumps(batch))))
                    child.stdin.flush()
                reply: tuple[int, list[Trace]] | BaseException = pickle.load(child.stdout)
            except (EOFError, OSError, pickle.UnpicklingError):
                yield from self._after_crash(left, child.wait(), alone=len(batch) == 1)
                return
            if isinstance(reply, BaseException):
                raise reply
            del left[reply[0]]
            yield reply

    def _after_crash(self, left: dict[int, Job], code: int, alone: bool) -> Iterator[tuple[int, list[Trace]]]:
        self._stop()
        for position, job in left.items():
            if alone and not self._closed:
                yield position, self._player.lost(job, f"Crash: the agent's process ended with status {code}")
            else:  # Find the one that did it.
                yield from ((position, tries) for _, tries in self([job]))

    def _started(self) -> subprocess.Popen[bytes]:
        with self._lock:
            if self._closed:
                raise CancelledError
            if self._child is None:
                # -P keeps the working folder's modules from hiding the standard ones.
                start = (
                    f"import sys; sys.path[:] = {sys.path!a}; from {__package__}.worker import serve; serve()"
                )
                self._child = subprocess.Popen(
                    [sys.executable, "-P", "-c", start],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    start_new_session=True,  # Ctrl-C is for the parent, which ends its workers.
                )
            return self._child

    def _stop(self) -> None:
        with self._lock:
            child, self._child = self._child, None
        if child:
            with suppress(BrokenPipeError), child:
                child.kill()

    def close(self) -> None:
        self._closed = True
        self._stop()
