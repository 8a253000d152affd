"""Compares what an action did with what the domain predicts, and says which assumption was wrong."""

import re

from ...envs.household.scenario import word_of
from ...planners.task import Fact
from ..reasoner import Lesson
from .belief import NAME, Belief

_TASK = "the task"


class Reflection:
    """Draws lessons from one episode. It applies them, and the lessons of earlier trials, to the belief."""

    def __init__(self, belief: Belief, lessons: list[Lesson]) -> None:
        self._belief = belief
        self._lessons = lessons
        self._failed_once: set[tuple[str, str]] = set()
        """The (verb, place) pairs that have failed, and have not worked since."""
        treatment_verbs = list(belief.table.by_verb)
        self._abilities = {"open": "open", "take": "give things up", "put": "accept things"}
        """For each verb that a fault can stop, a lesson's words for it: "drawer 1 does not accept things"."""
        self._abilities.update({verb: verb for verb in treatment_verbs})
        self._success = re.compile(rf"You (?:open|take|pick up|move|put|{'|'.join(treatment_verbs)}) ")
        for lesson in lessons:
            self._apply(lesson)

    def came_to_nothing(self, action: Fact, reply: str) -> bool:
        """Whether an action that was not refused, and should have changed something, did not."""
        return action[0] in self._abilities and not self._success.match(reply)

    def after_failure(self, action: Fact) -> Lesson | None:
        """Return None for a first failure, which is worth another try, and a lesson for a second failure."""
        verb, place = action[0], action[-1]
        if (verb, place) not in self._failed_once:
            self._failed_once.add((verb, place))
            return None
        ability = self._abilities[verb]
        return self._learn(place, f"does not {ability}", f"may not {ability}")

    def after_success(self, action: Fact, overlooked: list[str]) -> Lesson | None:
        """Return a lesson if the action showed overlooked items, or had failed the time before."""
        verb, place = action[0], action[-1]
        if overlooked:
            fact = f"shows {' and '.join(overlooked)} only when examined"
            return self._learn(place, fact, "may hold more than a glance shows")
        if (verb, place) not in self._failed_once:
            return None
        self._failed_once.remove((verb, place))
        second_try = f"a second try to {self._abilities[verb]}"
        return self._learn(place, f"takes {second_try}", f"may take {second_try}", lasting=False)

    def after_refusal(self, action: Fact) -> Lesson | None:
        """Return the lesson of a refusal, if it disproves an assumption about an item or a receptacle."""
        match action:
            case ("put", item, place):
                return self._learn(place, f"does not take {item}", f"may not take {_any_such(item)}")
            case (verb, _, place) if verb in self._belief.table.by_verb:
                return self._learn(place, f"does not {verb}", f"may not {verb}")
            case ("take" | "use" | "slice" as verb, item, *_):
                return self._learn(item, f"is not something to {verb}", f"may not be something to {verb}")
        return None

    def after_misreading(self, reading: str) -> Lesson:
        """Return the lesson that this reading of the instruction was carried out and did not win."""
        general = "words may not mean the likeliest thing"
        return self._keep(Lesson(_TASK, f"{_TASK} is not: {reading}", general, lasting=True))

    def was_misread_as(self, reading: str) -> bool:
        """Whether a lesson rules this reading out."""
        return any(lesson.text == f"{_TASK} is not: {reading}" for lesson in self._lessons)

    def _learn(self, subject: str, fact: str, general: str, lasting: bool = True) -> Lesson:
        """Keep and return a lesson: `fact` about the subject itself, and `general` about any of its kind."""
        return self._keep(Lesson(subject, f"{subject} {fact}", f"{_any_such(subject)} {general}", lasting))

    def _keep(self, lesson: Lesson) -> Lesson:
        if lesson not in self._lessons:
            self._lessons.append(lesson)
        self._apply(lesson)
        return lesson

    def _apply(self, lesson: Lesson) -> None:
        """Update the belief from a lasting lesson.

        The lesson's text is parsed, so that a lesson from an earlier trial works like one just learned.
        """
        if not lesson.lasting:
            return
        belief, subject = self._belief, lesson.subject
        fact = lesson.text.removeprefix(f"{subject} ")
        if fact.endswith("only when examined"):
            belief.hides.setdefault(subject, set()).update(map(word_of, re.findall(NAME, fact)))
        item_or_verb = re.fullmatch(rf"does not take ({NAME})|is not something to (\w+)", fact)
        if item_or_verb:
            belief.failed.add((item_or_verb[1] or item_or_verb[2], subject))
        for verb, ability in self._abilities.items():
            if fact == f"does not {ability}":
                belief.failed.add((verb, subject))


def _any_such(name: str) -> str:
    """Return "an oven" for "oven 1"."""
    article = "an" if name.startswith(("a", "e", "i", "o", "u")) else "a"
    return f"{article} {word_of(name)}"
