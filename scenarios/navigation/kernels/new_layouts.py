"""Draws a layout for each scenario that needs its own: outdoors, unseen, or with `layouts=None`."""

from typing import NamedTuple

import numpy as np

from ....core.jit import Array, Records, helper, inlined
from ....core.kernel_digest import PADDING, SCRATCH_WORDS, digest_of
from ....core.kernel_rng import below, between, new_rng
from ....core.lazy_kernel import lazy_kernel
from ....envs.navigation.bits import has_bit
from ....envs.navigation.cells import WALL
from ....envs.navigation.scenario import LAYOUT_LETTER_BY_CODE
from ..layouts import MAX_LAYOUT_TRIES
from ..terrain import TerrainScratch, lay_out, usual_room_counts
from .records import LayoutTable, Phase
from .survey import survey

_SYMMETRIES = 8
_MIRRORS_X, _MIRRORS_Y, _TRANSPOSES = range(3)
"""What each bit of a symmetry's number says."""
_MAX_HEADER_BYTES = 4
_ZERO, _SPACE = b"0 "


class LayoutScratch(NamedTuple):
    """The arrays that drawing a layout overwrites."""

    rng: Array
    cells: Array
    terrain: TerrainScratch
    message: Array
    words: Array

    @classmethod
    def blank(cls, max_size: int, max_rooms: int) -> "LayoutScratch":
        """Return arrays that are large enough for layouts up to this size."""
        return cls(
            rng=new_rng(),
            cells=np.empty(max_size**2, np.uint8),
            terrain=TerrainScratch.blank(max_size, max_rooms),
            message=np.empty(_MAX_HEADER_BYTES + max_size**2 + PADDING, np.uint8),
            words=np.empty(SCRATCH_WORDS, np.int64),
        )


@lazy_kernel
def draw_new_layouts(
    all_parameters: Records, outlines: Records, own: LayoutTable, drafts: Records, scratch: LayoutScratch
) -> None:
    """Write a layout to `own` for each outline that waits. Its size is 0 if the parameters allow none.

    An unseen layout has the base scenario's domain and size, if there seems to be such a layout.
    """
    parameters, rng = all_parameters[0], scratch.rng
    for number in range(len(outlines)):
        outline = outlines[number]
        if not outline.is_waiting:
            continue
        rng[0] = outline.layout_seed
        own.layouts[number].size = 0
        wants_unseen = outline.phase == Phase.UNSEEN_LAYOUT
        for attempt in range(2 * MAX_LAYOUT_TRIES):
            domain, size = outline.domain, outline.size
            if not wants_unseen or attempt >= MAX_LAYOUT_TRIES:
                domain = parameters.domains[below(rng, parameters.domain_count)]
                size = between(rng, parameters.min_size, parameters.max_size)
            grid = scratch.cells[: size * size].reshape(size, size)
            if not _draw_terrain(grid, domain, parameters, scratch):
                continue
            layout_hash = hash_layout(grid, scratch.message, scratch.words)
            is_unseen = layout_hash % np.uint64(2) == 1  # As `splits.is_unseen` has it.
            if is_unseen == wants_unseen:
                survey(grid, domain, layout_hash, own.layouts, own.tiles, number, drafts)
                break


@inlined
def _draw_terrain(grid: Array, domain: int, parameters: Records, scratch: LayoutScratch) -> bool:
    """Fill a grid. Return False if the rooms that the user asked for did not fit."""
    for y in range(len(grid)):
        for x in range(len(grid)):
            grid[y, x] = WALL
    is_asked_for = parameters.max_rooms > 0
    fewest, most = (
        (parameters.min_rooms, parameters.max_rooms) if is_asked_for else usual_room_counts(len(grid))
    )
    has_all_rooms = lay_out(grid, domain, between(scratch.rng, fewest, most), scratch.rng, scratch.terrain)
    return has_all_rooms or not is_asked_for


@helper
def hash_layout(grid: Array, message: Array, words: Array) -> np.uint64:
    """Return `layout_id_of(grid)` as a number, for a square grid. The other arrays are scratch space."""
    size = len(grid)
    least = 0
    for symmetry in range(1, _SYMMETRIES):
        if _comes_before(grid, symmetry, least):
            least = symmetry
    length = 0
    for power in (100, 10, 1):
        if size >= power:
            message[length] = _ZERO + size // power % 10
            length += 1
    message[length] = _SPACE
    length += 1
    for y in range(size):
        for x in range(size):
            message[length] = _letter_at(grid, least, x, y)
            length += 1
    return digest_of(message, length, words)


@helper
def _comes_before(grid: Array, symmetry: int, other: int) -> bool:
    """Return whether the grid's letters sort earlier under one symmetry than under another."""
    for y in range(len(grid)):
        for x in range(len(grid)):
            letter, other_letter = _letter_at(grid, symmetry, x, y), _letter_at(grid, other, x, y)
            if letter != other_letter:
                return letter < other_letter
    return False


@inlined
def _letter_at(grid: Array, symmetry: int, x: int, y: int) -> int:
    if has_bit(symmetry, _MIRRORS_X):
        x = len(grid) - 1 - x
    if has_bit(symmetry, _MIRRORS_Y):
        y = len(grid) - 1 - y
    if has_bit(symmetry, _TRANSPOSES):
        x, y = y, x
    return int(LAYOUT_LETTER_BY_CODE[grid[y, x]])
