"""Tables on disk that open at once whatever their size, and that processes share through the page cache."""

import json
from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar, overload
from uuid import uuid4

import numpy as np

from ...core.errors import InputError
from ...core.jit import Array

T = TypeVar("T")
_CACHED_RECORDS = 4096


def save_array(path: Path, values: Array) -> None:
    """Write an array to `path` with the ending `.npy`. The file appears only once it is whole."""
    partial = path.with_name(f".{uuid4().hex}.npy")
    np.save(partial, values)
    partial.replace(path.with_suffix(".npy"))


def map_array(path: Path) -> Array:
    """Map, read-only, an array that `save_array` wrote. Raises `InputError` if it is missing or cut short."""
    with _damage_reported(path.parent):
        return np.asarray(np.load(path.with_suffix(".npy"), mmap_mode="r"))


@contextmanager
def _damage_reported(folder: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, EOFError) as error:
        raise InputError(f"{folder}: this index is damaged; delete it, and it will be made again") from error


class RecordWriter:
    """Writes the file of JSON Lines that `Records` reads. Use it in a `with` block."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._file = path.with_suffix(".jsonl").open("wb")
        self._offsets = array("q", [0])

    def write(self, value: object) -> bytes:
        """Add a record, and return its line."""
        line = json.dumps(value).encode() + b"\n"
        self._file.write(line)
        self._offsets.append(self._offsets[-1] + len(line))
        return line

    def __enter__(self) -> "RecordWriter":
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()
        save_array(self._path, np.asarray(self._offsets))


class Records(Sequence[T]):
    """The records that a `RecordWriter` wrote. Each is read, and passed to `parse`, when it is asked for."""

    def __init__(self, path: Path, parse: Callable[[Any], T]) -> None:
        self._file = path.with_suffix(".jsonl")
        self._offsets = map_array(path)
        self._parse = parse
        self._record = lru_cache(maxsize=_CACHED_RECORDS)(self._read)

    def __len__(self) -> int:
        return len(self._offsets) - 1

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> list[T]: ...
    def __getitem__(self, index: int | slice) -> T | list[T]:
        numbers = range(len(self))
        if isinstance(index, slice):
            return [self._record(number) for number in numbers[index]]
        return self._record(numbers[index])

    def __iter__(self) -> Iterator[T]:
        with self._file.open("rb") as file:
            for line in file:
                yield self._parse(json.loads(line))

    def _read(self, number: int) -> T:
        start, end = self._offsets[number : number + 2].tolist()
        # The file is opened each time, since threads and forked processes would share one handle's position.
        with _damage_reported(self._file.parent), self._file.open("rb", buffering=0) as file:
            file.seek(start)
            return self._parse(json.loads(file.read(end - start)))


class NameTable(Mapping[str, int]):
    """The number of each name in a list, found by binary search. It iterates in the list's order."""

    def __init__(self, folder: Path, table: str) -> None:
        self._text = map_array(folder / f"{table}-text").data
        """The names in UTF-8, one after another."""
        self._offsets = map_array(folder / f"{table}-offsets").data
        self._sorted = map_array(folder / f"{table}-sorted").data
        """The names' numbers, in the order of the names."""

    @staticmethod
    def save(folder: Path, table: str, names: Iterable[str]) -> None:
        """Write a table of names that are all different."""
        encoded = [_encoded(name) for name in names]
        in_order = sorted(range(len(encoded)), key=encoded.__getitem__)
        save_array(folder / f"{table}-text", np.frombuffer(b"".join(encoded), np.uint8))
        save_array(folder / f"{table}-offsets", np.cumsum([0, *map(len, encoded)], dtype=np.int64))
        save_array(folder / f"{table}-sorted", np.array(in_order, np.int32))

    def __len__(self) -> int:
        return len(self._sorted)

    def __iter__(self) -> Iterator[str]:
        for number in range(len(self)):
            yield self._name(number).decode(errors="surrogatepass")

    def __getitem__(self, name: str) -> int:
        wanted = _encoded(name)
        position = bisect_left(self._sorted, wanted, key=self._name)
        if position == len(self) or self._name(self._sorted[position]) != wanted:
            raise KeyError(name)
        return self._sorted[position]

    def _name(self, number: int) -> bytes:
        return bytes(self._text[self._offsets[number] : self._offsets[number + 1]])


class GroupTable(Mapping[str, Sequence[int]]):
    """A list of numbers for each of some names."""

    def __init__(self, folder: Path, table: str) -> None:
        self._names = NameTable(folder, table)
        self._starts = map_array(folder / f"{table}-starts")
        self._members = map_array(folder / f"{table}-members")
        self._group = lru_cache(maxsize=64)(self._read)

    @staticmethod
    def save(folder: Path, table: str, groups: Mapping[str, Sequence[int]]) -> None:
        """Write a table of one or more groups."""
        NameTable.save(folder, table, groups)
        save_array(folder / f"{table}-starts", np.cumsum([0, *map(len, groups.values())], dtype=np.int64))
        save_array(folder / f"{table}-members", np.concatenate(list(groups.values()), dtype=np.int32))

    def __len__(self) -> int:
        return len(self._names)

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __getitem__(self, name: str) -> Sequence[int]:
        return self._group(self._names[name])

    def _read(self, number: int) -> list[int]:
        members: list[int] = self._members[self._starts[number] : self._starts[number + 1]].tolist()
        return members


def _encoded(name: str) -> bytes:
    return name.encode(errors="surrogatepass")
