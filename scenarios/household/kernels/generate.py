"""The kernels that Python calls. `settings` and `drafts` are arrays of one record."""

import numpy as np

from ....core.jit import Array
from ....core.kernel_rng import reseed
from ....core.lazy_kernel import lazy_kernel
from ....envs.household.arrays import Homes
from .chores import draw_chores, is_left_to_do, is_validation_goal
from .drafts import draw_draft
from .records import Subject, Tables
from .rows import write_row
from .witness import find_witness


@lazy_kernel
def generate(
    tables: Tables,
    settings: Array,
    drafts: Array,
    rng: Array,
    homes: Homes,
    status: Array,
    rows: Array,
    stream: np.uint64,
    seeds: Array,
    indices: Array,
    first_retry: int,
    retry_end: int,
) -> bool:
    """Draw a scenario into each of some rows, as `RowFiller.fill` does. The last stays in `drafts` too.

    Each scenario gets the attempts from `first_retry` up to `retry_end`. Returns False if those all fail.
    """
    draft = drafts[0]
    for position in range(len(rows)):
        retry = first_retry
        while True:
            reseed(rng, stream, seeds[position], indices[position], retry)
            if draw_draft(tables, settings[0], draft, rng):
                break
            retry += 1
            if retry == retry_end:
                return False
        if draft.chore_count:
            write_row(tables, settings[0], draft, homes, status[rows[position]], rows[position])
    return True


# The rest serve surprises and mutation, which change a draft in Python and write it back.


@lazy_kernel
def redraw_chores(tables: Tables, drafts: Array, rng: Array, seed: np.uint64, task: int, kept: int) -> bool:
    """Call `draw_chores`, with no kind of item that is held out."""
    rng[0] = seed
    return draw_chores(tables, drafts[0], rng, task, kept, Subject.TRAINED.value)


@lazy_kernel
def rewrite_witness(tables: Tables, drafts: Array) -> bool:
    """Call `find_witness`."""
    return find_witness(tables, drafts[0])


@lazy_kernel
def check_goal(tables: Tables, drafts: Array) -> tuple[bool, bool]:
    """Return `is_left_to_do` and `is_validation_goal`."""
    return is_left_to_do(tables, drafts[0]), is_validation_goal(tables, drafts[0])
