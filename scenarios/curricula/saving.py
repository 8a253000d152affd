"""A curriculum's state as JSON Lines: a header, then a line for each row of its buffer.

It holds what was asked for and what happened, and nothing that a strategy can work out from those, so it
stays readable when a strategy, a generator or a default changes.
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
from ...core.writing import replaceable, written_whole
from ...envs.scenario import Scenario, as_scenario
from .strategies import MAX_BUFFER, Share

FORMAT_VERSION = 1
Count = Annotated[int, Field(ge=0, lt=2**62)]
Tally = Annotated[float, Field(ge=0, lt=2**62)]


class Header(FailsFast, BaseModel, frozen=True, extra="forbid"):
    version: Version1 = 1
    curriculum: dict[str, Any]
    """The arguments that `afield.curriculum` was given."""
    buffer: Annotated[int, Field(ge=1, le=MAX_BUFFER)]
    rows: Count
    clock: Count
    made: Count
    drawn: Count
    rung: Count
    recent: list[Share]


class Row(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    serial: Count
    seen: Count
    rung: Count
    tries: Tally
    wins: Tally
    score: float | None
    missed: str


def write_state(path: PathLike, header: Header, rows: Sequence[tuple[Row, Scenario]]) -> None:
    """The file appears only once it is whole, and replaces no file but a saved curriculum."""
    path = replaceable(path_of(path), "a saved curriculum", _is_state)
    with written_whole(path) as file, input_errors(path):
        file.write(json.dumps(header.model_dump(mode="json")) + "\n")
        for row, scenario in rows:
            file.write(json.dumps(row.model_dump() | {"scenario": scenario.to_dict()}) + "\n")


def read_state(path: PathLike, arguments: dict[str, Any]) -> tuple[Header, list[tuple[Row, Scenario]]]:
    lines = _objects(path_of(path))
    first = next(lines, ("", {}))[1]
    with input_errors(path):
        if "curriculum" not in first:
            raise InputError("this is not a saved curriculum")
        check_version(first.get("version"), FORMAT_VERSION)
        header = Header.model_validate(first)
        for name, now in arguments.items():
            if (before := header.curriculum.get(name)) != now:
                change = f"{name} was {json.dumps(before):.200}, and is now {json.dumps(now):.200}"
                raise InputError(f"it was saved by another curriculum: {change}")
    rows = []
    for place, value in islice(lines, header.buffer + 1):
        scenario = as_scenario(value.pop("scenario", None), place)
        with input_errors(place):
            check_training(scenario, arguments["world"])
            if (row := Row.model_validate(value)).wins > row.tries:
                raise InputError("it has more wins than tries")
            rows.append((row, scenario))
    if not len(rows) == len({scenario.id for _, scenario in rows}) == header.rows <= header.buffer:
        raise InputError(f"{path}: expected {header.rows} different scenarios; it was cut short or edited")
    return header, rows


def check_training(scenario: Scenario, world: str) -> None:
    if (scenario.world, scenario.tags.get("split")) != (world, "train"):
        raise InputError(f"this is not a scenario of {world}'s `train` split")


def _is_state(path: Path) -> bool:
    _, first = next(_objects(path), ("", {}))
    return {"version", "curriculum", "buffer", "rows"} <= first.keys()


def _objects(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    for number, line in lines_of(path):
        if not isinstance(value := parse_json(line.rstrip(), path, number), dict):
            raise InputError(f"{path}:{number}: expected a JSON object")
        yield f"{path}:{number}", value
