"""The arrays that hold a batch of sites, as the kernels read them.

A site runs like a small machine. Its *memory* is one row of integers (see values.py): registers, then
variables, then the tables column by column. Each line of the site is a *node*. The line's *guards* (the
conditions after `if`) and *effects* (the statements after `do`) are *instructions*.

An operand is a base and an offset, and is at `memory[memory[base] + offset]`. The base is a register that
holds a record's number, and the offset is where a column or variable starts. For `row.price`, the base is
`Register.ROW` and the offset is the first cell of the column `price`.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from ...core.jit import Array, Records

MAX_TABLES = 8
MAX_HISTORY = 12
"""How many pages `go_back` can return through."""
MAX_PHRASES = 12
"""How many of the texts that the instruction and its clarification quote are offered for typing."""
MAX_TYPED = 16
"""How many other typed texts a site holds at once."""
MAX_TYPED_BYTES = 200
MAX_WORDS = 64
"""How many words of the instruction the tensor view shows."""
MAX_FRAME_CELLS = 12
"""How many cells a site's *frame* may depend on, and still be kept from one step to the next.

The frame is the lines before and after the pages, such as a header and a footer.
"""
HISTORY_WIDTH = 1 + MAX_TABLES
"""An entry of the history is a copy of this many registers: `PAGE`, and each table's `OPEN`."""


class Register(IntEnum):
    """The first cells of a site's memory.

    After the registers come the *passing* variables, which are blank on each new page, then the *lasting*
    variables, which keep their values, and then the tables.
    """

    ZERO = 0
    """Always 0. It is the base of a plain variable."""
    ROW = 1
    """The record that `row.field` refers to."""
    PAGE = 2
    """The open page's name."""
    OPEN = 3
    """The first of one register for each table: the record that `table.field` refers to."""
    VISITED = OPEN + MAX_TABLES
    """How many entries the history has."""
    SHOWN_COUNT = VISITED + 1
    """How many elements the page shows."""
    ASKED = VISITED + 2
    """An `Asked`: whether the agent has asked the user a question."""
    GLITCHED = VISITED + 3
    """1 once a flaky control has failed."""
    FOUND = VISITED + 4
    """How many records passed the guards of the last `each`."""
    MORE = VISITED + 5
    """1 if the last `each` has a further page of results."""
    PAGE_NODE = VISITED + 6
    """The open page's node, or `NO_PAGE`."""
    ALERT = VISITED + 7
    """The site's error message. This cell and those up to the lasting variables are blank on a new page."""
    NOTICE = VISITED + 8
    """The site's message that something was done."""
    VARIABLES = VISITED + 9
    """Where the site's own variables begin."""


class Asked(IntEnum):
    """What has come of the agent's questions. One is in vain if it is not about the thing in doubt."""

    NOT_YET = 0
    ANSWERED = 1
    IN_VAIN = 2


NO_PAGE = -1
"""In place of a page's node, when a site has set `page` to a name that no page has."""
CONSTANT = 255
"""In place of a base, for an operand that is its own value."""


class Op(IntEnum):
    """What an instruction does. Guards come first, up to `HAS`, and the kernels rely on that order."""

    EQUAL = 0
    UNEQUAL = 1
    LESS = 2
    GREATER = 3
    ALIKE = 4
    """`ALIKE` and `UNALIKE` replace `EQUAL` and `UNEQUAL` where one side can hold typed text.

    They ignore letter case and closing punctuation.
    """
    UNALIKE = 5
    FITS = 6
    """`a ~ b`, which filters use: `b` is blank, or `a` and `b` are `alike`."""
    HAS = 7
    """`row has query`: a search for the query finds the record."""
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
    """Run the next `skip` instructions, which are guards and one change, for each record of a table."""


class Fault(IntEnum):
    """What is wrong with a control. A broken one never works, and a flaky one fails the first time."""

    NONE = 0
    BROKEN = 1
    FLAKY = 2


INSTRUCTION = np.dtype(
    [
        ("op", "u1"),
        ("skip", "u1"),  # How many instructions a guard skips if it fails.
        ("base", "u1"),  # With `offset`: the left operand, which an effect writes to.
        ("source_base", "u1"),  # With `source`: the right operand.
        ("offset", "i4"),  # For `HAS`, `OPEN` and `EACH`, a table's number instead.
        ("source", "i8"),
    ]
)
"""A guard or an effect."""

