"""Wins a generated scenario, with everything in view, to show that it can be won."""

from dataclasses import replace

import numpy as np

from ...core.jit import Array
from ...envs.episode import Episode, Packed
from ...envs.navigation.cells import Sort
from ...envs.navigation.chart import Chart, beside, having
from ...envs.navigation.missions import Clause, Description
from ...envs.navigation.packing import chart_of
from ...envs.navigation.rules import Move, step
from ...envs.navigation.scenario import NavigationScenario


class _NoWay(Exception):
    """The walker is stuck, or the episode has ended."""


def witness(scenario: NavigationScenario) -> list[Move] | None:
    """It unlocks what it must, and moves nothing else, so None does not prove that there is no way."""
    walker = _Walker(scenario)
    try:
        for clause in (clause for stage in scenario.stages for clause in stage):
            walker.meet(clause)
        walker.go(having(walker.chart.cells, Sort.GOAL), Move.FORWARD)
    except _NoWay:
        pass
    return walker.moves if walker.episode.status["reward"].item() else None


class _Walker:
    def __init__(self, scenario: NavigationScenario) -> None:
        self.scenario, self.episode = scenario, Episode(Packed(scenario))
        self.moves: list[Move] = []
        self.chart = self._chart()

    def meet(self, clause: Clause) -> None:
        if clause.beside:  # The way there is opened first, while the hands are free for keys.
            self._unlock_way_to(self._cells(clause.beside))
        self._unlock_way_to(target := self._cells(clause.what))
        if clause.verb == "open":
            self.go(target, Move.TOGGLE)
            if self.chart.cells[self.chart.front[::-1]] >> 3 == Sort.CLOSED:  # It was open already.
                self._play([Move.TOGGLE])
        elif clause.verb == "go":
            self.go(target, None)
        else:
            self._take(target)
        if clause.beside:
            self._play(self.chart.drop(beside(self._cells(clause.beside))))

    def go(self, cells: Array, then: Move | None) -> None:
        self._unlock_way_to(cells)
        self._play(self.chart.face(cells, then))

    def _unlock_way_to(self, cells: Array) -> None:
        while not self.chart.nearest(cells):
            chart = self.chart
            doors = [thing for thing in chart.things.values() if thing.code >> 3 == Sort.LOCKED]
            for door in (door for door in doors if chart.nearest(chart.mask(door.at))):
                if chart.nearest(keys := chart.cells == Sort.KEY << 3 | door.code & 7):
                    self._take(keys)
                    self._play(self.chart.face(self.chart.mask(door.at), Move.TOGGLE))
                    break
            else:
                raise _NoWay

    def _take(self, cells: Array) -> None:
        if self.chart.held is not None:
            self._play(self.chart.drop())
        self._play(self.chart.face(cells, Move.PICK_UP))

    def _cells(self, description: Description) -> Array:
        return self.chart.mask(
            *(self.chart.things[index].at for index in self.scenario.meant_by(description))
        )

    def _play(self, moves: list[Move] | None) -> None:
        status = self.episode.status
        for move in moves or ():
            step(self.episode.arrays, status, np.array([move], np.int64))
            self.moves.append(move)
            if any(status.item()[-2:]):  # A refusal or an ending.
                raise _NoWay
        if moves is None:
            raise _NoWay
        self.chart = self._chart()

    def _chart(self) -> Chart:
        return replace(chart_of(self.scenario, self.episode.arrays, only_seen=False), opens_doors=True)
