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
from typing import Any

import numpy as np
from PIL import Image

from ..core.errors import InputError, nearest, reading
from ..core.registry import WORLDS, Registration, lookup
from ..envs.env import Env
from ..envs.episode import Snapshot
from ..envs.scenario import Scenario, as_scenario
from ..envs.web.scenario import WebScenario
from . import messages
from .messages import Act, Create, InSession, Refusal, Reset, Restore, Start

Reply = dict[str, Any]
_LONGEST_VALUE = 2000


class Session:
    def __init__(self, env: Env, shows_progress: bool) -> None:
        self.name, self.env, self.lock, self.used = secrets.token_urlsafe(16), env, Lock(), monotonic()
        self.turn: Reply = {}
        self.saved: dict[int, tuple[Snapshot, Reply, int]] = {}
        """Each snapshot, with the turn at which it was taken and the bytes that both take."""
        self.taken = 0
        self._shows_progress = shows_progress

    def tell(self, observation: Any, reward: float, terminated: bool, truncated: bool, info: Reply) -> Reply:
        self.turn = {
            "session": self.name,
            "observation": _png(observation) if isinstance(observation, np.ndarray) else _plain(observation),
            "reward": reward,
            "terminated": terminated,
            "truncated": truncated,
            "info": {key: _plain(info[key]) for key in info if key != "progress" or self._shows_progress},
        }
        return self.turn


class Sessions:
    def __init__(
        self, scenarios: Sequence[Scenario], withheld: Callable[[Scenario], bool], expire: float
    ) -> None:
        self._scenarios, self._withheld, self._expire = scenarios, withheld, expire
        self._open, self._lock = OrderedDict[str, Session](), Lock()

    def status(self) -> Reply:
        with self._table() as table:
            worlds = [name for name, world in WORLDS.items() if world.generator]
            return {"worlds": worlds, "scenarios": len(self._scenarios), "sessions": len(table)}

    def create(self, request: Create) -> Reply:
        """Make an environment and start its first episode."""
        if scenario := self._chosen(request):
            world, arguments = lookup(request.world or scenario.world), dict[str, Any](scenarios=[scenario])
            if request.parameters:
                raise InputError("parameters are for generated scenarios, and do not go with a given one")
        else:
            arguments = _affordable(world := _generated(request.world), request.parameters)
        env = Env(
            world.name, view=request.view, split=request.split, max_steps=request.max_steps, **arguments
        )
        turn = self._start(session := Session(env, request.progress), request.seed, scenario)
        with self._table() as table:
            if len(table) >= messages.MOST_SESSIONS:
                raise Refusal(429, f"the server is at its limit of {messages.MOST_SESSIONS:,} sessions")
            table[session.name], session.used = session, monotonic()
        return turn

    def reset(self, request: Reset) -> Reply:
        """Start another episode, and forget the last one's snapshots."""
        with self._using(request) as session:
            scenario, before = self._chosen(request), session.env.snapshot()
            try:
                return self._start(session, request.seed, scenario)
            except Refusal:
                session.env.restore(before)
                raise

    def step(self, request: Act) -> Reply:
        """Act, with a string in the text and facts views and an integer in the others."""
        with self._using(request) as session:
            return session.tell(*session.env.step(request.action))

    def snapshot(self, request: InSession) -> Reply:
        """Save this moment on the server. Past the limits, the session's oldest snapshot is forgotten."""
        with self._using(request) as session:
            saved, snapshot, session.taken = session.saved, session.env.snapshot(), session.taken + 1
            saved[session.taken] = snapshot, session.turn, len(snapshot.state) + len(json.dumps(session.turn))
            while len(saved) > messages.MOST_SNAPSHOTS or (
                len(saved) > 1 and sum(size for *_, size in saved.values()) > messages.MOST_SNAPSHOT_BYTES
            ):
                del saved[next(iter(saved))]
            return {"session": session.name, "snapshot": session.taken}

    def restore(self, request: Restore) -> Reply:
        """Return to one of this episode's snapshots, and repeat the turn at which it was taken."""
        with self._using(request) as session:
            if request.snapshot not in session.saved:
                raise Refusal(404, "the session has no such snapshot: it keeps only its episode's newest")
            snapshot, session.turn, _ = session.saved[request.snapshot]
            session.env.restore(snapshot)
            return session.turn

    def close(self, request: InSession) -> Reply:
        """Free a session."""
        with self._using(request) as session, self._table() as table:
            table.pop(session.name, None)
            return {"session": session.name}

    def _chosen(self, request: Start) -> Scenario | None:
        if isinstance(given := request.scenario, int):
            if given >= len(self._scenarios):
                raise Refusal(404, f"the server has {len(self._scenarios)} scenarios, numbered from 0")
            return self._scenarios[given]
        if given is not None:
            with reading("scenario.world"):
                _generated(given.get("world"))
            scenario = as_scenario(given)
            if isinstance(scenario, WebScenario) and _longest_page(scenario) > messages.MOST_PAGE_LENGTH:
                raise InputError(
                    f"scenario: a page could pass the limit of {messages.MOST_PAGE_LENGTH:,} characters"
                )
            return scenario
        return None

    def _start(self, session: Session, seed: int | None, scenario: Scenario | None) -> Reply:
        observation, info = session.env.reset(seed=seed, options={"scenario": scenario})
        if self._withheld(session.env.scenario):
            raise Refusal(
                403, "this would give away a task that is served to browsers; use another seed, or --no-pages"
            )
        session.saved.clear()
        return session.tell(observation, 0.0, False, False, info)

    @contextmanager
    def _table(self) -> Iterator[OrderedDict[str, Session]]:
        """The sessions that have not expired, from the one that has waited longest."""
        with self._lock:
            while self._open and monotonic() - next(iter(self._open.values())).used > self._expire:
                self._open.popitem(last=False)
            yield self._open

    @contextmanager
    def _using(self, request: InSession) -> Iterator[Session]:
        with self._table() as table:
            if (session := table.get(request.session)) is None:
                raise Refusal(404, "there is no such session: it may have been closed, or have expired")
            table.move_to_end(session.name)
            session.used = monotonic()
        # To wait here would let one session's requests take up every thread.
        if not session.lock.acquire(blocking=False):
            raise Refusal(409, "the session is busy with another request")
        try:
            yield session
        finally:
            session.lock.release()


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
        raise InputError(f"unknown parameter {unknown[0]!r}{nearest(unknown[0], model.model_fields)}")
    with reading("parameters"):
        checked = model.model_validate(parameters)
    for name in parameters.keys() & messages.MOST_OF_PARAMETER.keys():
        if max(np.ravel(getattr(checked, name) or 0)) > (most := messages.MOST_OF_PARAMETER[name]):
            raise InputError(f"parameters: {name}: this server's limit is {most:,}")
    return parameters


def _longest_page(scenario: WebScenario) -> int:
    """A bound. A short site can repeat a long value in each placeholder of each row."""
    site = scenario.compiled
    return site.most_shown * max(
        len(line.element.label) + _LONGEST_VALUE * len(line.shows) for line in site.lines
    )


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _plain(part) for name, part in value.items()}
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


def _png(pixels: Any) -> str:
    Image.fromarray(pixels).save(file := io.BytesIO(), "PNG", compress_level=1)
    return base64.b64encode(file.getvalue()).decode()
