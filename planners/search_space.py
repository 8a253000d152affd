"""The search space: the states that a search has met, each once, with the way that it reached them."""

from typing import NamedTuple

import numpy as np

from ..core.jit import Array, inlined, kernel, slicer

NO_PARENT = -1
NODE = np.dtype(
    [
        ("parent", "i4"),  # The number of the state that this one was reached from, or `NO_PARENT`.
        ("action", "i4"),  # The action that led here from there.
        ("g", "i8"),  # For A*, the cost of the cheapest known way here.
        ("h", "i8"),  # For A*, the heuristic's value.
    ]
)
PROGRESS = np.dtype(
    [
        ("states", "i8"),  # How many states have been registered.
        ("expanded", "i8"),  # How many times a state's successors have been generated.
        ("work", "i8"),  # An estimate of the effort so far. See `Limits.work`.
        ("goal_state", "i8"),  # The number of the state that meets the goal, once one is found.
        ("best_h", "i8"),  # For greedy search, the lowest heuristic value so far.
        ("best_goals_left", "i8"),  # For greedy search, the fewest goal literals that were false.
        ("edges", "i8"),  # For greedy search, how many edges have been stored.
        ("far_state", "i8"),  # For greedy search, where a lookahead has ended, or 0.
    ]
)

_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
"""2**64 divided by the golden ratio, as in Fibonacci hashing."""
_HALF_WORD = np.uint64(32)
_LOW_HALF = np.uint64(2**32 - 1)
_EMPTY = np.uint64(0)


class SearchSpace(NamedTuple):
    """A search's states, numbered in the order in which they are met. `Search` enlarges the arrays."""

    states: Array
    """uint64 (capacity, words). The packed states."""
    nodes: Array
    """`NODE` (capacity,). How each state was reached."""
    hash_table: Array
    """uint64 (2 * capacity,). Open addressing with linear probing. Its length is a power of two."""
    progress: Array
    """`PROGRESS` (1,). The search's counters."""


@slicer
def candidate_state(space: SearchSpace) -> Array:
    """Return the first unused row of `states`, where a successor is written before it is registered."""
    state: Array = space.states[space.progress[0].states]
    return state


@inlined
def register_candidate(space: SearchSpace, basic_words: int) -> tuple[int, bool]:
    """Look up the candidate state, and keep it if it is new. Return its number, and whether it is new.

    Only the first `basic_words` words of two states are compared, since the derived facts follow from them.
    """
    table = space.hash_table
    new_number = space.progress[0].states
    candidate = space.states[new_number]
    state_hash = _hash(candidate[:basic_words])
    slot = _wrap(table, state_hash)
    while table[slot] != _EMPTY:
        entry_hash, number = _unpack_entry(table[slot])
        if entry_hash == state_hash and _same_words(space.states[number], candidate, basic_words):
            return number, False
        slot = _next_slot(table, slot)
    table[slot] = _pack_entry(state_hash, new_number)
    space.progress[0].states += 1
    return new_number, True


@kernel
def rehash(old_table: Array, new_table: Array) -> None:
    """Put the entries of one hash table into a larger, empty one."""
    for entry in old_table:
        if entry != _EMPTY:
            entry_hash, _ = _unpack_entry(entry)
            slot = _wrap(new_table, entry_hash)
            while new_table[slot] != _EMPTY:
                slot = _next_slot(new_table, slot)
            new_table[slot] = entry


@inlined
def _hash(words: Array) -> np.uint64:
    """A hash of 32 bits. Each product mixes bits upwards, and each shift brings the high ones down again."""
    mixed = np.uint64(0)
    for word in words:
        mixed = (mixed ^ (mixed >> _HALF_WORD) ^ word) * _HASH_MULTIPLIER
    mixed = (mixed ^ (mixed >> _HALF_WORD)) * _HASH_MULTIPLIER
    return mixed >> _HALF_WORD


@inlined
def _pack_entry(state_hash: np.uint64, number: int) -> np.uint64:
    """A table entry: the hash in the high half, and in the low the state's number plus 1, as 0 is empty."""
    return (state_hash << _HALF_WORD) | np.uint64(number + 1)


@inlined
def _unpack_entry(entry: np.uint64) -> tuple[np.uint64, int]:
    return entry >> _HALF_WORD, int(np.int64(entry & _LOW_HALF)) - 1


@inlined
def _wrap(table: Array, position: np.uint64) -> np.uint64:
    """The position modulo the table's length, which is a power of two."""
    return position & np.uint64(len(table) - 1)


@inlined
def _next_slot(table: Array, slot: np.uint64) -> np.uint64:
    return _wrap(table, slot + np.uint64(1))


@inlined
def _same_words(first: Array, second: Array, count: int) -> bool:
    # States with the same hash are nearly always the same, so an early exit would save nothing.
    same = True
    for word in range(count):
        same &= first[word] == second[word]
    return same
