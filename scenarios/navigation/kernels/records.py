"""The records that the generator's kernels pass to one another.

A grid here is square and has no margin, and a cell is *flat*: it is `y * size + x`.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from ....core.jit import Records
from ....envs.navigation.arrays import MAX_CLAUSES
from ....envs.navigation.cells import COLOURS
from ....envs.navigation.scenario import MAX_THINGS
from ..furniture import furniture
from ..parameters import MAX_ROOMS, MAX_SIZE
from ..step_limits import MAX_STEPS_PER_CELL
from ..terrain import DomainNumber

NO_CELL = 0
"""Stands for no cell. Cell 0 is a corner of the outer wall, so nothing is ever there."""
NO_CODE = 0
"""Stands for no thing. Code 0 is wall."""
WHAT, BESIDE = 0, 1
"""The two things that a clause can name, as in "put WHAT next to BESIDE"."""
CLAUSE_FORMS = 13
"""One more than the highest `missions.form_of`."""
MAX_MOVES = MAX_STEPS_PER_CELL * MAX_SIZE**2
_CELLS = MAX_SIZE**2 + 72  # The spare cells keep a draft's arrays out of one another's cache lines.


class TaskNumber(IntEnum):
    """A task type. "and" has none, because it is made from another task."""

    REACH = 0
    FIND = 1
    GO_TO = 2
    PICK_UP = 3
    OPEN = 4
    PUT_NEXT = 5
    THEN = 6
    COMPOSED = 7


class Phase(IntEnum):
    """How far the work on a scenario has come. From `DONE` on, it is over."""

    BASE = 0
    """Drawing the scenario as it is before a paired split has changed it."""
    HELD_OUT_TASK = 1
    """Drawing another mission in the same layout, for the `task` split."""
    UNSEEN_LAYOUT = 2
    """Placing the same mission in another layout, for the `environment` split."""
    DONE = 3
    NO_ROOM = 4
    NO_LAYOUT = 5


class Goals(IntEnum):
    """Which of a training layout's goals a split draws from."""

    TRAIN = 0
    VALIDATION = 1
    ALL = 2


class Site(IntEnum):
    """Whether a thing may stand in a cell."""

    IN_THE_WAY = 0
    FREE = 1
    FREE_ALONG_WALL = 2


PARAMETERS = np.dtype(
    [
        ("stream", "u8"),  # The generator's `stream`.
        ("goals", "i8"),  # A `Goals`.
        ("phase_after_base", "i8"),  # A `Phase`.
        ("difficulty", "i8"),
        ("tasks", "i8"),  # A set of `TaskNumber`, as bits.
        ("domain_count", "i8"),
        ("domains", "i8", (len(DomainNumber),)),
        ("min_size", "i8"),
        ("max_size", "i8"),
        ("min_rooms", "i8"),  # This and the next are 0 if the size decides.
        ("max_rooms", "i8"),
        ("min_locks", "i8"),
        ("max_locks", "i8"),
        ("min_clutter", "i8"),
        ("max_clutter", "i8"),
        ("is_held_out", "u1", (CLAUSE_FORMS**MAX_CLAUSES,)),  # For each shape of long mission.
    ],
    align=True,
)
"""What a generator's split and parameters come to."""

LAYOUT = np.dtype(
    [
        ("hash", "u8"),  # The layout's id, as a number.
        ("domain", "i8"),
        ("size", "i8"),
        ("room_count", "i8"),
        ("door_count", "i8"),
        ("free_count", "i8"),  # How many cells a thing may stand in.
        ("exploring_steps", "i8"),  # See `step_limits.exploring_steps`.
    ]
)
TILE = np.dtype(
    [
        ("code", "u1"),
        ("site", "u1"),  # A `Site`.
        ("room", "u2"),  # From 0. Only an empty cell's has a meaning.
    ]
)


