"""Reads an instruction as requests, by the values in each sentence and a word or two around them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from pydantic import BaseModel

from ...core.data import packaged
from .lexicon import LEXICON

_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_VALUE = re.compile(
    r'(?P<before>[\w-]*) ?"(?P<quoted>[^"]*)"'
    rf"|(?:(?P<time>\d\d:\d\d) on )?(?P<day>\d\d?) (?P<month>{'|'.join(_MONTHS)}) (?P<year>\d{{4}})"
    r"|(?P<minutes>\d+) minutes"
    r"|\$(?P<money>\d+(?:[,.]\d+)*)"
    r"|(?P<range>[A-Z]\d+ to [A-Z]\d+)"
    r"|(?P<cell>\b[A-Z]\d+)"
    r"|(?P<phone>\+?\d[\d -]{5,}\d)"
)
_SENTENCE = re.compile(r'(?:"[^"]*"|[^."]|\.(?=\S))+')
_NUMBERING = re.compile(r"^\s*(\(\d+\) )?")
_LATER_CAPITALISED_WORDS = re.compile(r"(?<= )[^\W\d_a-z][\w'-]+(?: [^\W\d_a-z][\w'-]+)*")
_BEYOND_READING = re.compile(r"\b(if|unless|whether|except|those|that number|don't|never|not(?! matter))\b")
"""Words that make a task depend on a condition, a set of records or a figure."""
_ROLE_AFTER = {word: role for role, words in LEXICON.roles.items() for word in words}


class Mention(NamedTuple):
    """A value in a sentence, and what it is: a "date", a "person", the name of a "task", and so on."""

    role: str
    value: str


class Request(NamedTuple):
    """One thing to do.

    Attributes:
        name: The name of the record that it is done to, or "" if there is none.
        values: The value of each field that it gives.
        asks: The field whose value is to be told, if any.
    """

    verb: str
    noun: str
    name: str
    values: dict[str, Mention]
    asks: str


class _Reading(BaseModel, frozen=True, extra="forbid"):
    verb: str
    noun: str
    cue: str
    takes: dict[str, str]
    sets: dict[str, str] = {}
    asks: str = ""


_READINGS = packaged(__package__, "readings.toml", dict[str, list[_Reading]])["readings"]


def parse_instruction(instruction: str) -> list[Request]:
    """Return an instruction's requests in order, or none at all if any part of it cannot be read.

    A sentence without a value, such as "Thank you.", is passed over.
    """
    requests = []
    for sentence in _SENTENCE.findall(instruction):
        words, mentions = split_sentence(sentence)
        if _BEYOND_READING.search(words):
            return []
        if mentions:
            request = _request_in(words, mentions)
            if request is None:
                return []
            requests.append(request)
    return requests


def split_sentence(sentence: str) -> tuple[str, list[Mention]]:
    """Return a sentence's words in lower case, without its values, and then those values."""
    sentence = _NUMBERING.sub("", sentence)
    mentions = [_mention_in(match) for match in _VALUE.finditer(sentence)]
    words = _VALUE.sub(lambda match: f"{match['before'] or ''} _", sentence)
    mentions += [Mention("person", name) for name in _LATER_CAPITALISED_WORDS.findall(words)]
    return words.lower(), mentions


def _mention_in(match: re.Match[str]) -> Mention:
    if match["quoted"] is not None:
        return Mention(_ROLE_AFTER.get(match["before"].lower(), "text"), match["quoted"])
    if match["day"]:
        with suppress(ValueError):
            day = date(int(match["year"]), _MONTHS.index(match["month"]) + 1, int(match["day"]))
            return Mention("moment", f"{day} {match['time']}") if match["time"] else Mention("date", str(day))
        return Mention("no such day", match[0])
    role = str(match.lastgroup)
    return Mention(role, match[role].replace(",", "").replace(" to ", ":"))


def _request_in(words: str, mentions: Sequence[Mention]) -> Request | None:
    for reading in _READINGS:
        values = _values_for(reading, mentions)
        if values and re.search(rf"\b({reading.cue})\b", words):
            name = values.pop("it").value if "it" in values else ""
            values |= {field: Mention("text", value) for field, value in reading.sets.items()}
            return Request(reading.verb, reading.noun, name, values, reading.asks)
    return None


def _values_for(reading: _Reading, mentions: Sequence[Mention]) -> dict[str, Mention]:
    """The mention for each field of a reading, or nothing unless they pair off exactly."""
    values = {
        field: mention
        for field, roles in reading.takes.items()
        for mention in mentions
        if mention.role in roles.split()
    }
    return values if len(values) == len(reading.takes) == len(mentions) else {}
