"""Splits a text into the terms that Lucene's English analyser finds in it."""

from functools import lru_cache
from itertools import chain

import regex

from .stemmer import stem

_MAX_TOKEN_LENGTH = 255
"""A longer token is cut into pieces."""
_STOP_WORDS = (
    "a an and are as at be but by for if in into is it no not of on or such that the their then there these "
    "they this to was will with"
)
STOP_WORDS = frozenset(_STOP_WORDS.split())
_POSSESSIVES = ("'s", "\u2019s", "\uff07s")
_MARKS = r"[\p{WB=Extend}\p{WB=Format}\p{WB=ZWJ}]*+"
"""The accents and invisible characters that cling to the character before them."""


def _any_of(*classes: str) -> str:
    """A pattern for a character of one of Unicode's word-break classes (UAX 29), with its marks."""
    properties = "".join(rf"\p{{WB={name}}}" for name in classes)
    return f"(?:[{properties}]{_MARKS})"


_LETTER = _any_of("ALetter", "Hebrew_Letter")
_DIGIT = _any_of("Numeric")
_JOINER = _any_of("ExtendNumLet")  # Such as an underscore.
# Some punctuation stays inside a run of letters ("u.s.a", "men's") or of digits ("1,000.5").
_LETTERS = f"{_LETTER}++(?:{_any_of('MidLetter', 'MidNumLet', 'Single_Quote')}{_LETTER}++)*+"
_DIGITS = f"{_DIGIT}++(?:{_any_of('MidNum', 'MidNumLet', 'Single_Quote')}{_DIGIT}++)*+"
_PART = f"(?:(?:{_LETTERS}|{_DIGITS})++|{_any_of('Katakana')}++)"
# Lucene counts as emoji some symbols, such as stars, that newer versions of Unicode do not.
_EMOJI = (
    r"[\p{Extended_Pictographic}\u2388\u2600-\u2605\u2607-\u2612\u2614-\u2685\u2690-\u2705\u2708-\u2712"
    r"\u2763-\u2767\U0001f000-\U0001f0ff\U0001f300-\U0001f53d\U0001f546-\U0001f64f\U0001f680-\U0001f6ff]"
)
_TOKEN = regex.compile(
    rf"{_JOINER}*+{_PART}(?:{_JOINER}++{_PART})*+{_JOINER}*+"  # A word or a number.
    rf"|{_JOINER}++(*SKIP)(*FAIL)"  # Joiners alone are no token.
    rf"|[\p{{Han}}\p{{Hiragana}}]{_MARKS}"  # Each of these characters is a token.
    rf"|(?:\p{{Line_Break=Complex_Context}}{_MARKS})++"  # A run of a script with no spaces, such as Thai.
    rf"|(?:{_EMOJI}|[#*]\ufe0f?\u20e3|\p{{Regional_Indicator}}{{2}}){_MARKS}"  # An emoji, keycap or flag,
    rf"(?:(?<=\u200d){_EMOJI}{_MARKS})*+"  # with any emoji that are joined to it.
)


def terms(text: str) -> list[str]:
    """The stems of the words in a text, without stop words. The text must be in lower case."""
    return list(chain.from_iterable(map(_terms_between_spaces, text.split(" "))))


@lru_cache(maxsize=1 << 16)
def _terms_between_spaces(text: str) -> tuple[str, ...]:
    """No token has a space in it, so the pieces between spaces can be analysed, and cached, one by one."""
    stems = []
    for token in _TOKEN.findall(text):
        for start in range(0, len(token), _MAX_TOKEN_LENGTH):
            word = token[start : start + _MAX_TOKEN_LENGTH]
            if word.endswith(_POSSESSIVES):
                word = word[: -len("'s")]
            if word not in STOP_WORDS:
                stems.append(stem(word))
    return tuple(stems)
