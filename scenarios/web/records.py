"""Draws the records of a site: a value for each field of each of its kind's tables."""

import re
from collections.abc import Sequence
from functools import cache
from random import Random

from ...core.errors import InputError
from ...core.rng import pick, shuffled
from .kind import Field, SiteKind, Table, Value

Columns = dict[str, list[Value]]
"""A table's values, field by field. The first field holds the records' names, and 0 is blank."""
Tables = dict[str, Columns]
NUMBER_POOLS = {"number": tuple(map(str, range(1, 100))), "digits": tuple(map(str, range(100, 1000)))}
MEMBER = "member"
"""In a pattern, `{member}` is one of the words that the kind has for the record's group."""
POOL_SLOT = re.compile(r"\{(\w+)\}")
_MAX_NAME_TRIES = 5000


def record_names(columns: Columns) -> list[Value]:
    """Return the column of a table that names its records."""
    return next(iter(columns.values()))


def words_of_pool(kind: SiteKind, pool: str, group: Value = "") -> Sequence[str]:
    """Return the words that `{pool}` stands for in a pattern.

    `{member}` stands for the words of `group` or, if the kind has none for it, for those of its first group.
    """
    if pool == MEMBER:
        return kind.members.get(str(group)) or next(iter(kind.members.values()))
    return kind.pools.get(pool) or NUMBER_POOLS[pool]


def draw_tables(rng: Random, kind: SiteKind) -> Tables:
    """Draw all the records of a site of this kind."""
    tables: Tables = {}
    for name, table in kind.tables.items():
        drawn: Columns = {}
        for field in table.fields[1:]:
            drawn[field] = _draw_column(rng, kind, kind.fields[field], table.filled_count, tables)
        if table.fields:  # Names are drawn last, since they can depend on the records' groups.
            groups = drawn.get(table.grouped, [""] * table.filled_count)
            drawn[table.name_field] = _draw_names(rng, kind, table, groups)
        tables[name] = {field: drawn[field] + [0] * table.spare for field in table.fields}
        tables[name] |= {field: [0] * table.count for field in table.blank}
    return tables


def draw_value(rng: Random, kind: SiteKind, field: Field, tables: Tables, group: Value = "") -> Value:
    """Draw one value of a field. `tables` serves a field with `among`, and `group` one with `{member}`."""
    if field.pattern:
        template, pools = _split_pattern(field.pattern)
        return template % tuple([pick(rng, words_of_pool(kind, pool, group)) for pool in pools])
    if field.range:
        lowest, highest = field.range
        return pick(rng, range(lowest, highest + 1))
    return pick(rng, _options_of(field, tables))


def has_distinct_values(field: Field, count: int) -> bool:
    """Whether a column of that many records has numbers that all differ, and so one least and one most."""
    return field.range is not None and field.range[1] - field.range[0] >= count


@cache
def _split_pattern(pattern: str) -> tuple[str, list[str]]:
    """A template for the `%` operator, and the pools that fill it."""
    return POOL_SLOT.sub("%s", pattern.replace("%", "%%")), POOL_SLOT.findall(pattern)


def _options_of(field: Field, tables: Tables) -> Sequence[Value]:
    return field.options or [name for name in record_names(tables[field.among]) if name]


def _draw_names(rng: Random, kind: SiteKind, table: Table, groups: Sequence[Value]) -> list[Value]:
    """Draw a name for each record, given its group. The names all differ if records have their own pages."""
    field = kind.fields[table.name_field]
    names: list[Value] = []
    for group in groups:
        for _ in range(_MAX_NAME_TRIES):
            name = draw_value(rng, kind, field, {}, group)
            if not table.facts or name not in names:
                break
        else:
            raise InputError(f"the field {table.name_field!r} has too few values to name each record")
        names.append(name)
    return names


def _draw_column(rng: Random, kind: SiteKind, field: Field, count: int, tables: Tables) -> list[Value]:
    """Draw a field's values for `count` records."""
    draw = rng.random
    if field.pattern:
        template, pools = _split_pattern(field.pattern)
        if not pools:
            return [field.pattern] * count
        choices = [words_of_pool(kind, pool) for pool in pools]
        words_by_pool = [[words[int(draw() * len(words))] for _ in range(count)] for words in choices]
        return [template % words for words in zip(*words_by_pool, strict=True)]
    if field.range and has_distinct_values(field, count):
        # The range is cut into a stretch for each record, so no two values are equal.
        lowest, highest = field.range
        stretch = (highest - lowest) // count
        return shuffled(rng, [lowest + rank * stretch + int(draw() * stretch) for rank in range(count)])
    if field.range:
        return [draw_value(rng, kind, field, tables) for _ in range(count)]
    # The options are dealt out in turn, so that each is about as common as the others.
    options = list(_options_of(field, tables))
    rounds = count // len(options) + 1
    return shuffled(rng, (options * rounds)[:count])
