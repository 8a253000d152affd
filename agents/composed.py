"""One agent from its parts: a filter before the reasoner, and a memory beside it."""

from collections.abc import Callable
from typing import Any

from ..core.errors import InputError
from .agent import Outage, Step, Stop, merge_notes
from .config import AgentConfig
from .memory.recall import recall_for_episode
from .memory.store import Memory
from .perception import SHOW_ALL, filter_page
from .reasoner import Lesson
from .wording import ELEMENT_COMMAND, without_numbers

PARTS = ("perception", "memory", "reasoner", "reflection")


class ComposedAgent:
    """Of its scenario it is told the world and the instruction, which any player knows."""

    def __init__(self, config: AgentConfig, reasoner: Any, world: str, instruction: str) -> None:
        self._config, self.reasoner, self._world, self._instruction = config, reasoner, world, instruction
        self._notes: dict[str, Any] = {}
        if isinstance(getattr(reasoner, "reflection", None), bool):
            reasoner.reflection = config.reflects

    def __getattr__(self, name: str) -> Any:
        """Such as `view` and `privileged`."""
        return getattr(self.reasoner, name)

    @property
    def lessons(self) -> Any:
        return getattr(self.reasoner, "lessons", None) if self._config.reflects else None

    @lessons.setter
    def lessons(self, lessons: Any) -> None:
        self.reasoner.lessons = lessons

    def reset(self, observation: Any, info: dict[str, Any], seed: int) -> None:
        config, more = self._config, {"instruction": self._instruction, "recalled": list[str]()}
        if config.priors == "uniform":
            self.reasoner.priors = {}
        if config.memory:
            opening = observation if isinstance(observation, str) else ""
            try:
                found = recall_for_episode(Memory(config.memory, frozen=True), self._world, self._instruction, opening)
            except InputError as error:  # A locked or damaged file is no fault of the agent's play.
                raise Outage(str(error)) from error
            more["recalled"], self._notes = found.lines, {"place": found.place, "recalled": found.lines}
            if config.priors in (None, "learned"):
                self.reasoner.priors = found.priors
        observation, info = self._perceived(observation, info)
        self.reasoner.reset(observation, info | more, seed)

    def act(self, observation: Any, info: dict[str, Any]) -> Step:
        shown, told = self._perceived(observation, info)
        step = _step(self.reasoner.act, shown, told)
        notes, self._notes = self._notes | step.notes, {}
        if dropped := told.get("dropped"):
            notes["dropped"] = len(dropped)
            if isinstance(step.action, str) and step.action.strip().lower() == SHOW_ALL:
                try:
                    step = _step(self.reasoner.act, observation, info)
                except Stop as stop:  # The first call's tokens were spent all the same.
                    stop.notes = merge_notes(notes, stop.notes)
                    raise
                notes = merge_notes(notes | {"dropped": 0}, step.notes)
        ran = dropped is not None, "recalled" in notes, True, "lesson" in notes
        step.notes = {"parts": [part for part, did in zip(PARTS, ran, strict=True) if did]} | notes
        return step

    def finish(self, observation: Any, info: dict[str, Any]) -> dict[str, Any]:
        """What it has learned goes in the trace, from which the run files it if the memory is not frozen."""
        last = getattr(self.reasoner, "finish", lambda *_: None)(*self._perceived(observation, info))
        notes = dict(last) if isinstance(last, dict) else {}
        if self._config.memory:
            lessons = [self.lessons] if isinstance(self.lessons, str) else self.lessons or ()
            notes["learned"] = {
                "lessons": [
                    one.general if isinstance(one, Lesson) else without_numbers(str(one)) for one in lessons
                ],
                "priors": [(str(what), str(where)) for what, where in getattr(self.reasoner, "findings", ())],
            }
        return notes

    def _perceived(self, observation: Any, info: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
        if self._config.perception == "whole" or not isinstance(observation, str):
            return observation, info
        text, dropped, gone = filter_page(self._config.perception, observation, self._instruction)
        info = info | {"dropped": dropped}
        if commands := info.get("admissible_commands"):
            info["admissible_commands"] = [
                command for command in commands if not ((aimed := ELEMENT_COMMAND.match(command)) and aimed[2] in gone)
            ]
        return text, info


def _step(act: Callable[..., Any], observation: Any, info: dict[str, Any]) -> Step:
    choice = act(observation, info)
    return Step(choice.action, **choice.notes) if isinstance(choice, Step) else Step(choice)
