"""The JSON API's environments, each under a name that cannot be guessed. Any thread may call it."""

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
from ..core.errors import InputError, did_you_mean, input_errors
from ..core.registry import Registration, every_world, lookup
from ..envs.env import Env
from ..envs.episode import Snapshot
from ..envs.scenario import Scenario, as_scenario
from ..envs.web.scenario import WebScenario
from ..evaluation.running.session import Session
from . import api_messages as messages
from .api_messages import Act, Create, InSession, Refusal, Reset, Restore, Start
from .served_run import ServedRun

Reply = dict[str, Any]
CLIENT = AgentLabel(name="api", privileged=False, sees_legal_actions=True)
_LONGEST_VALUE = 2000


class _Saved(NamedTuple):
    snapshot: Snapshot
    turn: Reply
    """The reply at which it was taken."""
    size: int
    """The bytes that both take."""


class RemoteEnv:
    """What the API calls a session: a client's environment, which plays one `Session` after another."""

    session: Session

    def __init__(self, source: Env, request: Create) -> None:
        self.source = source
        """It is only ever reset, to choose each episode's scenario."""
        self.view, self.max_steps, self.shows_progress = request.view, request.max_steps, request.progress
        self.name, self.lock, self.used = secrets.token_urlsafe(16), Lock(), monotonic()
        self.turn: Reply = {}
        self.saved: dict[int, _Saved] = {}
        self._snapshots_taken = 0

    def tell(self, reward: float) -> Reply:
        """Make the present moment the latest turn, and return it."""
        session = self.session
        observation, info = session.shown()
        info["scenario_id"] = session.info["scenario_id"]
        if self.shows_progress:
            info["progress"] = session.info["progress"]
        self.turn = {
            "session": self.name,
            "observation": _png(observation) if isinstance(observation, np.ndarray) else _plain(observation),
            "reward": reward,
            "terminated": session.terminated,
            "truncated": session.truncated,
            "info": _plain(info),
        }
        return self.turn

    def save(self) -> int:
        """Keep a snapshot, forget the oldest that are past the limits, and return the new one's number."""
        snapshot = self.session.env.snapshot()
        self._snapshots_taken += 1
        size = len(snapshot.state) + len(json.dumps(self.turn))
        self.saved[self._snapshots_taken] = _Saved(snapshot, self.turn, size)
        while len(self.saved) > 1 and self._is_past_limits():
            del self.saved[next(iter(self.saved))]
        return self._snapshots_taken

    def _is_past_limits(self) -> bool:
        size = sum(saved.size for saved in self.saved.values())
        return len(self.saved) > messages.MAX_SNAPSHOTS or size > messages.MAX_SNAPSHOT_BYTES


