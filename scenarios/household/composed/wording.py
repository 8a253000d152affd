"""Reads the sentences of composed tasks from wording.toml."""

from functools import cache
from typing import Any

from ....core.data import packaged


@cache
def _sentences() -> dict[str, Any]:
    return packaged(__package__, "wording.toml", dict[str, str | dict[str, tuple[str, str]]])


def sentence(key: str, **fields: object) -> str:
    """Return the sentence of this key, with its fields filled in."""
    pattern: str = _sentences()[key]
    return pattern.format_map(fields)


def job_sentence(phrasing: str, things: str, is_plural: bool, verb: str, where: str) -> str:
    """Return the words that ask for things to be put somewhere, after a treatment if there is a `verb`."""
    moving, treating = _sentences()["jobs"][phrasing]
    pattern: str = treating if verb else moving
    return pattern.format(things=things, it="them" if is_plural else "it", verb=verb, where=where)


def capitalised(text: str) -> str:
    """Return a text with its first letter in upper case, and the others as they are."""
    return text[0].upper() + text[1:]
