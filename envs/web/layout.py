"""The kernels that work out what a page shows: guards, lists of records, and dialogs."""

import numpy as np

from ...core.jit import Array, Records, inlined
from .arrays import CONSTANT, Op, Register, SiteArrays
from .language import Role
from .values import alike

are_alike = inlined(alike)
"""The same function, for kernels."""


@inlined
def cell_of(memory: Array, base: int, offset: int) -> int:
    return np.uint32(memory[np.uint32(base)] + offset)  # type: ignore[return-value]


@inlined
def source_of(memory: Array, line: Records) -> int:
    value: int = line.source
    return value if line.source_base == CONSTANT else memory[cell_of(memory, line.source_base, value)]


@inlined
def _end(node: Records) -> int:
    return np.int64(node.end)  # type: ignore[return-value]


@inlined
def brief(value: int) -> int:
    """A value in 16 bits."""
    return min(value, 0x7FFF) if value >= 0 else value | -0x8000


@inlined
def _is_hit(sites: SiteArrays, slot: int, table: int, query: int) -> bool:
    record = sites.frame[slot].firsts[table] + sites.memory[slot, Register.ROW.value]
    for text in range(sites.texts.shape[1]):
        if sites.texts[slot, text] == query:
            return bool(sites.hits[slot, text, record])
    return False


@inlined
def holds(sites: SiteArrays, slot: int, memory: Array, guard: Records) -> bool:
    op, right = np.int64(guard.op), source_of(memory, guard)
    if op == Op.HAS:
        return right == 0 or _is_hit(sites, slot, guard.offset, right)
    left: int = memory[cell_of(memory, guard.base, guard.offset)]
    if op == Op.EQUAL:
        return left == right
    if op == Op.UNEQUAL:
        return left != right
    if op == Op.FITS:
        return right == 0 or are_alike(left, right)
    if op == Op.ALIKE:
        return are_alike(left, right)
    if op == Op.UNALIKE:
        return not are_alike(left, right)
    left, right = max(left, 0), max(right, 0)  # Wherever a number is wanted, text counts as 0.
    return left < right if op == Op.LESS else left > right


@inlined
def _is_shown(sites: SiteArrays, slot: int, memory: Array, node: Records) -> bool:
    for at in range(node.code, node.code + node.guards):
        if not holds(sites, slot, memory, sites.code[slot, np.uint32(at)]):
            return False
    return True


@inlined
def _find(sites: SiteArrays, slot: int, each: Records) -> int:
    """Put the records that an `each` lists in `found`, in order, and count them."""
    memory, found, code, firsts = (
        sites.memory[slot],
        sites.found[slot],
        sites.code[slot],
        sites.frame[slot].firsts,
    )
    count: int = firsts[each.table + 1] - firsts[each.table]
    for record in range(count):
        found[record] = record
    for at in range(each.code, each.code + each.guards):
        guard, kept = code[at], 0
        if (
            guard.op >= Op.FITS.value
            and guard.source_base != Register.ROW.value
            and not source_of(memory, guard)
        ):
            continue  # A filter that is not set.
        for index in range(count):
            memory[Register.ROW.value] = found[kept] = found[index]
            kept += holds(sites, slot, memory, guard)
        count = kept

    column, sign, at = 0, 0, each.code + each.guards
    memory[Register.ROW.value] = 0
    while at < each.code + each.guards + each.effects:
        if code[at].op >= Op.SORT.value:
            column, sign = code[at].offset, 1 if code[at].op == Op.SORT.value else -1
        elif not holds(sites, slot, memory, code[at]):
            at += code[at].skip
        at += 1
    for index in range(1, count if sign else 0):
        record, place = found[index], index
        key = sign * max(memory[column + record], 0)
        while place and sign * max(memory[column + found[place - 1]], 0) > key:
            found[place] = found[place - 1]
            place -= 1
        found[place] = record
    return count


@inlined
def open_page(sites: SiteArrays, slot: int) -> int:
    pages, name = sites.pages[slot], sites.memory[slot, Register.PAGE.value]
    for index in range(len(pages) if name else 0):
        if pages[index, 0] == name:
            return int(pages[index, 1])
    return -1


@inlined
def _held(memory: Array, node: Records) -> int:
    value: int = memory[cell_of(memory, node.base, node.offset)]
    return value


@inlined
def _show(shown: Records, node: Records, at: int, row: int, value: int) -> None:
    shown.role, shown.name, shown.value, shown.node, shown.row = node.role, node.name, value, at, row


@inlined
def _is_choice(node: Records) -> bool:
    """Whether it shows that its variable has its value, rather than showing the variable."""
    role = np.int64(node.role)
    if role == Role.BUTTON:
        return bool(node.value)
    return bool(role == Role.OPTION or role == Role.TAB or role == Role.RADIO)


@inlined
def _sheet(sites: SiteArrays, slot: int, each: Records) -> tuple[int, int]:
    """The stretch of `found` that an `each` shows."""
    memory, first, last = sites.memory[slot], 0, _find(sites, slot, each)
    memory[Register.FOUND.value] = last
    if each.value:
        first = max(_held(memory, each) - 1, 0) * each.value
        memory[Register.MORE.value] = last > first + each.value
        last = min(last, first + each.value)
    return first, last


@inlined
def _lay_out_part(sites: SiteArrays, slot: int, at: int, end: int, count: int) -> tuple[int, bool]:
    """Add some nodes' elements to the `count` so far. Also say whether a dialog has replaced them all."""
    memory, nodes, shown = sites.memory[slot], sites.nodes[slot], sites.shown[slot]
    stop, is_dialog, chosen = end, False, 0
    body = position = last = row = 0  # Of the `each` that it is under.
    while at < stop or body:
        if at >= stop:
            if position < last:
                at, row, position = body, sites.found[slot, position], position + 1
            else:
                stop, row, body = end, 0, 0
            memory[Register.ROW.value] = row
            continue
        node = nodes[np.uint64(at)]
        if node.is_plain:
            _show(shown[np.uint64(count)], node, at, row, brief(_held(memory, node)))
            at, count = at + 1, count + 1
        elif node.role == Role.EACH.value:
            position, last = _sheet(sites, slot, node)
            body, stop, at = at + 1, _end(node), _end(node)
        elif not _is_shown(sites, slot, memory, node):
            at = _end(node)
        elif node.role == Role.WHEN.value:
            at += 1
        else:
            if node.role == Role.DIALOG.value:
                count, end, stop, is_dialog = 0, _end(node), _end(node), True
            if node.role != Role.OPTION.value:  # Which goes by its combobox's variable.
                chosen = _held(memory, node)
            _show(shown[count], node, at, row, chosen == node.value if _is_choice(node) else brief(chosen))
            at, count = at + 1, count + 1
    return count, is_dialog


@inlined
def lay_out(sites: SiteArrays, slot: int) -> None:
    """List what the page shows: what is before the pages, the open one, and what is after them."""
    memory, frame = sites.memory[slot], sites.frame[slot]
    memory[Register.FOUND.value] = memory[Register.MORE.value] = count = 0
    page = memory[Register.BODY.value]
    page_end = _end(sites.nodes[slot, page]) if page >= 0 else page
    for start, end in (0, frame.first_page), (page, page_end), (frame.after_pages, frame.nodes):
        count, is_dialog = _lay_out_part(sites, slot, start, end, count)
        if is_dialog:
            break
    memory[Register.SHOWN.value] = count
