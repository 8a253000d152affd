"""Labels the clauses within a mission, and lists the labels that there are, for hold-outs."""

from functools import cache
from typing import Any

from ...envs.navigation.cells import COLOURS, PORTABLE
from ...envs.navigation.missions import Stages, clauses_of
from ...envs.navigation.scenario import NavigationScenario
from ...envs.scenario import Scenario
from ..generator import TaskLabels, Vocabulary
from .furniture import furniture
from .held_out import held_out
from .phrasing import trained
from .tasks import SIMPLE_TASKS, combination_of, task_of


def parts(scenario: Scenario) -> list[TaskLabels]:
    """Return the labels of a mission and of each of its clauses, so that a hold-out can match any of them.

    Each is labelled once for every phrasing that would give it the same words as the scenario's phrasing.
    """
    if not isinstance(scenario, NavigationScenario):
        return []
    clauses = clauses_of(scenario.stages)
    missions: list[Stages] = [((clause,),) for clause in clauses]
    if len(clauses) != 1 and "phrasing" in scenario.tags:
        missions.append(scenario.stages)
    return [
        TaskLabels(task_of(mission), combination_of(mission), phrasing)
        for mission in missions
        for phrasing in _phrasings_like(scenario.tags.get("phrasing", ""), mission)
    ]


@cache
def vocabulary(domain: Any, task: str) -> Vocabulary:
    """Return the combinations and phrasings that a task type can have in a domain."""
    if task == "reach":
        clauses = ["goal"]
    elif task == "find":
        clauses = [f"go {kind}" for kind in furniture().kinds_in(domain)]
    elif task in SIMPLE_TASKS:
        clauses = _clauses_with(SIMPLE_TASKS[task])
    else:
        clauses = [clause for verb in SIMPLE_TASKS.values() for clause in _clauses_with(verb)]
    phrasings = [*trained().phrasings, *held_out().phrasings]
    return Vocabulary([f"{task}/{clause}" for clause in clauses], phrasings)


def _clauses_with(verb: str) -> list[str]:
    kinds = ("door",) if verb == "open" else PORTABLE
    return [f"{verb} {colour} {kind}" for colour in COLOURS for kind in kinds]


def _phrasings_like(name: str, mission: Stages) -> list[str]:
    """Return the phrasings that give a mission the same words as the phrasing `name` does.

    Phrasings share patterns: `plain` and `after` differ only in how they join two clauses.
    """
    phrasings = trained().phrasings
    if name not in phrasings:
        return [name]
    instruction = phrasings[name].instruction(mission)
    return [other for other, phrasing in phrasings.items() if phrasing.instruction(mission) == instruction]
