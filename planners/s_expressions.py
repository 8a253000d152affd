"""Parses PDDL text into S-expressions: nested lists of lower-case words that know their line and column."""

import re
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from ..core.errors import InputError
from .limits import watched

MAX_MEGABYTES = 16
MAX_BYTES = MAX_MEGABYTES * 2**20
MAX_DEPTH = 100
MAX_WARNINGS = 20

_COMMENT = re.compile(r";[^\r\n]*")
_TOKEN = re.compile(r"[()]|\?[^\s(),?]*|[^\s(),?]+")
_CODE_FENCE = re.compile(r"^[ \t]*+```++[\w-]*+(?=[ \t]*+\r?$)", re.MULTILINE)
_LISP_PACKAGE = re.compile(r"\s*+\(\s*+in-package\s[^()]*+\)", re.IGNORECASE)
_UNDECODED = "\N{REPLACEMENT CHARACTER}"


@dataclass
class Source:
    """A file's text, the name that messages call it by, and the warnings about it so far."""

    name: str
    text: str
    warnings: dict[str, str] = field(default_factory=dict)
    """For each warning's message, the first place that it applied to."""

    def place_of_token(self, token: int) -> str:
        """Return "file:line:column" for the token with this number.

        Only messages need lines and columns, so the parser stores none, and the text is scanned again here.
        """
        starts = (match.start() for match in _TOKEN.finditer(code_of(self)))
        offset = next(islice(starts, token, None), len(self.text))
        return self.place_of_character(offset)

    def place_of_character(self, offset: int) -> str:
        """Return "file:line:column" for the character at this offset."""
        line = self.text.count("\n", 0, offset) + 1
        column = offset - self.text.rfind("\n", 0, offset)
        return f"{self.name}:{line}:{column}"


class Form(list[Any]):
    """What stands between two parentheses: a list of words and further forms.

    `word`, `form` and `forms` fetch members. If a member is missing, or is a word where a form is wanted or
    the reverse, they raise `InputError` with its place and with `what`, which describes what was expected.
    """

    __slots__ = ("first_token", "source")
    source: Source
    first_token: int
    """The number of its opening parenthesis among the source's tokens."""

    @property
    def head(self) -> str:
        """The first word, or "" if the form does not begin with one."""
        if self and isinstance(self[0], str):
            return self[0]
        return ""

    def word(self, index: int, what: str) -> str:
        """Return the member at this index, which must be a word."""
        if index >= len(self) or not isinstance(self[index], str):
            raise self._unexpected(index, what)
        word: str = self[index]
        return word

    def form(self, index: int, what: str) -> "Form":
        """Return the member at this index, which must be a form."""
        if index >= len(self) or not isinstance(self[index], Form):
            raise self._unexpected(index, f"{what} in parentheses")
        form: Form = self[index]
        return form

    def forms(self, start: int, what: str) -> list["Form"]:
        """Return the members from this index on, which must all be forms."""
        return [self.form(index, what) for index in range(start, len(self))]

    def check_arity(self, count: int) -> None:
        """Raise `InputError` unless exactly this many arguments follow the head."""
        if len(self) != count + 1:
            noun = "argument" if count == 1 else "arguments"
            raise self.error(f"'{self.head}' takes {count} {noun}, not {len(self) - 1}")

    def error(self, message: str, index: int | None = None) -> InputError:
        """Return an error that points at this form, or at its member with this index."""
        return InputError(f"{self.place(index)}: {message}")

    def warn(self, message: str, index: int | None = None) -> None:
        """Record a warning at this form or at one of its members, unless it was given before."""
        warnings = self.source.warnings
        if message not in warnings and len(warnings) < MAX_WARNINGS:
            warnings[message] = self.place(index)

    def place(self, index: int | None = None) -> str:
        """Return "file:line:column" for this form, or for its member with this index."""
        token = self.first_token
        if index is not None:
            token += 1 + sum(map(_count_tokens, self[:index]))
        return self.source.place_of_token(token)

    def _unexpected(self, index: int, expected: str) -> InputError:
        message = f"expected {expected}"
        if index < len(self):
            message += f", found '{self[index]!s:.60}'"
        return self.error(message, index)

    def __str__(self) -> str:
        return f"({' '.join(map(str, self))})"


def parse(text: str, name: str) -> Form:
    """Return the one form that a file's text holds. `name` is what messages call the file.

    Raises `InputError`, with the line and column, for any other text.
    """
    source = Source(name, text)
    tokens = _tokenize(source)
    if not tokens:
        raise InputError(f"{source.place_of_token(0)}: expected '(define', but the file is empty")
    if tokens[0] != "(":
        raise InputError(f"{source.place_of_token(0)}: expected '(define', found {tokens[0]!r:.60}")

    top_level = Form()
    current = top_level
    parents: list[Form] = []
    for index, token in enumerate(watched(tokens)):
        if token == "(":
            child = Form()
            child.source = source
            child.first_token = index
            current.append(child)
            parents.append(current)
            current = child
            if len(parents) > MAX_DEPTH:
                raise child.error(f"parentheses are nested deeper than the limit of {MAX_DEPTH}")
        elif token == ")":
            current = parents.pop()
            if not parents and index + 1 < len(tokens):
                raise InputError(
                    f"{source.place_of_token(index + 1)}: {tokens[index + 1]!r:.60} stands after the end of "
                    f"the definition, which the ')' at {source.place_of_token(index)} closed"
                )
        else:
            current.append(token)

    definition: Form = top_level[0]
    if parents:
        raise _likeliest_unclosed(definition, current).error("this '(' is never closed")
    return definition


def code_of(source: Source) -> str:
    """Return the text with spaces in place of comments, Markdown's code fences and `(in-package ...)`.

    Raises `InputError` if the text is too large, or if what is left had a byte that is not UTF-8.
    """
    if len(source.text) > MAX_BYTES:
        raise InputError(f"{source.name}: the text is larger than the limit of {MAX_MEGABYTES} MB")
    code = _COMMENT.sub(_spaces_for, source.text)
    if "```" in code:
        code = _CODE_FENCE.sub(_spaces_for, code)
    header = _LISP_PACKAGE.match(code)
    if header:
        code = _spaces_for(header) + code[header.end() :]
    if _UNDECODED in code:
        place = source.place_of_character(code.index(_UNDECODED))
        raise InputError(f"{place}: this is not UTF-8 text; save it as UTF-8")
    return code


def _spaces_for(match: re.Match[str]) -> str:
    """As many spaces as the match is long, so that what follows keeps its column."""
    return " " * len(match[0])


def _tokenize(source: Source) -> list[str]:
    """The tokens that `_TOKEN` finds, in lower case. Splitting at spaces is faster than the pattern."""
    code = code_of(source)
    if "," in code:
        source.warnings["a comma was read as a space"] = source.place_of_character(code.index(","))
    spaced = code.lower().replace(",", " ").replace("?", " ?").replace("(", " ( ").replace(")", " ) ")
    return spaced.split()


def _likeliest_unclosed(definition: Form, innermost: Form) -> Form:
    """The form that most likely lacks its ')': the first section that has swallowed the start of another."""
    for section in definition:
        if isinstance(section, Form) and _contains_section(section):
            return section
    return innermost


def _contains_section(form: Form) -> bool:
    children = [member for member in form if isinstance(member, Form)]
    return any(child.head.startswith(":") or _contains_section(child) for child in children)


def _count_tokens(member: str | Form) -> int:
    if isinstance(member, str):
        return 1
    return len("()") + sum(map(_count_tokens, member))
