"""The states that a search has met, each once, with the way that it reached them."""

from typing import NamedTuple

import numpy as np

from ..core.jit import Array, inlined, kernel

NODE = np.dtype([("parent", "i4"), ("action", "i4"), ("g", "i8"), ("h", "i8")])
TALLY = np.dtype([(name, "i8") for name in ("states", "expanded", "work", "goal", "best_h", "best_left")])

_MIXER = np.uint64(0x9E3779B97F4A7C15)
_LOW = np.uint64(0xFFFFFFFF)
_HALF = np.uint64(32)


class Store(NamedTuple):
    states: Array
    nodes: Array
    table: Array
    """Open addressing. An entry is 32 bits of a state's hash above its number plus one."""
    tally: Array


@inlined
def _hash(words: Array) -> np.uint64:
    code = np.uint64(0)
    for word in words:
        code = (code ^ (code >> _HALF) ^ word) * _MIXER
    return ((code ^ (code >> _HALF)) * _MIXER) >> _HALF


@inlined
def intern(store: Store, words: int) -> tuple[int, bool]:
    """Look up the state written past the last one, by its first words. Return its number and if it is new."""
    count = store.tally[0].states
    state = store.states[count]
    code = _hash(state[:words])
    mask = np.uint64(len(store.table) - 1)
    slot = code & mask
    while store.table[slot]:
        entry = store.table[slot]
        if entry >> _HALF == code:
            other = np.int64(entry & _LOW) - 1
            same = True
            for word in range(words):
                same &= store.states[other, word] == state[word]
            if same:
                return int(other), False
        slot = (slot + np.uint64(1)) & mask
    store.table[slot] = (code << _HALF) | np.uint64(count + 1)
    store.tally[0].states += 1
    return count, True


@kernel
def rehash(old: Array, new: Array) -> None:
    mask = np.uint64(len(new) - 1)
    for entry in old:
        if entry:
            slot = (entry >> _HALF) & mask
            while new[slot]:
                slot = (slot + np.uint64(1)) & mask
            new[slot] = entry
