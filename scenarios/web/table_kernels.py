"""The kernel that draws a number for each cell of a site's tables. table_drawer.py says what they mean."""

from enum import IntEnum

import numpy as np

from ...core.jit import Array, Records, helper
from ...core.kernel_rng import below, shuffle, word
from ...core.lazy_kernel import lazy_kernel

NO_COLUMN = -1
_MAX_NAME_TRIES = 5000


class Rule(IntEnum):
    """How a column's numbers are drawn from its span."""

    INDEPENDENT = 0
    DISTINCT = 1
    """As `INDEPENDENT`, but a number is drawn again if an earlier record has it, or one of the same value."""
    DEALT = 2
    """The numbers are dealt out in turn and then shuffled, so that each is about as common as the others."""
    STRETCHED = 3
    """The span is cut into a stretch for each record, so no two numbers are equal. They are then shuffled."""
    UNBOUNDED = 4
    """Each is 63 random bits, whatever the span."""


SPAN = np.dtype([("lowest", "i8"), ("size", "i8")])
"""The numbers that a cell can draw."""

COLUMN = np.dtype(
    [
        ("rule", "i8"),
        ("first_cell", "i8"),
        ("count", "i8"),  # How many of its records are in use.
        ("span", "i8"),  # The index of its span. With groups, of the first group's, which the rest follow.
        ("groups", "i8"),  # The index of the earlier column that has each record's group, or `NO_COLUMN`.
        ("is_listed", "i8"),  # Whether its numbers are positions in `values`.
    ]
)
"""A column whose values are drawn."""


@lazy_kernel
def draw_numbers(
    rng: Array, seed: int, columns: Records, spans: Records, values: Array, numbers: Array
) -> int:
    """Fill `numbers`, which has an entry for each cell of memory. `values` are those of the listed contents.

    Returns `NO_COLUMN`, or the index of a column that has too few values for them all to differ.
    """
    rng[0] = seed
    for index in range(len(columns)):
        column = columns[index]
        span = spans[column.span]
        cells = numbers[column.first_cell : column.first_cell + column.count]
        if column.rule == Rule.DEALT.value:
            for record in range(column.count):
                cells[record] = span.lowest + record % span.size
            shuffle(rng, cells)
        elif column.rule == Rule.STRETCHED.value:
            stretch = (span.size - 1) // column.count
            for record in range(column.count):
                cells[record] = span.lowest + record * stretch + below(rng, stretch)
            shuffle(rng, cells)
        elif column.rule == Rule.UNBOUNDED.value:
            for record in range(column.count):
                cells[record] = word(rng) >> np.uint64(1)
        else:
            for record in range(column.count):
                if column.groups != NO_COLUMN:
                    groups = columns[column.groups]
                    group = numbers[groups.first_cell + record] - spans[groups.span].lowest
                    span = spans[column.span + group]
                if not _draw_cell(rng, column, span, values, cells, record):
                    return index
    return NO_COLUMN


@helper
def _draw_cell(rng: Array, column: Records, span: Records, values: Array, cells: Array, record: int) -> bool:
    """Draw one record's number. Returns False if it must differ from those before it, and none tried does."""
    for _ in range(_MAX_NAME_TRIES):
        number = span.lowest + below(rng, span.size)
        is_repeat = False
        if column.rule == Rule.DISTINCT.value:
            for earlier in cells[:record]:
                is_repeat |= values[earlier] == values[number] if column.is_listed else earlier == number
        if not is_repeat:
            cells[record] = number
            return True
    return False
