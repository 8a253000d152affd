"""The types of fields, and how what an agent typed is read as a value of one."""

import math
import re
from collections.abc import Callable
from datetime import datetime
from functools import lru_cache
from typing import Annotated, Literal, Self

from pydantic import BaseModel, StringConstraints, model_validator

from ...core.errors import did_you_mean
from ...core.models import FailsFast
from .calls import Refusal

Value = str | bool | int | float | tuple[str, ...]
Record = dict[str, Value]
"""A value for "id" and for each field. States share records, so one is never changed in place."""
Name = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_]{0,39}$")]
FieldType = Literal[
    "text", "long_text", "integer", "number", "boolean", "date", "datetime", "email", "choice", "reference"
]

MAX_LETTERS = 10_000
MAX_ITEMS = 100
MAX_NUMBER = 10**15
ORDERED_TYPES = ("integer", "number", "date", "datetime")
"""The types that a search bounds from below and above."""
_LISTABLE_TYPES = ("text", "email", "choice", "reference")
_NUMBER = re.compile(r"[-+]?[$€£]?(?:(?:[0-9]{1,3}(?:,[0-9]{3}){1,5}|[0-9]{1,30})(?:\.[0-9]*)?|\.[0-9]+)")
_NUMBER_MARKS = re.compile("[$€£,]")
_MOMENT = re.compile(
    r"(\d{4})[-/](\d\d?)[-/](\d\d?)(?:[ T](\d\d?):(\d\d)(?::(\d\d))?)?", re.ASCII | re.IGNORECASE
)
_ADDRESS = re.compile(r"[^\s@,;<>]+@[^\s@,;<>]+")
_NAMED_ADDRESS = re.compile(r"[^<>@]*<([^<>]*)>")
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


class Field(FailsFast, BaseModel, frozen=True, extra="forbid"):
    """The type of a record's field, or of an operation's parameter."""

    type: FieldType = "text"
    many: bool = False
    """Whether it holds a list of values."""
    required: bool = False
    choices: tuple[str, ...] = ()
    table: str = ""
    """For a reference, the table whose ids it holds."""
    default: Value = ""
    description: str = ""
    examples: tuple[Value, ...] = ()
    """Values for the generator to draw from."""

    @model_validator(mode="after")
    def _check_type(self) -> Self:
        if bool(self.choices) != (self.type == "choice"):
            raise ValueError("a field has `choices` if, and only if, its type is 'choice'")
        if bool(self.table) != (self.type == "reference"):
            raise ValueError("a field has a `table` if, and only if, its type is 'reference'")
        if self.many and self.type not in _LISTABLE_TYPES:
            raise ValueError(f"only these types can be `many`: {', '.join(_LISTABLE_TYPES)}")
        try:
            for value in (self.default, *self.examples):
                read_value(self, value)
        except Refusal as refusal:
            raise ValueError(f"the default or an example is wrong: {refusal}") from None
        return self


def is_blank(value: object) -> bool:
    """Whether a value is missing. Zero and False are not."""
    return value is None or value in ("", (), [])


