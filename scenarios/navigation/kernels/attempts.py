"""The generator's main kernel: it makes attempts at each scenario until one succeeds.

An attempt takes a layout, draws a mission, places things, and plays the mission. It fails if the goal is
another split's, if the things do not fit, or if the witness is too short.
"""

import numpy as np

from ....core.jit import Array, Records, helper, inlined
from ....core.kernel_rng import below, between, happens, reseed, word
from ....core.lazy_kernel import lazy_kernel
from ....envs.navigation.arrays import GridArrays
from ....envs.navigation.bits import bit
from ..step_limits import step_limit
from ..terrain import is_outdoors
from .furniture_codes import FURNITURE_COUNTS
from .missions import draw_mission, goal_of, has_goal
from .placement import draw_member, place_agent_and_goal, place_things
from .records import LayoutTable, Phase, TaskNumber
from .rows import write_row
from .solver import solve

UNTIL_IT_SUCCEEDS = -1
"""As a `retry`: try 0, 1 and so on."""
_OWN_LAYOUT = -1
_KIND_ALONE_PROBABILITY = 0.3
_MAX_ATTEMPTS = 600
_MAX_ATTEMPTS_FOR_LENGTH = 40
"""After this many attempts, a mission is accepted even if its witness is short."""
_LONG_ENOUGH = 24
"""A witness of this many moves is long enough in any grid."""
_LONG_ENOUGH_OUTDOORS = 45
"""The same where there are no doors to hide things, and to hold up random moves."""
_MOVES_PER_CELL = 3
_TINY_SIZE = 6
"""A small grid's witness need only have `_MOVES_PER_CELL * (size - _TINY_SIZE)` moves."""


@lazy_kernel
def make_attempts(
    all_parameters: Records,
    training: LayoutTable,
    own: LayoutTable,
    drafts: Records,
    resumed: Records,
    outlines: Records,
    grids: GridArrays,
    statuses: Records,
    rows: Array,
    seeds: Array,
    indices: Array,
    retry: int,
) -> int:
    """Work on some scenarios until each is in its row, has failed, or waits for a layout of its own.

    Args:
        all_parameters: PARAMETERS (1,).
        training: The training layouts. If there are none, each attempt needs a layout of its own.
        own: For each scenario that was waiting, the layout that it waited for.
        drafts: DRAFT (1,). It is left with the last attempt.
        resumed: No OUTLINE in the first call, and then a copy of the last call's `outlines`.
        outlines: OUTLINE (count,): receives how each scenario stands.
        grids: The batch's arrays.
        statuses: The batch's STATUS records.
        rows: int64 (count,): each scenario's row in the batch.
        seeds: uint64 (count,): each scenario's seed.
        indices: int64 (count,): each scenario's index in its seed's sequence.
        retry: The retry of the scenarios' addresses, or UNTIL_IT_SUCCEEDS.

    Returns:
        How many scenarios wait for a layout.
    """
    parameters, draft = all_parameters[0], drafts[0]
    waiting = 0
    for number in range(len(rows)):
        outline = outlines[number]
        if len(resumed) > 0:
            outlines[number] = resumed[number]
        else:
            _begin(outline, parameters, seeds[number], indices[number], max(retry, 0))
        while outline.phase < Phase.DONE and _choose_layout(outline, len(training.layouts)):
            if outline.layout == _OWN_LAYOUT:
                layout, tiles = own.layouts[number], own.tiles[number]
            else:
                layout, tiles = training.layouts[outline.layout], training.tiles[outline.layout]
            _advance(draft, outline, layout, tiles, parameters)
            if outline.phase == Phase.DONE:
                write_row(grids, rows[number], draft, outline, tiles)
                _write_status(statuses[rows[number]], _step_limit_of(draft, layout))
            elif outline.phase > Phase.DONE and retry == UNTIL_IT_SUCCEEDS:
                _begin(outline, parameters, seeds[number], indices[number], outline.retry + 1)
        waiting += outline.is_waiting
    return waiting


@helper
def _begin(outline: Records, parameters: Records, seed: np.uint64, index: int, retry: int) -> None:
    reseed(outline.rng, parameters.stream, seed, index, retry)
    outline.retry = retry
    outline.phase = Phase.BASE.value
    outline.is_waiting = False
    outline.untried_tasks = parameters.tasks
    _try_another_task(outline)


