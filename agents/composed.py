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
from .parts import nested, nested_notes, parts_in, template_of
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
    def declared_parts(self) -> list[str]:
        """The agent's template: the parts that its settings give it, and those that its reasoner declares."""
        parts = []
        if self._config.perception != "whole":
            parts.append("perception")
        if self._config.memory:
            parts.append("memory")
        parts += nested("reasoner", template_of(self.reasoner))
        if getattr(self.reasoner, "reflection", None) is True:
            parts.append("reflection")
        return parts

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
            self._first_step_notes = {
                "parts": ["memory"],
                "place": recalled.place,
                "recalled": recalled.lines,
            }
            if config.priors in (None, "learned"):
                self.reasoner.priors = recalled.priors
        observation, info = self._perceive(observation, info)
        info = info | {"instruction": self._instruction, "recalled": recalled_lines}
        awaited(self.reasoner.reset(observation, info, seed))

    def act(self, observation: Any, info: dict[str, Any]) -> Step:
        """Ask the reasoner about the filtered observation, and about the whole one if it says "show all"."""
        filtered_observation, filtered_info = self._perceive(observation, info)
        dropped = filtered_info.get("dropped")
        notes = self._first_step_notes
        self._first_step_notes = {}
        if dropped is not None:
            notes = merge_notes({"parts": ["perception"]}, notes)

        step = self._ask_reasoner(filtered_observation, filtered_info, notes)
        if dropped:
            step.notes["dropped"] = len(dropped)
            if isinstance(step.action, str) and step.action.strip().lower() == SHOW_ALL:
                step = self._ask_reasoner(observation, info, step.notes | {"dropped": 0})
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
                notes.update(_as_reasoners_call(returned) if parts_in(returned) else returned)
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
            memory = Memory(path, frozen=True)
            return recall_for_episode(memory, self._world, self._instruction, opening, self._config.recall)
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

    def _ask_reasoner(self, observation: Any, info: dict[str, Any], notes_so_far: dict[str, Any]) -> Step:
        """Return the reasoner's choice as a new `Step`, whose notes follow the step's notes so far."""
        try:
            choice = awaited(self.reasoner.act(observation, info))
        except Stop as stop:  # What was spent on the step was spent all the same.
            stop.notes = merge_notes(notes_so_far, _as_reasoners_call(stop.notes))
            raise
        step = choice if isinstance(choice, Step) else Step(choice)
        return Step(step.action, **merge_notes(notes_so_far, _as_reasoners_call(step.notes)))


def _as_reasoners_call(notes: dict[str, Any]) -> dict[str, Any]:
    """Return a reasoner's notes as one call of the part "reasoner", with the parts that they imply."""
    outer = nested_notes("reasoner", notes)
    if "plan" in notes and "planning" not in parts_in(notes):
        outer["parts"].append("reasoner/planning")
    if "lesson" in notes:
        outer["parts"].append("reflection")
    return outer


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
