"""Chores, which are the parts of a goal, and the conditions, shapes and tags that they give."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from ...envs.household.scenario import Condition
from ...envs.household.treatments import ON, SLICED
from ..goals import Shape, shape
from .catalogue import Catalogue

_OPERATOR_OF_ENDING = {"placed": "place", "in_room": "carry", "lit": "look", "held": "hold"}


class Chore(NamedTuple):
    """A task type, with the kinds of thing that it is about."""

    task: str
    item: str
    place: str = ""
    """The kind of receptacle that the item goes in or, for looking at it under a lamp, the kind of lamp."""
    room: str = ""


@lru_cache(maxsize=16384)  # Checking a condition takes longer than drawing it.
def conditions_of(catalogue: Catalogue, chore: Chore) -> tuple[Condition, ...]:
    """Return what must hold for a chore to be done."""
    task = catalogue.task_types[chore.task]
    if task.shape == "lit":
        return Condition(chore.item, held=True), Condition(chore.place, states=(ON,), nearby=True)
    place, room = chore.place or None, chore.room or None
    return (Condition(chore.item, task.count, task.states, place, room, held=task.shape == "held"),)


@lru_cache(maxsize=1024)
def shape_of(catalogue: Catalogue, name: str) -> Shape:
    """Return a task type of one chore in the goal language, such as `place(heat(named))`."""
    task = catalogue.task_types[name]
    operators = [verb for state, verb in ((SLICED, "slice"), (ON, "turn_on")) if state in task.states]
    operators += [treatment.verb for treatment in catalogue.treatment_table.in_working_order(task.states)]
    if task.shape in _OPERATOR_OF_ENDING:
        operators.append(_OPERATOR_OF_ENDING[task.shape])
    goal = shape("named") if task.count == 1 else shape(f"{task.count}_of", "named")
    for operator in operators:
        goal = shape(operator, goal)
    return goal


def chores_of(catalogue: Catalogue, goal: Sequence[Condition]) -> list[Chore]:
    """Return the chores that make up a goal. A condition that fits no task type is left out."""
    if len(goal) == 2 and goal[1].nearby:
        held, lamp = goal
        return [Chore("look_at_obj_in_light", held.kind, lamp.kind)]
    chores = [_chore_of(catalogue, condition) for condition in goal]
    return [chore for chore in chores if chore]


@lru_cache(maxsize=16384)
def _chore_of(catalogue: Catalogue, condition: Condition) -> Chore | None:
    for name, task in catalogue.task_types.items():
        if task.chores > 1 or task.shape == "lit":
            continue
        same_place = task.names_a_receptacle == bool(condition.place)
        same_room = (task.shape == "in_room") == bool(condition.room)
        if same_place and same_room:
            chore = Chore(name, condition.kind, condition.place or "", condition.room or "")
            if conditions_of(catalogue, chore) == (condition,):
                return chore
    return None


def combination(task: str, chores: Sequence[Chore]) -> str:
    """Return a goal's "combination" tag, such as "slice_and_place: apple desk".

    With several chores, each starts with its own task type, and they are joined by " + ".
    """
    phrases = []
    for chore in chores:
        words = chore if len(chores) > 1 else (chore.item, chore.place, chore.room)
        phrases.append(" ".join(filter(None, words)))
    return f"{task}: " + " + ".join(sorted(phrases))


def subjects_in(catalogue: Catalogue, domain: str, task: str) -> list[str]:
    """Return the kinds of item that a task type can be about in a domain, in the catalogue's order."""
    present = {kind for room in catalogue.rooms_by_domain[domain].values() for kind in room.items}
    return [kind for kind in catalogue.items if kind in present and kind in catalogue.suited_kinds[task]]


def domain_allows(catalogue: Catalogue, domain: str, task: str) -> bool:
    """Whether a domain's rooms can have the items and appliances for a task type."""
    rooms = catalogue.rooms_by_domain[domain].values()
    if not subjects_in(catalogue, domain, task):
        return False
    if catalogue.task_types[task].shape == "lit":
        return any(catalogue.items[item].lamp for room in rooms for item in room.items)
    functions = {catalogue.receptacles[place].function for room in rooms for place in room.furniture}
    return catalogue.functions_needed[task] <= functions
