"""Compares runs: each one's success and cost, and its difference from the first."""

import os
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from ...core.errors import InputError, PathLike
from ..analysis import gaps, metrics
from ..analysis.episode_table import EpisodeFilter, EpisodeTable
from ..analysis.generalisability import Generalisability
from ..analysis.intervals import FEW_LAYOUTS_WARNING, MIN_LAYOUTS
from ..traces.configuration import Origin, origin_of
from ..traces.folder import read_traces
from ..traces.trace import Trace
from .results import Run
from .summary import FORMAT_VERSION, agent_fields, completeness_fields, sorted_by_split
from .tables import describe_partial

_BASELINE_RUN = 0
_UNSHARED_SCENARIOS = """
WITH played AS (SELECT run, scenario FROM {first} UNION SELECT run, scenario FROM {second}),
    unshared AS (SELECT scenario FROM played GROUP BY scenario HAVING COUNT(*) = 1)
SELECT COUNT(*) FROM unshared
"""


class _NamedRun(NamedTuple):
    """A run in memory or in a folder. A folder's traces are streamed."""

    name: str
    traces: Iterable[Trace]
    origin: Origin | None


def compare(*runs: PathLike | Run) -> dict[str, Any]:
    """Compare each run with the first.

    Args:
        *runs: Two or more, each a run's folder or a `Run`.

    Returns:
        What `afield compare --json` prints. `runs` has each one's metrics and its `difference` from the
        first, paired by scenario. `trained_against_tested` and `generalisability_cost` cover the runs that
        say what they were trained on. `warnings` is a list of sentences.

    Raises:
        InputError: If there are fewer than two runs, or one is empty or cannot be read.
    """
    if len(runs) < 2 or not all(isinstance(run, str | os.PathLike | Run) for run in runs):
        raise InputError("give two runs or more to compare: each a folder, or what afield.run returned")
    named_runs = [_open(number, run) for number, run in enumerate(runs)]
    with EpisodeTable() as table:
        for number, run in enumerate(named_runs):
            for trace in run.traces:
                table.add(trace, number)
        rows = [_run_figures(table, number, run) for number, run in enumerate(named_runs)]
        generalisability = Generalisability(table, [run.name for run in named_runs])
        return {
            "version": FORMAT_VERSION,
            "runs": rows,
            "trained_against_tested": generalisability.trained_against_tested(),
            "generalisability_cost": generalisability.costs(),
            "warnings": [*_warnings(table, rows), *generalisability.warnings],
        }


def _open(number: int, run: PathLike | Run) -> _NamedRun:
    if isinstance(run, Run):
        return _NamedRun(f"run {number + 1}", run.traces, run.origin)
    return _NamedRun(str(run), read_traces(run), origin_of(run))


def _run_figures(table: EpisodeTable, number: int, run: _NamedRun) -> dict[str, Any]:
    """Return one run's entry in a comparison: its metrics and its difference, overall and for each split."""
    whole_run = {"run": number}
    figures = {"run": run.name, **agent_fields(table, number), **metrics.all_metrics(table, whole_run)}
    figures |= completeness_fields(figures["episodes"], run.origin)
    figures["difference"] = _difference_from_baseline(table, whole_run)
    figures["splits"] = [
        {
            "world": split["world"],
            "split": split["split"],
            **metrics.basic_metrics(table, split),
            "difference": _difference_from_baseline(table, split),
        }
        for split in sorted_by_split(table.group_by(whole_run, "world", "split"))
    ]
    return figures


def _difference_from_baseline(table: EpisodeTable, episodes: EpisodeFilter) -> dict[str, Any] | None:
    """Return the success of these episodes less that of the same world and split in the first run."""
    if episodes["run"] == _BASELINE_RUN:
        return None
    return gaps.success_gap(table, episodes, episodes | {"run": _BASELINE_RUN}, paired_by="scenario")


def _warnings(table: EpisodeTable, rows: list[dict[str, Any]]) -> Iterator[str]:
    baseline_name = rows[_BASELINE_RUN]["run"]
    for number, row in enumerate(rows):
        if row["partial"]:
            yield f"{row['run']}: {describe_partial(row)}"
        if number != _BASELINE_RUN:
            unshared = table.query_value(
                _UNSHARED_SCENARIOS, first={"run": _BASELINE_RUN}, second={"run": number}
            )
            if unshared:
                yield f"{unshared} scenarios are in only one of {baseline_name} and {row['run']}."
        if row["layouts"] < MIN_LAYOUTS:
            yield f"{FEW_LAYOUTS_WARNING} {row['run']} has {row['layouts']}."