class ApiSessions:
    """The API's calls.

    Args:
        scenarios: The server's own, which requests name by number.
        withheld: Says whether a scenario is refused, because it would give away one that browsers play.
        expire: The seconds after which an unused environment is closed.
        run: Where every episode of one of the server's own scenarios is scored.
    """

    def __init__(
        self,
        scenarios: Sequence[Scenario],
        withheld: Callable[[Scenario], bool],
        expire: float,
        run: ServedRun | None = None,
    ) -> None:
        self._scenarios, self._withheld, self._expire, self._run = scenarios, withheld, expire, run
        self._scored = {scenario.id: scenario for scenario in scenarios} if run else {}
        self._open: OrderedDict[str, RemoteEnv] = OrderedDict()
        self._lock = Lock()

    def status(self) -> Reply:
        """What the server has."""
        with self._table() as table:
            worlds = [world.name for world in every_world() if world.generator]
            return {"worlds": worlds, "scenarios": len(self._scenarios), "sessions": len(table)}

    def create(self, request: Create) -> Reply:
        """Make an environment and start its first episode."""
        scenario = self._chosen(request)
        remote = RemoteEnv(_source(request, scenario), request)
        session = self._next_session(remote, request.seed, scenario)
        with self._table() as table:
            if len(table) >= messages.MAX_SESSIONS:
                raise Refusal(429, f"the server is at its limit of {messages.MAX_SESSIONS:,} sessions")
            self._begin(remote, session)
            table[remote.name], remote.used = remote, monotonic()
        return remote.tell(0.0)

    def reset(self, request: Reset) -> Reply:
        """Start another episode, and forget the last one's snapshots."""
        with self._using(request) as remote:
            session = self._next_session(remote, request.seed, self._chosen(request))
            self._end(remote)
            self._begin(remote, session)
            return remote.tell(0.0)

    def step(self, request: Act) -> Reply:
        """Act, with a string in the text and facts views and an integer in the others."""
        with self._using(request) as remote:
            session = remote.session
            if self._run and self._run.is_recording(session):
                turn = self._run.step(session, request.action)
            else:
                turn = session.step(request.action)
                session.forget_turns()
            return remote.tell(turn.reward)

    def snapshot(self, request: InSession) -> Reply:
        """Save this moment on the server. Past the limits, the session's oldest snapshot is forgotten."""
        with self._using(request) as remote:
            return {"session": remote.name, "snapshot": remote.save()}

    def restore(self, request: Restore) -> Reply:
        """Return to one of this episode's snapshots, and repeat the turn at which it was taken."""
        with self._using(request) as remote:
            if request.snapshot not in remote.saved:
                raise Refusal(404, "the session has no such snapshot: it keeps only its episode's newest")
            saved = remote.saved[request.snapshot]
            if remote.session.turns:  # To take steps back is no fair try, so the scored one ends here.
                self._end(remote)
            remote.session.restore(saved.snapshot)
            remote.turn = saved.turn
            return remote.turn

    def close(self, request: InSession) -> Reply:
        """Free a session."""
        with self._using(request) as remote, self._table() as table:
            table.pop(remote.name, None)
            self._end(remote)
            return {"session": remote.name}

    def _chosen(self, request: Start) -> Scenario | None:
        if isinstance(given := request.scenario, int):
            if given >= len(self._scenarios):
                raise Refusal(404, f"the server has {len(self._scenarios)} scenarios, numbered from 0")
            return self._scenarios[given]
        if given is not None:
            with input_errors("scenario.world"):
                _generated(given.get("world"))
            scenario = as_scenario(given)
            if isinstance(scenario, WebScenario) and _longest_page(scenario) > messages.MAX_PAGE_LENGTH:
                raise InputError(
                    f"scenario: a page could pass the limit of {messages.MAX_PAGE_LENGTH:,} characters"
                )
            return scenario
        return None

    def _next_session(self, remote: RemoteEnv, seed: int | None, chosen: Scenario | None) -> Session:
        remote.source.reset(seed=seed, options={"scenario": chosen})
        scenario = remote.source.scenario
        if self._withheld(scenario):
            raise Refusal(
                403, "this would give away a task that is served to browsers; use another seed, or --no-pages"
            )
        if scenario.id in self._scored:
            if remote.max_steps is not None or remote.shows_progress:
                raise Refusal(
                    403, "the server scores this scenario (--out), so leave out max_steps and progress"
                )
            scenario = self._scored[scenario.id]  # A client's copy may have other tags.
        return Session(scenario, CLIENT, remote.view, remote.max_steps)

    def _begin(self, remote: RemoteEnv, session: Session) -> None:
        remote.session = session
        remote.saved.clear()
        if self._run and session.scenario.id in self._scored:
            self._run.begin(session)

    def _end(self, remote: RemoteEnv) -> None:
        if self._run:
            self._run.end(remote.session)

    @contextmanager
    def _table(self) -> Iterator[OrderedDict[str, RemoteEnv]]:
        """The environments that have not expired, from the one that has waited longest."""
        with self._lock:
            while self._open and monotonic() - next(iter(self._open.values())).used > self._expire:
                _, expired = self._open.popitem(last=False)
                self._end(expired)
            yield self._open

    @contextmanager
    def _using(self, request: InSession) -> Iterator[RemoteEnv]:
        with self._table() as table:
            remote = table.get(request.session)
            if remote is None:
                raise Refusal(404, "there is no such session: it may have been closed, or have expired")
            table.move_to_end(remote.name)
            remote.used = monotonic()
        # To wait here would let one session's requests take up every thread.
        if not remote.lock.acquire(blocking=False):
            raise Refusal(409, "the session is busy with another request")
        try:
            yield remote
        finally:
            remote.lock.release()


def _source(request: Create, scenario: Scenario | None) -> Env:
    """The environment that a request describes: of its one scenario, or else of a generator."""
    if scenario is None:
        world = _generated(request.world)
        arguments = _affordable(world, request.parameters)
    elif request.parameters:
        raise InputError("parameters are for generated scenarios, and do not go with a given one")
    else:
        world = lookup(request.world or scenario.world)
        arguments = {"scenarios": [scenario]}
    return Env(world.name, view=request.view, split=request.split, max_steps=request.max_steps, **arguments)


def _generated(name: object) -> Registration:
    """The other worlds' arguments are paths, and their scenarios name assets and can be slow to load."""
    if name is None:
        raise InputError("name a world")
    if not (world := lookup(str(name))).generator:
        raise InputError(f"{world.name} scenarios must be the server's own: start it with --scenarios")
    return world


def _affordable(world: Registration, parameters: dict[str, Any]) -> dict[str, Any]:
    """Only the generator's own parameters pass, never another argument of an environment."""
    model = world.load("generator").parameters_type
    if unknown := sorted(parameters.keys() - model.model_fields.keys()):
        raise InputError(f"unknown parameter {unknown[0]!r}{did_you_mean(unknown[0], model.model_fields)}")
    if "content" in parameters:  # It names files, which a client must not make the server read.
        raise InputError("parameters: content must be the server's own: start it with --set content=FILE")
    with input_errors("parameters"):
        checked = model.model_validate(parameters)
    for name in parameters.keys() & messages.MAX_OF_PARAMETER.keys():
        if max(np.ravel(getattr(checked, name) or 0)) > (most := messages.MAX_OF_PARAMETER[name]):
            raise InputError(f"parameters: {name}: this server's limit is {most:,}")
    return parameters


def _longest_page(scenario: WebScenario) -> int:
    """A bound. A short site can repeat a long value in each placeholder of each row."""
    site = scenario.compiled
    return site.max_shown * max(
        len(line.element.label) + _LONGEST_VALUE * len(line.shows) for line in site.lines
    )


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _plain(part) for name, part in value.items()}
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


def _png(pixels: Any) -> str:
    Image.fromarray(pixels).save(file := io.BytesIO(), "PNG", compress_level=1)
    return base64.b64encode(file.getvalue()).decode()
