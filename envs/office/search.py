"""Finds the records that fit a search, in the order of their table."""

from collections.abc import Callable
from functools import partial
from typing import Any

from ..web.spelling import without_accents
from .software import Table
from .state import Office
from .values import Record, Value, as_text

_TEXT_TYPES = ("text", "long_text")


def found_records(office: Office, table_name: str, arguments: Record) -> list[Record]:
    """Return the listed records that have every word of the query and pass every filter, sorted."""
    table = office.software.tables[table_name]
    records = office.tables[table_name].containing(without_accents(str(arguments.get("query", ""))).split())
    if table.listed_if:
        records = [record for record in records if record[table.listed_if]]
    for name, wanted in arguments.items():
        if name not in ("query", "page") and wanted != "":
            records = list(filter(_test_for(table, name, wanted), records))
    for name in reversed(table.order):
        records.sort(key=partial(_rank, name.removeprefix("-")), reverse=name.startswith("-"))
    return records


def _test_for(table: Table, name: str, wanted: Any) -> Callable[[Any], bool]:
    """The test that one filter puts a record to."""
    if name not in table.fields:
        return _bound_test(name, wanted)
    if table.fields[name].type in _TEXT_TYPES:
        part = without_accents(wanted)
        return lambda record: part in without_accents(as_text(record[name]))
    if table.fields[name].many:
        return lambda record: wanted in record[name]
    return lambda record: record[name] == wanted


def _bound_test(name: str, bound: Any) -> Callable[[Any], bool]:
    field, _, end = name.rpartition("_")
    if end == "min":
        return lambda record: record[field] != "" and record[field] >= bound
    if isinstance(bound, str):
        bound += "~"  # It sorts after any time, so that a day takes in the whole of that day.
    return lambda record: record[field] != "" and record[field] <= bound


def _rank(field: str, record: Record) -> tuple[bool, Value]:
    """A key that sorts blanks apart from values, and ignores letter case."""
    value = record[field]
    return value == "", value.casefold() if isinstance(value, str) else value
