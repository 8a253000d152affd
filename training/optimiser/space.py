"""Reads a space file, which says what the optimiser may change in an agent's file."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import prod
from pathlib import Path
from typing import Any

from pydantic import JsonValue

from ...agents.config import VERBATIM_TABLES, ModelSettings
from ...core.data import read_toml
from ...core.errors import InputError, PathLike, input_errors, path_of
from ...core.models import checked_as

FORMAT_VERSION = 1
MAX_CHOICES = 500
REWRITE = "rewrite"
UNSET = "unset"

Lines = dict[str, Any]
"""Lines of an agent's file, by dotted keys such as "model.system". The value None leaves a line out."""


@dataclass(frozen=True)
class Space:
    """The contents of a space file."""

    path: Path
    choices: dict[str, list[Any]]
    """The values that each line may have (see `Lines`). Those of a scale are in rising order."""
    texts: list[str]
    """The keys of the texts that may be rewritten."""
    rewriter: ModelSettings | None
    """The language model that rewrites them, if the file names one."""

    @property
    def size(self) -> int:
        """How many combinations of choices there are."""
        return prod(map(len, self.choices.values()))


def read_space(path: PathLike) -> Space:
    """Read a space file. Raises `InputError` if it is wrong, or changes nothing."""
    path = path_of(path)
    table = read_toml(path, FORMAT_VERSION, verbatim=VERBATIM_TABLES)
    rewriter = None
    if "rewriter" in table:
        with input_errors(f"{path}: [rewriter]"):
            rewriter = ModelSettings.model_validate(table.pop("rewriter"), context=path.parent)

    choices = {}
    texts = []
    for key, value in _dotted(table):
        with input_errors(f"{path}: {key}"):
            if key in choices or key in texts:
                raise InputError("this line is given twice")
            if _is_the_word(REWRITE, value):
                _check_is_a_prompt(key)
                texts.append(key)
            else:
                choices[key] = _checked_choices(value)

    with input_errors(path):
        if not choices and not texts:
            raise InputError("there is nothing to search; add a line such as reflection = [false, true]")
        if sum(map(len, choices.values())) > MAX_CHOICES:
            raise InputError(f"the lines may have at most {MAX_CHOICES} choices in all")
        if rewriter and not texts:
            raise InputError(f'[rewriter] has no effect unless a text is marked "{REWRITE}"')
    # In order of their keys, so that the order of the file's lines does not change the search.
    return Space(path, dict(sorted(choices.items())), sorted(texts), rewriter)


def is_a_scale(choices: list[Any]) -> bool:
    """Whether choices are three or more numbers, of which near ones are likely to do alike."""
    return len(choices) > 2 and all(type(choice) in (int, float) for choice in choices)


def _dotted(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield each value in nested tables, with its dotted key."""
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _dotted(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _checked_choices(value: object) -> list[Any]:
    if not isinstance(value, list) or not value:
        raise InputError(f'expected a list of choices, or "{REWRITE}" for a prompt; not {value!r:.60}')
    choices: list[Any] = checked_as(list[JsonValue], value)
    if len(set(map(repr, choices))) < len(choices):
        raise InputError("list each choice once")
    if any(_is_the_word(REWRITE, choice) for choice in choices):
        raise InputError(f'to have a text rewritten, give "{REWRITE}" alone, and not in a list')
    if is_a_scale(choices):
        return sorted(choices)
    return [None if _is_the_word(UNSET, choice) else choice for choice in choices]


def _check_is_a_prompt(key: str) -> None:
    """Refuse to let a model write any other line, such as an address or the name of a module."""
    *tables, name = key.split(".")
    if name != "system" and "settings" not in tables:
        raise InputError("only model.system and the texts under [settings] can be rewritten")


def _is_the_word(word: str, value: object) -> bool:
    return isinstance(value, str) and value.strip().lower() == word
