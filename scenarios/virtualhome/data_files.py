"""Reads VirtualHome's and EAI's files into one kind of record: a graph, with any program and goals."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, NotRequired

from pydantic import BaseModel, Field
from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12.

from ...core.errors import MEGABYTE, InputError, input_errors, read_text
from ...core.json_files import MAX_JSON_BYTES, lines_of, parse_json
from ...core.models import FailsFast, checked_as
from ...envs.virtualhome.graph import MAX_NODES
from ...envs.virtualhome.plans import MAX_PLAN_LINES
from ..load_cache import once_per_load

PACKAGE = "virtualhome_eval"
GOALS_FILE = "resources/virtualhome/task_state_LTL_formula_accurate.json"
"""Where in the package EAI's goals are."""
_DATASET = "dataset/programs_processed_precond_nograb_morepreconds"
_GRAPHS, _PROGRAMS = "init_and_final_graphs", "executable_programs"
_BATCH = "TrimmedTestScene1_graph/results_intentions_march-13-18"
_MAX_EDGES = 1_000_000


class NodeRecord(TypedDict):
    """A node, as VirtualHome writes it."""

    id: int
    class_name: str
    category: NotRequired[str | None]
    properties: NotRequired[list[str]]
    states: NotRequired[list[str]]


class EdgeRecord(TypedDict):
    """An edge, as VirtualHome writes it."""

    from_id: int
    relation_type: str
    to_id: int


class GraphRecord(FailsFast, BaseModel):
    """A graph, as VirtualHome writes it."""

    nodes: Annotated[list[NodeRecord], Field(max_length=MAX_NODES)]
    edges: Annotated[list[EdgeRecord], Field(max_length=_MAX_EDGES)]


class GoalsRecord(FailsFast, BaseModel):
    """A task's goals, as EAI writes them. Each item of `goal` is a node's state, or an edge."""

    goal: list[dict[str, Any]]
    actions: list[str]


class TaskRecord(FailsFast, BaseModel, coerce_numbers_to_str=True):
    """A line of `tasks.jsonl.xz`. Each other kind of file is read into one of these."""

    id: str = ""
    name: str = ""
    description: str = ""
    init_graph: GraphRecord
    program: Annotated[list[str] | None, Field(max_length=MAX_PLAN_LINES)] = None
    goals: GoalsRecord | None = None


class _ListedTask(TypedDict):
    vh_goal: GoalsRecord


Placed = tuple[str, TaskRecord]
"""A record, after where it came from, for messages."""


def read_tasks(path: Path, program: Path | None = None) -> Iterator[Placed]:
    """Yield the tasks in EAI's package, a JSON Lines file, or a graph's file. Raises `InputError`."""
    if not path.exists():
        raise InputError(f"{path}: there is no such file or folder")
    is_one_graph = not path.is_dir() and not path.name.lower().endswith((".jsonl", ".jsonl.xz"))
    if is_one_graph:
        yield str(path), _read_graph(path, program or _program_of(path))
    elif program:
        raise InputError(f"{path}: a program goes with the file of one graph")
    elif path.is_dir():
        yield from _read_package(path)
    else:
        for number, line in lines_of(path):
            with input_errors(f"{path}:{number}"):
                record = TaskRecord.model_validate_json(line)
            record.id = record.id or str(number)
            yield f"{path}:{number}", record


def _read_package(folder: Path) -> Iterator[Placed]:
    """Yield the tasks that have goals, in EAI's order. A copy of the package may have only some of them."""
    if (folder / PACKAGE).is_dir():
        folder /= PACKAGE
    if not (folder / GOALS_FILE).is_file():
        raise InputError(f"{folder}: expected the folder {PACKAGE} of eai-eval, which has {GOALS_FILE}")
    for task_id, goals in _read_goals(folder / GOALS_FILE).items():
        graph = folder / _DATASET / _GRAPHS / _BATCH / f"file{task_id}.json"
        program = folder / _DATASET / _PROGRAMS / _BATCH / f"file{task_id}.txt"
        if graph.exists() or program.exists():
            text = read_text(graph, MAX_JSON_BYTES)
            with input_errors(graph):
                record = TaskRecord.model_validate_json(text)
            yield (
                str(graph),
                record.model_copy(update={"id": task_id, "goals": goals, **_read_program(program)}),
            )


def _read_goals(path: Path) -> dict[str, GoalsRecord]:
    """Return each task's goals by its id. The file lists them by scene, and then by the task's name."""
    listed = parse_json(read_text(path, MAX_JSON_BYTES), path)
    with input_errors(path):
        scenes = checked_as(dict[str, dict[str, dict[str, _ListedTask]]], listed)
    tasks = scenes.get("scene_1", {}).values()
    return {task_id: task["vh_goal"] for by_id in tasks for task_id, task in by_id.items()}


def _read_graph(path: Path, program: Path | None) -> TaskRecord:
    """Read a bare graph, or an object with an `init_graph`. A file in EAI's package gets its goals too."""
    value = parse_json(read_text(path, MAX_JSON_BYTES), path)
    with input_errors(path):
        if isinstance(value, dict) and "init_graph" in value:
            record = TaskRecord.model_validate(value)
        else:
            record = TaskRecord(init_graph=GraphRecord.model_validate(value))
    record.id = record.id or re.sub(r"^file(?=\d)", "", path.stem)
    if program:
        record = record.model_copy(update=_read_program(program))
    for folder in path.resolve().parents:
        if path.resolve().parent == folder / _DATASET / _GRAPHS / _BATCH and (folder / GOALS_FILE).is_file():
            record.goals = once_per_load(_read_goals, folder / GOALS_FILE).get(record.id)
    return record


def _program_of(graph: Path) -> Path | None:
    """The text file of the same name beside a graph, or where VirtualHome's dataset keeps it."""
    beside = graph.absolute().with_suffix(".txt")
    in_dataset = Path(*[_PROGRAMS if part == _GRAPHS else part for part in beside.parts])
    return next((path for path in (beside, in_dataset) if path.is_file()), None)


def _read_program(path: Path) -> dict[str, Any]:
    """Return a record's fields from a file that has a name, a description and then script lines."""
    lines = [line.strip() for line in read_text(path, MEGABYTE).splitlines() if line.strip()]
    program = [line for line in lines if line.startswith("[")]
    if not 0 < len(program) <= MAX_PLAN_LINES:
        raise InputError(f"{path}: expected 1 to {MAX_PLAN_LINES} lines such as [GRAB] <cup> (1.123)")
    name, *description = lines[: lines.index(program[0])] or [""]
    return {"name": name, "description": " ".join(description), "program": program}
