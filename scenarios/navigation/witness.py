"""Wins a scenario by plain rules of thumb, with everything in view, to show that it can be won."""

from contextlib import suppress

import numpy as np

from ...core.jit import Array
from ...envs.navigation.arrays import Grids, Move
from ...envs.navigation.cells import Sort
from ...envs.navigation.chart import Chart, beside, having
from ...envs.navigation.missions import Clause, Description
from ...envs.navigation.packing import true_cells
from ...envs.navigation.rules import follow
from ...envs.navigation.scenario import NavigationScenario, padded
from ...envs.scenario import MAX_STEPS
from ...envs.world import STATUS, Ending


class Over(Exception):
    """The walker is stuck, or the episode has ended."""


def witness(scenario: NavigationScenario, grids: Grids) -> list[Move] | None:
    """From any state. It unlocks what it must and moves nothing else, so None proves nothing."""
    walker = Walker(scenario, grids)
    with suppress(Over):
        for index, clause in enumerate(clause for stage in scenario.stages for clause in stage):
            if not walker.done >> index & 1:
                walker.meet(clause)
        walker.go(having(walker.chart.cells, Sort.GOAL), Move.FORWARD)
    return walker.moves if walker.won else None


class Walker:
    """Plays a copy of a state by the real rules, and keeps its moves."""

    def __init__(self, scenario: NavigationScenario, grids: Grids) -> None:
        self.scenario, self.grids = scenario, Grids(*(array.copy() for array in grids))
        self.moves: list[Move] = []
        self._status = np.zeros(1, STATUS)
        self._status["limit"] = MAX_STEPS
        self.play([])

    @property
    def won(self) -> bool:
        return bool(self._status.item()[-1] == Ending.WON)

    def play(self, moves: list[Move] | None) -> None:
        if moves is None:
            raise Over
        while moves:
            count, failed = follow(self.grids, self._status, np.array(moves, np.int64))
            self.moves += moves[:count]
            if self._status.item()[-1]:
                raise Over
            moves = moves[count - 1 :] if failed else []  # No walk tries the jammed door, so it was a glitch.
        _, x, y, heading, self._held, self.done, *_ = self.grids.agent.item()
        self.chart = Chart(true_cells(self.grids), (x, y, heading), self.scenario.pose, {}, opens_doors=True)

    def meet(self, clause: Clause) -> None:
        if clause.beside:  # The way there is opened first, while the hands are free for keys.
            self._unlock_way_to(self._cells(clause.beside))
        if self._held in self.scenario.meant_by(clause.what):
            if not clause.beside:
                self.play(self.chart.drop())
        elif clause.beside:
            self._take(clause.what)
        if clause.beside:
            self.play(self.chart.drop(beside(self._cells(clause.beside))))
        elif clause.verb == "pick":
            self._take(clause.what)
        elif clause.verb == "go":
            self.play(self._unlock_way_to(self._cells(clause.what)) or [Move.WAIT])
        else:
            self.go(self._cells(clause.what), Move.TOGGLE)
            if self.chart.cells[self.chart.front[::-1]] >> 3 == Sort.CLOSED:  # It was open already.
                self.play([Move.TOGGLE])

    def go(self, cells: Array, then: Move) -> None:
        self.play([*self._unlock_way_to(cells), then])

    def _unlock_way_to(self, cells: Array) -> list[Move]:
        """Return the walk that is then left."""
        while (walk := self.chart.face(cells)) is None:
            chart = self.chart
            for code in sorted(set(chart.cells[having(chart.cells, Sort.LOCKED)].tolist())):
                key = Sort.KEY << 3 | code & 7
                in_hand = self._held >= 0 and self.grids.things["code"].item(self._held) == key
                if chart.face(chart.cells == code, Move.TOGGLE) and (
                    in_hand or chart.face(chart.cells == key, Move.PICK_UP)
                ):
                    if not in_hand:
                        self._free_hands()
                        self.play(self.chart.face(self.chart.cells == key, Move.PICK_UP))
                    self.play(self.chart.face(self.chart.cells == code, Move.TOGGLE))
                    break
            else:
                raise Over
        return walk

    def _take(self, what: Description) -> None:
        walk = self._unlock_way_to(self._cells(what))
        if self._held < 0:
            self.play([*walk, Move.PICK_UP])
        else:
            self._free_hands()
            self.play(self.chart.face(self._cells(what), Move.PICK_UP))

    def _free_hands(self) -> None:
        if self._held >= 0:
            self.play(self.chart.drop())

    def _cells(self, description: Description) -> Array:
        places = [self.grids.things.item(index)[1:3] for index in self.scenario.meant_by(description)]
        return self.chart.mask(*(at for at in places if at[0] >= 0 and at != padded(self.scenario.jammed)))
