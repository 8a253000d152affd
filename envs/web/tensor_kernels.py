"""The tensor view's kernels, which step a batch of sites and write its observations."""

from enum import IntEnum

import numpy as np

from ...core.jit import Array, Records, hot_kernel, inlined
from .arrays import MAX_PHRASES, TENSOR_ROW, Asked, Register, SiteArrays
from .frame import can_keep_frame, count_top, frame_hash, put_bottom_back, set_bottom_aside
from .language import Role
from .layout import lay_out
from .memory import cell_of, code_of_value
from .prefetch import prefetch
from .rules import Move, apply_move, set_progress

MAX_ELEMENTS = 160
"""How many of a page's elements the tensor view has room for."""
ROW_WIDTH = len(TENSOR_ROW.descr)
"""How many numbers it has for each."""
MAX_BOXES = 8
"""How many of a page's text boxes can be filled."""

# The actions, by number. Those below `FIRST_SAY` click the element at that position.
FIRST_SAY = MAX_ELEMENTS
"""`FIRST_SAY + position` answers with the value of an element."""
FIRST_FILL = FIRST_SAY + MAX_ELEMENTS
"""`FIRST_FILL + box * MAX_PHRASES + phrase` types a phrase into a box."""
BACK = FIRST_FILL + MAX_BOXES * MAX_PHRASES
ASK = BACK + 1
DONE = ASK + 1
ACTION_COUNT = DONE + 1

_PIPELINE_DEPTH = 5
"""How many slots the last stage of `step` is behind the first."""

# How much to prefetch. These suit generated sites, and affect only speed.
_REGISTERS_AND_VARIABLES = 56
_PAGES = 16
_CONDITIONS = 8
_GOAL_CELLS = 2
_INSTRUCTIONS_OF_CLICK = 8
_HISTORY_ENTRIES = 2
_NODES_BEFORE_PAGES = 28
_GUARDS_BEFORE_PAGES = 8
_NODES_OF_PAGE = 14
_GUARDS_OF_PAGE = 8
_LAST_NODES = 12
_SLOTS_AHEAD = 4
_REGISTERS_OBSERVED = 8
_ELEMENTS_OBSERVED = 32


class Refusal(IntEnum):
    """Why an action did nothing. `WebTensors.refusals` has the words."""

    NONE = 0
    NOT_OFFERED = 1
    NO_HISTORY = 2


class _Stale(IntEnum):
    """What an action has left out of date. Each includes those before it."""

    NOTHING = 0
    PROGRESS = 1
    PAGE = 2
    FRAME = 3


@hot_kernel
def step(sites: SiteArrays, status: Array, actions: Array) -> None:
    """Take one action in each slot.

    A batch is far larger than the processor's caches, so the loop is a pipeline of six stages. Each stage
    works one slot behind the stage before it, and prefetches the memory that the later stages will need.
    """
    count = len(actions)
    # What is stale in the slot that is at each of the last three stages.
    after_action = before_layout = stale = _Stale.NOTHING.value
    for front in range(count + _PIPELINE_DEPTH):
        stale, before_layout = before_layout, after_action
        if front < count:
            _prefetch_state(sites, front)
        slot = front - 1
        if 0 <= slot < count:
            _prefetch_clicked_node(sites, slot, actions[slot])
        slot = front - 2
        if 0 <= slot < count:
            _prefetch_effects(sites, slot, actions[slot])
        slot = front - 3
        if 0 <= slot < count:
            after_action = _take_action(sites, slot, status[slot], actions[slot])
            _prefetch_nodes(sites, slot, after_action)
        slot = front - 4
        if 0 <= slot < count and before_layout >= _Stale.PAGE.value:
            _prefetch_what_nodes_read(sites, slot)
        slot = front - _PIPELINE_DEPTH
        if slot >= 0 and stale >= _Stale.PAGE.value:
            # A kept frame's top stays where it is, and its bottom moves to follow the new page.
            keeps_frame = stale == _Stale.PAGE.value
            top_count = count_top(sites, slot) if keeps_frame else 0
            bottom_count = set_bottom_aside(sites, slot) if keeps_frame else 0
            is_dialog = lay_out(sites, slot, top_count, not keeps_frame)
            if not is_dialog:
                put_bottom_back(sites, slot, bottom_count)
        if slot >= 0 and stale >= _Stale.PROGRESS.value:
            set_progress(sites, slot, status[slot])


