"""A run's short summary, and the fields that reports and comparisons share with it."""

from collections.abc import Iterable
from typing import Any

from ...core.errors import InputError
from ...scenarios.splits import SPLITS
from ..analysis import metrics
from ..analysis.episode_table import EpisodeFilter, EpisodeTable
from ..traces.configuration import Origin
from ..traces.trace import Trace

FORMAT_VERSION = 1
"""The version of the JSON of summaries, reports and comparisons."""


def summary_of(traces: Iterable[Trace], origin: Origin | None = None) -> dict[str, Any]:
    """Return a run's counts and rates, for the whole and for each task type."""
    with EpisodeTable() as table:
        for trace in traces:
            table.add(trace)
        everything: EpisodeFilter = {}
        summary = {"version": FORMAT_VERSION, **agent_fields(table, 0)}
        summary |= metrics.basic_metrics(table, everything)
        summary |= completeness_fields(summary["episodes"], origin)
        summary["first_error"] = table.first_errors.get(0)
        summary["tasks"] = {
            task["task"]: metrics.basic_metrics(table, task) for task in table.group_by(everything, "task")
        }
        return summary


def agent_fields(table: EpisodeTable, run: int) -> dict[str, Any]:
    """Return the name of a run's agent, and what it was given. Raises `InputError` if the run is empty."""
    if run not in table.labels:
        raise InputError("the run has no episodes")
    label = table.labels[run]
    return {"agent": label.name, **label.model_dump(mode="json", exclude={"name"})}


def completeness_fields(episodes: int, origin: Origin | None) -> dict[str, Any]:
    """Return the fields that say whether a run with this many episodes is partial, and afield's version."""
    origin = origin or Origin()
    return {
        "partial": origin.planned is not None and episodes < origin.planned,
        "planned_episodes": origin.planned,
        "afield_version": origin.afield_version,
    }


def error_warnings(figures: dict[str, Any]) -> list[str]:
    """Return a warning if some of a summary's episodes ended in an error, and otherwise none."""
    count = figures["errors"]
    if not count:
        return []
    return [f"{count} episodes ended in an error, and count as lost. The first: {figures['first_error']}"]


def sorted_by_split(groups: list[EpisodeFilter]) -> list[EpisodeFilter]:
    """Sort filters by world, and then in the usual order of the splits. Other splits come last."""

    def position(group: EpisodeFilter) -> tuple[str, int]:
        if group["split"] in SPLITS:
            return group["world"], SPLITS.index(group["split"])
        return group["world"], len(SPLITS)

    return sorted(groups, key=position)
