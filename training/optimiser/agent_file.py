"""An agent's TOML file as nested dicts: reading it, changing its lines, and saving it in another folder."""

import os
import re
import sys
from collections.abc import Iterator
from copy import deepcopy
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import tomli_w

from ...agents.config import BUILT_IN, FORMAT_VERSION, LEARNER_SUFFIX, VERBATIM_TABLES, AgentConfig
from ...core.data import read_toml
from ...core.errors import InputError, input_errors, path_of
from .space import Lines

Fields = dict[str, Any]
"""The tables and values of an agent's file. Once it is checked, each path in it is an absolute `Path`."""
_IMPORTED_NAME = re.compile(r"(?P<package>\w+)[\w.]*:[\w.]+")
_INSTALLED = {"site-packages", "dist-packages"}


def read_fields(agent: str) -> Fields:
    """Return the checked fields of a TOML file, or of the file that a name would have."""
    fields = BUILT_IN.get(agent.lower(), {"reasoner": agent})
    folder = Path.cwd()
    if agent.lower().endswith(".toml"):
        fields = read_toml(path_of(agent), FORMAT_VERSION, verbatim=VERBATIM_TABLES)
        folder = path_of(agent).parent
    with input_errors(agent):
        return checked(fields, folder)[0]


def checked(fields: Fields, folder: Path) -> tuple[Fields, Fields]:
    """Check fields whose relative paths start from `folder`. Raises `ValueError` if they are wrong.

    Returns:
        The same fields with absolute paths, and all the agent's settings, defaults included.
    """
    settings = AgentConfig.model_validate(_with_paths_as_text(fields, None), context=folder).model_dump()
    return _with_paths_from(settings, fields), settings


def with_lines(fields: Fields, lines: Lines) -> Fields:
    """Return a copy of the fields with these lines set. Tables are added as they are needed."""
    changed = deepcopy(fields)
    for key, value in lines.items():
        *tables, name = key.split(".")
        table: Any = changed
        for part in tables:
            if isinstance(table, list) and part.isdecimal() and int(part) < len(table):
                table = table[int(part)]
            elif isinstance(table, dict):
                table = table.setdefault(part, {})
            else:
                table = None
        if not isinstance(table, dict):
            raise InputError(f"{'.'.join(tables)} is not a table of the agent's file")
        if value is None:
            table.pop(name, None)
        else:
            table[name] = deepcopy(value)
    return changed


def value_at(fields: Fields, key: str) -> Any:
    """Return the value of the line with this dotted key, or None if there is no such line."""
    value: Any = fields
    for part in key.split("."):
        if isinstance(value, list | tuple):
            value = {str(number): item for number, item in enumerate(value)}
        value = value.get(part) if isinstance(value, dict) else None
    return value


def as_toml(fields: Fields, folder: Path | None = None) -> str:
    """Return the text of an agent's file, with absolute paths.

    If the file is for a `folder`, its paths are relative to that, and it says where the user's modules are.
    """
    modules = next(_folders_of_own_modules(fields), None)
    if folder and modules:
        fields = {"modules": modules} | fields
    # A string of several lines is easier to read, but TOML cannot keep a carriage return in one.
    is_safe = "\\r" not in repr(fields)
    return tomli_w.dumps(_with_paths_as_text(fields, folder and folder.resolve()), multiline_strings=is_safe)


def _with_paths_from(settings: Any, typed: Any) -> Any:
    """Return what the user typed, but with the absolute `Path` wherever the checked settings have one."""
    if isinstance(settings, Path):
        return settings
    if isinstance(typed, dict) and isinstance(settings, dict):
        if settings.get("weights") and str(typed.get("reasoner")).strip().lower().endswith(LEARNER_SUFFIX):
            settings["reasoner"] = settings["weights"]  # In the short form, this line is the path.
        return {key: _with_paths_from(settings.get(key), value) for key, value in typed.items()}
    if isinstance(typed, list) and isinstance(settings, list | tuple):
        return [_with_paths_from(*pair) for pair in zip(settings, typed, strict=True)]
    return typed


def _with_paths_as_text(value: Any, folder: Path | None) -> Any:
    """Turn each `Path` into text. It is relative to any `folder` that is in the same top-level folder."""
    if isinstance(value, dict):
        return {key: _with_paths_as_text(item, folder) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_paths_as_text(item, folder) for item in value]
    if not isinstance(value, Path):
        return value
    path = value.parent.resolve() / value.name
    if folder and path.parts[:2] == folder.parts[:2]:
        path = Path(os.path.relpath(path, folder))
    return path.as_posix()


def _folders_of_own_modules(value: Any) -> Iterator[Path]:
    """Yield the folder from which each "module:name" in a value is imported, unless it is installed."""
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _folders_of_own_modules(item)
    match = _IMPORTED_NAME.fullmatch(value.strip()) if isinstance(value, str) else None
    if not match or match["package"] in ("afield", "__main__", *sys.stdlib_module_names):
        return
    spec = find_spec(match["package"])
    if spec:
        for place in spec.submodule_search_locations or [str(spec.origin)]:
            if not _INSTALLED & set(Path(place).parts):
                yield Path(place).absolute().parent
