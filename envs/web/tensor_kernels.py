"""The tensor view's kernels: numbered actions as moves, and pages as rows, for a batch."""

import numpy as np

from ...core.jit import Array, hot_kernel, inlined
from .arrays import PHRASES, Register, SiteArrays
from .language import Role
from .layout import brief
from .prefetch import prefetch
from .rules import Move, look_again, move_in

ELEMENTS, BOXES = 160, 8
"""The most elements, and text boxes among them, that tensor actions can name."""
SAY, FILL = ELEMENTS, 2 * ELEMENTS
BACK = FILL + BOXES * PHRASES
ASK, DONE, ACTIONS = BACK + 1, BACK + 2, BACK + 3
ABSENT, NO_HISTORY = 1, 2
_FRAME_NODES, _PAGE_NODES, _USUAL_ELEMENTS = 24, 16, 32


@inlined
def _is_box(role: int) -> bool:
    return (role == Role.TEXTBOX.value) | (role == Role.SEARCHBOX.value)


@inlined
def _can_be_said(role: int, value: int) -> bool:
    return (value != 0) & (
        (role == Role.LINK.value) | ((role >= Role.TEXT.value) & (role <= Role.CELL.value))
    )


@inlined
def _phrases(sites: SiteArrays, slot: int) -> int:
    frame = sites.frame[slot]
    return int(frame.phrases if sites.memory[slot, Register.ASKED.value] else frame.given)


@inlined
def _meaning(sites: SiteArrays, slot: int, action: int) -> tuple[int, int, int]:
    """A move, a position and a value. An action that the page does not offer is just a look."""
    memory, shown, count = sites.memory[slot], sites.shown[slot], sites.memory[slot, Register.SHOWN.value]
    if action < SAY:
        if action < count and shown[action].role <= Role.OPTION.value:
            return Move.CLICK.value, action, 0
    elif action < FILL:
        at = action - SAY
        if sites.frame[slot].is_question and at < count and _can_be_said(shown[at].role, shown[at].value):
            node = sites.nodes[slot, shown[at].node]
            record = shown[at].row if node.base == Register.ROW.value else memory[node.base]
            return Move.SAY.value, 0, memory[node.offset + record]
    elif action < BACK:
        box, phrase = divmod(action - FILL, PHRASES)
        for at in range(count if phrase < _phrases(sites, slot) else 0):
            box -= _is_box(shown[at].role)
            if box < 0:
                return Move.FILL.value, at, sites.texts[slot, phrase]
    elif action != BACK or memory[Register.VISITED.value]:
        return Move.BACK.value + action - BACK, 0, 0  # The last three actions and moves are in one order.
    return Move.LOOK.value, 0, 0


@hot_kernel
def step(sites: SiteArrays, status: Array, actions: Array) -> None:
    """A pipeline: each stage works on a slot behind the one before, which fetched what it needs."""
    count = len(actions)
    for front in range(count + 3):
        slot = front
        if slot < count and actions[slot] < sites.memory[slot, Register.SHOWN.value]:
            prefetch(sites.nodes, slot, sites.shown[slot, actions[slot]].node, 1)
            prefetch(sites.history, slot, sites.memory[slot, Register.VISITED.value], 2)
        slot = front - 1
        if 0 <= slot < count:
            if actions[slot] < sites.memory[slot, Register.SHOWN.value]:
                prefetch(sites.code, slot, sites.nodes[slot, sites.shown[slot, actions[slot]].node].code, 8)
            prefetch(sites.nodes, slot, 0, _FRAME_NODES)
            prefetch(sites.nodes, slot, sites.frame[slot].after_pages, 1)
            prefetch(sites.nodes, slot, sites.frame[slot].nodes - _FRAME_NODES // 2, _FRAME_NODES // 2)
        slot = front - 2
        if 0 <= slot < count:
            move, position, value = _meaning(sites, slot, actions[slot])
            move_in(sites, slot, status[slot], move, position, value)
            if move == Move.LOOK.value:
                status[slot].refusal = NO_HISTORY if actions[slot] == BACK else ABSENT
            prefetch(sites.nodes, slot, sites.memory[slot, Register.BODY.value], _PAGE_NODES)
        slot = front - 3
        if slot >= 0 and not status[slot].refusal and actions[slot] != ASK:
            look_again(sites, slot, status[slot])


@hot_kernel
def observe(sites: SiteArrays, pages: Array, phrases: Array, masks: Array) -> None:
    """Into arrays of zeros."""
    for slot in range(len(pages)):
        prefetch(sites.memory, slot + 4, Register.VISITED.value, 8)
        prefetch(sites.shown, slot + 4, 0, _USUAL_ELEMENTS)
        memory, shown, mask, page = sites.memory[slot], sites.shown[slot], masks[slot], pages[slot]
        known, count, boxes = _phrases(sites, slot), np.uint64(memory[Register.SHOWN.value]), 0
        for index in range(count):
            role, name, value = shown[index].role, shown[index].name, shown[index].value
            page[index].role, page[index].name, page[index].value = role, name, value
            mask[index] = role <= Role.OPTION.value
            boxes += _is_box(role)
        if sites.frame[slot].is_question:
            for index in range(count):
                mask[np.uint32(SAY) + index] = _can_be_said(shown[index].role, shown[index].value)
        for phrase in range(known):
            phrases[slot, phrase] = brief(sites.texts[slot, phrase])
            for box in range(min(boxes, BOXES)):
                mask[FILL + box * PHRASES + phrase] = True
        mask[BACK], mask[ASK], mask[DONE] = memory[Register.VISITED.value] > 0, True, True
