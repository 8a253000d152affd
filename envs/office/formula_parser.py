"""Reads a spreadsheet formula into a tree. A formula is never given to Python to run."""

import re
from functools import lru_cache
from typing import NamedTuple

from .calls import Refusal
from .cells import MAX_ROWS, cell_name, position_of

MAX_FORMULA_LETTERS = 400
MAX_NESTING = 20
_TOKEN = re.compile(
    r"""\s*+(?:
        (?P<number>\d+\.?\d*|\.\d+)
      | (?P<text>"(?:[^"]|"")*+")
      | (?P<name>[$A-Za-z_][$\w]*)
      | (?P<mark><=|>=|<>|\S)
    )""",
    re.VERBOSE | re.ASCII,
)
_OPERATORS = (("=", "<>", "<", ">", "<=", ">="), ("&",), ("+", "-"), ("*", "/"), ("^",))
"""From those that bind least to those that bind most."""
_TRUTHS = {"TRUE": True, "FALSE": False}


class Area(NamedTuple):
    """A rectangle of cells, or a single one. Columns and rows count from 0."""

    columns: range
    rows: range

    def cells(self) -> list[str]:
        """Return the cells' names, row by row."""
        return [cell_name(column, row) for row in self.rows for column in self.columns]


class Application(NamedTuple):
    """A function or operator, and what it is applied to."""

    function: str
    arguments: tuple["Node", ...]


Node = float | str | bool | Area | Application


class Token(NamedTuple):
    """A number, text, name or mark."""

    kind: str
    text: str


_END = Token("end", "")


@lru_cache(maxsize=4096)
def parse_formula(formula: str) -> Node:
    """Return the tree of a text that starts with "=". Raises `Refusal` if it is malformed."""
    if len(formula) > MAX_FORMULA_LETTERS:
        raise Refusal(f"a formula has at most {MAX_FORMULA_LETTERS} characters")
    parser = _Parser(formula.removeprefix("="))
    tree = parser.expression()
    parser.expect("")
    return tree


class _Parser:
    def __init__(self, text: str) -> None:
        tokens = [Token(str(found.lastgroup), found[0].strip()) for found in _TOKEN.finditer(text)]
        self._unread = [_END, *reversed(tokens)]
        self._depth = 0

    def expression(self, level: int = 0) -> Node:
        if level == len(_OPERATORS):
            return self._operand()
        tree = self.expression(level + 1)
        while self._unread[-1].text in _OPERATORS[level]:
            operator = self._unread.pop().text
            tree = Application(operator, (tree, self.expression(level + 1)))
        return tree

    def expect(self, text: str) -> None:
        if self._unread[-1].text != text:
            raise self._unexpected(repr(text) if text else "an operator")
        self._unread.pop()

    def _takes(self, text: str) -> bool:
        is_next = self._unread[-1].text == text
        if is_next:
            self._unread.pop()
        return is_next

    def _unexpected(self, wanted: str) -> Refusal:
        found = self._unread[-1]
        if found is _END:
            return Refusal(f"the formula ends where {wanted} should be")
        return Refusal(f"the formula has {found.text!a:.40} where {wanted} should be")

    def _operand(self) -> Node:
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise Refusal(f"a formula is nested at most {MAX_NESTING} deep")
        tree = self._value()
        if self._takes("%"):
            tree = Application("/", (tree, 100.0))
        self._depth -= 1
        return tree

    def _value(self) -> Node:
        if self._takes("-"):
            return Application("-", (0.0, self._operand()))
        if self._takes("+"):
            return self._operand()
        if self._takes("("):
            tree = self.expression()
            self.expect(")")
            return tree
        if self._unread[-1].kind in ("mark", "end"):
            raise self._unexpected("a value")

        kind, text = self._unread.pop()
        if kind == "number":
            return float(text)
        if kind == "text":
            return text[1:-1].replace('""', '"')
        name = text.upper()
        if self._takes("("):
            return Application(name, self._arguments())
        if name in _TRUTHS:
            return _TRUTHS[name]
        return self._area(name)

    def _arguments(self) -> tuple[Node, ...]:
        if self._takes(")"):
            return ()
        arguments = [self.expression()]
        while self._takes(",") or self._takes(";"):
            arguments.append(self.expression())
        self.expect(")")
        return tuple(arguments)

    def _area(self, first: str) -> Area:
        last = first
        if self._takes(":"):
            if self._unread[-1].kind != "name":
                raise self._unexpected("a cell")
            last = self._unread.pop().text
            if first.lstrip("$").isalpha() and last.lstrip("$").isalpha():  # Whole columns, as in B:B.
                first, last = f"{first}1", f"{last}{MAX_ROWS}"
        columns, rows = zip(position_of(first), position_of(last), strict=True)
        return Area(range(min(columns), max(columns) + 1), range(min(rows), max(rows) + 1))
