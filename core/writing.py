"""Writes a file so that it appears only once it is whole, and never over a file of the user's."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO
from uuid import uuid4

from .errors import InputError, input_errors


@contextmanager
def written_whole(path: Path) -> Iterator[TextIO]:
    """Open a temporary file for writing text, which takes the place of `path` when the block ends.

    If the block raises, any earlier file stays as it was. Several processes may write one path at once.
    """
    partial = path.with_name(f".{uuid4().hex}.partial")
    with input_errors(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        file = partial.open("w", encoding="utf-8")
    try:
        yield file
        with input_errors(path):
            file.close()
            partial.replace(path)
    finally:
        with suppress(OSError):  # On a full disk closing fails too, and would hide the block's own error.
            file.close()
        partial.unlink(missing_ok=True)


def checked_output_path(path: Path, kind: str, is_own: Callable[[Path], bool]) -> Path:
    """Check that an output may be written to a user's `path`. Return it, or the file that it links to.

    A file that is there already must be empty, or be an earlier output of afield's, which `is_own` tells
    from its content. Any other file raises `InputError`, whose message uses `kind`, such as "a report".

    No command reads the kind of file that it writes, so this check also keeps a command from overwriting its
    own input, however the path is spelled.
    """
    with input_errors(path):
        if path.exists() and not (path.is_file() and _is_empty_or_own(path, is_own)):
            raise InputError(
                f"it exists, and is not {kind} that afield wrote; choose another name, or delete it"
            )
    return resolve_symlink(path)


def resolve_symlink(path: Path) -> Path:
    """Return the file that a link points to, so that writing keeps the link. Leave other paths alone."""
    return Path(os.path.realpath(path)) if path.is_symlink() else path


def _is_empty_or_own(path: Path, is_own: Callable[[Path], bool]) -> bool:
    try:
        return path.stat().st_size == 0 or is_own(path)
    except (OSError, ValueError):  # A file that `is_own` cannot read is not afield's output.
        return False
