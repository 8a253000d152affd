"""The kernel that writes a page's accessibility tree and commands as UTF-8. tree_writer.py calls it.

Each function writes to `out` from the index `at`, and returns the index after what it wrote. It returns
`len(out)` if there is no room, or if it cannot write the page. Nothing more is written after that.
"""

from typing import NamedTuple

import numpy as np

from ...core.jit import Array, Records, helper, hot_kernel, inlined
from .arrays import Register
from .language import Role

END_OF_SECTION = 0
_NEWLINE, _TAB, _BLANK, _ZERO, _APOSTROPHE, _QUOTE, _CLOSING_BRACKET = b"\n\t 0'\")"
_ROOT, _NO_NAME, _VALUE, _BEFORE_ID, _AFTER_ID, _CLICK, _AFTER_CLICK, _SELECT, _AFTER_SELECT = (
    np.frombuffer(words, np.uint8)
    for words in (
        b"RootWebArea ",
        b"''",
        b" value=",
        b"[",
        b"] ",
        b"click('",
        b"')",
        b"select_option('",
        b"', ",
    )
)

WORDING = np.dtype(
    [
        ("id", "i4"),  # Under an `each`, the id of the first record's element.
        ("depth", "i4"),
        ("role_name", "i4"),  # This and the next two are indices of the site's `words`.
        ("state", "i4"),  # What ends the line when the element is off. The next word is for when it is on.
        ("label", "i4"),  # The label up to its first placeholder. The next words follow each placeholder.
        ("first_operand", "i4"),  # Where its placeholders begin in `operands`. Any box's variable follows.
        ("placeholders", "i4"),
    ]
)
"""How a node's element is worded."""


class Strings(NamedTuple):
    """A list of texts."""

    letters: Array
    """uint8: the texts in UTF-8, with a newline before and after each."""
    newlines: Array
    """int64 (texts + 1): where the newlines are."""


class SiteWords(NamedTuple):
    """How a site's elements are worded."""

    wordings: Records
    """`WORDING` (lines)."""
    operands: Array
    """int32 (operands, 2): the base and the offset of each."""
    words: Strings


class Lexicon(NamedTuple):
    """The texts that a scenario's memory can hold. Of two with the same value, the later counts."""

    values: Array
    """int64 (texts)."""
    texts: Strings


class _Page(NamedTuple):
    """All that the functions below read."""

    memory: Array
    elements: Records
    """`SHOWN` (the page's elements)."""
    site: SiteWords
    lexicon: Lexicon


@hot_kernel
def write_page(memory: Array, shown: Records, site: SiteWords, lexicon: Lexicon, out: Array) -> int:
    """Write the page of a batch of one, in four sections with `END_OF_SECTION` between them.

    The first is the tree. The others have a line for each element with its command, for each text box with
    its position and id, and for each value that can be said.
    """
    page = _Page(memory[0], shown[0][: memory[0, Register.SHOWN_COUNT.value]], site, lexicon)
    at = _put_title(out, 0, page)
    for position in range(len(page.elements)):
        at = _put_line(out, _put_byte(out, at, _NEWLINE), page, position)
    at = _put_commands(out, _put_byte(out, at, END_OF_SECTION), page)
    at = _put_boxes(out, _put_byte(out, at, END_OF_SECTION), page)
    return _put_sayable(out, _put_byte(out, at, END_OF_SECTION), page)


@inlined
def _put_title(out: Array, at: int, page: _Page) -> int:
    at = _put(out, at, _ROOT)
    for position in range(len(page.elements)):
        role = page.elements[position].role
        if role == Role.PAGE.value or role == Role.DIALOG.value:
            return _put_name(out, at, page, position)
    return _put(out, at, _NO_NAME)


@inlined
def _put_line(out: Array, at: int, page: _Page, position: int) -> int:
    element = page.elements[position]
    wording = page.site.wordings[element.node]
    hidden_depth = page.site.wordings[page.elements[0].node].depth  # A dialog is shown without its ancestors.
    for _ in range(1 + wording.depth - hidden_depth):
        at = _put_byte(out, at, _TAB)
    if element.role != Role.TEXT.value:
        at = _put(out, at, _BEFORE_ID)
        at = _put_id(out, at, page, position)
        at = _put(out, at, _AFTER_ID)
    at = _put_string(out, at, page.site.words, wording.role_name)
    at = _put_byte(out, at, _BLANK)
    if element.role == Role.PAGE.value:  # A page's name is the title instead.
        return _put(out, at, _NO_NAME)
    at = _put_name(out, at, page, position)
    at = _put_string(out, at, page.site.words, wording.state + int(element.value != 0))

    if element.role == Role.COMBOBOX.value:
        return _put_choice(out, _put(out, at, _VALUE), page, position)
    if _is_box(element.role):
        typed = _operand(page, position, wording.placeholders)
        if typed != 0:
            start = _put(out, at, _VALUE)
            end = _put_value(out, _put_byte(out, start, _APOSTROPHE), page.lexicon, typed)
            return _close_quotes(out, start, end)
    return at


