"""Labels the clauses within a mission, and lists the labels that there are, for hold-outs."""

from functools import cache
from typing import Any

from ...envs.navigation.cells import COLOURS
from ...envs.navigation.missions import PORTABLE, Stages
from ...envs.navigation.scenario import NavigationScenario
from ...envs.scenario import Scenario
from ..generator import TaskLabels, Vocabulary
from .layouts import furnishing
from .phrasing import held_out, trained
from .tasks import combination_of, task_of

_VERBS = {"go_to": "go", "pick_up": "pick", "open": "open", "put_next": "put"}


def parts(scenario: Scenario) -> list[TaskLabels]:
    """The mission and each of its clauses, under every phrasing that gives it the same words."""
    if not isinstance(scenario, NavigationScenario):
        return []
    clauses = [clause for stage in scenario.stages for clause in stage]
    missions: list[Stages] = [((clause,),) for clause in clauses]
    if len(clauses) != 1 and "phrasing" in scenario.tags:
        missions.append(scenario.stages)
    return [
        TaskLabels(task_of(mission), combination_of(mission), phrasing)
        for mission in missions
        for phrasing in _worded_alike(mission, scenario.tags.get("phrasing", ""))
    ]


@cache
def vocabulary(domain: Any, task: str) -> Vocabulary:
    """The combinations and phrasings of a task type in a kind of place."""
    if task == "reach":
        clauses = ["goal"]
    elif task == "find":
        clauses = [f"go {kind}" for kind in furnishing().kinds(domain)]
    else:
        clauses = []
        for verb in [_VERBS[task]] if task in _VERBS else _VERBS.values():
            kinds = ("door",) if verb == "open" else PORTABLE
            clauses += [f"{verb} {colour} {kind}" for colour in COLOURS for kind in kinds]
    phrasings = [*trained().phrasings, *held_out().phrasings]
    return Vocabulary([f"{task}/{clause}" for clause in clauses], phrasings)


def _worded_alike(mission: Stages, name: str) -> list[str]:
    """Phrasings share patterns: `plain` and `after` differ only in how they join two clauses."""
    phrasings = trained().phrasings
    if name not in phrasings:
        return [name]
    sentence = phrasings[name].word(mission)
    return [other for other, phrasing in phrasings.items() if phrasing.word(mission) == sentence]
