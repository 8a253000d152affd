"""PDDL files as scenarios, and scenarios as PDDL files."""

import re
from collections.abc import Iterable
from pathlib import Path

from ..core.errors import InputError, PathLike, path_of, read_text, reading
from ..envs.pddl.scenario import PddlScenario, from_files
from ..envs.scenario import Scenario, each_scenario
from ..envs.world import domain
from ..planners.syntax import MOST_BYTES


def load_problem(path: Path) -> list[Scenario]:
    """A problem with the domain that stands beside it. A domain's own file holds no scenario."""
    if re.match(
        r"\s*\(\s*define\s*\(\s*domain\b", re.sub(";.*", "", read_text(path, MOST_BYTES)), re.IGNORECASE
    ):
        return []
    beside = {file.name.lower(): file for file in path.parent.glob("*[Dd][Oo][Mm][Aa][Ii][Nn]*")}
    for name in ("{}-domain", "{}_domain", "domain-{}", "domain_{}", "domain"):
        if found := beside.get(f"{name.format(path.stem.lower())}.pddl"):
            return [from_files(found, path)]
    raise InputError(f"{path}: there is no domain.pddl or {path.stem}-domain.pddl beside it")


def save_pddl(scenarios: Iterable[object], folder: PathLike) -> None:
    """Write `domain.pddl`, and a problem `ID.pddl` for each scenario, for any planner to read."""
    folder = path_of(folder)
    with reading(folder):
        folder.mkdir(parents=True, exist_ok=True)
        for scenario in each_scenario(scenarios):
            rules = scenario.domain.text if isinstance(scenario, PddlScenario) else domain(scenario.world)
            if (path := folder / "domain.pddl").exists() and read_text(
                path, MOST_BYTES
            ).rstrip() != rules.rstrip():
                path = folder / f"{scenario.id}-domain.pddl"
            if not path.exists():
                path.write_text(rules, encoding="utf-8")
            (folder / f"{scenario.id}.pddl").write_text(scenario.to_pddl(), encoding="utf-8")
