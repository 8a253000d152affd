"""Changes one thing in a `validation` draft, to make its counterpart in a test split."""

from collections.abc import Collection
from itertools import count
from random import Random

from ...core.rng import pick
from ...envs.household.treatments import SLICED
from .catalogue import built_in_catalogue
from .chores import draw_chores, is_left_to_do, layout_allows
from .draft import HomeDraft
from .items import draw_starts, items_at
from .layouts import draw_layout
from .witness import find_witness

_TRIES_A_TASK = 3
_NEGLIGIBLE_STEPS = 1
_MAX_LAYOUTS_WITH_OWN_CONTENT = 200


def with_new_phrasing(rng: Random, draft: HomeDraft) -> HomeDraft:
    """Return the draft in a phrasing that is held out."""
    return draft._replace(phrasing=pick(rng, list(draft.catalogue.held_out_phrasings.patterns)))


def with_new_task(rng: Random, draft: HomeDraft, tasks: Collection[str] | None) -> HomeDraft | None:
    """Return the draft with a goal that is held out, of one of these task types, or None if it allows none.

    With no `tasks`, a built-in goal is of a held-out type, so that its composition is new. A type that is
    trained on comes up only if it is named or is a content file's, and then with a held-out kind of item.

    The new goal takes about as many steps as the old, so that the split tests novelty and not length.
    """
    old_steps = _witness_length(draft)
    by_gap: dict[int, list[HomeDraft]] = {}
    for name, task in draft.catalogue.task_types.items():
        is_trained = (
            name in built_in_catalogue(None).task_types and name not in draft.catalogue.held_out.tasks
        )
        is_wanted = task.alone and (not is_trained if tasks is None else name in tasks)
        if not is_wanted or not layout_allows(draft.catalogue, draft.layout, name):
            continue
        candidate = _with_held_out_goal(rng, draft, name)
        if candidate:
            gap = max(_NEGLIGIBLE_STEPS, abs(_witness_length(candidate) - old_steps))
            by_gap.setdefault(gap, []).append(candidate)
    return pick(rng, by_gap[min(by_gap)]) if by_gap else None


def _with_held_out_goal(rng: Random, draft: HomeDraft, task: str) -> HomeDraft | None:
    """Return the draft with a held-out goal of this task type, or None if the draws give none.

    If the task type is not itself held out, the goal is about a kind of item that is held out for that type.
    """
    catalogue = draft.catalogue
    needs_pair = task not in catalogue.held_out.tasks
    for _ in range(_TRIES_A_TASK):
        chores = draw_chores(rng, catalogue, task, draft.layout, draft.items, held_out_pair=needs_pair)
        if chores:
            return draft._replace(task=task, chores=chores)
    return None


def _witness_length(draft: HomeDraft) -> int:
    witness = find_witness(draft)
    return len(witness.commands) if witness else 0


def with_new_layout(rng: Random, draft: HomeDraft) -> HomeDraft | None:
    """Return the same rooms with the same kinds of item in them, furnished and joined in an unseen way.

    This always works for built-in rooms. A user's rooms may vary too little, and then the result is None.
    """
    catalogue = draft.catalogue
    kinds_by_room = _item_kinds_by_room(draft)
    named_kinds = {kind for chore in draft.chores for kind in (chore.item, chore.place)}
    needs_blade = any(SLICED in condition.states for condition in draft.goal)
    for _ in range(_MAX_LAYOUTS_WITH_OWN_CONTENT) if catalogue.has_own_content else count():
        layout = draw_layout(rng, catalogue, list(draft.layout.rooms), unseen=True)
        if layout is None:
            break
        starts = draw_starts(rng, catalogue, layout, kinds_by_room)
        named_items = items_at(catalogue, {kind: starts[kind] for kind in named_kinds & starts.keys()})
        if all(is_left_to_do(catalogue, chore, layout, named_items) for chore in draft.chores):
            moved = draft._replace(layout=layout, items=items_at(catalogue, starts))
            if not needs_blade or find_witness(moved):  # A blade is the one thing needed that no chore names.
                return moved
    return None


def _item_kinds_by_room(draft: HomeDraft) -> dict[str, list[str]]:
    room_of = {receptacle.name: receptacle.room for receptacle in draft.layout.receptacles}
    kinds_by_room: dict[str, list[str]] = {room: [] for room in draft.layout.rooms}
    for kind, items in draft.items.items():
        for item in items:
            kinds_by_room[room_of[item.places[0]]].append(kind)
    return kinds_by_room
