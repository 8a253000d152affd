"""Changes one thing in a `validation` draft, to make its counterpart in a test split."""

from collections.abc import Collection
from random import Random

from ...core.rng import pick
from .catalogue import held_out, held_out_phrasings, task_types
from .chores import allows, draw_parts, is_open
from .draft import Draft
from .layouts import draw_layout, draw_starts, items_at
from .witness import witness

_TRIES_A_TASK, _ABOUT_AS_LONG = 3, 1


def with_new_phrasing(random: Random, draft: Draft) -> Draft:
    return draft._replace(phrasing=pick(random, list(held_out_phrasings().patterns)))


def with_new_task(random: Random, draft: Draft, tasks: Collection[str] | None) -> Draft | None:
    """A task type or pair that is held out, and takes about as many steps, so that it is not just harder."""
    found, steps = [], len(witness(draft) or ())
    for task, about in task_types().items():
        if about.alone and (tasks is None or task in tasks) and allows(draft.layout, task):
            novel = task not in held_out(draft.preset).tasks
            for _ in range(_TRIES_A_TASK):
                if parts := draw_parts(random, task, draft.layout, draft.items, draft.preset, novel=novel):
                    other = draft._replace(task=task, parts=parts)
                    found.append((max(_ABOUT_AS_LONG, abs(len(witness(other) or ()) - steps)), other))
                    break
    nearest = min((gap for gap, _ in found), default=0)
    return pick(random, [other for gap, other in found if gap == nearest]) if found else None


def with_new_layout(random: Random, draft: Draft) -> Draft:
    """The same kinds of room with the same kinds of item in them, furnished and joined in an unseen way."""
    room_of = {one.name: one.room for one in draft.layout.receptacles}
    stock: dict[str, list[str]] = {room: [] for room in draft.layout.rooms}
    for kind, items in draft.items.items():
        for item in items:
            stock[room_of[item.places[0]]].append(kind)
    named = {kind for part in draft.parts for kind in (part.item, part.place)}
    slices = any("sliced" in condition.states for condition in draft.goal)
    while True:
        layout = draw_layout(random, list(stock), draft.preset, unseen=True)
        starts = draw_starts(random, layout, draft.preset, stock)
        needed = items_at({kind: starts[kind] for kind in named & starts.keys()}, draft.preset)
        if all(is_open(part, layout, needed) for part in draft.parts):
            other = draft._replace(layout=layout, items=items_at(starts, draft.preset))
            if not slices or witness(other):  # A knife is the one thing needed that no part names.
                return other
