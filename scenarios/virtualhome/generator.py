"""Unseen VirtualHome: the tasks that people wrote, placed afresh in VirtualHome's other flats."""

import re
from functools import lru_cache
from pathlib import Path
from random import Random
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel

from ...core.data import packaged
from ...core.errors import InputError, did_you_mean, path_of
from ...core.rng import pick, stable_hash
from ...envs.virtualhome.home import Home
from ...envs.virtualhome.scenario import STEP_LIMIT, Observability, VirtualHomeScenario, instruction_for
from ...envs.virtualhome.script import DONE
from ...envs.virtualhome.solutions import winning_lines
from ..generator import ONE_OR_SEVERAL, Generator
from .importer import from_virtualhome
from .placement import Placement, Spot, usual_spots

_TASKS_PER_VALIDATION_TASK = 4
_SCENE = re.compile(r"(?:TrimmedTest)?Scene([2-7])(?:_graph)?", re.IGNORECASE)
"""The id of one of the other six flats. The people's tasks are in the first."""
_DataPath = Annotated[Path, AfterValidator(lambda path: path_of(path).resolve())]


class _HeldOut(BaseModel, extra="forbid"):
    flats: frozenset[int]
    tasks: frozenset[str]


HELD_OUT = packaged(__package__, "held_out.toml", _HeldOut)


class Parameters(BaseModel, frozen=True, extra="forbid"):
    """The generator's parameters."""

    path: _DataPath
    """EAI's tasks, as `from_virtualhome` takes them."""
    flats: _DataPath
    """A folder with VirtualHome's `TrimmedTestScene2_graph.json` to `7`, or JSON Lines that have them."""
    tasks: Annotated[tuple[str, ...], ONE_OR_SEVERAL] = ()
    """The kinds of task to draw from, such as "Wash clothes". By default, all."""
    observability: Observability = "partial"


class UnseenGenerator(Generator[Parameters]):
    """Places a task in a flat, and keeps it if there is something to do and a plan that does it."""

    parameters_type = Parameters
    splits = ("train", "validation", "task", "environment")
    max_steps = STEP_LIMIT

    def __init__(self, split: str, parameters: Any) -> None:
        if not {"path", "flats"} <= parameters.keys():
            raise InputError("VirtualHome's generator needs your copy of its data: give path= and flats=")
        super().__init__(split, parameters)
        tasks, self._spots = _tasks_and_spots(_stamped(self.parameters.path))
        self._tasks = [task for task in _of_kinds(tasks, self.parameters.tasks) if self._has_task(task)]
        if not self._tasks:
            raise InputError(f"{self.parameters.path}: none of these tasks is in the split '{self.split}'")
        flats = _flats(_stamped(self.parameters.flats))
        is_unseen = self.split == "environment"
        self._flats = [flats[number] for number in sorted(flats) if (number in HELD_OUT.flats) == is_unseen]
        if not self._flats:
            raise InputError(f"{self.parameters.flats}: found none of the scenes of the split '{self.split}'")

    def _has_task(self, task: VirtualHomeScenario) -> bool:
        """A quarter of the tasks of the other kinds are kept for `validation` and `environment`."""
        if task.tags.get("task") in HELD_OUT.tasks or self.split == "task":
            return task.tags.get("task") in HELD_OUT.tasks and self.split == "task"
        is_kept_back = stable_hash(_description(task).lower()) % _TASKS_PER_VALIDATION_TASK == 0
        return is_kept_back == (self.split != "train")

    def make(self, rng: Random, tags: dict[str, str]) -> VirtualHomeScenario:
        task, flat = pick(rng, self._tasks), pick(rng, self._flats)
        fields = Placement(task, flat, self._spots, rng).fields()
        placed = flat.model_copy(update=fields | {"observability": self.parameters.observability})
        lines = winning_lines(Home.at_start(placed))
        if not lines or len(lines) >= STEP_LIMIT:
            raise InputError(
                f"the task {task.tags['id']} is done already in {flat.tags['id']}, or cannot be done"
            )
        kind = task.tags.get("task", "")
        own_tags = {
            "domain": "virtualhome",
            "task": kind,
            "combination": kind,
            "from": task.tags["id"],
            "flat": flat.tags["id"],
        }
        finished = {
            "instruction": instruction_for("", _description(task), placed.goal_text),
            "tags": tags | own_tags,
            "witness": [*[line.spelled(placed.nodes) for line in lines], DONE],
        }
        return placed.model_copy(update=finished)


def _description(task: VirtualHomeScenario) -> str:
    return task.instruction.removesuffix(task.goal_text).strip()


def _of_kinds(tasks: list[VirtualHomeScenario], kinds: tuple[str, ...]) -> list[VirtualHomeScenario]:
    known = {task.tags.get("task", "").lower() for task in tasks}
    wanted = {kind.lower() for kind in kinds}
    for kind in sorted(wanted - known):
        raise InputError(f"unknown task {kind!r}{did_you_mean(kind, known)}")
    return [task for task in tasks if not wanted or task.tags.get("task", "").lower() in wanted]


def _stamped(path: Path) -> tuple[Path, int]:
    """A path with its time of change, so that data is read once for all splits, and again if it changes."""
    if not path.exists():
        raise InputError(f"{path}: there is no such file or folder")
    return path, path.stat().st_mtime_ns


@lru_cache(maxsize=2)
def _tasks_and_spots(stamped: tuple[Path, int]) -> tuple[list[VirtualHomeScenario], dict[str, set[Spot]]]:
    tasks = sorted(from_virtualhome(stamped[0]), key=lambda task: task.tags["id"])
    return [task for task in tasks if task.goal.size], usual_spots(tasks)


@lru_cache(maxsize=2)
def _flats(stamped: tuple[Path, int]) -> dict[int, VirtualHomeScenario]:
    """The other flats, by their scenes' numbers."""
    path, _ = stamped
    files = [file for file in path.glob("*.json") if _SCENE.fullmatch(file.stem)] if path.is_dir() else [path]
    flats = {}
    for file in files:
        for scenario in from_virtualhome(file):
            scene = _SCENE.fullmatch(scenario.tags["id"])
            if scene:
                flats[int(scene[1])] = scenario
    return flats
