"""Carries out the JSON API's calls, and keeps each client's environment. Any thread may make a call."""

import base64
import io
import json
import secrets
from collections import OrderedDict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from threading import Lock
from time import monotonic
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from ..agents.factory import AgentLabel
from ..core.registry import every_world
from ..envs.env import Env
from ..envs.episode import Snapshot
from ..envs.scenario import Scenario
from ..evaluation.running.session import Session
from . import api_messages
from .api_checks import checked_env, checked_scenario
from .api_messages import Act, Create, HttpError, InSession, Reset, Restore, Start
from .served_run import ServedRun

Reply = dict[str, Any]
CLIENT = AgentLabel(name="api", privileged=False, sees_legal_actions=True)


class _SavedMoment(NamedTuple):
    """A snapshot, the reply at which it was taken, and the bytes that both take."""

    snapshot: Snapshot
    reply: Reply
    size: int


class RemoteEnv:
    """What the API calls a session: a client's environment, which plays one `Session` after another.

    Attributes:
        name: The id by which the client refers to this environment. It cannot be guessed.
        scenario_source: An environment that is only ever reset, to choose each episode's scenario.
        session: The present episode.
        last_used: When the client last made a request about this environment, by `time.monotonic`.
    """

    session: Session

    def __init__(self, scenario_source: Env, request: Create) -> None:
        self.name = secrets.token_urlsafe(16)
        self.scenario_source = scenario_source
        self.view = request.view
        self.max_steps = request.max_steps
        self.shows_progress = request.progress
        self.lock = Lock()
        self.last_used = monotonic()
        self._last_reply: Reply = {}
        self._saved: dict[int, _SavedMoment] = {}
        self._snapshots_taken = 0

    def begin(self, session: Session) -> None:
        """Go on to another episode, and forget the previous episode's snapshots."""
        self.session = session
        self._saved.clear()

    def reply(self, reward: float) -> Reply:
        """Return the present moment as an `api_messages.Turn`."""
        session = self.session
        observation, info = session.shown()
        info["scenario_id"] = session.info["scenario_id"]
        if self.shows_progress:
            info["progress"] = session.info["progress"]
        self._last_reply = {
            "session": self.name,
            "observation": _for_json(observation),
            "reward": reward,
            "terminated": session.terminated,
            "truncated": session.truncated,
            "info": _without_arrays(info),
        }
        return self._last_reply

    def save(self) -> int:
        """Keep a snapshot, forget the oldest that are past the limits, and return the new one's number."""
        snapshot = self.session.env.snapshot()
        self._snapshots_taken += 1
        size = len(snapshot.state) + len(json.dumps(self._last_reply))
        self._saved[self._snapshots_taken] = _SavedMoment(snapshot, self._last_reply, size)
        while len(self._saved) > 1 and self._is_past_limits():
            del self._saved[min(self._saved)]
        return self._snapshots_taken

    def has_snapshot(self, number: int) -> bool:
        """Return whether the snapshot with this number is still kept."""
        return number in self._saved

    def restore(self, number: int) -> Reply:
        """Go back to a snapshot, and return the reply at which it was taken."""
        saved = self._saved[number]
        self.session.restore(saved.snapshot)
        self._last_reply = saved.reply
        return saved.reply

    def _is_past_limits(self) -> bool:
        size = sum(saved.size for saved in self._saved.values())
        return len(self._saved) > api_messages.MAX_SNAPSHOTS or size > api_messages.MAX_SNAPSHOT_BYTES


