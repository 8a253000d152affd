"""A run's traces held in memory, and their summary."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from math import nan
from statistics import fmean
from typing import Any

from ...core.errors import PathLike
from ...scenarios.ontology import category_of
from ..analysis import metrics
from ..analysis.episode_table import EpisodeTable
from ..traces.configuration import Origin, origin_of
from ..traces.folder import read_traces
from ..traces.trace import Trace
from .report import FORMAT_VERSION, Report, extent_of, label_of, report_of


@dataclass(frozen=True, repr=False)
class Run:
    """The episodes that one agent played."""

    traces: list[Trace]
    """Later tries too, each after the one before it."""
    origin: Origin | None = field(default=None, compare=False)
    """What its folder's configuration says of it, if it was loaded."""

    @property
    def success_rate(self) -> float:
        """At the first try."""
        return fmean([trace.success for trace in self._first_tries()] or [nan])

    @property
    def mean_steps(self) -> float:
        """Over all first tries, won or not."""
        return fmean([len(trace.steps) for trace in self._first_tries()] or [nan])

    def by_task(self) -> dict[str, "Run"]:
        groups: dict[str, list[Trace]] = {}
        for trace in self.traces:
            groups.setdefault(category_of(trace.scenario).task, []).append(trace)
        return {task: Run(groups[task]) for task in sorted(groups)}

    def summary(self) -> dict[str, Any]:
        """What `afield run --json` prints."""
        return summary_of(self.traces, self.origin)

    def report(self) -> Report:
        """Every metric, by world, split and task type."""
        return report_of(self.traces, self.origin)

    def _first_tries(self) -> list[Trace]:
        return [trace for trace in self.traces if trace.trial == 1]

    def __repr__(self) -> str:
        count = len(self._first_tries())
        extent = extent_of(count, self.origin)
        size = (
            f"partial run of {count} of {extent['planned_episodes']}"
            if extent["partial"]
            else f"run of {count}"
        )
        return f"<{size} episodes: {self.success_rate:.1%} won, {self.mean_steps:.1f} steps>"


def summary_of(traces: Iterable[Trace], origin: Origin | None = None) -> dict[str, Any]:
    """A run's counts and rates, for the whole and for each task type."""
    with EpisodeTable() as episode_table:
        for trace in traces:
            episode_table.add(trace)
        summary = {"version": FORMAT_VERSION} | label_of(episode_table, 0) | metrics.counts(episode_table, {})
        summary |= extent_of(summary["episodes"], origin)
        summary["first_error"] = episode_table.first_errors.get(0)
        summary["tasks"] = {
            part["task"]: metrics.counts(episode_table, part) for part in episode_table.within({}, "task")
        }
        return summary


def load_run(path: PathLike) -> Run:
    """A run's folder, or its `episodes.jsonl`."""
    return Run(list(read_traces(path)), origin_of(path))
