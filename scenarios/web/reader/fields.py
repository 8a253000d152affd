"""Checks a kind's fields and pools, and fills in their defaults."""

import re
from math import prod

from ....envs.web.arrays import MAX_TYPED_BYTES
from ....envs.web.spelling import normal_form
from ...content import ContentError
from ..kind import FACT_SLOT, Field, Keys, SiteKind, Value
from ..records import MEMBER, NUMBER_POOLS, POOL_SLOT, words_of_pool
from .checks import check_distinct, check_known, check_not_reserved, label_from

_SOURCES = ("pattern", "range", "options", "among", "checkbox")


def complete_fields(kind: SiteKind) -> None:
    """Check each pool and field, and give a field the labels and wordings that it lacks."""
    for name in kind.pools:
        check_not_reserved(("pools", name), name, [MEMBER])
    for name, field in kind.fields.items():
        keys = ("fields", name)
        check_not_reserved(keys, name, [FACT_SLOT])
        _check_source(kind, keys, field)
        if not re.fullmatch(r'[^{}"“”]*\{\}[^{}"“”]*', field.shown):
            raise ContentError((*keys, "shown"), 'write {} once where the value goes, as in "${}" or "{} kg"')
        field.labels = field.labels or (label_from(name),)
        label = field.labels[0]
        field.noun = field.noun or label.lower()
        field.question = field.question or f"what its {field.noun} is"
        field.comparison = field.comparison or f"has the higher {field.noun}"
        field.orders = field.orders or ((f"{label}: low to high", f"{label}: high to low"),)


def count_values(kind: SiteKind, field: Field, group: Value = "") -> int:
    """Return how many different values a field with a pattern, a range or options can have."""
    if field.pattern:
        return prod(len(set(words_of_pool(kind, pool, group))) for pool in POOL_SLOT.findall(field.pattern))
    if field.range:
        return field.range[1] - field.range[0] + 1
    return len(field.options)


def _check_source(kind: SiteKind, keys: Keys, field: Field) -> None:
    """Check the attribute that gives a field its values. A field may have at most one of `_SOURCES`."""
    sources = [source for source in _SOURCES if getattr(field, source)]
    if len(sources) > 1:
        raise ContentError(keys, f"give either {sources[0]} or {sources[1]}, not both")
    if field.pattern:
        _check_pattern(kind, (*keys, "pattern"), field.pattern)
    if field.range and field.range[0] > field.range[1]:
        raise ContentError((*keys, "range"), "give the lowest and then the highest")
    if len({type(option) for option in field.options}) > 1:
        raise ContentError((*keys, "options"), "give either numbers or texts, not both")
    check_distinct((*keys, "options"), [normal_form(str(option)) for option in field.options])
    if field.spoken and len(field.spoken) != len(field.options):
        raise ContentError((*keys, "spoken"), "give one text for each of its `options`")
    check_distinct((*keys, "spoken"), field.spoken)
    if field.among:
        check_known((*keys, "among"), field.among, kind.tables, "table")
        if not kind.tables[field.among].fields:
            raise ContentError(
                (*keys, "among"), f"{field.among} has no `fields`, so its records have no names"
            )
    if field.secret and not (field.pattern or field.range):
        raise ContentError(keys, "a secret field needs a pattern or a range")


def _check_pattern(kind: SiteKind, keys: Keys, pattern: str) -> None:
    fixed_text = POOL_SLOT.sub("", pattern)
    if re.search(r'[{}"“”]', fixed_text):
        raise ContentError(keys, "braces go round the name of a pool, and double quotes cannot be used")
    max_bytes = len(fixed_text.encode())
    for pool in POOL_SLOT.findall(pattern):
        if pool == MEMBER:
            words = [word for members in kind.members.values() for word in members]
            if not words:
                raise ContentError(keys, "{member} needs a [members] table")
        else:
            check_known(keys, pool, [*kind.pools, *NUMBER_POOLS], "pool")
            words = list(words_of_pool(kind, pool))
        max_bytes += max(len(word.encode()) for word in words)
    if max_bytes > MAX_TYPED_BYTES:
        raise ContentError(
            keys, f"a value could have {max_bytes} bytes, and a text box takes {MAX_TYPED_BYTES}"
        )
