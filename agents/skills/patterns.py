"""Splits commands into tokens, and matches them to patterns such as `take {thing} from *`.

A pattern is a command that fits many scenarios. A thing has no number, an element of a page is given by its
role and name, `{name}` stands for an argument, and `*` for any one token. Letter case does not count.
"""

import ast
import json
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from ..python_text import parse_expression

ANY = "*"
Arguments = Mapping[str, str]
_TOKEN = re.compile(
    r"""(?P<quoted>'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*")
    | (?<=\w)\[(?P<bracketed>[^\]]*)\]
    | (?P<word>\{\w+\}|\*|\w[\w.-]*) (?P<closing>>?) (?P<number>[ ]\d+\b|[ ]\(\d+\))?""",
    re.VERBOSE,
)
_MAX_KNOWN_COMMANDS = 1000
_PLACEHOLDER = re.compile(r"\{(\w+)\}")


class Token(NamedTuple):
    """A word of a command with any number after it, or a text in quotes or brackets."""

    value: str
    """The word or text itself: "mug"."""
    kind: str
    """The value in lower case."""
    whole: str
    """The kind with any number: "mug 2"."""
    is_text: bool

    @property
    def parameter(self) -> str | None:
        """The name in a placeholder such as `{thing}`, or None if the token is no placeholder."""
        placeholder = _PLACEHOLDER.fullmatch(self.value)
        return placeholder[1] if placeholder else None


@lru_cache(maxsize=2**15)
def tokens_of(command: str) -> tuple[Token, ...]:
    """Return the tokens of a command or pattern. Punctuation is left out."""
    tokens = []
    for match in _TOKEN.finditer(command):
        value = match["word"] or match["bracketed"] or _unquoted(match["quoted"] or "''")
        kind = value.lower()
        tokens.append(Token(value, kind, kind + (match["number"] or ""), is_text=not match["word"]))
    return tuple(tokens)


def rewritten(command: str, values: Mapping[int, str], keep_numbers: bool = False) -> str:
    """Return a command without its things' numbers, and with new values for the tokens at some positions."""
    pieces = []
    end = 0
    for position, match in enumerate(_TOKEN.finditer(command)):
        pieces.append(command[end : match.start()])
        end = match.end()
        if match["word"]:
            number = match["number"] if keep_numbers else None
            pieces.append(values.get(position, match["word"]) + match["closing"] + (number or ""))
        elif position not in values:
            pieces.append(match[0])
        elif not match["quoted"]:
            pieces.append(f"[{values[position]}]")
        elif match["quoted"].startswith('"'):
            pieces.append(json.dumps(values[position], ensure_ascii=False))
        else:
            pieces.append(repr(values[position]))
    return "".join([*pieces, command[end:]])


def filled_in(pattern: str, arguments: Arguments) -> str:
    """Return a pattern with the arguments in place of its placeholders."""
    tokens = tokens_of(pattern)
    values = {
        position: arguments[token.parameter] for position, token in enumerate(tokens) if token.parameter
    }
    return rewritten(pattern, values, keep_numbers=True)


def _unquoted(quoted: str) -> str:
    literal = parse_expression(quoted) if "\\" in quoted else None
    return str(literal.value) if isinstance(literal, ast.Constant) else quoted[1:-1]


class Match(NamedTuple):
    """A pattern that a command fits."""

    rank: int
    """The pattern's place in its list."""
    bound: tuple[tuple[str, Token], ...]
    """Each of its parameters, with the token that stands there."""

    def agrees_with(self, arguments: Arguments) -> bool:
        """Whether each token is its parameter's argument. The argument "mug" is any mug."""
        return all(arguments[name].lower() in (token.kind, token.whole) for name, token in self.bound)


class _PatternList:
    """Patterns in order of preference, indexed so that most are found without a scan."""

    def __init__(self, patterns: tuple[str, ...]) -> None:
        self._fixed: dict[tuple[str, ...], int] = {}
        self._open: list[tuple[int, tuple[Token, ...]]] = []
        self._known: dict[str, list[Match]] = {}
        for rank, pattern in enumerate(patterns):
            tokens = tokens_of(pattern)
            if any(token.parameter or token.value == ANY or token.kind != token.whole for token in tokens):
                self._open.append((rank, tokens))
            else:
                self._fixed.setdefault(tuple(token.kind for token in tokens), rank)

    def matches(self, command: str) -> list[Match]:
        """Return the patterns that a command fits with some arguments, the most preferred first."""
        found = self._known.get(command)
        if found is None:
            if len(self._known) >= _MAX_KNOWN_COMMANDS:
                self._known = {}
            found = sorted(self._find(tokens_of(command)))
            self._known[command] = found
        return found

    def _find(self, command: tuple[Token, ...]) -> Iterator[Match]:
        rank = self._fixed.get(tuple([token.kind for token in command]))
        if rank is not None:
            yield Match(rank, ())
        for rank, pattern in self._open:
            if len(pattern) == len(command) and all(map(_fits, pattern, command)):
                pairs = zip(pattern, command, strict=True)
                yield Match(rank, tuple((slot.parameter, token) for slot, token in pairs if slot.parameter))


def _fits(slot: Token, token: Token) -> bool:
    return slot.whole in (token.kind, token.whole, ANY) or slot.parameter is not None


@lru_cache(maxsize=1024)
def pattern_list(patterns: tuple[str, ...]) -> _PatternList:
    """Return these patterns, ready to match commands."""
    return _PatternList(patterns)


@lru_cache(maxsize=4096)
def look_of(value: str) -> str:
    """Return a value's look, which stands in for a type: "Aa a ..." for "Notes on tea", "a9" for "elk14"."""
    classes = re.sub(r"[^\W\d_]", lambda letter: "A" if letter[0].isupper() else "a", value)
    classes = re.sub(r"(.)\1+", r"\1", re.sub(r"\d", "9", classes))
    return " ".join(dict.fromkeys(classes.split())) + (" ..." if " " in classes else "")
