"""A report: every metric over the worlds, splits and ontology, worked out from traces alone."""

import csv
import io
import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...core.data import packaged_text
from ...core.errors import InputError, PathLike, path_of
from ...core.json_files import parse_json
from ...core.writing import replaceable
from ...scenarios.ontology import Category, category_of, split_of
from ...scenarios.splits import SPLITS
from ..analysis import metrics
from ..analysis.episode_table import EpisodeTable, Part
from ..analysis.intervals import FEW_LAYOUTS, ROUGH
from ..traces.configuration import Origin
from ..traces.trace import Trace
from .report_page import Failure, failure_of, report_page
from .tables import describe_partial
from .templates import save_text

FORMAT_VERSION = 1
_FAILURES_A_CELL, _MAX_FAILURES = 2, 1000
_COLUMNS = packaged_text(__package__, "columns.txt").split()
"""Those of `report.csv`, which are the same whatever the run."""
_OF_THE_WHOLE_RUN = (
    *("version", "agent", "privileged", "sees_legal_actions", "hand_built"),
    *("learned_from", "partial", "afield_version"),
)


@dataclass(frozen=True, repr=False)
class Report:
    """Every metric of a run, by world, split and task type."""

    _figures: dict[str, Any]
    _failures: list[Failure]
    """A few from each cell of the map, shortened."""

    @property
    def success_rate(self) -> float:
        """At the first try, over all episodes."""
        return float(self._figures["success_rate"])

    def summary(self) -> dict[str, Any]:
        """What `report.json` holds."""
        return dict(json.loads(json.dumps(self._figures)))

    def save(self, out: PathLike) -> None:
        """Write `report.json`, `report.csv` and `report.html` in a folder.

        Raises:
            InputError: If one of them is there already, and is not afield's.
        """
        json_path, csv_path, page_path = report_paths(path_of(out))
        writer = csv.DictWriter(table := io.StringIO(), _COLUMNS, extrasaction="ignore", lineterminator="\n")
        writer.writeheader()
        writer.writerows({name: _as_text(value) for name, value in row.items()} for row in self._rows())
        save_text(json.dumps(self._figures, indent=1) + "\n", json_path)
        save_text(table.getvalue(), csv_path)
        save_text(report_page(self._figures, self._failures), page_path)

    def _rows(self) -> Iterator[dict[str, Any]]:
        labels = {name: self._figures[name] for name in _OF_THE_WHOLE_RUN}
        labels["learned_from"] = " ".join(labels["learned_from"])
        for world, found in self._figures["worlds"].items():
            for split, own in found["splits"].items():
                for row in ({"domain": "all", "task": "all"} | own, *own["cells"]):
                    yield labels | {"world": world, "split": split} | dict(_flat(row))

    def __repr__(self) -> str:
        kind = "partial report" if self._figures["partial"] else "report"
        return f"<{kind} on {self._figures['episodes']} episodes: {self.success_rate:.1%} won>"


def report_paths(folder: Path) -> list[Path]:
    """Where a report's JSON, CSV and page go. Raises `InputError` if one is a file of the user's."""
    tests = {"report.json": _is_report_json, "report.csv": _is_report_csv, "report.html": _is_report_page}
    return [replaceable(folder / name, "a report", is_own) for name, is_own in tests.items()]


def _is_report_json(path: Path) -> bool:
    figures = parse_json(path.read_text(encoding="utf-8-sig"), path)
    return isinstance(figures, dict) and figures.keys() >= {"version", "sees_legal_actions", "worlds"}


def _is_report_csv(path: Path) -> bool:
    return path.read_text(encoding="utf-8").startswith("version,agent,privileged,sees_legal_actions,")


def _is_report_page(path: Path) -> bool:
    return " · afield report</title>" in path.read_text(encoding="utf-8")


