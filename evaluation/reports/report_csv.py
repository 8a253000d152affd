"""The report as CSV. A world has a row for each split, each task type of a split, and each difficulty."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...core.data import packaged_text

_COLUMNS = packaged_text(__package__, "columns.txt").split()
"""The names of the CSV's columns, which are the same for every run."""
_RUN_COLUMNS = (
    "version",
    "agent",
    "privileged",
    "sees_legal_actions",
    "hand_built",
    "learned_from",
    "partial",
    "afield_version",
)
"""The columns that describe the whole run, and are repeated in every row."""
_FORMULA_PREFIXES = ("=", "+", "-", "@")


def report_csv(figures: dict[str, Any]) -> str:
    """Return the text of `report.csv`, given a report's figures."""
    text = io.StringIO()
    writer = csv.DictWriter(text, _COLUMNS, extrasaction="ignore", lineterminator="\n")
    writer.writeheader()
    for row in _rows(figures):
        writer.writerow({name: _escape_for_spreadsheet(value) for name, value in row.items()})
    return text.getvalue()


def is_report_csv(path: Path) -> bool:
    """Return whether afield wrote this file, so that it may be replaced."""
    return path.read_text(encoding="utf-8").startswith("version,agent,privileged,sees_legal_actions,")


def _rows(figures: dict[str, Any]) -> Iterator[dict[str, Any]]:
    run_columns = {name: figures[name] for name in _RUN_COLUMNS}
    run_columns["learned_from"] = " ".join(figures["learned_from"])
    for world, world_figures in figures["worlds"].items():
        for split, split_figures in world_figures["splits"].items():
            whole_split = {"domain": "all", "task": "all", **split_figures}
            for cell in (whole_split, *split_figures["cells"]):
                yield {**run_columns, "world": world, "split": split, **_flatten(cell)}
        if len(world_figures["difficulties"]) > 1:
            whole_world = {**run_columns, "world": world, "split": "all", "domain": "all", "task": "all"}
            for difficulty, level_figures in world_figures["difficulties"].items():
                yield {**whole_world, "difficulty": difficulty, **_flatten(level_figures)}


def _flatten(figures: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """Join the keys of nested dicts with "_", and give each interval a `_low` and a `_high` column."""
    columns: dict[str, Any] = {}
    for name, value in figures.items():
        column = prefix + name
        if isinstance(value, dict):
            columns |= _flatten(value, f"{column}_")
        elif isinstance(value, tuple):
            columns[f"{column}_low"], columns[f"{column}_high"] = value
        else:
            columns[column] = value
    return columns


def _escape_for_spreadsheet(value: Any) -> Any:
    """Keep text as text: a spreadsheet would run a cell that begins like a formula."""
    if not isinstance(value, str):
        return value
    text = " ".join(value.splitlines())  # A line break could start a new cell, and so a formula.
    if text.lstrip().startswith(_FORMULA_PREFIXES):
        return f"'{text}"
    return text
