"""Adds traces to a run's folder, so that a stopped run never keeps half a trace."""

import json
import os
import sys
from contextlib import ExitStack, suppress
from io import FileIO
from pathlib import Path
from threading import Lock
from typing import Self

from ...core.errors import InputError, PathLike, input_errors, path_of
from ...core.interrupts import uninterrupted
from ...core.json_files import lines_of
from ...scenarios.files import EPISODES
from .configuration import read_configuration, refuse_foreign_configuration
from .folder import SECONDS, StepTimes
from .trace import Trace, json_of


class TraceWriter:
    """Adds traces to a run's folder. Threads may share a writer; processes may not.

    Args:
        folder: It is made if it is absent.
        append: Whether the folder may hold traces already.

    Attributes:
        folder: The folder's absolute path.
        count: How many traces it holds.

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
            _lock_for_this_process(self._episodes)
            if self._episodes.tell() and not append:
                raise InputError("this folder already holds a run; choose another, or delete it")
            self._seconds = stack.enter_context(FileIO(self.folder / SECONDS, "a"))
            self.count = _keep_whole_lines(self._episodes)
            if self.count:
                _keep_whole_lines(self._seconds)
            else:
                self._seconds.truncate(0)
            self._files = stack.pop_all()

    def keep(self, count: int) -> None:
        """Cut the run down to its first `count` traces."""
        self.count = _keep_whole_lines(self._episodes, count)

    def write(self, *traces: Trace) -> None:
        """Add all of these traces or, if the disk is full, none of them.

        Raises:
            InputError: If they cannot be written.
        """
        with uninterrupted(), self._lock, input_errors(self.folder):
            times = [StepTimes.of(trace).model_dump_json() for trace in traces]
            episodes = [json_of(trace, self.folder) for trace in traces]
            sizes_before = {file: file.seek(0, os.SEEK_END) for file in (self._seconds, self._episodes)}
            try:
                _append_lines(self._seconds, times)
                _append_lines(self._episodes, episodes)
            except OSError as error:
                for file, size in sizes_before.items():
                    file.truncate(size)
                kept = f"The {self.count} episodes that were written before are kept"
                raise InputError(f"cannot write: {error.strerror}. {kept}") from error
            self.count += len(traces)

    def close(self) -> None:
        """Close the files, and let another process write to the folder."""
        self._files.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _append_lines(file: FileIO, lines: list[str]) -> None:
    unwritten = "".join(f"{line}\n" for line in lines).encode()
    while unwritten:  # An unbuffered file may take only a part.
        written = file.write(unwritten)
        unwritten = unwritten[written:]


def _refuse_anothers_files(folder: Path, *, resumes: bool) -> None:
    """Raise `InputError` if writing here would harm other files. Call it before changing any file."""
    if resumes:
        refuse_foreign_configuration(folder)
    configuration = read_configuration(folder)
    if configuration and configuration.get("command") == "lifelong":
        raise InputError(f"{folder}: this folder already holds a run, which `lifelong` began; choose another")
    has_episodes = _begins_as_ours(folder / EPISODES, '{"version":1,"env_id":', '"env_id":')
    if not has_episodes:  # Only then is `seconds.log` emptied. Otherwise lines are just added to it.
        _begins_as_ours(folder / SECONDS, '{"version":1,"scenario":', '"seconds":')


def _begins_as_ours(path: Path, opening: str, field: str) -> bool:
    """Check that afield wrote the file's first line, and return whether that line is there and whole.

    afield's line starts with `opening`, or with a part of it if the line was cut off. A line that another
    tool has saved again is recognised by having both `field` and "seed".

    Raises:
        InputError: If that line is not one that afield wrote.
    """
    if not path.is_file():
        return False
    for _, line in lines_of(path, max_length=None):
        text = "".join(line.split())
        if opening.startswith(text[: len(opening)]) or (field in text and '"seed":' in text):
            return line.endswith("\n") or _is_json(line)
        raise InputError(
            f"{path}: afield did not write this file, and would change it; choose another folder"
        )
    return False


def _lock_for_this_process(file: FileIO) -> None:
    """Lock a file against other runs, except on Windows. The system frees the lock when the process dies."""
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError("another run is writing to this folder") from None


def _keep_whole_lines(file: FileIO, max_lines: int | None = None) -> int:
    """Truncate a file to its whole lines, at most `max_lines` of them. Return how many are not blank.

    The last line is not whole if the process was killed while writing it.
    """
    count = 0
    size = 0
    ends_in_newline = True
    with Path(str(file.name)).open(encoding="utf-8", newline="") as lines:
        for line in lines:
            text = line.removeprefix("\N{BYTE ORDER MARK}")
            is_whole = text.endswith(("\n", "\r")) or _is_json(text)
            if count == max_lines or not is_whole:
                break
            if not text.isspace():
                count += 1
            size += len(line.encode())
            ends_in_newline = line.endswith("\n")
    file.truncate(size)
    if not ends_in_newline:  # An editor may leave the last line without its end.
        file.write(b"\n")
    return count


def _is_json(text: str) -> bool:
    with suppress(ValueError, RecursionError):
        json.loads(text)
        return True
    return False
