"""Applies a canonical call to an office. Both interfaces come down to `apply`."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from ...core.errors import did_you_mean
from .calls import Call, Refusal
from .cells import COLUMNS, MAX_ROWS, cell_name, is_cell, position_of, size_of, without_empty_cells
from .formulas import cell_values
from .search import found_records
from .software import PLACEHOLDER, Operation
from .state import MAX_RECORDS, Office, ids_in, read_named
from .values import Field, Record, Value, as_text, is_blank

GLITCH = "The service did not respond, and nothing was changed. Try again."
_DAY = Field(type="date")
_MAX_DAY_LETTERS = len("2031-12-25")


class Result(NamedTuple):
    """What a call gives."""

    office: Office
    records: tuple[Record, ...]
    """A page of a search, or the one record that was read or written. A deleted one is as it last was."""
    total: int = 1
    page: int = 1
    pages: int = 1
    failure: str = ""
    """What to tell the agent if the call met a glitch. There are then no records, and a retry will work."""


def apply(office: Office, call: Call) -> Result:
    """Carry out a call, whose arguments may be typed values or the text of a form.

    Raises:
        Refusal: If the call is malformed, or breaks a rule. The message names the cause.
    """
    operation = office.software.operation(call.app, call.operation)
    arguments = checked_arguments(office, call, operation)
    result = _RULES[operation.kind](office, operation, arguments)
    if office.glitches and call.name in office.glitches:
        remaining = tuple(other for other in office.glitches if other != call.name)
        return Result(replace(office, glitches=remaining), (), failure=GLITCH)
    return result


def matching(office: Office, call: Call) -> list[Record]:
    """Return the records of every page of a search. Raises `Refusal` as `apply` does."""
    operation = office.software.operation(call.app, call.operation)
    return found_records(office, operation.table, checked_arguments(office, call, operation))


def checked_arguments(office: Office, call: Call, operation: Operation) -> Record:
    """The arguments as typed values. Blank ones are left out, except in an update, where they clear."""
    if office.outages and call.name in office.outages:
        raise Refusal("this is out of service; find another way")
    parameters = office.software.parameters(call.app, call.operation)
    arguments = {}
    for key, given in call.arguments.items():
        if key not in parameters:
            raise Refusal(f"there is no parameter {key!a:.40}{did_you_mean(key, parameters)}")
        if is_blank(given) and operation.kind != "update":
            continue
        if office.outages and f"{call.name}.{key}" in office.outages:
            raise Refusal("this is out of service; find another way", key)
        arguments[key] = _checked_argument(office, operation, key, parameters[key], given)
    for key, field in parameters.items():
        if field.required and field.default == "" and is_blank(arguments.get(key)):
            raise Refusal("a value is required", key)
    return arguments


def _checked_argument(office: Office, operation: Operation, key: str, field: Field, given: object) -> Value:
    is_bound = field.type == "datetime" and operation.kind == "search"
    if is_bound and isinstance(given, str) and len(given.strip()) <= _MAX_DAY_LETTERS:
        field = _DAY
    value = read_named(key, field, given)
    if field.type != "reference" or not value:
        return value
    ids = [_id_of(office, field.table, name, key) for name in ids_in(value)]
    return tuple(dict.fromkeys(ids)) if field.many else ids[0]


def _id_of(office: Office, table_name: str, name: str, parameter: str) -> str:
    """The id of the record that has this id or, failing that, is the only one with this name."""
    records = office.tables[table_name]
    if name in records:
        return name
    table = office.software.tables[table_name]
    wanted = name.casefold()
    named = [key for key, record in records.items() if as_text(record[table.title]).casefold() == wanted]
    if not named:
        raise Refusal(f"there is no {table.noun} {name!a:.60}", parameter)
    if len(named) > 1:
        raise Refusal(f"more than one {table.noun} is called {name!a:.60}; give its id", parameter)
    return named[0]


def _search(office: Office, operation: Operation, arguments: Record) -> Result:
    records = found_records(office, operation.table, arguments)
    size = office.page_size
    pages = max(1, -(-len(records) // size))
    page = arguments.get("page", 1)
    if not isinstance(page, int) or not 1 <= page <= pages:
        raise Refusal(f"the pages are numbered from 1 to {pages}", "page")
    return Result(office, tuple(records[(page - 1) * size : page * size]), len(records), page, pages)


def _get(office: Office, operation: Operation, arguments: Record) -> Result:
    return Result(office, (_subject(office, operation, arguments),))


def _create(office: Office, operation: Operation, arguments: Record) -> Result:
    return _add(office, operation.table, arguments | _set_values(office, operation, {}))


def _copy(office: Office, operation: Operation, arguments: Record) -> Result:
    original = _subject(office, operation, arguments)
    kept = {key: value for key, value in original.items() if key in operation.keeps or is_cell(key)}
    return _add(office, operation.table, kept | arguments | _set_values(office, operation, original))


def _update(office: Office, operation: Operation, arguments: Record) -> Result:
    record = _changeable_subject(office, operation, arguments)
    values = arguments | _set_values(office, operation, record)
    if values.keys() <= {"id"}:
        raise Refusal("give at least one field to change")
    return _store(office, operation.table, record | values)


def _delete(office: Office, operation: Operation, arguments: Record) -> Result:
    record = _changeable_subject(office, operation, arguments)
    for name, table in office.software.tables.items():
        for key, target in table.references.items():
            is_holder = target == operation.table and not table.fields[key].many
            if is_holder and any(other[key] == record["id"] for other in office.tables[name].values()):
                raise Refusal(f"it cannot be deleted while it is the {key} of any {table.noun}")
    return Result(office.with_record(operation.table, str(record["id"]), None), (record,))


def _set_cell(office: Office, operation: Operation, arguments: Record) -> Result:
    cell = cell_name(*position_of(str(arguments["cell"])))
    sheet = _changeable_subject(office, operation, arguments)
    return _store_cells(office, operation.table, sheet, {cell: arguments.get("content", "")})


def _append_row(office: Office, operation: Operation, arguments: Record) -> Result:
    sheet = _changeable_subject(office, operation, arguments)
    contents = ids_in(arguments["values"])
    _, row = size_of(sheet)
    if row >= MAX_ROWS or len(contents) > len(COLUMNS):
        raise Refusal(f"a sheet has at most {MAX_ROWS} rows and {len(COLUMNS)} columns")
    cells: Record = {cell_name(column, row): content for column, content in enumerate(contents)}
    return _store_cells(office, operation.table, sheet, cells)


def _subject(office: Office, operation: Operation, arguments: Record) -> Record:
    """The record that a call works on."""
    records = office.tables[operation.table]
    return records[str(arguments["id"])] if "id" in arguments else next(iter(records.values()))


def _changeable_subject(office: Office, operation: Operation, arguments: Record) -> Record:
    record = _subject(office, operation, arguments)
    table = office.software.tables[operation.table]
    if table.final and record["id"] not in office.first_tables[operation.table]:
        raise Refusal(f"this {table.noun} has gone out, and cannot be changed or taken back")
    if table.listed_if and not record[table.listed_if]:
        raise Refusal(f"this {table.noun} is in no {table.listed_if}, and can only be read or copied")
    return record


def _set_values(office: Office, operation: Operation, original: Record) -> Record:
    """The values that an operation fills in by itself."""
    if not operation.sets:
        return {}
    known = original | {"me": office.me, "now": office.now, "today": office.now[:_MAX_DAY_LETTERS]}
    fields = office.software.tables[operation.table].fields
    values = {}
    for key, template in operation.sets.items():
        text = PLACEHOLDER.sub(lambda placeholder: as_text(known[placeholder[1]]), template)
        values[key] = _checked_argument(office, operation, key, fields[key], text)
    return values


def _add(office: Office, table_name: str, values: Record) -> Result:
    if len(office.tables[table_name]) >= MAX_RECORDS:
        raise Refusal(f"a table holds at most {MAX_RECORDS:,} records")
    table = office.software.tables[table_name]
    record = {"id": "", **table.defaults, **values} | {"id": office.new_id(table_name)}
    return _store(office, table_name, record)


def _store_cells(office: Office, table_name: str, sheet: Record, cells: Record) -> Result:
    sheet = without_empty_cells(sheet | cells)
    cell_values(sheet)  # Refuses a formula that is malformed or circular.
    return _store(office, table_name, sheet)


def _store(office: Office, table_name: str, record: Record) -> Result:
    """Put a record in its table, if it keeps to the table's rules."""
    table = office.software.tables[table_name]
    old = office.tables[table_name].get(str(record["id"]), {})
    if record == old:
        return Result(office, (record,))
    for key, field in table.fields.items():
        if record[key] == old.get(key):
            continue
        if field.required and is_blank(record[key]):
            raise Refusal("a value is required", key)
        if field.table == table_name and not field.many:
            _check_no_circle(office, table_name, record, key)
    if table.unique:
        _check_unique(office, table_name, record)
    return Result(office.with_record(table_name, str(record["id"]), record), (record,))


def _check_no_circle(office: Office, table_name: str, record: Record, key: str) -> None:
    records = office.tables[table_name]
    ancestor = record[key]
    for _ in records:
        if not ancestor:
            return
        if ancestor == record["id"]:
            raise Refusal(f"a {office.software.tables[table_name].noun} cannot be under itself", key)
        ancestor = records[str(ancestor)][key]


def _check_unique(office: Office, table_name: str, record: Record) -> None:
    table = office.software.tables[table_name]

    def key_of(one: Record) -> list[str]:
        return [as_text(one[name]).casefold() for name in table.unique]

    taken = key_of(record)
    if any(
        other["id"] != record["id"] and key_of(other) == taken for other in office.tables[table_name].values()
    ):
        raise Refusal(f"another {table.noun} has the same {' and '.join(table.unique)}")


_RULES: dict[str, Callable[[Office, Operation, Record], Result]] = {
    "search": _search,
    "get": _get,
    "create": _create,
    "copy": _copy,
    "update": _update,
    "delete": _delete,
    "set_cell": _set_cell,
    "append_row": _append_row,
}
