"""Reads and writes VirtualHome's script lines, such as `[PUTIN] <cup> (123) <sink> (45)`."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from ...core.data import packaged
from ...core.errors import did_you_mean, printable
from .graph import Node

DONE = "done"
"""The command that ends an episode and has it judged."""
SENTENCES = packaged(__package__, "actions.toml", dict[str, str])
"""For each action, what the agent is told once it is done."""
ARITIES = {verb: sentence.count("{") for verb, sentence in SENTENCES.items()}
"""For each action, how many objects it takes."""
UNIMPLEMENTED = ("LOOKAT_SHORT", "LOOKAT_LONG")
"""Actions of one object that VirtualHome can read and cannot carry out."""
UNREADABLE = ("parsing", "hallucination", "argument_number")
"""The kinds of error in a line itself, whatever the state."""

_MAX_LINE_LETTERS = 500
_OTHER_SPELLINGS = {"LOOKAT_MEDIUM": "LOOKAT"}
_ACTION = re.compile(r"\[\s*(\w+)\s*\]")
_OBJECT = re.compile(r"\s*<[^<>]*>\s*\(\s*(?:[0-9]+\.)?([0-9]+)\s*\)")
"""In a program's `(1.123)`, the node's id is the part after the dot."""
_LINE_NUMBER = re.compile(r"\s*(\[\d+\])?")
"""VirtualHome prints a line with its number after it."""
_FORM = "Write a line such as [GRAB] <cup> (123), or done."


class Line(NamedTuple):
    """An action, and the ids of its objects."""

    verb: str
    ids: tuple[int, ...] = ()

    def spelled(self, nodes: Mapping[int, Node]) -> str:
        """Return it as a script line."""
        return " ".join([f"[{self.verb}]", *[nodes[node].label for node in self.ids]])


class Refusal(NamedTuple):
    """Why a line did nothing."""

    kind: str
    """EAI's kind of error, such as "missing_step"."""
    reason: str

    def __str__(self) -> str:
        return f"{self.kind}: {self.reason}"


def read_line(text: str) -> Line | Refusal:
    """Read a script line in any letter case. As in VirtualHome, only the ids count, and not the names."""
    if len(text) > _MAX_LINE_LETTERS:
        return Refusal("parsing", f"That is longer than the limit of {_MAX_LINE_LETTERS} letters for a line.")
    return _read_short_line(text.strip())


@lru_cache(maxsize=32_768)
def _read_short_line(text: str) -> Line | Refusal:
    action = _ACTION.match(text)
    if not action:
        return Refusal("parsing", f"That does not begin with an action in square brackets. {_FORM}")
    ids = []
    position = action.end()
    while named := _OBJECT.match(text, position):
        ids.append(int(named[1]))
        position = named.end()
    if not _LINE_NUMBER.fullmatch(text, position):
        rest = printable(text[position:].strip()[:60])
        return Refusal("parsing", f"'{rest}' is not a <name> with its (id). {_FORM}")
    return checked_line(action[1], tuple(ids))


def checked_line(action: str, ids: tuple[int, ...]) -> Line | Refusal:
    """Return the line with this action, unless there is no such action or it takes other objects."""
    verb = _OTHER_SPELLINGS.get(action.upper(), action.upper())
    if verb not in ARITIES and verb not in UNIMPLEMENTED:
        hint = did_you_mean(verb, ARITIES) or "."
        return Refusal("hallucination", f"There is no action [{printable(verb[:60])}]{hint}")
    arity = ARITIES.get(verb, 1)
    if len(ids) != arity:
        wanted = ("no object", "one object", "two objects")[arity]
        return Refusal("argument_number", f"[{verb}] takes {wanted}, not {len(ids)}.")
    return Line(verb, ids)


def is_done(text: str) -> bool:
    """Return whether a text is the command `done`, in any letter case and with or without brackets."""
    return text.strip().lower() in (DONE, f"[{DONE}]", f"({DONE})")
