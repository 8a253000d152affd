"""`Run`: the traces of a run, held in memory."""

from dataclasses import dataclass, field
from math import nan
from statistics import fmean
from typing import Any

from ...core.errors import PathLike
from ...scenarios.ontology import category_of
from ..traces.configuration import Origin, origin_of
from ..traces.folder import read_traces
from ..traces.trace import Trace
from .report import Report, report_of
from .summary import completeness_fields, summary_of


@dataclass(frozen=True, repr=False)
class Run:
    """The episodes that one agent played. `afield.run` and `afield.load_run` return one.

    Attributes:
        traces: A trace for each episode. A later try at a scenario comes after the one before it.
        origin: The run's planned length and afield's version, if the run was loaded from a folder.
    """

    traces: list[Trace]
    origin: Origin | None = field(default=None, compare=False)

    @property
    def success_rate(self) -> float:
        """The share of first tries that were won, or NaN if there are none."""
        return _mean([trace.success for trace in self._first_tries()])

    @property
    def mean_steps(self) -> float:
        """The mean number of steps in a first try, won or not, or NaN if there are none."""
        return _mean([len(trace.steps) for trace in self._first_tries()])

    def by_task(self) -> dict[str, "Run"]:
        """Divide the run by task type.

        Returns:
            A run of each task type's episodes, in alphabetical order.
        """
        groups: dict[str, list[Trace]] = {}
        for trace in self.traces:
            groups.setdefault(category_of(trace.scenario).task, []).append(trace)
        return {task: Run(groups[task]) for task in sorted(groups)}

    def summary(self) -> dict[str, Any]:
        """Count the run's episodes, wins and steps, for the whole and for each task type.

        Returns:
            What `afield run --json` prints.

        Raises:
            InputError: If the run has no episodes.
        """
        return summary_of(self.traces, self.origin)

    def report(self) -> Report:
        """Work out every metric, by world, split and task type.

        Returns:
            The report, which `save` writes as JSON, CSV and a page.

        Raises:
            InputError: If the run has no episodes.
        """
        return report_of(self.traces, self.origin)

    def _first_tries(self) -> list[Trace]:
        return [trace for trace in self.traces if trace.trial == 1]

    def __repr__(self) -> str:
        count = len(self._first_tries())
        completeness = completeness_fields(count, self.origin)
        if completeness["partial"]:
            size = f"partial run of {count} of {completeness['planned_episodes']}"
        else:
            size = f"run of {count}"
        return f"<{size} episodes: {self.success_rate:.1%} won, {self.mean_steps:.1f} steps>"


def load_run(path: PathLike) -> Run:
    """Read a stored run into memory.

    Args:
        path: A run's folder, or its `episodes.jsonl`.

    Returns:
        The run, with the episodes that have been played so far.

    Raises:
        InputError: If there is no run there, or it cannot be read.
    """
    return Run(list(read_traces(path)), origin_of(path))


def _mean(values: list[int]) -> float:
    return fmean(values) if values else nan
