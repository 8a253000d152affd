"""A run's `configuration.json`: what must be the same for the run to resume, and its planned length."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...core.errors import InputError, PathLike, check_version, input_errors, path_of, read_text
from ...core.json_files import MAX_JSON_BYTES, parse_json
from ...core.registry import lookup
from ...core.version import __version__
from ...core.writing import written_whole
from ...envs.scenario import Scenario
from ...scenarios.files import EPISODES

CONFIGURATION = "configuration.json"
FORMAT_VERSION = 1
_FIRST_RELEASE = "0.1.0"
_FIRST_GENERATOR = 1
_NOT_COMPARED = {
    "version",
    "afield_version",
    "planned",
    "generators",
    "agent_parts",
    "agent_code",
    "checkpoint",
}


@dataclass(frozen=True)
class Origin:
    """The facts about a run that a report needs and its traces do not hold."""

    planned: int | None = None
    """How many episodes the whole run has, not counting later tries. None if that is not known."""
    afield_version: str = __version__


def origin_of(run: PathLike) -> Origin:
    """Return the `Origin` of a run, given its folder or its `episodes.jsonl`.

    If the run has no configuration that can be read, the fields have their defaults.
    """
    path = path_of(run)
    try:
        stored = read_configuration(path.parent if path.name == EPISODES else path)
    except InputError:  # The traces may still be of a format that this release reads.
        stored = None
    return Origin(stored.get("planned"), stored["afield_version"]) if stored else Origin()


def read_configuration(folder: Path) -> dict[str, Any] | None:
    """Return the folder's configuration, or None if it has none that afield wrote.

    Raises:
        InputError: If it is of a later format.
    """
    path = folder / CONFIGURATION
    try:
        stored = parse_json(read_text(path, MAX_JSON_BYTES), path)
    except InputError:
        return None
    is_ours = isinstance(stored, dict) and (
        stored.keys() >= {"version", "afield_version"} or stored.keys() >= {"version", "command", "agent"}
    )
    if not is_ours:
        return None
    with input_errors(path):
        check_version(stored["version"], FORMAT_VERSION)
    return _migrated(stored)


def _migrated(stored: dict[str, Any]) -> dict[str, Any]:
    """Return a stored configuration with the fields that afield 0.1.0 did not record filled in."""
    added: dict[str, Any] = {"afield_version": _FIRST_RELEASE}
    if "planned" not in stored and stored.keys() >= {"splits", "episodes", "repeats"}:
        added["planned"] = len(stored["splits"]) * stored["episodes"] * stored["repeats"]
    return added | stored


def write_configuration(folder: Path, configuration: dict[str, Any]) -> None:
    """Replace the folder's configuration in one step."""
    stamped = {"version": FORMAT_VERSION, "afield_version": __version__} | configuration
    with written_whole(folder / CONFIGURATION) as file, input_errors(folder):
        print(json.dumps(stamped, indent=1, default=int), file=file)


def generator_versions(samples: Iterable[Scenario]) -> dict[str, int]:
    """Return the version of each world's generator, which a configuration stores under "generators".

    An imported benchmark's scenarios, which have the tag "source", do not change with the generator.
    """
    worlds = [scenario.world for scenario in samples if "source" not in scenario.tags]
    with_generator = [world for world in worlds if lookup(world).generator or lookup(world).data_generator]
    return {world: lookup(world).load("generator").version for world in with_generator}


def refuse_foreign_configuration(folder: Path) -> None:
    """Raise `InputError` if the folder has a `configuration.json` that afield did not write."""
    path = folder / CONFIGURATION
    if path.exists() and read_configuration(folder) is None:
        raise InputError(
            f"{path}: afield did not write this file, and would replace it; choose another folder"
        )


def agree(folder: Path, configuration: dict[str, Any], *, is_new: bool) -> dict[str, Any]:
    """Store a new run's configuration, or check that a stopped run has the same one.

    Args:
        folder: The run's folder.
        configuration: Every setting that affects the results, and under "command" the name of the command,
            such as "evaluate". Its "planned" count of episodes may change from one call to the next.
        is_new: Whether the folder has no episodes yet.

    Returns:
        The configuration that the run began with.

    Raises:
        InputError: If another command began the folder's run, or the configuration has changed.
    """
    refuse_foreign_configuration(folder)
    stored = read_configuration(folder)
    command = configuration["command"]
    if stored is None and is_new:
        stored = configuration
    if stored is None or stored.get("command") != command:
        raise InputError(
            f"{folder}: this folder already holds a run, which `{command}` did not begin; choose another"
        )
    if is_new:
        write_configuration(folder, configuration)
        return dict(configuration)
    _check_generators(folder, stored, configuration)
    _check_options(folder, stored, configuration)
    if configuration.get("planned", 0) > stored.get("planned", 0):
        stored["planned"] = configuration["planned"]
        write_configuration(folder, stored)
    return stored


def _check_generators(folder: Path, stored: dict[str, Any], configuration: dict[str, Any]) -> None:
    """Raise `InputError` if the version of a world's generator has changed since the run began."""
    for world, now in configuration.get("generators", {}).items():
        before = stored["generators"].get(world, now) if "generators" in stored else _FIRST_GENERATOR
        if before != now:
            raise InputError(
                f"{folder}: this run cannot resume. It began with version {before} of the {world} generator, "
                f"and version {now} makes other scenarios. `afield report` still reads it; "
                "to play, choose another folder"
            )


def _check_options(folder: Path, stored: dict[str, Any], configuration: dict[str, Any]) -> None:
    """Raise `InputError` if a setting differs from the stored one, unless it is in `_NOT_COMPARED`."""
    wanted = json.loads(json.dumps(configuration, default=int))
    for name in wanted | stored:
        before, now = stored.get(name), wanted.get(name)
        if before != now and name not in _NOT_COMPARED:
            raise InputError(
                f"{folder}: this folder already holds a run, and the configuration has changed: "
                f"{name} was {json.dumps(before):.200}, and is now {json.dumps(now):.200}. "
                "Change it back to resume, or choose another folder"
            )
