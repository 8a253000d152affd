"""What the worlds' planning agents share: their switches, and what they learn in an episode."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from .agent import Step

Association = tuple[str, str]
"""Something sought and where it turned up, in words that fit any place: ("mug", "cabinet")."""


@dataclass(frozen=True)
class Lesson:
    """An assumption that proved wrong."""

    subject: str
    """The thing that it is about, by its name in this scenario: "microwave 1"."""
    text: str
    """Such as "microwave 1 does not heat"."""
    general: str
    """The same without this place's details: "a microwave may not heat"."""
    lasting: bool
    """Whether trying again did not help."""


class Reasoner:
    hand_built = True
    """Its author knew the world, and results say so."""
    sees_legal_actions = False

    def __init__(
        self,
        *,
        reflection: bool = True,
        lessons: Iterable[Lesson] = (),
        priors: Mapping[Association, float] | None = None,
    ) -> None:
        self.reflection = reflection
        """Without it the agent neither asks nor doubts its assumptions."""
        self.lessons = list(lessons)
        """From earlier tries at the same scenario, and then from this one."""
        self.priors = priors
        """How often each was met before. None stands for the built-in guesses, and {} for none at all."""
        self.findings: list[Association] = []
        """What this episode adds to those counts."""
        self._notes: dict[str, Any] = {}
        """For the step that it is about to take."""

    def _step(self, command: str) -> Step:
        notes, self._notes = self._notes, {}
        return Step(command, **notes)

    def _learn(self, lesson: Lesson | None) -> None:
        if lesson:
            self.lessons += [lesson] * (lesson not in self.lessons)
            self._notes["lesson"] = "; ".join(filter(None, [self._notes.get("lesson"), lesson.text]))

    def _ruled_out(self) -> set[str]:
        """The subjects of lasting faults."""
        return {lesson.subject for lesson in self.lessons if lesson.lasting and self.reflection}
