"""Several runs side by side: success against cost, paired differences, and what being general costs."""

import os
from collections.abc import Iterator
from statistics import fmean
from typing import Any

from ...core.errors import InputError, PathLike
from ..analysis import metrics
from ..analysis.episode_table import EpisodeTable
from ..analysis.intervals import FEW_LAYOUTS, ROUGH
from ..traces.configuration import origin_of
from ..traces.folder import read_traces
from .report import FORMAT_VERSION, extent_of, in_order_of_splits, label_of
from .results import Run
from .tables import describe_partial

EVERYTHING = "all"
Task = tuple[str, str]
"""A world and a task type."""


def compare(*runs: PathLike | Run) -> dict[str, Any]:
    """Each run, a folder or a `Run`, against the first."""
    if len(runs) < 2 or not all(isinstance(run, str | os.PathLike | Run) for run in runs):
        raise InputError("give two runs or more to compare: each a folder, or what afield.run returned")
    names = [f"run {number}" if isinstance(run, Run) else str(run) for number, run in enumerate(runs, 1)]
    with EpisodeTable() as episode_table:
        for number, run in enumerate(runs):
            for trace in run.traces if isinstance(run, Run) else read_traces(run):
                episode_table.add(trace, number)
        rows: list[dict[str, Any]] = [
            {"run": name} | label_of(episode_table, number) | metrics.figures(episode_table, {"run": number})
            for number, name in enumerate(names)
        ]
        for number, (row, run) in enumerate(zip(rows, runs, strict=True)):
            row |= extent_of(row["episodes"], run.origin if isinstance(run, Run) else origin_of(run))
            row["difference"] = _difference(episode_table, number, {})
            row["splits"] = [
                {"world": part["world"], "split": part["split"]}
                | metrics.counts(episode_table, part)
                | {"difference": _difference(episode_table, number, part)}
                for part in in_order_of_splits(episode_table.within({"run": number}, "world", "split"))
            ]
        training = _Training(episode_table, names)
        return {
            "version": FORMAT_VERSION,
            "runs": rows,
            "trained_against_tested": training.table(),
            "generalisability_cost": list(training.costs()),
            "warnings": [*_warnings(episode_table, rows), *training.warnings],
        }


def _difference(episode_table: EpisodeTable, run: int, part: dict[str, Any]) -> dict[str, Any] | None:
    return metrics.gap(episode_table, part | {"run": run}, part | {"run": 0}, "scenario") if run else None


def _warnings(episode_table: EpisodeTable, rows: list[dict[str, Any]]) -> Iterator[str]:
    query = """SELECT COUNT(*) FROM (SELECT 1 FROM (SELECT run, scenario FROM {first} UNION
        SELECT run, scenario FROM {second}) GROUP BY scenario HAVING COUNT(*) = 1)"""
    for number, row in enumerate(rows):
        if row["partial"]:
            yield f"{row['run']}: {describe_partial(row)}"
        if number and (
            alone := episode_table.ask(query, first={"run": 0}, second={"run": number}).fetchone()[0]
        ):
            yield f"{alone} scenarios are in only one of {rows[0]['run']} and {row['run']}."
        if row["layouts"] < FEW_LAYOUTS:
            yield f"{ROUGH} {row['run']} has {row['layouts']}."


class _Training:
    """The runs that say what they were trained on, and how each did at each task."""

    def __init__(self, episode_table: EpisodeTable, names: list[str]) -> None:
        self._names = names
        self._declared = {
            run: label.trained_on for run, label in episode_table.labels.items() if label.trained_on
        }
        query = "SELECT run, world, task, AVG(won) FROM episodes GROUP BY run, world, task"
        self._success: dict[int, dict[Task, float]] = {run: {} for run in self._declared}
        for run, world, task, success in episode_table.ask(query):
            if run in self._declared:
                self._success[run][world, task] = success
        meant: dict[str, set[Task]] = {}
        for world, domain, task in episode_table.ask("SELECT DISTINCT world, domain, task FROM episodes"):
            for name in (EVERYTHING, world, domain, task, f"{world}/{domain}", f"{world}/{task}"):
                meant.setdefault(name.lower(), set()).add((world, task))
        self._covered = {
            run: {task for name in declared for task in meant.get(name, ())}
            for run, declared in self._declared.items()
        }
        self.warnings = [
            f"{names[run]} says that it was trained on '{name}', of which no run has an episode."
            for run, declared in self._declared.items()
            for name in declared
            if name not in meant
        ]

    def table(self) -> list[dict[str, Any]]:
        return [
            {
                "run": self._names[run],
                "trained_on": list(declared),
                "tested_on": {"/".join(task): success for task, success in self._success[run].items()},
            }
            for run, declared in self._declared.items()
        ]

    def costs(self) -> Iterator[dict[str, Any]]:
        """A generalist was trained on more than some other run, and no run on more than it."""
        for run, covered in self._covered.items():
            if any(covered < other for other in self._covered.values()):
                continue
            costs = {
                "/".join(task): fmean(rates) - success
                for task, success in self._success[run].items()
                if (rates := self._specialists_at(task, covered))
            }
            if costs:
                yield {"generalist": self._names[run], "cost": fmean(costs.values()), "tasks": costs}

    def _specialists_at(self, task: Task, general: set[Task]) -> list[float]:
        """The success of those that were trained on this task and on the least else."""
        sizes = {
            run: len(covered)
            for run, covered in self._covered.items()
            if task in covered and covered < general and task in self._success[run]
        }
        return [self._success[run][task] for run, size in sizes.items() if size == min(sizes.values())]
