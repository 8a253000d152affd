"""An optimisation as one HTML page, with no script and nothing to fetch. Its template is page.html."""

from math import floor, log10
from typing import Any, NamedTuple

from markupsafe import Markup

from ...core.data import packaged_text
from ...evaluation.reports import tables
from ...evaluation.reports.templates import template
from . import wording

_AXIS_ENDS = (1, 2, 3, 4, 6, 8, 10)


class _Point(NamedTuple):
    """A candidate in a chart of success against cost."""

    kind: str
    """One of "searched", "finalist", "start" and "best"."""
    title: str
    cost: float
    """As a share of the axis."""
    success_rate: float
    interval: tuple[float, float] | None


class _Chart(NamedTuple):
    """Success against one kind of cost, whose axis runs from 0 to `max_cost`."""

    unit: str
    max_cost: float
    points: list[_Point]


def page_of(figures: dict[str, Any]) -> str:
    """Return the text of the page."""
    finalists = [candidate for candidate in figures["candidates"] if candidate["validation"]]
    finalists.sort(
        key=lambda one: (one["validation"]["episodes"], one["validation"]["successes"]), reverse=True
    )
    finalists.sort(key=lambda one: one["name"] != figures["best"]["name"])
    others = [candidate for candidate in figures["candidates"] if not candidate["validation"]]
    others.sort(key=lambda one: (one["train"]["success_rate"], one["train"]["episodes"]), reverse=True)
    charts = [_chart(figures, finalists, others, key) for key in wording.COSTS]
    return template(__package__, "page.html").render(
        style=Markup(packaged_text(tables.__package__, "report.css")),
        figures=figures,
        finalists=finalists,
        others=others,
        charts=[chart for chart in charts if chart],
        tables=tables,
        wording=wording,
    )


def _chart(
    figures: dict[str, Any], finalists: list[dict[str, Any]], others: list[dict[str, Any]], cost: str
) -> _Chart | None:
    """Return the chart for one kind of cost, or None if no candidate had any of it."""
    shown = [("searched", one, one["train"]) for one in others]
    roles = {figures["start"]["name"]: "start", figures["best"]["name"]: "best"}
    shown += [("finalist", one, one["validation"]) for one in finalists if one["name"] not in roles]
    by_name = {one["name"]: one for one in figures["candidates"]}
    shown += [(role, by_name[name], figures["splits"]["validation"][role]) for name, role in roles.items()]

    dearest = max(measures[cost] or 0 for _, _, measures in shown)
    if not dearest:
        return None
    power = 10 ** floor(log10(dearest))
    max_cost = next(end * power for end in _AXIS_ENDS if end * power >= dearest)
    points = [
        _Point(
            kind=kind,
            title=f"{wording.name_of(figures, candidate)}: {wording.describe_changes(candidate)}",
            cost=(measures[cost] or 0) / max_cost,
            success_rate=measures["success_rate"],
            interval=None if kind == "searched" else measures["interval"],
        )
        for kind, candidate, measures in shown
    ]
    return _Chart(wording.COSTS[cost], max_cost, points)
