"""Turns chores into conditional ones, which is all that difficulty 3 to 5 adds for the numbered views."""

from random import Random

from ...core.rng import pick
from .chore_draws import draw_chores
from .draft import Branch, HomeDraft


def with_branches(rng: Random, draft: HomeDraft, count: int) -> HomeDraft | None:
    """Make the first `count` chores depend on how many items of some kind there are. This may give None."""
    named = {kind for chore in draft.chores for kind in (chore.item, chore.place)}
    spare = {kind: of_kind for kind, of_kind in draft.items.items() if kind not in named}
    countable = [kind for kind, of_kind in spare.items() if len(of_kind) > 1]
    branches = []
    for _ in range(count):
        others = draw_chores(rng, draft._replace(items=spare), "pick_and_place_simple")
        if not others or not countable:
            return None
        kind = pick(rng, countable)
        holds = rng.random() < 0.5
        at_least = len(spare[kind]) if holds else len(spare[kind]) + 1
        branches.append(Branch(kind, at_least, holds, others[0]))
    return draft._replace(branches=tuple(branches))
