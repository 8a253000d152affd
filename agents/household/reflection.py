"""Compares what an action did with what the domain predicts, and says which assumption was wrong."""

import re

from ...envs.household.scenario import word_of
from ...planners.task import Fact
from ..reasoner import Lesson
from .belief import Belief

TASK = "the task"
_DONE = re.compile(r"You (?:open|take|pick up|move|put|heat|cool|clean) ")
_DEEDS = {
    "open": "open",
    "heat": "heat",
    "cool": "cool",
    "clean": "clean",
    "take": "give things up",
    "put": "accept things",
}
_NAME = r"[a-z]+ \d+"


class Reflection:
    def __init__(self, belief: Belief, lessons: list[Lesson]) -> None:
        self._belief, self._lessons = belief, lessons
        self._doubted: set[tuple[str, str]] = set()
        for lesson in lessons:
            self._heed(lesson)

    def came_to_nothing(self, action: Fact, reply: str) -> bool:
        """Whether an action that was not refused, and should have changed something, did not."""
        return action[0] in _DEEDS and not _DONE.match(reply)

    def after_failure(self, action: Fact) -> Lesson | None:
        """One failure proves nothing, so the action is worth another try. A second is a lasting fault."""
        verb, place = action[0], action[-1]
        if (verb, place) not in self._doubted:
            self._doubted.add((verb, place))
            return None
        return self._learn(place, f"does not {_DEEDS[verb]}", f"may not {_DEEDS[verb]}")

    def after_success(self, action: Fact, overlooked: list[str]) -> Lesson | None:
        verb, place = action[0], action[-1]
        if overlooked:
            hidden = " and ".join(overlooked)
            return self._learn(
                place, f"shows {hidden} only when examined", "may hold more than a glance shows"
            )
        if (verb, place) not in self._doubted:
            return None
        self._doubted.remove((verb, place))
        deed = _DEEDS[verb]
        return self._learn(place, f"takes a second try to {deed}", f"may take a second try to {deed}", False)

    def after_refusal(self, action: Fact) -> Lesson | None:
        verb, *names = action
        if verb == "put":
            return self._learn(names[1], f"does not take {names[0]}", f"may not take {_a(names[0])}")
        if verb in ("heat", "cool", "clean"):
            return self._learn(names[1], f"does not {verb}", f"may not {verb}")
        if verb in ("take", "use", "slice"):
            return self._learn(names[0], f"is not something to {verb}", f"may not be something to {verb}")
        return None

    def after_misreading(self, reading: str) -> Lesson:
        return self._keep(
            Lesson(TASK, f"{TASK} is not: {reading}", "words may not mean the likeliest thing", True)
        )

    def was_misread_as(self, reading: str) -> bool:
        return any(lesson.text == f"{TASK} is not: {reading}" for lesson in self._lessons)

    def _learn(self, subject: str, fact: str, general: str, lasting: bool = True) -> Lesson:
        return self._keep(Lesson(subject, f"{subject} {fact}", f"{_a(subject)} {general}", lasting))

    def _keep(self, lesson: Lesson) -> Lesson:
        if lesson not in self._lessons:
            self._lessons.append(lesson)
        self._heed(lesson)
        return lesson

    def _heed(self, lesson: Lesson) -> None:
        """A lesson acts only through its text, so one from an earlier try works like one just learned."""
        belief, subject = self._belief, lesson.subject
        fact = lesson.text.removeprefix(f"{subject} ")
        if not lesson.lasting:
            return
        if fact.endswith("only when examined"):
            belief.hides.setdefault(subject, set()).update(map(word_of, re.findall(_NAME, fact)))
        elif refused := re.fullmatch(f"does not take ({_NAME})", fact):
            belief.failed.add((refused[1], subject))
        elif unsuited := re.fullmatch(r"is not something to (\w+)", fact):
            belief.failed.add((unsuited[1], subject))
        belief.failed.update((verb, subject) for verb, deed in _DEEDS.items() if fact == f"does not {deed}")


def _a(name: str) -> str:
    return f"{'an' if name.startswith(tuple('aeiou')) else 'a'} {word_of(name)}"
