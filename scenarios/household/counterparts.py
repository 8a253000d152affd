"""Changes one thing in a `validation` draft, to make its counterpart in a test split."""

from collections.abc import Collection
from random import Random

from ..generate import pick
from .catalogue import held_out, held_out_phrasings, task_types
from .chores import allows, draw_parts, is_open
from .draft import Draft
from .layouts import draw_items, draw_layout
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
    while True:
        layout = draw_layout(random, list(stock), draft.preset, unseen=True)
        other = draft._replace(layout=layout, items=draw_items(random, layout, draft.preset, stock))
        if all(is_open(part, layout, other.items) for part in draft.parts) and witness(other):
            return other
