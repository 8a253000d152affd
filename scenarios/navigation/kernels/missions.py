"""Draws a mission into an outline, before there is any grid to play it in, and says which split has it."""

import numpy as np

from ....core.jit import Array, Records, helper, inlined, inlined_or_python, kernel
from ....core.kernel_rng import below, between, happens, hashed
from ....envs.navigation.arrays import VerbNumber
from ....envs.navigation.cells import CODE_COUNT, COLOURS, CellType, code_of, pack_cell
from ....envs.navigation.missions import SIDES
from ...splits import GOALS_PER_VALIDATION_GOAL
from ..held_out import held_out
from ..tasks import CLAUSES_BY_STAGE
from ..terrain import has_rooms
from .furniture_codes import FURNITURE_CODES, FURNITURE_COUNTS
from .records import BESIDE, CLAUSE_FORMS, NO_CODE, WHAT, Goals, Phase, TaskNumber

_SIDE_PROBABILITY = 0.2
_SIDE_COUNT = len(SIDES)
_COLOUR_COUNT = len(COLOURS)
_VERB_COUNT = len(VerbNumber)
_VERB_BY_TASK = np.array([0, VerbNumber.GO, *VerbNumber], np.int64)
"""For each `TaskNumber` up to PUT_NEXT, the verb of its one clause."""


def _held_out_clauses() -> Array:
    is_held_out = np.zeros((_VERB_COUNT + 1, CODE_COUNT), np.bool_)
    for verb, names in held_out().clauses.items():
        for name in names:
            *colour, kind = name.split()
            is_held_out[VerbNumber[verb.upper()], code_of(kind, *colour)] = True
    return is_held_out


def _stage_sizes() -> Array:
    choices = max(map(len, CLAUSES_BY_STAGE.values()))
    sizes = np.zeros((max(CLAUSES_BY_STAGE) + 1, choices, 2), np.int64)
    for difficulty, pairs in CLAUSES_BY_STAGE.items():
        sizes[difficulty, : len(pairs)] = pairs
    return sizes


_IS_HELD_OUT = _held_out_clauses()
"""bool (verbs, codes): whether only the `task` split may act on a thing with a verb."""
_HAS_HELD_OUT_FURNITURE = _IS_HELD_OUT[VerbNumber.GO][FURNITURE_CODES].any(axis=1)
"""For each `DomainNumber`, whether any of its furniture is held out."""
_STAGE_SIZES = _stage_sizes()
"""`CLAUSES_BY_STAGE` as int64 (difficulties, choices, 2), padded with zeros."""
_STAGE_SIZE_COUNTS = np.count_nonzero(_STAGE_SIZES[:, :, 0], axis=1)


@helper
def draw_mission(outline: Records, layout: Records, parameters: Records) -> None:
    """Draw a mission of the outline's task type or, in the phase HELD_OUT_TASK, one for the `task` split."""
    is_for_task_split = outline.phase == Phase.HELD_OUT_TASK
    while True:
        first_count, second_count = _draw_stage_sizes(outline, parameters.difficulty)
        outline.clause_count = first_count + second_count
        for clause in range(outline.clause_count):
            outline.stages[clause] = 1 if clause < first_count else 2
            outline.names[clause, WHAT] = outline.names[clause, BESIDE] = NO_CODE
        shape = 0
        for clause in range(outline.clause_count):
            _draw_clause(outline, layout, clause)
            form = form_of(outline.stages[clause], outline.verbs[clause], outline.sides[clause] > 0)
            shape = shape * CLAUSE_FORMS + form
        if outline.task != TaskNumber.COMPOSED or parameters.is_held_out[shape] == is_for_task_split:
            return


@inlined_or_python
def form_of(stage: int, verb: int, has_side: bool) -> int:
    """Return a clause's digit, from 1, in the number of a long mission's shape. Only stage 1 has sides."""
    return verb + _VERB_COUNT * (2 if stage > 1 else has_side)


@inlined
def _draw_stage_sizes(outline: Records, difficulty: int) -> tuple[int, int]:
    """Draw how many clauses each of the two stages has."""
    if outline.task == TaskNumber.COMPOSED:
        choice = below(outline.rng, _STAGE_SIZE_COUNTS[difficulty])
        return _STAGE_SIZES[difficulty, choice, 0], _STAGE_SIZES[difficulty, choice, 1]
    if outline.phase == Phase.HELD_OUT_TASK:
        return 2, 0
    if outline.task == TaskNumber.THEN:
        return 1, 1
    return (0 if outline.task == TaskNumber.REACH else 1), 0


