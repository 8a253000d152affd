"""Draws all the records of a site at once, both as its tables and as the integers that its memory holds.

A kernel draws a number for each cell. Most fields have few enough values to *list* them beforehand, and their
numbers are positions in that list. For the other fields, a number is the value itself, or the record that it
names, or it chooses the words of a pattern.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import product
from math import prod
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from ...core.errors import InputError
from ...core.jit import Array
from ...core.kernel_rng import new_rng
from ...envs.web.schema import Schema, schema_of
from ...envs.web.values import value_of
from .kind import PASSING_VARIABLES, Field, SiteKind, Value
from .records import Tables, has_distinct_values, split_pattern, words_of_pool
from .table_kernels import COLUMN, NO_COLUMN, SPAN, Rule, draw_numbers

_MAX_LISTED_PER_RECORD = 320
"""A column's values are listed if there are at most this many for each of its records."""
_MAX_NAME_TRIES = 5000


class SiteRecords(NamedTuple):
    """A site's records. Scenarios may share them, so copy them before any change."""

    tables: Tables
    memory: Array
    """int64 (memory size): the site's memory, in which all but the tables is blank."""


class _Column(NamedTuple):
    """A column whose values are drawn."""

    table: str
    name: str
    field: Field
    cells: slice
    """Where its records that are in use are in memory."""
    length: int
    """How many of its records are in use."""
    is_name: bool
    is_distinct: bool
    """Whether it names records that have pages of their own, so that its values must all differ."""
    grouped: str
    """For a name, the field whose value decides what `{member}` stands for, if there is one."""
    first_group: int
    """Where that field's column begins in memory."""
    template: str
    """Its pattern, with `%s` for each slot."""
    pools: dict[Value, list[Sequence[str]]]
    """For each group, or else for "", the words of each slot of its pattern."""


@lru_cache(maxsize=256)
def schema_of_kind(kind: SiteKind) -> Schema:
    """Return the layout of memory that all of a kind's sites have. Names are sorted, as in `WebScenario`."""
    tables = sorted((name, table.count, tuple(sorted(table.columns))) for name, table in kind.tables.items())
    return schema_of(PASSING_VARIABLES, tuple(kind.variables), tuple(tables))


def draw_records(kind: SiteKind, seed: int) -> SiteRecords:
    """Draw the records of a site of this kind. Raises `InputError` if a table has too few names."""
    return _drawer_of(kind).draw(seed)


