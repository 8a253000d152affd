"""The state of an office: its records, which a step replaces and never changes."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from ...core.errors import InputError, did_you_mean
from .calls import Refusal
from .cells import cell_name, is_cell, position_of
from .software import Software, Table
from .values import Field, Record, Value, as_text, read_value

MAX_RECORDS = 10_000
"""The most records in one table."""
Tables = dict[str, dict[str, Record]]
"""For each table, its records by id."""
Address = tuple[str, str]
"""A table's name and a record's id."""
_ID = re.compile(r"[\w.@-]{1,60}", re.ASCII)
_TEXT = Field()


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
        records = dict(self.tables[table])
        if record is None:
            del records[record_id]
        else:
            records[record_id] = record
        address = (table, record_id)
        earlier = [other for other in self.written if other != address]
        return replace(self, tables=self.tables | {table: records}, written=(*earlier, address))

    def new_id(self, table: str) -> str:
        """Return an id that no record of a table has ever had: the next number, as wide as the last."""
        prefix = self.software.tables[table].id_prefix
        used = [*self.first_tables[table], *(record_id for name, record_id in self.written if name == table)]
        numbers = filter(str.isdigit, (record_id.removeprefix(prefix) for record_id in used))
        last = max(numbers, key=int, default="0")
        return prefix + str(int(last) + 1).zfill(len(last))

    def title_of(self, table: str, record_id: str) -> str:
        """Return the name of a record, even of one that has been deleted."""
        record = self.tables[table].get(record_id) or self.first_tables[table].get(record_id)
        if record is None:
            return record_id
        return as_text(record[self.software.tables[table].title])


def checked_tables(software: Software, records: Mapping[str, Iterable[Mapping[str, Any]]]) -> Tables:
    """Return records by table and id, each with every field. Raises `InputError` if one is wrong."""
    tables: Tables = {name: {} for name in software.tables}
    for name, rows in records.items():
        if name not in tables:
            raise InputError(f"there is no table {name!r}{did_you_mean(name, tables)}")
        for number, row in enumerate(rows):
            record_id = row.get("id")
            if not isinstance(record_id, str) or not _ID.fullmatch(record_id) or record_id in tables[name]:
                raise InputError(f"{name}.{number} needs an id of its own, of letters and digits")
            try:
                values = checked_values(software.tables[name], row)
            except Refusal as refusal:
                raise InputError(f"{name} {record_id}: {refusal}") from None
            filled = {key: value for key, value in values.items() if value != "" or not is_cell(key)}
            tables[name][record_id] = {"id": record_id, **software.tables[name].defaults, **filled}

    for name, table in software.tables.items():
        if table.single and not tables[name]:
            tables[name][name] = {"id": name, **table.defaults}
        limit = 1 if table.single else MAX_RECORDS
        if len(tables[name]) > limit:
            raise InputError(f"the table {name} has more than its limit of {limit:,} records")
        _check_references(tables, name, table)
    return tables


def checked_values(table: Table, values: Mapping[str, Any]) -> Record:
    """Return some of a record's fields and cells as they are stored. Raises `Refusal` if one is wrong."""
    checked = {}
    for key, value in values.items():
        if key in table.fields:
            checked[key] = read_named(key, table.fields[key], value)
        elif table.grid and is_cell(key):
            checked[cell_name(*position_of(key))] = read_named(key, _TEXT, value)
        elif key != "id":
            raise Refusal(f"there is no field {key!r}{did_you_mean(key, table.fields)}")
    return checked


def read_named(name: str, field: Field, given: object) -> Value:
    """`read_value`, with the field's name at the start of any refusal."""
    try:
        return read_value(field, given)
    except Refusal as refusal:
        raise Refusal(f"{name}: {refusal}") from None


def ids_in(value: Value) -> tuple[str, ...]:
    """Return the ids that a reference holds, whether it is blank, one or many."""
    if isinstance(value, tuple):
        return value
    return (str(value),) if value else ()


def _check_references(tables: Tables, name: str, table: Table) -> None:
    references = {key: field.table for key, field in table.fields.items() if field.table}
    for key, target in references.items():
        for record in tables[name].values():
            for record_id in ids_in(record[key]):
                if record_id not in tables[target]:
                    raise InputError(f"{name} {record['id']}: {key}: {target} has no record {record_id!r}")
