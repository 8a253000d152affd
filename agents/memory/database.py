"""Makes and opens a memory's SQLite file, and turns SQLite's errors into messages that name the cause."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ...core.data import packaged_text
from ...core.errors import InputError, check_version, input_errors

FORMAT_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"afld")
_MAX_LOCK_SECONDS = 60
_PRIMARY_CODE_MASK = 0xFF
"""The lowest byte of an extended SQLite result code is the primary code, such as `SQLITE_BUSY`."""
_NOT_OURS = "this file is not an afield memory"
_ERROR_MESSAGES = {
    sqlite3.SQLITE_NOTADB: _NOT_OURS,
    sqlite3.SQLITE_CORRUPT: "the memory is damaged",
    sqlite3.SQLITE_READONLY: "the memory or its folder is read-only; to change it, use a copy",
    sqlite3.SQLITE_CANTOPEN: "this cannot be opened as a file; check the path and its permissions",
    sqlite3.SQLITE_FULL: "the disk is full; the memory is as it was before this change",
    sqlite3.SQLITE_BUSY: f"another program has kept the memory locked for {_MAX_LOCK_SECONDS} s",
    sqlite3.SQLITE_CONSTRAINT: "another entry has the same kind, place, about and text",
}


def prepare(path: Path) -> None:
    """Make the memory's file, or any table that it lacks. Raises `InputError` if it cannot be written."""
    with input_errors(path):
        path.parent.mkdir(parents=True, exist_ok=True)
    with _connected(path, "rwc") as database:
        if not _is_blank(database):
            _check_format(database)
        marks = f"PRAGMA application_id = {_APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION};"
        schema = packaged_text(__package__, "schema.sql")
        database.executescript(f"BEGIN IMMEDIATE; {marks} {schema} COMMIT;")


@contextmanager
def opened(path: Path, writing: bool = False) -> Iterator[sqlite3.Connection]:
    """Open the file for one transaction. Raises `InputError` if it is missing, damaged or not a memory."""
    with input_errors(path):
        if not path.exists():
            raise InputError("there is no such memory; a run on the train split makes one")
    # Even reading uses mode "rw", because mode "ro" cannot roll back the write of a killed process.
    # Mode "rw" still opens a read-only file.
    with _connected(path, "rw") as database:
        database.executescript("BEGIN IMMEDIATE" if writing else "PRAGMA query_only = ON; BEGIN")
        _check_format(database)
        yield database


@contextmanager
def _connected(path: Path, mode: str) -> Iterator[sqlite3.Connection]:
    """Connect in an SQLite mode such as "rw", commit on success, and raise any error as `InputError`."""
    with input_errors(path):
        try:
            address = f"{path.as_uri()}?mode={mode}"
            with closing(sqlite3.connect(address, timeout=_MAX_LOCK_SECONDS, uri=True)) as database, database:
                yield database
        except sqlite3.Error as error:
            primary_code = getattr(error, "sqlite_errorcode", 0) & _PRIMARY_CODE_MASK
            raise InputError(_ERROR_MESSAGES.get(primary_code, str(error))) from error


def _is_blank(database: sqlite3.Connection) -> bool:
    return _pragma(database, "page_count") == 0


def _pragma(database: sqlite3.Connection, name: str) -> int:
    (value,) = database.execute(f"PRAGMA {name}").fetchone()
    return int(value)


def _check_format(database: sqlite3.Connection) -> None:
    if _pragma(database, "application_id") != _APPLICATION_ID:
        raise InputError("the file is empty" if _is_blank(database) else _NOT_OURS)
    check_version(_pragma(database, "user_version"), FORMAT_VERSION)
