"""Loads PDDL files as scenarios, and saves scenarios as PDDL files."""

import re
from collections.abc import Iterable
from pathlib import Path

from ..core.errors import PathLike, input_errors, path_of
from ..core.writing import checked_output_path, written_whole
from ..envs.pddl.scenario import PddlScenario, from_files
from ..envs.scenario import Scenario, each_scenario
from ..envs.world import domain
from .ontology import in_split, is_test, source_split
from .pddl_domains import find_domain, is_domain

_SPLIT_COMMENT = re.compile(r"^; afield split: (\w+)", re.MULTILINE)


def load_problem(path: Path) -> list[Scenario]:
    """Return a problem file's one scenario, looking nearby for its domain. A domain's file has none."""
    if is_domain(path):
        return []
    scenario = from_files(find_domain(path), path)
    marked = _SPLIT_COMMENT.search(scenario.problem)
    return [in_split(scenario, marked[1]) if marked else scenario]


def save_pddl(scenarios: Iterable[object], folder: PathLike) -> None:
    """Write `domain.pddl`, and a problem `ID.pddl` for each scenario, for any planner to read.

    If `domain.pddl` is a different domain, a problem gets its own `ID-domain.pddl`.

    Args:
        scenarios: The scenarios to write, with nothing hidden.
        folder: Where to write them. It is made if it does not exist.

    Raises:
        InputError: If a scenario's world has no PDDL, a file cannot be written, or one with other text would
            have to be replaced.
    """
    folder = path_of(folder)
    with input_errors(folder):
        folder.mkdir(parents=True, exist_ok=True)
    for scenario in each_scenario(scenarios):
        domain_text = _domain_of(scenario)
        domain_path = folder / "domain.pddl"
        if domain_path.exists() and not _has_text(domain_path, domain_text):
            domain_path = folder / f"{scenario.id}-domain.pddl"
        _write_if_absent(domain_path, domain_text)
        _write_if_absent(folder / f"{scenario.id}.pddl", _problem_of(scenario))


def _problem_of(scenario: Scenario) -> str:
    """A test scenario's problem ends with a comment that names its split, so that it stays a test."""
    text = scenario.to_pddl()
    if is_test(scenario) and not _SPLIT_COMMENT.search(text):
        split = re.sub(r"\W", "_", source_split(scenario))
        return f"{text.rstrip()}\n; afield split: {split}\n"
    return text


def _domain_of(scenario: Scenario) -> str:
    if isinstance(scenario, PddlScenario):
        return scenario.domain.text
    return domain(scenario)


def _has_text(path: Path, text: str) -> bool:
    """Whether a file holds this text, but for white space at the end."""
    with input_errors(path):
        return path.read_text(encoding="utf-8-sig", errors="replace").rstrip() == text.rstrip()


def _write_if_absent(path: Path, text: str) -> None:
    """Write a file unless it has this text already. Raises `InputError` if it has other text."""
    if path.is_file() and _has_text(path, text):
        return
    target = checked_output_path(path, "the PDDL", lambda existing: _has_text(existing, text))
    with written_whole(target) as file, input_errors(path):
        file.write(text)