def as_text(value: Value) -> str:
    """Write a value as a person would type it. `read_value` reads it back."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, tuple):
        return ", ".join(value)
    return f"{value:.10f}".rstrip("0").rstrip(".")


@lru_cache(maxsize=4096)  # Writing one cell has all of a sheet's cells read again.
def number_in(text: str) -> int | float | None:
    """Return the number that a text such as "12", "-0.5" or "$1,200" spells, or None."""
    if not _NUMBER.fullmatch(text):
        return None
    number = float(_NUMBER_MARKS.sub("", text))
    return int(number) if number.is_integer() else number


def with_plain_dates(text: str) -> str:
    """Return a text with each date and time in it as records store them, whatever the layout shows."""
    return _MOMENT.sub(_plain_date, text)


def _plain_date(parts: re.Match[str]) -> str:
    year, month, day, hour, minute, second = parts.groups()
    plain = f"{year}-{month.zfill(2)}-{day.zfill(2)}"
    if hour:
        plain += f" {hour.zfill(2)}:{minute}"
    if second not in (None, "00"):
        plain += f":{second}"
    return plain


def read_value(field: Field, given: object) -> Value:
    """Return a tool's argument, or a form's text, as a field stores it. Raises `Refusal` if it cannot be."""
    if not field.many:
        return _read_one(field, given)
    items = given
    if isinstance(given, str):
        items = re.split("[,;]", given)
    elif not isinstance(given, list | tuple):
        items = [given]
    assert isinstance(items, list | tuple)
    if len(items) > MAX_ITEMS:
        raise Refusal(f"a list has at most {MAX_ITEMS} items")
    values = [as_text(_read_one(field, item)) for item in items]
    if field.type == "text":
        return tuple(values) if any(values) else ()  # A row of cells may have gaps and repeats.
    return tuple(dict.fromkeys(filter(None, values)))


def _read_one(field: Field, given: object) -> Value:
    if not isinstance(given, str):
        given = _as_typed(given)
    if len(given) > MAX_LETTERS:
        raise Refusal(f"a text has at most {MAX_LETTERS:,} characters")
    if not given.isascii() and re.search("[\ud800-\udfff]", given):
        raise Refusal("the text has half of a surrogate pair, which is no character")
    text = given.strip()
    if not text:
        return False if field.type == "boolean" else ""
    return _READERS[field.type](field, text)


def _as_typed(given: object) -> str:
    if given is None:
        return ""
    if not isinstance(given, int | float):
        raise Refusal(f"expected one value, not {given!a:.60}")
    if abs(given) > MAX_NUMBER or math.isnan(given):
        raise Refusal(f"a number is at most {MAX_NUMBER:,}")
    return as_text(given)


def _read_text(_field: Field, text: str) -> Value:
    return text


def _read_number(field: Field, text: str) -> Value:
    number = number_in(text)
    if number is None:
        raise Refusal(f"{text!a:.60} is not a number")
    if abs(number) > MAX_NUMBER:
        raise Refusal(f"a number is at most {MAX_NUMBER:,}")
    if field.type == "integer" and not isinstance(number, int):
        raise Refusal(f"{text!a:.60} is not a whole number")
    return number


def _read_boolean(_field: Field, text: str) -> Value:
    if text.lower() not in _BOOLEANS:
        raise Refusal(f"{text!a:.60} is neither true nor false")
    return _BOOLEANS[text.lower()]


def _read_moment(field: Field, text: str) -> Value:
    wants_time = field.type == "datetime"
    parts = _MOMENT.fullmatch(text)
    if not parts or wants_time != bool(parts[4]):
        wanted = "a date and time, such as 2031-12-25 14:30" if wants_time else "a date, such as 2031-12-25"
        raise Refusal(f"{text!a:.60} is not {wanted}")
    plain = _plain_date(parts)
    try:
        datetime.fromisoformat(plain)
    except ValueError as error:
        raise Refusal(f"{text!a:.60} is not a real date: {error}") from None
    return plain


def _read_address(_field: Field, text: str) -> Value:
    if _ADDRESS.fullmatch(text):
        return text.lower()
    named = _NAMED_ADDRESS.fullmatch(text)
    if not (named and _ADDRESS.fullmatch(named[1])):
        raise Refusal(f"{text!a:.60} is not an e-mail address")
    return named[1].lower()


def _read_choice(field: Field, text: str) -> Value:
    wanted = text.casefold()
    for choice in field.choices:
        if choice.casefold() == wanted:
            return choice
    raise Refusal(f"{text!a:.60} is not a choice{did_you_mean(text, field.choices)}")


_READERS: dict[str, Callable[[Field, str], Value]] = {
    "text": _read_text,
    "long_text": _read_text,
    "reference": _read_text,
    "integer": _read_number,
    "number": _read_number,
    "boolean": _read_boolean,
    "date": _read_moment,
    "datetime": _read_moment,
    "email": _read_address,
    "choice": _read_choice,
}
