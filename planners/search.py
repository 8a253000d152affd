"""Runs the searches: gives their loops room to grow, and stops them at the limits."""

from abc import ABC, abstractmethod

import numpy as np

from ..core.jit import Array
from . import loops
from .limits import Exhausted, Limits
from .loops import Pause
from .relaxed import Relaxation
from .states import Model, drop_detours
from .store import NODE, TALLY, Store, rehash

_SHARE = 2_000_000
"""Work between two looks at the limits."""


class Search(ABC):
    def __init__(self, model: Model, relaxed: Relaxation, start: Array, limits: Limits, queues: int) -> None:
        self.model, self.relaxed, self.limits = model, relaxed, limits
        self.found = np.zeros(len(model.costs), np.int32)
        rows = 1 << (len(self.found) + 64).bit_length()
        self.store = Store(
            self._zeros((rows, len(start)), start.dtype),
            self._zeros((rows,), NODE),
            self._zeros((2 * rows,), np.dtype(np.uint64)),
            np.zeros(1, TALLY),
        )
        self.store.states[0] = start
        self.heaps = self._zeros((queues, rows, 2), np.dtype(np.int64))

    @abstractmethod
    def loop(self, until: int) -> Pause: ...

    def count(self, what: str) -> int:
        return int(self.store.tally[what][0])

    def run_share(self) -> Pause:
        until = self.count("work") + _SHARE
        while (pause := self.loop(until)) == Pause.NO_ROOM:
            self._grow()
        return pause

    def plan(self) -> list[int]:
        actions, node = [], self.store.nodes[self.count("goal")]
        while node["parent"] >= 0:
            actions.append(int(node["action"]))
            node = self.store.nodes[node["parent"]]
        return actions[::-1]

    def release(self) -> None:
        self.limits.bytes_held -= sum(array.nbytes for array in (*self.store[:3], self.heaps))

    def _grow(self) -> None:
        states, nodes, table, _ = self.store
        if self.count("states") + len(self.found) + 1 < len(states):
            self.heaps = self._doubled(self.heaps, axis=1)
            return
        self.store = self.store._replace(states=self._doubled(states))
        self.store = self.store._replace(nodes=self._doubled(nodes))
        del states, nodes
        rehash(table, larger := self._zeros((2 * len(table),), table.dtype))
        self.limits.bytes_held -= table.nbytes
        self.store = self.store._replace(table=larger)

    def _doubled(self, array: Array, axis: int = 0) -> Array:
        larger = self._zeros(
            (*array.shape[:axis], 2 * array.shape[axis], *array.shape[axis + 1 :]), array.dtype
        )
        # As bytes, since numpy copies records a field at a time.
        larger[tuple(map(slice, array.shape))].view(np.uint8)[...] = array.view(np.uint8)
        self.limits.bytes_held -= array.nbytes
        return larger

    def _zeros(self, shape: tuple[int, ...], dtype: np.dtype[np.generic]) -> Array:
        self.limits.check(int(np.prod(shape)) * dtype.itemsize)
        return np.zeros(shape, dtype)


class Greedy(Search):
    def __init__(self, model: Model, relaxed: Relaxation, start: Array, limits: Limits) -> None:
        super().__init__(model, relaxed, start, limits, queues=4)
        self.turns = np.zeros(4, np.int64)
        self.seen = self._zeros((len(model.goal) + 1, len(start)), start.dtype)

    def loop(self, until: int) -> Pause:
        return loops.greedy(
            self.model, self.relaxed, self.store, self.heaps, self.turns, self.seen, self.found, until
        )

    def plan(self) -> list[int]:
        plan = np.array(super().plan(), np.int32)
        keep = np.ones(len(plan), np.bool_)
        if len(plan) <= 2000:  # The pass is quadratic, and cannot be interrupted.
            drop_detours(self.model, plan, keep, self.store.states[[0, 0, 0]])
        return list(map(int, plan[keep]))


class AStar(Search):
    def __init__(
        self, model: Model, relaxed: Relaxation, start: Array, limits: Limits, *, blind: bool
    ) -> None:
        super().__init__(model, relaxed, start, limits, queues=1)
        self.blind = int(min(model.costs, default=0)) if blind else -1

    def loop(self, until: int) -> Pause:
        return loops.a_star(
            self.model, self.relaxed, self.store, self.heaps[0], self.blind, self.found, until
        )


def race(searches: list[Search], limits: Limits) -> list[int] | None:
    """Give equal work to complete searches until one finds a plan or proves that there is none."""
    while True:
        search = min(searches, key=lambda search: search.count("work"))
        try:
            pause = search.run_share()
        except Exhausted:
            if len(searches) == 1:
                raise
            # Memory ran out. The search that holds the most gives way.
            searches.remove(largest := max(searches, key=lambda search: search.count("states")))
            largest.release()
            del largest
            pause = Pause.SHARE_DONE
        if pause != Pause.SHARE_DONE:
            return search.plan() if pause == Pause.SOLVED else None
        limits.check()
        if sum(search.count("work") for search in searches) > limits.work:
            raise Exhausted("the search's share of work ran out")
