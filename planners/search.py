"""The base of every search, which runs in slices of work, grows its arrays, and stops at the limits.

A search's inner loop is a kernel, which can neither allocate nor look at the clock. So the kernel returns to
Python whenever it needs more room or has done a slice of work (see `Limits.work`), and resumes when called.
"""

import math
from abc import ABC, abstractmethod
from enum import IntEnum

import numpy as np

from ..core.jit import Array, inlined
from . import heap
from .limits import LimitReached, Limits
from .relaxation import Relaxation
from .search_space import NO_PARENT, NODE, PROGRESS, SearchSpace, rehash
from .transitions import TaskArrays

_WORK_PER_SLICE = 2_000_000
"""How much work a search does between two checks of the limits."""
_MIN_SPARE_STATES = 64


class SearchStatus(IntEnum):
    """Why a search's kernel returned."""

    SOLVED = 0
    UNSOLVABLE = 1
    NEEDS_ROOM = 2
    IN_PROGRESS = 3


@inlined
def has_room(space: SearchSpace, open_list: Array, successors: int) -> bool:
    """Return whether this many more successors fit in the search space and in an open list."""
    states_fit = space.progress[0].states + successors + 1 < len(space.states)
    return bool(states_fit and heap.size(open_list) + successors + 1 < len(open_list))


class Search(ABC):
    """A forward search from one state. A subclass supplies the kernel, in `resume`.

    Attributes:
        space: The states met so far. State 0 is the initial one, which must come with its derived facts.
        open_lists: int64 (open lists, capacity, 2). Each is a heap.
        applicable: int32 (actions,). Scratch space for the actions that apply in a state.
    """

    def __init__(
        self, task: TaskArrays, relaxed: Relaxation, initial_state: Array, limits: Limits, open_lists: int
    ) -> None:
        self.task = task
        self.relaxed = relaxed
        self.limits = limits
        action_count = len(task.costs)
        self.applicable = np.zeros(action_count, np.int32)
        # A power of two, as the hash table needs, with room for all the successors of one state.
        capacity = 2 ** (action_count + _MIN_SPARE_STATES).bit_length()
        self.space = SearchSpace(
            states=self.allocate((capacity, len(initial_state)), np.dtype(np.uint64)),
            nodes=self.allocate((capacity,), NODE),
            hash_table=self.allocate((2 * capacity,), np.dtype(np.uint64)),
            progress=np.zeros(1, PROGRESS),
        )
        self.space.states[0] = initial_state
        self.open_lists = self.allocate((open_lists, capacity, 2), np.dtype(np.int64))

    @abstractmethod
    def resume(self, until_work: int) -> SearchStatus:
        """Run the kernel until the search ends, needs room, or has done this much work in all."""

    @property
    def work(self) -> int:
        """The work done so far. See `Limits.work`."""
        return int(self.space.progress["work"][0])

    @property
    def state_count(self) -> int:
        """How many different states the search has met."""
        return int(self.space.progress["states"][0])

    @property
    def expanded(self) -> int:
        """How many states the search has expanded."""
        return int(self.space.progress["expanded"][0])

    def run_slice(self) -> SearchStatus:
        """Do one slice of work, growing the arrays as needed. Raises `LimitReached` if they may not grow."""
        until_work = self.work + _WORK_PER_SLICE
        status = self.resume(until_work)
        while status == SearchStatus.NEEDS_ROOM:
            self.grow()
            status = self.resume(until_work)
        return status

    def plan(self) -> list[int]:
        """Return the actions that lead to the goal state, once the search has found one."""
        actions = []
        node = self.space.nodes[self.space.progress["goal_state"][0]]
        while node["parent"] != NO_PARENT:
            actions.append(int(node["action"]))
            node = self.space.nodes[node["parent"]]
        actions.reverse()
        return actions

    def allocate(self, shape: tuple[int, ...], dtype: np.dtype[np.generic]) -> Array:
        """Return an array of zeros, counted against the memory limit. Raises `LimitReached`."""
        self.limits.check(math.prod(shape) * dtype.itemsize)
        return np.zeros(shape, dtype)

    def release_memory(self) -> None:
        """Stop counting this search's arrays against the memory limit, since it is being given up."""
        for array in (self.space.states, self.space.nodes, self.space.hash_table, self.open_lists):
            self.limits.release(array.nbytes)

    @abstractmethod
    def grow(self) -> None:
        """Enlarge the arrays that the kernel found full. Raises `LimitReached`."""

    def grow_space(self) -> None:
        """Double the search space. Raises `LimitReached`."""
        # One at a time, so that each old array is freed before the next new one is made.
        self.space = self.space._replace(states=self.doubled(self.space.states))
        self.space = self.space._replace(nodes=self.doubled(self.space.nodes))
        old_table = self.space.hash_table
        new_table = self.allocate((2 * len(old_table),), old_table.dtype)
        rehash(old_table, new_table)
        self.limits.release(old_table.nbytes)
        self.space = self.space._replace(hash_table=new_table)

    def doubled(self, array: Array, axis: int = 0) -> Array:
        """Return a copy of the array, padded with zeros to twice its length along one axis."""
        shape = list(array.shape)
        shape[axis] *= 2
        larger = self.allocate(tuple(shape), array.dtype)
        old_part = larger[tuple(slice(length) for length in array.shape)]
        old_part.view(np.uint8)[...] = array.view(np.uint8)  # As bytes, since numpy copies records slowly.
        self.limits.release(array.nbytes)
        return larger


def run_in_turns(searches: list[Search], limits: Limits) -> list[int] | None:
    """Give the searches equal work until one ends. Return its plan, or `None` if there is no plan.

    Every search must be complete, so that one search's failure proves that there is no plan.

    If memory runs out, the search that holds the most states is removed from the list and the rest go on.
    Raises `LimitReached` when the time or work runs out, or the last search's memory does.
    """
    while True:
        search = min(searches, key=lambda search: search.work)
        try:
            status = search.run_slice()
        except LimitReached:
            if len(searches) == 1:
                raise
            _drop_largest(searches)
            status = SearchStatus.IN_PROGRESS
        if status == SearchStatus.SOLVED:
            return search.plan()
        if status == SearchStatus.UNSOLVABLE:
            return None
        limits.check()
        if sum(search.work for search in searches) > limits.work:
            raise LimitReached("the search's share of work ran out")


def _drop_largest(searches: list[Search]) -> None:
    largest = max(searches, key=lambda search: search.state_count)
    searches.remove(largest)
    largest.release_memory()
