"""Reads BrowserGym's actions. They look like Python, but are matched with a pattern and never evaluated."""

import re
from typing import NamedTuple

from ...core.questions import is_question

_STRING = r"""(?:'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")"""
_CALL = re.compile(
    r"(?:action:)?[\s`]*+(?:python\s++)?(\w++)\s*+(?:\((.*)\))?[\s;`]*+", re.DOTALL | re.IGNORECASE
)
_ARGUMENT = re.compile(
    rf"\s*+(?:(\w++)\s*+=\s*+)?(?:\[\s*+({_STRING})\s*+\]|({_STRING})|(\d++))\s*+(?:,\s*+|$)", re.DOTALL
)
_ESCAPE = re.compile(r"\\(x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U000[0-9a-fA-F]{5}|.)", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", "'": "'", '"': '"'}
_PARAMETERS = {
    "click": ("bid",),
    "fill": ("bid", "value"),
    "select_option": ("bid", "options"),
    "go_back": (),
    "send_msg_to_user": ("text",),
    "ask": ("text",),
}
MOST_LENGTH = 10_000
USAGE = (
    "click('12'), fill('7', 'text'), select_option('9', 'option'), go_back(), ask('question'), "
    "and send_msg_to_user('answer') to finish"
)


class Call(NamedTuple):
    name: str
    arguments: tuple[str, ...]


def read_call(command: str) -> Call | None:
    if len(command) > MOST_LENGTH:
        return None
    if is_question(command):  # The user has one thing to say, whatever the question.
        return Call("ask", ("",))
    if not (call := _CALL.fullmatch(command.strip())) or (name := call[1].lower()) not in _PARAMETERS:
        return None
    inside, at, given = (call[2] or "").strip(), 0, {}
    unnamed = iter(_PARAMETERS[name])
    while at < len(inside):
        if not (argument := _ARGUMENT.match(inside, at)):
            return None
        keyword, listed, string, number = argument.groups()
        given[keyword or next(unnamed, "")] = number or _ESCAPE.sub(_unescaped, (listed or string)[1:-1])
        at = argument.end()
    if set(given) != set(_PARAMETERS[name]):
        return None
    return Call(name, tuple(given[parameter] for parameter in _PARAMETERS[name]))


def _unescaped(match: re.Match[str]) -> str:
    code = match[1]
    return chr(int(code[1:], 16)) if len(code) > 1 else _ESCAPED.get(code, match[0])
