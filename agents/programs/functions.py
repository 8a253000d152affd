"""Turns a program's call, such as `take("mug 1", "shelf 1")`, into one of the world's commands.

It knows no world. It goes by the admissible commands, and by the calls that the first observation shows.
"""

import re
from collections.abc import Iterable

from ...envs.tool_listing import split_listing
from ..macro_agent import Percept
from .sandbox import OPEN, Call

MAX_COMMAND_LENGTH = 20_000
_MAX_DEPTH = 10
_WORD = re.compile(r"[^\W_]+")
_OPENING_OF_A_CALL = re.compile(r"\b([a-z][\w.]*)([(\[])")
_LINKING_WORDS = {"at", "from", "in", "into", "on", "the", "to", "with"}
_IN_EVERY_WORLD = {"report_infeasible": "report_infeasible("}


class WorldFunctions:
    """The commands that one episode's programs can call as functions."""

    def __init__(self, first: Percept, skill_names: Iterable[str]) -> None:
        opening, tools = split_listing(first.text)
        self._openings = _IN_EVERY_WORLD | {name: f"{name}(" for name in skill_names}
        """How each command that is written like a call begins, by the name of its function."""
        self._openings |= {tool.native_name: f"{tool.name}(" for tool in tools}
        self._learn(_OPENING_OF_A_CALL.finditer(opening))

    def command_for(self, call: Call, percept: Percept) -> str:
        """Return the command that a call stands for. Raises the error for the program if there is none."""
        _check_size([*call.arguments, *call.keywords.items()])
        if call.name == "do":
            if len(call.arguments) != 1 or call.keywords or not isinstance(call.arguments[0], str):
                raise TypeError("do() takes one string, the command")
            return call.arguments[0]
        self._learn(map(_OPENING_OF_A_CALL.match, percept.commands))
        return self._as_a_call(call) or _admissible_one(call, percept)

    def _learn(self, openings: Iterable[re.Match[str] | None]) -> None:
        for opening in filter(None, openings):
            self._openings.setdefault(opening[1].replace(".", "_"), opening[0])

    def _as_a_call(self, call: Call) -> str:
        """Write a command such as `click('7')` or `search[tea]`. Return "" if this is not such a command."""
        opening = self._openings.get(call.name)
        if opening is None:
            return ""
        if opening.endswith("["):
            return f"{opening}{' '.join(map(str, call.arguments))}]"
        written = [*map(repr, call.arguments), *(f"{key}={value!r}" for key, value in call.keywords.items())]
        return f"{opening}{', '.join(written)})"


def _check_size(values: list[object]) -> None:
    """Raise unless the values are plain and short. A small list that holds itself often has a vast text."""
    room = MAX_COMMAND_LENGTH
    waiting = [(value, 0) for value in values]
    while waiting:
        value, depth = waiting.pop()
        if isinstance(value, dict):
            value = list(value.items())
        if isinstance(value, list | tuple):
            room -= len(value)
            waiting += [(item, depth + 1) for item in value[:MAX_COMMAND_LENGTH]]
        elif value is None or isinstance(value, str | int | float):
            room -= len(str(value))
        else:
            raise TypeError("a command takes texts and numbers, and lists and dicts of them")
        if room < 0 or depth > _MAX_DEPTH:
            raise ValueError(f"a command has at most {MAX_COMMAND_LENGTH} characters, and little nesting")


def _admissible_one(call: Call, percept: Percept) -> str:
    """Return the admissible command that has the call's words, leaving aside words such as "from"."""
    name = "open" if call.name == OPEN else call.name
    arguments = [*call.arguments, *call.keywords.values()]
    wanted = _words_of(" ".join([name, *map(str, arguments)]))
    for command in percept.commands:
        if wanted and _words_of(command) == wanted:
            return command
    written = f"{name}({', '.join(map(repr, arguments))})"[:100]
    if name == "open":
        raise PermissionError(f"{written} is not a command that is admissible now, and there are no files")
    raise NameError(f"{written} is neither a function, nor a command that is admissible now")


def _words_of(text: str) -> list[str]:
    return [word for word in _WORD.findall(text.lower()) if word not in _LINKING_WORDS]
