"""Labels the clauses within a mission, and lists the labels that there are, for hold-outs."""

from functools import cache
from random import Random
from typing import Any

from ...envs.navigation.cells import COLOURS, PORTABLE, name_of
from ...envs.navigation.missions import Stages, clauses_of
from ...envs.navigation.scenario import NavigationScenario
from ...envs.scenario import Scenario
from ..generator import TaskLabels, Vocabulary
from .composed.shapes import draw_shape
from .composed.wording import trained_phrasings
from .furniture import furniture
from .held_out import held_out
from .phrasing import trained
from .tasks import COMPOSED, SIMPLE_TASKS, combination_of, task_of

_EXAMPLE_SHAPES = 200


def parts(scenario: Scenario) -> list[TaskLabels]:
    """Return the labels of a mission and of each of its clauses, so that a hold-out can match any of them.

    Each is labelled once for every phrasing that would give it the same words as the scenario's phrasing.
    """
    if not isinstance(scenario, NavigationScenario):
        return []
    if scenario.checklist:
        moved = [item.thing for item in scenario.checklist.items if item.verb == "put"]
        names = [name_of(scenario.things[index].code) for index in moved if index is not None]
        return [
            TaskLabels("put_next", f"put_next/put {name}", scenario.tags.get("phrasing", ""))
            for name in names
        ]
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
    phrasings = [*trained().phrasings, *held_out().phrasings]
    if task == COMPOSED:
        rng = Random(0)
        goals = [
            draw_shape(rng, level, has_locks=level > 3) for level in (3, 4, 5) for _ in range(_EXAMPLE_SHAPES)
        ]
        phrasings += [*trained_phrasings(), *held_out().composed_phrasings]
        return Vocabulary([f"{COMPOSED}/{goal}" for goal in goals], phrasings)
    finding = [f"go {kind}" for kind in furniture().kinds_in(domain)]
    if task == "reach":
        clauses = ["goal"]
    elif task == "find":
        clauses = finding
    elif task in SIMPLE_TASKS:
        clauses = _clauses_with(SIMPLE_TASKS[task])
    else:
        clauses = finding + [clause for verb in SIMPLE_TASKS.values() for clause in _clauses_with(verb)]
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