def _flat(figures: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in figures.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{name}_")
        elif isinstance(value, tuple):
            yield from zip((f"{prefix}{name}_low", f"{prefix}{name}_high"), value, strict=True)
        else:
            yield prefix + name, value


def _as_text(value: Any) -> Any:
    """A spreadsheet would run a cell that begins like a formula."""
    if not isinstance(value, str):
        return value
    text = " ".join(value.splitlines())  # Nor may a new line begin a cell of its own.
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def report_of(traces: Iterable[Trace], origin: Origin | None = None) -> Report:
    """Work out every metric. The origin tells whether these are all the run's episodes."""
    failures: list[Failure] = []
    kept: Counter[tuple[str, Category]] = Counter()
    with EpisodeTable() as episode_table:
        for number, trace in enumerate(traces):
            episode_table.add(trace)
            if not trace.success and trace.trial == 1 and len(failures) < _MAX_FAILURES:
                kept[cell := (split_of(trace.scenario), category_of(trace.scenario))] += 1
                if kept[cell] <= _FAILURES_A_CELL:
                    failures.append(failure_of(number, trace))
        run = {"run": 0}
        figures = {"version": FORMAT_VERSION} | label_of(episode_table, 0) | _scored(episode_table, run)
        figures |= extent_of(figures["episodes"], origin)
        figures["first_error"] = episode_table.first_errors.get(0)
        figures["worlds"] = {
            part["world"]: _world(episode_table, part) for part in episode_table.within(run, "world")
        }
        figures["warnings"] = list(_warnings(episode_table, figures))
    return Report(figures, failures)


def extent_of(episodes: int, origin: Origin | None) -> dict[str, Any]:
    """Whether results are of only a part of their run, and which version of afield played it."""
    origin = origin or Origin()
    return {
        "partial": origin.planned is not None and episodes < origin.planned,
        "planned_episodes": origin.planned,
        "afield_version": origin.afield_version,
    }


def label_of(episode_table: EpisodeTable, run: int) -> dict[str, Any]:
    if (label := episode_table.labels.get(run)) is None:
        raise InputError("the run has no episodes")
    return {"agent": label.name} | label.model_dump(mode="json", exclude={"name"})


def in_order_of_splits(parts: list[Part]) -> list[Part]:
    return sorted(parts, key=lambda part: (part.get("world"), [*SPLITS, part["split"]].index(part["split"])))


def _scored(episode_table: EpisodeTable, part: Part) -> dict[str, Any]:
    return metrics.figures(episode_table, part) | {"overall": metrics.overall(episode_table, part)}


def _world(episode_table: EpisodeTable, world: Part) -> dict[str, Any]:
    splits, baseline = {}, world | {"split": "validation"}
    for part in in_order_of_splits(episode_table.within(world, "split")):
        splits[part["split"]] = _scored(episode_table, part) | {
            "gap": None if part == baseline else metrics.gap(episode_table, baseline, part, "pair"),
            "matched_gap": None if part == baseline else metrics.matched_gap(episode_table, baseline, part),
            "cells": [
                {"domain": cell["domain"], "task": cell["task"]} | metrics.figures(episode_table, cell)
                for cell in episode_table.within(part, "domain", "task")
            ],
        }
    return _scored(episode_table, world) | {"splits": splits}


def error_warnings(figures: dict[str, Any]) -> list[str]:
    count = figures["errors"]
    return (
        [f"{count} episodes ended in an error, and count as lost. The first: {figures['first_error']}"]
        if count
        else []
    )


def _warnings(episode_table: EpisodeTable, figures: dict[str, Any]) -> Iterator[str]:
    if figures["partial"]:
        yield describe_partial(figures)
    yield from error_warnings(figures)
    if figures["unwinnable"]:
        yield f"{figures['unwinnable']} episodes are of scenarios that cannot be won."
    if odd := episode_table.ask("SELECT SUM(odd_notes) FROM episodes").fetchone()[0]:
        yield f"{odd} notes were left out: `confidence` is a number from 0 to 1, and `tokens` a count."
    count, error = episode_table.ask("SELECT COUNT(ungraded), MIN(ungraded) FROM episodes").fetchone()
    if count:
        yield f"The world's expert failed in {count} episodes, whose steps are not judged: {error}"
    for world, found in figures["worlds"].items():
        sizes = {split: own["layouts"] for split, own in found["splits"].items()}
        if few := [f"{split} ({size})" for split, size in sizes.items() if size < FEW_LAYOUTS]:
            yield f"{ROUGH} In {world}: {', '.join(few)}."
