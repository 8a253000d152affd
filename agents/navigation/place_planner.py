"""Chooses the next few moves on a map: plans over places in PDDL, and walks one action by grid search.

A *place* is a connected stretch of empty cells, or the one cell of a door, a goal square or a thing. See
envs/navigation/place_graph.py.
"""

import zlib
from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from ...envs.navigation.bits import has_bit
from ...envs.navigation.cells import CellType, is_door, is_portable, type_of, with_type
from ...envs.navigation.geometry import Pose
from ...envs.navigation.grid_map import GridMap
from ...envs.navigation.masks import of_type
from ...envs.navigation.missions import Stages, clauses_of, stage_numbers
from ...envs.navigation.moves import Move
from ...envs.navigation.place_actions import moves_for
from ...envs.navigation.place_graph import MeantBy, PlaceGraph, goal_of
from ...envs.navigation.world import NAVIGATION
from ...planners.task import Fact, format_fact
from ..solving import solve
from .move_planner import plan_move_by_move

_WORK = 2e7
_MAX_WORK = 10 * _WORK
_MAX_REPLANS = 8


class _Subgoal(NamedTuple):
    """Something to plan for."""

    pddl: str
    """The subgoal as a PDDL `(:goal ...)` section."""
    things: Collection[int] = ()
    """The indices of the things that the subgoal is about."""


_EXPLORE = _Subgoal("(:goal (explored))")


class PlacePlanner:
    """Plans for one mission, on a whole map or a partial one. It remembers the plans that led nowhere."""

    def __init__(self, stages: Stages) -> None:
        self.clauses = clauses_of(stages)
        self.plan: list[str] = []
        """The plan behind the latest moves. It is empty if they only explore."""
        self._stages = stages
        self._stage_of = stage_numbers(stages)
        self._unsolvable: set[str] = set()
        self._tried: set[tuple[str, Pose, int]] = set()
        """Each problem that was planned for, with the pose and a checksum of the cells at that time."""

    def due_clauses(self, done: int) -> list[int]:
        """Return the unmet clauses of the first unfinished stage. `done` has a bit for each met clause."""
        unmet = [index for index in range(len(self.clauses)) if not has_bit(done, index)]
        return [index for index in unmet if self._stage_of[index] == self._stage_of[unmet[0]]]

    def next_moves(self, grid_map: GridMap, meant_by: MeantBy, done: int) -> list[Move] | None:
        """Return moves towards a clause whose things are known, or else towards what is unseen.

        Return None if nothing is left to try.
        """
        self.plan = []
        subgoals = self._known_subgoals(grid_map, meant_by, done)
        through_doors = replace(grid_map, opens_doors=True)
        # Moving things out of the way is tried only once there is nothing else left to see or open.
        for may_move_things in (False, True):
            for subgoal in subgoals:
                moves = self._moves_towards(subgoal, grid_map, meant_by, done, may_move_things)
                if moves:
                    return moves
            moves = (
                grid_map.walk_to_explore()
                or through_doors.walk_to_explore()
                or self._moves_towards(_EXPLORE, grid_map, meant_by, done, may_move_things)
            )
            if moves:
                return moves
        due = [self.clauses[index] for index in self.due_clauses(done)]
        moves = plan_move_by_move(grid_map, meant_by, due)
        if moves:
            self.plan = ["(make room)"]
            return moves
        # A key may be in a box.
        return through_doors.walk_to_face(of_type(grid_map.cells, CellType.BOX), Move.TOGGLE)

    def _known_subgoals(self, grid_map: GridMap, meant_by: MeantBy, done: int) -> list[_Subgoal]:
        """Return a subgoal for each due clause whose things are on the map.

        If there is no mission, the one subgoal is to reach a goal square, once the map has one.
        """
        if not self.clauses and of_type(grid_map.cells, CellType.GOAL).any():
            return [_Subgoal(goal_of([]))]
        subgoals = []
        for index in self.due_clauses(done):
            descriptions = self.clauses[index].descriptions
            known = [grid_map.things.keys() & meant_by(description) for description in descriptions]
            if all(known):
                subgoals.append(_Subgoal(goal_of([index]), set().union(*known)))
        return subgoals

    def _moves_towards(
        self, subgoal: _Subgoal, grid_map: GridMap, meant_by: MeantBy, done: int, may_move_things: bool
    ) -> list[Move] | None:
        """Plan for a subgoal, and return the moves as far as the first action that is not just a walk."""
        graph = PlaceGraph(grid_map, _relevant_things(grid_map, subgoal, may_move_things))
        mission_facts = list(graph.mission_facts(self._stages, meant_by, done))
        for _ in range(_MAX_REPLANS):
            actions = self._new_plan(graph.problem(mission_facts, len(self.clauses), subgoal.pddl), grid_map)
            if not actions:
                return None
            self.plan = list(map(format_fact, actions))
            action = _first_that_is_not_a_walk(actions)
            moves = moves_for(graph, action)
            if moves:
                return moves
            if action[0] != "put":
                return None
            # There is no room next to that thing, so plan again for any other that the mission allows.
            _, _, crowded, _, _ = action
            mission_facts = [fact for fact in mission_facts if not _wants_beside(fact, crowded)]
        return None

    def _new_plan(self, problem: str, grid_map: GridMap) -> list[Fact] | None:
        """Solve a problem. Return None if that fails, or if it was planned for before in the same state."""
        if problem in self._unsolvable:
            return None
        actions = solve(NAVIGATION.domain, problem, _WORK, _MAX_WORK)
        if not actions:
            self._unsolvable.add(problem)
            return None
        # In a cramped room, what is dropped may be in the way after all, and plans go in a circle.
        situation = problem, grid_map.pose, zlib.crc32(grid_map.cells.tobytes())
        if situation in self._tried:
            return None
        self._tried.add(situation)
        return actions


def _relevant_things(grid_map: GridMap, subgoal: _Subgoal, may_move_things: bool) -> set[int]:
    """Return the subgoal's things, the doors, the keys to locked ones, and perhaps all that is portable."""
    codes = {thing.code for thing in grid_map.things.values()}
    needed_keys = {with_type(code, CellType.KEY) for code in codes if type_of(code) == CellType.LOCKED_DOOR}
    relevant_codes = needed_keys | set(filter(is_door, codes))
    if may_move_things:
        relevant_codes |= set(filter(is_portable, codes))
    return {index for index, thing in grid_map.things.items() if thing.code in relevant_codes} | set(
        subgoal.things
    )


def _first_that_is_not_a_walk(actions: list[Fact]) -> Fact:
    """Return a plan's first action that is not a walk, or its last action if all are walks.

    The walks before that action can be skipped, since grid search finds its own way to where it happens.
    """
    for action in actions:
        if action[0] != "walk":
            return action
    return actions[-1]


def _wants_beside(fact: Fact, thing: str) -> bool:
    predicate, *arguments = fact
    return predicate == "wants-beside" and thing in arguments