class ApiSessions:
    """The API's calls. Their docstrings are their descriptions in the OpenAPI document.

    Args:
        scenarios: The server's own scenarios, which requests name by number.
        is_withheld: Says whether to refuse a scenario, because it would give away a task that browsers play.
        expire: The seconds after which an unused environment is closed.
        run: The run that records every episode of the server's own scenarios, if there is one.
    """

    def __init__(
        self,
        scenarios: Sequence[Scenario],
        is_withheld: Callable[[Scenario], bool],
        expire: float,
        run: ServedRun | None = None,
    ) -> None:
        self._scenarios = scenarios
        self._is_withheld = is_withheld
        self._expire = expire
        self._run = run
        self._scored = {scenario.id: scenario for scenario in scenarios} if run else {}
        """By id, the scenarios whose episodes the run records."""
        self._open: OrderedDict[str, RemoteEnv] = OrderedDict()
        """The open environments by name, with the least recently used first."""
        self._lock = Lock()

    def status(self) -> Reply:
        """What the server has."""
        worlds = [world.name for world in every_world() if world.generator]
        with self._open_envs() as envs:
            return {"worlds": worlds, "scenarios": len(self._scenarios), "sessions": len(envs)}

    def create(self, request: Create) -> Reply:
        """Make an environment and start its first episode."""
        scenario = self._requested_scenario(request)
        remote = RemoteEnv(checked_env(request, scenario), request)
        session = self._next_session(remote, request.seed, scenario)
        with self._open_envs() as envs:
            if len(envs) >= api_messages.MAX_SESSIONS:
                raise HttpError(429, f"the server is at its limit of {api_messages.MAX_SESSIONS:,} sessions")
            self._begin(remote, session)
            remote.last_used = monotonic()
            envs[remote.name] = remote
        return remote.reply(reward=0.0)

    def reset(self, request: Reset) -> Reply:
        """Start another episode, and forget the last one's snapshots."""
        with self._using(request) as remote:
            session = self._next_session(remote, request.seed, self._requested_scenario(request))
            self._end(remote)
            self._begin(remote, session)
            return remote.reply(reward=0.0)

    def step(self, request: Act) -> Reply:
        """Act, with a string in the text and facts views and an integer in the others."""
        with self._using(request) as remote:
            session = remote.session
            if self._run and self._run.is_recording(session):
                turn = self._run.step(session, request.action)
            else:
                turn = session.step(request.action)
                session.forget_turns()
            return remote.reply(turn.reward)

    def snapshot(self, request: InSession) -> Reply:
        """Save this moment on the server. Past the limits, the session's oldest snapshot is forgotten."""
        with self._using(request) as remote:
            return {"session": remote.name, "snapshot": remote.save()}

    def restore(self, request: Restore) -> Reply:
        """Return to one of this episode's snapshots, and repeat the turn at which it was taken."""
        with self._using(request) as remote:
            if not remote.has_snapshot(request.snapshot):
                raise HttpError(404, "the session has no such snapshot: it keeps only its episode's newest")
            # Taking steps back is not a fair try, so the recorded episode ends here.
            if remote.session.turns:
                self._end(remote)
            return remote.restore(request.snapshot)

    def close(self, request: InSession) -> Reply:
        """Free a session."""
        with self._using(request) as remote, self._open_envs() as envs:
            envs.pop(remote.name, None)
            self._end(remote)
            return {"session": remote.name}

    def _requested_scenario(self, request: Start) -> Scenario | None:
        """Return the scenario that a request numbers or holds, or None if one is to be generated."""
        if request.scenario is None:
            return None
        if not isinstance(request.scenario, int):
            return checked_scenario(request.scenario)
        if request.scenario >= len(self._scenarios):
            raise HttpError(404, f"the server has {len(self._scenarios)} scenarios, numbered from 0")
        return self._scenarios[request.scenario]

    def _next_session(self, remote: RemoteEnv, seed: int | None, requested: Scenario | None) -> Session:
        """Return a session of the requested scenario or, if none is requested, of the environment's next one.

        Raises `HttpError` if the scenario is withheld, or if it is scored and the client has set its own step
        limit or asked to see progress.
        """
        remote.scenario_source.reset(seed=seed, options={"scenario": requested})
        scenario = remote.scenario_source.scenario
        if self._is_withheld(scenario):
            raise HttpError(
                403, "this would give away a task that is served to browsers; use another seed, or --no-pages"
            )
        if scenario.id in self._scored:
            if remote.max_steps is not None or remote.shows_progress:
                raise HttpError(
                    403, "the server scores this scenario (--out), so leave out max_steps and progress"
                )
            scenario = self._scored[scenario.id]  # A client's copy may have other tags.
        return Session(scenario, CLIENT, remote.view, remote.max_steps)

    def _begin(self, remote: RemoteEnv, session: Session) -> None:
        remote.begin(session)
        if self._run and session.scenario.id in self._scored:
            self._run.begin(session)

    def _end(self, remote: RemoteEnv) -> None:
        if self._run:
            self._run.end(remote.session)

    @contextmanager
    def _open_envs(self) -> Iterator[OrderedDict[str, RemoteEnv]]:
        """Lock the open environments, close those that have expired, and give the rest."""
        with self._lock:
            while self._open:
                stalest = next(iter(self._open.values()))
                if monotonic() - stalest.last_used <= self._expire:
                    break
                del self._open[stalest.name]
                self._end(stalest)
            yield self._open

    @contextmanager
    def _using(self, request: InSession) -> Iterator[RemoteEnv]:
        """Lock the environment that a request names, and give it."""
        with self._open_envs() as envs:
            remote = envs.get(request.session)
            if remote is None:
                raise HttpError(404, "there is no such session: it may have been closed, or have expired")
            envs.move_to_end(remote.name)
            remote.last_used = monotonic()
        # Refuse rather than wait for the lock, or one session's requests could take up every thread.
        if not remote.lock.acquire(blocking=False):
            raise HttpError(409, "the session is busy with another request")
        try:
            yield remote
        finally:
            remote.lock.release()


def _for_json(observation: Any) -> Any:
    """Return an observation of any view as JSON can hold it."""
    if isinstance(observation, np.ndarray):
        return _base64_png(observation)
    if isinstance(observation, dict) and "screenshot" in observation:
        return observation | {"screenshot": _base64_png(observation["screenshot"])}
    return _without_arrays(observation)


def _without_arrays(value: Any) -> Any:
    """Return a value with NumPy's arrays and numbers turned into Python's, which JSON can hold."""
    if isinstance(value, dict):
        return {name: _without_arrays(part) for name, part in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    return value


def _base64_png(pixels: Any) -> str:
    png = io.BytesIO()
    Image.fromarray(pixels).save(png, "PNG", compress_level=1)
    return base64.b64encode(png.getvalue()).decode()
