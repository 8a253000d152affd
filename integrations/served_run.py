"""Records the episodes of a server's client or a person, so that each opened scenario counts exactly once."""

import json
import sys
from collections import Counter, deque
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from itertools import chain
from threading import RLock
from typing import Any, Self

from ..agents.factory import AgentLabel
from ..core.errors import InputError, PathLike, input_errors, read_text
from ..core.interrupts import uninterrupted
from ..core.json_files import MAX_JSON_BYTES, parse_json
from ..core.writing import written_whole
from ..envs.scenario import Scenario, as_scenario
from ..evaluation.running.session import Session
from ..evaluation.traces.configuration import CONFIGURATION, agree
from ..evaluation.traces.folder import read_traces
from ..evaluation.traces.trace import Trace, Turn
from ..evaluation.traces.writer import TraceWriter

_OPENED = ".opened"
"""A subfolder with a file for each scenario that was shown and has no trace yet.

If the process is killed, the next one reads these files and records their scenarios as not won.
"""


class ServedRun:
    """Keeps the traces of sessions that a client starts, plays and leaves as it likes.

    A client may have several sessions of one scenario. The scenario's first try is the first of those
    sessions in which a step is taken. That try ends, at the latest, when a step is taken in another of them,
    so nothing learned in a second session can help the first try. Later tries are written with a higher
    `trial`. A scenario that was opened and never played gets one trace with no steps.

    Any thread may call the methods. While the disk is full, traces wait in memory until there is room.

    Args:
        folder: A new folder, or one that the same command began.
        command: The name of the afield command, such as "serve".
        agent: Who plays.
        scenarios: All the scenarios that may be played, or None if any may be. They are read only as far as
            it takes to find those that the folder already holds.
        planned: How many scenarios may be played.
        max_steps: The step limit in place of each scenario's own.

    Raises:
        InputError: If the folder holds a run of another agent, step limit or choice of scenarios.
    """

    def __init__(
        self,
        folder: PathLike,
        command: str,
        agent: AgentLabel,
        *,
        scenarios: Iterable[Scenario] | None = None,
        planned: int | None = None,
        max_steps: int | None = None,
    ) -> None:
        self._agent = agent
        self._max_steps = max_steps
        self._lock = RLock()
        self._tries: Counter[str] = Counter()
        """How many traces each scenario has, by its id."""
        self._under_way: dict[str, list[Session]] = {}
        """The sessions that have begun and not ended, by their scenario's id."""
        self._unwritten: deque[Trace] = deque()
        """The traces that wait to be written, oldest first. They pile up only while the disk is full."""
        configuration: dict[str, Any] = {
            "command": command,
            "agent": agent.name,
            "sees_legal_actions": agent.sees_legal_actions,
            "max_steps": max_steps,
        }
        if scenarios is not None:
            rest = iter(scenarios)
            first = next(rest)
            scenarios = chain([first], rest)
            configuration |= {"first_scenario": first.id, "planned": planned}
        with ExitStack() as stack:
            self._writer = stack.enter_context(TraceWriter(folder, append=True))
            self._opened = self._writer.folder / _OPENED
            self._resume(configuration, scenarios)
            stack.pop_all()

    def has_counted(self, scenario: Scenario) -> bool:
        """Return whether the scenario's first try is over."""
        return scenario.id in self._tries

    def is_recording(self, session: Session) -> bool:
        """Return whether the session has begun and not ended."""
        with self._lock:
            return session in self._under_way.get(session.scenario.id, ())

    def begin(self, session: Session) -> None:
        """Count a session's scenario as opened. Call it before the agent is shown anything."""
        scenario = session.scenario
        with self._lock:
            self._under_way.setdefault(scenario.id, []).append(session)
            if not self.has_counted(scenario):
                # A full disk is ignored here. It is reported later, when the trace cannot be written.
                with suppress(InputError, OSError), written_whole(self._opened / scenario.id) as file:
                    json.dump(scenario.to_dict(self._writer.folder), file)

    def step(self, session: Session, action: Any) -> Turn:
        """Take an action in a session and return its turn. If that ends the session, write its trace."""
        with self._lock:
            turn = session.step(action)
            if not self.has_counted(session.scenario):  # This step ends a first try in another session.
                for other in self._under_way.get(session.scenario.id, ()):
                    if other is not session and other.turns:
                        self._record_try(other)
            if session.over:
                self.end(session)
            return turn

    def end(self, session: Session) -> None:
        """End a session and write its trace, unless it has ended already. An unfinished one is not won."""
        with self._lock:
            if not self.is_recording(session):
                return
            sessions = self._under_way[session.scenario.id]
            sessions.remove(session)
            if not sessions:
                del self._under_way[session.scenario.id]
            # A session with no steps is written only if its scenario has no trace and no other open session.
            is_only_record = not sessions and not self.has_counted(session.scenario)
            if session.turns or is_only_record:
                self._record_try(session)

    def close(self) -> None:
        """End every session that is under way.

        Raises:
            InputError: If the disk is still too full for some traces.
        """
        with self._lock, self._writer:
            for session in list(chain.from_iterable(self._under_way.values())):
                self.end(session)
            try:
                self._flush()
            except InputError as error:
                written = self._writer.count
                lost = len(self._unwritten)
                raise InputError(f"{error}. Traces written: {written}; lost: {lost}") from error
            with suppress(OSError):  # The subfolder exists only if a scenario was opened.
                self._opened.rmdir()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _resume(self, configuration: dict[str, Any], scenarios: Iterable[Scenario] | None) -> None:
        """Check that the folder's run matches this one, and take up where that run stopped.

        Each scenario that was still open when an earlier server was killed is recorded as not won.
        """
        folder = self._writer.folder
        left_open = self._left_open()
        is_configured = (folder / CONFIGURATION).exists() and bool(self._writer.count or left_open)
        if is_configured:
            agree(folder, configuration, is_new=False)
        self._count_stored()
        if scenarios is not None and not _are_among({*self._tries, *left_open}, scenarios):
            raise InputError(f"{folder}: this folder holds a run of other scenarios; choose another")
        if not is_configured:
            agree(folder, configuration, is_new=True)
        for scenario in left_open.values():
            if self.has_counted(scenario):
                self._remove_opened_file(scenario)
            else:
                self._record_try(Session(scenario, self._agent, max_steps=self._max_steps))

    def _left_open(self) -> dict[str, Scenario]:
        """Return, by id, the scenarios that an earlier server showed and wrote no trace of."""
        scenarios = {}
        for path in sorted(self._opened.glob("[!.]*")):  # A hidden file is one that was still being written.
            fields = parse_json(read_text(path, MAX_JSON_BYTES), path)
            scenario = as_scenario(fields, str(path), self._writer.folder)
            scenarios[scenario.id] = scenario
        return scenarios

    def _count_stored(self) -> None:
        """Count the folder's traces as tries, and check that they are of this agent and step limit."""
        folder = self._writer.folder
        if not self._writer.count:
            return
        for trace in read_traces(folder):
            if trace.agent.name != self._agent.name:
                raise InputError(f"{folder}: this folder holds a run of {trace.agent.name!r}; choose another")
            if trace.agent != self._agent or trace.env_arguments.max_steps != self._max_steps:
                raise InputError(f"{folder}: this folder holds a run with other options; choose another")
            self._tries[trace.scenario.id] += 1

    def _record_try(self, session: Session) -> None:
        """Count a session as its scenario's next try, and write its trace as soon as the disk allows."""
        is_first_to_wait = not self._unwritten
        self._tries[session.scenario.id] += 1
        self._unwritten.append(session.trace(trial=self._tries[session.scenario.id]))
        try:
            self._flush()
        except InputError as error:
            if is_first_to_wait:
                print(f"warning: {error}. Traces wait in memory: make room before stopping.", file=sys.stderr)

    @uninterrupted()  # Otherwise Ctrl-C could leave a trace both written and still in the queue.
    def _flush(self) -> None:
        while self._unwritten:
            self._writer.write(self._unwritten[0])
            self._remove_opened_file(self._unwritten.popleft().scenario)

    def _remove_opened_file(self, scenario: Scenario) -> None:
        with input_errors(self._opened):
            (self._opened / scenario.id).unlink(missing_ok=True)


def _are_among(ids: set[str], scenarios: Iterable[Scenario]) -> bool:
    """Whether every id belongs to one of the scenarios. Reading stops as soon as all the ids are found."""
    missing = set(ids)
    for scenario in scenarios:
        missing.discard(scenario.id)
        if not missing:
            return True
    return False
