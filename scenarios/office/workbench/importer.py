"""Makes an office scenario of each of WorkBench's tasks. Its gold calls give the goal and the witness."""

from collections.abc import Iterator
from pathlib import Path

from ....core.errors import InputError, input_errors
from ....envs.office.call_syntax import parse_call
from ....envs.office.calls import Call, Refusal
from ....envs.office.goal import Goal, changes_between
from ....envs.office.layout import Layout
from ....envs.office.playing import DONE
from ....envs.office.rules import apply
from ....envs.office.scenario import Interface, OfficeScenario
from ....envs.office.state import Office
from ....envs.office.workbench.catalogue import SOFTWARE, checked_arguments
from ....envs.office.workbench.reads import READS
from ....envs.office.workbench.writes import canonical_call, command_for
from .csv_files import rows_in
from .tables import shared_records

_TASK_FOLDERS = {"tasks_and_outcomes": ("task", "outcome"), "queries_and_answers": ("query", "answer")}
"""Where the tasks are and what their two columns are called: in the 2026 release, and in that of 2024."""
_STEP_LIMITS: dict[Interface, int] = {"tools": 50, "screen": 250}


def load_folder(folder: Path) -> list[OfficeScenario]:
    """Read a copy of WorkBench's repository. Raises `InputError` if a file is missing or wrong."""
    records = shared_records(folder)
    with input_errors(folder):
        idle = OfficeScenario(
            instruction="",
            interface="tools",
            max_steps=_STEP_LIMITS["tools"],
            step_limits=_STEP_LIMITS,
            software=SOFTWARE.asset,
            records=records,
            now="2023-11-30 00:00",
            me="sam@atlas.com",
            notes="Meetings are held between 9am and 6pm.",
            layout=Layout(toolset="workbench"),
        )
    scenarios = []
    for place, tags, instruction, gold in _tasks_in(folder):
        with input_errors(place):
            if not instruction:
                raise InputError("the task is blank")
            solution, finished = _played(idle.first_office, gold)
            fields = {
                "instruction": instruction,
                "goal": Goal(changes=changes_between(idle.first_office, finished)),
                "solution": solution,
                "witness": [*map(command_for, solution), DONE],
                "tags": {"source": "workbench", "split": "test", **tags},
            }
            scenarios.append(idle.model_copy(update=fields))
    return scenarios


def _tasks_in(folder: Path) -> Iterator[tuple[str, dict[str, str], str, str]]:
    """Yield the place, tags, instruction and gold calls of each task of the newest release that is there."""
    for name, (task_column, gold_column) in _TASK_FOLDERS.items():
        files = sorted((folder / "data" / "processed" / name).glob(f"[!.]*_{name}.csv"))
        for file in files:
            domain = file.name.removesuffix(f"_{name}.csv")
            for index, (place, row) in enumerate(rows_in(file, (task_column, gold_column))):
                yield place, {"task": domain, "id": f"{domain}/{index}"}, row[task_column], row[gold_column]
        if files:
            return
    raise InputError(f"{folder}: there are no tasks in data/processed/{' or '.join(_TASK_FOLDERS)}")


def _played(office: Office, gold: str) -> tuple[list[Call], Office]:
    """The canonical calls of a list of gold calls, and the office after them."""
    calls = []
    try:
        for text in _texts_in(gold):
            spelled = parse_call(text)
            spelled = spelled._replace(name=spelled.name.removesuffix(".func"))
            arguments = checked_arguments(spelled)
            if spelled.name not in READS:
                calls.append(canonical_call(office, spelled.name, arguments))
                office = apply(office, calls[-1]).office
    except Refusal as refusal:
        raise InputError(f"a gold call fails: {refusal}") from None
    return calls, office


def _texts_in(gold: str) -> list[str]:
    """The texts of a list that is written as in Python."""
    given = parse_call(f"gold({gold})").positional
    if len(given) != 1 or not isinstance(given[0], list):
        raise InputError("expected a list of gold calls, such as []")
    return [str(text) for text in given[0]]