class LayoutTable(NamedTuple):
    """Layouts, with what `survey` has found out about them."""

    layouts: Records
    """LAYOUT (layouts,)."""
    tiles: Records
    """TILE (layouts, cells)."""

    @classmethod
    def blank(cls, count: int, max_size: int) -> "LayoutTable":
        """Return a table with room for `count` layouts."""
        return cls(np.zeros(count, LAYOUT), np.zeros((count, max_size**2), TILE))


OUTLINE = np.dtype(
    [
        ("rng", "u8", (1,)),
        ("retry", "i8"),  # The retry of the scenario's `Address`.
        ("phase", "i8"),
        ("attempt", "i8"),  # How many attempts have failed at this task, in this phase.
        ("task", "i8"),  # The base scenario's `TaskNumber`.
        ("untried_tasks", "i8"),  # A set, as bits.
        ("layout_seed", "u8"),  # Decides the layout that it waits for.
        ("is_waiting", "i8"),  # Whether it waits for a layout of its own.
        ("layout", "i8"),  # The layout's index among the training layouts, or -1 if it has its own.
        ("domain", "i8"),  # This and the next are those of the last attempt that succeeded.
        ("size", "i8"),
        ("wants_kind_alone", "i8"),  # Whether to say just "the ball", and put no other ball in the grid.
        ("clause_count", "i8"),
        ("stages", "i8", (MAX_CLAUSES,)),  # From 1.
        ("verbs", "i8", (MAX_CLAUSES,)),  # Each a `VerbNumber`.
        ("sides", "i8", (MAX_CLAUSES,)),  # The side of each clause's WHAT, numbered as in the tensor view.
        ("names", "i8", (MAX_CLAUSES, 2)),  # The codes of each clause's WHAT and BESIDE, or NO_CODE.
    ]
)
"""The choices that one scenario is built from. They last from one attempt, and one phase, to the next."""

DRAFT = np.dtype(
    [
        ("has_failed", "i8"),  # Whether something did not fit, or the solver is stuck.
        ("size", "i8"),
        ("start", "i8"),
        ("start_heading", "i8"),
        ("goal", "i8"),  # The goal square's cell, or NO_CELL.
        ("lone_type", "i8"),  # The `CellType` that the instruction names with no colour, if any.
        ("thing_count", "i8"),
        ("free_count", "i8"),
        ("first_far", "i8"),  # The index in `free` from which cells count as far from the start.
        ("doorway_count", "i8"),
        ("lock_count", "i8"),
        ("queue_length", "i8"),
        ("cell", "i8"),  # This and the next five are the solver's: where the agent is now, and so on.
        ("heading", "i8"),
        ("held", "i8"),  # A code, or NO_CODE.
        ("held_from", "i8"),  # The cell in which the held thing stood.
        ("locks_opened", "i8"),
        ("move_count", "i8"),
        ("locks", "i8", (len(COLOURS),)),  # The locked doors' cells, nearest to the start first.
        ("suites", "i8", (len(furniture().rooms),)),  # The order in which a flat's rooms get their suites.
        ("pieces_by_room", "i8", (MAX_ROOMS,)),
        ("doorways", "i8", (MAX_ROOMS,)),  # Nearest to the start first.
        ("thing_codes", "i8", (MAX_THINGS,)),
        ("thing_cells", "i8", (MAX_THINGS,)),
        ("cells", "u1", (_CELLS,)),  # Codes. The solver changes them as it plays.
        ("is_taken", "u1", (_CELLS,)),  # Whether a further thing must keep out of each cell.
        ("steps", "i4", (_CELLS,)),  # See `flood.py`.
        ("queue", "u4", (_CELLS,)),
        ("free", "i8", (_CELLS,)),  # The cells where a thing may stand, nearest to the start first.
        ("choices", "i8", (_CELLS,)),  # Scratch space for a list of cells.
        ("moves", "u1", (MAX_MOVES,)),  # The witness.
    ],
    align=True,
)
"""One attempt at a scenario. It has room for the largest grid, but a small one touches only a few pages."""
