"""Finds an instruction's *phrases*: the names and values that it gives, which an agent may have to type."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

QUOTED = re.compile(r'["“]([^"“”]+)["”]')


class Piece(NamedTuple):
    """A phrase, as a site writes it, or else the words between two phrases."""

    text: str
    is_phrase: bool


def split_at_phrases(instruction: str, unquoted: Mapping[str, str]) -> Iterator[Piece]:
    """Cut an instruction into its phrases and the words between them, in order.

    A phrase is a text in double quotes, or one of the keys of `unquoted`. That maps the instruction's words
    to the site's text for them, as in `{"teal": "Teal", "two units": "2"}`.
    """
    for index, part in enumerate(QUOTED.split(instruction)):
        is_quoted = index % 2 == 1
        if is_quoted:
            yield Piece(part, is_phrase=True)
        else:
            yield from _split_at_words(part, unquoted)


def phrases_in(instruction: str, unquoted: Mapping[str, str]) -> list[str]:
    """Return an instruction's phrases in order, with any repeats."""
    return [piece.text for piece in split_at_phrases(instruction, unquoted) if piece.is_phrase]


def _split_at_words(text: str, unquoted: Mapping[str, str]) -> Iterator[Piece]:
    """Cut a text at each key of `unquoted`. Of two keys that begin at one place, the longer counts."""
    while True:
        starts = {words: _find_whole(text, words) for words in unquoted if words}
        found = [(start, -len(words), words) for words, start in starts.items() if start is not None]
        if not found:
            yield Piece(text, is_phrase=False)
            return
        start, _, words = min(found)
        yield Piece(text[:start], is_phrase=False)
        yield Piece(unquoted[words], is_phrase=True)
        text = text[start + len(words) :]


def _find_whole(text: str, words: str) -> int | None:
    """Where the words first stand in a text and are not part of a longer word, or None."""
    start = text.find(words)
    while start >= 0:
        end = start + len(words)
        if not text[start - 1 : start].isalnum() and not text[end : end + 1].isalnum():
            return start
        start = text.find(words, start + 1)
    return None
