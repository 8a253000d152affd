"""The report as one HTML page, with no script and nothing to fetch. Its template is report.html."""

from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from markupsafe import Markup

from ...core.data import packaged_text
from . import suite_result, tables
from .losses import Loss
from .templates import template


def report_page(figures: dict[str, Any], losses: list[Loss]) -> str:
    """Return the text of `report.html`, given a report's figures and its sample of lost episodes."""
    maps = {world: _success_map(world_figures) for world, world_figures in figures["worlds"].items()}
    first_losses: dict[tuple[str, ...], int] = {}
    for loss in losses:
        first_losses.setdefault((loss.split, *loss.category), loss.number)
    return template(__package__, "report.html").render(
        style=Markup(packaged_text(__package__, "report.css")),
        report=figures,
        maps=maps,
        first_losses=first_losses,
        losses=losses,
        tables=tables,
        suite_result=suite_result,
        link=_debugger_link,
    )


def is_report_page(path: Path) -> bool:
    """Return whether afield wrote this file, so that it may be replaced."""
    return " · afield report</title>" in path.read_text(encoding="utf-8")


def _success_map(world_figures: dict[str, Any]) -> dict[tuple[str, str], dict[str, Any]]:
    """Return a world's cells by their domain and task type, and then by their split."""
    rows: dict[tuple[str, str], dict[str, Any]] = {}
    for split, split_figures in world_figures["splits"].items():
        for cell in split_figures["cells"]:
            row = rows.setdefault((cell["domain"], cell["task"]), {})
            row[split] = cell
    return rows


def _debugger_link(**place: object) -> str:
    """Return the address of an episode in the debugger, or of its first tries that pass these filters."""
    if "episode" not in place:
        place["try"] = 1
    return f"debugger.html#{urlencode(place)}"
