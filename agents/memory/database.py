"""A memory's SQLite file: its format, and what can go wrong with it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ...core.data import packaged_text
from ...core.errors import InputError, check_version, input_errors

FORMAT_VERSION = 1
_APPLICATION = int.from_bytes(b"afld")
_WAIT = 60
_NOT_OURS = "this file is not an afield memory"
_TROUBLES = {
    sqlite3.SQLITE_NOTADB: _NOT_OURS,
    sqlite3.SQLITE_CORRUPT: "the memory is damaged",
    sqlite3.SQLITE_READONLY: "the memory or its folder is read-only; to change it, use a copy",
    sqlite3.SQLITE_CANTOPEN: "this cannot be opened as a file; check the path and its permissions",
    sqlite3.SQLITE_FULL: "the disk is full; the memory is as it was before this change",
    sqlite3.SQLITE_BUSY: f"another program has kept the memory locked for {_WAIT} s",
    sqlite3.SQLITE_CONSTRAINT: "another entry has the same kind, place, about and text",
}


def prepare(path: Path) -> None:
    """Make the file, or any table that it lacks, and refuse now what could not be written later."""
    with input_errors(path):
        path.parent.mkdir(parents=True, exist_ok=True)
    with _connected(path, "rwc") as database:
        if not _is_blank(database):
            _check_format(database)
        marks = f"PRAGMA application_id = {_APPLICATION}; PRAGMA user_version = {FORMAT_VERSION};"
        schema = packaged_text(__package__, "schema.sql")
        database.executescript(f"BEGIN IMMEDIATE; {marks} {schema} COMMIT;")


@contextmanager
def opened(path: Path, writing: bool = False) -> Iterator[sqlite3.Connection]:
    """One transaction."""
    with input_errors(path):
        if not path.exists():
            raise InputError("there is no such memory; a run on the train split makes one")
    # Not "ro", which could not roll back a write that was killed. "rw" still opens a read-only file.
    with _connected(path, "rw") as database:
        database.executescript("BEGIN IMMEDIATE" if writing else "PRAGMA query_only = ON; BEGIN")
        _check_format(database)
        yield database


@contextmanager
def _connected(path: Path, mode: str) -> Iterator[sqlite3.Connection]:
    with input_errors(path):
        try:
            address = f"{path.as_uri()}?mode={mode}"
            with closing(sqlite3.connect(address, timeout=_WAIT, uri=True)) as database, database:
                yield database
        except sqlite3.Error as error:
            primary = getattr(error, "sqlite_errorcode", 0) & 0xFF
            raise InputError(_TROUBLES.get(primary, str(error))) from error


def _is_blank(database: sqlite3.Connection) -> bool:
    return not database.execute("PRAGMA page_count").fetchone()[0]


def _check_format(database: sqlite3.Connection) -> None:
    if database.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION:
        raise InputError("the file is empty" if _is_blank(database) else _NOT_OURS)
    check_version(database.execute("PRAGMA user_version").fetchone()[0], FORMAT_VERSION)
