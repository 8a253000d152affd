"""Reads WorkBench's CSV files, also after a spreadsheet has saved them again."""

import csv
import io
import unicodedata
from collections.abc import Collection, Iterator
from pathlib import Path

from ....core.errors import MEGABYTE, InputError, input_errors, read_text

MAX_CSV_BYTES = 16 * MEGABYTE
_DELIMITERS = ",;\t|"


def lines_in(path: Path) -> Iterator[tuple[str, list[str]]]:
    """Yield the place, such as "emails.csv:3", and the cells of each row that is not blank."""
    text = unicodedata.normalize("NFC", read_text(path, MAX_CSV_BYTES)).replace("\N{NO-BREAK SPACE}", " ")
    delimiter = max(_DELIMITERS, key=text.lstrip().partition("\n")[0].count)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield f"{path}:{reader.line_num}", [cell.strip() for cell in cells]
    except csv.Error as error:
        raise InputError(f"{path}:{reader.line_num}: this is not valid CSV: {error}") from None


def rows_in(path: Path, columns: Collection[str]) -> Iterator[tuple[str, dict[str, str]]]:
    """Yield the place and these columns of each row. Raises `InputError` if one is missing."""
    lines = lines_in(path)
    _, first_line = next(lines, ("", []))
    header = [name.lower().replace(" ", "_") for name in first_line]
    with input_errors(path):
        for column in columns:
            if header.count(column) != 1:
                raise InputError(f"its first line must name the column {column!r} once")
    for place, cells in lines:
        if any(cells[len(header) :]):
            raise InputError(f"{place}: the row has more cells than the first line has names")
        row = dict(zip(header, cells, strict=False))
        yield place, {column: row.get(column, "") for column in columns}
