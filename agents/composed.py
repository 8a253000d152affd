"""An agent that is put together from parts: a filter before the reasoner, and a memory beside it."""

from pathlib import Path
from typing import Any

from ..core.errors import InputError
from ..envs.views import text_of
from .agent import Outage, Step, Stop, merge_notes
from .awaiting import awaited
from .config import AgentConfig
from .memory.recall import Recalled, recall_for_episode
from .memory.store import Memory
from .perception import SHOW_ALL, filter_page
from .reasoner import Lesson
from .wording import element_id_in, without_numbers


class ComposedAgent:
    """Wraps a reasoner in the parts that `config` chooses. The reasoner is the agent that picks the actions.

    A composed agent is told only its scenario's world and instruction, which any player would know.
    """

    def __init__(self, config: AgentConfig, reasoner: Any, world: str, instruction: str) -> None:
        self.reasoner = reasoner
        self._config = config
        self._world = world
        self._instruction = instruction
        self._first_step_notes: dict[str, Any] = {}
        if isinstance(getattr(reasoner, "reflection", None), bool):
            reasoner.reflection = config.reflects

    def __getattr__(self, name: str) -> Any:
        """Take any other attribute, such as `view` or `privileged`, from the reasoner."""
        return getattr(self.reasoner, name)

    @property
    def lessons(self) -> Any:
        """The reasoner's lessons for another try. It is None if the agent does not reflect."""
        return getattr(self.reasoner, "lessons", None) if self._config.reflects else None

    @lessons.setter
    def lessons(self, lessons: Any) -> None:
        self.reasoner.lessons = lessons

    def reset(self, observation: Any, info: dict[str, Any], seed: int) -> None:
        """Consult the memory, and reset the reasoner with `instruction` and `recalled` added to its info."""
        config = self._config
        if config.priors == "uniform":
            self.reasoner.priors = {}
        recalled_lines: list[str] = []
        if config.memory:
            recalled = self._recall(config.memory, observation)
            recalled_lines = recalled.lines
            self._first_step_notes = {"place": recalled.place, "recalled": recalled.lines}
            if config.priors in (None, "learned"):
                self.reasoner.priors = recalled.priors
        observation, info = self._perceive(observation, info)
        info = info | {"instruction": self._instruction, "recalled": recalled_lines}
        awaited(self.reasoner.reset(observation, info, seed))

    def act(self, observation: Any, info: dict[str, Any]) -> Step:
        """Ask the reasoner about the filtered observation, and about the whole one if it says "show all"."""
        filtered_observation, filtered_info = self._perceive(observation, info)
        step = self._ask_reasoner(filtered_observation, filtered_info)
        notes = self._first_step_notes | step.notes
        self._first_step_notes = {}

        dropped = filtered_info.get("dropped")
        if dropped:
            notes["dropped"] = len(dropped)
            if isinstance(step.action, str) and step.action.strip().lower() == SHOW_ALL:
                try:
                    step = self._ask_reasoner(observation, info)
                except Stop as stop:  # The first call's tokens were spent all the same.
                    stop.notes = merge_notes(notes, stop.notes)
                    raise
                notes = merge_notes(notes | {"dropped": 0}, step.notes)

        step.notes = {"parts": _parts_that_ran(notes, was_filtered=dropped is not None)} | notes
        return step

    def finish(self, observation: Any, info: dict[str, Any]) -> dict[str, Any]:
        """Show the reasoner how the episode ended, and return the trace's last notes.

        If the agent has a memory, the note "learned" holds the reasoner's lessons and findings. The run
        stores those in the memory, unless the memory is frozen.
        """
        notes: dict[str, Any] = {}
        if hasattr(self.reasoner, "finish"):
            returned = awaited(self.reasoner.finish(*self._perceive(observation, info)))
            if isinstance(returned, dict):
                notes.update(returned)
        if self._config.memory:
            findings = getattr(self.reasoner, "findings", ())
            notes["learned"] = {
                "lessons": _general_lessons(self.lessons),
                "priors": [(str(what), str(where)) for what, where in findings],
            }
        return notes

    def _recall(self, path: Path, observation: Any) -> Recalled:
        """Return what the memory offers for this episode. Raises `Outage` if the file cannot be read."""
        opening = text_of(observation) or ""
        try:
            return recall_for_episode(Memory(path, frozen=True), self._world, self._instruction, opening)
        except InputError as error:  # A locked or damaged file is no fault of the agent's play.
            raise Outage(str(error)) from error

    def _perceive(self, observation: Any, info: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
        """Filter a page, and leave out the admissible commands whose elements are no longer on it."""
        text = text_of(observation)
        if self._config.perception == "whole" or text is None:
            return observation, info
        page = filter_page(self._config.perception, text, self._instruction)
        info = info | {"dropped": page.dropped_lines}
        commands = info.get("admissible_commands")
        if commands:
            info["admissible_commands"] = [
                command for command in commands if element_id_in(command) not in page.dropped_ids
            ]
        if isinstance(observation, dict):  # The multimodal view's screenshot stays whole.
            return observation | {"text": page.text}, info
        return page.text, info

    def _ask_reasoner(self, observation: Any, info: dict[str, Any]) -> Step:
        """Return the reasoner's choice as a new `Step`, so that a `Step` that it keeps is never changed."""
        choice = awaited(self.reasoner.act(observation, info))
        if isinstance(choice, Step):
            return Step(choice.action, **choice.notes)
        return Step(choice)


def _parts_that_ran(notes: dict[str, Any], was_filtered: bool) -> list[str]:
    """Return the names of the agent's parts that had a hand in a step, judging by the step's notes."""
    parts = []
    if was_filtered:
        parts.append("perception")
    if "recalled" in notes:
        parts.append("memory")
    parts.append("reasoner")
    if "lesson" in notes:
        parts.append("reflection")
    return parts


def _general_lessons(lessons: Any) -> list[str]:
    """Reword a reasoner's lessons to fit any scenario, so that "microwave 1" becomes "microwave".

    A user's own reasoner may have one string, or None, in place of a list of lessons.
    """
    if isinstance(lessons, str):
        lessons = [lessons]
    return [
        lesson.general if isinstance(lesson, Lesson) else without_numbers(str(lesson))
        for lesson in lessons or ()
    ]
