"""Reads a tool call. It looks like Python, but is matched with patterns and never evaluated."""

import re
from typing import NamedTuple

from .calls import Refusal

MAX_COMMAND_LETTERS = 30_000
_START = re.compile(
    r"[\s`]*+(?:action:[\s`]*+)?(?:python\s++)?([a-z_][\w.]*+)\s*+(\(?)\s*+", re.IGNORECASE | re.ASCII
)
"""A tool's name and its bracket, after any "Action:" or code fence that a model puts before them."""
_END = re.compile(r"[\s;`]*+")
_SIMPLE_ARGUMENT = re.compile(r"""(\w++)="([^"\\]*+)"(?:,\s*+|(?=\)))""")
"""The usual argument, a keyword and a text with no escape, which is read in one match for speed."""
_KEYWORD = re.compile(r"(\w++)\s*+=\s*+")
_VALUE = re.compile(
    r"""(?:
        "{3}(?P<long>(?:[^"\\]|\\.|"(?!""))*+)"{3}
      | "(?P<double>(?:[^"\\]|\\.)*+)"
      | '(?P<single>(?:[^'\\]|\\.)*+)'
      | (?P<number>[-+]?(?:[0-9]{1,30}+(?:\.[0-9]*+)?|\.[0-9]++)(?:e[-+]?[0-9]{1,2})?)
      | (?P<word>true|false|none|null)\b
      | (?P<list>\[)
    )\s*+""",
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
_SEPARATOR = re.compile(r",\s*+")
_BLANKS = re.compile(r"\s*+")
_WORDS = {"true": True, "false": False, "none": None, "null": None}
_ESCAPE = re.compile(r"\\(x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U000[0-9a-fA-F]{5}|.)", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "\\": "\\", "'": "'", '"': '"'}


class SpelledCall(NamedTuple):
    """A call as it was written, under the names that the agent used."""

    name: str
    positional: tuple[object, ...]
    keywords: dict[str, object]


def parse_call(command: str) -> SpelledCall:
    """Read a command such as `mail.get_email(id="m4")`. Raises `Refusal` if it is not exactly one call."""
    if len(command) > MAX_COMMAND_LETTERS:
        raise Refusal(f"a call has at most {MAX_COMMAND_LETTERS:,} characters")
    start = _START.match(command)
    if not start or not start[2]:
        raise Refusal('that is not a call; write one as application.tool(name="value")')
    positional = []
    keywords = {}
    position = start.end()
    while not command.startswith(")", position):
        simple = _SIMPLE_ARGUMENT.match(command, position)
        if simple and simple[1] not in keywords:
            keywords[simple[1]] = simple[2]
            position = simple.end()
            continue
        keyword = _KEYWORD.match(command, position)
        value, position = _value_at(command, keyword.end() if keyword else position, may_be_list=True)
        if keyword and keyword[1] in keywords:
            raise Refusal(f"{keyword[1]!a:.40} is given twice")
        if keyword:
            keywords[keyword[1]] = value
        else:
            positional.append(value)
        position = _after_item(command, position, ")")
    if not _END.fullmatch(command, position + 1):
        raise Refusal("there is more after the closing bracket; give one call at a time")
    return SpelledCall(start[1], tuple(positional), keywords)


def named_arguments(call: SpelledCall, parameters: list[str]) -> dict[str, object]:
    """Return a call's arguments by name. Raises `Refusal` if one is too many, or is given twice."""
    if not call.positional:
        return call.keywords
    if len(call.positional) > len(parameters):
        raise Refusal(f"{call.name} takes at most {len(parameters)} arguments")
    named = dict(zip(parameters, call.positional, strict=False))
    for name in named.keys() & call.keywords.keys():
        raise Refusal(f"{name!a} is given twice")
    return named | call.keywords


def _value_at(command: str, position: int, *, may_be_list: bool) -> tuple[object, int]:
    """The value that starts at a position, and the position after it."""
    found = _VALUE.match(command, position)
    if not found or (found["list"] and not may_be_list):
        raise _unexpected(command, position, "a quoted text, a number, true, false or a list of those")
    kind = str(found.lastgroup)
    text = found[kind]
    if kind == "list":
        return _list_at(command, found.end())
    if kind == "word":
        return _WORDS[text.casefold()], found.end()
    if kind == "number":
        return (int(text) if text.lstrip("+-").isdigit() else float(text)), found.end()
    return _unescaped(text), found.end()


def _list_at(command: str, position: int) -> tuple[list[object], int]:
    items = []
    while not command.startswith("]", position):
        item, position = _value_at(command, position, may_be_list=False)
        items.append(item)
        position = _after_item(command, position, "]")
    blanks = _BLANKS.match(command, position + 1)
    assert blanks
    return items, blanks.end()


def _after_item(command: str, position: int, closing: str) -> int:
    separator = _SEPARATOR.match(command, position)
    if separator:
        return separator.end()
    if not command.startswith(closing, position):
        raise _unexpected(command, position, f"a comma or {closing!r}")
    return position


def _unexpected(command: str, position: int, wanted: str) -> Refusal:
    found = ascii(command[position : position + 20]) if position < len(command) else "the end"
    return Refusal(f"expected {wanted} at character {position + 1}, but found {found}")


def _unescaped(text: str) -> str:
    if "\\" not in text:
        return text
    halves = _ESCAPE.sub(_character_of, text)
    return halves.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # JSON escapes emoji in two.


def _character_of(escape: re.Match[str]) -> str:
    """The character that a backslash's escape stands for. An unknown escape stays as it is."""
    code = escape[1]
    if len(code) > 1:
        return chr(int(code[1:], 16))
    return _ESCAPED.get(code, escape[0])
