"""The debugger as one HTML file with nothing to fetch. This module chooses what the file holds."""

import base64
import gzip
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from markupsafe import escape

from ...core.errors import InputError, path_of
from ...core.writing import checked_output_path
from ...evaluation.analysis.blame import Blame
from ...evaluation.reports.templates import save_text
from ...evaluation.traces.trace import Trace
from ...scenarios.ontology import category_of
from .entries import Entry, PairKeys, entry_of, run_names
from .page import page_html
from .pictures import all_pictures
from .records import Part, distances_part, steps_part

DEFAULT_DETAIL = 2000
"""By default, how many steps over all episodes get a picture and a distance to the goal."""
MAX_EPISODES = 10_000
MAX_BYTES = 40 * 2**20
"""Once the episodes' records take this many bytes, later episodes are listed without their steps."""
_TITLE_END = " · afield debugger</title>"
_MAX_TITLE_OFFSET = 2**16
"""A debugger's page is recognised by `_TITLE_END` within this many characters of its start."""


class ShownRun(NamedTuple):
    """A run to show: its episodes, each with its number, and its folder if it has one."""

    traces: Iterable[tuple[int, Trace]]
    path: Path | None = None


@dataclass(frozen=True, repr=False)
class DebuggerPage:
    """The debugger's page, which a notebook shows.

    Attributes:
        html: The whole page.
        causes: For each run, how many of the listed episodes had each cause.
    """

    html: str
    causes: list[Counter[str]]

    def _repr_html_(self) -> str:
        """Return HTML for a notebook. The iframe keeps the page's styles and keys out of the notebook."""
        return f'<iframe srcdoc="{escape(self.html)}" style="width: 100%; height: 820px; border: 0"></iframe>'


@dataclass
class _Episode:
    """An episode of one of the page's runs."""

    run: int
    trace: Trace
    entry: Entry
    record: str = ""
    """Its packed record, or "" if the page has no room for it."""


_Row = list[_Episode]
"""A line of the page's list: an episode, and its partner in the other run if it has one."""


def debugger_page(
    runs: Sequence[ShownRun],
    detail: int = DEFAULT_DETAIL,
    out: Path | None = None,
    *,
    is_excerpt: bool = False,
) -> DebuggerPage:
    """Make the page.

    Args:
        runs: One run, or two to show side by side.
        detail: How many steps, over all episodes, get pictures and distances.
        out: Where it will be saved. If the first run's report is in that folder, the page links to it.
        is_excerpt: Whether only some of the first run is given. Of the second, only their partners are shown.

    Raises:
        InputError: If two runs have no scenario in common.
    """
    notices = []
    episodes_by_run = []
    for index, run in enumerate(runs):
        traces = iter(run.traces)
        episodes_by_run.append(_episodes_of(index, islice(traces, MAX_EPISODES)))
        if next(traces, None):
            notices = [f"Only a run's first {MAX_EPISODES:,} episodes are listed; afield view has all."]
    if is_excerpt:
        wanted = {episode.entry["pair"] for episode in episodes_by_run[0]}
        episodes_by_run[-1] = [episode for episode in episodes_by_run[-1] if episode.entry["pair"] in wanted]
    rows = _rows_of(episodes_by_run)
    _add_causes_and_steps(rows)
    _add_detail(rows, detail)

    recorded = [episode for row in rows for episode in row if episode.record]
    entries = [[episode.entry for episode in episodes] for episodes in episodes_by_run]
    html = page_html(
        run_names([run.path for run in runs]),
        has_report=_is_beside_report(out, runs[0].path),
        entries=entries,
        records={(episode.run, episode.entry["number"]): episode.record for episode in recorded},
        notices=notices + _omission_notices(rows),
    )
    return DebuggerPage(html, [Counter(entry["cause"] for entry in listed) for listed in entries])


def save_page(page: DebuggerPage, path: Path) -> None:
    """Write the page. Raises `InputError` rather than replace any file but an earlier such page."""
    save_text(page.html, checked_output_path(path_of(path), "a debugger's page", _is_debugger_page))


def _is_debugger_page(path: Path) -> bool:
    with path.open(encoding="utf-8") as file:
        return _TITLE_END in file.read(_MAX_TITLE_OFFSET)


