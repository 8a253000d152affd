"""Fills a kind's tables with records."""

import re
from collections.abc import Sequence
from functools import cache
from random import Random

from ...core.rng import pick, shuffled
from .kinds import Field, Kind, Table

Value = str | int
Tables = dict[str, dict[str, list[Value]]]
_NUMBERS = {"number": tuple(map(str, range(1, 100))), "digits": tuple(map(str, range(100, 1000)))}


@cache
def _parts(pattern: str) -> tuple[str, list[str]]:
    return re.sub(r"\{\w+\}", "%s", pattern), re.findall(r"\{(\w+)\}", pattern)


def draw_value(random: Random, kind: Kind, field: Field, group: Value = "") -> Value:
    if field.options:
        return pick(random, field.options)
    form, pools = _parts(field.pattern)
    members = kind.members.get(str(group)) or next(iter(kind.members.values()), ())
    return form % tuple(
        [pick(random, kind.pools.get(pool) or _NUMBERS.get(pool) or members) for pool in pools]
    )


def draw_tables(random: Random, kind: Kind) -> Tables:
    tables: Tables = {}
    for name, table in kind.tables.items():
        count = table.count - table.spare
        columns = {
            field: _column(random, kind, kind.fields[field], count, tables) for field in table.fields[1:]
        }
        if table.fields:
            columns = {table.fields[0]: _names(random, kind, table, columns.get(table.grouped))} | columns
        tables[name] = {field: values + [0] * table.spare for field, values in columns.items()}
        tables[name] |= {field: [0] * table.count for field in table.blank}
    return tables


def _names(random: Random, kind: Kind, table: Table, groups: Sequence[Value] | None) -> list[Value]:
    """They differ, if records have pages of their own."""
    field, names = kind.fields[table.fields[0]], list[Value]()
    for group in groups or [""] * (table.count - table.spare):
        while (name := draw_value(random, kind, field, group)) in names and table.facts:
            pass
        names.append(name)
    return names


def _column(random: Random, kind: Kind, field: Field, count: int, tables: Tables) -> list[Value]:
    draw = random.random
    if field.range:
        # One from each of as many stretches, so that there is always just one least and one most.
        least, stretch = field.range[0], (field.range[1] - field.range[0]) // count
        return shuffled(random, [least + rank * stretch + int(draw() * stretch) for rank in range(count)])
    if field.pattern:
        form, pools = _parts(field.pattern)
        choices = [kind.pools.get(pool) or _NUMBERS[pool] for pool in pools]
        drawn = [[words[int(draw() * len(words))] for _ in range(count)] for words in choices]
        return [form % words for words in zip(*drawn, strict=True)]
    options = field.options or [name for name in next(iter(tables[field.among].values())) if name]
    return shuffled(random, (list(options) * (count // len(options) + 1))[:count])
