"""A run's folder: writing traces to it and reading them back, one at a time.

Times have a file of their own, so that the same episodes are the same bytes.
"""

import json
import sys
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from itertools import islice
from pathlib import Path
from threading import Lock
from typing import IO, Self

from pydantic import TypeAdapter

from ..core.errors import InputError, PathLike, reading
from ..scenarios.files import lines_of, parse_json
from .trace import FORMAT_VERSION, Trace

EPISODES, SECONDS = "episodes.jsonl", "seconds.log"
_TIMES = TypeAdapter(tuple[int, tuple[float, ...]])
"""A line of times: the trace's seed, and each step's seconds."""


class TraceWriter:
    """Each trace is in the file when `write` returns. Threads may share a writer; processes may not."""

    def __init__(self, folder: PathLike, *, append: bool = False) -> None:
        self.folder, self._lock = Path(folder).expanduser(), Lock()
        with ExitStack() as stack, reading(folder):
            self.folder.mkdir(parents=True, exist_ok=True)
            self._episodes = stack.enter_context((self.folder / EPISODES).open("a+b"))
            _claim(self._episodes)
            if self._episodes.tell() and not append:
                raise InputError("this folder already holds a run; choose another, or delete it")
            self._seconds = stack.enter_context((self.folder / SECONDS).open("a+b"))
            self.keep(sys.maxsize)
            self._files = stack.pop_all()

    def keep(self, count: int) -> None:
        """Cut the run down to its first traces, and in any case to whole ones."""
        self.count = _cut(self._episodes, count)
        self._seconds.write(b"[0, []]\n" * (self.count - _cut(self._seconds, self.count)))
        self._seconds.flush()

    def write(self, trace: Trace) -> None:
        with self._lock, reading(self.folder):
            lines = json.dumps([trace.seed, trace.seconds]), trace.to_json(self.folder)
            for file, line in zip((self._seconds, self._episodes), lines, strict=True):
                file.write(line.encode() + b"\n")
                file.flush()
            self.count += 1

    def close(self) -> None:
        self._files.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _claim(file: IO[bytes]) -> None:
    """The system lets go of the lock when its process dies."""
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError("another run is writing to this folder") from None


def _cut(file: IO[bytes], most: int) -> int:
    file.seek(0)
    count = size = 0
    for line in file:
        if count == most or not line.endswith(b"\n"):
            break
        count, size = count + (not line.isspace()), size + len(line)
    file.seek(size)
    file.truncate()
    return count


def read_traces(path: PathLike) -> Iterator[Trace]:
    """From a run's folder, or its `episodes.jsonl`."""
    path = Path(path).expanduser()
    file = path / EPISODES if path.is_dir() else path
    timed = file.name == EPISODES and file.with_name(SECONDS).is_file()
    times = lines_of(file.with_name(SECONDS)) if timed else iter(())
    count = 0
    for number, line in lines_of(file):
        try:
            value = parse_json(line.rstrip(), file, number)
        except InputError:
            if line.endswith("\n") or not count:
                raise
            warnings.warn(f"{file}:{number}: the last episode was cut off while it was written", stacklevel=2)
            break
        with reading(f"{file}:{number}"):
            if not isinstance(value, dict) or "outcome" not in value:
                raise InputError("this is not the trace of an episode")
            if value.get("version") != FORMAT_VERSION:
                raise InputError(
                    f"its format version is {value.get('version')!r}; this afield reads {FORMAT_VERSION}"
                )
            for _, timing in islice(times, 1):
                with suppress(ValueError):  # Where either file was edited, the time is unknown.
                    seed, seconds = _TIMES.validate_json(timing)
                    value["seconds"] = seconds if seed == value.get("seed") else ()
            trace = Trace.model_validate(value, context=file.parent)
        count += 1
        yield trace
    if not count:
        raise InputError(f"{file}: it holds no episodes")
