"""Finds and hashes the files that an agent names, such as its prompts and checkpoints."""

import hashlib
import os
import tempfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from ..core.errors import path_of
from ..scenarios.files import EPISODES

_MAX_PATH_LENGTH = 1000
_MAX_FILES_OF_A_FOLDER = 1000
_MAX_BYTES_READ_IN_A_FOLDER = 16 << 20
_NEVER_READ = (".log", ".pyc", ".py")
"""Logs are only written. Code is followed through the names that use it."""


def hashes_of_files(text: str, base: Path) -> Iterator[tuple[str, str]]:
    """If a string is the path of a file or a folder, yield the name and hash of each file there.

    A relative path starts from `base`. Empty files, which are mostly flags, are left out.
    """
    if not text.strip() or len(text) > _MAX_PATH_LENGTH:
        return
    path = base / text
    # pathlib's own tests raise on text that cannot be a path.
    if os.path.isfile(path):  # noqa: PTH113
        if _may_be_read(path):
            yield text, _hash_of_contents(path)
    elif os.path.isdir(path) and not _holds_much_else(path, base):  # noqa: PTH112
        for file in islice(_files_under(path), _MAX_FILES_OF_A_FOLDER):
            status = file.stat()
            name = str(Path(text) / file.relative_to(path))
            if status.st_size > _MAX_BYTES_READ_IN_A_FOLDER:  # The folder may be a whole data set.
                yield name, f"{status.st_size}/{status.st_mtime_ns}"
            else:
                yield name, _hash_of_contents(file)


def _holds_much_else(folder: Path, base: Path) -> bool:
    """Whether a folder is the user's whole project, home or temporary folder, or lies above one."""
    general = (base, Path.cwd(), path_of("~"), Path(tempfile.gettempdir()))
    return any(path.resolve().is_relative_to(folder.resolve()) for path in general)


def _files_under(folder: Path) -> Iterator[Path]:
    """Yield a folder's files in a fixed order, leaving out hidden ones and the folders of runs."""
    for parent, subfolders, names in os.walk(folder):
        if EPISODES in names:
            subfolders.clear()
            continue
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        for name in sorted(names):
            file = Path(parent, name)
            if not name.startswith(".") and file.is_file() and _may_be_read(file):
                yield file


def _may_be_read(file: Path) -> bool:
    return file.suffix not in _NEVER_READ and os.access(file, os.R_OK) and file.stat().st_size > 0


def _hash_of_contents(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()[:16]
