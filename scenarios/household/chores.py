"""Draws a goal for a furnished home, and words it."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from random import Random
from typing import NamedTuple

from ...envs.household.scenario import Condition, Item, word_of
from ..generate import pick, pick_weighted
from .catalogue import catalogue, held_out, task_types
from .layouts import Layout

TRAIT_FOR = {
    "hot": "heatable",
    "cold": "coolable",
    "clean": "cleanable",
    "sliced": "sliceable",
    "on": "switchable",
}
FUNCTION_FOR = {"hot": "heats", "cold": "cools", "clean": "cleans"}


class Part(NamedTuple):
    task: str
    item: str
    place: str = ""
    """A kind of receptacle, or of lamp."""
    room: str = ""

    def conditions(self) -> tuple[Condition, ...]:
        task = task_types()[self.task]
        if task.shape == "lit":
            return Condition(self.item, held=True), Condition(self.place, states=("on",), nearby=True)
        return (Condition(self.item, task.count, task.states, self.place or None, self.room or None),)


def allows(layout: Layout, task: str) -> bool:
    """Whether the home has the rooms and appliances for a task type."""
    about = task_types()[task]
    if about.shape == "in_room" and len(layout.rooms) == 1:
        return False
    return all(FUNCTION_FOR[state] in layout.functions for state in about.states if state in FUNCTION_FOR)


@lru_cache(maxsize=4096)
def might_allow(rooms: tuple[str, ...], task: str, preset: str | None) -> bool:
    """Whether such rooms can ever have the lamp or appliances for a task type, before they are furnished."""
    about, parts = task_types()[task], catalogue(preset)
    kinds = [parts.rooms[word_of(room)] for room in rooms]
    if about.shape == "lit":
        return any(parts.items[item].lamp for room in kinds for item in room.items)
    functions = {parts.receptacles[place].function for room in kinds for place in room.furniture}
    return all(FUNCTION_FOR[state] in functions for state in about.states if state in FUNCTION_FOR)


def draw_parts(
    random: Random, task: str, layout: Layout, items: Mapping[str, list[Item]], preset: str | None
) -> list[Part] | None:
    """A goal that can be met and of which no part is met yet, or None if this draw found none."""
    types = [task]
    if (count := task_types()[task].parts) > 1:
        simple = [
            name
            for name, about in task_types().items()
            if about.parts == 1
            and about.shape != "lit"
            and name not in held_out(preset).tasks
            and allows(layout, name)
        ]
        types = [pick(random, simple) for _ in range(count)]
    parts: list[Part] = []
    for name in types:
        # Each part has a kind of its own, and a knife that is needed for slicing is no part's subject.
        taken = {part.item for part in parts} | held_out(preset).pairs.get(name, frozenset())
        if any("sliced" in task_types()[other].states for other in types):
            blades = {kind for kind, of_kind in items.items() if "sharp" in of_kind[0].traits}
            if not blades:
                return None
            taken |= blades
        if (part := _draw_part(random, name, layout, items, taken, preset)) is None:
            return None
        parts.append(part)
    return parts if any(task_types()[name].alone for name in types) else None


def _draw_part(
    random: Random,
    name: str,
    layout: Layout,
    items: Mapping[str, list[Item]],
    taken: set[str],
    preset: str | None,
) -> Part | None:
    task, parts = task_types()[name], catalogue(preset)
    traits = {TRAIT_FOR[state] for state in task.states} | (
        {"portable"} if task.shape != "anywhere" else set()
    )
    kinds = [
        kind
        for kind, of_kind in items.items()
        if len(of_kind) >= task.count and traits.issubset(of_kind[0].traits) and kind not in taken
    ]
    if not kinds:
        return None
    kind = pick(random, kinds)
    if task.shape == "anywhere":
        return Part(name, kind)
    if task.shape == "lit":
        lamps = [lamp for lamp in items if parts.items[lamp].lamp]
        return Part(name, kind, pick(random, lamps)) if lamps else None

    occupied = {word_of(item.places[0]) for item in items[kind]}
    fits = set(parts.items[kind].fits) - occupied
    fitting = [receptacle for receptacle in layout.receptacles if receptacle.kind in fits]
    targets = list(
        dict.fromkeys((r.kind, word_of(r.room) if task.shape == "in_room" else "") for r in fitting)
    )
    if not targets:
        return None
    return Part(
        name, kind, *pick_weighted(random, targets, [parts.receptacles[place].target for place, _ in targets])
    )


def word(random: Random, parts: Sequence[Part], preset: str | None) -> str:
    clauses = []
    for part in parts:
        task, item = task_types()[part.task], catalogue(preset).items[part.item]
        place = catalogue(preset).receptacles.get(part.place)
        fields = {
            "item": part.item,
            "a": item.a or "a",
            "a_item": f"{item.a or _article(part.item)} {part.item}",
            "items": item.plural or f"{part.item}s",
            "place": part.place,
            "a_place": (a_place := f"{_article(part.place)} {part.place}"),
            "at_place": f"{'on' if place and place.on else 'in'} {a_place}",
            "room": part.room,
        }
        clauses.append(pick(random, task.alfworld if preset else task.say).format_map(fields))
    return "; ".join([*clauses[:-1], "and " * (len(clauses) > 1) + clauses[-1]]) + "."


def _article(noun: str) -> str:
    return "an" if noun.startswith(tuple("aeiou")) else "a"
