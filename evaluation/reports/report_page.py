"""The report as one HTML page, with no script and nothing to fetch."""

from dataclasses import dataclass
from typing import Any

from ...scenarios.ontology import Category, category_of, split_of
from ..traces.trace import Trace
from . import tables
from .templates import template

_FIRST_STEPS, _LAST_STEPS, _MAX_LETTERS = 12, 4, 400


@dataclass(frozen=True)
class Failure:
    number: int
    """Among the run's traces, counted from 0."""
    split: str
    place: Category
    instruction: str
    ending: str
    opening: str
    steps: list[tuple[int, str, str, bool]]
    """The first and last few: each one's number, action and reply, and whether it was refused."""


def failure_of(number: int, trace: Trace) -> Failure:
    count = len(trace.steps)
    steps = [
        (index, _clipped(str(turn.action)), _clipped(turn.observation or turn.refusal), bool(turn.refusal))
        for index, turn in enumerate(trace.steps)
        if not _FIRST_STEPS <= index < count - _LAST_STEPS
    ]
    ending = {"error": _clipped(trace.error), "failure": "Lost", "truncated": "Out of steps"}[trace.outcome]
    return Failure(
        number,
        split_of(trace.scenario),
        category_of(trace.scenario),
        trace.scenario.instruction,
        f"{ending}, after {count} steps and {trace.progress:.0%} of the goal",
        _clipped(trace.observation or ""),
        steps,
    )


def _clipped(text: str) -> str:
    return text if len(text) <= _MAX_LETTERS else f"{text[:_MAX_LETTERS]}…"


def report_page(figures: dict[str, Any], failures: list[Failure]) -> str:
    maps: dict[str, dict[tuple[str, str], dict[str, Any]]] = {}
    for world, found in figures["worlds"].items():
        for split, own in found["splits"].items():
            for cell in own["cells"]:
                maps.setdefault(world, {}).setdefault((cell["domain"], cell["task"]), {})[split] = cell
    links = {(failure.split, *failure.place): failure.number for failure in reversed(failures)}
    return template(__package__, "report.html").render(
        report=figures, maps=maps, links=links, failures=failures, tables=tables
    )