@inlined
def _prefetch_state(sites: SiteArrays, slot: int) -> None:
    prefetch(sites.memory, slot, 0, _REGISTERS_AND_VARIABLES)
    prefetch(sites.shown, slot, 0, _ELEMENTS_OBSERVED)


@inlined
def _prefetch_clicked_node(sites: SiteArrays, slot: int, action: int) -> None:
    if action < sites.memory[slot, Register.SHOWN_COUNT.value]:
        prefetch(sites.nodes, slot, sites.shown[slot, action].node, 1)
    prefetch(sites.history, slot, sites.memory[slot, Register.VISITED.value], _HISTORY_ENTRIES)
    prefetch(sites.pages, slot, 0, _PAGES)


@inlined
def _prefetch_effects(sites: SiteArrays, slot: int, action: int) -> None:
    if action < sites.memory[slot, Register.SHOWN_COUNT.value]:
        clicked = sites.nodes[slot, sites.shown[slot, action].node]
        prefetch(sites.code, slot, clicked.first_effect, _INSTRUCTIONS_OF_CLICK)
    prefetch(sites.conditions, slot, 0, _CONDITIONS)


@inlined
def _prefetch_nodes(sites: SiteArrays, slot: int, stale: int) -> None:
    """Ask for the nodes that are to be laid out."""
    if stale >= _Stale.PAGE.value:
        prefetch(sites.nodes, slot, sites.memory[slot, Register.PAGE_NODE.value], _NODES_OF_PAGE)
    if stale == _Stale.FRAME.value:
        header = sites.header[slot]
        prefetch(sites.nodes, slot, 0, _NODES_BEFORE_PAGES)
        prefetch(sites.code, slot, 0, _GUARDS_BEFORE_PAGES)
        prefetch(sites.nodes, slot, header.after_pages, 1)
        prefetch(sites.nodes, slot, header.node_count - _LAST_NODES, _LAST_NODES)


@inlined
def _prefetch_what_nodes_read(sites: SiteArrays, slot: int) -> None:
    """Ask for the open page's guards and the cells that it shows, and for the goal's cells."""
    nodes = sites.nodes[slot]
    page = max(sites.memory[slot, Register.PAGE_NODE.value], 0)
    prefetch(sites.code, slot, nodes[page].first_guard, _GUARDS_OF_PAGE)
    for at in range(page, min(page + _NODES_OF_PAGE, len(nodes))):
        node = nodes[np.uint64(at)]
        prefetch(sites.memory, slot, cell_of(sites.memory[slot], node.base, node.offset), 1)
    for index in range(min(sites.header[slot].condition_count, _GOAL_CELLS)):
        prefetch(sites.memory, slot, sites.conditions[slot, index].cell, 1)


@inlined
def _take_action(sites: SiteArrays, slot: int, status: Records, action: int) -> int:
    """Make an action's move, and return a `_Stale`."""
    frame_before = frame_hash(sites, slot)
    move, position, value = _move_of(sites, slot, action)
    apply_move(sites, slot, status, move, position, value)
    if move == Move.LOOK.value:
        status.refusal = Refusal.NO_HISTORY.value if action == BACK else Refusal.NOT_OFFERED.value
    if move == Move.LOOK.value or move == Move.ASK.value:
        return _Stale.NOTHING.value
    element = sites.shown[slot, position]
    if move == Move.FILL.value and sites.nodes[slot, element.node].is_private:
        element.value = code_of_value(value)
        return _Stale.PROGRESS.value
    if can_keep_frame(sites, slot, frame_before):
        return _Stale.PAGE.value
    return _Stale.FRAME.value


@inlined
def _move_of(sites: SiteArrays, slot: int, action: int) -> tuple[int, int, int]:
    """An action's move, position and value. An action that the page does not offer becomes a `LOOK`."""
    memory = sites.memory[slot]
    shown = sites.shown[slot]
    count = memory[Register.SHOWN_COUNT.value]
    if action < FIRST_SAY:
        if action < count and _is_clickable(shown[action].role):
            return Move.CLICK.value, action, 0
    elif action < FIRST_FILL:
        position = action - FIRST_SAY
        if sites.header[slot].is_question and position < count and _can_be_said(shown[position]):
            return Move.SAY.value, 0, _full_value(sites, slot, shown[position])
    elif action < BACK:
        box, phrase = divmod(action - FIRST_FILL, MAX_PHRASES)
        if phrase < _known_phrase_count(sites, slot):
            position = _position_of_box(shown, count, box)
            if position < count:
                return Move.FILL.value, position, sites.texts[slot, phrase]
    elif action == BACK:
        if memory[Register.VISITED.value] > 0:
            return Move.BACK.value, 0, 0
    elif action == ASK:
        return Move.ASK.value, 0, 0
    else:
        return Move.SAY.value, 0, 0
    return Move.LOOK.value, 0, 0


