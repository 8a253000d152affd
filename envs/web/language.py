"""The parser of the language that sites are written in: an element a line, indented under its parent."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from ...core.errors import InputError, did_you_mean
from ..scenario import digest

PLACEHOLDER = re.compile(r"\{([\w.]+)\}")
"""A name in braces in a label, which the page replaces with its value."""
MARKS = ("broken", "flaky", "extra")
"""The words that may come before a line's role.

A `broken` control never works, and a `flaky` control fails the first time. An `extra` line was added by a
surprise, and does not count towards the layout's id.
"""
COMPARISONS = ("==", "!=", "<", ">", "~", "has")
ASSIGNMENTS = ("=", "+=", "-=")
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|[\w.]+|[-+!=]=|\S')
_NAME = re.compile(r"[a-z_]\w*(\.\w+)?", re.ASCII)
_LINE_HASH_LENGTH = 8


class Role(IntEnum):
    """What an element is. Apart from `PAGE`, `TEXT`, `EACH` and `WHEN`, these are ARIA's roles.

    The tensor view shows these numbers, and code compares them to tell the groups below apart.
    """

    # Controls that are clicked.
    LINK = 1
    BUTTON = 2
    MENUITEM = 3
    TAB = 4
    CHECKBOX = 5
    RADIO = 6
    OPTION = 7
    # Controls that are filled or chosen in.
    TEXTBOX = 8
    SEARCHBOX = 9
    COMBOBOX = 10
    # Pieces of text. A cell can also hold elements.
    TEXT = 11
    HEADING = 12
    IMAGE = 13
    ALERT = 14
    STATUS = 15
    COLUMNHEADER = 16
    CELL = 17
    # Containers.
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
    # Containers of which one is open at a time.
    DIALOG = 31
    PAGE = 32
    # Lines that are not shown themselves, but repeat or guard their children.
    EACH = 33
    WHEN = 34


ROLES = {role.name.lower(): role for role in Role}
CLICKABLE_ROLES = frozenset(role for role in Role if role <= Role.OPTION)
CONTROL_ROLES = frozenset(role for role in Role if role <= Role.COMBOBOX)
BOX_ROLES = frozenset({Role.TEXTBOX, Role.SEARCHBOX})
TEXT_ROLES = frozenset(role for role in Role if Role.TEXT <= role <= Role.CELL)


@dataclass(frozen=True)
class Name:
    """A variable, or a field as `table.field` or `row.field`."""

    text: str


Operand = Name | str
"""A name or a constant. A constant is kept as text, even if it is a number."""


class Guard(NamedTuple):
    """A condition after `if`, such as `row.price < 10`."""

    left: Name
    comparison: str
    right: Operand


class Statement(NamedTuple):
    """One of the things after `do`, such as `tea.ordered += 1 if tea.stock > 0`."""

    verb: str
    """One of =, +=, -=, go, fail, sort, reverse, open and stop."""
    target: Name | None
    """The variable or field that the statement changes, or sorts by."""
    source: Operand
    """The value that it assigns, the page that it goes to, or the message that it fails with."""
    guards: tuple[Guard, ...]
    each: str
    """For `each tea row.ordered = 0`, the table "tea": the statement runs once for each record. Else ""."""


class Element(NamedTuple):
    """A line of a site, parsed."""

    mark: str
    """One of `MARKS`, or ""."""
    role: Role
    label: str
    table: str
    """The table that an `each` lists. Other elements have ""."""
    per: int
    """How many records an `each` shows at a time, or 0 for all."""
    variable: Name | None
    """What a control holds or sets. For an `each`, the number of the page of results that it shows."""
    value: str | None
    """What a control sets its variable to, if not its label. For a page, its name."""
    guards: tuple[Guard, ...]
    statements: tuple[Statement, ...]


@lru_cache(maxsize=1 << 15)
def parse(line: str) -> Element:
    """Parse a line of a site, or raise `InputError`.

    A line is `[mark] role ["label"] [as variable] [= value] [if guard and ...] [do statement; ...]`.
    """
    return _LineParser(line).element()


def quoted(text: object) -> str:
    """A text as a constant of the language."""
    return json.dumps(str(text), ensure_ascii=False)


def structure_of(lines: Iterable[str]) -> str:
    """A fingerprint of a site's lines that ignores their words and surprises. Its hash is the layout's id."""
    return "".join(map(_structure_of_line, lines))


@lru_cache(maxsize=1 << 15)
def _structure_of_line(line: str) -> str:
    element = parse(line)
    if element.mark == "extra":
        return ""
    indent = len(line) - len(line.lstrip())
    effects = []
    for statement in element.statements:
        if _is_bookkeeping(statement):
            continue
        what = statement.source if statement.verb == "go" else statement.verb
        effects.append((statement.target, what))
    # Layout ids, and so the splits, depend on how this tuple prints.
    structure = (indent, element.role.name, element.per, element.variable, effects)
    return digest(str(structure))[:_LINE_HASH_LENGTH]


def _is_bookkeeping(statement: Statement) -> bool:
    """Whether a statement uses a field whose name begins with `_`, and so belongs to one task."""
    names = [statement.target, *(guard.left for guard in statement.guards)]
    return any(name and "._" in name.text for name in names)


class _LineParser:
    """A recursive-descent parser of one line. Each method takes its tokens from the front."""

    def __init__(self, line: str) -> None:
        tokens = [token if token.startswith('"') else token.lower() for token in _TOKEN.findall(line)]
        self._stack: list[str] = tokens[::-1]

    def element(self) -> Element:
        """The whole line."""
        mark = self._take() if self._next in MARKS else ""
        role = self._role()
        table = self._name().text if role == Role.EACH else ""
        label = self._constant() if self._next.startswith('"') else ""
        per = self._page_size() if table and self._accept("per") else 0
        variable = self._name() if self._accept("as") else None
        value = self._constant() if self._accept("=") else None
        guards = self._guards()
        statements = self._statements()
        if self._next:
            raise InputError(f"unexpected {self._next!r}")
        return Element(mark, role, label, table, per, variable, value, guards, statements)

    @property
    def _next(self) -> str:
        """The next token, or "" at the end of the line."""
        return self._stack[-1] if self._stack else ""

    def _take(self) -> str:
        if not self._stack:
            raise InputError("the line ends too soon")
        return self._stack.pop()

    def _accept(self, token: str) -> bool:
        """Take the next token if it is this one, and say whether it was."""
        if self._next != token:
            return False
        self._take()
        return True

    def _role(self) -> Role:
        token = self._take()
        if token not in ROLES:
            raise InputError(f"unknown role {token!r}{did_you_mean(token, ROLES)}")
        return ROLES[token]

    def _page_size(self) -> int:
        size = self._constant()
        if not re.fullmatch("[0-9]{1,3}", size):
            raise InputError(f"expected a number below 1000 after 'per', not {size!r}")
        return int(size)

    def _name(self) -> Name:
        token = self._take()
        if not _NAME.fullmatch(token):
            raise InputError(f"expected a name, not {token!r}")
        return Name(token)

    def _constant(self) -> str:
        token = self._take()
        if token.isdecimal():
            return token
        if token.startswith('"') and len(token) > 1:
            return str(json.loads(token))
        raise InputError(f"expected a number or a text in double quotes, not {token!r}")

    def _operand(self) -> Operand:
        if _NAME.fullmatch(self._next):
            return self._name()
        return self._constant()

    def _guards(self) -> tuple[Guard, ...]:
        if not self._accept("if"):
            return ()
        guards = [self._guard()]
        while self._accept("and"):
            guards.append(self._guard())
        return tuple(guards)

    def _guard(self) -> Guard:
        left = self._name()
        comparison = self._take()
        if comparison not in COMPARISONS:
            raise InputError(f"expected one of {' '.join(COMPARISONS)}, not {comparison!r}")
        return Guard(left, comparison, self._operand())

    def _statements(self) -> tuple[Statement, ...]:
        if not self._accept("do"):
            return ()
        statements = [self._statement()]
        while self._accept(";"):
            statements.append(self._statement())
        return tuple(statements)

    def _statement(self) -> Statement:
        each = self._name().text if self._accept("each") else ""
        target: Name | None = None
        source: Operand = ""
        if self._next in ("open", "stop"):
            verb = self._take()
        elif self._next in ("go", "fail"):
            verb = self._take()
            source = self._operand()
        elif self._next in ("sort", "reverse"):
            verb = self._take()
            target = self._name()
        else:
            target = self._name()
            verb = self._take()
            if verb not in ASSIGNMENTS:
                raise InputError(f"expected =, += or -= after {target.text!r}, not {verb!r}")
            source = self._operand()
        return Statement(verb, target, source, self._guards(), each)
