"""Reads data files: those that are installed with the package, and a user's TOML."""

import json
import tomllib
from collections.abc import Collection
from importlib.resources import files
from typing import Any, TypeVar

from .errors import InputError, PathLike, check_version, input_errors, read_text
from .models import checked_as

MAX_TOML_BYTES = 1 << 20
Shape = TypeVar("Shape")


def packaged_text(package: str, name: str) -> str:
    return files(package).joinpath(name).read_text(encoding="utf-8")


def packaged(package: str, name: str, shape: type[Shape]) -> Shape:
    """A TOML or JSON file in a package's folder, checked against a model or a type."""
    parse = tomllib.loads if name.endswith(".toml") else json.loads
    return checked_as(shape, parse(packaged_text(package, name)))


def read_toml(path: PathLike, version: int, verbatim: Collection[str] = ()) -> dict[str, Any]:
    """A user's settings, less their version. Keys are in lower case, but for inside `verbatim`'s tables."""
    text = read_text(path, MAX_TOML_BYTES)
    with input_errors(path):
        try:
            table: dict[str, Any] = _in_lower_case(tomllib.loads(text), verbatim)
        except RecursionError:
            raise InputError("the TOML is nested too deeply") from None
        check_version(table.pop("version", version), version)
    return table


def _in_lower_case(value: Any, verbatim: Collection[str]) -> Any:
    if isinstance(value, list):
        return [_in_lower_case(one, verbatim) for one in value]
    if not isinstance(value, dict):
        return value
    table = {
        key.lower(): one if key.lower() in verbatim else _in_lower_case(one, verbatim)
        for key, one in value.items()
    }
    if len(table) < len(value):
        raise InputError("two keys differ only in letter case")
    return table
