"""Works out which of a form's, a tool's or a record's fields has a meaning, whatever it is called."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from .lexicon import LEXICON, resemblance

_SHAPES = {
    "address": re.compile(r"\S+@\S+(, \S+@\S+)*"),
    "moment": re.compile(r"\d{4}.\d\d.\d\d.\d\d:\d\d(:\d\d)?"),
    "date": re.compile(r"\d{4}[-/]\d\d[-/]\d\d"),
    "boolean": re.compile(r"yes|no"),
    "number": re.compile(r"-?\d+(\.\d+)?"),
    "phone": re.compile(r"\+?[\d ()-]{7,}"),
}
_HINTED_SHAPES = {"HH:MM": "moment", "YYYY": "date", "address": "address"}


class Entry(NamedTuple):
    """A record as a list shows it.

    Attributes:
        handle: Whatever the desk that listed it needs to come back to it.
        values: Its values as text, by their labels.
    """

    handle: str
    values: dict[str, str]


class Field(NamedTuple):
    """All that can be seen of one field."""

    label: str
    held: str = ""
    hint: str = ""
    choices: tuple[str, ...] = ()


class _Evidence(NamedTuple):
    """Why a field may be the one that is meant, the weightiest reason first."""

    name: int
    is_hinted: bool
    has_value_elsewhere: bool
    has_same_shape: bool


def shape_of(text: str) -> str:
    """Return what kind of value a text looks like, such as "date"; "text" if nothing else; "" if blank."""
    for shape, pattern in _SHAPES.items():
        if pattern.fullmatch(text):
            return shape
    return "text" if text else ""


def field_for(meaning: str, value: str, fields: Iterable[Field], entries: Sequence[Entry]) -> Field | None:
    """Return the likeliest field for a meaning of the lexicon, or None if none could be it.

    Args:
        meaning: Such as "location".
        value: What is to be written there, or "" if the field is only to be read.
        fields: The candidates. Of equally likely ones, the first is taken.
        entries: Other records of the same kind, which show what each field tends to hold.
    """
    term = LEXICON.fields[meaning]
    candidates = []
    for field in fields:
        examples = [entry.values[field.label] for entry in entries if entry.values.get(field.label)]
        shape = _shape_of_field(field, examples)
        name = resemblance(field.label, meaning, LEXICON.fields)
        is_not_offered = value and field.choices and value not in field.choices
        if name < 0 or is_not_offered or (name == 0 and shape not in ("", term.shape)):
            continue
        is_hinted = bool(term.pattern and re.search(term.pattern, field.hint))
        evidence = _Evidence(name, is_hinted, value in (*field.choices, *examples), shape == term.shape)
        candidates.append((evidence, field))
    if not candidates:
        return None
    return max(candidates, key=lambda candidate: candidate[0])[1]


def _shape_of_field(field: Field, examples: Sequence[str]) -> str:
    for words, shape in _HINTED_SHAPES.items():
        if words in field.hint:
            return shape
    return shape_of(field.held or next(iter(examples), ""))
