"""Finds a witness: moves that win a scenario. It follows rules of thumb, with the whole grid in view."""

from contextlib import suppress

from ...core.jit import Array
from ...envs.navigation.arrays import NOTHING, GridArrays
from ...envs.navigation.bits import has_bit
from ...envs.navigation.cells import CellType, type_of, with_type
from ...envs.navigation.geometry import with_margin
from ...envs.navigation.grid_map import GridMap
from ...envs.navigation.masks import mask_of, next_to, of_type
from ...envs.navigation.missions import Clause, Description, clauses_of
from ...envs.navigation.moves import Move
from ...envs.navigation.scenario import NavigationScenario
from ...envs.navigation.unpacking import ThingState, held_code, true_cells
from .rollout import Rollout, RolloutOver


def find_witness(scenario: NavigationScenario, grids: GridArrays) -> list[Move] | None:
    """Return moves that win from a state, or None.

    The search unlocks the doors that it must, but moves nothing out of its way. So None does not prove that
    there is no way to win.
    """
    rollout = Rollout(grids)
    with suppress(RolloutOver):
        _GreedySolver(scenario, rollout).solve()
    return rollout.moves if rollout.won else None


class _GreedySolver:
    """Meets a mission's clauses in order. Any method may raise `RolloutOver`, on a win or when stuck."""

    def __init__(self, scenario: NavigationScenario, rollout: Rollout) -> None:
        self._scenario = scenario
        self._rollout = rollout
        self._start = scenario.pose
        self._update_map()

    def solve(self) -> None:
        """Play until the episode ends, or until nothing is left to do."""
        for index, clause in enumerate(clauses_of(self._scenario.stages)):
            if not has_bit(self._rollout.agent.done, index):
                self._meet(clause)
        goal_squares = of_type(self._map.cells, CellType.GOAL)
        self._play([*self._unlock_way_to(goal_squares), Move.FORWARD])

    def _meet(self, clause: Clause) -> None:
        if clause.beside:
            self._put(clause.what, clause.beside)
            return
        if self._holds(clause.what):  # The thing must be on the grid to be faced or picked up.
            self._free_hands()
        if clause.verb == "pick":
            self._pick_up(clause.what)
        elif clause.verb == "open":
            self._open(clause.what)
        else:
            walk = self._unlock_way_to(self._mask_of(clause.what))
            self._play(walk or [Move.WAIT])  # A clause is only judged after a move.

    def _put(self, what: Description, beside: Description) -> None:
        self._unlock_way_to(self._mask_of(beside))  # First, while the hands are free for keys.
        if not self._holds(what):
            self._pick_up(what)
        self._play(self._map.walk_to_drop(next_to(self._mask_of(beside))))

    def _open(self, door: Description) -> None:
        self._play([*self._unlock_way_to(self._mask_of(door)), Move.TOGGLE])
        # If the door was open already, that toggle closed it.
        if type_of(self._map.code_at(self._map.front)) == CellType.CLOSED_DOOR:
            self._play([Move.TOGGLE])

    def _pick_up(self, what: Description) -> None:
        walk = self._unlock_way_to(self._mask_of(what))
        if self._rollout.agent.held == NOTHING:
            self._play([*walk, Move.PICK_UP])
        else:
            self._free_hands()
            self._play(self._map.walk_to_face(self._mask_of(what), Move.PICK_UP))

    def _unlock_way_to(self, targets: Array) -> list[Move]:
        """Unlock doors until there is a walk that ends facing one of a mask's cells. Return that walk."""
        walk = self._map.walk_to_face(targets)
        while walk is None:
            self._unlock_a_door()
            walk = self._map.walk_to_face(targets)
        return walk

    def _unlock_a_door(self) -> None:
        """Unlock some door that is within reach, and whose key is too."""
        cells = self._map.cells
        for door in sorted(set(cells[of_type(cells, CellType.LOCKED_DOOR)].tolist())):
            if not self._map.walk_to_face(cells == door, Move.TOGGLE):
                continue
            key = with_type(door, CellType.KEY)
            if held_code(self._rollout.grids) != key:
                if not self._map.walk_to_face(cells == key, Move.PICK_UP):
                    continue
                self._free_hands()
                self._play(self._map.walk_to_face(self._map.cells == key, Move.PICK_UP))
            self._play(self._map.walk_to_face(self._map.cells == door, Move.TOGGLE))
            return
        raise RolloutOver

    def _free_hands(self) -> None:
        if self._rollout.agent.held != NOTHING:
            self._play(self._map.walk_to_drop())

    def _holds(self, description: Description) -> bool:
        held = self._rollout.agent.held
        return held != NOTHING and held in self._scenario.meant_by(description)

    def _mask_of(self, description: Description) -> Array:
        """Return the mask of the cells where the things that fit are now, less any jammed door."""
        jammed = with_margin(self._scenario.jammed) if self._scenario.jammed else None
        things = self._rollout.grids.things
        cells = [ThingState._make(things.item(index)).cell for index in self._scenario.meant_by(description)]
        return mask_of(self._map.cells.shape, [cell for cell in cells if cell and cell != jammed])

    def _play(self, moves: list[Move] | None) -> None:
        self._rollout.play(moves)
        self._update_map()

    def _update_map(self) -> None:
        cells = true_cells(self._rollout.grids)
        self._map = GridMap(cells, self._rollout.agent.pose, self._start, things={}, opens_doors=True)
