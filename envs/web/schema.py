"""Where each variable and column of a site is in its memory."""

from collections.abc import Sequence
from functools import lru_cache

from ...core.errors import InputError, did_you_mean
from .arrays import Register
from .language import Name

MAX_CELLS = 60_000
_BUILT_IN = {name: Register[name.upper()].value for name in ("page", "found", "more", "alert", "notice")}
Place = tuple[int, int]
"""A base and an offset."""
Table = tuple[str, int, tuple[str, ...]]
"""A name, a number of records, and fields."""


class Schema:
    """Where each variable and column is in memory."""

    def __init__(self, passing: Sequence[str], lasting: Sequence[str], tables: Sequence[Table]) -> None:
        names = [*passing, *lasting]
        self.variables = _BUILT_IN | {name: at for at, name in enumerate(names, Register.VARIABLES)}
        if len(self.variables) < len(_BUILT_IN) + len(names):
            raise InputError(
                f"variables need names that differ from each other and from {', '.join(_BUILT_IN)}"
            )
        self.tables = {name: number for number, (name, _, _) in enumerate(tables)}
        self.counts = {name: count for name, count, _ in tables}
        self.lasting = Register.VARIABLES + len(passing)
        self.first_column = self.size = Register.VARIABLES + len(names)
        self.columns: dict[tuple[str, str], int] = {}
        self.lengths: dict[int, int] = {}
        """Of each column, by its offset."""
        for name, count, fields in tables:
            for field in fields:
                self.columns[name, field] = self.size
                self.lengths[self.size] = count
                self.size += count
        if self.size > MAX_CELLS:
            raise InputError(f"the tables hold more than the limit of {MAX_CELLS:,} values")

    def table(self, name: str) -> int:
        if name not in self.tables:
            raise InputError(f"there is no table {name!r}{did_you_mean(name, self.tables)}")
        return self.tables[name]

    def column(self, table: str, field: str) -> int:
        self.table(table)
        if (table, field) not in self.columns:
            fields = [one for own, one in self.columns if own == table]
            raise InputError(f"{table} has no field {field!r}{did_you_mean(field, fields)}")
        return self.columns[table, field]

    def place(self, name: Name, rows: str) -> Place:
        table, _, field = name.text.partition(".")
        if table == "row":
            if not rows:
                raise InputError("there is a 'row' only under an 'each'")
            return Register.ROW, self.column(rows, field)
        if field:
            return Register.OPEN + self.table(table), self.column(table, field)
        if table not in self.variables:
            raise InputError(f"there is no variable {table!r}{did_you_mean(table, self.variables)}")
        return Register.ZERO, self.variables[table]


schema_of = lru_cache(maxsize=64)(Schema)
