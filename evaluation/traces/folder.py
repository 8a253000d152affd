"""A run's folder: writing traces to it and reading them back, one at a time.

Times have a file of their own, so that the same episodes are the same bytes.
"""

import json
import os
import signal
import sys
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from io import FileIO
from pathlib import Path
from threading import Lock, current_thread, main_thread
from typing import Self

from pydantic import BaseModel, FiniteFloat

from ...core.errors import InputError, PathLike, check_version, input_errors, path_of, printable
from ...core.models import FailsFast, Version1
from ...scenarios.files import EPISODES, lines_of, parse_json
from .configuration import read_configuration, refuse_foreign_configuration
from .trace import FORMAT_VERSION, Trace, json_of

SECONDS = "seconds.log"


class _Times(FailsFast, BaseModel):
    version: Version1
    scenario: str
    seed: int
    seconds: tuple[FiniteFloat, ...]


class TraceWriter:
    """Adds traces to a run's folder. Threads may share a writer; processes may not.

    Raises:
        InputError: If the folder holds a user's own files of the same names, if another process is
            writing to it, or if it holds a run and `append` is not set.
    """

    def __init__(self, folder: PathLike, *, append: bool = False) -> None:
        self.folder = path_of(folder).absolute()  # An agent may change the working folder.
        self._lock = Lock()
        _refuse_anothers_files(self.folder, resumes=append)
        with ExitStack() as stack, input_errors(folder):
            if self.folder.is_file() or self.folder.suffix.lower() == ".jsonl":
                raise InputError(f"a run is a folder, which will hold {EPISODES}; do not name a file")
            self.folder.mkdir(parents=True, exist_ok=True)
            self._episodes = stack.enter_context(FileIO(self.folder / EPISODES, "a"))
            _claim(self._episodes)
            if self._episodes.tell() and not append:
                raise InputError("this folder already holds a run; choose another, or delete it")
            self._seconds = stack.enter_context(FileIO(self.folder / SECONDS, "a"))
            self.count = _cut(self._episodes, sys.maxsize)
            _cut(self._seconds, sys.maxsize if self.count else 0)
            self._files = stack.pop_all()

    def keep(self, count: int) -> None:
        """Cut the run down to its first traces."""
        self.count = _cut(self._episodes, count)

    def write(self, *traces: Trace) -> None:
        """They are all in the file when it returns or, if the disk is full, none of them is."""
        with uninterrupted(), self._lock, input_errors(self.folder):
            lines = {
                self._seconds: [
                    _Times(
                        version=1, scenario=trace.scenario.id, seed=trace.seed, seconds=trace.seconds
                    ).model_dump_json()
                    for trace in traces
                ],
                self._episodes: [json_of(trace, self.folder) for trace in traces],
            }
            ends = {file: file.seek(0, os.SEEK_END) for file in lines}
            try:
                for file, texts in lines.items():
                    left = "".join(f"{text}\n" for text in texts).encode()
                    while left:
                        left = left[file.write(left) :]
            except OSError as error:
                for file, end in ends.items():
                    file.truncate(end)
                kept = f"The {self.count} episodes that were written before are kept"
                raise InputError(f"cannot write: {error.strerror}. {kept}") from error
            self.count += len(traces)

    def close(self) -> None:
        self._files.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _refuse_anothers_files(folder: Path, *, resumes: bool) -> None:
    """Look before anything is made or cut."""
    if resumes:
        refuse_foreign_configuration(folder)
    configuration = read_configuration(folder)
    if configuration and configuration.get("command") == "lifelong":
        raise InputError(f"{folder}: this folder already holds a run, which `lifelong` began; choose another")
    has_episodes = _begins_as_ours(folder / EPISODES, '{"version":1,"env_id":', '"env_id":')
    if not has_episodes:  # Beside episodes it is only added to.
        _begins_as_ours(folder / SECONDS, '{"version":1,"scenario":', '"seconds":')


