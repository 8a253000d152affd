"""The report as one HTML page, with no script and nothing to fetch. Its template is report.html."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from ...scenarios.ontology import Category, category_of, split_of
from ..traces.trace import Trace
from . import tables
from .templates import template

_MAX_FAILURES = 1000
_MAX_FAILURES_PER_CELL = 2
_FIRST_STEPS_SHOWN = 12
_LAST_STEPS_SHOWN = 4
_MAX_CHARACTERS = 400


class ShownStep(NamedTuple):
    """One step of a failed episode, with its texts shortened."""

    number: int
    action: str
    reply: str
    refused: bool


@dataclass(frozen=True)
class Failure:
    """An episode that was not won, shortened for the page.

    Attributes:
        number: Its place among the run's traces, counted from 0.
        ending: How it ended, in words.
        opening: Its first observation.
        steps: Its first and last few steps.
    """

    number: int
    split: str
    category: Category
    instruction: str
    ending: str
    opening: str
    steps: list[ShownStep]


class FailureSampler:
    """Keeps, in `failures`, the first few failed first tries of each split and task type."""

    def __init__(self) -> None:
        self.failures: list[Failure] = []
        self._kept_per_cell: Counter[tuple[str, Category]] = Counter()

    def offer(self, number: int, trace: Trace) -> None:
        """Keep the trace with this number in its run, if it is a failure and there is room for it."""
        if trace.success or trace.trial > 1 or len(self.failures) >= _MAX_FAILURES:
            return
        cell = (split_of(trace.scenario), category_of(trace.scenario))
        if self._kept_per_cell[cell] < _MAX_FAILURES_PER_CELL:
            self._kept_per_cell[cell] += 1
            self.failures.append(_failure_of(number, trace))


def report_page(figures: dict[str, Any], failures: list[Failure]) -> str:
    """Return the text of `report.html`, given a report's figures and its sample of failures."""
    maps = {world: _success_map(world_figures) for world, world_figures in figures["worlds"].items()}
    first_failures: dict[tuple[str, ...], int] = {}
    for failure in failures:
        first_failures.setdefault((failure.split, *failure.category), failure.number)
    return template(__package__, "report.html").render(
        report=figures, maps=maps, first_failures=first_failures, failures=failures, tables=tables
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


def _failure_of(number: int, trace: Trace) -> Failure:
    count = len(trace.steps)
    steps = []
    for step, turn in enumerate(trace.steps):
        if step < _FIRST_STEPS_SHOWN or step >= count - _LAST_STEPS_SHOWN:
            reply = turn.observation or turn.refusal
            steps.append(ShownStep(step, _shorten(str(turn.action)), _shorten(reply), bool(turn.refusal)))
    endings = {"error": _shorten(trace.error), "failure": "Lost", "truncated": "Out of steps"}
    return Failure(
        number=number,
        split=split_of(trace.scenario),
        category=category_of(trace.scenario),
        instruction=trace.scenario.instruction,
        ending=f"{endings[trace.outcome]}, after {count} steps and {trace.progress:.0%} of the goal",
        opening=_shorten(trace.observation or ""),
        steps=steps,
    )


def _shorten(text: str) -> str:
    if len(text) <= _MAX_CHARACTERS:
        return text
    return f"{text[:_MAX_CHARACTERS]}…"
