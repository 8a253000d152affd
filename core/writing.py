"""Writes a file so that it appears only once it is whole."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO
from uuid import uuid4

from .errors import reading


@contextmanager
def written_whole(path: Path) -> Iterator[TextIO]:
    """If the block raises, any earlier file stays as it was. Several may write one path at once."""
    partial = path.with_name(f".{uuid4().hex}.partial")
    with reading(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        file = partial.open("w", encoding="utf-8")
    try:
        yield file
        with reading(path):
            file.close()
            partial.replace(path)
    finally:
        with suppress(OSError):  # On a full disk, that would hide the first error.
            file.close()
        partial.unlink(missing_ok=True)
