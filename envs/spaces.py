"""A Gymnasium space for any string, which also survives `AsyncVectorEnv`'s shared memory."""

import copy
import multiprocessing
import string
from collections.abc import Sequence
from functools import cache
from typing import Any, Self

from gymnasium.spaces import Text
from gymnasium.vector.utils import create_shared_memory, read_from_shared_memory, write_to_shared_memory

_MAX_BYTES_PER_LETTER = 4  # In UTF-8.


class AnyText(Text):
    """A space that contains every string.

    Its character set is used only for sampling, since a set of all of Unicode would take 193 MB.
    """

    def contains(self, x: Any) -> bool:
        """Return whether `x` is a string, of any length and letters."""
        return isinstance(x, str)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        twin = copy.copy(self)  # The character tables never change, and dwarf the rest of an environment.
        twin._np_random = copy.deepcopy(self._np_random, memo)
        return twin

    def __repr__(self) -> str:
        return f"AnyText({self.max_length})"


def any_text(max_length: int) -> AnyText:
    """Return a new space. `max_length` bounds only its samples, and its room in shared memory."""
    return copy.deepcopy(_prototype(max_length))


@cache
def _prototype(max_length: int) -> AnyText:
    """Making a `Text` space is slow, so each size is made once and then copied."""
    return AnyText(max_length, min_length=0, charset=string.printable)


class _LiveStrings(Sequence[str]):
    """The strings in shared memory, decoded whenever they are read.

    Gymnasium calls `read_from_shared_memory` only once, and expects the result to show later writes.
    """

    def __init__(self, buffers: list[Any]) -> None:
        self._buffers = buffers

    def __len__(self) -> int:
        return len(self._buffers)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return tuple(self)[index]
        length, data = self._buffers[index]
        return data[: length.value].decode()

    def __deepcopy__(self, memo: dict[int, Any]) -> tuple[str, ...]:
        return tuple(self)


@create_shared_memory.register(AnyText)
def _create(space: AnyText, n: int = 1, ctx: Any = multiprocessing) -> Any:
    """For each of `n` slots, a string's length in bytes and room for the bytes."""
    room = _MAX_BYTES_PER_LETTER * space.max_length
    return [(ctx.RawValue("i"), ctx.RawArray("c", room)) for _ in range(n)]


@read_from_shared_memory.register(AnyText)
def _read(space: AnyText, shared_memory: Any, n: int = 1) -> Any:
    return _LiveStrings(shared_memory)


@write_to_shared_memory.register(AnyText)
def _write(space: AnyText, index: int, value: str, shared_memory: Any) -> None:
    length, data = shared_memory[index]
    encoded = value.encode()
    data[: len(encoded)] = encoded
    length.value = len(encoded)
