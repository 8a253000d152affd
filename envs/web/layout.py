"""The kernels that work out what a page shows: guards, lists of records, and dialogs."""

import numpy as np

from ...core.jit import Array, Records, inlined
from .arrays import CONSTANT, Op, Register, Sites
from .language import Role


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
def _is_hit(sites: Sites, slot: int, table: int, query: int) -> bool:
    record = sites.frame[slot].firsts[table] + sites.memory[slot, Register.ROW.value]
    for text in range(sites.texts.shape[1]):
        if sites.texts[slot, text] == query:
            return bool(sites.hits[slot, text, record])
    return False


@inlined
def holds(sites: Sites, slot: int, memory: Array, guard: Records) -> bool:
    op, right = np.int64(guard.op), source_of(memory, guard)
    if op == Op.HAS:
        return right == 0 or _is_hit(sites, slot, guard.offset, right)
    left: int = memory[cell_of(memory, guard.base, guard.offset)]
    if op == Op.EQUAL:
        return left == right
    if op == Op.UNEQUAL:
        return left != right
    if op == Op.FITS:
        return right == 0 or left == right
    left, right = max(left, 0), max(right, 0)  # Wherever a number is wanted, text counts as 0.
    return left < right if op == Op.LESS else left > right


@inlined
def _is_shown(sites: Sites, slot: int, memory: Array, node: Records) -> bool:
    for at in range(node.code, node.code + node.guards):
        if not holds(sites, slot, memory, sites.code[slot, np.uint32(at)]):
            return False
    return True


@inlined
def _find(sites: Sites, slot: int, each: Records) -> int:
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
def open_page(sites: Sites, slot: int) -> tuple[int, int]:
    """Its first node and the one after its last. A variable can name a page that is not there."""
    pages = sites.pages[slot]
    name = sites.memory[slot, Register.PAGE.value]
    for index in range(len(pages) if name else 0):
        if pages[index, 0] == name:
            return pages[index, 1], _end(sites.nodes[slot, pages[index, 1]])
    return sites.frame[slot].after_pages, -1


@inlined
def lay_out(sites: Sites, slot: int) -> None:
    """List what the page shows. An open dialog hides all else."""
    memory, nodes, shown, seen = sites.memory[slot], sites.nodes[slot], sites.shown[slot], sites.seen[slot]
    frame = sites.frame[slot]
    memory[Register.FOUND.value] = memory[Register.MORE.value] = 0
    at, end, count, row, chosen = 0, frame.nodes, 0, 0, 0
    body, body_end, position, last = 0, -1, 0, 0
    page, page_end = open_page(sites, slot)
    while at < end or at == body_end:
        if at == body_end:  # Of an `each`: go on to its next record.
            row = 0
            if position < last:
                at, row, position = body, sites.found[slot, position], position + 1
            else:
                body_end = -1
            memory[Register.ROW.value] = row
            continue
        if at == frame.first_page or at == page_end:  # Of the pages, only the open one.
            at = page if at == frame.first_page else frame.after_pages
            if at == end:
                break
        node = nodes[np.uint32(at)]
        role, at = np.int64(node.role), at + 1
        if role == Role.EACH:
            position, last = 0, _find(sites, slot, node)
            memory[Register.FOUND.value] = last
            if node.value:
                position = max(memory[cell_of(memory, node.base, node.offset)] - 1, 0) * node.value
                memory[Register.MORE.value] = last > position + node.value
                last = min(last, position + node.value)
            body, body_end, at = at, _end(node), _end(node)
            continue
        if node.guards and not _is_shown(sites, slot, memory, node):
            at = _end(node)
            continue
        if role >= Role.DIALOG:
            if role == Role.WHEN:
                continue
            if role == Role.DIALOG:
                count, end = 0, _end(node)

        value = 0
        if role == Role.OPTION:
            value = chosen == node.value
        elif node.base != CONSTANT:
            chosen = memory[cell_of(memory, node.base, node.offset)]
            if role == Role.TAB or role == Role.RADIO or (role == Role.BUTTON and node.value):
                value = chosen == node.value
            else:
                value = brief(chosen)
        index = np.uint32(count)
        shown[index, 0], shown[index, 1] = at - 1, row
        seen[index, 0], seen[index, 1], seen[index, 2] = role, node.name, value
        count += 1
    memory[Register.SHOWN.value] = count
