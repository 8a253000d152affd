"""Labels the chores within a household scenario, and lists the labels that there are, for hold-outs."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations

from ...envs.household.scenario import HouseholdScenario
from ...envs.scenario import Scenario
from ..generator import TaskLabels, Vocabulary
from .catalogue import HOME, Catalogue, built_in_catalogue
from .chores import Chore, chores_of, combination, subjects_in
from .phrasing import trained_phrasings


def parts(scenario: Scenario) -> list[TaskLabels]:
    """Return the labels of each chore of a goal, and of each smaller set of its chores.

    For example, a `three_chores` goal contains three `two_chores` goals.
    """
    if not isinstance(scenario, HouseholdScenario):
        return []
    catalogue = built_in_catalogue(None)
    chores = chores_of(catalogue, scenario.goal) + _own_chores(scenario, catalogue)
    phrasing = scenario.tags.get("phrasing", "")
    labels = [TaskLabels(chore.task, combination(chore.task, [chore]), phrasing) for chore in chores]
    if len(chores) > max(task.chores for task in catalogue.task_types.values()):
        return labels  # A goal that a user wrote may have too many subsets to list.
    for name, task in catalogue.task_types.items():
        if 1 < task.chores < len(chores):
            for subset in combinations(chores, task.chores):
                labels.append(TaskLabels(name, combination(name, subset), phrasing))
    return labels


def _own_chores(scenario: HouseholdScenario, built_in: Catalogue) -> list[Chore]:
    """The chores whose task types come from a content file, in a goal of several chores.

    The built-in catalogue does not know these types, so they are read from the "combination" tag.
    """
    phrases = scenario.tags.get("combination", "").partition(": ")[2].split(" + ")
    if len(phrases) == 1:
        return []
    chores = []
    for words in map(str.split, phrases):
        if 2 <= len(words) <= len(Chore._fields) and words[0] not in built_in.task_types:
            chores.append(Chore(*words))
    return chores


@lru_cache(maxsize=256)
def vocabulary(catalogue: Catalogue, domain: str, task: str) -> Vocabulary:
    """Return the combinations and phrasings of a task type, with and without the `alfworld` preset."""
    catalogues = [catalogue]
    if domain == HOME and catalogue.task_types[task].alfworld:
        catalogues.append(built_in_catalogue("alfworld"))
    chore_count = catalogue.task_types[task].chores
    chore_types = [task]
    if chore_count > 1:
        chore_types = [name for name, other in catalogue.task_types.items() if other.chores == 1]

    names: set[str] = set()
    phrasings = set(catalogue.held_out_phrasings.patterns)
    for source in catalogues:
        phrasings.update(trained_phrasings(source))
        for chore_type in chore_types:
            for chore in _possible_chores(source, domain, chore_type):
                names.add(combination(task, [chore] * chore_count))
    return Vocabulary(names, phrasings)


def _possible_chores(catalogue: Catalogue, domain: str, task: str) -> Iterator[Chore]:
    """Every chore of a type that the domain's rooms have the things for."""
    shape = catalogue.task_types[task].shape
    rooms = catalogue.rooms_by_domain[domain]
    lamps = {kind for room in rooms.values() for kind in room.items if catalogue.items[kind].lamp}
    for item in subjects_in(catalogue, domain, task):
        if shape in ("anywhere", "held"):
            yield Chore(task, item)
        elif shape == "lit":
            yield from (Chore(task, item, lamp) for lamp in lamps)
        else:
            for name, room in rooms.items():
                for place in room.furniture.keys() & catalogue.items[item].fits:
                    yield Chore(task, item, place, name if shape == "in_room" else "")
