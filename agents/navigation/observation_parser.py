"""Parses an observation of the text view. Signs are not read, since only the user gives orders."""

import re
from typing import NamedTuple

from ...envs.navigation.cells import COLOURS, UNKNOWN, code_of
from ...envs.navigation.geometry import AGENT_COLUMN, HEADINGS, VIEW_SIZE
from ...envs.navigation.text import LETTERS

Offset = tuple[int, int]
"""How many cells ahead of the agent something is, and how many to its right."""
IN_FRONT: Offset = (1, 0)

_THING = rf"a (?:(?P<colour>{'|'.join(COLOURS)}) )?(?P<kind>\w+)(?: \((?P<state>\w+)\))?"
_SUMMARY = re.compile(
    rf"^You face (?P<heading>\w+) and carry (?:{_THING}|nothing)\. You see (?P<things>.*)", re.MULTILINE
)
_THING_IN_SIGHT = re.compile(rf"{_THING} at (?P<ahead>\d) ahead(?:, (?P<aside>\d) (?P<side>left|right))?")
_TERRAIN_BY_LETTER = {letter: code for code, letter in LETTERS.items() if code != UNKNOWN}


class ParsedObservation(NamedTuple):
    """What one observation says. Things and terrain are given as cells' codes."""

    heading: int
    held: int | None
    things: dict[Offset, int]
    terrain: dict[Offset, int]


def has_view(reply: str) -> bool:
    """Whether a reply shows the agent's view, as the answer to a question does not."""
    return bool(_SUMMARY.search(reply))


def parse_observation(text: str) -> ParsedObservation:
    """Parse an observation, whose last lines must be the picture of the agent's view in letters."""
    summary = _SUMMARY.search(text)
    assert summary
    held = _code_in(summary) if summary["kind"] else None
    things = {_offset_in(match): _code_in(match) for match in _THING_IN_SIGHT.finditer(summary["things"])}
    terrain = {}
    picture = text.splitlines()[-VIEW_SIZE:]
    for ahead, row in enumerate(reversed(picture)):
        for right, letter in enumerate(row, -AGENT_COLUMN):
            if letter in _TERRAIN_BY_LETTER:
                terrain[ahead, right] = _TERRAIN_BY_LETTER[letter]
    return ParsedObservation(HEADINGS.index(summary["heading"]), held, things, terrain)


def _code_in(match: re.Match[str]) -> int:
    return code_of(match["kind"], match["colour"] or "grey", match["state"] or "closed")


def _offset_in(match: re.Match[str]) -> Offset:
    aside = int(match["aside"] or 0)
    right = -aside if match["side"] == "left" else aside
    return int(match["ahead"]), right
