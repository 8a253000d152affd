"""Draws a goal for a furnished home."""

from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from random import Random
from typing import NamedTuple

from ...core.rng import pick, pick_weighted
from ...envs.household.scenario import Condition, Item, word_of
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
        return _conditions(self)


@lru_cache(maxsize=1 << 14)  # Checking a condition takes longer than drawing it.
def _conditions(part: Part) -> tuple[Condition, ...]:
    task = task_types()[part.task]
    if task.shape == "lit":
        return Condition(part.item, held=True), Condition(part.place, states=("on",), nearby=True)
    where = part.place or None, part.room or None
    return (Condition(part.item, task.count, task.states, *where, held=task.shape == "held"),)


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


def parts_of(goal: Sequence[Condition]) -> list[Part]:
    """The parts whose conditions these are. A typed condition that fits no task type gives none."""
    if len(goal) == 2 and goal[1].nearby:
        return [Part("look_at_obj_in_light", goal[0].kind, goal[1].kind)]
    parts = [_part_of(condition) for condition in goal]
    return [part for part in parts if part]


@lru_cache(maxsize=1 << 14)
def _part_of(condition: Condition) -> Part | None:
    for task, about in task_types().items():
        same_shape = (
            (about.shape in ("placed", "in_room")) == bool(condition.place)
            and (about.shape == "in_room") == bool(condition.room)
            and about.shape != "lit"
        )
        if about.parts == 1 and same_shape:
            part = Part(task, condition.kind, condition.place or "", condition.room or "")
            if part.conditions() == (condition,):
                return part
    return None


def combination(task: str, parts: Sequence[Part]) -> str:
    """A task type with its things, as in "slice_and_place: apple desk". Several parts name their types."""
    chores = []
    for part in parts:
        words = part[1:] if len(parts) == 1 else part
        chores.append(" ".join(word for word in words if word))
    return f"{task}: " + " + ".join(sorted(chores))


def is_open(part: Part, layout: Layout, items: Mapping[str, list[Item]]) -> bool:
    """Whether the home has the things that a part names, and no item of its kind is in place already."""
    task, of_kind = task_types()[part.task], items.get(part.item, [])
    if len(of_kind) < task.count or not allows(layout, part.task):
        return False
    if task.shape not in ("placed", "in_room"):
        return not part.place or bool(items.get(part.place))
    return all(word_of(item.places[0]) != part.place for item in of_kind) and any(
        one.kind == part.place and part.room in ("", word_of(one.room)) for one in layout.receptacles
    )


def draw_parts(
    random: Random,
    task: str,
    layout: Layout,
    items: Mapping[str, list[Item]],
    preset: str | None,
    kept: Sequence[Part] = (),
    novel: bool = False,
) -> list[Part] | None:
    """A goal that can be met and of which no part is met yet, or None if this draw found none.

    It begins with the parts that are kept. If it is to be novel, its first is a pair that is held out.
    """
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
        types = [part.task for part in kept] + [pick(random, simple) for _ in range(count - len(kept))]
    # Each part has a kind of its own, and a knife that is needed for slicing is no part's subject.
    parts, blades = list(kept), set()
    if any("sliced" in task_types()[name].states for name in types):
        blades = {kind for kind, of_kind in items.items() if "sharp" in of_kind[0].traits}
        if not blades or any(part.item in blades for part in kept):
            return None
    for name in types[len(kept) :]:
        aside = held_out(preset).pairs.get(name, frozenset())
        taken = (
            {part.item for part in parts} | blades | (items.keys() - aside if novel and not parts else aside)
        )
        if (part := _draw_part(random, name, layout, items, taken, preset)) is None:
            return None
        parts.append(part)
    return parts if any(task_types()[name].alone for name in types) else None


@cache
def suited_kinds(task: str, preset: str | None) -> frozenset[str]:
    """The kinds of item that a task type can be about."""
    about = task_types()[task]
    traits = {TRAIT_FOR[state] for state in about.states}
    if about.shape != "anywhere":
        traits.add("portable")
    return frozenset(kind for kind, item in catalogue(preset).items.items() if traits <= {*item.all_traits})


def _draw_part(
    random: Random,
    name: str,
    layout: Layout,
    items: Mapping[str, list[Item]],
    taken: set[str],
    preset: str | None,
) -> Part | None:
    task, parts = task_types()[name], catalogue(preset)
    suited, count = suited_kinds(name, preset) - taken, task.count
    kinds = [kind for kind, of_kind in items.items() if kind in suited and len(of_kind) >= count]
    if not kinds:
        return None
    kind = pick(random, kinds)
    if task.shape in ("anywhere", "held"):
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
