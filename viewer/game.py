"""An episode that a person plays, with undo and hints. The window and the terminal both drive it."""

import re
from dataclasses import replace
from itertools import islice

from ..agents.agent import Advice
from ..agents.recipe import AgentLabel
from ..core.errors import InputError
from ..core.registry import lookup
from ..envs.episode import Episode, pack
from ..envs.scenario import Scenario
from ..envs.setup import whole_number
from ..envs.views import WordView
from ..evaluation.session import Session
from ..evaluation.trace import Trace, moments

_VIEW = WordView("text")


def names(command: str, words: str) -> bool:
    """Whether it holds these very words: "shelf 1" is not in "shelf 10"."""
    pattern = r"\b" * words[:1].isalnum() + re.escape(words) + r"\b" * words[-1:].isalnum()
    return bool(re.search(pattern, command, re.IGNORECASE))


class Game:
    def __init__(self, scenario: Scenario, max_steps: int | None = None) -> None:
        self.scenario, self._max_steps = scenario, max_steps
        self.episode = Episode(pack(scenario), max_steps)
        self.remark = ""
        """What the game itself has to say: a hint, or why it did nothing."""
        self.suggestion = ""
        self._past = [self.episode.snapshot()]
        self._actions: list[str | None] = []
        """None for an action of another view than text."""
        self._observe()

    @classmethod
    def resumed(cls, trace: Trace, step: int) -> "Game":
        """Undo goes back into the trace's own steps too."""
        whole_number("step", step, 0, len(trace.steps))
        game, in_text = cls(trace.scenario, trace.env_arguments.max_steps), trace.env_arguments.view == "text"
        for turn, env in zip(trace.steps[:step], islice(moments(trace), 1, None), strict=False):
            snapshot = env.unwrapped.snapshot()  # type: ignore[attr-defined]
            game._past.append(snapshot if in_text else replace(snapshot, exchange=("", "", "")))
            game._actions.append(str(turn.action) if in_text else None)
        game._return()
        return game

    @property
    def status(self) -> str:
        _, progress, steps, limit, _, ending = self.episode.status.item()
        if ending or steps >= limit:
            word = "Won" if self._info["success"] else "Lost" if ending else "Out of steps"
            return f"{word} after {steps} steps, with {progress:.0%} of the goal."
        return f"{steps} of {limit} steps used."

    @property
    def over(self) -> bool:
        _, _, steps, limit, _, ending = self.episode.status.item()
        return bool(ending or steps >= limit)

    def commands(self, naming: str = "") -> list[str]:
        found = [] if self.over else self._info["admissible_commands"]
        return [command for command in found if names(command, naming)]

    def say(self, line: str) -> None:
        """A command of the world, or `undo` or `hint`."""
        self.remark = self.suggestion = ""
        if (word := line.strip().lower()) == "undo":
            self._undo()
        elif self.over:
            self.remark = "The episode is over. You can still undo."
        elif word == "hint":
            self._hint()
        else:
            _VIEW.step(self.episode, line)
            self._past.append(self.episode.snapshot())
            self._actions.append(line)
            self._observe()

    def trace(self) -> Trace | None:
        """The steps that were not undone, if there are any. A person has hints and the true state."""
        if None in self._actions:
            raise InputError("an episode that began in another view than text cannot be recorded")
        label = AgentLabel(name="person", privileged=True, sees_legal_actions=True)
        session = Session(self.scenario, label, max_steps=self._max_steps)
        for action in self._actions:
            session.step(action)
        return session.trace() if self._actions else None

    def _undo(self) -> None:
        if not self._actions:
            self.remark = "There is nothing to undo."
            return
        del self._past[-1], self._actions[-1]
        self._return()

    def _hint(self) -> None:
        advice: Advice = lookup(self.scenario.world).load("expert")(self.scenario, self.episode.arrays)
        if advice.commands:
            self.suggestion = advice.commands[0]
            how = "exactly" if advice.quality == "exact" else "at most"
            self.remark = f"Hint: {self.suggestion} (steps to the goal: {how} {advice.distance})"
        else:
            self.remark = (
                "The goal is out of reach. Undo." if advice.quality == "dead" else "No way is known."
            )

    def _return(self) -> None:
        self.episode = Episode.restored(self._past[-1])
        self._observe()

    def _observe(self) -> None:
        self.observation, self._info = _VIEW.observe(self.episode)
