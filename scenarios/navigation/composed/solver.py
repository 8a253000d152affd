"""Finds moves that complete a checklist from any state, with the whole grid in view."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ....core.jit import Array
from ....envs.navigation.arrays import NOTHING, GridArrays
from ....envs.navigation.cells import CellType, colour_of, kind_of, with_type
from ....envs.navigation.checklist import Checklist, Item
from ....envs.navigation.checklist_judge import items_due, items_left, judge, moment_of
from ....envs.navigation.geometry import Cell
from ....envs.navigation.grid_map import GridMap
from ....envs.navigation.grid_search import UNREACHABLE, distances
from ....envs.navigation.masks import cells_in, mask_of, next_to, of_type
from ....envs.navigation.moves import Move
from ....envs.navigation.scenario import NavigationScenario
from ....envs.navigation.unpacking import agent_state, true_map
from ....envs.world import STATUS, Ending
from ..rollout import Rollout, RolloutOver

_MAX_LOCKS = 10
"""The search for an order of locks is exponential. Generated grids have at most 6."""


def solve_checklist(
    scenario: NavigationScenario, checklist: Checklist, grids: GridArrays
) -> list[Move] | None:
    """Return moves that win, though not the fewest. None does not prove that there are none."""
    solver = _Solver(scenario, checklist, grids)
    with suppress(RolloutOver):
        solver.solve()
    return solver.rollout.moves if solver.status["ending"].item() == Ending.WON else None


def is_locked_out(scenario: NavigationScenario, checklist: Checklist, grids: GridArrays) -> bool:
    """Return whether it is proved that the keys that are left cannot reach all that the checklist needs."""
    grid_map = true_map(scenario, grids)
    has_hidden_things = any(thing.contains is not None for thing in scenario.things)
    if has_hidden_things or of_type(grid_map.cells, CellType.LOCKED_DOOR).sum() > _MAX_LOCKS:
        return False
    return _order_of_locks(grid_map, _needed_cells(items_left(checklist, moment_of(grids)), grid_map)) is None


def _needed_cells(items: list[Item], grid_map: GridMap) -> list[Cell]:
    indices = {index for item in items for index in (item.thing, item.beside)}
    return [thing.at for index, thing in grid_map.things.items() if index in indices and thing.at]


def _order_of_locks(grid_map: GridMap, needed: list[Cell]) -> list[Cell] | None:
    """Return the fewest doors to unlock, in order, that bring the needed cells within reach, or None.

    The search is breadth first, and takes whatever can be carried to be out of the way.
    """
    locks = cells_in(of_type(grid_map.cells, CellType.LOCKED_DOOR))[:_MAX_LOCKS]
    keys = [thing for thing in grid_map.things.values() if kind_of(thing.code) == "key"]
    ground_types = CellType.EMPTY, CellType.FLOOR, CellType.OPEN_DOOR, CellType.CLOSED_DOOR
    ground = of_type(grid_map.cells, *ground_types, CellType.KEY, CellType.BALL, CellType.BOX)
    orders: list[list[Cell]] = [[]]
    tried = set()
    for order in orders:
        passable = ground | mask_of(ground.shape, order)
        in_reach = next_to(distances(passable, grid_map.pose[:2]) < UNREACHABLE)
        if all(in_reach[y, x] for x, y in needed):
            return order
        spare = Counter(colour_of(key.code) for key in keys if key.at is None or in_reach[key.at[::-1]])
        spare -= Counter(colour_of(grid_map.code_at(door)) for door in order)
        for door in locks:
            opened = frozenset([*order, door])
            can_open = door not in order and in_reach[door[::-1]] and spare[colour_of(grid_map.code_at(door))]
            if can_open and opened not in tried:
                tried.add(opened)
                orders.append([*order, door])
    return None


class _Solver:
    """Opens the locks that it must, and then does the items in order. Raises `RolloutOver` when stuck."""

    def __init__(self, scenario: NavigationScenario, checklist: Checklist, grids: GridArrays) -> None:
        self.rollout = Rollout(grids)
        self.status = np.zeros(1, STATUS)
        self._scenario = scenario
        self._checklist = checklist
        self._update_map()

    def solve(self) -> None:
        if self._map.held is not None and kind_of(self._map.things[self._map.held].code) != "key":
            self._do_next_item()
        left = items_left(self._checklist, moment_of(self.rollout.grids))
        order = _order_of_locks(self._map, _needed_cells(left, self._map))
        if order is None:
            return
        for door in order:
            self._unlock(door)
        self._free_hands()
        while self.status["ending"].item() == Ending.NONE:
            self._do_next_item()

    def _unlock(self, door: Cell) -> None:
        key = with_type(self._map.code_at(door), CellType.KEY)
        if self._map.held is None or self._map.things[self._map.held].code != key:
            self._free_hands()
            self._play(self._map.walk_to_face(self._map.cells == key, Move.PICK_UP))
        self._play(self._map.walk_to_face(mask_of(self._map.cells.shape, [door]), Move.TOGGLE))

    def _do_next_item(self) -> None:
        due = items_due(self._checklist, moment_of(self.rollout.grids))
        in_hand = [item for item in due if item.thing is not None and item.thing == self._map.held]
        item = (in_hand or due)[0]
        if item.beside is None:
            self._play(self._map.walk_to_face(self._mask_of(item.thing), Move.TOGGLE))
            return
        if not in_hand:
            self._play(self._map.walk_to_face(self._mask_of(item.thing), Move.PICK_UP))
        self._play(self._map.walk_to_put_beside(self._mask_of(item.beside)))

    def _free_hands(self) -> None:
        if agent_state(self.rollout.grids).held != NOTHING:
            self._play(self._map.walk_to_drop())

    def _mask_of(self, index: int | None) -> Array:
        cells = [thing.at for other, thing in self._map.things.items() if other == index and thing.at]
        return mask_of(self._map.cells.shape, cells)

    def _play(self, moves: list[Move] | None) -> None:
        before = moment_of(self.rollout.grids)
        self.rollout.play(moves)
        judge(self._checklist, before, self.rollout.grids, self.status)
        if self.status["ending"].item() != Ending.NONE:
            raise RolloutOver
        self._update_map()

    def _update_map(self) -> None:
        self._map = replace(true_map(self._scenario, self.rollout.grids), opens_doors=True)
