"""Turns a generator's split and parameters into the arrays that its kernels read."""

from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import product

import numpy as np

from ...core.jit import Array, Records
from ...envs.navigation.arrays import MAX_CLAUSES, VerbNumber
from ...envs.navigation.cells import code_of
from ...envs.navigation.missions import SIDES, Clause, Description, Mission, clauses_of
from ..goals import is_held_out
from ..splits import is_unseen
from .kernels.missions import clause_number, form_of, has_goal
from .kernels.records import CLAUSE_FORMS, DRAFT, NO_CODE, PARAMETERS, Goals, LayoutTable, Phase, TaskNumber
from .kernels.survey import survey
from .layouts import DOMAINS, Layout, LayoutParameters, training_layout
from .parameters import GridParameters
from .split_layouts import SplitLayouts
from .tasks import CLAUSES_BY_STAGE, COMPOSED, shape_of
from .terrain import usual_room_counts

SIDES_BY_NUMBER = (None, *SIDES)
_MAX_TABLE_CELLS = 2**26
"""Training layouts with more cells than this in all are not kept, but drawn again for each attempt."""
_GOALS_BY_SPLIT = {"train": Goals.TRAIN, "domain": Goals.ALL}
_PHASE_AFTER_BASE = {"task": Phase.HELD_OUT_TASK, "environment": Phase.UNSEEN_LAYOUT}


class KernelInputs:
    """All that the kernels need to know of one generator. They never change it, so threads may share it.

    Attributes:
        parameters: PARAMETERS (1,).
        training: The training layouts, or none if each attempt needs a layout of its own.
    """

    def __init__(
        self,
        split: str,
        stream: np.uint64,
        given: GridParameters,
        tasks: Sequence[str],
        layouts: SplitLayouts,
    ) -> None:
        self.given = given
        self.layouts = layouts
        _, self.max_size = given.size
        _, self.max_rooms = given.rooms or usual_room_counts(self.max_size)
        self.has_table = len(layouts.seeds) * self.max_size**2 <= _MAX_TABLE_CELLS
        self.training = _training_table(layouts.parameters, tuple(layouts.seeds) if self.has_table else ())
        self.needs_own_layouts = len(self.training.layouts) == 0 or split == "environment"

        self.parameters = np.zeros(1, PARAMETERS)
        record = self.parameters[0]
        domains = [DOMAINS.index(domain) for domain in dict.fromkeys(layouts.parameters.domains)]
        record["stream"] = stream
        record["goals"] = _GOALS_BY_SPLIT.get(split, Goals.VALIDATION)
        record["phase_after_base"] = _PHASE_AFTER_BASE.get(split, Phase.DONE)
        record["difficulty"] = given.difficulty
        record["tasks"] = sum(1 << task for task in self._task_numbers(tasks))
        record["domain_count"] = len(domains)
        record["domains"][: len(domains)] = domains
        record["min_size"], record["max_size"] = given.size
        record["min_rooms"], record["max_rooms"] = given.rooms or (0, 0)
        record["min_locks"], record["max_locks"] = given.locks
        record["min_clutter"], record["max_clutter"] = given.clutter
        if COMPOSED in tasks:
            record["is_held_out"] = _held_out_shapes()

    def _task_numbers(self, tasks: Sequence[str]) -> set[TaskNumber]:
        """The tasks to draw from. The `task` split makes "and" from another task, such as "then"."""
        numbers = {TaskNumber.THEN if task == "and" else TaskNumber[task.upper()] for task in tasks}
        door_counts = self.training.layouts["door_count"]
        if len(door_counts) > 0 and not door_counts.any() and len(numbers) > 1:
            numbers.discard(TaskNumber.OPEN)  # Every attempt at it would fail.
        return numbers

    def has_goal(self, layout_id: str, mission: Mission, grid: Sequence[str]) -> bool:
        """Return whether a scenario's goal, in its layout, is one that the kernels would give this split."""
        goal_square = "".join(grid).upper().find("G")
        goal = sum(map(_number_of, clauses_of(mission))) if mission else goal_square
        return is_unseen(layout_id) or has_goal(self.parameters["goals"].item(), _hash_of(layout_id), goal)


def add_layout(table: LayoutTable, row: int, layout: Layout, drafts: Records) -> None:
    """Write a layout to a row of a table. `drafts` is DRAFT (1,) of scratch space."""
    survey(layout.grid, DOMAINS.index(layout.domain), _hash_of(layout.id), *table, row, drafts)


@lru_cache(maxsize=4)
def _training_table(parameters: LayoutParameters, seeds: tuple[int, ...]) -> LayoutTable:
    table = LayoutTable.blank(len(seeds), max(parameters.size))
    drafts = np.empty(1, DRAFT)
    for row, seed in enumerate(seeds):
        add_layout(table, row, training_layout(parameters, seed), drafts)
    return table


def _hash_of(layout_id: str) -> np.uint64:
    return np.uint64(int(layout_id, 16))


def _number_of(clause: Clause) -> int:
    side = SIDES_BY_NUMBER.index(clause.what.side)
    return clause_number(
        VerbNumber[clause.verb.upper()], side, _code_of(clause.what), _code_of(clause.beside)
    )


def _code_of(thing: Description | None) -> int:
    return code_of(thing.kind, thing.colour or "grey") if thing and thing.kind else NO_CODE


@cache
def _held_out_shapes() -> Array:
    """Return, for the number of each shape of long mission, whether the `task` split has that shape."""
    ball, described = Description("ball"), Description("ball", side="left")
    plain = [
        Clause("go", ball),
        Clause("pick", ball),
        Clause("open", Description("door")),
        Clause("put", ball, ball),
    ]
    with_sides = [Clause("go", described), Clause("pick", described), Clause("put", described, ball)]
    held_out_shapes = np.zeros(CLAUSE_FORMS**MAX_CLAUSES, np.bool_)
    for first_count, second_count in set().union(*CLAUSES_BY_STAGE.values()):
        for mission in product(
            product(plain + with_sides, repeat=first_count), product(plain, repeat=second_count)
        ):
            held_out_shapes[_shape_number(mission)] = is_held_out(shape_of(mission))
    return held_out_shapes


def _shape_number(mission: Mission) -> int:
    number = 0
    for stage, clauses in enumerate(mission, start=1):
        for clause in clauses:
            form = form_of(stage, VerbNumber[clause.verb.upper()], clause.what.side is not None)
            number = number * CLAUSE_FORMS + form
    return number
