"""The state of an office: its records, which a step replaces and never changes."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from string import digits
from typing import Any

from ...core.errors import InputError, did_you_mean
from ..web.spelling import without_accents
from .calls import Refusal
from .cells import cell_name, is_cell, position_of, without_empty_cells
from .formulas import cell_values
from .software import Software, Table
from .values import Field, Record, Value, as_text, read_value

MAX_RECORDS = 10_000
"""The most records in one table."""
Address = tuple[str, str]
"""A table's name and a record's id."""
_ID = re.compile(r"[\w.@-]{1,60}", re.ASCII)
_TEXT = Field()


class Rows(dict[str, Record]):
    """One table's records, by id. States share it, so it is not changed once it is filled."""

    @cached_property
    def _texts(self) -> dict[str, str]:
        return {record_id: _searched_text(record) for record_id, record in self.items()}

    @cached_property
    def last_number(self) -> str:
        """The greatest of the numbers that the ids end in, as it is written."""
        numbers = [record_id[len(record_id.rstrip(digits)) :] for record_id in self]
        return max(filter(None, numbers), key=int, default="0")

    def containing(self, words: Iterable[str]) -> list[Record]:
        """Return the records that have all these words, which are in lower case and without accents."""
        distinct = sorted(set(words), key=len)
        if not distinct:
            return list(self.values())
        texts = self._texts
        longest = distinct.pop()
        ids = [record_id for record_id, text in texts.items() if longest in text]
        for word in distinct:
            ids = [record_id for record_id in ids if word in texts[record_id]]
        return [self[record_id] for record_id in ids]

    def with_record(self, record_id: str, record: Record | None) -> "Rows":
        """Return a copy with one record made or replaced or, for None, deleted."""
        rows = Rows(self)
        if record is None:
            del rows[record_id]
        else:
            rows[record_id] = record
        if "_texts" in vars(self):  # Working them out again would make each search after a write slow.
            rows._texts = self._texts | {record_id: _searched_text(record or {})}
            if record is None:
                del rows._texts[record_id]
        return rows


def _searched_text(record: Record) -> str:
    texts = [
        value if isinstance(value, str) else as_text(value)  # Most are texts, and this spares a call.
        for key, value in record.items()
        if key != "id" and not isinstance(value, bool)
    ]
    return without_accents(" ".join(texts))


Tables = dict[str, Rows]


@dataclass(frozen=True, slots=True)
class Office:
    """The records at one moment. It shares every table and record that is unchanged with earlier ones."""

    software: Software
    now: str
    me: str
    """The user's e-mail address."""
    page_size: int
    first_tables: Tables
    """The records as the episode began."""
    tables: Tables
    written: tuple[Address, ...] = ()
    """The records that were made, changed or deleted, in the order in which each was last written."""
    heard: tuple[str, ...] = ()
    """What the user has said since the instruction."""
    glitches: tuple[str, ...] = ()
    """The operations that will fail once."""
    outages: tuple[str, ...] = ()
    """The operations, and parameters of operations, that never work."""

    @classmethod
    def of(
        cls,
        software: Software,
        records: Mapping[str, Iterable[Mapping[str, Any]]],
        now: str,
        me: str,
        page_size: int = 10,
    ) -> "Office":
        """Return an office that begins with these records. Raises `InputError` if one is wrong."""
        tables = checked_tables(software, records)
        return cls(software, now, me, page_size, tables, tables)

    def with_record(self, table: str, record_id: str, record: Record | None) -> "Office":
        """Return the office with one record made or replaced or, for None, deleted."""
        records = self.tables[table].with_record(record_id, record)
        address = (table, record_id)
        earlier = [other for other in self.written if other != address]
        return replace(self, tables=self.tables | {table: records}, written=(*earlier, address))

    def new_id(self, table: str) -> str:
        """Return an id that no record of a table has ever had: the next number, as wide as the last."""
        first = self.first_tables[table]
        made = sum(name == table and record_id not in first for name, record_id in self.written)
        number = str(int(first.last_number) + made + 1).zfill(len(first.last_number))
        return self.software.tables[table].id_prefix + number

    def title_of(self, table: str, record_id: str) -> str:
        """Return the name of a record, even of one that has been deleted."""
        record = self.tables[table].get(record_id) or self.first_tables[table].get(record_id)
        if record is None:
            return record_id
        return as_text(record[self.software.tables[table].title])


def checked_tables(software: Software, records: Mapping[str, Iterable[Mapping[str, Any]]]) -> Tables:
    """Return records by table and id, each with every field. Raises `InputError` if one is wrong."""
    tables: Tables = {name: Rows() for name in software.tables}
    for name, rows in records.items():
        if name not in tables:
            raise InputError(f"there is no table {name!r}{did_you_mean(name, tables)}")
        for number, row in enumerate(rows):
            record_id = row.get("id")
            if not isinstance(record_id, str) or not _ID.fullmatch(record_id) or record_id in tables[name]:
                raise InputError(f"{name}.{number} needs an id of its own, of letters and digits")
            try:
                tables[name][record_id] = _checked_record(software.tables[name], row)
            except Refusal as refusal:
                raise InputError(f"{name} {record_id}: {refusal}") from None

    for name, table in software.tables.items():
        if table.single and not tables[name]:
            tables[name][name] = {"id": name, **table.defaults}
        limit = 1 if table.single else MAX_RECORDS
        if len(tables[name]) > limit:
            raise InputError(f"the table {name} has more than its limit of {limit:,} records")
        _check_references(tables, name, table)
    return tables


def _checked_record(table: Table, row: Mapping[str, Any]) -> Record:
    record = {"id": row["id"], **table.defaults, **checked_values(table, row)}
    if table.grid:
        record = without_empty_cells(record)
        cell_values(record)  # Refuses a formula that is malformed or circular.
    return record


def checked_values(table: Table, values: Mapping[str, Any]) -> Record:
    """Return some of a record's fields and cells as they are stored. Raises `Refusal` if one is wrong."""
    fields = table.fields
    checked = {}
    for key, value in values.items():
        if key in fields:
            checked[key] = read_named(key, fields[key], value)
        elif table.grid and is_cell(key):
            checked[cell_name(*position_of(key))] = read_named(key, _TEXT, value)
        elif key != "id":
            raise Refusal(f"there is no field {key!r}{did_you_mean(key, fields)}")
    return checked


def read_named(name: str, field: Field, given: object) -> Value:
    """`read_value`, with the field's name at the start of any refusal."""
    try:
        return read_value(field, given)
    except Refusal as refusal:
        raise Refusal(refusal.cause, name) from None


def ids_in(value: Value) -> tuple[str, ...]:
    """Return the ids that a reference holds, whether it is blank, one or many."""
    if isinstance(value, tuple):
        return value
    return (str(value),) if value else ()


def _check_references(tables: Tables, name: str, table: Table) -> None:
    for key, target in table.references.items():
        for record in tables[name].values():
            for record_id in ids_in(record[key]):
                if record_id not in tables[target]:
                    raise InputError(f"{name} {record['id']}: {key}: {target} has no record {record_id!r}")
