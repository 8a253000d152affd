"""The base class of the worlds' `planner` agents: their options, and what they learn in an episode."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from .agent import Step

Association = tuple[str, str]
"""Something sought and where it turned up, in words that fit any scenario: ("mug", "cabinet")."""


@dataclass(frozen=True)
class Lesson:
    """An assumption that proved wrong."""

    subject: str
    """The thing that the lesson is about, by its name in this scenario: "microwave 1"."""
    text: str
    """The lesson in words, such as "microwave 1 does not heat"."""
    general: str
    """The lesson without this scenario's details: "a microwave may not heat"."""
    lasting: bool
    """Whether the fault stayed when the agent tried again."""


class Reasoner:
    """A hand-built agent that can reflect, and take priors from a memory.

    A subclass writes `reset` and `act`. It puts notes for the trace in `_notes`, calls `_learn` when it is
    surprised, and returns each command through `_step`.
    """

    hand_built = True
    """The agent's author knew the world, and results are labelled to say so."""
    sees_legal_actions = False
    declared_parts: tuple[str, ...] = ("planning",)

    def __init__(
        self,
        *,
        reflection: bool = True,
        lessons: Iterable[Lesson] = (),
        priors: Mapping[Association, float] | None = None,
    ) -> None:
        self.reflection = reflection
        """If False, the agent asks no questions, and never revises an assumption."""
        self.lessons = list(lessons)
        """The lessons of earlier tries at the same scenario, followed by the lessons of this try."""
        self.priors = priors
        """How often each association was met before. None means the built-in guesses, and {} none at all."""
        self.findings: list[Association] = []
        """The associations met in this episode. A memory counts them to make later episodes' `priors`."""
        self._notes: dict[str, Any] = {}
        """The notes for the step that the agent is about to take."""

    def _step(self, command: str) -> Step:
        """Return a command as a `Step`, with the notes that have gathered since the last step."""
        step = Step(command, **self._notes)
        self._notes = {}
        return step

    def _learn(self, lesson: Lesson | None) -> None:
        """Keep a lesson, if there is one, and mention it in the next step's notes."""
        if lesson is None:
            return
        if lesson not in self.lessons:
            self.lessons.append(lesson)
        if self._notes.get("lesson"):
            self._notes["lesson"] += f"; {lesson.text}"
        else:
            self._notes["lesson"] = lesson.text

    def _ruled_out(self) -> set[str]:
        """Return the names of the things that, by the agent's lessons, never work."""
        if not self.reflection:
            return set()
        return {lesson.subject for lesson in self.lessons if lesson.lasting}
