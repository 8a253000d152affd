"""Draws the plan of a task at a difficulty: its task types and how they are joined, but no records."""

from collections.abc import Mapping, Sequence
from random import Random
from typing import NamedTuple

from ...core.rng import pick, shuffled
from ..goals import is_held_out, shape
from .clauses import Form
from .content import TaskType
from .documents import MIN_POLICY_FIELDS
from .own_content import Catalogue

PUZZLE_KINDS = {"match_payments": "", "share_out_work": "tasks", "move_interviews": "events"}
"""Each puzzle, and the kind of record that it takes over, which no other clause is then about."""
FIRST_COMPOSED = 3
FIRST_WITH_PUZZLES = 4


class Level(NamedTuple):
    """What a difficulty asks. The shares are probabilities."""

    clauses: tuple[int, ...]
    """How many clauses there can be, besides puzzles and a revision."""
    forms: tuple[Form, ...] = ("named",)
    puzzles: tuple[int, ...] = (0,)
    condition_share: float = 0
    order_share: float = 0
    revision_share: float = 0
    size: float = 1
    """How many records the organisation has, against the counts in records.toml."""
    sure_puzzle: str = ""
    """A puzzle that every task has."""


LEVELS = {
    1: Level((1,), size=0.6),
    2: Level((2, 2, 3)),
    3: Level((2, 3), ("described", "every"), (0,), 0.25, 0.25),
    4: Level((3,), ("described", "every", "avoid", "rule", "rule"), (0, 1), 0.25, 0.3, 0.35, 1.35),
    5: Level((2, 3), ("described", "avoid", "rule", "rule"), (2,), 0.2, 0.2, 0.3, 1.35, "match_payments"),
}


class Step(NamedTuple):
    """The plan of one clause, or of a puzzle."""

    task: str
    form: Form = "named"
    otherwise: str = ""
    """The task type of the other branch, if the clause has a condition."""


class Plan(NamedTuple):
    """The plan of a whole task."""

    main: str
    """The task type that it is tagged with."""
    steps: tuple[Step, ...]
    """In the instruction's order."""
    is_ordered: bool
    revision: Step | None
    """What the user adds midway or, in an ordered task, wants in place of the last step."""

    @property
    def all_steps(self) -> tuple[Step, ...]:
        """The steps, and then any revision."""
        return (*self.steps, self.revision) if self.revision else self.steps

    @property
    def tasks(self) -> list[str]:
        """Every task type in it, in alphabetical order."""
        return sorted(name for step in self.all_steps for name in (step.task, step.otherwise) if name)

    def is_held_out(self, task_types: Mapping[str, TaskType]) -> bool:
        """Whether it belongs to the `task` split: it has a held-out task type, or a held-out set of them."""
        if any(task_types[name].held_out for name in self.tasks if name not in PUZZLE_KINDS):
            return True
        return len(self.tasks) > 1 and is_held_out(shape("and", *self.tasks))


def tasks_at(difficulty: int, task_types: Mapping[str, TaskType]) -> list[str]:
    """Return the task types and puzzles that a difficulty can have."""
    names = [name for name, task in task_types.items() if difficulty >= FIRST_COMPOSED or not task.figure]
    return [*names, *PUZZLE_KINDS] if difficulty >= FIRST_WITH_PUZZLES else names


class PlanDrawer:
    """Draws plans of one difficulty from a catalogue's task types."""

    def __init__(self, rng: Random, difficulty: int, catalogue: Catalogue) -> None:
        self._rng = rng
        self._level = LEVELS[difficulty]
        self._is_composed = difficulty >= FIRST_COMPOSED
        self._catalogue = catalogue
        self._task_types = catalogue.task_types
        # Only the main task may be a question, since there is one last message.
        names = [name for name in tasks_at(difficulty, self._task_types) if name not in PUZZLE_KINDS]
        self._commands = [name for name in names if not self._task_types[name].is_question]
        self._unused: list[str] = []

    def draw(self, mains: Sequence[str]) -> Plan:
        """Draw a plan whose main task type is one of these."""
        rng, level = self._rng, self._level
        main, puzzles = self._draw_main_and_puzzles(mains)
        taken = {PUZZLE_KINDS[name] for name in puzzles}
        names = [name for name in self._commands if name != main and self._task_types[name].kind not in taken]
        self._unused = shuffled(rng, names)

        steps = [] if main in PUZZLE_KINDS else [self._draw_step(main)]
        if self._is_composed:
            steps.append(Step(self._take(needs_record=True)))  # An impossible task lacks such a record.
        count = pick(rng, level.clauses)
        while len(steps) < count or (self._is_composed and not any(map(self._is_hard, steps))):
            steps.append(self._draw_step(self._take(needs_record=self._is_composed)))
        steps = shuffled(rng, [*steps, *map(Step, puzzles)])

        # A question is answered by the last message, so it comes last, and has no place in an order.
        is_question = main not in PUZZLE_KINDS and self._task_types[main].is_question
        if is_question:
            steps.sort(key=lambda step: step.task == main)
        is_ordered = not is_question and rng.random() < level.order_share
        if rng.random() >= level.revision_share:
            return Plan(main, tuple(steps), is_ordered, None)
        may_withdraw_last = steps[-1].task not in (main, *puzzles)
        revision = self._draw_step(self._take(needs_record=True), ("described",), may_branch=False)
        return Plan(main, tuple(steps), is_ordered and may_withdraw_last, revision)

    def _draw_main_and_puzzles(self, mains: Sequence[str]) -> tuple[str, list[str]]:
        """A task with puzzles is tagged with one of them, unless `mains` has none."""
        count = pick(self._rng, self._level.puzzles)
        puzzles = shuffled(self._rng, PUZZLE_KINDS)
        puzzles.sort(key=lambda name: name != self._level.sure_puzzle)
        preferred = [name for name in mains if (name in PUZZLE_KINDS) == (count > 0)]
        main = pick(self._rng, preferred or mains)
        if main in PUZZLE_KINDS:
            return main, [main, *[name for name in puzzles if name != main][: max(0, count - 1)]]
        return main, [name for name in puzzles if PUZZLE_KINDS[name] != self._task_types[main].kind][:count]

    def _take(self, needs_record: bool) -> str:
        """Take a task type that the plan does not have yet."""
        name = next(
            name for name in self._unused if not needs_record or self._task_types[name].picks != "none"
        )
        self._unused.remove(name)
        return name

    def _draw_step(self, name: str, forms: Sequence[Form] = (), may_branch: bool = True) -> Step:
        task = self._task_types[name]
        may_branch = may_branch and not (task.is_question or task.figure)
        if may_branch and self._rng.random() < self._level.condition_share:
            return Step(name, otherwise=self._take(needs_record=True))
        fields = self._catalogue.describing_fields(task)
        if task.picks == "none" or not fields:
            return Step(name)
        form = pick(self._rng, forms or self._level.forms)
        if form != "named" and task.picks == "one":
            form = "described"
        if form == "described" and len(fields) == 1:  # One field seldom tells a record from all others.
            return Step(name, "named" if task.picks == "one" else "every")
        if form == "rule" and len(fields) < MIN_POLICY_FIELDS:
            return Step(name, "avoid")
        return Step(name, form)

    def _is_hard(self, step: Step) -> bool:
        return step.form != "named" or bool(step.otherwise or self._task_types[step.task].figure)
