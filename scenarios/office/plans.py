"""Draws the plan of a task at a difficulty: its task types and how they are joined, but no records."""

from collections.abc import Mapping, Sequence
from random import Random
from typing import NamedTuple

from ...core.rng import pick, shuffled
from ..goals import is_held_out, shape
from .clauses import Form
from .content import TaskType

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


LEVELS = {
    1: Level((1,)),
    2: Level((2, 2, 3)),
    3: Level((2, 3), ("described", "every"), (0,), 0.25, 0.25),
    4: Level((3,), ("described", "every", "avoid", "rule", "rule"), (0, 1), 0.25, 0.3, 0.35),
    5: Level((2, 3), ("described", "avoid", "rule", "rule"), (2,), 0.2, 0.2, 0.3),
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


def draw_plan(rng: Random, difficulty: int, task_types: Mapping[str, TaskType], mains: Sequence[str]) -> Plan:
    """Draw a plan from these task types, whose main one is among `mains`."""
    level = LEVELS[difficulty]
    puzzles = shuffled(rng, PUZZLE_KINDS)[: pick(rng, level.puzzles)]
    main = pick(rng, [name for name in puzzles if name in mains] or mains)
    if main in PUZZLE_KINDS and main not in puzzles:
        puzzles[:1] = [main]
    if main not in PUZZLE_KINDS and task_types[main].kind in [PUZZLE_KINDS[name] for name in puzzles]:
        free = [name for name, kind in PUZZLE_KINDS.items() if kind != task_types[main].kind]
        puzzles = shuffled(rng, free)[: len(puzzles)]

    taken = {PUZZLE_KINDS[name] for name in puzzles}
    names = [name for name in tasks_at(difficulty, task_types) if name in task_types and name != main]
    pool = _Pool(task_types, [name for name in shuffled(rng, names) if task_types[name].kind not in taken])
    steps = [] if main in PUZZLE_KINDS else [_draw_step(rng, level, main, pool)]
    if difficulty >= FIRST_COMPOSED:
        steps.append(Step(pool.take(needs_record=True)))  # Its record is missing if the task is impossible.
    count = pick(rng, level.clauses)
    is_composed = difficulty >= FIRST_COMPOSED
    while len(steps) < count or (is_composed and not any(_is_hard(step, task_types) for step in steps)):
        steps.append(_draw_step(rng, level, pool.take(needs_record=is_composed), pool))
    steps = shuffled(rng, [*steps, *map(Step, puzzles)])

    # A question is answered by the last message, so it comes last, and has no place in an order.
    questions = [step for step in steps if step.task in task_types and task_types[step.task].is_question]
    steps.sort(key=lambda step: step in questions)
    is_ordered = not questions and rng.random() < level.order_share
    revision = None
    if rng.random() < level.revision_share:
        revision = Step(pool.take(needs_record=True), "described")
        if steps[-1].task in (main, *puzzles):  # These are never withdrawn.
            is_ordered = False
    return Plan(main, tuple(steps), is_ordered, revision)


class _Pool:
    """The task types that a plan can still use."""

    def __init__(self, task_types: Mapping[str, TaskType], names: list[str]) -> None:
        self.task_types = task_types
        self._names = names

    def take(self, needs_record: bool) -> str:
        """Take one that is no question, since only a main task is, and that picks a record if that is needed."""
        for name in self._names:
            task = self.task_types[name]
            if not task.is_question and not (needs_record and task.picks == "none"):
                self._names.remove(name)
                return name
        raise AssertionError("the built-in task types are more than any plan needs")


def _draw_step(rng: Random, level: Level, name: str, pool: _Pool) -> Step:
    task = pool.task_types[name]
    if not (task.is_question or task.figure) and rng.random() < level.condition_share:
        return Step(name, otherwise=pool.take(needs_record=True))
    if task.picks == "none":
        return Step(name)
    form = pick(rng, level.forms)
    if task.picks == "one" and form != "named":
        form = "described"
    if form == "rule" and task.kind in ("emails", "files", "contacts"):
        form = "every"  # They have too few fields, and a policy is itself made of files and e-mails.
    return Step(name, form)


def _is_hard(step: Step, task_types: Mapping[str, TaskType]) -> bool:
    return step.form != "named" or bool(step.otherwise or task_types[step.task].figure)
