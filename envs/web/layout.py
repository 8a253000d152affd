"""The kernels that work out which elements a page shows: guards, lists of records, and dialogs."""

import numpy as np

from ...core.jit import Array, Records, inlined
from .arrays import NO_PAGE, Op, Register, SiteArrays
from .language import Role
from .memory import as_number, cell_of, code_of_value, guard_holds, record_count, source_of

_UNSORTED, _ASCENDING, _DESCENDING = 0, 1, -1
"""The directions of a sort. A key is multiplied by its direction."""
_NO_LOOP = 0
"""The value of `loop_start` outside an `each`. Inside one, it is the first child, which is never node 0."""


@inlined
def lay_out(sites: SiteArrays, slot: int, count: int, with_frame: bool) -> bool:
    """Add elements to the first `count` of `shown`: those before the pages, on the open page, and after them.

    Without `with_frame`, it adds only the open page's. If a dialog is open, only the dialog is shown, and it
    returns True.
    """
    memory = sites.memory[slot]
    header = sites.header[slot]
    memory[Register.FOUND.value] = 0
    memory[Register.MORE.value] = 0
    page = memory[Register.PAGE_NODE.value]
    page_end = page
    if page >= 0:
        page_end = _end_of(sites.nodes[slot, page])
    top_end = header.first_page if with_frame else 0
    bottom_start = header.after_pages if with_frame else header.node_count
    is_dialog = False
    for start, end in (0, top_end), (page, page_end), (bottom_start, header.node_count):
        count, is_dialog = _lay_out_nodes(sites, slot, start, end, count)
        if is_dialog:
            break
    memory[Register.SHOWN_COUNT.value] = count
    return is_dialog


@inlined
def open_page_node(sites: SiteArrays, slot: int) -> int:
    """The node of the page that the `PAGE` register names, or `NO_PAGE`."""
    pages = sites.pages[slot]
    name = sites.memory[slot, Register.PAGE.value]
    if name != 0:  # A blank would match the batch's padding.
        for index in range(len(pages)):
            if pages[index].name == name:
                return int(pages[index].node)
    return NO_PAGE


@inlined
def _lay_out_nodes(sites: SiteArrays, slot: int, at: int, end: int, count: int) -> tuple[int, bool]:
    """Add the elements of the nodes from `at` to `end` to the `count` that are shown so far.

    Returns the new count, and whether a dialog has replaced everything else. One loop does it all, since an
    `each` is never under another: at the end of its children, the walk jumps back for the next record.
    """
    memory = sites.memory[slot]
    nodes = sites.nodes[slot]
    shown = sites.shown[slot]
    stop = end  # Under an `each`, `stop` is the end of the loop's children instead.
    loop_start = _NO_LOOP
    next_found = 0  # The `each` has yet to show `found[next_found:found_end]`.
    found_end = 0
    row = 0
    held = 0
    is_dialog = False
    while at < stop or loop_start != _NO_LOOP:
        if at >= stop:
            if next_found < found_end:
                row = sites.found[slot, next_found]
                next_found += 1
                at = loop_start
            else:
                row = 0
                loop_start = _NO_LOOP
                stop = end
            memory[Register.ROW.value] = row
            continue

        node = nodes[np.uint64(at)]
        if node.is_plain:
            _show(shown[np.uint64(count)], node, at, row, code_of_value(_held_by(memory, node)))
            count += 1
            at += 1
        elif node.role == Role.EACH.value:
            next_found, found_end = _page_of_results(sites, slot, node)
            loop_start = at + 1
            stop = _end_of(node)
            at = stop  # The branch above then starts on the first record, if there is one.
        elif not _guards_hold(sites, slot, memory, node):
            at = _end_of(node)
        elif node.role == Role.WHEN.value:
            at += 1
        else:
            if node.role == Role.DIALOG.value:
                is_dialog = True
                count = 0
                end = stop = _end_of(node)
            if node.role != Role.OPTION.value:  # An option reuses the value that its combobox holds.
                held = _held_by(memory, node)
            _show(shown[count], node, at, row, _shown_value(node, held))
            count += 1
            at += 1
    return count, is_dialog


@inlined
def _end_of(node: Records) -> int:
    """The first node after a node's descendants, as an int64, which is the type of the loops' counters."""
    return np.int64(node.end)  # type: ignore[return-value]


@inlined
def _held_by(memory: Array, node: Records) -> int:
    """The value of the cell that a node holds or shows."""
    value: int = memory[cell_of(memory, node.base, node.offset)]
    return value


