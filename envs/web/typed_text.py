"""Keeps the texts that an agent types, since memory holds only their hashes."""

import numpy as np

from .actions import RefusedError
from .arrays import MAX_PHRASES, MAX_TYPED, MAX_TYPED_BYTES, Register, SiteArrays
from .scenario import WebScenario
from .spelling import normal_form
from .values import is_count, value_of

_NOTHING_TYPED = np.zeros(MAX_TYPED, np.int64).tobytes()


def store_typed_text(scenario: WebScenario, arrays: SiteArrays, position: int, text: str) -> int:
    """Keep a text that is typed into the box at a position, with the records that a search for it finds.

    Returns the text's value. Raises `RefusedError` if the text is too long, or there is no room for another.
    """
    if not text.isprintable():
        text = "".join(letter if letter.isprintable() else " " for letter in text)
    text = " ".join(text.split())
    box = scenario.compiled.lines[arrays.shown["node"].item(position)]
    if box.takes_text and is_count(normal_form(text)):  # "4." must count as 4 in sums too.
        text = normal_form(text)
    return store_text(scenario, arrays, text)


def store_text(scenario: WebScenario, arrays: SiteArrays, text: str) -> int:
    """`store_typed_text` for a text that is tidy already, such as an earlier search."""
    value = value_of(text)
    stored = arrays.texts[0].tolist()
    if value == 0 or value in stored:
        return value

    encoded = text.encode()
    if len(encoded) > MAX_TYPED_BYTES:
        raise RefusedError(f"The box takes at most {MAX_TYPED_BYTES} bytes of text.")
    if 0 not in stored[MAX_PHRASES:]:
        raise RefusedError("The site holds as much typed text as it can. Clear another box first.")
    free_index = stored.index(0, MAX_PHRASES)
    arrays.texts[0, free_index] = value
    arrays.hits[0, free_index, scenario.search(text)] = True
    arrays.typed[0, free_index - MAX_PHRASES, : len(encoded)] = np.frombuffer(encoded, np.uint8)
    return value


def forget_unused_texts(arrays: SiteArrays) -> None:
    """Drop the typed texts that no variable or table holds, so that equal states have equal arrays."""
    if arrays.texts.tobytes().endswith(_NOTHING_TYPED):
        return
    for index, value in enumerate(arrays.texts[0, MAX_PHRASES:].tolist(), MAX_PHRASES):
        if value and value not in arrays.memory[0, Register.ALERT :]:
            arrays.texts[0, index] = 0
            arrays.hits[0, index] = False
            arrays.typed[0, index - MAX_PHRASES] = 0
