"""A site as the kernels read it. Every value is a number, or 0 for blank, or a text's hash below 0."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from ...core.jit import Array, Records

TABLES, HISTORY = 8, 12
PHRASES, TYPED, TYPED_BYTES = 12, 16, 200
"""Texts that the instruction quotes; other typed texts that a site holds at once, and the longest."""
WORDS = 64


class Register(IntEnum):
    """The start of a site's memory. Passing variables follow, then lasting ones, then the tables' columns."""

    ZERO = 0
    ROW = 1
    PAGE = 2
    OPEN = 3
    """For each table, the record that is open."""
    VISITED = OPEN + TABLES
    SHOWN = VISITED + 1
    ASKED = VISITED + 2
    GLITCHED = VISITED + 3
    FOUND = VISITED + 4
    MORE = VISITED + 5
    BODY = VISITED + 6
    """The open page's node. A variable can name a page that is not there, and then it is -1."""
    ALERT = VISITED + 7
    NOTICE = VISITED + 8
    VARIABLES = VISITED + 9


CONSTANT = 255
"""The base of an operand that is its own value. Any other is at `memory[memory[base] + offset]`."""


class Op(IntEnum):
    EQUAL = 0
    UNEQUAL = 1
    LESS = 2
    GREATER = 3
    ALIKE = 4
    """This and the next stand for `EQUAL` and `UNEQUAL` where one side can hold typed text."""
    UNALIKE = 5
    FITS = 6
    HAS = 7
    SET = 8
    ADD = 9
    SUBTRACT = 10
    GO = 11
    FAIL = 12
    SORT = 13
    REVERSE = 14
    OPEN = 15
    STOP = 16
    EACH = 17


class Fault(IntEnum):
    NONE = 0
    BROKEN = 1
    FLAKY = 2


CODE = np.dtype(
    [("op", "u1"), ("skip", "u1"), ("base", "u1"), ("source_base", "u1"), ("offset", "i4"), ("source", "i8")]
)
"""A guard, which skips that many instructions if it fails, or an effect."""
NODE = np.dtype(
    [
        ("value", "i8"),
        ("code", "i4"),
        ("end", "u2"),
        ("offset", "u2"),
        ("name", "i2"),
        ("role", "u1"),
        ("base", "u1"),
        ("guards", "u1"),
        ("effects", "u1"),
        ("table", "u1"),
        ("fault", "u1"),
        ("is_plain", "u1"),
    ]
)
"""An element. Its descendants stop before `end`; `base` and `offset` place what it holds or shows.

A plain one is shown whenever its parent is, with that value as it is.
"""
LOOK = np.dtype([("role", "i2"), ("name", "i2"), ("value", "i2")])
"""A row of the tensor view."""
SHOWN = np.dtype([*LOOK.descr, ("node", "i2"), ("row", "i2")])
"""An element on the page, with the record that it is of."""
FRAME = np.dtype(
    [
        ("answer", "i8"),
        ("nodes", "i8"),
        ("first_page", "i8"),
        ("after_pages", "i8"),
        ("lasting", "i4"),
        ("tables", "i4"),
        ("size", "i4"),
        ("conditions", "i4"),
        ("given", "u1"),
        ("phrases", "u1"),
        ("is_question", "u1"),
        ("firsts", "i2", (TABLES + 1,)),
    ],
    align=True,
)
"""Where the parts of memory begin, the phrases `given` before an `ask`, and each table's first record."""


class SiteArrays(NamedTuple):
    frame: Records
    nodes: Records
    code: Records
    pages: Array
    """int64 (pages, 2): each one's name and node."""
    wanted: Array
    """int64 (size): memory as it must be at the end. Only the tables count."""
    lenient: Array
    """bool (size): where a value that is `alike` the wanted one will do."""
    conditions: Array
    """int64 (conditions, 2): where the goal changes it, and to what."""
    words: Array
    """int16 (WORDS): the instruction."""
    memory: Array
    history: Array
    """int64 (HISTORY + 1, 1 + TABLES): the page and its open records, oldest first."""
    texts: Array
    """int64 (PHRASES + TYPED): the values that were, or can be, typed."""
    hits: Array
    """bool (PHRASES + TYPED, records): what a search for each finds."""
    typed: Array
    """uint8 (TYPED, TYPED_BYTES): their UTF-8."""
    shown: Records
    found: Array
    """int16: room to sort a table's records in."""


STATE = ("memory", "history", "texts", "hits", "typed", "shown", "found")
