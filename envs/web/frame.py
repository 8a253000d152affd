"""The kernels that keep a site's frame from one step to the next, so that only the open page is laid out.

The frame is the *top*, which is the lines before the pages, and the *bottom*, which is the lines after them.
It holds most of a page's elements, and most moves leave it as it was.
"""

import numpy as np

from ...core.jit import inlined
from ...core.rng import stable_hash
from .arrays import MAX_FRAME_CELLS, Register, SiteArrays
from .language import Role

_WEIGHTS = np.array([stable_hash("frame", index) | 1 for index in range(MAX_FRAME_CELLS)], np.uint64)
"""Each is odd, so a change to one cell always changes the hash."""


@inlined
def frame_hash(sites: SiteArrays, slot: int) -> np.uint64:
    """A 64-bit hash of the cells that the frame depends on."""
    memory = sites.memory[slot]
    header = sites.header[slot]
    total = np.uint64(0)
    for index in range(MAX_FRAME_CELLS):
        total += np.uint64(memory[header.frame_cells[index]]) * _WEIGHTS[index]
    return total


@inlined
def can_keep_frame(sites: SiteArrays, slot: int, hash_before: np.uint64) -> bool:
    """Whether `shown` has the frame as it should be after a move, given the `frame_hash` before the move."""
    was_hidden = sites.shown[slot, 0].role == Role.DIALOG.value
    if was_hidden or not sites.header[slot].can_keep_frame:
        return False
    return bool(frame_hash(sites, slot) == hash_before)


@inlined
def count_top(sites: SiteArrays, slot: int) -> int:
    """How many of the shown elements are the top's."""
    shown = sites.shown[slot]
    shown_count = sites.memory[slot, Register.SHOWN_COUNT.value]
    count = 0
    while count < shown_count and shown[count].node < sites.header[slot].first_page:
        count += 1
    return count


@inlined
def set_bottom_aside(sites: SiteArrays, slot: int) -> int:
    """Move the bottom's elements to the far end of `shown`, which no page reaches, and count them."""
    shown = sites.shown[slot]
    last = sites.memory[slot, Register.SHOWN_COUNT.value] - 1
    count = 0
    while count <= last and shown[last - count].node >= sites.header[slot].after_pages:
        shown[len(shown) - 1 - count] = shown[last - count]
        count += 1
    return count


@inlined
def put_bottom_back(sites: SiteArrays, slot: int, count: int) -> None:
    """Add the `count` elements that were set aside to those that are shown."""
    shown = sites.shown[slot]
    position = sites.memory[slot, Register.SHOWN_COUNT.value]
    sites.memory[slot, Register.SHOWN_COUNT.value] += count
    for index in range(count):
        shown[position + index] = shown[len(shown) - count + index]
