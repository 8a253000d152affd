"""The rules of every site: what each move does, and whether the task is done."""

from enum import IntEnum

import numpy as np

from ...core.jit import Array, Records, hot_kernel, inlined
from ..world import Ending
from .arrays import HISTORY, TABLES, Fault, Op, Register, SiteArrays
from .language import Role
from .layout import are_alike, cell_of, holds, lay_out, open_page, source_of
from .values import MAX_NUMBER, value_of

WENT_WRONG = "Something went wrong. Please try again."
_WENT_WRONG = value_of(WENT_WRONG)


class Move(IntEnum):
    LOOK = 0
    CLICK = 1
    FILL = 2
    BACK = 3
    ASK = 4
    SAY = 5


@inlined
def _turn_page(memory: Array, lasting: int) -> None:
    for cell in range(Register.ALERT.value, lasting):
        memory[cell] = 0


@inlined
def _change(memory: Array, effect: Records) -> None:
    op, value = np.int64(effect.op), source_of(memory, effect)
    if op == Op.OPEN:
        memory[Register.OPEN.value + effect.offset] = memory[Register.ROW.value]
        return
    cell = cell_of(memory, effect.base, effect.offset)
    if op != Op.SET:
        total = max(memory[cell], 0) + (max(value, 0) if op == Op.ADD else -max(value, 0))
        value = min(max(total, 0), MAX_NUMBER)
    memory[cell] = value


@inlined
def _carry_out(sites: SiteArrays, slot: int, node: Records) -> bool:
    """Say whether it went to a page."""
    memory, code, frame = sites.memory[slot], sites.code[slot], sites.frame[slot]
    at = node.code + node.guards
    end, moved = at + node.effects, False
    while at < end:
        line = code[at]
        op, at = np.int64(line.op), at + 1
        if op <= Op.HAS:
            at += 0 if holds(sites, slot, memory, line) else line.skip
        elif op == Op.GO:
            memory[Register.PAGE.value], moved = source_of(memory, line), True
            _turn_page(memory, frame.lasting)
        elif op == Op.FAIL or op == Op.STOP:
            if op == Op.FAIL:
                memory[Register.ALERT.value] = source_of(memory, line)
            break
        elif op == Op.EACH:
            row, effect = memory[Register.ROW.value], at + line.skip - 1
            for record in range(frame.firsts[line.offset + 1] - frame.firsts[line.offset]):
                memory[Register.ROW.value], guard = record, at
                while guard < effect and holds(sites, slot, memory, code[guard]):
                    guard += 1
                if guard == effect:
                    _change(memory, code[effect])
            memory[Register.ROW.value], at = row, effect + 1
        else:
            _change(memory, line)
    return moved


@inlined
def _click(sites: SiteArrays, slot: int, at: int) -> None:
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
        cell = cell_of(memory, node.base, node.offset)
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
def _go_back(sites: SiteArrays, slot: int) -> None:
    memory = sites.memory[slot]
    memory[Register.VISITED.value] -= 1
    entry = sites.history[slot, memory[Register.VISITED.value]]
    for part in range(1 + TABLES):
        memory[Register.PAGE.value + part], entry[part] = entry[part], 0
    _turn_page(memory, sites.frame[slot].lasting)


@inlined
def _is_as_wanted(sites: SiteArrays, slot: int, cell: int) -> bool:
    """Whether a cell of the tables holds what it must at the end."""
    held, wanted = sites.memory[slot, cell], sites.wanted[slot, cell]
    return bool(held == wanted or (are_alike(held, wanted) and sites.lenient[slot, cell]))


@inlined
def _is_done(sites: SiteArrays, slot: int, said: int) -> bool:
    frame = sites.frame[slot]
    for cell in range(frame.tables, frame.size):
        if not _is_as_wanted(sites, slot, cell):
            return False
    return bool(not frame.is_question or said == frame.answer)


@inlined
def move_in(sites: SiteArrays, slot: int, status: Records, move: int, position: int, value: int) -> None:
    """Make a move that is known to be legal, on the element at that position of the page."""
    memory = sites.memory[slot]
    status.reward = status.refusal = 0
    at, memory[Register.ROW.value] = sites.shown[slot, position].node, sites.shown[slot, position].row
    if move == Move.CLICK:
        _click(sites, slot, at)
    elif move == Move.FILL:
        memory[cell_of(memory, sites.nodes[slot, at].base, sites.nodes[slot, at].offset)] = value
    elif move == Move.BACK:
        _go_back(sites, slot)
    elif move == Move.ASK:
        memory[Register.ASKED.value] = 1
    elif move == Move.SAY:
        status.reward = _is_done(sites, slot, value)
        status.ending = Ending.WON.value if status.reward else Ending.LOST.value
    memory[Register.ROW.value], memory[Register.BODY.value] = 0, open_page(sites, slot)


@inlined
def look_again(sites: SiteArrays, slot: int, status: Records) -> None:
    lay_out(sites, slot)
    conditions, met = sites.frame[slot].conditions, status.reward
    for condition in range(conditions):
        cell, wanted = sites.conditions[slot, condition, 0], sites.conditions[slot, condition, 1]
        held = sites.memory[slot, cell]
        met += held == wanted or (are_alike(held, wanted) and sites.lenient[slot, cell])
    status.progress = met / (conditions + 1)


@hot_kernel
def make_move(sites: SiteArrays, status: Array, move: int, position: int, value: int) -> None:
    move_in(sites, 0, status[0], move, position, value)
    look_again(sites, 0, status[0])
