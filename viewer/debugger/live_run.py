"""A run's folder as the debugger's server sees it. Nothing is worked out until the page asks for it."""

import secrets
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from functools import lru_cache
from pathlib import Path
from threading import Lock
from time import monotonic
from typing import Any, NamedTuple

from ...core.checks import whole_number
from ...core.errors import InputError
from ...envs.episode import pack
from ...evaluation.analysis.blame import Blame
from ...evaluation.analysis.causes import diagnose
from ...evaluation.reports.report import report_of
from ...evaluation.traces.configuration import origin_of
from ...evaluation.traces.trace import Trace
from .entries import Entry, PairKeys, entry_of
from .episode_index import EpisodeIndex
from .pictures import pictures_at
from .records import Part, distances_part, steps_part

_BATCH_SECONDS = 0.15
"""How long one request may work at a long job. What the reader asks for meanwhile waits about this long."""
_MIN_BATCH = 50
_MAX_BATCH = 2000
_MAX_OPEN_EPISODES = 8
_ONE_AT_A_TIME = Lock()
"""Requests come on several threads, but worlds and their experts keep caches that are not made for that."""


class _OpenEpisode(NamedTuple):
    """An episode that a page has open. It is kept, since the page asks for it in many small parts."""

    trace: Trace
    blame: Blame
    unasked_steps: Iterator[int]
    """The steps that the expert has yet to be asked about."""


class LiveRun:
    """Answers the page's questions about one run, which may still be going on. Threads may share it.

    Args:
        path: A run's folder, or a file of traces.
        is_compared: Whether its entries need keys that pair them with another run's. Those are slow to find.

    Raises:
        InputError: If the path is not a run.
    """

    _last_report: tuple[int, str]
    """How many episodes the last report covered, and its page."""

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

    def steps(self, number: int) -> Part:
        """Return the first part of an episode's record. Raises `InputError` if there is no such episode."""
        with _ONE_AT_A_TIME:
            episode = self._opened(number)
            return steps_part(episode.trace, episode.blame)

    def pictures(self, number: int, moment: int) -> Part:
        """Return an episode's pictures after so many steps. Raises `InputError` if it has fewer."""
        with _ONE_AT_A_TIME:
            episode = self._opened(number)
            whole_number("moment", moment, 0, len(episode.trace.steps))
            return pictures_at(episode.trace, episode.blame.review.snapshots, moment)

    def distances(self, number: int) -> Part:
        """Ask the expert about more of an episode's steps. Return their distances, or {} if more are left."""
        with _ONE_AT_A_TIME:
            episode = self._opened(number)
            deadline = monotonic() + _BATCH_SECONDS
            for step in episode.unasked_steps:
                episode.blame.review.effect(step)  # The review keeps the expert's answers.
                if monotonic() > deadline:
                    return {}
            return distances_part(episode.trace, episode.blame)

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
        self._opened = lru_cache(_MAX_OPEN_EPISODES)(self._open)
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
            trace = self._index.trace(number)
            _forget_scenarios()
            cause = diagnose(trace).cause
        except Exception as error:  # A user's world may raise anything, and the other episodes still count.
            return {"number": number, "problem": f"Episode {number}: {error}"}
        # A link may lead straight to an episode, before the list has come that far.
        if number >= len(self._entries):
            return entry_of(number, trace, cause)
        self._entries[number]["cause"] = cause
        return self._entries[number]

    def _open(self, number: int) -> _OpenEpisode:
        trace = self._index.trace(number)
        _forget_scenarios()
        blame = Blame(trace)
        steps = [step for step, quick in enumerate(blame.quick_judgements) if quick.verdict != "doomed"]
        return _OpenEpisode(trace, blame, iter(steps))


def _forget_scenarios() -> None:
    """Empty the cache of packed scenarios, which would come to hold thousands that are not wanted again."""
    pack.cache_clear()


def _taking_turns(index: EpisodeIndex, count: int) -> Generator[Trace, None, None]:
    """Yield a run's first traces. The caller has the lock while it uses one, and others get it in between."""
    for number in range(count):
        trace = index.trace(number)
        with _ONE_AT_A_TIME:
            _forget_scenarios()
            yield trace
