"""The base of the wrappers that turn one decision of an agent into many steps: programs and skills."""

from collections.abc import Generator, Sequence
from typing import Any, NamedTuple

from ..core.errors import InputError
from ..envs.view_names import NUMBERED_VIEWS
from ..envs.views import text_of
from .agent import Step, Stop, merge_notes
from .awaiting import awaited

CONTINUES = "continues"
"""The note on a step that a program or skill took after its first. Every other step is a decision."""


class Percept(NamedTuple):
    """All that a program or a skill is told of a moment. Any player would see the same."""

    text: str
    refusal: str
    commands: Sequence[str]

    @classmethod
    def of(cls, observation: Any, info: dict[str, Any]) -> "Percept":
        """Take it from what an agent is shown."""
        return cls(text_of(observation) or "", info["refusal"], info.get("admissible_commands", ()))


class Report(NamedTuple):
    """What is told of a macro once it has ended."""

    info: dict[str, Any]
    """For the agent's next `info`."""
    notes: dict[str, Any]
    """For the trace."""


Macro = Generator[Step, Percept, Report]
"""Yields each step, and is sent what came of it."""


class MacroAgent:
    """Wraps an agent, and asks it again only when the macro that it chose has ended.

    A macro that gives no command costs one step all the same, so the step limit bounds the decisions too.
    A subclass writes `_macro_for`, and may add to the agent's info in `_info_for_inner`.
    """

    kind: str
    """What the macros are called: "program" or "skill"."""

    def __init__(self, inner: Any) -> None:
        view = getattr(inner, "view", "text")
        if view in NUMBERED_VIEWS:
            raise InputError(f"a {self.kind} gives commands in words, which the {view} view does not take")
        self.inner = inner
        self._running: Macro | None = None
        self._report = Report({}, {})
        self._unchanged_observation: Any = None
        """What the agent last saw, if its macro then gave no command."""

    def __getattr__(self, name: str) -> Any:
        """Take any other attribute, such as `view` or `privileged`, from the wrapped agent."""
        return getattr(self.inner, name)

    @property
    def lessons(self) -> Any:
        """The wrapped agent's lessons for another try."""
        return getattr(self.inner, "lessons", None)

    @lessons.setter
    def lessons(self, lessons: Any) -> None:
        self.inner.lessons = lessons

    def reset(self, observation: Any, info: dict[str, Any], seed: int) -> None:
        """Reset the wrapped agent."""
        awaited(self.inner.reset(observation, self._info_for_inner(observation, info), seed))

    def act(self, observation: Any, info: dict[str, Any]) -> Step:
        """Return the next step of the macro that is running, or else of the agent's next decision."""
        percept = Percept.of(observation, info)
        if self._running:
            step = self._advance(percept)
            if step:
                return Step(step.action, **step.notes, **{CONTINUES: self.kind})

        shown = observation if self._unchanged_observation is None else self._unchanged_observation
        self._unchanged_observation = None
        decision = self._decide(shown, info)
        self._running = self._macro_for(decision, percept._replace(text=text_of(shown) or ""))
        if not self._running:
            return decision
        step = self._advance(None)
        if step:
            return Step(step.action, **merge_notes(decision.notes, step.notes))
        self._unchanged_observation = shown
        notes = merge_notes(decision.notes, self._report.notes)
        self._report = Report({"refusal": ""} | self._report.info, {})
        return Step("", **notes)

    def finish(self, observation: Any, info: dict[str, Any]) -> dict[str, Any]:
        """Drop any macro that the episode's end cut short, and let the wrapped agent finish."""
        if self._running:
            self._running.close()
        if not hasattr(self.inner, "finish"):
            return {}
        notes = awaited(self.inner.finish(observation, self._info_for_inner(observation, info)))
        return notes if isinstance(notes, dict) else {}

    def _macro_for(self, decision: Step, percept: Percept) -> Macro | None:
        """Return the macro that a decision stands for, or None if it is a plain command."""
        raise NotImplementedError

    def _info_for_inner(self, observation: Any, info: dict[str, Any]) -> dict[str, Any]:
        return info

    def _decide(self, observation: Any, info: dict[str, Any]) -> Step:
        """Ask the wrapped agent, and tell it and the trace how the last macro ended."""
        report = self._report
        self._report = Report({}, {})
        try:
            choice = awaited(
                self.inner.act(observation, self._info_for_inner(observation, info) | report.info)
            )
        except Stop as stop:
            stop.notes = merge_notes(_as_previous(report.notes), stop.notes)
            raise
        step = choice if isinstance(choice, Step) else Step(choice)
        return Step(step.action, **merge_notes(_as_previous(report.notes), step.notes))

    def _advance(self, percept: Percept | None) -> Step | None:
        """Return the running macro's next step. If it has ended, keep its report and return None."""
        assert self._running
        try:
            return next(self._running) if percept is None else self._running.send(percept)
        except StopIteration as end:
            self._running = None
            self._report = end.value
            return None


def _as_previous(notes: dict[str, Any]) -> dict[str, Any]:
    """Rename the notes of a macro's end, which is known only after its last step has been recorded."""
    return {f"previous_{name}": note for name, note in notes.items()}


def unwrapped(agent: Any) -> Any:
    """Return the agent inside any wrappers for programs and skills."""
    while isinstance(agent, MacroAgent):
        agent = agent.inner
    return agent
