"""An OpenEnv environment for any world, and the application that serves it."""

from collections.abc import Iterator
from functools import partial
from itertools import count
from threading import Lock
from typing import Any

from pydantic import Field

from ..core.checks import MAX_SEED, whole_number
from ..core.errors import InputError, PathLike
from ..core.registry import lookup
from ..envs.env import Env
from ..evaluation.running.session import Session
from ..evaluation.traces.writer import TraceWriter
from .extras import needing
from .tool_replies import model_label

with needing("openenv"):
    from fastapi import FastAPI, Request
    from fastapi.responses import JSONResponse
    from openenv.core.env_server import Action, Environment, HTTPEnvServer, Observation, State
    from starlette.types import ASGIApp, Receive, Scope, Send
    from starlette.websockets import WebSocketClose

__all__ = ["create_app"]

_MAX_SESSIONS = 100_000
_NO_TELEMETRY: Any = {"tracing": False, "metrics": False, "logs": False, "auto_configure": False}


class AfieldAction(Action):
    """One step."""

    command: str = Field(description="The command, as the world words it.")


class AfieldObservation(Observation):
    """What the agent is shown."""

    text: str = Field(description="What the agent sees. The first text of an episode has the task.")
    admissible_commands: list[str] = Field(default=[], description="Empty if the server lists none.")
    refusal: str = Field(description="Why the last command did nothing, or empty.")
    success: bool = Field(description="Whether the episode is won.")
    truncated: bool = Field(description="Whether the episode has run out of steps.")


class AfieldState(State):
    """Which episode is under way. It holds nothing that is hidden from the agent."""

    scenario_id: str = ""


def create_app(
    world: str,
    *,
    commands: bool = True,
    out: PathLike | None = None,
    max_sessions: int = 1024,
    **arguments: Any,
) -> FastAPI:
    """Return an application that serves a world's text view to OpenEnv's clients. Run it with uvicorn.

    Args:
        world: The world's name, such as "household".
        commands: Whether observations list the admissible commands.
        out: A new folder, for the trace of each episode that is started.
        max_sessions: How many clients may be connected at once.
        **arguments: Any of `gym.make`'s but `view` and `curriculum`, such as `split` or `scenarios`.

    Raises:
        InputError: If an argument is unknown or invalid, or the folder already holds a run.
    """
    max_sessions = whole_number("max_sessions", max_sessions, 1, _MAX_SESSIONS)
    episodes = _Episodes(world, commands, out, arguments)
    app = FastAPI(
        title="afield",
        docs_url=None,
        redoc_url=None,
        exception_handlers={InputError: _bad_request},
        on_shutdown=[episodes.close],
        telemetry=_NO_TELEMETRY,
    )
    app.add_middleware(_NoBrowsers)
    server = HTTPEnvServer(
        partial(AfieldEnvironment, episodes),
        AfieldAction,
        AfieldObservation,
        max_concurrent_envs=max_sessions,
        env_name="afield",
        state_cls=AfieldState,
    )
    server.register_routes(app)
    return app


class _Episodes:
    """Starts the episodes of all a server's clients, and writes their traces. Any thread may call it."""

    def __init__(self, world: str, commands: bool, out: PathLike | None, arguments: dict[str, Any]) -> None:
        for name in arguments.keys() & {"view", "curriculum"}:
            raise InputError(f"clients choose episodes of the text view by seed, so `{name}` is no argument")
        self._env = Env(lookup(world).name, view="text", **arguments)
        self._agent = model_label("openenv", commands)
        self._max_steps = arguments.get("max_steps")
        self._seeds_in_turn: Iterator[int] = count()
        self._lock = Lock()
        self._writer = None if out is None else TraceWriter(out)

    def start(self, seed: int | None) -> Session:
        """Start the scenario of a seed. With None, the seeds are taken in turn from 0."""
        with self._lock:
            if seed is None:
                seed = next(self._seeds_in_turn)
            self._env.reset(seed=whole_number("seed", seed, 0, MAX_SEED))
            scenario = self._env.scenario
        return Session(scenario, self._agent, max_steps=self._max_steps)

    def record(self, session: Session) -> None:
        """Write an episode's trace, if there is a folder. One that is not over counts as not won."""
        if self._writer:
            with self._lock:
                self._writer.write(session.trace(seed=self._writer.count))

    def close(self) -> None:
        """Close the folder."""
        if self._writer:
            self._writer.close()


class AfieldEnvironment(Environment[AfieldAction, AfieldObservation, AfieldState]):
    """One client's episodes, one after another."""

    SUPPORTS_CONCURRENT_SESSIONS = True

    def __init__(self, episodes: _Episodes) -> None:
        super().__init__()
        self._episodes = episodes
        self._under_way: Session | None = None
        self._state = AfieldState()

    def reset(
        self, seed: int | None = None, episode_id: str | None = None, **unknown: Any
    ) -> AfieldObservation:
        """Start the scenario of a seed, and give up any episode that is under way."""
        if unknown:  # Ignoring one such as `split` would score the agent on other scenarios than it seems.
            raise InputError(f"reset takes only seed and episode_id, not {min(unknown)!r:.60}")
        session = self._episodes.start(seed)
        state = AfieldState(episode_id=episode_id, scenario_id=session.scenario.id)
        self.close()
        self._under_way, self._state = session, state
        return _observation(session, reward=None)

    def step(self, action: AfieldAction, timeout_s: float | None = None, **_: Any) -> AfieldObservation:
        """Give one command. One that is refused costs a step."""
        session = self._under_way
        if session is None:
            raise InputError("no episode is under way: reset first, on the same WebSocket connection")
        turn = session.step(action.command)
        self._state.step_count += 1
        if session.over:
            self.close()
        return _observation(session, turn.reward)

    @property
    def state(self) -> AfieldState:
        """The latest episode's scenario and step count."""
        return self._state

    def close(self) -> None:
        """End the episode that is under way. OpenEnv calls this when the client leaves."""
        session, self._under_way = self._under_way, None
        if session:
            self._episodes.record(session)


def _observation(session: Session, reward: float | None) -> AfieldObservation:
    text, info = session.shown()
    return AfieldObservation(text=text, truncated=session.truncated, done=session.over, reward=reward, **info)


async def _bad_request(request: Request, error: Exception) -> JSONResponse:
    return JSONResponse({"detail": str(error)}, 400)


class _NoBrowsers:
    """Refuses what a web page sends. Any page may open a WebSocket to loopback, and so spoil a run."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        respond = self._app
        if b"origin" in dict(scope.get("headers", ())):
            is_http = scope["type"] == "http"
            refusal = JSONResponse({"detail": "this server does not answer browsers"}, 403)
            respond = refusal if is_http else WebSocketClose()
        await respond(scope, receive, send)
