"""PDDL files as scenarios, and scenarios as PDDL files."""

from collections.abc import Iterable
from pathlib import Path

from ..core.errors import PathLike, input_errors, path_of
from ..core.writing import replaceable, written_whole
from ..envs.pddl.scenario import PddlScenario, from_files
from ..envs.scenario import Scenario, each_scenario
from ..envs.world import domain
from .load_cache import once_per_load
from .pddl_domains import find_domain, heading_of


def load_problem(path: Path) -> list[Scenario]:
    """A problem with its domain, which is looked for nearby. A domain's own file holds no scenario."""
    if once_per_load(heading_of, path).is_domain:
        return []
    return [from_files(find_domain(path), path)]


def save_pddl(scenarios: Iterable[object], folder: PathLike) -> None:
    """Write `domain.pddl`, and a problem `ID.pddl` for each scenario, for any planner to read.

    If `domain.pddl` has other rules, a problem gets its own `ID-domain.pddl`. Raises `InputError` rather than
    replace a file with other text.
    """
    folder = path_of(folder)
    with input_errors(folder):
        folder.mkdir(parents=True, exist_ok=True)
    for scenario in each_scenario(scenarios):
        rules = scenario.domain.text if isinstance(scenario, PddlScenario) else domain(scenario.world)
        domain_path = folder / "domain.pddl"
        if domain_path.exists() and not _holds(domain_path, rules):
            domain_path = folder / f"{scenario.id}-domain.pddl"
        _save_once(rules, domain_path)
        _save_once(scenario.to_pddl(), folder / f"{scenario.id}.pddl")


def _holds(path: Path, text: str) -> bool:
    with input_errors(path):
        return path.read_text(encoding="utf-8-sig", errors="replace").rstrip() == text.rstrip()


def _save_once(text: str, path: Path) -> None:
    if path.is_file() and _holds(path, text):
        return
    target = replaceable(path, "the PDDL", lambda old: _holds(old, text))
    with written_whole(target) as file, input_errors(path):
        file.write(text)
