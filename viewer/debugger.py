"""The debugger: one run, or two side by side, as an HTML page with nothing to fetch.

This module chooses what the page holds. debugger_data.py encodes each episode, and debugger.js shows it.
"""

import base64
import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

from markupsafe import Markup, escape

from ..core.data import packaged_text
from ..core.errors import InputError, path_of
from ..core.writing import checked_output_path
from ..evaluation.analysis.blame import Blame
from ..evaluation.reports.templates import save_text, template
from ..evaluation.traces.trace import Trace
from ..scenarios.ontology import category_of, split_of
from .debugger_data import episode_record, episode_summary

DEFAULT_DETAIL = 2000
"""By default, how many steps over all episodes get a picture and a distance to the goal."""
MAX_EPISODES = 10_000
MAX_BYTES = 40 * 2**20
"""Once the episodes' records take this many bytes, later episodes are listed without their steps."""
_TITLE_END = " · afield debugger</title>"
_MAX_TITLE_OFFSET = 2**16
"""A debugger's page is recognised by `_TITLE_END` within this many characters of its start."""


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
class _Row:
    """An entry in the page's list of episodes. Each of its lists has an item for each run."""

    number: int
    traces: list[Trace]
    summaries: list[dict[str, Any]] = field(default_factory=list)
    records: list[str] = field(default_factory=list)
    """Each episode's steps, as `episode_record` encodes them. Empty if the page has no room for them."""
    is_detailed: bool = False

    @property
    def causes(self) -> tuple[str, ...]:
        """Why the episode ended as it did, in each run."""
        return tuple(summary["cause"] for summary in self.summaries)


def debugger_page(
    traces: Iterable[tuple[int, Trace]], others: Iterable[Trace] | None = None, detail: int = DEFAULT_DETAIL
) -> DebuggerPage:
    """Make the page.

    Args:
        traces: Episodes, each with its number in its run.
        others: A second run, whose episodes are shown beside those of the same scenarios.
        detail: How many steps, over all episodes, get pictures and distances.
    """
    notices = []
    rows = [_Row(number, [trace]) for number, trace in islice(traces, MAX_EPISODES + 1)]
    if len(rows) > MAX_EPISODES:
        rows.pop()
        notices.append(f"Only the run's first {MAX_EPISODES:,} episodes are listed.")
    if others is not None:
        paired_rows = _pair_with(rows, others)
        unpaired = len(rows) - len(paired_rows)
        if unpaired:
            notices.append(
                f"{unpaired:,} episodes are left out, since the second run has none of their scenarios."
            )
        rows = paired_rows

    _add_summaries_and_steps(rows)
    _add_detail(rows, detail)
    notices += _omission_notices(rows)
    causes_by_run = zip(*(row.causes for row in rows), strict=True)
    return DebuggerPage(_html(rows, notices), [Counter(causes) for causes in causes_by_run])


def save_page(page: DebuggerPage, path: Path) -> None:
    """Write the page. Raises `InputError` rather than replace any file but an earlier such page."""
    save_text(page.html, checked_output_path(path_of(path), "a debugger's page", _is_debugger_page))


def _is_debugger_page(path: Path) -> bool:
    with path.open(encoding="utf-8") as file:
        return _TITLE_END in file.read(_MAX_TITLE_OFFSET)


def _pair_with(rows: list[_Row], others: Iterable[Trace]) -> list[_Row]:
    """Add to each row the second run's episode of the same scenario and trial. Return the paired rows."""
    waiting: dict[tuple[str, int], list[_Row]] = {}
    for row in reversed(rows):  # In reverse, so that `pop` takes the rows in the order of their run.
        trace = row.traces[0]
        waiting.setdefault((trace.scenario.id, trace.trial), []).append(row)
    for other in others:
        partners = waiting.get((other.scenario.id, other.trial))
        if partners:
            partners.pop().traces.append(other)
    paired = [row for row in rows if len(row.traces) == 2]
    if not paired:
        raise InputError("the two runs have no scenario in common; run both on the same scenarios")
    return paired


def _add_summaries_and_steps(rows: list[_Row]) -> None:
    """Give every row its summaries, and its steps while the page has room."""
    bytes_left = MAX_BYTES
    for row in rows:
        for trace in row.traces:
            blame = Blame(trace)
            row.summaries.append(episode_summary(trace, blame))
            if bytes_left > 0:
                row.records.append(episode_record(trace, blame, detailed=False))
        bytes_left -= sum(len(record) for record in row.records)


def _add_detail(rows: list[_Row], detail: int) -> None:
    """Give the most interesting rows pictures and distances, for at most `detail` steps in all."""
    is_only_row = len(rows) == 1 and detail > 0  # A single episode gets its pictures, however long it is.
    for row in _by_interest(rows):
        pictures = sum(len(trace.steps) + 1 for trace in row.traces)
        if pictures <= detail or is_only_row:
            detail -= pictures
            row.records = [episode_record(trace, Blame(trace), detailed=True) for trace in row.traces]
            row.is_detailed = True


def _by_interest(rows: list[_Row]) -> list[_Row]:
    """Sort rows: those that only one run won, then failures, then wins.

    Within each of those three groups, the first episode of every cause comes before the second of any cause.
    After that, the task types take turns.
    """
    times_seen: Counter[tuple[str, ...]] = Counter()
    times_seen_in_task: Counter[tuple[Any, ...]] = Counter()
    ranked = []
    for row in rows:
        causes = row.causes
        category = category_of(row.traces[0].scenario)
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
    detailed = sum(1 for row in rows if row.is_detailed)
    if detailed < len(rows):
        notices.append(
            f"{detailed:,} of {len(rows):,} episodes (◉) have pictures and distances, failures "
            "of each kind first. Render with a larger --detail for more, or with --episode for any one."
        )
    without_steps = sum(1 for row in rows if not row.records)
    if without_steps:
        notices.append(f"The steps of {without_steps:,} episodes are left out, to keep the file small.")
    return notices


def _first_different_step(traces: Sequence[Trace]) -> int | None:
    """Return the first step at which the runs' actions differ, or at which only one of them goes on."""
    actions_by_run = [[turn.action for turn in trace.steps] for trace in traces]
    for step, actions in enumerate(zip_longest(*actions_by_run)):
        if len(set(actions)) > 1:
            return step
    return None


def _list_entry(row: _Row) -> dict[str, Any]:
    """Return what debugger.js needs to list a row. "parting" is the first step at which the runs differ."""
    trace = row.traces[0]
    return {
        "number": row.number,
        "instruction": trace.scenario.instruction,
        "world": trace.scenario.world,
        "task": category_of(trace.scenario).task,
        "split": split_of(trace.scenario),
        "trial": trace.trial,
        "detailed": row.is_detailed,
        "parting": _first_different_step(row.traces),
        "runs": row.summaries,
    }


def _agent_title(trace: Trace) -> str:
    if trace.agent.privileged:
        return f"{trace.agent.name} (privileged)"
    return trace.agent.name


def _html(rows: list[_Row], notices: list[str]) -> str:
    script = packaged_text(__package__, "debugger.js")
    agents = [_agent_title(trace) for trace in rows[0].traces]
    return template(__package__, "debugger.html").render(
        run={"agents": agents, "episodes": [_list_entry(row) for row in rows]},
        rows=rows,
        notices=notices,
        style=Markup(packaged_text(__package__, "debugger.css")),
        script=Markup(script),
        # The page's content security policy lets only the script with this hash run.
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
