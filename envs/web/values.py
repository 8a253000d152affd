"""Numbers and texts as the integers that a site's memory holds.

A value is 0 for blank, a positive number for itself, or a negative hash of a text. So a kernel can compare
typed text without a table of strings. A hash has two parts. The low bits, its *spelling*, depend on the exact
text. The bits above, its *meaning*, depend only on the text's `normal_form`, and `alike` compares only those.
So "Green tea" and "green tea." have different values, but are alike.
"""

import hashlib
import unicodedata
from functools import lru_cache

from .spelling import normal_form

MAX_NUMBER = 999_999_999
MIN_CODE, MAX_CODE = -0x8000, 0x7FFF
"""The range of the 16-bit codes that stand for values in the tensor view."""
_MAX_DIGITS = len(str(MAX_NUMBER))
_SPELLING_BITS = 22
_MEANING_BITS = 40
_ABOVE_EVERY_NUMBER = 1 << _MEANING_BITS
_BLANK_HASHER = hashlib.blake2b(digest_size=8)


@lru_cache(maxsize=1 << 16)
def value_of(text: str | int) -> int:
    """The integer that stands for a number or a text in a site's memory."""
    text = " ".join(unicodedata.normalize("NFC", str(text)).split())
    if text in ("", "0"):
        return 0
    if is_count(text):
        return int(text)
    exact_hash = _hash(text)
    normal = normal_form(text)
    if is_count(normal):  # The text "4." must be `alike` the number 4.
        meaning = int(normal)
    else:
        normal_hash = exact_hash if normal == text else _hash(normal)
        meaning = _ABOVE_EVERY_NUMBER + normal_hash % (1 << _MEANING_BITS)
    return _pack_text(meaning, exact_hash % (1 << _SPELLING_BITS))


def _pack_text(meaning: int, spelling: int) -> int:
    """Join a text's two hashes into one negative value. `alike` takes the meaning out again."""
    return -1 - (meaning << _SPELLING_BITS | spelling)


def alike(first: int, second: int) -> bool:
    """Whether two values differ at most in letter case and closing punctuation.

    Kernels compile this function too, so it calls no other.
    """
    first_meaning = first if first >= 0 else (-1 - first) >> _SPELLING_BITS
    second_meaning = second if second >= 0 else (-1 - second) >> _SPELLING_BITS
    return first_meaning == second_meaning


def is_count(text: str) -> bool:
    """Whether a text is a number from 1 to `MAX_NUMBER`, plainly written."""
    return text.isascii() and text.isdecimal() and len(text) <= _MAX_DIGITS and text[0] != "0"


def _hash(text: str) -> int:
    """62 bits of a text's hash. Stored snapshots hold these hashes, so they cannot change."""
    hasher = _BLANK_HASHER.copy()
    hasher.update(text.encode())
    return int.from_bytes(hasher.digest()) >> 2


def code_of_value(value: int) -> int:
    """A value in 16 bits. A number is capped, and a text keeps the low bits of its hash and stays negative.

    Kernels compile this function too, so it calls no other.
    """
    if value >= 0:
        return min(value, MAX_CODE)
    return value | MIN_CODE


def code_of(text: str) -> int:
    """The 16-bit code that the tensor view shows for a text."""
    return code_of_value(value_of(text))
