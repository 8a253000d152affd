"""Small edits of a scenario. No edit changes the layout's id or the phrasing, on which the split depends."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from random import Random

from ...core.rng import pick
from ...envs.household.scenario import MAX_ITEMS, HouseholdScenario, Item, word_of
from .catalogue import Catalogue
from .chore_draws import draw_chores
from .chores import chores_of
from .draft import HomeDraft
from .items import make_items
from .kernels.records import MAX_RECEPTACLES, MAX_ROOMS
from .layouts import Layout

_MAX_OF_A_KIND = 6
_MAX_IN_A_PLACE = 30
"""The most items that an edit fills a receptacle to. The tensor view has rows for more than this."""
_EDITS = ("move item", "move item", "add item", "remove item", "swing door", "move start", "change goal")


def has_generated_form(scenario: HouseholdScenario, catalogue: Catalogue) -> bool:
    """Whether a scenario has only the catalogue's kinds, in a home such as a draft can hold.

    Kernels check no bounds, so no other may be made into a draft.
    """
    rooms, receptacles = scenario.rooms, scenario.receptacles
    working_doors = [door for door in scenario.doors if door.name not in scenario.broken]
    later_rooms = sorted(max(map(rooms.index, door.rooms)) for door in working_doors)
    names = {receptacle.name for receptacle in receptacles}
    return (
        len(rooms) <= MAX_ROOMS
        and len(receptacles) <= MAX_RECEPTACLES
        and later_rooms == list(range(1, len(rooms)))
        and all(word_of(room) in catalogue.rooms for room in rooms)
        and all(place.kind in catalogue.receptacles for place in receptacles)
        and all(place.spot in names for place in receptacles if place.spot)
        and all(item.kind in catalogue.items and len(item.places) == 1 for item in scenario.items)
    )


def draft_of(scenario: HouseholdScenario, catalogue: Catalogue) -> HomeDraft:
    """Return a generated scenario as it was before its surprises."""
    working_doors = [door for door in scenario.doors if door.name not in scenario.broken]
    layout = Layout(
        id=scenario.layout_id,
        rooms=scenario.rooms,
        doors=tuple(replace(door, name=f"door {number}") for number, door in enumerate(working_doors, 1)),
        receptacles=scenario.receptacles,
    )
    items: dict[str, list[Item]] = {}
    for item in scenario.items:
        items.setdefault(item.kind, []).append(item)
    return HomeDraft(
        catalogue=catalogue,
        layout=layout,
        items=items,
        start=scenario.start or scenario.rooms[0],
        task=scenario.tags["task"],
        chores=chores_of(catalogue, scenario.goal),
        phrasing=scenario.tags["phrasing"],
    )


def edit(rng: Random, draft: HomeDraft, tasks: Collection[str]) -> HomeDraft | None:
    """Return the draft after one random edit, or None if that edit cannot be made.

    The edit may have changed nothing, or spoilt the goal. A new goal has one of the types in `tasks`.
    """
    match pick(rng, _EDITS):
        case "move item":
            return _change_items(rng, draft, removed=1, added=1)
        case "add item":
            return _change_items(rng, draft, removed=0, added=1)
        case "remove item":
            return _change_items(rng, draft, removed=1, added=0)
        case "swing door":
            return _swing_door(rng, draft)
        case "move start":
            return draft._replace(start=pick(rng, draft.layout.rooms))
        case _:
            return _change_goal(rng, draft, tasks)


def _change_items(rng: Random, draft: HomeDraft, removed: int, added: int) -> HomeDraft | None:
    """Remove an item of one of the goal's kinds, add one, or both."""
    kind = pick(rng, draft.goal).kind
    places = [item.places[0] for item in draft.items[kind]]
    index = pick(rng, range(len(places)))
    free_places = _places_with_room_for(draft, kind)
    new_count = len(places) + added - removed
    if not free_places or not 0 < new_count <= max(_MAX_OF_A_KIND, len(places)):
        return None
    if len(draft.all_items) + added - removed > MAX_ITEMS:
        return None
    new_place = pick(rng, free_places)
    if removed:
        del places[index]
    if added:
        places.insert(index, new_place)
    return draft._replace(items={**draft.items, kind: make_items(draft.catalogue, kind, places)})


def _places_with_room_for(draft: HomeDraft, kind: str) -> list[str]:
    """The receptacles in which an item of this kind may start, and that are not full."""
    start_weights = draft.catalogue.items[kind].places
    item_counts = Counter(item.places[0] for item in draft.all_items)
    usual = [place.name for place in draft.layout.receptacles if start_weights.get(word_of(place.name))]
    return [name for name in usual if item_counts[name] < _MAX_IN_A_PLACE]


def _swing_door(rng: Random, draft: HomeDraft) -> HomeDraft | None:
    """Open a closed door, or close an open one."""
    if not draft.layout.doors:
        return None
    doors = list(draft.layout.doors)
    index = pick(rng, range(len(doors)))
    doors[index] = replace(doors[index], closed=not doors[index].closed)
    return draft._replace(layout=draft.layout._replace(doors=tuple(doors)))


def _change_goal(rng: Random, draft: HomeDraft, tasks: Collection[str]) -> HomeDraft | None:
    """Drop the last chore, draw it anew, or add a chore. Return None if that gives no goal of `tasks`."""
    task_types = draft.catalogue.task_types
    change = pick(rng, (-1, 0, 1))
    kept = draft.chores if change == 1 else draft.chores[:-1]
    chore_count = len(draft.chores) + change
    if chore_count == 1:
        task = draft.chores[0].task
    else:
        task = next((name for name in tasks if task_types[name].chores == chore_count), "")
    if task not in tasks or any(task_types[chore.task].ends_in_hand for chore in kept):
        return None
    chores = draw_chores(rng, draft, task, len(kept))
    return draft._replace(task=task, chores=chores) if chores else None
