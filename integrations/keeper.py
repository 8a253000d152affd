"""Adds a server's traces to a run's folder. A disk that is full for a while loses none."""

import sys
from collections import deque

from ..core.errors import InputError, PathLike
from ..evaluation.folder import TraceWriter, read_traces
from ..evaluation.trace import Trace


class Keeper:
    def __init__(self, folder: PathLike, agent: str) -> None:
        """Servers are started again and again, so a run of the same agent is added to."""
        self._writer, self._waiting = TraceWriter(folder, append=True), deque[Trace]()
        try:
            if self._writer.count and (other := next(read_traces(folder)).agent.name) != agent:
                raise InputError(f"{folder}: this folder holds a run of {other!r}; choose another")
        except InputError:
            self._writer.close()
            raise

    def add(self, trace: Trace) -> None:
        was_writing = not self._waiting
        self._waiting.append(trace)
        try:
            self._catch_up()
        except InputError as error:
            if was_writing:
                print(f"warning: {error}. Traces wait in memory: make room before stopping.", file=sys.stderr)

    def close(self) -> None:
        with self._writer:
            try:
                self._catch_up()
            except InputError as error:
                kept, lost = self._writer.count, len(self._waiting)
                raise InputError(f"{error}. Traces written: {kept}; lost: {lost}") from error

    def _catch_up(self) -> None:
        while self._waiting:
            self._writer.write(self._waiting[0])
            self._waiting.popleft()
