"""Looks through a folder for scenarios: lists its files, and tells scenarios from what else it holds."""

import os
import re
from collections.abc import Iterable
from fnmatch import fnmatch
from itertools import pairwise
from pathlib import Path

from ..core.errors import InputError, input_errors
from ..core.registry import WORLDS, every_world

_MAX_CHARACTERS_READ = 65_536
_TERRAIN = "#.~"
"""The letters for wall, floor and lava in a typed grid."""


def ending_of(file: Path, endings: Iterable[str]) -> str:
    """Return the first of the endings that the file's name has, or "". In an ending, `*` is any text."""
    for ending in endings:
        if fnmatch(file.name.lower(), f"*{ending}"):
            return ending
    return ""


def files_under(folder: Path) -> list[Path]:
    """Return the files under a folder, sorted by path, without hidden files or companion files.

    A companion file is one that a benchmark keeps beside its scenarios, and that holds no scenario. Links to
    folders are followed, once each. A folder that a world imports as a whole is listed in place of its files.
    Raises `InputError` if a folder cannot be listed.
    """
    files: list[Path] = []
    imported_whole: list[Path] = []
    visited: set[Path] = set()
    for name, inner_folders, file_names in os.walk(folder, onerror=_refuse, followlinks=True):
        here = Path(name)
        if here.resolve() in visited:
            inner_folders.clear()
            continue
        visited.add(here.resolve())
        if folder_importer(here):
            inner_folders.clear()
            imported_whole.append(here)
            continue
        inner_folders[:] = sorted(inner for inner in inner_folders if not inner.startswith("."))
        files += [here / file_name for file_name in file_names if not file_name.startswith(".")]
    for world in every_world():
        if world.companions and any(ending_of(file, world.importers) for file in files):
            files = [file for file in files if not ending_of(file, world.companions)]
    # A broken link stays, so that reading it says what is missing.
    return sorted(imported_whole + [file for file in files if file.is_file() or not file.exists()])


def folder_importer(folder: Path) -> str:
    """Return the "module:name" of the function that reads this folder as a whole, or "" if none does."""
    for world in WORLDS.values():
        for marker, importer in world.folder_importers.items():
            if os.path.isfile(folder / marker):  # noqa: PTH113  # pathlib raises if it may not look.
                return importer
    return ""


def json_importer(record: object) -> str:
    """Return the "module:name" of the function that reads files which begin with this record, or ""."""
    for world in WORLDS.values():
        for key, importer in world.json_importers.items():
            if _has_key(record, key) and not resembles_scenario(record):
                return importer
    return ""


def _has_key(value: object, key: str) -> bool:
    """Whether a JSON value has a key such as "nodes.0.id"."""
    for part in key.split("."):
        if isinstance(value, list):
            value = {str(index): item for index, item in enumerate(value)}
        if not isinstance(value, dict) or part not in value:
            return False
        value = value[part]
    return True


def _refuse(error: OSError) -> None:
    raise InputError(f"{error.filename}: {error.strerror}")


def resembles_scenario(record: object) -> bool:
    """Whether a JSON value was meant as a scenario or a trace, even if it has mistakes."""
    if not isinstance(record, dict):
        return False
    if isinstance(record.get("scenario"), dict):
        return resembles_scenario(record["scenario"])
    keys = {key.lower() for key in record}
    if "world" in keys and "instruction" in keys:
        return True
    if "world" not in keys and "instruction" not in keys:
        return False
    # The record has only one of those two keys, so most of its keys must be fields of some world's scenario.
    scenario_types = [world.load("world").scenario_type for world in WORLDS.values()]
    return any(len(keys & kind.model_fields.keys()) > len(keys) / 2 for kind in scenario_types)


def resembles_drawing(file: Path) -> bool:
    """Whether a text file was meant as a map: it has a mission, or two adjacent lines of walls and floor."""
    with input_errors(file), file.open(encoding="utf-8-sig", errors="replace") as opened:
        lines = opened.read(_MAX_CHARACTERS_READ).replace("\0", "").splitlines()
    if any(re.match(r"\s*mission\s*[:=]", line, re.IGNORECASE) for line in lines):
        return True
    return any(_is_grid_row(upper) and _is_grid_row(lower) for upper, lower in pairwise(lines))


def _is_grid_row(line: str) -> bool:
    """Whether at least half of a line is terrain."""
    letters = "".join(line.split())
    terrain = sum(map(letters.count, _TERRAIN))
    return terrain > 1 and terrain >= len(letters) / 2
