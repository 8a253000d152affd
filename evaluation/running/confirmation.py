"""Confirms a stored run: every trace plays the same again, and a frozen suite's figure follows from them."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...core.errors import InputError, read_text
from ...core.json_files import MAX_JSON_BYTES, parse_json
from ...scenarios.suites.frozen import SUITES, FrozenSuite
from ..analysis import metrics
from ..analysis.episode_table import EpisodeTable
from ..analysis.suite_check import SuiteCheck
from ..reports.suite_result import suite_figures
from ..reports.summary import agent_fields
from ..traces.folder import episodes_file, read_traces
from .replay import Difference, first_difference


@dataclass
class Confirmation:
    """What came of playing a run's traces again."""

    episodes: int = 0
    differences: dict[int, Difference] = field(default_factory=dict)
    """The first difference in each episode that has one, by the episode's number."""
    figures: dict[str, Any] | None = None
    """For a run of a frozen suite, the top level of its report, worked out anew."""

    @property
    def holds(self) -> bool:
        """Whether nothing is wrong with the run."""
        return not self.differences and not (self.figures and self.figures["suite"]["problems"])


def confirm(run: Path) -> Confirmation:
    """Replay the traces in a run's folder or file. Raises `InputError` if they are of no use."""
    confirmation = Confirmation()
    report = episodes_file(run).with_name("report.json")
    check = SuiteCheck(_suite_named_in(report))
    with EpisodeTable() as table:
        for number, trace in enumerate(read_traces(run)):
            confirmation.episodes += 1
            difference = first_difference(trace)
            if difference:
                confirmation.differences[number] = difference
            check.add(trace)
            if check.suite and trace.trial == 1:
                table.add(trace)
        if check.suite is None:
            return confirmation
        if not table.labels:
            raise InputError(f"{run}: this is not a result on {check.suite.name}, since it has no first try")
        figures = agent_fields(table, 0) | metrics.all_metrics(table, {})
        figures["suite"] = suite_figures(table, check)

    problems = figures["suite"]["problems"]
    if confirmation.differences:
        problems.append(
            f"Altered: {len(confirmation.differences)} of its episodes do not replay as recorded."
        )
    if not problems:
        problems += _disagreements(report, figures)
    confirmation.figures = figures
    return confirmation


def _suite_named_in(report: Path) -> FrozenSuite | None:
    """Return the suite that a saved report is of, so that traces cannot escape by dropping their tags."""
    try:
        return SUITES[parse_json(read_text(report, MAX_JSON_BYTES), report)["suite"]["name"]]
    except (InputError, KeyError, TypeError):  # Most runs have no report, or one of no suite.
        return None


def _disagreements(report: Path, figures: dict[str, Any]) -> list[str]:
    """Return a sentence if the run has a saved report of a whole suite, whose figure is not its traces'."""
    if not report.exists():
        return []
    claimed = parse_json(read_text(report, MAX_JSON_BYTES), report)
    if not isinstance(claimed, dict) or not claimed.get("suite") or claimed.get("partial"):
        return []
    for key in ("success_rate", "successes", "episodes"):
        if claimed.get(key) != figures[key]:
            stated = f"{report.name} has {key} {claimed.get(key)!r:.30}"
            return [f"Altered: {stated}, and the traces give {figures[key]}."]
    return []
