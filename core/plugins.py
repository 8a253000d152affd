"""Finds what installed packages offer through entry points, and imports a user's own modules."""

import sys
from collections.abc import Mapping
from functools import lru_cache
from importlib import import_module
from importlib.metadata import entry_points
from pathlib import Path
from traceback import extract_tb
from types import ModuleType

from .errors import InputError, path_of

WORLDS_GROUP = "afield.worlds"
AGENTS_GROUP = "afield.agents"


def installed_worlds() -> Mapping[str, str]:
    """Return the name of each world that a package offers, with the module that registers it."""
    return _offered(WORLDS_GROUP, tuple(sys.path))


def installed_agents() -> Mapping[str, str]:
    """Return the name of each agent that a package offers, with its "module:name"."""
    return _offered(AGENTS_GROUP, tuple(sys.path))


@lru_cache(maxsize=8)
def _offered(group: str, search_path: tuple[str, ...]) -> dict[str, str]:
    """Read the packages' metadata, and import nothing. `search_path` is only the cache's key."""
    try:
        return {entry.name.lower(): entry.value for entry in entry_points(group=group)}
    except Exception:  # One package with unreadable metadata makes the whole search fail.
        return {}


def import_users_module(name: str) -> ModuleType:
    """Import a Python file, or a module that is installed or in the working folder.

    The file's folder, or the working folder, stays on `sys.path`, which worker processes inherit.
    Raises `InputError` if the import fails.
    """
    is_file = name.endswith(".py")
    file = path_of(name).absolute()
    if is_file and not file.is_file():
        raise InputError(f"{name}: there is no such file")

    folder = file.parent if is_file else Path.cwd()
    if str(folder) not in sys.path:
        sys.path.append(str(folder))  # Last, so that no file there can hide an installed module.
    try:
        module = import_module(file.stem if is_file else name)
    except Exception as error:  # Importing a module runs it.
        raise InputError(f"cannot load {name}: {describe_import_error(error)}") from error

    if is_file and Path(getattr(module, "__file__", None) or "").resolve() != file.resolve():
        raise InputError(f"{name}: another module is already called {file.stem!r}; rename the file")
    return module


def describe_import_error(error: BaseException) -> str:
    """Return an error's type and message, and the line of the imported module that raised it."""
    description = f"{type(error).__name__}: {error}"
    for frame in reversed(extract_tb(error.__traceback__)):
        if frame.name == "<module>":
            return f"{description} ({Path(frame.filename).name}, line {frame.lineno})"
    return description
