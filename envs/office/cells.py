"""The names of a spreadsheet's cells."""

import re
from functools import lru_cache
from string import ascii_uppercase

from .calls import Refusal
from .values import Record, as_text

COLUMNS = ascii_uppercase
MAX_ROWS = 200
_CELL = re.compile(r"\$?([A-Z])\$?([1-9][0-9]{0,2})")


def is_cell(key: str) -> bool:
    """Whether a record's key is a cell. A field's name is in lower case, and a cell's is not."""
    return key[:1].isupper()


def cell_name(column: int, row: int) -> str:
    """Return a cell's name. Both numbers count from 0."""
    return f"{COLUMNS[column]}{row + 1}"


@lru_cache(maxsize=4096)
def position_of(cell: str) -> tuple[int, int]:
    """Return a cell's column and row, counted from 0. Raises `Refusal` if a sheet has no such cell."""
    parts = _CELL.fullmatch(cell.upper())
    if not parts or int(parts[2]) > MAX_ROWS:
        raise Refusal(f"{cell!a:.40} is not a cell from A1 to {COLUMNS[-1]}{MAX_ROWS}")
    return COLUMNS.index(parts[1]), int(parts[2]) - 1


def contents_of(sheet: Record) -> dict[str, str]:
    """Return what was typed into each filled cell."""
    return {key: as_text(content) for key, content in sheet.items() if is_cell(key)}


def size_of(sheet: Record) -> tuple[int, int]:
    """Return how many columns and rows it takes to show every filled cell."""
    positions = [position_of(key) for key in sheet if is_cell(key)]
    columns = max((column + 1 for column, _ in positions), default=0)
    rows = max((row + 1 for _, row in positions), default=0)
    return columns, rows


def without_empty_cells(sheet: Record) -> Record:
    """Return a sheet as it is stored, with no key for a cell that is blank."""
    return {key: value for key, value in sheet.items() if value != "" or not is_cell(key)}