def _is_beside_report(out: Path | None, run: Path | None) -> bool:
    if out is None or run is None:
        return False
    return out.parent.resolve() == run.resolve() and (run / "report.html").is_file()


def _episodes_of(run: int, traces: Iterable[tuple[int, Trace]]) -> list[_Episode]:
    pair_keys = PairKeys()
    episodes = []
    for number, trace in traces:
        entry = entry_of(number, trace, cause=None) | {"pair": pair_keys.key_of(trace)}
        episodes.append(_Episode(run, trace, entry))
    return episodes


def _rows_of(episodes_by_run: list[list[_Episode]]) -> list[_Row]:
    rows: dict[str, _Row] = defaultdict(list)
    for episodes in episodes_by_run:
        for episode in episodes:
            rows[episode.entry["pair"]].append(episode)
    if not any(len(row) == len(episodes_by_run) for row in rows.values()):
        raise InputError("the two runs have no scenario in common; run both on the same scenarios")
    return list(rows.values())


def _add_causes_and_steps(rows: list[_Row]) -> None:
    """Give every episode its cause, and its steps while the page has room."""
    bytes_left = MAX_BYTES
    for row in rows:
        for episode in row:
            blame = Blame(episode.trace)
            episode.entry["cause"] = blame.cause
            if bytes_left > 0:
                episode.record = _packed(steps_part(episode.trace, blame))
        bytes_left -= sum(len(episode.record) for episode in row)


def _add_detail(rows: list[_Row], detail: int) -> None:
    """Give the most interesting rows pictures and distances, for at most `detail` steps in all."""
    is_only_row = len(rows) == 1 and detail > 0  # A single episode gets its pictures, however long it is.
    for row in _by_interest(rows):
        pictures = sum(len(episode.trace.steps) + 1 for episode in row)
        if pictures > detail and not is_only_row:
            continue
        detail -= pictures
        for episode in row:
            trace = episode.trace
            blame = Blame(trace)
            record = steps_part(trace, blame) | distances_part(trace, blame)
            episode.record = _packed(record | all_pictures(trace, blame.review.snapshots))
            episode.entry["detailed"] = True


def _packed(record: Part) -> str:
    """Return a record as gzipped JSON in base64. The page unpacks it when the episode is opened."""
    compressed = gzip.compress(json.dumps(record).encode(), compresslevel=6, mtime=0)
    return base64.b64encode(compressed).decode()


def _by_interest(rows: list[_Row]) -> list[_Row]:
    """Sort rows: those that one run won and the other lost, then failures, then wins.

    Within each of those three groups, the first episode of every cause comes before the second of any cause.
    After that, the task types take turns.
    """
    times_seen: Counter[tuple[str, ...]] = Counter()
    times_seen_in_task: Counter[tuple[Any, ...]] = Counter()
    ranked = []
    for row in rows:
        causes = tuple(episode.entry["cause"] for episode in row)
        category = category_of(row[0].trace.scenario)
        times_seen[causes] += 1
        times_seen_in_task[causes, category] += 1
        wins = [cause == "won" for cause in causes]
        runs_agree = all(wins) or not any(wins)
        is_repeat = times_seen[causes] > 1
        rank = (runs_agree, all(wins), is_repeat, times_seen_in_task[causes, category], times_seen[causes])
        ranked.append((rank, row))
    ranked.sort(key=lambda rank_and_row: rank_and_row[0])
    return [row for _, row in ranked]


def _omission_notices(rows: list[_Row]) -> list[str]:
    """Return sentences that tell the reader how many episodes lack pictures, and how many lack steps."""
    notices = []
    detailed = sum(1 for row in rows if row[0].entry.get("detailed"))
    if detailed < len(rows):
        notices.append(
            f"{detailed:,} of {len(rows):,} episodes (◉) have pictures and distances, failures "
            "of each kind first. The command afield view draws any of them."
        )
    without_steps = sum(1 for row in rows if not row[0].record)
    if without_steps:
        notices.append(f"The steps of {without_steps:,} episodes are left out, to keep the file small.")
    return notices
