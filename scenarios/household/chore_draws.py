"""Draws and checks chores for a draft that Python has changed. `kernels/chores.py` does the work."""

from random import Random
from typing import NamedTuple

import numpy as np

from .chores import Chore
from .draft import HomeDraft
from .draft_records import Scratch, read_chores, write_draft
from .kernels import generate
from .tables import compiled

_SCRATCH = Scratch()
_SEEDS = 2**53


class GoalCheck(NamedTuple):
    """What a draft's split and its mutation need to know about its goal."""

    is_left_to_do: bool
    """Whether the layout allows each chore, and no chore is done or half done at the start."""
    is_for_validation: bool
    """Whether, in this layout, the goal is kept from `train`."""


def draw_chores(rng: Random, draft: HomeDraft, task: str, kept: int = 0) -> list[Chore] | None:
    """Draw the chores of a goal of a task type, none of them done already. Return None if this draw fails.

    The result begins with the first `kept` of the draft's own chores. No new chore is about a kind of item
    that is held out for its task type.
    """
    numbering = compiled(draft.catalogue)
    write_draft(draft._replace(chores=draft.chores[:kept], omission=None), _SCRATCH.drafts)
    seed, task_number = np.uint64(rng.random() * _SEEDS), numbering.tasks.numbers[task]
    if not generate.redraw_chores(numbering.tables, _SCRATCH.drafts, _SCRATCH.rng, seed, task_number, kept):
        return None
    return read_chores(draft.catalogue, _SCRATCH.drafts)


def check_goal(draft: HomeDraft) -> GoalCheck:
    """Check a draft's goal."""
    write_draft(draft, _SCRATCH.drafts)
    return GoalCheck(*generate.check_goal(compiled(draft.catalogue).tables, _SCRATCH.drafts))
