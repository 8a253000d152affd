"""Splits a text into the terms that Lucene's English analyser finds in it."""

from functools import lru_cache
from itertools import chain

import regex

from .stemmer import stem

_LONGEST_TOKEN = 255
_STOP_WORDS = (
    "a an and are as at be but by for if in into is it no not of on or such that the their then there these "
    "they this to was will with"
)
STOP_WORDS = frozenset(_STOP_WORDS.split())
_POSSESSIVES = ("'s", "\u2019s", "\uff07s")
_MARKS = r"[\p{WB=Extend}\p{WB=Format}\p{WB=ZWJ}]*+"


def _any_of(*classes: str) -> str:
    """A character of one of Unicode's word-break classes (UAX 29), with the marks that cling to it."""
    return "(?:[" + "".join(rf"\p{{WB={name}}}" for name in classes) + f"]{_MARKS})"


_LETTER, _DIGIT, _JOINER = _any_of("ALetter", "Hebrew_Letter"), _any_of("Numeric"), _any_of("ExtendNumLet")
_LETTERS = f"{_LETTER}++(?:{_any_of('MidLetter', 'MidNumLet', 'Single_Quote')}{_LETTER}++)*+"
_DIGITS = f"{_DIGIT}++(?:{_any_of('MidNum', 'MidNumLet', 'Single_Quote')}{_DIGIT}++)*+"
_PART = f"(?:(?:{_LETTERS}|{_DIGITS})++|{_any_of('Katakana')}++)"
# Lucene counts as emoji some symbols, such as stars, that newer versions of Unicode do not.
_PICTURE = (
    r"[\p{Extended_Pictographic}\u2388\u2600-\u2605\u2607-\u2612\u2614-\u2685\u2690-\u2705\u2708-\u2712"
    r"\u2763-\u2767\U0001f000-\U0001f0ff\U0001f300-\U0001f53d\U0001f546-\U0001f64f\U0001f680-\U0001f6ff]"
)
_TOKEN = regex.compile(
    rf"{_JOINER}*+{_PART}(?:{_JOINER}++{_PART})*+{_JOINER}*+"
    rf"|{_JOINER}++(*SKIP)(*FAIL)"
    rf"|[\p{{Han}}\p{{Hiragana}}]{_MARKS}"
    rf"|(?:\p{{Line_Break=Complex_Context}}{_MARKS})++"
    rf"|(?:{_PICTURE}|[#*]\ufe0f?\u20e3|\p{{Regional_Indicator}}{{2}}){_MARKS}"
    rf"(?:(?<=\u200d){_PICTURE}{_MARKS})*+"
)


def terms(text: str) -> list[str]:
    """Of a text in lower case."""
    return list(chain.from_iterable(map(_terms_between_spaces, text.split(" "))))


@lru_cache(maxsize=1 << 16)
def _terms_between_spaces(text: str) -> tuple[str, ...]:
    tokens = (
        token[start : start + _LONGEST_TOKEN]
        for token in _TOKEN.findall(text)
        for start in range(0, len(token), _LONGEST_TOKEN)
    )
    words = (token[:-2] if token.endswith(_POSSESSIVES) else token for token in tokens)
    return tuple(stem(word) for word in words if word not in STOP_WORDS)
