"""Steps an environment through one episode and keeps its trace, whoever chooses the actions."""

import json
import operator
from typing import Any, Literal

from ..agents.recipe import AgentLabel
from ..core.registry import lookup
from ..envs.env import Env
from ..envs.scenario import Scenario
from ..envs.world import STATUS
from .trace import EnvArguments, Trace, Turn


class Recorder:
    def __init__(self, scenario: Scenario, view: str = "text", max_steps: int | None = None) -> None:
        # An environment of this one scenario is also what replays the trace.
        self.env = Env(scenario.world, view=view, scenarios=[scenario], max_steps=max_steps)
        self.observation, self.info = self.env.reset()
        self.terminated = self.truncated = False
        self.turns: list[Turn] = []
        self._arguments = EnvArguments(view=view, max_steps=max_steps)
        self._first = _text(self.observation)
        self._seconds: list[float] = []

    @property
    def over(self) -> bool:
        return self.terminated or self.truncated

    def step(self, action: Any, notes: dict[str, Any] | None = None, seconds: float = 0) -> Turn:
        notes = as_json(notes)
        self.observation, reward, self.terminated, self.truncated, self.info = self.env.step(action)
        turn = Turn(
            action=str(action) if isinstance(action, str) else operator.index(action),
            observation=_text(self.observation),
            reward=reward,
            refusal=self.info["refusal"],
            notes=notes,
        )
        self.turns.append(turn)
        self._seconds.append(round(seconds, 6))
        return turn

    def trace(self, agent: AgentLabel, seed: int = 0, error: str = "", **more: Any) -> Trace:
        """The episode so far. One that is not over counts as truncated."""
        outcome: Literal["success", "failure", "truncated", "error"] = (
            "success" if self.info["success"] else "failure" if self.terminated else "truncated"
        )
        return Trace(
            version=1,
            env_id=lookup(self.env.scenario.world).env_id,
            env_arguments=self._arguments,
            agent=agent,
            seed=seed,
            outcome="error" if error else outcome,
            error=error,
            progress=self.info["progress"],
            scenario=self.env.scenario,
            observation=self._first,
            steps=tuple(self.turns),
            extra_moves=max(0, moves_made(self.env) - len(self.turns)),
            seconds=tuple(self._seconds),
            **more,
        )


def moves_made(env: Env) -> int:
    return int(dict(zip(STATUS.names or (), env.snapshot().status, strict=True))["steps"])


def as_json(notes: dict[str, Any] | None) -> dict[str, Any]:
    """Notes as they will be when they are read back."""
    if not notes:
        return {}
    return dict(json.loads(json.dumps(notes, default=_plain, skipkeys=True), parse_constant=str))


def _plain(value: Any) -> Any:
    """A number from numpy or torch stays a number."""
    return value.item() if getattr(value, "shape", None) == () else str(value)


def _text(observation: Any) -> str | None:
    return observation if isinstance(observation, str) else None
