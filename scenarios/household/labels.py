"""Labels the chores within a household scenario, and lists the labels that there are, for hold-outs."""

from collections.abc import Iterator
from functools import cache
from itertools import combinations

from ...envs.household.scenario import HouseholdScenario
from ...envs.scenario import Scenario
from ..generator import TaskLabels, Vocabulary
from .catalogue import HOME, catalogue, held_out, held_out_phrasings, task_types
from .chores import Part, combination, parts_of, suited_kinds
from .phrasing import trained_phrasings

_PRESETS = (None, "alfworld")


def parts(scenario: Scenario) -> list[TaskLabels]:
    """Each chore of the goal, and each smaller set of its chores: three chores contain `two_chores`."""
    if not isinstance(scenario, HouseholdScenario):
        return []
    chores, phrasing = parts_of(scenario.goal), scenario.tags.get("phrasing", "")
    found = [TaskLabels(chore.task, combination(chore.task, [chore]), phrasing) for chore in chores]
    if len(chores) > max(about.parts for about in task_types().values()):
        return found  # A typed goal may have too many subsets to list.
    for task, about in task_types().items():
        if 1 < about.parts < len(chores):
            for some in combinations(chores, about.parts):
                found.append(TaskLabels(task, combination(task, some), phrasing))
    return found


@cache
def vocabulary(domain: str, task: str) -> Vocabulary:
    """The combinations and phrasings of a task type, with and without the `alfworld` preset."""
    count = task_types()[task].parts
    chore_types = [task] if count == 1 else [name for name, about in task_types().items() if about.parts == 1]
    presets = _PRESETS if domain == HOME and task_types()[task].alfworld else (None,)
    names, phrasings = set[str](), set(held_out_phrasings().patterns)
    for preset in presets:
        phrasings.update(trained_phrasings(preset))
        for chore_type in chore_types:
            names.update(combination(task, [chore] * count) for chore in _chores(domain, chore_type, preset))
    return Vocabulary(names, phrasings)


def _chores(domain: str, task: str, preset: str | None) -> Iterator[Part]:
    """Every chore of a type that the domain's rooms have the things for."""
    content, shape = catalogue(preset), task_types()[task].shape
    rooms = {
        name: room
        for name, room in content.rooms.items()
        if (name in held_out(preset).rooms) == (domain != HOME)
    }
    items = {item for room in rooms.values() for item in room.items}
    lamps = [item for item in items if content.items[item].lamp]
    for item in items & suited_kinds(task, preset):
        if shape in ("anywhere", "held"):
            yield Part(task, item)
        elif shape == "lit":
            yield from (Part(task, item, lamp) for lamp in lamps)
        else:
            for name, room in rooms.items():
                places = room.furniture.keys() & content.items[item].fits
                yield from (Part(task, item, place, name if shape == "in_room" else "") for place in places)
