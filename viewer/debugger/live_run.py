"""A run's folder as the debugger's server sees it. Nothing is worked out until the page asks for it."""

import secrets
from collections.abc import Generator, Sequence
from contextlib import closing
from pathlib import Path
from threading import Lock
from time import monotonic
from typing import Any

from ...core.errors import InputError
from ...envs.episode import pack
from ...evaluation.analysis.blame import Blame
from ...evaluation.reports.report import report_of
from ...evaluation.traces.configuration import origin_of
from ...evaluation.traces.trace import Trace
from .entries import Entry, PairKeys, entry_of
from .episode_index import EpisodeIndex
from .records import PARTS, Part

_BATCH_SECONDS = 0.15
"""How long a request for many entries may work. An episode that is opened meanwhile waits this long."""
_MIN_BATCH = 50
_MAX_BATCH = 2000
_ONE_AT_A_TIME = Lock()
"""Requests come on several threads, but worlds and their experts keep caches that are not made for that."""


class LiveRun:
    """Answers the page's questions about one run, which may still be going on. Threads may share it.

    Args:
        path: A run's folder, or a file of traces.
        is_compared: Whether its entries need keys that pair them with another run's. Those are slow to find.

    Raises:
        InputError: If the path is not a run.
    """

    def __init__(self, path: Path, *, is_compared: bool) -> None:
        self.path = path
        self._is_compared = is_compared
        self._start_afresh()
        if len(self._index):
            self._index.trace(0)  # A file that is no run, or is of an unknown world, is refused at once.

    def entries_from(self, start: int) -> dict[str, Any]:
        """Return a batch of the list's entries, from the episode with this number on.

        Returns:
            The `entries`; the `total` of episodes so far; and an `edition`, which changes if the run is
            replaced. An entry whose line cannot be read has only its `number` and the `problem`.
        """
        with _ONE_AT_A_TIME:
            self._catch_up()
            deadline = monotonic() + _BATCH_SECONDS
            for number in range(len(self._entries), len(self._index)):
                if number >= start + _MIN_BATCH and monotonic() > deadline:
                    break
                self._entries.append(self._listed(number))
            entries = self._entries[start : start + _MAX_BATCH]
            return {"entries": entries, "total": len(self._index), "edition": self._edition}

    def diagnosed(self, numbers: Sequence[int]) -> list[Entry]:
        """Return the entries of as many of these episodes as there is time for, each with its cause."""
        entries = []
        with _ONE_AT_A_TIME:
            deadline = monotonic() + _BATCH_SECONDS
            for number in numbers:
                entries.append(self._diagnosed(number))
                if monotonic() > deadline:
                    break
        return entries

    def part(self, number: int, name: str) -> Part:
        """Return one of `PARTS` of an episode's record. Raises `InputError` if there is no such episode."""
        with _ONE_AT_A_TIME:
            return PARTS[name](*self._replayed(number))

    def report(self) -> str:
        """Return the page of the report on the episodes so far. Raises `InputError` if there are none."""
        with _ONE_AT_A_TIME:
            self._catch_up()
            index = self._index
            count = len(index)
        if not count:
            raise InputError("the run has no episodes yet")
        reported_count, page = self._last_report
        if reported_count != count:
            with closing(_taking_turns(index, count)) as traces:
                page = report_of(traces, origin_of(self.path)).html()
            self._last_report = count, page
        return page

    def _start_afresh(self) -> None:
        self._index = EpisodeIndex(self.path)
        self._edition = secrets.token_hex(8)
        self._pair_keys = PairKeys()
        self._entries: list[Entry] = []
        self._last_replayed: tuple[int, Trace, Blame] | None = None
        self._last_report = 0, ""

    def _catch_up(self) -> None:
        if self._index.is_stale():
            self._start_afresh()
        self._index.read_on()

    def _listed(self, number: int) -> Entry:
        """Return the next entry of the list. Only a win's cause is known without a replay."""
        try:
            trace = self._index.trace(number) if self._is_compared else self._index.outline(number)
        except InputError as error:
            return {"number": number, "problem": str(error)}
        entry = entry_of(number, trace, "won" if trace.success else None)
        if self._is_compared:
            entry["pair"] = self._pair_keys.key_of(trace)
        return entry

    def _diagnosed(self, number: int) -> Entry:
        try:
            trace, blame = self._replayed(number)
            cause = blame.cause
        except Exception as error:  # A user's world may raise anything, and the other episodes still count.
            return {"number": number, "problem": f"Episode {number}: {error}"}
        # A link may lead straight to an episode, before the list has come that far.
        if number >= len(self._entries):
            return entry_of(number, trace, cause)
        self._entries[number]["cause"] = cause
        return self._entries[number]

    def _replayed(self, number: int) -> tuple[Trace, Blame]:
        """Replay an episode. The last one is kept, since the page asks for its parts one by one."""
        if self._last_replayed is None or self._last_replayed[0] != number:
            pack.cache_clear()  # It would come to hold thousands of scenarios that are not wanted again.
            trace = self._index.trace(number)
            self._last_replayed = number, trace, Blame(trace)
        return self._last_replayed[1:]


def _taking_turns(index: EpisodeIndex, count: int) -> Generator[Trace, None, None]:
    """Yield a run's first traces. The caller has the lock while it uses one, and others get it in between."""
    for number in range(count):
        trace = index.trace(number)
        with _ONE_AT_A_TIME:
            pack.cache_clear()
            yield trace
