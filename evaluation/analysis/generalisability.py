"""The generalisability cost: how much worse a broadly trained agent does at a task than its specialists."""

from statistics import fmean
from typing import Any

from .episode_table import EpisodeTable

EVERYTHING = "all"
"""What `--trained-on` takes for every task type."""
TaskType = tuple[str, str]
"""A world, and the name of a task type in it."""


class Generalisability:
    """The runs that say what they were trained on, and how each did at each task type.

    Args:
        table: The episodes of all the runs.
        run_names: Each run's name, in the order of their numbers.

    Attributes:
        warnings: A sentence for each name that a run was trained on and that matches no episode.
    """

    def __init__(self, table: EpisodeTable, run_names: list[str]) -> None:
        self._run_names = run_names
        self._trained_on = {run: label.trained_on for run, label in table.labels.items() if label.trained_on}
        self._success = {run: _success_by_task(table, run) for run in self._trained_on}
        self._training_tasks: dict[int, set[TaskType]] = {run: set() for run in self._trained_on}
        self.warnings: list[str] = []

        tasks_by_name = _tasks_by_name(table)
        for run, names in self._trained_on.items():
            for name in names:
                if name in tasks_by_name:
                    self._training_tasks[run] |= tasks_by_name[name]
                else:
                    self.warnings.append(
                        f"{run_names[run]} says that it was trained on '{name}', "
                        "of which no run has an episode."
                    )

    def trained_against_tested(self) -> list[dict[str, Any]]:
        """Return, for each run, what it was trained on and its success at each task type."""
        return [
            {
                "run": self._run_names[run],
                "trained_on": list(names),
                "tested_on": {"/".join(task): success for task, success in self._success[run].items()},
            }
            for run, names in self._trained_on.items()
        ]

    def costs(self) -> list[dict[str, Any]]:
        """Return, for each generalist, the specialists' success less its own: by task type, and the mean.

        A generalist is a run whose training tasks include all of some other run's and more, and are not
        themselves a part of a wider run's.
        """
        results = []
        for run, tasks in self._training_tasks.items():
            if any(tasks < other_tasks for other_tasks in self._training_tasks.values()):
                continue
            costs = {}
            for task, success in self._success[run].items():
                specialists = self._specialists(task, generalist_tasks=tasks)
                if specialists:
                    their_success = fmean(self._success[specialist][task] for specialist in specialists)
                    costs["/".join(task)] = their_success - success
            if costs:
                name = self._run_names[run]
                results.append({"generalist": name, "cost": fmean(costs.values()), "tasks": costs})
        return results

    def _specialists(self, task: TaskType, generalist_tasks: set[TaskType]) -> list[int]:
        """Return the runs that specialise in a task type.

        They were trained and tested on it, and trained on only a part of `generalist_tasks`. Of such runs,
        only those trained on the fewest task types count.
        """
        breadth = {}
        for run, tasks in self._training_tasks.items():
            is_narrower = tasks < generalist_tasks
            if is_narrower and task in tasks and task in self._success[run]:
                breadth[run] = len(tasks)
        narrowest = min(breadth.values(), default=0)
        return [run for run in breadth if breadth[run] == narrowest]


def _success_by_task(table: EpisodeTable, run: int) -> dict[TaskType, float]:
    sql = "SELECT world, task, AVG(won) FROM {episodes} GROUP BY world, task"
    return {(world, task): success for world, task, success in table.query(sql, episodes={"run": run})}


def _tasks_by_name(table: EpisodeTable) -> dict[str, set[TaskType]]:
    """Return the task types that each name covers, for every name that `--trained-on` could have."""
    tasks: dict[str, set[TaskType]] = {}
    for world, domain, task in table.query("SELECT DISTINCT world, domain, task FROM episodes"):
        for name in (EVERYTHING, world, domain, task, f"{world}/{domain}", f"{world}/{task}"):
            tasks.setdefault(name.lower(), set()).add((world, task))
    return tasks
