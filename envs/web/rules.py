"""The rules of every site: what a page shows, what a click does, and whether the task is done."""

from enum import IntEnum

import numpy as np

from ...core.jit import Array, Records, hot_kernel, inlined
from ..world import Ending
from .arrays import CONSTANT, HISTORY, MOST_NUMBER, PHRASES, TABLES, Fault, Op, Register, Sites, value_of
from .language import Role

ELEMENTS, BOXES = 160, 8
"""The most elements, and text boxes among them, that tensor actions can name."""
SAY, FILL = ELEMENTS, 2 * ELEMENTS
BACK = FILL + BOXES * PHRASES
ASK, DONE, ACTIONS = BACK + 1, BACK + 2, BACK + 3
WENT_WRONG = "Something went wrong. Please try again."
_WENT_WRONG = value_of(WENT_WRONG)


class Move(IntEnum):
    LOOK = 0
    CLICK = 1
    FILL = 2
    BACK = 3
    ASK = 4
    SAY = 5


class Refusal(IntEnum):
    NONE = 0
    ABSENT = 1
    NO_HISTORY = 2


@inlined
def _cell(memory: Array, base: int, offset: int) -> int:
    return np.uint32(memory[np.uint32(base)] + offset)  # type: ignore[return-value]


@inlined
def _source(memory: Array, line: Records) -> int:
    value: int = line.source
    return value if line.source_base == CONSTANT else memory[_cell(memory, line.source_base, value)]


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
def _holds(sites: Sites, slot: int, memory: Array, guard: Records) -> bool:
    op, right = np.int64(guard.op), _source(memory, guard)
    if op == Op.HAS:
        return right == 0 or _is_hit(sites, slot, guard.offset, right)
    left: int = memory[_cell(memory, guard.base, guard.offset)]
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
        if not _holds(sites, slot, memory, sites.code[slot, np.uint32(at)]):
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
            and not _source(memory, guard)
        ):
            continue  # A filter that is not set.
        for index in range(count):
            memory[Register.ROW.value] = found[kept] = found[index]
            kept += _holds(sites, slot, memory, guard)
        count = kept

    column, sign, at = 0, 0, each.code + each.guards
    memory[Register.ROW.value] = 0
    while at < each.code + each.guards + each.effects:
        if code[at].op >= Op.SORT.value:
            column, sign = code[at].offset, 1 if code[at].op == Op.SORT.value else -1
        elif not _holds(sites, slot, memory, code[at]):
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
def _open_page(sites: Sites, slot: int) -> tuple[int, int]:
    """Its first node and the one after its last. A variable can name a page that is not there."""
    pages = sites.pages[slot]
    name = sites.memory[slot, Register.PAGE.value]
    for index in range(len(pages) if name else 0):
        if pages[index, 0] == name:
            return pages[index, 1], _end(sites.nodes[slot, pages[index, 1]])
    return sites.frame[slot].after_pages, -1


@inlined
def _lay_out(sites: Sites, slot: int) -> None:
    """List what the page shows. An open dialog hides all else."""
    memory, nodes, shown, seen = sites.memory[slot], sites.nodes[slot], sites.shown[slot], sites.seen[slot]
    frame = sites.frame[slot]
    memory[Register.FOUND.value] = memory[Register.MORE.value] = 0
    at, end, count, row, chosen = 0, frame.nodes, 0, 0, 0
    body, body_end, position, last = 0, -1, 0, 0
    page, page_end = _open_page(sites, slot)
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
                position = max(memory[_cell(memory, node.base, node.offset)] - 1, 0) * node.value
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
            chosen = memory[_cell(memory, node.base, node.offset)]
            if role == Role.TAB or role == Role.RADIO or (role == Role.BUTTON and node.value):
                value = chosen == node.value
            else:
                value = brief(chosen)
        index = np.uint32(count)
        shown[index, 0], shown[index, 1] = at - 1, row
        seen[index, 0], seen[index, 1], seen[index, 2] = role, node.name, value
        count += 1
    memory[Register.SHOWN.value] = count


@inlined
def _turn_page(memory: Array, lasting: int) -> None:
    for cell in range(Register.ALERT.value, lasting):
        memory[cell] = 0


