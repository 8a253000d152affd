"""The rules of every site: what each move does, and whether the task is done."""

from enum import IntEnum
from typing import Any

import numpy as np

from ...core.jit import Array, Records, hot_kernel, inlined
from ..world import Ending
from .arrays import HISTORY_WIDTH, MAX_HISTORY, NO_ANSWER, NOT_BLANK, Asked, Fault, Op, Register, SiteArrays
from .language import Role
from .layout import lay_out, open_page_node
from .memory import alike, as_number, cell_of, guard_holds, record_count, source_of
from .values import MAX_NUMBER, value_of

WENT_WRONG = "Something went wrong. Please try again."
_WENT_WRONG_VALUE = value_of(WENT_WRONG)


class Move(IntEnum):
    """What an action of any view comes down to. `LOOK` changes nothing, and `SAY` ends the episode."""

    LOOK = 0
    CLICK = 1
    FILL = 2
    BACK = 3
    ASK = 4
    SAY = 5


@hot_kernel
def make_move(sites: SiteArrays, status: Array, move: int, position: int, value: int) -> None:
    """Make a legal move in a batch of one, and bring the page and the progress up to date."""
    # With plain literals, numba would compile all the rules once for this kernel and again for batches.
    slot: Any = np.int64(0)
    count: Any = np.int64(0)
    with_frame: Any = np.bool_(True)
    apply_move(sites, slot, status[slot], move, position, value)
    lay_out(sites, slot, count, with_frame)
    set_progress(sites, slot, status[slot])


@inlined
def apply_move(sites: SiteArrays, slot: int, status: Records, move: int, position: int, value: int) -> None:
    """Make a move that is known to be legal. `lay_out` and `set_progress` must follow.

    `position` is the place on the page of the element to click or fill, and `value` is what to type or say.
    For a question, `value` is 1 if it is not about the thing in doubt.
    """
    memory = sites.memory[slot]
    element = sites.shown[slot, position]
    status.reward = 0
    status.refusal = 0
    memory[Register.ROW.value] = element.row
    if move == Move.CLICK:
        _click(sites, slot, element.node)
    elif move == Move.FILL:
        box = sites.nodes[slot, element.node]
        memory[cell_of(memory, box.base, box.offset)] = value
    elif move == Move.BACK:
        _go_back(sites, slot)
    elif move == Move.ASK:
        is_answered = value == 0 or memory[Register.ASKED.value] == Asked.ANSWERED.value
        memory[Register.ASKED.value] = Asked.ANSWERED.value if is_answered else Asked.IN_VAIN.value
    elif move == Move.SAY:
        if _is_task_done(sites, slot, value):
            status.reward = 1
            status.ending = Ending.WON.value
        else:
            status.ending = Ending.LOST.value
    memory[Register.ROW.value] = 0
    memory[Register.PAGE_NODE.value] = open_page_node(sites, slot)


@inlined
def set_progress(sites: SiteArrays, slot: int, status: Records) -> None:
    """Set the share of the goal and the waypoints that hold. A winning message counts as one more."""
    condition_count = sites.header[slot].condition_count
    waypoint_count = sites.header[slot].waypoint_count
    met = 0
    for index in range(condition_count):
        condition = sites.conditions[slot, index]
        if _cell_matches(sites, slot, condition.cell, condition.wanted):
            met += 1
    if status.reward or (met == condition_count and met > 0):
        met += waypoint_count
    else:
        met += _waypoints_passed(sites, slot, condition_count, condition_count + waypoint_count)
    status.progress = (met + status.reward) / (condition_count + waypoint_count + 1)


@inlined
def _waypoints_passed(sites: SiteArrays, slot: int, at: int, end: int) -> int:
    """Count the waypoints of each finished leg, and those that hold in the first leg that is not finished."""
    waypoints = sites.conditions[slot]
    passed = 0
    has_counted_open_leg = False
    while at < end:
        leg_end = waypoints[at].leg_end
        if _waypoint_holds(sites, slot, waypoints[leg_end]):
            passed += leg_end + 1 - at
        elif not has_counted_open_leg:
            has_counted_open_leg = True
            for index in range(at, leg_end):
                passed += int(_waypoint_holds(sites, slot, waypoints[index]))
        at = leg_end + 1
    return passed


@inlined
def _waypoint_holds(sites: SiteArrays, slot: int, waypoint: Records) -> bool:
    held = sites.memory[slot, waypoint.cell]
    if waypoint.wanted == NOT_BLANK:
        return bool(held != 0)
    return alike(held, waypoint.wanted)


@inlined
def _cell_matches(sites: SiteArrays, slot: int, cell: int, wanted: int) -> bool:
    """Whether a cell holds the wanted value. In a `lenient` cell, a value that is `alike` will do."""
    held = sites.memory[slot, cell]
    return bool(held == wanted or (alike(held, wanted) and sites.lenient[slot, cell]))


@inlined
def _is_task_done(sites: SiteArrays, slot: int, answer: int) -> bool:
    """Whether all of the tables are as they must be, and any question has the right answer."""
    header = sites.header[slot]
    if header.answer == NO_ANSWER:
        return False
    for cell in range(header.first_column, header.memory_size):
        if not _cell_matches(sites, slot, cell, sites.wanted[slot, cell]):
            return False
    return bool(not header.is_question or answer == header.answer)


