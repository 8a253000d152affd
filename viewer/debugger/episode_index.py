"""Finds any episode of a run by its number, in little memory, and follows the run as it grows."""

import zlib
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from ...core.errors import InputError, input_errors
from ...core.json_files import parse_json
from ...envs.scenario import Scenario
from ...evaluation.traces.folder import episodes_file, trace_from
from ...evaluation.traces.trace import Trace


class _Line(NamedTuple):
    """A line of the file that is not blank."""

    number: int
    """Counted from 1, for messages."""
    offset: int


class EpisodeIndex:
    """Where each trace is in a run's file. It only reads, so the run may go on meanwhile.

    Args:
        run: A run's folder, or a file of traces.

    Raises:
        InputError: If there is no such file, or it is compressed.
    """

    def __init__(self, run: Path) -> None:
        self.file = episodes_file(run)
        if self.file.suffix.lower() == ".xz":
            raise InputError(f"{self.file}: a compressed run cannot be read in parts; unpack it first")
        self._lines: list[_Line] = []
        self._lines_read = 0
        self._bytes_read = 0
        self._last_line_checksum = 0
        self.read_on()

    def __len__(self) -> int:
        return len(self._lines)

    def read_on(self) -> None:
        """Take in the episodes that have been written since the last call."""
        with input_errors(self.file), self.file.open("rb") as file:
            file.seek(self._bytes_read)
            for line in file:
                if not line.endswith(b"\n") and not self._is_json(line):
                    break  # It is still being written, or was cut off.
                if not line.isspace():
                    self._lines.append(_Line(self._lines_read + 1, self._bytes_read))
                    self._last_line_checksum = zlib.crc32(line.rstrip())
                self._lines_read += line.count(b"\n")
                self._bytes_read += len(line)

    def is_stale(self) -> bool:
        """Return whether the file has done other than grow, as when the run is deleted and played again."""
        if not self._lines:
            return False
        with input_errors(self.file), self.file.open("rb") as file:
            return zlib.crc32(_text_at(file, self._lines[-1])) != self._last_line_checksum

    def trace(self, number: int) -> Trace:
        """Return an episode, counted from 0. Raises `InputError` if there is none, or its line is bad."""
        return trace_from(self._value(number), self._place(number), self.file.parent)

    def outline(self, number: int) -> Trace:
        """Return `trace`, but much sooner: its scenario may have only the fields that all worlds share.

        That is enough to list the episode, but not to replay it or to tell its scenario's id.
        """
        value = self._value(number)
        try:
            shared = {
                name: value["scenario"][name] for name in Scenario.model_fields.keys() & value["scenario"]
            }
            return Trace.model_validate(value | {"scenario": Scenario.model_validate(shared)})
        except (KeyError, TypeError, ValueError):  # A world's own defaults are needed, or the line is bad.
            return self.trace(number)

    def _value(self, number: int) -> Any:
        if not 0 <= number < len(self):
            raise InputError(f"there is no episode {number}: the run has {len(self):,}, counted from 0")
        line = self._lines[number]
        with input_errors(self._place(number)), self.file.open("rb") as file:
            text = _text_at(file, line).decode("utf-8-sig")
        return parse_json(text, self.file, line.number)

    def _place(self, number: int) -> str:
        return f"{self.file}:{self._lines[number].number}"

    def _is_json(self, line: bytes) -> bool:
        try:
            parse_json(line.decode("utf-8-sig", errors="replace"), self.file)
        except InputError:
            return False
        return True


def _text_at(file: BinaryIO, line: _Line) -> bytes:
    file.seek(line.offset)
    return file.readline().rstrip()
