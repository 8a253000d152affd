"""Judges whether a message to the user gives the answer to a question."""

import re
import unicodedata
from collections.abc import Iterable

_NUMBER = r"\d+(?:\.\d+)?"
_MORE = r"(?:greater|higher|bigger|larger|heavier|longer|more) (?:\w+ ){0,3}?than (?:the )?"


def gives_answer(message: str, answer: str, rivals: Iterable[str], instruction: str) -> bool:
    """Whether a message names the answer and no rival. The instruction's own numbers may be repeated."""
    said, right = _plain(message), _plain(answer)
    if right not in said:
        return False
    if answer.isdecimal():
        return set(re.findall(_NUMBER, said)) - set(re.findall(_NUMBER, _plain(instruction))) <= {answer}
    others = [rival for rival in map(_plain, rivals) if rival != right and rival.strip() and rival in said]
    return not any(
        rival in (said if right in rival else said.replace(right, " "))
        and not _is_outdone(said, right, rival)
        for rival in others
    )


def _is_outdone(said: str, right: str, rival: str) -> bool:
    """As in "Ash is heavier than Birch", where the rival is named only as the lesser."""
    before, _, after = said.partition(rival)
    claim = before.partition(right)[2] + " "
    denied = re.search(r"\b(?:not?|never|t)\b", claim)  # The last is what is left of "isn't".
    return bool(re.search(f"{_MORE}$", claim)) and not denied and rival not in f" {after}"


def without_accents(text: str) -> str:
    """In lower case too."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _plain(text: str) -> str:
    """Words and numbers between spaces, with no case, accents, punctuation or zero cents."""
    text = re.sub(r"(?<=\d),(?=\d{3})|(?<=\d)\.0++(?!\d)", "", without_accents(text))
    words = re.findall(rf"{_NUMBER}|[^\W\d_]+", text)
    return f" {' '.join(words)} "