@inlined
def _put_choice(out: Array, at: int, page: _Page, combobox: int) -> int:
    """Write what a combobox shows. As in a browser, that is its first option where none is selected."""
    option = combobox + 1
    while option < len(page.elements) and page.elements[option].role == Role.OPTION.value:
        if page.elements[option].value != 0:
            return _put_name(out, at, page, option)
        option += 1
    if option > combobox + 1:
        return _put_name(out, at, page, combobox + 1)
    return _put(out, at, _NO_NAME)


@inlined
def _put_commands(out: Array, at: int, page: _Page) -> int:
    combobox = 0
    for position in range(len(page.elements)):
        role = page.elements[position].role
        if role == Role.COMBOBOX.value:
            combobox = position
        elif role == Role.OPTION.value:
            at = _put(out, at, _SELECT)
            at = _put_id(out, at, page, combobox)
            at = _put(out, at, _AFTER_SELECT)
            at = _put_name(out, at, page, position)
            at = _put_byte(out, at, _CLOSING_BRACKET)
        elif role < Role.OPTION.value:
            at = _put(out, at, _CLICK)
            at = _put_id(out, at, page, position)
            at = _put(out, at, _AFTER_CLICK)
        at = _put_byte(out, at, _NEWLINE)
    return at


@inlined
def _put_boxes(out: Array, at: int, page: _Page) -> int:
    for position in range(len(page.elements)):
        if _is_box(page.elements[position].role):
            at = _put_number(out, at, position)
            at = _put_byte(out, at, _BLANK)
            at = _put_id(out, at, page, position)
            at = _put_byte(out, at, _NEWLINE)
    return at


@inlined
def _put_sayable(out: Array, at: int, page: _Page) -> int:
    for position in range(len(page.elements)):
        element = page.elements[position]
        can_be_said = element.role == Role.LINK.value or Role.TEXT.value <= element.role <= Role.CELL.value
        if can_be_said and page.site.wordings[element.node].placeholders > 0:
            at = _put_value(out, at, page.lexicon, _operand(page, position, 0))
            at = _put_byte(out, at, _NEWLINE)
    return at


@inlined
def _is_box(role: int) -> bool:
    return role == Role.TEXTBOX.value or role == Role.SEARCHBOX.value


@inlined
def _operand(page: _Page, position: int, number: int) -> int:
    """The value of an element's operand with this number."""
    element = page.elements[position]
    operand = page.site.operands[page.site.wordings[element.node].first_operand + number]
    base, offset = operand[0], operand[1]
    record = element.row if base == Register.ROW.value else page.memory[base]
    value: int = page.memory[offset + record]
    return value


@helper
def _put_name(out: Array, start: int, page: _Page, position: int) -> int:
    """Write an element's label in quotes, with the values of its placeholders."""
    wording = page.site.wordings[page.elements[position].node]
    at = _put_byte(out, start, _APOSTROPHE)
    at = _put_string(out, at, page.site.words, wording.label)
    for number in range(wording.placeholders):
        at = _put_value(out, at, page.lexicon, _operand(page, position, number))
        at = _put_string(out, at, page.site.words, wording.label + number + 1)
    return _close_quotes(out, start, at)


@helper
def _close_quotes(out: Array, start: int, at: int) -> int:
    """End a text whose opening quote is at `start`, with the quotes that Python's `repr` would give it."""
    has_apostrophe = has_quote = False
    for letter in out[start + 1 : at]:
        has_apostrophe |= letter == _APOSTROPHE
        has_quote |= letter == _QUOTE
    if not has_apostrophe:
        return _put_byte(out, at, _APOSTROPHE)
    if has_quote:  # It would need escapes.
        return len(out)
    out[start] = _QUOTE
    return _put_byte(out, at, _QUOTE)


@helper
def _put_value(out: Array, at: int, lexicon: Lexicon, value: int) -> int:
    if value >= 0:
        return _put_number(out, at, value)
    if at < len(out):
        for index in range(len(lexicon.values) - 1, -1, -1):
            if lexicon.values[index] == value:
                return _put_string(out, at, lexicon.texts, index)
    return len(out)  # The agent has typed a text of its own.


@inlined
def _put_id(out: Array, at: int, page: _Page, position: int) -> int:
    element = page.elements[position]
    return _put_number(out, at, page.site.wordings[element.node].id + element.row)


@helper
def _put_number(out: Array, at: int, number: int) -> int:
    power = 1
    while power * 10 <= number:
        power *= 10
    while power > 0:
        at = _put_byte(out, at, _ZERO + number // power % 10)
        power //= 10
    return at


@inlined
def _put_string(out: Array, at: int, strings: Strings, index: int) -> int:
    return _put(out, at, strings.letters[strings.newlines[index] + 1 : strings.newlines[index + 1]])


@helper
def _put(out: Array, at: int, letters: Array) -> int:
    if at + len(letters) >= len(out):
        return len(out)
    for index in range(len(letters)):
        out[np.uint64(at + index)] = letters[np.uint64(index)]  # Unsigned indices need no check of sign.
    return at + len(letters)


@inlined
def _put_byte(out: Array, at: int, byte: int) -> int:
    if at == len(out):
        return at
    out[at] = byte
    return at + 1
