"""The kernels that read a site's memory: operands, guards and the size of a table."""

import numpy as np

from ...core.jit import Array, Records, inlined
from . import values
from .arrays import CONSTANT, Op, Register, SiteArrays

alike = inlined(values.alike)
code_of_value = inlined(values.code_of_value)


@inlined
def cell_of(memory: Array, base: int, offset: int) -> int:
    """Where an operand is in memory. Indices are unsigned, which spares numba's check for negative ones."""
    return np.uint32(memory[np.uint32(base)] + offset)  # type: ignore[return-value]


@inlined
def source_of(memory: Array, instruction: Records) -> int:
    """The value of an instruction's right operand."""
    source: int = instruction.source
    if instruction.source_base == CONSTANT:
        return source
    value: int = memory[cell_of(memory, instruction.source_base, source)]
    return value


@inlined
def as_number(value: int) -> int:
    """A value where a number is wanted. A text counts as 0."""
    return max(value, 0)


@inlined
def record_count(header: Records, table: int) -> int:
    """How many records a table has."""
    count: int = header.first_record[table + 1] - header.first_record[table]
    return count


@inlined
def _search_finds_row(sites: SiteArrays, slot: int, table: int, query: int) -> bool:
    """Whether a search finds the current row. `hits` has the answer for each quoted or typed text."""
    record = sites.header[slot].first_record[table] + sites.memory[slot, Register.ROW.value]
    for text in range(sites.texts.shape[1]):
        if sites.texts[slot, text] == query:
            return bool(sites.hits[slot, text, record])
    return False


@inlined
def guard_holds(sites: SiteArrays, slot: int, memory: Array, guard: Records) -> bool:
    """Whether a guard is true. `memory` is the slot's row, which callers have at hand."""
    op = np.int64(guard.op)
    right = source_of(memory, guard)
    if op == Op.HAS:
        return right == 0 or _search_finds_row(sites, slot, guard.offset, right)
    left: int = memory[cell_of(memory, guard.base, guard.offset)]
    if op == Op.EQUAL:
        return left == right
    if op == Op.UNEQUAL:
        return left != right
    if op == Op.FITS:
        return right == 0 or alike(left, right)
    if op == Op.ALIKE:
        return alike(left, right)
    if op == Op.UNALIKE:
        return not alike(left, right)
    if op == Op.LESS:
        return as_number(left) < as_number(right)
    return as_number(left) > as_number(right)
