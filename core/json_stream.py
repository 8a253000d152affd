"""Reads the items of a JSON list one at a time, from a file that is too large to read whole."""

import json
import re
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any, TextIO

from .errors import MEGABYTE, InputError, input_errors

MAX_ITEM_LENGTH = 4 * MEGABYTE
_SPACE = re.compile(r"[ \t\r\n]*")
_DECODER = json.JSONDecoder()


def items_of(path: Path) -> Iterator[Any]:
    """Yield each item of the list in a file. Raises `InputError` where the file stops being such a list."""
    with input_errors(path), path.open(encoding="utf-8-sig") as file:
        reader = _Reader(file)
        if not reader.skip("["):
            raise InputError("expected a JSON list, which starts with [")
        is_closed = reader.skip("]")
        numbers = count(1)
        while not is_closed:
            number = next(numbers)
            yield reader.item(number)
            is_closed = reader.skip("]")
            if not is_closed and not reader.skip(","):
                raise InputError(f"not JSON: expected , or ] after item {number}")
        if reader.peek():
            raise InputError("not JSON: there is more after the list")


class _Reader:
    """A position in a text file, with at least `MAX_ITEM_LENGTH` of what follows it in memory."""

    def __init__(self, file: TextIO) -> None:
        self._file = file
        self._text = ""
        self._position = 0
        self._has_read_all = False

    def peek(self) -> str:
        """Move past any space, and return the next character, or "" at the end of the file."""
        while True:
            space = _SPACE.match(self._text, self._position)
            assert space, "The pattern matches anywhere."
            self._position = space.end()
            if self._has_read_all or len(self._text) - self._position > MAX_ITEM_LENGTH:
                return self._text[self._position : self._position + 1]
            more = self._file.read(2 * MAX_ITEM_LENGTH)
            self._has_read_all = not more
            self._text = self._text[self._position :] + more
            self._position = 0

    def skip(self, character: str) -> bool:
        """Move past a character if it is next, and say whether it was."""
        if self.peek() != character:
            return False
        self._position += 1
        return True

    def item(self, number: int) -> Any:
        """Read the next value. `number` is for the message if that fails."""
        self.peek()
        try:
            value, self._position = _DECODER.raw_decode(self._text, self._position)
        except (ValueError, RecursionError):
            limit = MAX_ITEM_LENGTH // MEGABYTE
            raise InputError(f"item {number} is not JSON, or is cut short, or is over {limit} MB") from None
        return value