@inlined
def _guards_hold(sites: SiteArrays, slot: int, memory: Array, node: Records) -> bool:
    for at in range(node.first_guard, node.first_guard + node.guards):
        if not guard_holds(sites, slot, memory, sites.code[slot, np.uint32(at)]):
            return False
    return True


@inlined
def _show(element: Records, node: Records, node_number: int, row: int, value: int) -> None:
    element.role = node.role
    element.name = node.name
    element.value = value
    element.node = node_number
    element.row = row


@inlined
def _shown_value(node: Records, held: int) -> int:
    """The `value` of a node's element. `held` is the value of the node's cell.

    A choice (see `_is_choice`) shows 1 if it is chosen, and else 0. Any other element shows the 16-bit code
    of `held`.
    """
    if _is_choice(node):
        return int(held == node.value)
    return code_of_value(held)


@inlined
def _is_choice(node: Records) -> bool:
    """Whether a node stands for one value of its variable, as a tab or a button that opens a menu does."""
    role = np.int64(node.role)
    if role == Role.BUTTON:
        return bool(node.value)
    return bool(role == Role.OPTION or role == Role.TAB or role == Role.RADIO)


@inlined
def _page_of_results(sites: SiteArrays, slot: int, each: Records) -> tuple[int, int]:
    """Filter and sort the records of an `each` into `found`. Returns the start and end of the part shown."""
    memory = sites.memory[slot]
    count = _filter_records(sites, slot, each)
    column, direction = _sort_order(sites, slot, each)
    if direction != _UNSORTED:
        _sort_records(memory, sites.found[slot], count, column, direction)
    memory[Register.FOUND.value] = count

    per_page = each.value
    if per_page == 0:
        return 0, count
    pages_before = max(_held_by(memory, each) - 1, 0)
    first = pages_before * per_page
    memory[Register.MORE.value] = count > first + per_page
    return first, min(count, first + per_page)


@inlined
def _filter_records(sites: SiteArrays, slot: int, each: Records) -> int:
    """Put the records that pass the guards of an `each` in `found`, and count them."""
    memory = sites.memory[slot]
    found = sites.found[slot]
    code = sites.code[slot]
    count = record_count(sites.header[slot], each.table)
    for record in range(count):
        found[record] = record
    for at in range(each.first_guard, each.first_guard + each.guards):
        guard = code[at]
        if not _is_blank_filter(memory, guard):
            count = _keep_passing(sites, slot, memory, found, count, guard)
    memory[Register.ROW.value] = 0
    return count


@inlined
def _is_blank_filter(memory: Array, guard: Records) -> bool:
    """Whether a guard is a `~` or a `has` that is not set, so that every record passes it."""
    if guard.op < Op.FITS.value or guard.source_base == Register.ROW.value:
        return False
    return source_of(memory, guard) == 0


@inlined
def _keep_passing(
    sites: SiteArrays, slot: int, memory: Array, found: Array, count: int, guard: Records
) -> int:
    """Move the records that pass a guard to the front of `found`, and count them.

    The loop writes every record, and advances `kept` only for a record that passes. An `if` would be slower,
    because the processor cannot predict which records pass.
    """
    kept = 0
    for index in range(count):
        record = found[index]
        memory[Register.ROW.value] = record
        found[kept] = record
        kept += int(guard_holds(sites, slot, memory, guard))
    return kept


@inlined
def _sort_order(sites: SiteArrays, slot: int, each: Records) -> tuple[int, int]:
    """The column and direction of the last `sort` or `reverse` of an `each` whose guards hold."""
    memory = sites.memory[slot]
    code = sites.code[slot]
    column = 0
    direction = _UNSORTED
    at = np.int64(each.first_effect)
    end = at + each.effects
    while at < end:
        instruction = code[at]
        if instruction.op >= Op.SORT.value:
            column = instruction.offset
            direction = _ASCENDING if instruction.op == Op.SORT.value else _DESCENDING
        elif not guard_holds(sites, slot, memory, instruction):
            at += instruction.skip
        at += 1
    return column, direction


@inlined
def _sort_records(memory: Array, found: Array, count: int, column: int, direction: int) -> None:
    """Sort the first `count` of `found` by a column. An insertion sort is stable and needs no more room."""
    for index in range(1, count):
        record = found[index]
        key = direction * as_number(memory[column + record])
        place = index
        while place > 0 and direction * as_number(memory[column + found[place - 1]]) > key:
            found[place] = found[place - 1]
            place -= 1
        found[place] = record
