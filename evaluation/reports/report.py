"""A run's report: every metric for each world, split and task type, worked out from its traces alone."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...core.errors import PathLike, path_of
from ...core.json_files import parse_json
from ...core.writing import checked_output_path
from ..analysis import gaps, metrics
from ..analysis.episode_table import EpisodeFilter, EpisodeTable
from ..analysis.intervals import FEW_LAYOUTS_WARNING, MIN_LAYOUTS
from ..analysis.structure import structure_change, structure_of
from ..analysis.suite_check import SuiteCheck
from ..traces.configuration import Origin
from ..traces.trace import Trace
from .falls import describe_falls
from .losses import Loss, LossExaminer
from .report_csv import is_report_csv, report_csv
from .report_page import is_report_page, report_page
from .suite_result import suite_figures
from .summary import FORMAT_VERSION, agent_fields, completeness_fields, error_warnings, sorted_by_split
from .tables import describe_partial
from .templates import save_text

_BASELINE_SPLIT = "validation"
"""Each other split's gap is measured from this one."""


@dataclass(frozen=True, repr=False)
class Report:
    """Every metric of a run, by world, split and task type. `afield.evaluate` and `Run.report` return one."""

    _figures: dict[str, Any]
    _losses: list[Loss]

    @property
    def success_rate(self) -> float:
        """The share of all episodes that were won at the first try."""
        return float(self._figures["success_rate"])

    def summary(self) -> dict[str, Any]:
        """Return the figures as plain data.

        Returns:
            A new dict of what `report.json` holds.
        """
        return dict(json.loads(json.dumps(self._figures)))

    def html(self) -> str:
        """Make the report's page.

        Returns:
            The text of `report.html`.
        """
        return report_page(self._figures, self._losses)

    def save(self, out: PathLike) -> None:
        """Write `report.json`, `report.csv` and `report.html`.

        Args:
            out: The folder to write them in.

        Raises:
            InputError: If one of them is there already, and is not afield's.
        """
        json_path, csv_path, page_path = report_paths(path_of(out))
        save_text(json.dumps(self._figures, indent=1) + "\n", json_path)
        save_text(report_csv(self._figures), csv_path)
        save_text(self.html(), page_path)

    def __repr__(self) -> str:
        kind = "partial report" if self._figures["partial"] else "report"
        return f"<{kind} on {self._figures['episodes']} episodes: {self.success_rate:.1%} won>"


def report_paths(folder: Path) -> list[Path]:
    """Return where a report's JSON, CSV and page go. Raises `InputError` if one is a file of the user's."""
    return [
        checked_output_path(folder / "report.json", "a report", _is_report_json),
        checked_output_path(folder / "report.csv", "a report", is_report_csv),
        checked_output_path(folder / "report.html", "a report", is_report_page),
    ]


def _is_report_json(path: Path) -> bool:
    figures = parse_json(path.read_text(encoding="utf-8-sig"), path)
    return isinstance(figures, dict) and figures.keys() >= {"version", "sees_legal_actions", "worlds"}


def report_of(traces: Iterable[Trace], origin: Origin | None = None) -> Report:
    """Work out every metric of a run's traces. `origin` tells whether the run is finished."""
    examiner = LossExaminer()
    suite_check = SuiteCheck()
    with EpisodeTable() as table:
        for number, trace in enumerate(traces):
            table.add(trace, diagnosis=examiner.examine(number, trace))
            suite_check.add(trace)
        whole_run = {"run": 0}
        figures = {"version": FORMAT_VERSION, **agent_fields(table, 0), **_scores(table, whole_run)}
        figures |= completeness_fields(figures["episodes"], origin)
        figures["first_error"] = table.first_errors.get(0)
        figures["worlds"] = {
            world["world"]: _world_figures(table, world) for world in table.group_by(whole_run, "world")
        }
        figures["suite"] = suite_figures(table, suite_check)
        figures["warnings"] = [*_warnings(table, figures), *examiner.warnings()]
    return Report(figures, examiner.samples)


def _scores(table: EpisodeTable, episodes: EpisodeFilter) -> dict[str, Any]:
    """Return every metric of these episodes, the mean success of their task types, and their structure."""
    return {
        **metrics.all_metrics(table, episodes),
        "overall": metrics.macro_average(table, episodes),
        "structure": structure_of(table, episodes),
    }


def _world_figures(table: EpisodeTable, world: EpisodeFilter) -> dict[str, Any]:
    splits = sorted_by_split(table.group_by(world, "split"))
    figures = _scores(table, world)
    figures["splits"] = {split["split"]: _split_figures(table, split) for split in splits}
    levels = [level for level in table.group_by(world, "difficulty") if level["difficulty"]]
    figures["difficulties"] = {level["difficulty"]: metrics.all_metrics(table, level) for level in levels}
    figures["hardness"] = metrics.success_by_hardness(table, world)
    figures["interfaces"] = _interface_figures(table, world)
    figures["causes"] = metrics.cause_counts(table, world)
    figures["finding"] = describe_falls(world["world"], figures)
    return figures


def _interface_figures(table: EpisodeTable, world: EpisodeFilter) -> dict[str, Any]:
    """Return each interface's metrics and, after the first, its gap from the first on the same tasks."""
    interfaces = [one for one in table.group_by(world, "interface") if one["interface"]]
    figures = {}
    for one in interfaces:
        gap = (
            None if one is interfaces[0] else gaps.success_gap(table, interfaces[0], one, paired_by="task_id")
        )
        figures[one["interface"]] = {**metrics.all_metrics(table, one), "gap": gap}
    return figures


def _split_figures(table: EpisodeTable, split: EpisodeFilter) -> dict[str, Any]:
    """Return a split's scores, its gaps from the baseline, and a cell for each domain and task type."""
    figures = {**_scores(table, split), "gap": None, "matched_gap": None, "structure_change": None}
    if split["split"] != _BASELINE_SPLIT:
        baseline = split | {"split": _BASELINE_SPLIT}
        figures["gap"] = gaps.success_gap(table, baseline, split, paired_by="pair")
        figures["matched_gap"] = gaps.length_matched_gap(table, baseline, split)
        figures["structure_change"] = structure_change(table, baseline, split)
    figures["causes"] = metrics.cause_counts(table, split)
    figures["cells"] = [
        {"domain": cell["domain"], "task": cell["task"], **metrics.all_metrics(table, cell)}
        for cell in table.group_by(split, "domain", "task")
    ]
    return figures


def _warnings(table: EpisodeTable, figures: dict[str, Any]) -> Iterator[str]:
    if figures["partial"]:
        yield describe_partial(figures)
    yield from error_warnings(figures)
    if figures["unwinnable"]:
        yield f"{figures['unwinnable']} episodes are of scenarios that cannot be won."

    invalid = table.query_value("SELECT SUM(invalid_notes) FROM episodes")
    if invalid:
        yield f"{invalid} notes were left out: `confidence` is a number from 0 to 1, and `tokens` a count."

    ungraded, error = table.query("SELECT COUNT(grading_error), MIN(grading_error) FROM episodes").fetchone()
    if ungraded:
        yield f"The world's expert failed in {ungraded} episodes, whose steps are not judged: {error}"

    if figures["suite"]:  # Its figures pool the splits of a world, or the worlds of a split.
        return
    for world, world_figures in figures["worlds"].items():
        small_splits = [
            f"{split} ({split_figures['layouts']})"
            for split, split_figures in world_figures["splits"].items()
            if split_figures["layouts"] < MIN_LAYOUTS
        ]
        if small_splits:
            yield f"{FEW_LAYOUTS_WARNING} In {world}: {', '.join(small_splits)}."
