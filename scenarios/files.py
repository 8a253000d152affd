"""Reads and writes files of scenarios: our JSON and JSON Lines, and whatever a world imports."""

import json
from collections.abc import Callable, Iterable, Iterator
from fnmatch import fnmatch
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from ..core.errors import InputError, PathLike, path_of, read_text, reading
from ..core.registry import WORLDS
from ..core.writing import replaceable, written_whole
from ..envs.scenario import Scenario, as_scenario, each_scenario

MOST_BYTES = 64 << 20
"""Of a JSON file, or of one line of a JSON Lines file."""
EPISODES = "episodes.jsonl"


def load_scenarios(path: PathLike) -> list[Scenario]:
    """The scenarios in a file, or in all the files under a folder, in the order of their paths."""
    path = path_of(path)
    importers: dict[str, Callable[[Path], list[Scenario]]] = {
        suffix: resolve_name(location)
        for world in WORLDS.values()
        for suffix, location in world.importers.items()
    }
    readers = importers | {".json": _read_json, ".jsonl": _read_lines}
    if (path / EPISODES).is_file():  # A run's folder, whose other JSON files are reports.
        path /= EPISODES
    if path.is_dir():
        files = [file for file in sorted(path.rglob("*")) if file.is_file() and not file.name.startswith(".")]
        # ALFWorld's download has PDDL and JSON files of its own beside its games, so one format is read.
        formats = [*([suffix] for suffix in importers if suffix != ".txt"), [".json", ".jsonl"], [".txt"]]
        found = ([file for file in files if _ending(file, suffixes)] for suffixes in formats)
        chosen = next(filter(None, found), [])
    elif not path.exists():
        raise InputError(f"{path}: there is no such file or folder")
    elif not _ending(path, readers):
        raise InputError(f"{path}: expected a folder, or a file that ends in {', '.join(readers)}")
    else:
        chosen = [path]
    scenarios = [scenario for file in chosen for scenario in readers[_ending(file, readers)](file)]
    if not scenarios:
        raise InputError(
            f"{path}: found no scenarios (in {', '.join(readers)} files; "
            "domains and unsolvable games do not count)"
        )
    return scenarios


def save_scenarios(scenarios: Iterable[object], path: PathLike) -> None:
    """Write JSON Lines, a scenario a line. The file appears only once it is whole.

    Raises `InputError` rather than replace a file that was not saved in this way.
    """
    path = path_of(path)
    if path.suffix.lower() != ".jsonl":
        raise InputError(f"{path}: scenarios are saved as JSON Lines, so the name must end in .jsonl")
    if path.name.lower() == EPISODES:
        raise InputError(f"{path}: that is the name of a run's traces; choose another")
    with written_whole(replaceable(path, "a file of scenarios", _was_saved)) as file, reading(path):
        file.writelines(
            json.dumps(scenario.to_dict(path.parent)) + "\n" for scenario in each_scenario(scenarios)
        )


def _was_saved(path: Path) -> bool:
    """Whether each line is just as `save_scenarios` writes it, which a typed one is not."""
    for number, line in lines_of(path):
        scenario = as_scenario(parse_json(line, path, number), folder=path.parent)
        if json.dumps(scenario.to_dict(path.parent)) != line.rstrip():
            return False
    return True


def parse_json(text: str, path: PathLike, first_line: int = 1) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{path}:{first_line + error.lineno - 1}:{error.colno}: not JSON: {error.msg}"
        ) from None
    except (RecursionError, ValueError):
        raise InputError(
            f"{path}:{first_line}: the JSON is nested too deeply, or a number is too long"
        ) from None


def lines_of(path: Path) -> Iterator[tuple[int, str]]:
    """The lines of a JSON Lines file that are not blank, with their numbers."""
    with reading(path), path.open(encoding="utf-8-sig") as file:
        for number, line in enumerate(iter(lambda: file.readline(MOST_BYTES), ""), 1):
            if len(line) == MOST_BYTES:
                raise InputError(f"line {number} is longer than the limit of {MOST_BYTES >> 20} MB")
            if not line.isspace():
                yield number, line


def _ending(file: Path, endings: Iterable[str]) -> str:
    return next((ending for ending in endings if fnmatch(file.name.lower(), f"*{ending}")), "")


def _read_json(path: Path) -> list[Scenario]:
    value = parse_json(read_text(path, MOST_BYTES), path)
    if isinstance(value, list):
        return [
            as_scenario(one, f"{path}: scenario {number}", path.parent) for number, one in enumerate(value, 1)
        ]
    return [as_scenario(value, str(path), path.parent)]


def _read_lines(path: Path) -> list[Scenario]:
    values = ((number, parse_json(line.rstrip(), path, number)) for number, line in lines_of(path))
    # A run's traces hold their scenarios.
    return [
        as_scenario(
            value.get("scenario", value) if isinstance(value, dict) else value,
            f"{path}:{number}",
            path.parent,
        )
        for number, value in values
    ]
