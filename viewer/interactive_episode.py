"""An episode that a person plays, with undo and hints. The window and the terminal both drive it."""

import re
from dataclasses import replace
from itertools import islice

from ..agents.agent import Advice
from ..agents.baselines import expert_advice
from ..agents.factory import AgentLabel
from ..core.checks import whole_number
from ..envs.episode import Episode, Snapshot
from ..envs.scenario import Scenario
from ..evaluation.running.session import Session
from ..evaluation.traces.trace import Trace, moments

PERSON = AgentLabel(name="person", privileged=True, sees_legal_actions=True)
"""The label on a person's traces. It is privileged, since a person has hints, undo and the true state."""


def mentions(command: str, words: str) -> bool:
    """Return whether a command holds these whole words: "shelf 1" is not in "shelf 10"."""
    pattern = re.escape(words)
    if words[:1].isalnum():
        pattern = rf"\b{pattern}"
    if words[-1:].isalnum():
        pattern = rf"{pattern}\b"
    return bool(re.search(pattern, command, re.IGNORECASE))


class InteractiveEpisode:
    """A session in the text view, and what a person can do besides give its commands.

    Attributes:
        remark: A hint, or why the last line did nothing. Otherwise "".
        suggestion: The command that the hint names, or "".
    """

    def __init__(self, scenario: Scenario, max_steps: int | None = None) -> None:
        self.scenario = scenario
        self.session = Session(scenario, PERSON, max_steps=max_steps)
        self.remark = ""
        self.suggestion = ""
        self._earlier: list[Snapshot] = []
        """The states before the session's first turn, for undo, if it resumes a trace of another view."""

    @classmethod
    def resumed(cls, trace: Trace, step: int) -> "InteractiveEpisode":
        """Return an episode that goes on after `step` of a trace's steps. Undo can take those back too."""
        whole_number("step", step, 0, len(trace.steps))
        resumed = cls(trace.scenario, trace.env_arguments.max_steps)
        if trace.env_arguments.view == "text":
            for turn in trace.steps[:step]:
                resumed.session.step(turn.action)
            return resumed
        for env in islice(moments(trace), step + 1):
            snapshot = env.unwrapped.snapshot()  # type: ignore[attr-defined]
            # Blank the last command and reply, so that the text view describes the state as it would at a
            # start.
            resumed._earlier.append(replace(snapshot, exchange=("", "", "")))
        resumed.session.restore(resumed._earlier.pop())
        return resumed

    @property
    def state(self) -> Episode:
        """A copy of the true state, to draw."""
        return Episode.restored(self.session.env.snapshot())

    @property
    def status(self) -> str:
        """A line on the steps used, or on how the episode ended."""
        session = self.session
        status = self.state.status[0]
        if not session.over:
            return f"{status['steps']} of {status['limit']} steps used."
        if session.info["success"]:
            ending = "Won"
        elif session.terminated:
            ending = "Lost"
        else:
            ending = "Out of steps"
        return f"{ending} after {status['steps']} steps, with {status['progress']:.0%} of the goal."

    def commands(self, mentioning: str = "") -> list[str]:
        """Return the admissible commands that hold these words."""
        if self.session.over:
            return []
        return [
            command for command in self.session.info["admissible_commands"] if mentions(command, mentioning)
        ]

    def enter(self, line: str) -> None:
        """Carry out a command of the world, or `undo` or `hint`."""
        self.remark = ""
        self.suggestion = ""
        word = line.strip().lower()
        if word == "undo":
            self._undo()
        elif self.session.over:
            self.remark = "The episode is over. You can still undo."
        elif word == "hint":
            self._hint(expert_advice(self.session.env))
        else:
            self.session.step(line)

    def _undo(self) -> None:
        if self.session.turns:
            self.session.undo()
        elif self._earlier:
            self.session.restore(self._earlier.pop())
        else:
            self.remark = "There is nothing to undo."

    def _hint(self, advice: Advice) -> None:
        if advice.commands:
            self.suggestion = advice.commands[0]
            how = "exactly" if advice.quality == "exact" else "at most"
            self.remark = f"Hint: {self.suggestion} (steps to the goal: {how} {advice.distance})"
        elif advice.quality == "dead":
            self.remark = "The goal is out of reach. Undo."
        else:
            self.remark = "No way is known."