@inlined
def _click(sites: SiteArrays, slot: int, node_number: int) -> None:
    """Click a control: set its variable, run its effects, and add to the history if they go to a page."""
    memory = sites.memory[slot]
    nodes = sites.nodes[slot]
    clicked = nodes[node_number]
    while nodes[node_number].role == Role.OPTION.value:  # An option's combobox has the variable and effects.
        node_number -= 1
    control = nodes[node_number]

    memory[Register.ALERT.value] = 0
    memory[Register.NOTICE.value] = 0
    if _malfunctions(memory, control):
        memory[Register.ALERT.value] = _WENT_WRONG_VALUE
        return
    _set_variable(memory, clicked, control)

    # The effects may go to another page, so first save the present page in the history's next free entry.
    history = sites.history[slot]
    visited = memory[Register.VISITED.value]
    for register in range(HISTORY_WIDTH):
        history[visited, register] = memory[Register.PAGE.value + register]
    went_to_page = _run_effects(sites, slot, control)
    if went_to_page and visited == MAX_HISTORY:
        _drop_oldest_entry(history)
    elif went_to_page:
        memory[Register.VISITED.value] += 1
    # Blank the history's next free entry again, since equal states must have equal arrays.
    for register in range(HISTORY_WIDTH):
        history[memory[Register.VISITED.value], register] = 0


@inlined
def _malfunctions(memory: Array, control: Records) -> bool:
    """Whether a click on a control fails.

    Of all the clicks on flaky controls in an episode, only the first fails. This function records that
    failure in `Register.GLITCHED`.
    """
    if control.fault == Fault.FLAKY.value and not memory[Register.GLITCHED.value]:
        memory[Register.GLITCHED.value] = 1
        return True
    return bool(control.fault == Fault.BROKEN.value)


@inlined
def _set_variable(memory: Array, clicked: Records, control: Records) -> None:
    """Set a clicked control's variable: flip a checkbox or a toggle button, or else store the chosen value.

    `clicked` is the control itself or, if the control is a combobox, the chosen option.
    """
    role = np.int64(clicked.role)
    value = clicked.value
    is_toggle_button = role == Role.BUTTON and value != 0
    if role < Role.TAB and not is_toggle_button:  # Links, menu items and plain buttons have no variable.
        return
    cell = cell_of(memory, control.base, control.offset)
    if role == Role.CHECKBOX:
        value = 1 if memory[cell] == 0 else 0
    elif is_toggle_button and memory[cell] == value:
        value = 0
    memory[cell] = value


@inlined
def _drop_oldest_entry(history: Array) -> None:
    for entry in range(MAX_HISTORY):
        for register in range(HISTORY_WIDTH):
            history[entry, register] = history[entry + 1, register]


@inlined
def _go_back(sites: SiteArrays, slot: int) -> None:
    memory = sites.memory[slot]
    memory[Register.VISITED.value] -= 1
    entry = sites.history[slot, memory[Register.VISITED.value]]
    for register in range(HISTORY_WIDTH):
        memory[Register.PAGE.value + register] = entry[register]
        entry[register] = 0
    _clear_passing(memory, sites.header[slot])


@inlined
def _clear_passing(memory: Array, header: Records) -> None:
    """Blank the messages and the passing variables, as a new page does."""
    for cell in range(Register.ALERT.value, header.first_lasting):
        memory[cell] = 0


@inlined
def _run_effects(sites: SiteArrays, slot: int, control: Records) -> bool:
    """Run the statements after a control's `do`. Returns whether one of them went to a page."""
    memory = sites.memory[slot]
    code = sites.code[slot]
    at: Any = np.int64(control.first_effect)
    end = at + control.effects
    went_to_page = False
    while at < end:
        instruction = code[at]
        op = np.int64(instruction.op)
        at += 1
        if op <= Op.HAS:
            if not guard_holds(sites, slot, memory, instruction):
                at += instruction.skip
        elif op == Op.GO:
            memory[Register.PAGE.value] = source_of(memory, instruction)
            _clear_passing(memory, sites.header[slot])
            went_to_page = True
        elif op == Op.FAIL:
            memory[Register.ALERT.value] = source_of(memory, instruction)
            break
        elif op == Op.STOP:
            break
        elif op == Op.EACH:
            _change_each_record(sites, slot, instruction.offset, at, at + instruction.skip - 1)
            at += instruction.skip
        else:
            _change(memory, instruction)
    return went_to_page


@inlined
def _change_each_record(sites: SiteArrays, slot: int, table: int, first_guard: int, effect: int) -> None:
    """Run the instruction `effect` for each record that passes the guards `code[first_guard:effect]`."""
    memory = sites.memory[slot]
    code = sites.code[slot]
    clicked_row = memory[Register.ROW.value]
    for record in range(record_count(sites.header[slot], table)):
        memory[Register.ROW.value] = record
        at = first_guard
        while at < effect and guard_holds(sites, slot, memory, code[at]):
            at += 1
        if at == effect:
            _change(memory, code[effect])
    memory[Register.ROW.value] = clicked_row


@inlined
def _change(memory: Array, effect: Records) -> None:
    """Run an `open`, `=`, `+=` or `-=`."""
    op = np.int64(effect.op)
    if op == Op.OPEN:
        table = effect.offset
        memory[Register.OPEN.value + table] = memory[Register.ROW.value]
        return
    cell = cell_of(memory, effect.base, effect.offset)
    value = source_of(memory, effect)
    if op == Op.SET:
        memory[cell] = value
    elif op == Op.ADD:
        memory[cell] = min(as_number(memory[cell]) + as_number(value), MAX_NUMBER)
    else:
        memory[cell] = max(as_number(memory[cell]) - as_number(value), 0)