@inlined
def _change(memory: Array, effect: Records) -> None:
    op, value = np.int64(effect.op), _source(memory, effect)
    if op == Op.OPEN:
        memory[Register.OPEN.value + effect.offset] = memory[Register.ROW.value]
        return
    cell = _cell(memory, effect.base, effect.offset)
    if op != Op.SET:
        total = max(memory[cell], 0) + (max(value, 0) if op == Op.ADD else -max(value, 0))
        value = min(max(total, 0), MOST_NUMBER)
    memory[cell] = value


@inlined
def _carry_out(sites: Sites, slot: int, node: Records) -> bool:
    """Say whether it went to a page."""
    memory, code, frame = sites.memory[slot], sites.code[slot], sites.frame[slot]
    at = node.code + node.guards
    end, moved = at + node.effects, False
    while at < end:
        line = code[at]
        op, at = np.int64(line.op), at + 1
        if op <= Op.HAS:
            at += 0 if _holds(sites, slot, memory, line) else line.skip
        elif op == Op.GO:
            memory[Register.PAGE.value], moved = _source(memory, line), True
            _turn_page(memory, frame.lasting)
        elif op == Op.FAIL or op == Op.STOP:
            if op == Op.FAIL:
                memory[Register.ALERT.value] = _source(memory, line)
            break
        elif op == Op.EACH:
            row, effect = memory[Register.ROW.value], at + line.skip - 1
            for record in range(frame.firsts[line.offset + 1] - frame.firsts[line.offset]):
                memory[Register.ROW.value], guard = record, at
                while guard < effect and _holds(sites, slot, memory, code[guard]):
                    guard += 1
                if guard == effect:
                    _change(memory, code[effect])
            memory[Register.ROW.value], at = row, effect + 1
        else:
            _change(memory, line)
    return moved


@inlined
def _click(sites: Sites, slot: int, at: int) -> None:
    memory, nodes = sites.memory[slot], sites.nodes[slot]
    role, value = np.int64(nodes[at].role), nodes[at].value
    while nodes[at].role == Role.OPTION.value:
        at -= 1
    node = nodes[at]
    memory[Register.ALERT.value] = memory[Register.NOTICE.value] = 0
    if node.fault == Fault.BROKEN.value or (node.fault and not memory[Register.GLITCHED.value]):
        memory[Register.GLITCHED.value] |= node.fault == Fault.FLAKY.value
        memory[Register.ALERT.value] = _WENT_WRONG
        return
    if role >= Role.TAB or (role == Role.BUTTON and value):
        cell = _cell(memory, node.base, node.offset)
        if role == Role.CHECKBOX:
            value = memory[cell] == 0
        elif role == Role.BUTTON and memory[cell] == value:
            value = 0
        memory[cell] = value

    history, visited = sites.history[slot], memory[Register.VISITED.value]
    for part in range(1 + TABLES):
        history[visited, part] = memory[Register.PAGE.value + part]
    moved = _carry_out(sites, slot, node)
    if moved and visited == HISTORY:
        for entry in range(HISTORY):
            for part in range(1 + TABLES):
                history[entry, part] = history[entry + 1, part]
    elif moved:
        memory[Register.VISITED.value] += 1
    for part in range(1 + TABLES):
        history[memory[Register.VISITED.value], part] = 0


@inlined
def _go_back(sites: Sites, slot: int) -> None:
    memory = sites.memory[slot]
    memory[Register.VISITED.value] -= 1
    entry = sites.history[slot, memory[Register.VISITED.value]]
    for part in range(1 + TABLES):
        memory[Register.PAGE.value + part], entry[part] = entry[part], 0
    _turn_page(memory, sites.frame[slot].lasting)


@inlined
def _is_done(sites: Sites, slot: int, said: int) -> bool:
    frame = sites.frame[slot]
    for cell in range(frame.tables, frame.size):
        if sites.memory[slot, cell] != sites.wanted[slot, cell]:
            return False
    return bool(not frame.is_question or said == frame.answer)


