"""Reads data files: those that are installed with the package, and a user's TOML."""

import json
import tomllib
from collections.abc import Collection
from importlib.resources import files
from typing import Any, TypeVar

from .errors import MEGABYTE, InputError, PathLike, check_version, input_errors, read_text
from .models import checked_as

MAX_TOML_BYTES = MEGABYTE
Shape = TypeVar("Shape")


def packaged_text(package: str, name: str) -> str:
    """Return the text of a file in a package's folder."""
    return files(package).joinpath(name).read_text(encoding="utf-8")


def packaged(package: str, name: str, shape: type[Shape]) -> Shape:
    """Read a TOML or JSON file in a package's folder, checked against a model or a type."""
    parse = tomllib.loads if name.endswith(".toml") else json.loads
    return checked_as(shape, parse(packaged_text(package, name)))


def read_toml(path: PathLike, version: int, verbatim: Collection[str] = ()) -> dict[str, Any]:
    """Read a user's TOML file, check any `version` in it, and return the rest.

    Keys are put in lower case, except inside the tables that `verbatim` names. Raises `InputError` if the
    file cannot be read, or is of another version.
    """
    text = read_text(path, MAX_TOML_BYTES)
    with input_errors(path):
        try:
            table: dict[str, Any] = _with_lower_case_keys(tomllib.loads(text), verbatim)
        except RecursionError:
            raise InputError("the TOML is nested too deeply") from None
        check_version(table.pop("version", version), version)
    return table


def _with_lower_case_keys(value: Any, verbatim: Collection[str]) -> Any:
    if isinstance(value, list):
        return [_with_lower_case_keys(item, verbatim) for item in value]
    if not isinstance(value, dict):
        return value
    table = {}
    for key, item in value.items():
        lower_key = key.lower()
        if lower_key in table:
            raise InputError("two keys differ only in letter case")
        table[lower_key] = item if lower_key in verbatim else _with_lower_case_keys(item, verbatim)
    return table
