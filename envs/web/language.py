"""The language that sites are written in: an element a line, indented under its parent."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from ...core.errors import InputError, did_you_mean
from ..scenario import digest

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|[\w.]+|[-+!=]=|\S')
_NAME = re.compile(r"[a-z_]\w*(\.\w+)?", re.ASCII)
PLACEHOLDER = re.compile(r"\{([\w.]+)\}")
MARKS = ("broken", "flaky", "extra")
"""A control that never works, one that fails the first time, and what is added for a surprise's sake."""
COMPARISONS = ("==", "!=", "<", ">", "~", "has")


class Role(IntEnum):
    """Apart from `PAGE`, `TEXT`, `EACH` and `WHEN`, these are ARIA's."""

    LINK = 1
    BUTTON = 2
    MENUITEM = 3
    TAB = 4
    CHECKBOX = 5
    RADIO = 6
    OPTION = 7
    TEXTBOX = 8
    SEARCHBOX = 9
    COMBOBOX = 10
    TEXT = 11
    HEADING = 12
    IMAGE = 13
    ALERT = 14
    STATUS = 15
    COLUMNHEADER = 16
    CELL = 17
    ROW = 18
    TABLE = 19
    LISTITEM = 20
    LIST = 21
    GROUP = 22
    FORM = 23
    SEARCH = 24
    TABLIST = 25
    MENU = 26
    NAVIGATION = 27
    BANNER = 28
    COMPLEMENTARY = 29
    CONTENTINFO = 30
    DIALOG = 31
    PAGE = 32
    EACH = 33
    WHEN = 34


ROLES = {role.name.lower(): role for role in Role}


@dataclass(frozen=True)
class Name:
    """A variable, or a field as `table.field` or `row.field`."""

    text: str


Operand = Name | str


class Guard(NamedTuple):
    left: Name
    comparison: str
    right: Operand


class Statement(NamedTuple):
    verb: str
    """One of =, +=, -=, go, fail, sort, reverse, open and stop."""
    target: Name | None
    source: Operand
    guards: tuple[Guard, ...]
    each: str
    """The table for whose every record it is carried out, if any."""


class Element(NamedTuple):
    mark: str
    role: Role
    label: str
    table: str
    """Of an `each`."""
    per: int
    """How many records an `each` shows at a time, or 0 for all."""
    variable: Name | None
    """What a control holds or sets; of an `each`, which page of results it shows."""
    value: str | None
    guards: tuple[Guard, ...]
    statements: tuple[Statement, ...]


@lru_cache(maxsize=1 << 15)
def parse(line: str) -> Element:
    """`[mark] role ["label"] [as variable] [= value] [if guard and ...] [do statement; ...]`"""
    words = _Words(line)
    mark = words.take() if words.next in MARKS else ""
    if (role := ROLES.get(word := words.take())) is None:
        raise InputError(f"unknown role {word!r}{did_you_mean(word, ROLES)}")
    table = words.name().text if role == Role.EACH else ""
    label = words.constant() if words.next.startswith('"') else ""
    per = words.constant() if table and words.skip("per") else "0"
    if not re.fullmatch("[0-9]{1,3}", per):
        raise InputError(f"expected a number below 1000 after 'per', not {per!r}")
    variable = words.name() if words.skip("as") else None
    value = words.constant() if words.skip("=") else None
    guards, statements = words.guards(), []
    if words.skip("do"):
        statements.append(words.statement())
        while words.skip(";"):
            statements.append(words.statement())
    if words.next:
        raise InputError(f"unexpected {words.next!r}")
    return Element(mark, role, label, table, int(per), variable, value, guards, tuple(statements))


def structure_of(lines: Iterable[str]) -> str:
    """What is left of a site without its words and surprises. Its hash is the layout's id."""
    return "".join(map(_shape, lines))


@lru_cache(maxsize=1 << 15)
def _shape(line: str) -> str:
    element, indent = parse(line), len(line) - len(line.lstrip())
    does = [(one.target, one.source if one.verb == "go" else one.verb) for one in element.statements]
    shape = indent, element.role.name, element.per, element.variable, does
    return "" if element.mark == "extra" else digest(str(shape))[:8]


def quoted(text: object) -> str:
    return json.dumps(str(text), ensure_ascii=False)


class _Words:
    def __init__(self, line: str) -> None:
        self._left: list[str] = [word if word[0] == '"' else word.lower() for word in _TOKEN.findall(line)][
            ::-1
        ]

    @property
    def next(self) -> str:
        return self._left[-1] if self._left else ""

    def take(self) -> str:
        if not self._left:
            raise InputError("the line ends too soon")
        return self._left.pop()

    def skip(self, word: str) -> bool:
        return self.next == word and bool(self.take())

    def name(self) -> Name:
        if not _NAME.fullmatch(word := self.take()):
            raise InputError(f"expected a name, not {word!r}")
        return Name(word)

    def constant(self) -> str:
        word = self.take()
        if not (word.isdecimal() or (word[0] == '"' and len(word) > 1)):
            raise InputError(f"expected a number or a text in double quotes, not {word!r}")
        return word if word.isdecimal() else str(json.loads(word))

    def operand(self) -> Operand:
        return self.name() if _NAME.fullmatch(self.next) else self.constant()

    def guards(self) -> tuple[Guard, ...]:
        guards: list[Guard] = []
        while self.skip("and" if guards else "if"):
            left, comparison = self.name(), self.take()
            if comparison not in COMPARISONS:
                raise InputError(f"expected one of {' '.join(COMPARISONS)}, not {comparison!r}")
            guards.append(Guard(left, comparison, self.operand()))
        return tuple(guards)

    def statement(self) -> Statement:
        each = self.name().text if self.skip("each") else ""
        if self.next in ("open", "stop"):
            return Statement(self.take(), None, "", self.guards(), each)
        if self.next in ("go", "fail"):
            return Statement(self.take(), None, self.operand(), self.guards(), each)
        if self.next in ("sort", "reverse"):
            return Statement(self.take(), self.name(), "", self.guards(), each)
        target, verb = self.name(), self.take()
        if verb not in ("=", "+=", "-="):
            raise InputError(f"expected =, += or -= after {target.text!r}, not {verb!r}")
        return Statement(verb, target, self.operand(), self.guards(), each)
