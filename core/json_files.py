"""Reads JSON and JSON Lines, with errors that name the file and the line."""

import json
import lzma
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from .errors import InputError, PathLike, input_errors

_MAX_JSON_MEGABYTES = 64
MAX_JSON_BYTES = _MAX_JSON_MEGABYTES * 2**20
"""The limit on a JSON file, and on one line of a JSON Lines file."""


def parse_json(text: str, path: PathLike, first_line: int = 1) -> Any:
    """Return the value in `text`, which begins at `first_line` of the file. Raises `InputError` if bad."""
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise InputError(f"{path}:{line}:{error.colno}: not JSON: {error.msg}") from None
    except (RecursionError, ValueError):
        raise InputError(
            f"{path}:{first_line}: the JSON is nested too deeply, or a number is too long"
        ) from None


def lines_of(path: Path, max_length: int | None = MAX_JSON_BYTES) -> Iterator[tuple[int, str]]:
    """Yield the number and the text of each line that is not blank.

    A file whose name ends in .xz is unpacked as it is read.

    Raises `InputError` at a line of `max_length` characters, without reading the rest. None is no limit.
    """
    with input_errors(path), _opened(path) as file:
        number = 0
        while line := file.readline(max_length or -1):
            number += 1
            if len(line) == max_length:
                raise InputError(f"line {number} is longer than the limit of {_MAX_JSON_MEGABYTES} MB")
            if not line.isspace():
                yield number, line


@contextmanager
def _opened(path: Path) -> Iterator[TextIO]:
    open_file: Callable[..., TextIO] = lzma.open if path.suffix.lower() == ".xz" else open
    try:
        with open_file(path, "rt", encoding="utf-8-sig") as file:
            yield file
    except (lzma.LZMAError, EOFError):
        raise InputError("this is not a whole .xz file") from None
