"""Rewrites an instruction in a phrasing that the planner has memorised as that task type's plainest phrasing.

The planner has memorised the phrasings of the `train` split and no others. Any other text is left as it is.
"""

import re
from functools import cache

from ...scenarios.web.kind import FACT_SLOT, SLOT
from ...scenarios.web.trained import Phrasing, sign_in_phrasings, trained_phrasings

_QUOTED_VALUE = r'"[^"]+"'
_BARE_VALUE = r"[A-Z0-9][\w'-]*(?: [A-Z0-9][\w'-]*)*|[^\s\"]+"
"""A name or an address, whose words all have capitals, or else one word, such as an email address."""


def in_plain_words(instruction: str) -> str:
    """Restate an instruction's request, and any sentence about signing in, in their plainest phrasings."""
    request, sign_in = instruction, ""
    for pattern, phrasing in _sign_in_patterns():
        match = pattern.search(instruction)
        if match:
            request = instruction[: match.start()] + instruction[match.end() :]
            sign_in = " " + _plainest(phrasing, match)
            break
    request = request.strip()
    for pattern, phrasing in _request_patterns():
        match = pattern.fullmatch(request)
        if match:
            return _plainest(phrasing, match) + sign_in
    return request + sign_in


def _plainest(phrasing: Phrasing, match: re.Match[str]) -> str:
    """The plainest phrasing, with the values that `match` found."""

    def filled(slot: re.Match[str]) -> str:
        words = match[slot["name"]]
        value = phrasing.meanings.get(slot["name"], {}).get(words, words.strip('"'))
        if slot["name"] != FACT_SLOT:
            return f'"{value}"'
        return f"has the higher {value}" if slot["form"] == "comparison" else value

    return SLOT.sub(filled, phrasing.plainest)


@cache
def _request_patterns() -> list[tuple[re.Pattern[str], Phrasing]]:
    return [(_pattern_of(phrasing), phrasing) for phrasing in trained_phrasings()]


@cache
def _sign_in_patterns() -> list[tuple[re.Pattern[str], Phrasing]]:
    return [(_pattern_of(phrasing), phrasing) for phrasing in sign_in_phrasings()]


def _pattern_of(phrasing: Phrasing) -> re.Pattern[str]:
    """A pattern that matches the phrasing, with a named group for each slot."""
    parts, position = [], 0
    for slot in SLOT.finditer(phrasing.text):
        fillings = "|".join(map(re.escape, phrasing.meanings.get(slot["name"], ()))) or _BARE_VALUE
        parts.append(re.escape(phrasing.text[position : slot.start()]))
        parts.append(f"(?P<{slot['name']}>{_QUOTED_VALUE}|{fillings})")
        position = slot.end()
    parts.append(re.escape(phrasing.text[position:]))
    return re.compile("".join(parts))
