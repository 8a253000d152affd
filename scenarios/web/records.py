"""A site's tables, and how one value of a field is drawn. table_drawer.py draws whole tables."""

import re
from collections.abc import Sequence
from functools import cache
from random import Random

from ...core.rng import pick
from .kind import Field, SiteKind, Value

Columns = dict[str, Sequence[Value]]
"""A table's values, field by field. The first field holds the records' names, and 0 is blank."""
Tables = dict[str, Columns]
NUMBER_POOLS = {"number": tuple(map(str, range(1, 100))), "digits": tuple(map(str, range(100, 1000)))}
MEMBER = "member"
"""In a pattern, `{member}` is one of the words that the kind has for the record's group."""
POOL_SLOT = re.compile(r"\{(\w+)\}")


def record_names(columns: Columns) -> Sequence[Value]:
    """Return the column of a table that names its records."""
    return next(iter(columns.values()))


def words_of_pool(kind: SiteKind, pool: str, group: Value = "") -> Sequence[str]:
    """Return the words that `{pool}` stands for in a pattern.

    `{member}` stands for the words of `group` or, if the kind has none for it, for those of its first group.
    """
    if pool == MEMBER:
        return kind.members.get(str(group)) or next(iter(kind.members.values()))
    return kind.pools.get(pool) or NUMBER_POOLS[pool]


def draw_value(rng: Random, kind: SiteKind, field: Field, tables: Tables, group: Value = "") -> Value:
    """Draw one value of a field. `tables` serves a field with `among`, and `group` one with `{member}`."""
    if field.pattern:
        template, pools = split_pattern(field.pattern)
        return template % tuple([pick(rng, words_of_pool(kind, pool, group)) for pool in pools])
    if field.range:
        lowest, highest = field.range
        return pick(rng, range(lowest, highest + 1))
    return pick(rng, _options_of(field, tables))


def has_distinct_values(field: Field, count: int) -> bool:
    """Whether a column of that many records has numbers that all differ, and so one least and one most."""
    return field.range is not None and field.range[1] - field.range[0] >= count


@cache
def split_pattern(pattern: str) -> tuple[str, list[str]]:
    """Return a template for the `%` operator, and the pools that fill it."""
    return POOL_SLOT.sub("%s", pattern.replace("%", "%%")), POOL_SLOT.findall(pattern)


def _options_of(field: Field, tables: Tables) -> Sequence[Value]:
    return field.options or [name for name in record_names(tables[field.among]) if name]
