"""Reads BrowserGym's actions. They look like Python, but are matched with a pattern and never evaluated."""

import re
from functools import lru_cache
from typing import NamedTuple

from ...core.questions import is_question

_STRING = r"""(?:'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")"""
_CALL = re.compile(
    r"(?:action:)?[\s`]*+(?:python\s++)?(?P<name>\w++)\s*+(?:\((?P<arguments>.*)\))?[\s;`]*+",
    re.DOTALL | re.IGNORECASE,
)
"""A name and any brackets, with the "Action:" and the code fence that models put round them."""
_LIST = rf"\[\s*+(?:{_STRING}\s*+,?\s*+)*+\]"
_WORD = r"[-+]?(?:\d++\.?\d*+|\.\d++)|True|False"
_ARGUMENT = re.compile(
    rf"\s*+(?:(\w++)\s*+=\s*+)?(?:({_STRING})|({_LIST})|({_WORD}))\s*+(?:,\s*+|$)", re.DOTALL
)
"""One argument. Its groups are its keyword, and then a string, a list of strings, or a number or flag."""
_COMMENT = re.compile(rf"""({_STRING}|['"].*)|#[^\n]*""", re.DOTALL)
"""Matches a comment, or a string as group 1. Replacing a match by group 1 drops comments and keeps '#1'."""
_ESCAPE = re.compile(r"\\(x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U000[0-9a-fA-F]{5}|.)", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", "'": "'", '"': '"'}
_PARAMETERS: dict[str, tuple[str, ...]] = {
    "click": ("bid", "button", "modifiers"),
    "dblclick": ("bid", "button", "modifiers"),
    "fill": ("bid", "value", "enable_autocomplete_menu"),
    "select_option": ("bid", "options"),
    "hover": ("bid",),
    "focus": ("bid",),
    "clear": ("bid",),
    "press": ("bid", "key_comb"),
    "drag_and_drop": ("from_bid", "to_bid"),
    "upload_file": ("bid", "file"),
    "noop": ("wait_ms",),
    "scroll": ("delta_x", "delta_y"),
    "scroll_at": ("x", "y", "dx", "dy"),
    "mouse_move": ("x", "y"),
    "mouse_down": ("x", "y", "button"),
    "mouse_up": ("x", "y", "button"),
    "mouse_click": ("x", "y", "button"),
    "mouse_dblclick": ("x", "y", "button"),
    "mouse_drag_and_drop": ("from_x", "from_y", "to_x", "to_y"),
    "mouse_upload_file": ("x", "y", "file"),
    "keyboard_down": ("key",),
    "keyboard_up": ("key",),
    "keyboard_press": ("key",),
    "keyboard_type": ("text",),
    "keyboard_insert_text": ("text",),
    "goto": ("url",),
    "go_back": (),
    "go_forward": (),
    "new_tab": (),
    "tab_close": (),
    "tab_focus": ("index",),
    "send_msg_to_user": ("text",),
    "ask": ("text",),
}
"""The names are BrowserGym's, apart from `ask`. `report_infeasible` is read outside any world."""
_DEFAULTS = {"button": "left", "modifiers": ""}
_IGNORED = ("enable_autocomplete_menu", "wait_ms")
"""Optional parameters that mean nothing to a site, which has no suggestions and no clock."""
ELEMENT_ACTIONS = frozenset(name for name, parameters in _PARAMETERS.items() if "bid" in parameters)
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
    """An action's name, and its arguments in the order of its parameters.

    Each argument is a text, and a list's items are joined by "+". Last arguments that are only the default
    are left out.
    """

    name: str
    arguments: tuple[str, ...]


def read_call(command: str) -> Call | None:
    """The action that a command spells, or None if it is not exactly one."""
    if len(command) > MAX_LENGTH:
        return None
    return _read_call(command)


@lru_cache(maxsize=256)  # The browser reads a command, and then the text view does.
def _read_call(command: str) -> Call | None:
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
    """The value of each parameter, or None unless the text gives all that are required and no others."""
    given = {}
    positional = iter(parameters)
    start = 0
    while start < len(text):
        argument = _ARGUMENT.match(text, start)
        if not argument:
            return None
        keyword, string, strings, word = argument.groups()
        parameter = keyword or next(positional, "")
        given[parameter] = word or "+".join(map(_unquoted, re.findall(_STRING, string or strings, re.DOTALL)))
        start = argument.end()

    values = _DEFAULTS | given
    kept = [parameter for parameter in parameters if parameter not in _IGNORED]
    if not (set(given) <= set(parameters) and set(kept) <= set(values)):
        return None
    while kept and values[kept[-1]] == _DEFAULTS.get(kept[-1]):
        kept.pop()
    return tuple(values[parameter] for parameter in kept)


def _unquoted(literal: str) -> str:
    return _ESCAPE.sub(_unescaped, literal[1:-1])


def _unescaped(escape: re.Match[str]) -> str:
    """The character that a backslash's escape stands for. An unknown escape stays as it is."""
    code = escape[1]
    if len(code) > 1:  # An x, u or U, and then hexadecimal digits.
        return chr(int(code[1:], 16))
    return _ESCAPED.get(code, escape[0])
