"""When a value that the agent wrote counts as the one that was asked for."""

import math
from functools import lru_cache

from ..web.spelling import normal_form
from .calls import Refusal
from .cells import contents_of, position_of
from .formula_functions import Scalar, is_number, shown
from .formulas import cell_values, reads_cells
from .values import Record, Value, as_text, number_in, with_plain_dates

_QUOTES = "\"'"


@lru_cache(maxsize=4096)
def plain_form(text: str) -> str | float:
    """Return a text without its letter case, extra blanks, outer quotes and last stop, or else its amount."""
    plain = normal_form(with_plain_dates(text))
    if len(plain) > 1 and plain[0] == plain[-1] and plain[0] in _QUOTES:
        plain = normal_form(plain[1:-1])
    is_code = plain[:1] in ("+", "0") and plain[1:2].isdigit()  # A telephone number, say.
    amount = None if is_code else number_in(plain)
    return plain if amount is None else amount


def is_same(held: Value, wanted: Value) -> bool:
    """Whether two values of a field say the same. The order of a list does not matter."""
    if held == wanted:
        return True
    if isinstance(held, tuple) and isinstance(wanted, tuple):
        return set(map(plain_form, held)) == set(map(plain_form, wanted))
    return plain_form(as_text(held)) == plain_form(as_text(wanted))


def is_same_cell(held: Record, wanted: Record, cell: str) -> bool:
    """Whether a cell comes to the same in two sheets. A wanted formula must agree on other inputs too."""
    if held.get(cell, "") == wanted.get(cell, ""):
        return True
    if reads_cells(wanted.get(cell)) and not _is_same_formula(held.get(cell, ""), wanted, cell):
        return False
    return _agree(held, wanted, cell)


def _is_same_formula(content: Value, wanted: Record, cell: str) -> bool:
    """Whether a formula, put in the place of a sheet's own, gives the same when the numbers are others."""
    if not reads_cells(content):
        return False
    moved = _with_other_numbers(wanted)
    try:
        return _agree(moved | {cell: content}, moved, cell)
    except Refusal:  # In that sheet it depends on itself.
        return False


def _agree(first: Record, second: Record, cell: str) -> bool:
    one: Scalar = cell_values(first).get(cell, "")
    other: Scalar = cell_values(second).get(cell, "")
    if is_number(one) and is_number(other):
        return math.isclose(float(one), float(other), abs_tol=1e-9)
    return is_same(shown(one), shown(other))


def _with_other_numbers(sheet: Record) -> Record:
    """The sheet with each number moved, by a whole amount that depends on its cell."""
    moved: Record = {}
    for cell, content in contents_of(sheet).items():
        amount = number_in(content)
        if amount is not None:
            column, row = position_of(cell)
            moved[cell] = as_text(amount + 1 + (31 * column + 17 * row) % 97)
    return sheet | moved
