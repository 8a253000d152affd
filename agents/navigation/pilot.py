"""Chooses the next stretch of moves for a chart: plans over places in PDDL, and walks by grid search."""

import zlib
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace

from ...envs.navigation.arrays import Move
from ...envs.navigation.cells import Sort, kind_of
from ...envs.navigation.chart import Chart, Pose, having
from ...envs.navigation.missions import PORTABLE, Clause, Description, Stages
from ...envs.navigation.symbols import Places, goal_of
from ...envs.navigation.world import NAVIGATION
from ...planners.task import Fact, format_fact
from ..solving import solve
from .squeeze import squeeze

_WORK = 2e7


class Pilot:
    def __init__(self, stages: Stages) -> None:
        self.stages = stages
        self.clauses: list[tuple[int, Clause]] = [
            (n, clause) for n, stage in enumerate(stages) for clause in stage
        ]
        self.plan: list[str] = []
        """The latest plan over places."""
        self._hopeless: set[str] = set()
        self._tried: set[tuple[str, Pose, int]] = set()

    def due(self, done: int) -> list[int]:
        """The clauses of the first stage that is not finished."""
        waiting = [index for index in range(len(self.clauses)) if not done >> index & 1]
        return [index for index in waiting if self.clauses[index][0] == self.clauses[waiting[0]][0]]

    def moves(
        self, chart: Chart, meant_by: Callable[[Description], Iterable[int]], done: int
    ) -> list[Move] | None:
        """Towards a clause whose things are known; failing that, towards what is unseen."""
        self.plan = []
        aims: list[tuple[str, set[int]]] = []
        if not self.clauses and having(chart.cells, Sort.GOAL).any():
            aims.append((goal_of([]), set()))
        for index in self.due(done):
            clause = self.clauses[index][1]
            meant = [set(meant_by(one)) & chart.things.keys() for one in (clause.what, clause.beside) if one]
            if all(meant):
                aims.append((goal_of([index]), set().union(*meant)))
        # Moving things out of the way is tried only once there is nothing else left to see or open.
        for move_things in (False, True):
            for goal, things in aims:
                if moves := self._towards(chart, meant_by, done, goal, things, move_things):
                    return moves
            if moves := (
                chart.explore()
                or replace(chart, opens_doors=True).explore()
                or self._towards(chart, meant_by, done, "(:goal (explored))", (), move_things)
            ):
                return moves
        if moves := squeeze(chart, meant_by, [self.clauses[index][1] for index in self.due(done)]):
            self.plan = ["(make room)"]
            return moves
        # A key may be in a box.
        return replace(chart, opens_doors=True).face(having(chart.cells, Sort.BOX), Move.TOGGLE)

    def _towards(
        self,
        chart: Chart,
        meant_by: Callable[[Description], Iterable[int]],
        done: int,
        goal: str,
        things: Collection[int],
        move_things: bool,
    ) -> list[Move] | None:
        locks = {thing.code & 7 for thing in chart.things.values() if thing.code >> 3 == Sort.LOCKED}
        including = {
            index
            for index, (code, _, _) in chart.things.items()
            if index in things
            or kind_of(code) in ("door", *PORTABLE * move_things)
            or (code >> 3 == Sort.KEY and code & 7 in locks)
        }
        places = Places(chart, including)
        mission = list(places.mission(self.stages, meant_by, done))
        for _ in range(8):
            problem = places.problem(mission, len(self.clauses), goal)
            if problem in self._hopeless or (actions := _solve(problem)) is None:
                self._hopeless.add(problem)
                return None
            # In a cramped room, what is dropped may be in the way after all, and plans go in a circle.
            if (moment := (problem, chart.pose, zlib.crc32(chart.cells.tobytes()))) in self._tried:
                return None
            self._tried.add(moment)
            self.plan = list(map(format_fact, actions))
            # Walks are left to grid search, which goes straight to where the first other action happens.
            action = next((action for action in actions if action[0] != "walk"), actions[-1])
            if moves := places.moves(action):
                return moves
            if action[0] != "put":
                break
            mission = [fact for fact in mission if (fact[0], *fact[2:]) != ("wants-beside", action[2])]
        return None


def _solve(problem: str) -> list[Fact] | None:
    return solve(NAVIGATION.domain, problem, _WORK, 10 * _WORK) or None
