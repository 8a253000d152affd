"""Reads and writes files of scenarios: our JSON and JSON Lines, and whatever a world imports."""

import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from pkgutil import resolve_name
from typing import NamedTuple

from ..core.errors import InputError, PathLike, input_errors, path_of, read_text
from ..core.json_files import MAX_JSON_BYTES, lines_of, parse_json
from ..core.registry import every_world
from ..core.writing import checked_output_path, written_whole
from ..envs.scenario import Scenario, as_scenario, each_scenario
from .folders import (
    ending_of,
    files_under,
    folder_importer,
    json_importer,
    resembles_drawing,
    resembles_scenario,
)
from .load_cache import one_load

EPISODES = "episodes.jsonl"
"""The file of a run's traces."""
_CURRICULUM_SCENARIOS = "scenarios.jsonl"
"""In a curriculum's run, the scenarios of every round."""
_JSON_ENDINGS = (".json", ".jsonl", ".jsonl.xz")
_FOLDER = "folder"
"""The format of a scenario from a folder that a world imports as a whole."""
_PLAYED = "played"
"""The format of a scenario that comes from a run's folder, where one scenario may occur many times."""


class _Loaded(NamedTuple):
    """A scenario, and the kind of file that it came from."""

    scenario: Scenario
    format: str
    """The file's ending, such as ".pddl", or `_PLAYED` if the scenario comes from a run."""


def load_scenarios(path: PathLike) -> list[Scenario]:
    """Read the scenarios in a file, or in all the files under a folder, in the order of their paths.

    A run gives each of its scenarios once, however often it was played.

    Args:
        path: A file of saved scenarios, a run, a file that a world imports (such as an ALFWorld game or a
            PDDL problem), or a folder that has any of those under it.

    Returns:
        The scenarios. A scenario that is there in two formats is given once.

    Raises:
        InputError: If there are none, or if one cannot be read.
    """
    path = path_of(path)
    importers: dict[str, str] = {}
    for world in every_world():
        importers.update(world.importers)
    endings = [*importers, *_JSON_ENDINGS]
    if not path.exists():
        raise InputError(f"{path}: there is no such file or folder")
    loaded: list[_Loaded] = []
    with one_load():
        if path.is_dir():
            for file in files_under(path):
                loaded += _read_if_scenarios(file, ending_of(file, endings), importers)
        else:
            ending = ending_of(path, endings)
            if not ending:
                raise InputError(f"{path}: expected a folder, or a file that ends in {', '.join(endings)}")
            loaded += _read(path, ending, importers)
    if not loaded:
        raise InputError(
            f"{path}: found no scenarios (in {', '.join(endings)} files; "
            "domains and unsolvable games do not count)"
        )
    return _without_repeats(loaded)


def save_scenarios(scenarios: Iterable[object], path: PathLike) -> None:
    """Write scenarios as JSON Lines, one a line. The file appears only once it is whole.

    Data that many scenarios share, such as a PDDL domain, is saved once in a folder `assets` beside the file.

    Args:
        scenarios: The scenarios, or their dicts.
        path: The file, whose name must end in `.jsonl`.

    Raises:
        InputError: If it cannot be written, or would replace a file that was not saved in this way.
    """
    path = path_of(path)
    if path.suffix.lower() != ".jsonl":
        raise InputError(f"{path}: scenarios are saved as JSON Lines, so the name must end in .jsonl")
    if path.name.lower() == EPISODES:
        raise InputError(f"{path}: that is the name of a run's traces; choose another")
    with (
        written_whole(checked_output_path(path, "a file of scenarios", _was_saved)) as file,
        input_errors(path),
    ):
        file.writelines(
            json.dumps(scenario.to_dict(path.parent)) + "\n" for scenario in each_scenario(scenarios)
        )