@inlined
def _full_value(sites: SiteArrays, slot: int, element: Records) -> int:
    """The whole value that an element shows. The element's `SHOWN` record has only its 16-bit code."""
    memory = sites.memory[slot]
    node = sites.nodes[slot, element.node]
    record = element.row if node.base == Register.ROW.value else memory[node.base]
    value: int = memory[node.offset + record]
    return value


@inlined
def _position_of_box(shown: Records, count: int, box: int) -> int:
    """The position of the page's text box number `box`, or `count` if the page has too few boxes."""
    boxes_seen = 0
    for position in range(count):
        if _is_box(shown[position].role):
            if boxes_seen == box:
                return position
            boxes_seen += 1
    return count


@inlined
def _known_phrase_count(sites: SiteArrays, slot: int) -> int:
    header = sites.header[slot]
    if sites.memory[slot, Register.ASKED.value] == Asked.ANSWERED.value:
        return int(header.all_phrases)
    return int(header.given_phrases)


# These tests run for every element of every page. They use `|` and `&` because `or` and `and` would
# branch, on roles that the processor cannot predict.


@inlined
def _is_clickable(role: int) -> bool:
    return role <= Role.OPTION.value


@inlined
def _is_box(role: int) -> bool:
    return (role == Role.TEXTBOX.value) | (role == Role.SEARCHBOX.value)


@inlined
def _can_be_said(element: Records) -> bool:
    """Whether an element is a link or a piece of text that shows a value."""
    is_link = element.role == Role.LINK.value
    is_text = (element.role >= Role.TEXT.value) & (element.role <= Role.CELL.value)
    return bool((element.value != 0) & (is_link | is_text))


@hot_kernel
def observe(sites: SiteArrays, pages: Array, phrases: Array, masks: Array) -> None:
    """Write each slot's observation and action mask.

    `pages` is int16 (slots, MAX_ELEMENTS * ROW_WIDTH), `phrases` is int16 (slots, MAX_PHRASES), and `masks`
    is int8 (slots, ACTION_COUNT).
    """
    for slot in range(len(pages)):
        prefetch(sites.memory, slot + _SLOTS_AHEAD, Register.VISITED.value, _REGISTERS_OBSERVED)
        prefetch(sites.shown, slot + _SLOTS_AHEAD, 0, _ELEMENTS_OBSERVED)
        memory = sites.memory[slot]
        shown = sites.shown[slot]
        mask = masks[slot]
        page = pages[slot]
        # Clearing a slot's rows just before they are written passes them through the caches only once.
        _clear(page)
        _clear(mask)
        _clear(phrases[slot])
        phrase_count = _known_phrase_count(sites, slot)
        count = np.uint64(memory[Register.SHOWN_COUNT.value])  # Unsigned indices need no check of sign.

        box_count = 0
        for position in range(count):
            element = shown[position]
            role, name, value = element.role, element.name, element.value
            row = np.int64(position) * ROW_WIDTH
            page[np.uint64(row)], page[np.uint64(row + 1)], page[np.uint64(row + 2)] = role, name, value
            mask[position] = _is_clickable(role)
            box_count += int(_is_box(role))
        if sites.header[slot].is_question:
            for position in range(count):
                mask[np.uint32(FIRST_SAY) + position] = _can_be_said(shown[position])
        for phrase in range(phrase_count):
            phrases[slot, phrase] = code_of_value(sites.texts[slot, phrase])
            for box in range(min(box_count, MAX_BOXES)):
                mask[FIRST_FILL + box * MAX_PHRASES + phrase] = True
        mask[BACK] = memory[Register.VISITED.value] > 0
        mask[ASK] = True
        mask[DONE] = True


@inlined
def _clear(row: Array) -> None:
    for index in range(len(row)):  # This compiles to quicker code than `row.fill(0)` does.
        row[index] = 0
