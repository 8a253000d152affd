"""Where each variable and column of a site is in its memory."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from ...core.errors import InputError, did_you_mean
from .arrays import Register
from .language import Name

MAX_CELLS = 60_000
_BUILT_IN_VARIABLES = {
    "page": Register.PAGE.value,
    "found": Register.FOUND.value,
    "more": Register.MORE.value,
    "alert": Register.ALERT.value,
    "notice": Register.NOTICE.value,
}

TableShape = tuple[str, int, tuple[str, ...]]
"""A table's name, its number of records, and its fields."""


class Address(NamedTuple):
    """An operand, which is at `memory[memory[base] + offset]`."""

    base: int
    offset: int


class Schema:
    """The layout of a site's memory: registers, passing variables, lasting variables, and then columns.

    A *passing* variable, such as which menu is open, is blank on each new page. A *lasting* variable keeps
    its value from page to page. A *column* holds one field of a table, with a cell for each record.

    Attributes:
        variables: Each variable's cell.
        tables: Each table's number.
        record_counts: How many records each table has.
        fields: Each table's fields.
        columns: Each column's first cell, by its table and field.
        column_lengths: Each column's length, by its first cell.
        first_lasting: The first cell of the lasting variables.
        first_column: The first cell of the tables.
        size: The number of cells.
    """

    def __init__(self, passing: Sequence[str], lasting: Sequence[str], tables: Sequence[TableShape]) -> None:
        names = [*passing, *lasting]
        own_variables = {name: cell for cell, name in enumerate(names, Register.VARIABLES)}
        self.variables = _BUILT_IN_VARIABLES | own_variables
        if len(self.variables) < len(_BUILT_IN_VARIABLES) + len(names):
            built_in = ", ".join(_BUILT_IN_VARIABLES)
            raise InputError(f"variables need names that differ from each other and from {built_in}")
        self.first_lasting = Register.VARIABLES + len(passing)
        self.first_column = Register.VARIABLES + len(names)

        self.tables: dict[str, int] = {}
        self.record_counts: dict[str, int] = {}
        self.fields = {table: fields for table, _, fields in tables}
        self._places: dict[str, tuple[int, str]] = {}
        self.columns: dict[tuple[str, str], int] = {}
        self.column_lengths: dict[int, int] = {}
        self.size = self.first_column
        for number, (table, record_count, fields) in enumerate(tables):
            self.tables[table] = number
            self.record_counts[table] = record_count
            for field in fields:
                self.columns[table, field] = self.size
                self.column_lengths[self.size] = record_count
                self.size += record_count
        if self.size > MAX_CELLS:
            raise InputError(f"the tables hold more than the limit of {MAX_CELLS:,} values")

    def table(self, name: str) -> int:
        """A table's number. Raises `InputError` if there is no such table."""
        if name not in self.tables:
            raise InputError(f"there is no table {name!r}{did_you_mean(name, self.tables)}")
        return self.tables[name]

    def column(self, table: str, field: str) -> int:
        """A column's first cell. Raises `InputError` if there is no such table or field."""
        if (table, field) not in self.columns:
            self.table(table)
            raise InputError(f"{table} has no field {field!r}{did_you_mean(field, self.fields[table])}")
        return self.columns[table, field]

    def place_named(self, name: str) -> tuple[int, str]:
        """The first cell of what a waypoint names and, if that is a column, its table. Else the table is "".

        Raises `InputError` if there is no such variable, table or field.
        """
        if name not in self._places:
            table, _, field = name.partition(".")
            if name.startswith("open "):
                self._places[name] = Register.OPEN + self.table(name.removeprefix("open ")), ""
            elif field:
                table, field = table.strip().lower(), field.strip().lower()
                self._places[name] = self.column(table, field), table
            else:
                self._places[name] = self.address(Name(name), row_table="").offset, ""
        return self._places[name]

    def address(self, name: Name, row_table: str) -> Address:
        """Where a name's value is. `row_table` is the table that `row` refers to, or "" outside an `each`."""
        first_part, _, field = name.text.partition(".")
        if first_part == "row":
            if not row_table:
                raise InputError("there is a 'row' only under an 'each'")
            return Address(Register.ROW, self.column(row_table, field))
        if field:
            return Address(Register.OPEN + self.table(first_part), self.column(first_part, field))
        if first_part not in self.variables:
            raise InputError(f"there is no variable {first_part!r}{did_you_mean(first_part, self.variables)}")
        return Address(Register.ZERO, self.variables[first_part])


@lru_cache(maxsize=64)
def schema_of(passing: tuple[str, ...], lasting: tuple[str, ...], tables: tuple[TableShape, ...]) -> Schema:
    """A `Schema` that is shared by all sites of one shape, so that they can share compiled lines too."""
    return Schema(passing, lasting, tables)
