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
_COMMENT = re.compile(rf"""({_STRING}|['"].*)|#[^\n]*""", re.DOTALL)
"""A comment or, in its group, a string, in which a # starts none."""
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
MAX_LENGTH = 10_000
USAGE = (
    "click('12'), fill('7', 'text'), select_option('9', 'option'), go_back(), ask('question'), "
    "and send_msg_to_user('answer') to finish"
)


class Call(NamedTuple):
    name: str
    arguments: tuple[str, ...]


def read_call(command: str) -> Call | None:
    """The action that a command spells, with its arguments in order, or None if it is not exactly one."""
    if len(command) > MAX_LENGTH:
        return None
    if "#" in command:
        command = _COMMENT.sub(r"\1", command)
    if is_question(command):  # The user has one thing to say, whatever the question.
        return Call("ask", ("",))
    call = _CALL.fullmatch(command.strip())
    if not call or call[1].lower() not in _PARAMETERS:
        return None
    name = call[1].lower()
    inside, at, given = (call[2] or "").strip(), 0, {}
    unnamed = iter(_PARAMETERS[name])
    while at < len(inside):
        argument = _ARGUMENT.match(inside, at)
        if not argument:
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
