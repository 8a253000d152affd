"""Records traces from a loop that the user writes."""

import warnings
from time import perf_counter
from typing import Any, SupportsFloat

import gymnasium

from ..agents.agent import Step
from ..agents.recipe import AgentLabel
from ..core.errors import InputError, PathLike
from ..envs.env import Env
from .folder import TraceWriter, uninterrupted
from .session import Session
from .trace import Trace


class RecordTraces(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Writes each episode to a run's folder or, with none, keeps it in `traces`.

    Put it inside any wrapper that changes actions. `step` also takes an `afield.Step`, for its notes.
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

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Write the episode that is under way, if it has a step, and start the next."""
        self._finish()
        result = self.env.reset(seed=seed, options=options)
        # The trace is of a twin that takes the same actions, so it is sure to replay.
        self._session = Session(self._core.scenario, self._label, **self._arguments)
        if seed is not None:
            self._seed = seed
        self._returned = perf_counter()
        return result

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        """Take an action or a `Step`, and write the episode if that ends it."""
        seconds = perf_counter() - self._returned
        action, notes = (action.action, action.notes) if isinstance(action, Step) else (action, {})
        if self._has_diverged():
            self._finish(even_with_no_steps=True)
            warnings.warn(
                "a snapshot was restored, so this episode counts as truncated, and the rest is not recorded",
                stacklevel=2,
            )
        observation, reward, terminated, truncated, info = self.env.step(action)
        if self._session:
            self._session.step(action, notes, seconds)
        if self._has_diverged():
            self._session = None
            warnings.warn(
                "this episode is not recorded, since an inner wrapper changes actions",
                stacklevel=2,
            )
        elif terminated or truncated:
            self._finish()
        self._returned = perf_counter()
        return observation, reward, terminated, truncated, info

    def close(self) -> None:
        try:
            self._finish()
        finally:
            if writer := self._writer:
                self._writer = None
                writer.close()
            super().close()

    def _has_diverged(self) -> bool:
        """Whether the recorded actions alone do not lead to the environment's state."""
        return self._session is not None and self._session.env.snapshot() != self._core.snapshot()

    @uninterrupted()
    def _finish(self, even_with_no_steps: bool = False) -> None:
        session, self._session = self._session, None
        if session and (session.turns or even_with_no_steps):
            self.traces.append(session.trace(self._seed))
        while self._writer and self.traces:  # One that does not fit on the disk stays for the next time.
            self._writer.write(self.traces[0])
            del self.traces[0]
