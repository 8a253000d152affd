"""Small edits of a scenario. None changes the layout's id or the phrasing, which place it in its split."""

from collections.abc import Collection
from dataclasses import replace
from random import Random

from ...core.rng import pick
from ...envs.household.scenario import HouseholdScenario, Item, word_of
from .catalogue import catalogue, task_types
from .chores import draw_parts, parts_of
from .draft import Draft
from .layouts import Layout, make_item

_MAX_OF_A_KIND = 6
_MAX_IN_A_PLACE = 30
"""Fewer than the tensor view has rows for."""


def draft_of(scenario: HouseholdScenario, preset: str | None) -> Draft:
    """A generated scenario as it was before its surprises."""
    doors = [door for door in scenario.doors if door.name not in scenario.broken]
    layout = Layout(
        scenario.layout_id,
        scenario.rooms,
        tuple(replace(door, name=f"door {number}") for number, door in enumerate(doors, 1)),
        scenario.receptacles,
        frozenset(one.function for one in scenario.receptacles),
    )
    items: dict[str, list[Item]] = {}
    for item in scenario.items:
        items.setdefault(item.kind, []).append(item)
    task, phrasing, start = (
        scenario.tags["task"],
        scenario.tags["phrasing"],
        scenario.start or scenario.rooms[0],
    )
    return Draft(preset, layout, items, start, task, parts_of(scenario.goal), phrasing)


def edit(random: Random, draft: Draft, tasks: Collection[str]) -> Draft | None:
    """One edit, which may have changed nothing or spoilt the goal. The goal may become one of these tasks."""
    change = pick(random, [_move_item, _move_item, _add_item, _remove_item, _swing_door, _move_start, None])
    return change(random, draft) if change else _change_goal(random, draft, tasks)


def _move_item(random: Random, draft: Draft) -> Draft | None:
    return _restock(random, draft, removed=1, added=1)


def _add_item(random: Random, draft: Draft) -> Draft | None:
    return _restock(random, draft, removed=0, added=1)


def _remove_item(random: Random, draft: Draft) -> Draft | None:
    return _restock(random, draft, removed=1, added=0)


def _restock(random: Random, draft: Draft, removed: int, added: int) -> Draft | None:
    """Change where the items of one of the goal's kinds start."""
    kind = pick(random, draft.goal).kind
    places = [item.places[0] for item in draft.items[kind]]
    index, usual = pick(random, range(len(places))), catalogue(draft.preset).items[kind].places
    filled = [item.places[0] for items in draft.items.values() for item in items]
    free = [
        one.name
        for one in draft.layout.receptacles
        if usual.get(word_of(one.name)) and filled.count(one.name) < _MAX_IN_A_PLACE
    ]
    if not free or not 0 < len(places) + added - removed <= max(_MAX_OF_A_KIND, len(places)):
        return None
    places[index : index + removed] = [pick(random, free)] * added
    numbers = range(1, len(places) + 1)[:: -1 if draft.preset else 1]
    items = [make_item(draft.preset, kind, n, place) for n, place in zip(numbers, places, strict=True)]
    return draft._replace(items={**draft.items, kind: items})


def _swing_door(random: Random, draft: Draft) -> Draft | None:
    if not (doors := draft.layout.doors):
        return None
    chosen = pick(random, doors)
    doors = tuple(replace(door, closed=not door.closed) if door is chosen else door for door in doors)
    return draft._replace(layout=draft.layout._replace(doors=doors))


def _move_start(random: Random, draft: Draft) -> Draft:
    return draft._replace(start=pick(random, draft.layout.rooms))


def _change_goal(random: Random, draft: Draft, tasks: Collection[str]) -> Draft | None:
    """Add a chore, drop the last, or draw the last anew."""
    count = len(draft.parts) + pick(random, (-1, 0, 1))
    kept = draft.parts[: count - (count == len(draft.parts))]
    if count == 1:
        task = draft.parts[0].task
    else:
        task = next((name for name in tasks if task_types()[name].parts == count), "")
    if task not in tasks or any(task_types()[part.task].shape == "lit" for part in kept):
        return None
    parts = draw_parts(random, task, draft.layout, draft.items, draft.preset, kept)
    return draft._replace(task=task, parts=parts) if parts else None
