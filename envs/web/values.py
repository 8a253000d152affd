"""Numbers and texts as the integers that a site's memory holds."""

import hashlib
import unicodedata
from functools import lru_cache

from .spelling import normal_form

MAX_NUMBER = 999_999_999
SPELLING_BITS, _MEANING_BITS = 22, 40


@lru_cache(maxsize=1 << 16)
def value_of(text: str | int) -> int:
    """The integer that stands for a number or a text in a site's memory."""
    text = " ".join(unicodedata.normalize("NFC", str(text)).split())
    if text in ("", "0"):
        return 0
    if is_count(text):
        return int(text)
    normal = normal_form(text)
    meaning = _hash(normal, _MEANING_BITS) | 1 << _MEANING_BITS  # Above every number.
    if is_count(normal):  # So that "4." is alike 4.
        meaning = int(normal)
    return -1 - (meaning << SPELLING_BITS | _hash(text, SPELLING_BITS))


def is_count(text: str) -> bool:
    """Whether a text is a number from 1 to `MAX_NUMBER`, plainly written."""
    return text.isascii() and text.isdecimal() and len(text) < 10 and text[0] != "0"


def _hash(text: str, bits: int) -> int:
    digest = hashlib.blake2b(text.encode(), digest_size=8).digest()
    return (int.from_bytes(digest) >> 2) % (1 << bits)


def alike(one: int, other: int) -> bool:
    """Whether two values differ at most in letter case and closing punctuation."""
    first = one if one >= 0 else (-1 - one) >> SPELLING_BITS
    second = other if other >= 0 else (-1 - other) >> SPELLING_BITS
    return first == second


def code_of(text: str) -> int:
    """A value in 16 bits, as `layout.brief` gives it."""
    return min(value, 0x7FFF) if (value := value_of(text)) >= 0 else value | -0x8000