def _begins_as_ours(path: Path, opening: str, field: str) -> bool:
    """Return whether the file has a first line. It may have been cut off, or saved again with other spacing.

    Raises:
        InputError: If that line is not one that afield wrote.
    """
    if not path.is_file():
        return False
    for _, line in lines_of(path, most_characters=None):
        text = "".join(line.split())
        if opening.startswith(text[: len(opening)]) or (field in text and '"seed":' in text):
            return line.endswith("\n") or _is_json(line)
        raise InputError(
            f"{path}: afield did not write this file, and would change it; choose another folder"
        )
    return False


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Ctrl-C takes effect only when the block is done."""
    if current_thread() is not main_thread() or signal.getsignal(signal.SIGINT) != signal.default_int_handler:
        yield
        return
    pressed: list[int] = []
    signal.signal(signal.SIGINT, lambda number, _: pressed.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    if pressed:
        raise KeyboardInterrupt


def _claim(file: FileIO) -> None:
    """The system lets go of the lock when its process dies."""
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError("another run is writing to this folder") from None


def _cut(file: FileIO, most: int) -> int:
    """Keep so many lines at most, and not one that a kill cut off. Return how many there are."""
    count = size = 0
    ended = True
    with Path(str(file.name)).open(encoding="utf-8", newline="") as lines:
        for line in lines:
            text = line.removeprefix("\ufeff")
            if count == most or not (text.endswith(("\n", "\r")) or _is_json(text)):
                break
            count, size, ended = count + (not text.isspace()), size + len(line.encode()), line[-1] == "\n"
    file.truncate(size)
    if not ended:  # An editor may leave the last line without its end.
        file.write(b"\n")
    return count


def _is_json(text: str) -> bool:
    with suppress(ValueError, RecursionError):
        json.loads(text)
        return True
    return False


def read_traces(path: PathLike) -> Iterator[Trace]:
    """From a run's folder, or its `episodes.jsonl`."""
    file = _file_of(path_of(path))
    times = _times_in(file.with_name(SECONDS)) if file.name == EPISODES else iter(())
    count = 0
    # An agent's notes may hold pictures, so a trace has no limit of length.
    for number, line in lines_of(file, most_characters=None):
        try:
            value = parse_json(line.rstrip(), file, number)
        except InputError:
            if line.endswith("\n") or not count:
                raise
            place = printable(f"{file}:{number}")
            warnings.warn(f"{place}: the last episode was cut off, and is left out", stacklevel=2)
            break
        with input_errors(f"{file}:{number}"):
            if not isinstance(value, dict) or not value.keys() & {"outcome", "env_id"}:
                raise InputError("this is not the trace of an episode")
            check_version(value.get("version"), FORMAT_VERSION)
            trace = Trace.model_validate(value, context=file.parent)
        count += 1
        yield _timed(trace, times)
    if not count:
        raise InputError(f"{file}: it holds no episodes")


def _file_of(path: Path) -> Path:
    with input_errors(path):
        if not path.is_dir():
            if path.suffix.lower() in (".csv", ".html", ".json", ".log"):
                raise InputError(f"expected a run's folder, or its {EPISODES}")
            return path
        if not (path / EPISODES).exists() and (inner := sorted(path.glob(f"*/{EPISODES}"))):
            raise InputError(f"this is not a run, but it holds runs, such as {inner[0].parent}")
    return path / EPISODES


def _times_in(file: Path) -> Iterator[_Times]:
    """The episodes stand without their times."""
    for number, line in lines_of(file, most_characters=None) if file.is_file() else ():
        try:
            with input_errors(f"{file}:{number}"):
                found = _Times.model_validate_json(line)
        except InputError as error:
            if line.endswith("\n"):  # Otherwise it was cut off before its episode was written.
                warnings.warn(f"{error}; times are unknown from there on", stacklevel=2)
            return
        yield found


def _timed(trace: Trace, times: Iterator[_Times]) -> Trace:
    """The times of episodes that were deleted are passed over."""
    for found in times:
        if (found.seed, found.scenario) == (trace.seed, trace.scenario.id):
            return trace.model_copy(update={"seconds": found.seconds})
    return trace