class _TableDrawer:
    """What each cell of a kind's tables can hold, worked out once."""

    def __init__(self, kind: SiteKind) -> None:
        self._kind = kind
        self._schema = schema_of_kind(kind)
        self._fields = {name: table.columns for name, table in kind.tables.items()}
        slices: list[slice] = []
        for name, table in kind.tables.items():
            slices += [self._cells_of(name, field, table.count) for field in table.columns]
        self._cut_into_columns = itemgetter(*slices)
        self._columns: list[_Column] = []
        for name, table in kind.tables.items():
            name_last = table.fields[1:] + table.fields[:1]  # A name can depend on its record's group.
            self._columns += [self._column(name, field) for field in name_last]
        unlisted = [column for column in self._columns if not _is_listed(column)]
        self._text_columns = [column for column in unlisted if column.field.pattern]
        self._text_cells = _cells_in(self._text_columns)
        self._number_cells = _cells_in([column for column in unlisted if column.field.range])
        self._references = [
            (column.cells, self._first_name(column.field.among)) for column in unlisted if column.field.among
        ]
        """The cells of each column that names another table's records, and where that table's names begin."""

        contents: list[Value] = [0]  # A cell that draws nothing has the number 0, and so is blank.
        spans: list[tuple[int, int]] = []
        rows = []
        for column in self._columns:
            is_listed = _is_listed(column)
            groups = self._index_of_groups(column)
            rows.append((_rule_of(column), column.cells.start, column.length, len(spans), groups, is_listed))
            for pools in column.pools.values():
                if is_listed:
                    options = _options_of(column.field, pools)
                    spans.append((len(contents), len(options)))
                    contents += options
                else:
                    spans.append(self._unlisted_span(column.field))
        self._rows = np.array(rows, COLUMN)
        self._spans = np.array(spans, SPAN)
        self._contents = np.array(contents, object)
        self._values = np.array([each if isinstance(each, int) else value_of(each) for each in contents])

    def draw(self, seed: int) -> SiteRecords:
        """Draw the records that a seed gives."""
        numbers = np.zeros(self._schema.size, np.int64)
        too_few = draw_numbers(new_rng(), seed % 2**63, self._rows, self._spans, self._values, numbers)
        if too_few != NO_COLUMN:
            raise _too_few_names(self._columns[too_few])

        # What this looks up for an unlisted column means nothing, and is replaced below.
        memory = self._values.take(numbers, mode="clip")
        contents = self._contents.take(numbers, mode="clip")
        texts = self._texts_of(numbers[self._text_cells].tolist(), contents)
        contents[self._text_cells] = texts
        memory[self._text_cells] = list(map(value_of, texts))
        contents[self._number_cells] = memory[self._number_cells] = numbers[self._number_cells]
        for cells, first_name in self._references:
            names = first_name + numbers[cells]
            contents[cells], memory[cells] = contents[names], memory[names]

        columns = iter(self._cut_into_columns(tuple(contents.tolist())))
        tables: Tables = {
            table: dict(zip(fields, columns, strict=False)) for table, fields in self._fields.items()
        }
        return SiteRecords(tables, memory)

    def _texts_of(self, numbers: list[int], contents: Array) -> list[str]:
        """The text of each of `_text_cells`, given their numbers and the contents of the listed columns."""
        texts: list[str] = []
        for column in self._text_columns:
            first = len(texts)
            for record in range(column.length):
                group = contents[column.first_group + record] if column.grouped else ""
                taken = texts[first:] if column.is_distinct else ()
                texts.append(_text_chosen_by(numbers[first + record], column, group, taken))
        return texts

    def _first_name(self, table: str) -> int:
        return self._schema.column(table, self._kind.tables[table].name_field)

    def _cells_of(self, table: str, field: str, count: int) -> slice:
        first = self._schema.column(table, field)
        return slice(first, first + count)

    def _column(self, table_name: str, name: str) -> _Column:
        kind = self._kind
        table, field = kind.tables[table_name], kind.fields[name]
        is_name = name == table.name_field
        grouped = table.grouped if is_name else ""
        template, pool_names = split_pattern(field.pattern)
        groups = kind.fields[grouped].options if grouped else [""]
        return _Column(
            table=table_name,
            name=name,
            field=field,
            cells=self._cells_of(table_name, name, table.filled_count),
            length=table.filled_count,
            is_name=is_name,
            is_distinct=is_name and bool(table.facts),
            grouped=grouped,
            first_group=self._schema.column(table_name, grouped) if grouped else 0,
            template=template,
            pools={group: [words_of_pool(kind, pool, group) for pool in pool_names] for group in groups},
        )

    def _index_of_groups(self, column: _Column) -> int:
        """The index of the column that has the groups which this one's values depend on, or `NO_COLUMN`."""
        if not column.grouped:
            return NO_COLUMN
        return [(other.table, other.name) for other in self._columns].index((column.table, column.grouped))

    def _unlisted_span(self, field: Field) -> tuple[int, int]:
        if field.range:
            return field.range[0], field.range[1] - field.range[0] + 1
        if field.among:
            return 0, self._kind.tables[field.among].filled_count
        return 0, 0


_drawer_of = lru_cache(maxsize=64)(_TableDrawer)


def _is_listed(column: _Column) -> bool:
    field = column.field
    if field.options or field.among:
        return bool(field.options)
    if field.range:
        value_count = field.range[1] - field.range[0] + 1
    else:
        value_count = sum(prod(map(len, pools)) for pools in column.pools.values())
    return value_count <= _MAX_LISTED_PER_RECORD * column.length


def _rule_of(column: _Column) -> Rule:
    field = column.field
    if field.pattern and not _is_listed(column):
        return Rule.UNBOUNDED
    if column.is_distinct:
        return Rule.DISTINCT
    if field.pattern or column.is_name:
        return Rule.INDEPENDENT
    if field.range:
        return Rule.STRETCHED if has_distinct_values(field, column.length) else Rule.INDEPENDENT
    return Rule.DEALT


def _options_of(field: Field, pools: Sequence[Sequence[str]]) -> Sequence[Value]:
    """Every value of a field, given the words of each slot of any pattern."""
    if field.range:
        return range(field.range[0], field.range[1] + 1)
    template, _ = split_pattern(field.pattern)
    return field.options or [template % words for words in product(*pools)]


def _cells_in(columns: Sequence[_Column]) -> Array:
    """The cells of these columns' records that are in use."""
    cells = [cell for column in columns for cell in range(column.cells.start, column.cells.stop)]
    return np.array(cells, np.int64)


def _text_chosen_by(first_number: int, column: _Column, group: Value, taken: Sequence[str]) -> str:
    """The text of a number or, if that is taken, of the next number whose text is not.

    A number is read as digits, each in the base of its pool's size, and each digit chooses a word.
    """
    for number in range(first_number, first_number + _MAX_NAME_TRIES):
        words, digits_left = [], number
        for pool in column.pools[group]:
            digits_left, digit = divmod(digits_left, len(pool))
            words.append(pool[digit])
        text = column.template % tuple(words)
        if text not in taken:
            return text
    raise _too_few_names(column)


def _too_few_names(column: _Column) -> InputError:
    return InputError(f"the field {column.name!r} has too few values to name each record")
