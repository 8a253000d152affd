"""PDDL text as nested lists of lower-case words that can say where in the file they came from."""

import re
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from ..core.errors import InputError

MAX_BYTES = 16 << 20
MAX_DEPTH = 100

_COMMENT = re.compile(r";[^\r\n]*")
_TOKEN = re.compile(r"[()]|\?[^\s(),?]*|[^\s(),?]+")
_CODE_FENCE = re.compile(r"^[ \t]*+```++[\w-]*+(?=[ \t]*+\r?$)", re.MULTILINE)
_LISP_PACKAGE = re.compile(r"\s*+\(\s*+in-package\s[^()]*+\)", re.IGNORECASE)
_UNDECODED = "\N{REPLACEMENT CHARACTER}"


@dataclass
class Source:
    name: str
    text: str
    warnings: dict[str, str] = field(default_factory=dict)
    """By cause, the first place that it was met."""

    def place(self, token: int) -> str:
        """File, line and column. Only messages need them, so the text is scanned again on demand."""
        starts = (match.start() for match in _TOKEN.finditer(code_of(self)))
        return self.place_of_character(next(islice(starts, token, None), len(self.text)))

    def place_of_character(self, offset: int) -> str:
        line = self.text.count("\n", 0, offset) + 1
        column = offset - self.text.rfind("\n", 0, offset)
        return f"{self.name}:{line}:{column}"


class Form(list[Any]):
    """What stands between two parentheses: words and further forms."""

    __slots__ = ("source", "start")
    source: Source
    start: int

    @property
    def head(self) -> str:
        """The first word, or nothing where the form does not begin with one."""
        return self[0] if self and isinstance(self[0], str) else ""

    def word(self, index: int, what: str) -> str:
        if index >= len(self) or not isinstance(self[index], str):
            raise self.error(f"expected {what}{self._found(index)}", index)
        word: str = self[index]
        return word

    def form(self, index: int, what: str) -> "Form":
        if index >= len(self) or not isinstance(self[index], Form):
            raise self.error(f"expected {what} in parentheses{self._found(index)}", index)
        form: Form = self[index]
        return form

    def forms(self, start: int, what: str) -> list["Form"]:
        return [self.form(index, what) for index in range(start, len(self))]

    def takes(self, count: int) -> None:
        if len(self) != count + 1:
            raise self.error(f"'{self.head}' takes {count} argument{'s' * (count != 1)}, not {len(self) - 1}")

    def error(self, message: str, index: int | None = None) -> InputError:
        """An error at this form, or at one of its members."""
        return InputError(f"{self.place(index)}: {message}")

    def warn(self, message: str, index: int | None = None) -> None:
        if message not in self.source.warnings and len(self.source.warnings) < 20:
            self.source.warnings[message] = self.place(index)

    def place(self, index: int | None = None) -> str:
        before = 0 if index is None else 1 + sum(map(_count_tokens, self[:index]))
        return self.source.place(self.start + before)

    def _found(self, index: int) -> str:
        return f", found '{self[index]!s:.60}'" if index < len(self) else ""

    def __str__(self) -> str:
        return f"({' '.join(map(str, self))})"


def code_of(source: Source) -> str:
    """The text with spaces in place of comments, Markdown's code fences and a leading `(in-package ...)`.

    Raises `InputError` if the text is too large, or if what is left had a byte that is not UTF-8.
    """
    if len(source.text) > MAX_BYTES:
        raise InputError(f"{source.name}: the text is larger than the limit of {MAX_BYTES >> 20} MB")
    code = _COMMENT.sub(_blank, source.text)
    if "```" in code:
        code = _CODE_FENCE.sub(_blank, code)
    if header := _LISP_PACKAGE.match(code):
        code = _blank(header) + code[header.end() :]
    if _UNDECODED in code:
        place = source.place_of_character(code.index(_UNDECODED))
        raise InputError(f"{place}: this is not UTF-8 text; save it as UTF-8")
    return code


def _blank(match: re.Match[str]) -> str:
    return " " * len(match[0])


def parse(text: str, name: str) -> Form:
    """The one form that a file holds. Raises `InputError`, with the line and column, for any other text."""
    source = Source(name, text)
    code = code_of(source)
    if "," in code:
        source.warnings["a comma was read as a space"] = source.place_of_character(code.index(","))
    tokens = code.lower().replace(",", " ").replace("?", " ?").replace("(", " ( ").replace(")", " ) ").split()
    if not tokens or tokens[0] != "(":
        found = f"found {tokens[0]!r:.60}" if tokens else "but the file is empty"
        raise InputError(f"{source.place(0)}: expected '(define', {found}")

    parents: list[Form] = []
    form = top = Form()
    for index, token in enumerate(tokens):
        if token == "(":
            parents.append(form)
            form = Form()
            parents[-1].append(form)
            form.source, form.start = source, index
            if len(parents) > MAX_DEPTH:
                raise form.error(f"parentheses are nested deeper than the limit of {MAX_DEPTH}")
        elif token == ")":
            form = parents.pop()
            if not parents and index + 1 < len(tokens):
                raise InputError(
                    f"{source.place(index + 1)}: {tokens[index + 1]!r:.60} stands after the end of the "
                    f"definition, which the ')' at {source.place(index)} closed"
                )
        else:
            form.append(token)
    if parents:
        raise _left_open(top[0], form).error("this '(' is never closed")
    whole: Form = top[0]
    return whole


def _left_open(whole: Form, innermost: Form) -> Form:
    """The likeliest form to lack its ')': the first section that has swallowed the start of another."""

    def swallows(form: Form) -> bool:
        return any(isinstance(part, Form) and (part.head[:1] == ":" or swallows(part)) for part in form)

    return next((part for part in whole if isinstance(part, Form) and swallows(part)), innermost)


def _count_tokens(part: str | Form) -> int:
    return 1 if isinstance(part, str) else 2 + sum(map(_count_tokens, part))