NODE = np.dtype(
    [
        ("value", "i8"),  # What a click sets the node's variable to. For an `each`, its page size.
        ("first_guard", "i4"),  # With `first_effect`: where the node's instructions begin in `code`.
        ("first_effect", "i4"),
        ("end", "u2"),  # The first node after its descendants.
        ("offset", "u2"),  # With `base`: the cell of the node's variable, or of its first placeholder.
        ("name", "i2"),  # Its label's 16-bit code.
        ("role", "u1"),
        ("base", "u1"),
        ("guards", "u1"),  # With `effects`: how many instructions follow the line's `if` and its `do`.
        ("effects", "u1"),
        ("table", "u1"),  # For an `each` and the nodes under it, the number of the table that it lists.
        ("fault", "u1"),
        ("is_plain", "u1"),  # 1 if the node has no guard and no special role, so layout.py just shows it.
        ("is_private", "u1"),  # 1 for a text box whose text decides nothing else that a page shows.
    ]
)
"""A line of a site."""

PAGE_ENTRY = np.dtype([("name", "i8"), ("node", "i8")])
"""A page's name, as a value, and its node."""

CONDITION = np.dtype([("wanted", "i8"), ("cell", "i4"), ("leg_end", "i4")])
"""A cell of memory and the value that it must have, for the goal or for a waypoint.

A waypoint's `leg_end` is the index of the last waypoint of its leg.
"""
NOT_BLANK = np.iinfo(np.int64).min
"""In place of a waypoint's value, if any value but a blank will do. No text has this value."""
NO_ANSWER = NOT_BLANK
"""In place of the answer, for a task that cannot be done. No message has this value, so none wins."""

TENSOR_ROW = np.dtype([("role", "i2"), ("name", "i2"), ("value", "i2")])
"""An element as the tensor view shows it."""

SHOWN = np.dtype([*TENSOR_ROW.descr, ("node", "i2"), ("row", "i2")])
"""An element on the page, with its node and, under an `each`, its record."""

HEADER = np.dtype(
    [
        # These fields depend on the task.
        ("answer", "i8"),  # The value that answers the question, or `NO_ANSWER`.
        ("condition_count", "i2"),  # How many of `conditions` are the goal's. The waypoints follow them.
        ("waypoint_count", "i2"),
        ("given_phrases", "u1"),  # How many quoted phrases the agent can type before it asks the user.
        ("all_phrases", "u1"),  # How many it can type after asking.
        ("is_question", "u1"),
        # The rest depend only on the site.
        ("can_keep_frame", "u1"),  # Whether `frame_cells` are all that the frame depends on.
        ("node_count", "i8"),
        ("first_page", "i8"),  # The first page's node. The nodes before it are on every page.
        ("after_pages", "i8"),  # The first node after the last page. All from here are on every page too.
        ("first_lasting", "i4"),  # Where the lasting variables begin in memory.
        ("first_column", "i4"),  # Where the tables begin in memory.
        ("memory_size", "i4"),
        ("first_record", "i2", (MAX_TABLES + 1,)),  # Where each table starts in a count of all records.
        ("frame_cells", "u2", (MAX_FRAME_CELLS,)),  # Padded with `Register.ZERO`.
    ],
    align=True,
)
"""A site's answer and its sizes. A batch pads its arrays to one length, so their shapes do not give these."""


class SiteArrays(NamedTuple):
    """A batch of sites. Every array has a first axis of slots, which the shapes below leave out."""

    header: Records
    """`HEADER` ()."""
    nodes: Records
    """`NODE` (lines)."""
    code: Records
    """`INSTRUCTION` (instructions + 1). The spare entry keeps the array from being empty.

    All the nodes' guards come first, so that laying out a page reads only a small part of it.
    """
    pages: Records
    """`PAGE_ENTRY` (pages)."""
    wanted: Array
    """int64 (memory size): memory as it must be at the end. Only the tables count."""
    lenient: Array
    """bool (memory size): the cells where a value that is `alike` the wanted one will do."""
    conditions: Records
    """`CONDITION` (conditions + waypoints + 1). The spare entry keeps the array from being empty."""
    words: Array
    """int16 (MAX_WORDS): the codes of the instruction's words."""
    memory: Array
    """int64 (memory size)."""
    history: Array
    """int64 (MAX_HISTORY + 1, HISTORY_WIDTH): the pages before, with their open records, oldest first."""
    texts: Array
    """int64 (MAX_PHRASES + MAX_TYPED): the values of the quoted phrases, and then of other typed texts."""
    hits: Array
    """bool (MAX_PHRASES + MAX_TYPED, records + 1): the records that a search for each of `texts` finds."""
    typed: Array
    """uint8 (MAX_TYPED, MAX_TYPED_BYTES): the other typed texts, in UTF-8."""
    shown: Records
    """`SHOWN` (the most that a page can show): the page's elements, in order."""
    found: Array
    """int16 (the longest table's records): room to filter and sort a table's records in."""


STATE = ("memory", "history", "texts", "hits", "typed", "shown", "found")
"""The arrays that a step changes."""
