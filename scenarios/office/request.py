"""Fills in a plan: draws each clause for an organisation, so that no clause disturbs another."""

from dataclasses import dataclass
from random import Random

from ..goals import Shape, shape
from .clauses import Clause, ClauseDrawer, Voice
from .content import WORDING
from .organisation import NoFitError, Organisation, require
from .own_content import Catalogue
from .plans import Plan, Step
from .puzzles.interviews import plant_interviews
from .puzzles.payments import plant_payments
from .puzzles.staffing import plant_staffing
from .words import filled
from .work import Work

_MAX_CLAUSE_TRIES = 80
_PUZZLES = {
    "match_payments": plant_payments,
    "share_out_work": plant_staffing,
    "move_interviews": plant_interviews,
}
_NUMBERED_ITEM = "({number}) {Clause}"


@dataclass
class Request:
    """All that the user asks of an organisation.

    Attributes:
        clauses: One for each of the plan's steps, and then one for any revision.
    """

    plan: Plan
    voice: Voice
    organisation: Organisation
    clauses: list[Clause]

    @property
    def stated(self) -> list[Clause]:
        """The clauses of the instruction."""
        return self.clauses[: len(self.plan.steps)]

    @property
    def standing(self) -> list[Clause]:
        """The clauses of the instruction that no revision withdraws."""
        return self.stated[:-1] if self.plan.revision and self.plan.is_ordered else self.stated

    @property
    def wanted(self) -> list[Clause]:
        """The clauses that are to be carried out, in the witness's order."""
        return self.standing + self.clauses[len(self.plan.steps) :]

    @property
    def shape(self) -> Shape:
        """The goal's composition."""
        shapes = [clause.shape for clause in self.stated]
        goal = shapes[0] if len(shapes) == 1 else shape("then" if self.plan.is_ordered else "and", *shapes)
        return shape("revise", goal, self.clauses[-1].shape) if self.plan.revision else goal

    @property
    def instruction(self) -> str:
        """What the user says first."""
        phrasing = self.voice.phrasing
        if len(self.stated) == 1:
            text = filled(phrasing.one, clause=self.stated[0].text)
        else:
            # Without numbers, a reader could not be sure where a clause of several sentences ends.
            has_long_clause = any(step.otherwise or step.form == "avoid" for step in self.plan.steps)
            item = _NUMBERED_ITEM if self.plan.is_ordered or has_long_clause else phrasing.item
            items = [
                filled(item, number=str(number), clause=clause.text)
                for number, clause in enumerate(self.stated, 1)
            ]
            text = filled(
                phrasing.then if self.plan.is_ordered else phrasing.any_order, items=" ".join(items)
            )
        return f"{text} {WORDING.answer_only}" if self.stated[-1].work.answer else text

    @property
    def revision(self) -> str:
        """What the user says when a record first changes, or ""."""
        if not self.plan.revision:
            return ""
        pattern = self.voice.phrasing.instead if self.plan.is_ordered else self.voice.phrasing.also
        return filled(pattern, number=str(len(self.stated)), clause=self.clauses[-1].text)

    def reword(self, clause: Clause, old: str, new: str) -> None:
        """Replace some words of one clause."""
        index = next(index for index, other in enumerate(self.clauses) if other.work is clause.work)
        self.clauses[index] = clause._replace(text=clause.text.replace(old, new))


class RequestDrawer:
    """Draws the clauses of a plan. It adds to copies of the organisation, and leaves the original alone."""

    def __init__(
        self, rng: Random, catalogue: Catalogue, organisation: Organisation, difficulty: int, voice: Voice
    ) -> None:
        self._rng = rng
        self._task_types = catalogue.task_types
        self._organisation = organisation
        self._difficulty = difficulty
        self._voice = voice

    def draw(self, plan: Plan) -> Request:
        """Return the request. Raises `NoFitError` if the organisation has no room for a clause."""
        steps = plan.all_steps
        clauses: dict[int, Clause] = {}
        # Whatever plants records goes first, so that every description is of the finished organisation.
        for index in sorted(range(len(steps)), key=lambda index: _planting_order(steps[index])):
            clauses[index] = self._draw_beside(steps[index], [clause.work for clause in clauses.values()])
        return Request(plan, self._voice, self._organisation, [clauses[index] for index in range(len(steps))])

    def _draw_beside(self, step: Step, others: list[Work]) -> Clause:
        for _ in range(_MAX_CLAUSE_TRIES):
            trial = self._organisation.copy()
            try:
                clause = self._draw_clause(trial, step)
                require(
                    not any(clause.work.disturbs(other) or other.disturbs(clause.work) for other in others)
                )
            except NoFitError:
                continue
            self._organisation = trial
            return clause
        raise NoFitError

    def _draw_clause(self, organisation: Organisation, step: Step) -> Clause:
        if step.task in _PUZZLES:
            work = Work()
            words = _PUZZLES[step.task](self._rng, organisation, work, self._difficulty)
            command = self._voice.saying(WORDING.puzzles[step.task]).format_map(words)
            return Clause(f"{command}.", shape("scarce", shape(step.task, "rule", "join")), work)

        def drawer() -> ClauseDrawer:
            return ClauseDrawer(self._rng, organisation, self._difficulty, self._voice)

        clause = drawer().command(step.task, self._task_types[step.task], step.form)
        if not step.otherwise:
            return clause
        return drawer().condition(
            clause, drawer().command(step.otherwise, self._task_types[step.otherwise], "named")
        )


def _planting_order(step: Step) -> int:
    if step.task in _PUZZLES:
        return 0
    return 1 if step.form == "rule" else 2
