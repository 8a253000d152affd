"""Chores, which are the parts of a goal, and how to draw them for a furnished home."""

from collections.abc import Sequence
from functools import lru_cache
from random import Random
from typing import NamedTuple

from ...core.rng import pick, pick_weighted
from ...envs.household.scenario import Condition, word_of
from ...envs.household.treatments import ON, SLICED
from ..goals import Shape, shape
from .catalogue import Catalogue
from .items import ItemsByKind
from .layouts import Layout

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


def layout_allows(catalogue: Catalogue, layout: Layout, task: str) -> bool:
    """Whether a home has the rooms and appliances for a task type."""
    if catalogue.task_types[task].shape == "in_room" and len(layout.rooms) == 1:
        return False
    return catalogue.functions_needed[task] <= layout.functions


@lru_cache(maxsize=4096)
def rooms_might_allow(catalogue: Catalogue, rooms: tuple[str, ...], task: str) -> bool:
    """Whether such rooms can ever have the lamp or appliances for a task type, before they are furnished."""
    room_kinds = [catalogue.rooms[word_of(room)] for room in rooms]
    if catalogue.task_types[task].shape == "lit":
        return any(catalogue.items[item].lamp for room in room_kinds for item in room.items)
    functions = {catalogue.receptacles[place].function for room in room_kinds for place in room.furniture}
    return catalogue.functions_needed[task] <= functions


def subjects_in(catalogue: Catalogue, domain: str, task: str) -> list[str]:
    """Return the kinds of item that a task type can be about in a domain, in the catalogue's order."""
    present = {kind for room in catalogue.rooms_by_domain[domain].values() for kind in room.items}
    return [kind for kind in catalogue.items if kind in present and kind in catalogue.suited_kinds[task]]


def domain_allows(catalogue: Catalogue, domain: str, task: str) -> bool:
    """Whether a domain's rooms can have the items and appliances for a task type."""
    rooms = tuple(catalogue.rooms_by_domain[domain])
    return bool(subjects_in(catalogue, domain, task)) and rooms_might_allow(catalogue, rooms, task)


def is_left_to_do(catalogue: Catalogue, chore: Chore, layout: Layout, items: ItemsByKind) -> bool:
    """Whether a home has the things that a chore names, and no item of its kind is in place already."""
    task = catalogue.task_types[chore.task]
    subjects = items.get(chore.item, [])
    if len(subjects) < task.count or not layout_allows(catalogue, layout, chore.task):
        return False
    if task.shape == "lit":
        return bool(items.get(chore.place))
    if not task.names_a_receptacle:
        return True
    if any(word_of(item.places[0]) == chore.place for item in subjects):
        return False
    targets = [receptacle for receptacle in layout.receptacles if receptacle.kind == chore.place]
    return any(chore.room in ("", word_of(target.room)) for target in targets)


def draw_chores(
    rng: Random,
    catalogue: Catalogue,
    task: str,
    layout: Layout,
    items: ItemsByKind,
    kept: Sequence[Chore] = (),
    held_out_pair: bool = False,
) -> list[Chore] | None:
    """Draw the chores of a goal of a task type, none of them done already. Return None if this draw fails.

    The result begins with the chores in `kept`. With `held_out_pair`, the first chore is about a kind of item
    that is held out for its task type. Otherwise no new chore is.
    """
    task_types = catalogue.task_types
    chore_types = [task]
    if task_types[task].chores > 1:
        choices = _combinable_types(catalogue, layout)
        chore_types = [chore.task for chore in kept]
        chore_types += [pick(rng, choices) for _ in range(task_types[task].chores - len(kept))]

    # No two chores are about the same kind of item. If any chore needs slicing, none is about a blade.
    taken = {chore.item for chore in kept}
    if any(SLICED in task_types[name].states for name in chore_types):
        blades = {kind for kind, of_kind in items.items() if "sharp" in of_kind[0].traits}
        if not blades or not blades.isdisjoint(taken):
            return None
        taken |= blades

    chores = list(kept)
    for name in chore_types[len(kept) :]:
        held_out_kinds = catalogue.held_out.pairs.get(name, frozenset())
        if held_out_pair and not chores:
            kinds = catalogue.suited_kinds[name] & held_out_kinds
        else:
            kinds = catalogue.suited_kinds[name] - held_out_kinds
        chore = _draw_chore(rng, catalogue, name, layout, items, kinds - taken)
        if chore is None:
            return None
        chores.append(chore)
        taken.add(chore.item)
    return chores if any(task_types[name].alone for name in chore_types) else None


def _combinable_types(catalogue: Catalogue, layout: Layout) -> list[str]:
    """The task types from which a goal of several chores draws."""
    names = []
    for name, task in catalogue.task_types.items():
        if task.chores > 1 or task.ends_in_hand or name in catalogue.held_out.tasks:
            continue
        if layout_allows(catalogue, layout, name):
            names.append(name)
    return names


def _draw_chore(
    rng: Random, catalogue: Catalogue, name: str, layout: Layout, items: ItemsByKind, allowed: frozenset[str]
) -> Chore | None:
    """A chore of one task type, about one of the allowed kinds of item."""
    task = catalogue.task_types[name]
    count = task.count
    kinds = [kind for kind, of_kind in items.items() if kind in allowed and len(of_kind) >= count]
    if not kinds:
        return None
    kind = pick(rng, kinds)
    if task.shape == "lit":
        lamps = [lamp for lamp in items if catalogue.items[lamp].lamp]
        return Chore(name, kind, pick(rng, lamps)) if lamps else None
    if not task.names_a_receptacle:
        return Chore(name, kind)

    occupied = {word_of(item.places[0]) for item in items[kind]}
    free_kinds = set(catalogue.items[kind].fits) - occupied
    fitting = [receptacle for receptacle in layout.receptacles if receptacle.kind in free_kinds]
    if not fitting:
        return None
    if task.shape == "in_room":
        targets = [(receptacle.kind, word_of(receptacle.room)) for receptacle in fitting]
    else:
        targets = [(receptacle.kind, "") for receptacle in fitting]
    targets = list(dict.fromkeys(targets))
    place, room = pick_weighted(rng, targets, [catalogue.receptacles[place].target for place, _ in targets])
    return Chore(name, kind, place, room)