@inlined
def _make(sites: Sites, slot: int, status: Records, move: int, position: int, value: int) -> None:
    """A move that is known to be legal, on the element at that position of the page."""
    memory, frame = sites.memory[slot], sites.frame[slot]
    status.reward, status.refusal = 0, Refusal.NONE.value
    if move == Move.SAY:
        won = _is_done(sites, slot, value)
        status.ending = Ending.WON.value if won else Ending.LOST.value
        status.reward, status.progress = won, max(status.progress, won)
        return
    at, memory[Register.ROW.value] = sites.shown[slot, position, 0], sites.shown[slot, position, 1]
    if move == Move.CLICK:
        _click(sites, slot, at)
    elif move == Move.FILL:
        memory[_cell(memory, sites.nodes[slot, at].base, sites.nodes[slot, at].offset)] = value
    elif move == Move.BACK:
        _go_back(sites, slot)
    elif move == Move.ASK:
        memory[Register.ASKED.value] = 1
    memory[Register.ROW.value], met = 0, 0
    _lay_out(sites, slot)
    for condition in range(frame.conditions):
        cell = sites.conditions[slot, condition]
        met += memory[cell] == sites.wanted[slot, cell]
    status.progress = met / (frame.conditions + 1)


@hot_kernel
def make(sites: Sites, status: Array, move: int, position: int, value: int) -> None:
    _make(sites, 0, status[0], move, position, value)


@inlined
def _is_box(role: int) -> bool:
    return role == Role.TEXTBOX.value or role == Role.SEARCHBOX.value


@inlined
def _can_be_said(sites: Sites, slot: int, position: int) -> bool:
    node = sites.nodes[slot, sites.shown[slot, position, 0]]
    role = np.int64(node.role)
    return bool(node.base != CONSTANT and (role == Role.LINK or Role.TEXT <= role <= Role.CELL))


@inlined
def _phrases(sites: Sites, slot: int) -> int:
    frame = sites.frame[slot]
    return int(frame.phrases if sites.memory[slot, Register.ASKED.value] else frame.given)


@hot_kernel
def step(sites: Sites, status: Array, actions: Array) -> None:
    for slot in range(len(actions)):
        action, memory, seen = actions[slot], sites.memory[slot], sites.seen[slot]
        count, move, position, value = memory[Register.SHOWN.value], Move.LOOK.value, 0, 0
        if action < SAY:
            if action < count and seen[action, 0] <= Role.OPTION.value:
                move, position = Move.CLICK.value, action
        elif action < FILL:
            position = action - SAY
            if sites.frame[slot].is_question and position < count and _can_be_said(sites, slot, position):
                node = sites.nodes[slot, sites.shown[slot, position, 0]]
                record = (
                    sites.shown[slot, position, 1] if node.base == Register.ROW.value else memory[node.base]
                )
                move, value = Move.SAY.value, memory[node.offset + record]
        elif action < BACK:
            box, phrase = divmod(action - FILL, PHRASES)
            for index in range(count if phrase < _phrases(sites, slot) else 0):
                box -= _is_box(seen[index, 0])
                if box < 0:
                    move, position, value = Move.FILL.value, index, sites.texts[slot, phrase]
                    break
        elif action == BACK:
            move = Move.BACK.value if memory[Register.VISITED.value] else move
        elif action == ASK:
            move = Move.ASK.value
        elif not sites.frame[slot].is_question:
            move = Move.SAY.value

        if move == Move.LOOK.value:
            status[slot].reward = 0
            status[slot].refusal = Refusal.NO_HISTORY.value if action == BACK else Refusal.ABSENT.value
        else:
            _make(sites, slot, status[slot], move, position, value)


@hot_kernel
def observe(sites: Sites, pages: Array, phrases: Array, masks: Array) -> None:
    """Into arrays of zeros."""
    for slot in range(len(pages)):
        memory, seen, mask = sites.memory[slot], sites.seen[slot], masks[slot]
        count, known, boxes = np.uint32(memory[Register.SHOWN.value]), _phrases(sites, slot), 0
        for index in range(count):
            role = pages[slot, index, 0] = seen[index, 0]
            pages[slot, index, 1], pages[slot, index, 2] = seen[index, 1], seen[index, 2]
            mask[index] = role <= Role.OPTION.value
            boxes += _is_box(role)
        for phrase in range(known):
            phrases[slot, phrase] = brief(sites.texts[slot, phrase])
            for box in range(min(boxes, BOXES)):
                mask[FILL + box * PHRASES + phrase] = True
        if sites.frame[slot].is_question:
            for index in range(count):
                mask[SAY + index] = _can_be_said(sites, slot, index)
        else:
            mask[DONE] = True
        mask[BACK], mask[ASK] = memory[Register.VISITED.value] > 0, True
