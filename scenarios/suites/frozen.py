"""Reads a frozen suite from the package's data, and checks it against its hash."""

import hashlib
import json
import lzma
import tomllib
from collections.abc import Iterable
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ...core.errors import InputError, did_you_mean, input_errors
from ...envs.scenario import Scenario, as_scenario

FOLDER = Path(__file__).parent
_TAG = "suite"


class FrozenSuite(NamedTuple):
    """A suite's entry in suites.toml."""

    name: str
    file: str
    size: int
    """How many scenarios it has. They are the first lines of the file."""
    sha256: str
    """The hash of those lines, unpacked."""


SUITES = {
    name: FrozenSuite(name, **entry)
    for name, entry in tomllib.loads((FOLDER / "suites.toml").read_text(encoding="utf-8")).items()
}


def load_suite(name: str) -> list[Scenario]:
    """Read the scenarios of a frozen suite, which are the same in every release. Never train on them.

    Args:
        name: "afield-1", which has 800 scenarios, or "afield-1-mini", which has 100 of those.

    Returns:
        The scenarios. Each has the tags "suite", "split" and "difficulty".

    Raises:
        InputError: If there is no such suite, or its file is damaged.
    """
    return list(_scenarios_of(suite_named(name)))


def suite_named(name: str) -> FrozenSuite:
    """Return the suite of this name, in any letter case. Raises `InputError` if there is none."""
    tidy_name = str(name).strip().lower()
    if tidy_name not in SUITES:
        raise InputError(f"unknown suite {name!r}{did_you_mean(tidy_name, SUITES)}")
    return SUITES[tidy_name]


def suite_of(scenario: Scenario) -> FrozenSuite | None:
    """Return the frozen suite that a scenario's tag names, if any."""
    return SUITES.get(scenario.tags.get(_TAG, ""))


def refuse_if_frozen(scenario: Scenario) -> None:
    """Raise `InputError` if a scenario that is to be trained on is of a frozen suite."""
    if suite_of(scenario):
        raise InputError(f"scenario {scenario.id} is of a frozen suite, which nothing may be trained on")


def hash_of(lines: Iterable[bytes]) -> str:
    """Return the SHA-256 hash of a suite's lines, as `sha256sum` gives it."""
    return hashlib.sha256(b"".join(lines)).hexdigest()


@cache
def _scenarios_of(suite: FrozenSuite) -> tuple[Scenario, ...]:
    path = FOLDER / suite.file
    damaged = InputError(f"{path}: this file is not the suite {suite.name}; install afield again")
    try:
        with input_errors(path), lzma.open(path) as file:
            lines = list(islice(file, suite.size))
    except (lzma.LZMAError, EOFError):
        raise damaged from None
    if hash_of(lines) != suite.sha256:
        raise damaged

    scenarios = []
    for line in lines:
        fields = json.loads(line)
        fields["tags"][_TAG] = suite.name
        scenarios.append(as_scenario(fields))
    return tuple(scenarios)
