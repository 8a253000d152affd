"""Reads BrowserGym's actions. They look like Python, but are matched with a pattern and never evaluated."""

import re
from typing import NamedTuple

from ...core.questions import is_question

_STRING = r"""(?:'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")"""
_CALL = re.compile(
    r"(?:action:)?[\s`]*+(?:python\s++)?(?P<name>\w++)\s*+(?:\((?P<arguments>.*)\))?[\s;`]*+",
    re.DOTALL | re.IGNORECASE,
)
"""A name and any brackets, with the "Action:" and the code fence that models put round them."""
_ARGUMENT = re.compile(
    rf"\s*+(?:(\w++)\s*+=\s*+)?(?:\[\s*+({_STRING})\s*+\]|({_STRING})|(\d++))\s*+(?:,\s*+|$)", re.DOTALL
)
"""One argument. Its groups are its keyword, and then a list of one string, a string or a number."""
_COMMENT = re.compile(rf"""({_STRING}|['"].*)|#[^\n]*""", re.DOTALL)
"""Matches a comment, or a string as group 1. Replacing a match by group 1 drops comments and keeps '#1'."""
_ESCAPE = re.compile(r"\\(x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U000[0-9a-fA-F]{5}|.)", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", "'": "'", '"': '"'}
_PARAMETERS: dict[str, tuple[str, ...]] = {
    "click": ("bid",),
    "fill": ("bid", "value"),
    "select_option": ("bid", "options"),
    "go_back": (),
    "send_msg_to_user": ("text",),
    "ask": ("text",),
}
ELEMENT_ACTIONS = ("click", "fill", "select_option")
"""The actions whose first argument is an element's id."""
MAX_LENGTH = 10_000
"""A longer command is not read."""
USAGE = (
    "click('12'), fill('7', 'text'), select_option('9', 'option'), go_back(), ask('question'), "
    "and send_msg_to_user('answer') to finish"
)


class RefusedError(Exception):
    """A command that does nothing. Its message tells the agent why."""


class Call(NamedTuple):
    """An action's name, and its arguments in the order of its parameters."""

    name: str
    arguments: tuple[str, ...]


def read_call(command: str) -> Call | None:
    """The action that a command spells, or None if it is not exactly one."""
    if len(command) > MAX_LENGTH:
        return None
    if "#" in command:
        command = _COMMENT.sub(r"\1", command)
    if is_question(command):  # The user's reply is the same for any question, so its text is dropped.
        return Call("ask", ("",))
    call = _CALL.fullmatch(command.strip())
    if not call:
        return None
    name = call["name"].lower()
    if name not in _PARAMETERS:
        return None
    arguments = _read_arguments((call["arguments"] or "").strip(), _PARAMETERS[name])
    if arguments is None:
        return None
    return Call(name, arguments)


def _read_arguments(text: str, parameters: tuple[str, ...]) -> tuple[str, ...] | None:
    """The value of each parameter, or None unless the text gives all of them and no others."""
    given = {}
    positional = iter(parameters)
    start = 0
    while start < len(text):
        argument = _ARGUMENT.match(text, start)
        if not argument:
            return None
        keyword, listed_string, string, number = argument.groups()
        parameter = keyword or next(positional, "")
        given[parameter] = number or _unquoted(listed_string or string)
        start = argument.end()
    if set(given) != set(parameters):
        return None
    return tuple(given[parameter] for parameter in parameters)


def _unquoted(literal: str) -> str:
    return _ESCAPE.sub(_unescaped, literal[1:-1])


def _unescaped(escape: re.Match[str]) -> str:
    """The character that a backslash's escape stands for. An unknown escape stays as it is."""
    code = escape[1]
    if len(code) > 1:  # An x, u or U, and then hexadecimal digits.
        return chr(int(code[1:], 16))
    return _ESCAPED.get(code, escape[0])
