"""Finds an instruction's *phrases*: the names and values that it gives, which an agent may have to type."""

import re
from collections.abc import Mapping

QUOTED = re.compile(r'["“]([^"“”]+)["”]')
Piece = tuple[str, bool]
"""A phrase, as a site writes it, and True; or else the words between two phrases, and False."""


def split_at_phrases(instruction: str, unquoted: Mapping[str, str]) -> list[Piece]:
    """Cut an instruction into its phrases and the words between them, in order.

    A phrase is a text in double quotes, or one of the keys of `unquoted`. That maps the instruction's words
    to the site's text for them, as in `{"teal": "Teal", "two units": "2"}`.
    """
    pieces = []
    for index, part in enumerate(QUOTED.split(instruction)):
        is_quoted = index % 2 == 1
        if is_quoted:
            pieces.append((part, True))
        else:
            pieces += _split_at_words(part, unquoted)
    return pieces


def phrases_in(instruction: str, unquoted: Mapping[str, str]) -> list[str]:
    """Return an instruction's phrases in order, with any repeats."""
    return [text for text, is_phrase in split_at_phrases(instruction, unquoted) if is_phrase]


def _split_at_words(text: str, unquoted: Mapping[str, str]) -> list[Piece]:
    """Cut a text at each key of `unquoted`. Of two keys that begin at one place, the longer counts."""
    places = []
    for words in filter(None, unquoted):
        start = text.find(words)
        while start >= 0:
            places.append((start, -len(words), words))
            start = text.find(words, start + 1)

    pieces: list[Piece] = []
    cut = 0  # Where the text that is not yet in a piece begins.
    for start, _, words in sorted(places):
        end = start + len(words)
        is_inside_word = (start > cut and text[start - 1].isalnum()) or text[end : end + 1].isalnum()
        if start >= cut and not is_inside_word:
            pieces += (text[cut:start], False), (unquoted[words], True)
            cut = end
    pieces.append((text[cut:], False))
    return pieces
