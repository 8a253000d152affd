"""A curriculum's state as JSON Lines: a header, then a line for each row of its buffer.

The file holds the curriculum's arguments and the outcomes, and nothing that a strategy can work out from
them. It therefore stays readable when a strategy, a generator or a default changes.
"""

import json
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field

from ...core.errors import InputError, PathLike, check_version, input_errors, path_of
from ...core.json_files import lines_of, parse_json
from ...core.models import FailsFast, Version1
from ...core.writing import checked_output_path, written_whole
from ...envs.scenario import Scenario, as_scenario
from .buffer import MAX_BUFFER
from .strategy import Share

FORMAT_VERSION = 1
Count = Annotated[int, Field(ge=0, lt=2**62)]
Tally = Annotated[float, Field(ge=0, lt=2**62)]


class SavedHeader(FailsFast, BaseModel, frozen=True, extra="forbid"):
    """The first line of a saved curriculum."""

    version: Version1 = 1
    curriculum: dict[str, Any]
    """The arguments that `afield.curriculum` was given."""
    buffer: Annotated[int, Field(ge=1, le=MAX_BUFFER)]
    """How many rows the buffer has room for."""
    rows: Count
    """How many lines follow."""
    clock: Count
    """The buffer's clock."""
    made: Count
    """How many scenarios have been offered to the buffer."""
    drawn: Count
    """How many scenarios of the seed's sequence have been used."""
    rung: Count
    """The ladder's present rung."""
    recent: list[Share]
    """The latest outcomes on that rung."""


class SavedRow(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    """A line after the header, without its scenario. `Buffer` says what each field means."""

    serial: Count
    seen: Count
    rung: Count
    tries: Tally
    wins: Tally
    score: float | None
    missed: str


def write_state(path: PathLike, header: SavedHeader, rows: Sequence[tuple[SavedRow, Scenario]]) -> None:
    """Write a state. The file appears only once it is whole, and replaces no file but a saved curriculum."""
    path = checked_output_path(path_of(path), "a saved curriculum", _is_saved_curriculum)
    with written_whole(path) as file, input_errors(path):
        file.write(json.dumps(header.model_dump(mode="json")) + "\n")
        for row, scenario in rows:
            file.write(json.dumps(row.model_dump() | {"scenario": scenario.to_dict()}) + "\n")


def read_state(
    path: PathLike, arguments: dict[str, Any]
) -> tuple[SavedHeader, list[tuple[SavedRow, Scenario]]]:
    """Return a state's header and rows.

    Raises `InputError` if the file is damaged, or was not saved by a curriculum with these arguments.
    """
    lines = _json_objects(path_of(path))
    _, first_line = next(lines, ("", {}))
    with input_errors(path):
        header = _read_header(first_line, arguments)
    rows = []
    for place, fields in islice(lines, header.buffer + 1):
        scenario = as_scenario(fields.pop("scenario", None), place)
        with input_errors(place):
            check_training(scenario, arguments["world"])
            row = SavedRow.model_validate(fields)
            if row.wins > row.tries:
                raise InputError("it has more wins than tries")
        rows.append((row, scenario))
    ids = {scenario.id for _, scenario in rows}
    if len(rows) != header.rows or len(ids) != header.rows or header.rows > header.buffer:
        raise InputError(f"{path}: expected {header.rows} different scenarios; it was cut short or edited")
    return header, rows


def check_training(scenario: Scenario, world: str) -> None:
    """Raise `InputError` unless a stored scenario is one that a curriculum of this world may give."""
    if scenario.world != world or scenario.tags.get("split") != "train":
        raise InputError(f"this is not a scenario of {world}'s `train` split")


def _read_header(fields: dict[str, Any], arguments: dict[str, Any]) -> SavedHeader:
    """Parse the first line, and check that it was saved by a curriculum with these arguments."""
    if "curriculum" not in fields:
        raise InputError("this is not a saved curriculum")
    check_version(fields.get("version"), FORMAT_VERSION)
    header = SavedHeader.model_validate(fields)
    for name, now in arguments.items():
        before = header.curriculum.get(name)
        if before != now:
            change = f"{name} was {json.dumps(before):.200}, and is now {json.dumps(now):.200}"
            raise InputError(f"it was saved by another curriculum: {change}")
    return header


def _is_saved_curriculum(path: Path) -> bool:
    _, first_line = next(_json_objects(path), ("", {}))
    return {"version", "curriculum", "buffer", "rows"} <= first_line.keys()


def _json_objects(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield each line's place, as "path:number", and its JSON object."""
    for number, line in lines_of(path):
        fields = parse_json(line.rstrip(), path, number)
        if not isinstance(fields, dict):
            raise InputError(f"{path}:{number}: expected a JSON object")
        yield f"{path}:{number}", fields
