"""The part of a report that gives a result on a frozen suite: its figures, and how they are worded."""

from typing import Any

from ...scenarios.splits import LEVELS
from ..analysis import metrics
from ..analysis.episode_table import EpisodeTable
from ..analysis.suite_check import SuiteCheck
from .tables import Figures, ResultTable, column, describe_agent, format_rate, make_table


def suite_figures(table: EpisodeTable, check: SuiteCheck) -> dict[str, Any] | None:
    """Return what a report has under "suite", or None if the run is not of a frozen suite."""
    if check.suite is None:
        return None

    def metrics_by(name: str) -> dict[str, Any]:
        groups = [group for group in table.group_by({}, name) if group[name] is not None]
        return {group[name]: metrics.all_metrics(table, group) for group in groups}

    splits = metrics_by("split")
    return {
        "name": check.suite.name,
        "sha256": check.suite.sha256,
        "scenarios": check.suite.size,
        "problems": check.problems(),
        "views": sorted(check.views),
        "models": sorted(check.models),
        "splits": {level: splits[level] for level in LEVELS if level in splits},
        "difficulties": metrics_by("difficulty"),
    }


def headline(report: Figures) -> str:
    """Give a report's one figure for its suite, or say that it has none."""
    suite = report["suite"]
    if suite["problems"]:
        return f"This run is not a result on {suite['name']}. {' '.join(suite['problems'])}"
    low, high = report["interval"]
    privileged = ", seeing the hidden state" if report["privileged"] else ""
    return (
        f"{suite['name']}: {report['success_rate']:.1%} (95% interval {low:.1%} to {high:.1%}). "
        f"{report['agent']} won {report['successes']} of {report['episodes']} at the first try{privileged}."
    )


def conditions(report: Figures) -> dict[str, str]:
    """Return what a reader needs in order to repeat a run of a suite, under headings."""
    suite = report["suite"]
    agent = report["agent"]
    if suite["models"]:
        agent += f", calling {' and '.join(suite['models'])}"
    tries = "one at each scenario"
    if report["most_trials"] > 1:
        tries = f"up to {report['most_trials']} at each scenario, of which only the first is scored"
    return {
        "Suite": f"{suite['name']}, SHA-256 {suite['sha256']}",
        "Version": f"afield {report['afield_version']}",
        "Agent": agent,
        "Shown": f"the {' and '.join(suite['views'])} view; {describe_agent(report)}",
        "Tries": tries,
    }


def suite_tables(report: Figures) -> list[ResultTable]:
    """Return the success, harm and cost in each world, at each held-out level and at each difficulty."""
    columns = {
        "episodes": column("episodes", spec="d"),
        "success": lambda row: format_rate(row["success_rate"], row["interval"]),
        "harm": column("harm_rate", spec=".1%"),
        "steps": column("mean_steps", spec=".1f"),
        "tokens": column("mean_tokens", spec=",.0f"),
    }
    if report["errors"]:
        columns["errors"] = column("errors", spec="d")
    suite = report["suite"]
    return [
        make_table("By world", "world", {**report["worlds"], "all": report}, columns),
        make_table("By held-out level", "level", suite["splits"], columns),
        make_table("By difficulty", "difficulty", suite["difficulties"], columns),
    ]
