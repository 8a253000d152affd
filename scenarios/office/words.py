"""Puts values and patterns into English."""

from collections.abc import Sequence
from datetime import date

_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


def quoted(text: object) -> str:
    """Put a name or a text in double quotes."""
    return f'"{text}"'


def capitalised(text: str) -> str:
    """Make the first letter a capital, and leave the rest as they are."""
    return text[:1].upper() + text[1:]


def filled(pattern: str, **values: str) -> str:
    """Fill in a pattern, in which `{Name}` is `{name}` with a capital."""
    capitals = {capitalised(name): capitalised(value) for name, value in values.items()}
    return pattern.format_map(values | capitals)


def joined(items: Sequence[str]) -> str:
    """Write a list as "a", "a and b" or "a, b and c"."""
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def date_words(value: str) -> str:
    """Write the day of a stored date or moment as "4 March 2031"."""
    day = date.fromisoformat(value[:10])
    return f"{day.day} {_MONTHS[day.month - 1]} {day.year}"


def moment_words(value: str) -> str:
    """Write a stored moment as "14:30 on 4 March 2031"."""
    return f"{value[11:]} on {date_words(value)}"
