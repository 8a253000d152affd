"""Measures how long an agent's call has taken, for the time limit."""

from threading import Lock
from time import perf_counter

_ASYNC_CALLS: list["Stopwatch"] = []
"""The stopwatch of each call of an async agent that is under way in this process, the oldest first."""
_LOCK = Lock()


class Stopwatch:
    """Times one episode's calls of its agent, one call at a time.

    Hundreds of an async agent's calls can be under way together, and they may queue behind a semaphore, a
    busy server, or code that blocks the event loop. No episode should be lost for its place in that queue.
    So the time of an async call starts afresh whenever a call that began before it ends.
    """

    def __init__(self) -> None:
        self._began: float | None = None

    @property
    def seconds(self) -> float:
        """The time of the call that is under way, or 0 if there is none."""
        began = self._began
        return 0 if began is None else perf_counter() - began

    def start(self, is_async: bool) -> None:
        """Begin to time a call."""
        self._began = perf_counter()
        if is_async:
            with _LOCK:
                _ASYNC_CALLS.append(self)

    def stop(self) -> None:
        """Finish timing a call."""
        with _LOCK:
            if self in _ASYNC_CALLS:
                position = _ASYNC_CALLS.index(self)
                del _ASYNC_CALLS[position]
                now = perf_counter()
                for later in _ASYNC_CALLS[position:]:
                    later._began = now
            self._began = None
