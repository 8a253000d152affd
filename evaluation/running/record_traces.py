"""Records traces from a loop that the user writes."""

import warnings
from time import perf_counter
from typing import Any, Self, SupportsFloat

import gymnasium
from gymnasium.envs.registration import EnvSpec

from ...agents.agent import Step
from ...agents.factory import AgentLabel
from ...core.errors import InputError, PathLike
from ...core.interrupts import uninterrupted
from ...envs.env import Env
from ...envs.scenario import Scenario
from ..traces.trace import Trace
from ..traces.writer import TraceWriter
from .session import Session


class RecordTraces(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Records each episode of an environment as a trace.

    A trace holds the actions that reach the world, after any other wrapper has changed them. `step` also
    takes an `afield.Step`, for its notes.

    Args:
        env: One of afield's environments, from `gymnasium.make`.
        out: A folder to write the traces to. Without one they are kept in `traces`.
        agent: The name that results give the agent.

    Raises:
        InputError: If the environment is not afield's, or the folder already holds a run.
    """

    def __init__(
        self, env: gymnasium.Env[Any, Any], *, out: PathLike | None = None, agent: str = "own"
    ) -> None:
        core = getattr(env, "unwrapped", None)
        if not (isinstance(core, Env) and core.spec):
            raise InputError(f"expected one of afield's environments from gymnasium.make, not {env!r:.60}")
        super().__init__(env)
        self.traces: list[Trace] = []
        self._core = core
        self._arguments = {
            name: core.spec.kwargs[name] for name in core.spec.kwargs.keys() & {"view", "max_steps"}
        }
        self._label = AgentLabel(name=agent, privileged=False, sees_legal_actions=True)
        self._writer = None if out is None else TraceWriter(out)
        self._session: Session | None = None
        self._seed, self._returned = 0, 0.0
        self._tap = _ActionTap.under(self, core)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Write the episode that is under way, if it has a step, and start the next."""
        self._finish()
        result = self.env.reset(seed=seed, options=options)
        if seed is not None:
            self._seed = seed
        self._follow({}, seconds=0)
        return result

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        """Take an action or a `Step`, and write the episode if that ends it."""
        seconds = perf_counter() - self._returned
        step = action if isinstance(action, Step) else Step(action)
        if self._session and self._session.env.snapshot() != self._core.snapshot():
            self._finish(even_with_no_steps=True)
            warnings.warn(
                "a snapshot was restored, so this episode counts as truncated, and the rest is not recorded",
                stacklevel=2,
            )
        observation, reward, terminated, truncated, info = self.env.step(step.action)
        self._follow(step.notes, seconds)
        if terminated or truncated:
            self._finish()
        return observation, reward, terminated, truncated, info

    def close(self) -> None:
        """Write the episode that is under way, and close the environment."""
        try:
            self._finish()
        finally:
            writer, self._writer = self._writer, None
            if writer:
                writer.close()
            super().close()

    def _follow(self, notes: dict[str, Any], seconds: float) -> None:
        """Repeat in a `Session` the resets and actions that have reached the world since the last call.

        The session makes the trace, so the trace is sure to replay.
        """
        for event in self._tap.take():
            if isinstance(event, Scenario):
                self._finish()
                self._session = Session(event, self._label, **self._arguments)
            elif self._session and not self._session.over:
                self._session.step(event, notes, seconds)
                notes, seconds = {}, 0
        self._returned = perf_counter()

    @uninterrupted()
    def _finish(self, even_with_no_steps: bool = False) -> None:
        """Make a trace of the episode under way, and write the waiting traces if there is a folder."""
        session, self._session = self._session, None
        if session and (session.turns or even_with_no_steps):
            self.traces.append(session.trace(self._seed))
        while self._writer and self.traces:  # A trace that cannot be written stays for the next call.
            self._writer.write(self.traces[0])
            del self.traces[0]


class _ActionTap(gymnasium.Wrapper[Any, Any, Any, Any]):
    """The innermost wrapper. It records each scenario that starts, and each action that reaches the world."""

    def __init__(self, core: Env) -> None:
        super().__init__(core)
        self._core = core
        self._events: list[Any] = []

    @property
    def spec(self) -> EnvSpec | None:  # type: ignore[override]
        """The core's spec, with no mention of the tap, so that the user's environment can be made again."""
        return self._core.spec

    @classmethod
    def under(cls, outer: gymnasium.Wrapper[Any, Any, Any, Any], core: Env) -> Self:
        """Insert a new tap between the `core` environment and the innermost of `outer`'s wrappers."""
        innermost = outer
        while isinstance(innermost.env, gymnasium.Wrapper):
            innermost = innermost.env
        tap = cls(core)
        innermost.env = tap
        return tap

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        result = self.env.reset(seed=seed, options=options)
        self._events.append(self._core.scenario)
        return result

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        result = self.env.step(action)
        self._events.append(action)
        return result

    def take(self) -> list[Any]:
        """Return the scenarios started and the actions taken since the last call, in order."""
        events, self._events = self._events, []
        return events
