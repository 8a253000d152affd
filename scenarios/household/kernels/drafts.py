"""Draws a whole draft: first as `train` or `validation` has it, and then changed for a test split."""

from ....core.jit import Array, Records, helper, inlined
from ....core.kernel_rng import below, weighted
from ....envs.household.arrays import NOTHING
from .chores import draw_chores, is_left_to_do, is_validation_goal
from .items import draw_stock, place_stock, take_stock
from .layouts import draw_layout, furnish, layout_allows
from .records import Change, Subject, Tables
from .witness import find_witness

_MAX_DRAFTS = 300
_MAX_HOMES_A_TASK = 300
_MAX_GOALS_A_HOME = 12
_TRIES_A_TEST_TASK = 3
_NEGLIGIBLE_STEPS = 1
_MAX_NEW_LAYOUTS = 1000


@helper
def draw_draft(tables: Tables, settings: Records, draft: Records, rng: Array) -> bool:
    """Draw a draft of the settings' split, with its witness. Return False if the draws allow none."""
    for _ in range(_MAX_DRAFTS):
        if not _draw_usual_draft(tables, settings, draft, rng):
            return False
        if not find_witness(tables, draft):
            continue
        if settings.change == Change.NONE:
            return True
        if settings.change == Change.TASK and _change_task(tables, settings, draft, rng):
            return True
        if settings.change == Change.LAYOUT and _change_layout(tables, draft, rng):
            return True
    return False


@helper
def _draw_usual_draft(tables: Tables, settings: Records, draft: Records, rng: Array) -> bool:
    """The task type is drawn before the layout, so that types that need a kitchen do not become rarer."""
    weights = draft.task_weights[: len(tables.tasks)]
    for task in range(len(weights)):
        weights[task] = settings.tasks[task].weight
    while True:
        task = weighted(rng, weights)
        if task < 0:
            return False
        for _ in range(_MAX_HOMES_A_TASK):
            if _draw_home(tables, settings, draft, rng, task) and _draw_goal(
                tables, settings, draft, rng, task
            ):
                return True
        weights[task] = 0


@inlined
def _draw_home(tables: Tables, settings: Records, draft: Records, rng: Array, task: int) -> bool:
    if not draw_layout(tables, settings, draft, rng, task):
        return False
    draft.start = below(rng, draft.room_count)
    return draw_stock(tables, draft, rng) and place_stock(tables, draft, rng)


@inlined
def _draw_goal(tables: Tables, settings: Records, draft: Records, rng: Array, task: int) -> bool:
    """Draw a goal that the split may have in this layout. The workshop is never trained on, so it has any."""
    if not settings.has_goal:
        draft.chore_count = 0
        return True
    for _ in range(_MAX_GOALS_A_HOME):
        if not draw_chores(tables, draft, rng, task, 0, Subject.TRAINED.value):
            continue
        if settings.is_workshop or is_validation_goal(tables, draft) == settings.wants_validation_goal:
            return True
    return False


@helper
def _change_task(tables: Tables, settings: Records, draft: Records, rng: Array) -> bool:
    """Replace the goal with one that is held out. Return False if the home allows none.

    The new goal takes about as many steps as the old, so that the split tests novelty and not length.
    """
    old_steps = draft.move_count
    best_task = NOTHING
    best_gap = 0
    ties = 0
    for task in range(len(tables.tasks)):
        if not settings.tasks[task].is_for_test or not _draw_held_out_goal(
            tables, settings, draft, rng, task
        ):
            continue
        gap = max(_NEGLIGIBLE_STEPS, abs(draft.move_count - old_steps))
        if best_task == NOTHING or gap < best_gap:
            best_gap = gap
            ties = 0
        if gap == best_gap:
            ties += 1
            if below(rng, ties) == 0:  # So each of the tied goals is as likely to be kept.
                best_task = task
                _copy_chores(draft.chores, draft.best_chores)
    if best_task == NOTHING:
        return False
    draft.task = best_task
    draft.chore_count = tables.tasks[best_task].chores
    _copy_chores(draft.best_chores, draft.chores)
    return find_witness(tables, draft)


@inlined
def _draw_held_out_goal(tables: Tables, settings: Records, draft: Records, rng: Array, task: int) -> bool:
    """Draw a goal and its witness. If the type is trained on, the goal's kind of item is held out for it."""
    if not layout_allows(draft, tables.tasks[task]):
        return False
    subject = Subject.TRAINED.value if settings.tasks[task].is_held_out else Subject.HELD_OUT.value
    for _ in range(_TRIES_A_TEST_TASK):
        if draw_chores(tables, draft, rng, task, 0, subject):
            return find_witness(tables, draft)
    return False


@inlined
def _copy_chores(source: Records, copies: Records) -> None:
    for position in range(len(source)):
        copies[position] = source[position]


@helper
def _change_layout(tables: Tables, draft: Records, rng: Array) -> bool:
    """Furnish and join the same rooms in an unseen way, with the same kinds of item in them.

    This nearly always works for built-in rooms. A user's rooms may vary too little.
    """
    take_stock(draft)
    for _ in range(_MAX_NEW_LAYOUTS):
        if not furnish(tables, draft, rng, True):
            return False
        if place_stock(tables, draft, rng) and is_left_to_do(tables, draft) and find_witness(tables, draft):
            return True
    return False