@inlined
def _try_another_task(outline: Records) -> None:
    outline.task = draw_member(outline.rng, outline.untried_tasks)
    outline.untried_tasks &= ~bit(outline.task)
    outline.attempt = 0


@inlined
def _choose_layout(outline: Records, training_count: int) -> bool:
    """Choose the next attempt's layout. Return False if the outline must wait for it to be drawn."""
    if outline.is_waiting:
        outline.is_waiting = False
    elif outline.phase == Phase.BASE and training_count > 0:
        outline.layout = below(outline.rng, training_count)
    elif outline.phase != Phase.HELD_OUT_TASK:
        outline.layout = _OWN_LAYOUT
        outline.layout_seed = word(outline.rng)
        outline.is_waiting = True
    return not outline.is_waiting


@inlined
def _advance(draft: Records, outline: Records, layout: Records, tiles: Records, parameters: Records) -> None:
    """Make one attempt. Go on to the next phase if it succeeds, and to another task after many failures."""
    is_base = outline.phase == Phase.BASE
    clutter = between(outline.rng, parameters.min_clutter, parameters.max_clutter)
    if layout.size == 0:
        outline.phase = Phase.NO_LAYOUT.value
    elif _might_fit(outline, layout, clutter) and _attempt(
        draft, outline, layout, tiles, parameters, clutter
    ):
        outline.domain, outline.size = layout.domain, layout.size
        outline.phase = parameters.phase_after_base if is_base else Phase.DONE.value
        outline.attempt = 0
    elif outline.attempt < _MAX_ATTEMPTS:
        outline.attempt += 1
    elif is_base and outline.untried_tasks:
        _try_another_task(outline)
    else:
        outline.phase = Phase.NO_ROOM.value


@inlined
def _might_fit(outline: Records, layout: Records, clutter: int) -> bool:
    """Rule out, before any work is done, a layout that lacks what the task needs."""
    if outline.task == TaskNumber.FIND and FURNITURE_COUNTS[layout.domain] == 0:
        return False
    if outline.task == TaskNumber.OPEN and layout.door_count == 0:
        return False
    return bool(layout.free_count >= max(1, clutter + (outline.task == TaskNumber.REACH)))


@helper
def _attempt(
    draft: Records, outline: Records, layout: Records, tiles: Records, parameters: Records, clutter: int
) -> bool:
    """Try to build the outline's scenario in a layout. Return whether the draft is now that scenario."""
    is_base = outline.phase == Phase.BASE
    if is_base:
        outline.wants_kind_alone = happens(outline.rng, _KIND_ALONE_PROBABILITY)
    if outline.phase != Phase.UNSEEN_LAYOUT:
        draw_mission(outline, layout, parameters)
    has_mission = outline.clause_count > 0
    if is_base and has_mission and not has_goal(parameters.goals, layout.hash, goal_of(outline)):
        return False
    place_agent_and_goal(draft, outline, layout, tiles)
    if is_base and not has_mission and not has_goal(parameters.goals, layout.hash, draft.goal):
        return False
    place_things(draft, outline, layout, tiles, parameters, clutter)
    if not draft.has_failed:
        solve(draft, outline)
    return not draft.has_failed and _min_moves(outline, layout) <= draft.move_count <= _step_limit_of(
        draft, layout
    )


@inlined
def _min_moves(outline: Records, layout: Records) -> int:
    """Return how long a witness must be, so that random moves seldom win where the grid allows for that."""
    if outline.attempt >= _MAX_ATTEMPTS_FOR_LENGTH:
        return 0
    if is_outdoors(layout.domain):
        long_enough = _LONG_ENOUGH_OUTDOORS
    else:
        long_enough = _LONG_ENOUGH if outline.clause_count > 0 else 0
    return int(min(_MOVES_PER_CELL * (layout.size - _TINY_SIZE), long_enough))


@inlined
def _step_limit_of(draft: Records, layout: Records) -> int:
    return step_limit(layout.exploring_steps, draft.move_count, layout.size * layout.size)


@inlined
def _write_status(status: Records, limit: int) -> None:
    status.reward = status.progress = 0.0
    status.steps = status.refusal = status.ending = 0
    status.limit = limit
