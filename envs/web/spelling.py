"""The ways of writing a text that count as the same text."""

import unicodedata

_CLOSING = ".!?,;:…。！？ "  # noqa: RUF001
_KEYBOARD_MARKS = str.maketrans("‘’“”‐‑–−", "''\"\"----")  # noqa: RUF001


def as_on_a_keyboard(text: str) -> str:
    """The text with straight quotes, plain hyphens and single blanks."""
    return " ".join(text.translate(_KEYBOARD_MARKS).split())


def normal_form(text: str) -> str:
    """The form in which typed texts are compared: lower case, single blanks and no closing punctuation."""
    if not text.isascii():
        text = as_on_a_keyboard(unicodedata.normalize("NFC", text))
    text = " ".join(text.casefold().split())
    return text.rstrip(_CLOSING) or text


def without_accents(text: str) -> str:
    """The text in lower case, with no accents."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
