"""One episode, however it is played: what its agent is shown, the actions taken, and its trace."""

import json
import operator
from functools import cached_property
from typing import Any, Literal

from ...agents.factory import AgentLabel
from ...core.errors import InputError
from ...core.registry import lookup
from ...envs.env import Env
from ...envs.episode import Episode, Snapshot
from ...envs.scenario import Scenario
from ...envs.views import View, make_view, text_of
from ...envs.world import world_named
from ..traces.trace import EnvArguments, Trace, Turn

_FOR_EVERY_AGENT = ("success", "refusal")
"""The keys of `info` that any agent is shown. `progress` is left out, as it can reveal hidden state."""
_LEGAL_ACTIONS = ("admissible_commands", "action_mask")


class Session:
    """One agent's episode of one scenario. Every way of playing uses a session, so the rules are shared.

    Give the agent what `shown` returns, pass its action to `step` until the episode is `over`, and
    keep the `trace`. The attributes `env` and `info` hold what is hidden, and are not for the agent.

    Args:
        scenario: What is played.
        agent: Who plays. It decides what `shown` gives, and the trace records it.
        view: The environment's view.
        max_steps: A step limit in place of the scenario's own.
    """

    def __init__(
        self, scenario: Scenario, agent: AgentLabel, view: str = "text", max_steps: int | None = None
    ) -> None:
        self.scenario, self.agent = scenario, agent
        self._view, self._max_steps = view, max_steps
        self.env = self._make_env()
        self.observation, self.info = self.env.reset()
        self.terminated = self.truncated = False
        self.turns: list[Turn] = []
        self._first_observation = text_of(self.observation)
        self._seconds: list[float] = []
        self._start = self._before_turns = self.env.snapshot()
        """Snapshots of the start, and of the moment before `turns`. A trace needs the two to be equal."""

    @property
    def over(self) -> bool:
        """Whether the episode has ended, or run out of steps."""
        return self.terminated or self.truncated

    @property
    def reward(self) -> float:
        """The sum of the turns' rewards."""
        return sum((turn.reward for turn in self.turns), 0.0)

    def shown(self) -> tuple[Any, dict[str, Any]]:
        """Return the observation and the part of `info` that the agent may see.

        On a real benchmark, `info["refusal"]` holds no more than that benchmark's own reply.

        A privileged agent gets the whole refusal, and `info["env"]`. That environment is a copy, which each
        call sets to the episode's present state, so the agent cannot change the episode that is scored.
        """
        allowed = _FOR_EVERY_AGENT + _LEGAL_ACTIONS if self.agent.sees_legal_actions else _FOR_EVERY_AGENT
        info = {key: self.info[key] for key in allowed if key in self.info}
        if self.agent.privileged:
            self._agents_env.restore(self.env.snapshot())
            info["env"] = self._agents_env
        else:
            info["refusal"] = self.scenario.shown_refusal(info["refusal"])
        return self.observation, info

    def step(self, action: Any, notes: dict[str, Any] | None = None, seconds: float = 0) -> Turn:
        """Take an action, and return the turn that the trace will hold.

        Args:
            action: A string in the text and facts views, and an integer in the others.
            notes: What the agent says of the step.
            seconds: How long the agent took to choose it.

        Raises:
            InputError: If the action is not of the view's kind. No step is used.
        """
        notes = as_json(notes)
        self.observation, reward, self.terminated, self.truncated, self.info = self.env.step(action)
        turn = Turn(
            action=str(action) if isinstance(action, str) else operator.index(action),
            observation=text_of(self.observation),
            reward=reward,
            refusal=self.info["refusal"],
            notes=notes,
        )
        self.turns.append(turn)
        self._seconds.append(round(seconds, 6))
        return turn

    def undo(self) -> None:
        """Take back the last of `turns`."""
        kept = list(zip(self.turns, self._seconds, strict=True))[:-1]
        self.restore(self._before_turns)
        for turn, seconds in kept:
            self.step(turn.action, turn.notes, seconds)

    def restore(self, snapshot: Snapshot) -> None:
        """Go to a snapshot of this scenario, and forget the turns.

        After this, `trace` raises `InputError` unless the snapshot is of the scenario's start.
        """
        self.env.restore(snapshot)
        episode = Episode.restored(snapshot)
        self.observation, self.info = self._observer.observe(episode)
        self.terminated = bool(episode.status["ending"][0])
        self.truncated = bool(episode.status["steps"][0] >= episode.status["limit"][0])
        self.forget_turns()

    def forget_turns(self) -> None:
        """Free the memory that the turns take, in an episode whose trace is not wanted."""
        self._before_turns = self.env.snapshot()
        self.turns, self._seconds = [], []

    def trace(self, seed: int = 0, error: str = "", **fields: Any) -> Trace:
        """Return the episode so far. An episode that is not over counts as truncated.

        Args:
            seed: The agent's seed.
            error: What went wrong with the agent, if anything did. It makes the outcome "error".
            fields: Other fields of the `Trace`, such as `trial` and `notes`.

        Raises:
            InputError: If the turns do not lead from the scenario's start, as after `restore`.
        """
        if self._before_turns != self._start:
            raise InputError("an episode that went on from a snapshot or another view cannot be recorded")
        return Trace(
            version=1,
            env_id=lookup(self.scenario.world).env_id,
            env_arguments=EnvArguments(view=self._view, max_steps=self._max_steps),
            agent=self.agent,
            seed=seed,
            outcome="error" if error else self._outcome(),
            error=error,
            progress=self.info["progress"],
            scenario=self.scenario,
            observation=self._first_observation,
            steps=tuple(self.turns),
            extra_moves=max(0, self.env.moves_made - len(self.turns)),
            seconds=tuple(self._seconds),
            **fields,
        )

    def _outcome(self) -> Literal["success", "failure", "truncated"]:
        if self.info["success"]:
            return "success"
        return "failure" if self.terminated else "truncated"

    def _make_env(self) -> Env:
        """An environment of this one scenario, which is also what replays the trace."""
        return Env(self.scenario.world, view=self._view, scenarios=[self.scenario], max_steps=self._max_steps)

    @cached_property
    def _agents_env(self) -> Env:
        return self._make_env()

    @cached_property
    def _observer(self) -> View:
        return make_view(self._view, world_named(self.scenario.world), [self.scenario])


def as_json(notes: dict[str, Any] | None) -> dict[str, Any]:
    """Return an agent's notes as they will be after they are written as JSON and read back."""
    if not notes:
        return {}
    return dict(json.loads(json.dumps(notes, default=_plain, skipkeys=True), parse_constant=str))


def _plain(value: Any) -> Any:
    """Convert a value that JSON cannot hold: a numpy or torch scalar to a number, and any other to text."""
    return value.item() if getattr(value, "shape", None) == () else str(value)