def _was_saved(path: Path) -> bool:
    """Whether each line is exactly as `save_scenarios` writes it. A file typed by hand will differ."""
    for number, line in lines_of(path):
        scenario = as_scenario(parse_json(line, path, number), folder=path.parent)
        if json.dumps(scenario.to_dict(path.parent)) != line.rstrip():
            return False
    return True


def _read_if_scenarios(file: Path, ending: str, importers: Mapping[str, str]) -> list[_Loaded]:
    """Read a file that was found in a folder, unless it is JSON or text that was never meant as scenarios."""
    if file.is_dir():
        return _imported(folder_importer(file), file, _FOLDER)
    if not ending or (ending in _JSON_ENDINGS and not _has_scenarios(file)):
        return []
    try:
        return _read(file, ending, importers)
    except InputError:
        if ending == ".txt" and not resembles_drawing(file):
            return []
        raise


def _has_scenarios(file: Path) -> bool:
    """Whether a JSON or JSON Lines file seems meant to hold scenarios or traces."""
    for _, record in _records(file):
        if resembles_scenario(record) or json_importer(record):
            return True
        if isinstance(record, dict) and "curriculum" in record:  # The header of a curriculum's state.
            return False
    return False


def _read(file: Path, ending: str, importers: Mapping[str, str]) -> list[_Loaded]:
    """Read a file with a world's importer if there is one for its ending, and otherwise as afield's JSON."""
    if ending in importers:
        return _imported(importers[ending], file, ending)
    is_in_run = file.name == _CURRICULUM_SCENARIOS and file.with_name(EPISODES).exists()
    file_format = _PLAYED if is_in_run else ".json"
    loaded: list[_Loaded] = []
    for place, record in _records(file):
        if not loaded and json_importer(record):
            return _imported(json_importer(record), file, f"imported {ending}")
        if isinstance(record, dict) and "scenario" in record:  # A trace.
            loaded.append(_Loaded(as_scenario(record["scenario"], place, file.parent), _PLAYED))
        else:
            loaded.append(_Loaded(as_scenario(record, place, file.parent), file_format))
    return loaded


def _imported(importer: str, path: Path, file_format: str) -> list[_Loaded]:
    return [_Loaded(scenario, file_format) for scenario in resolve_name(importer)(path)]


def _records(file: Path) -> Iterator[tuple[str, object]]:
    """Yield (place, value) for each record of a JSON or JSON Lines file.

    The place is for error messages, such as "tasks.jsonl:3".
    """
    if ending_of(file, [".jsonl", ".jsonl.xz"]):
        # An agent's notes can make a trace of any length.
        for number, line in lines_of(file, None if file.name == EPISODES else MAX_JSON_BYTES):
            yield f"{file}:{number}", parse_json(line.rstrip(), file, number)
        return
    value = parse_json(read_text(file, MAX_JSON_BYTES), file)
    if isinstance(value, list):
        for number, record in enumerate(value, 1):
            yield f"{file}: scenario {number}", record
    else:
        yield str(file), value


def _without_repeats(loaded: list[_Loaded]) -> list[Scenario]:
    """Drop the repeats of a scenario that a run played several times, or that is there in several formats.

    Copies within one format are kept, since a benchmark may have the same task twice.
    """
    formats = {item.format for item in loaded}
    if len(formats) == 1 and _PLAYED not in formats:
        return [item.scenario for item in loaded]

    # Take each scenario from the first format that has it, and from a run only if no other file has it.
    chosen_format: dict[str, str] = {}
    for scenario, file_format in loaded:
        if file_format != _PLAYED:
            chosen_format.setdefault(scenario.id, file_format)
    scenarios = []
    played: set[tuple[str, str | None]] = set()
    for scenario, file_format in loaded:
        if file_format != chosen_format.get(scenario.id, _PLAYED):
            continue
        if file_format == _PLAYED:
            # The split is part of the key, because an audit must see a scenario that is in two splits.
            key = (scenario.id, scenario.tags.get("split"))
            if key in played:
                continue
            played.add(key)
        scenarios.append(scenario)
    return scenarios