@helper
def _draw_clause(outline: Records, layout: Records, clause: int) -> None:
    """Draw one clause. The `task` split's first is held out, and like the base scenario's, if it can be."""
    task = outline.task
    is_held_out = outline.phase == Phase.HELD_OUT_TASK
    has_one_clause = TaskNumber.FIND <= task <= TaskNumber.PUT_NEXT
    has_none_held_out = task == TaskNumber.FIND and not _HAS_HELD_OUT_FURNITURE[layout.domain]
    if clause > 0 or not has_one_clause or (is_held_out and has_none_held_out):
        is_held_out = False
        task = between(outline.rng, TaskNumber.GO_TO.value, TaskNumber.PUT_NEXT.value)
        while task == TaskNumber.OPEN and layout.door_count == 0:
            task = between(outline.rng, TaskNumber.GO_TO.value, TaskNumber.PUT_NEXT.value)

    outline.verbs[clause] = _VERB_BY_TASK[task]
    for role in range(2 if task == TaskNumber.PUT_NEXT else 1):
        while outline.names[clause, role] == NO_CODE:
            code = _draw_code(outline.rng, task, layout.domain)
            is_in_split = _IS_HELD_OUT[_VERB_BY_TASK[task], code] == (is_held_out and role == WHAT)
            if is_in_split and not is_named(outline, code):
                outline.names[clause, role] = code

    # A side ("on your left") puts the thing in the starting room, which is too easy unless the mission then
    # goes on to another thing.
    goes_on = task == TaskNumber.PUT_NEXT if outline.clause_count == 1 else clause < outline.clause_count - 1
    is_portable = task != TaskNumber.OPEN and task != TaskNumber.FIND
    may_have_side = goes_on and is_portable and outline.stages[clause] == 1 and has_rooms(layout.domain)
    outline.sides[clause] = 0
    if may_have_side and happens(outline.rng, _SIDE_PROBABILITY):
        outline.sides[clause] = between(outline.rng, 1, _SIDE_COUNT)


@inlined
def _draw_code(rng: Array, task: int, domain: int) -> int:
    """Draw a thing that a task type's clause can be about."""
    if task == TaskNumber.FIND:
        return int(FURNITURE_CODES[domain, below(rng, FURNITURE_COUNTS[domain])])
    if task == TaskNumber.OPEN:
        return pack_cell(CellType.CLOSED_DOOR.value, below(rng, _COLOUR_COUNT))
    return draw_portable(rng)


@inlined
def draw_portable(rng: Array) -> int:
    """Draw the code of a key, a ball or a box."""
    return pack_cell(between(rng, CellType.KEY.value, CellType.BOX.value), below(rng, _COLOUR_COUNT))


@inlined
def is_named(outline: Records, code: int) -> bool:
    """Return whether the mission names a thing of this code."""
    for clause in range(outline.clause_count):
        if outline.names[clause, WHAT] == code or outline.names[clause, BESIDE] == code:
            return True
    return False


@inlined_or_python
def clause_number(verb: int, side: int, what: int, beside: int) -> int:
    """Return a number for a clause. A mission's goal is the sum of these, whatever the clauses' order."""
    digits = ((verb * (_SIDE_COUNT + 1) + side) * CODE_COUNT + what) * CODE_COUNT + beside
    return digits * digits  # Without squaring, two clauses could swap their things and keep their sum.


@inlined
def goal_of(outline: Records) -> int:
    """Return the number of the mission's goal."""
    goal = 0
    for clause in range(outline.clause_count):
        what, beside = outline.names[clause, WHAT], outline.names[clause, BESIDE]
        goal += clause_number(outline.verbs[clause], outline.sides[clause], what, beside)
    return goal


@kernel
def has_goal(goals: int, layout_hash: np.uint64, goal: int) -> bool:
    """Return whether some `Goals` include one: a mission's number, or else the goal square's cell."""
    is_validation = hashed(layout_hash, goal) % np.uint64(GOALS_PER_VALIDATION_GOAL) == 0
    return bool(goals == Goals.ALL or is_validation == (goals == Goals.VALIDATION))
