"""Builds the tables from which A*'s heuristic reads a lower bound on the moves that are left.

Walking (turns and steps) and handling (toggles, pick-ups and drops) are counted separately, so the two counts
can be added. Walking is measured in a *relaxed* world, in which loose things are no obstacle, hands hold any
number of keys, and a thing once moved is wherever it is needed.

In the relaxed world a plan only has to visit *landmarks*. A landmark is a set of cells, and the agent visits
it by facing any one of the cells. Each thing that the mission names gives a landmark, and so do the keys of
each colour of lock. A set of landmarks is kept as the bits of an integer.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...core.jit import Array, Records
from ...envs.navigation.arrays import MAX_CLAUSES, NOTHING, STAGE, VERB, GridArrays, VerbNumber
from ...envs.navigation.bits import bit, has_bit
from ...envs.navigation.cells import (
    EMPTY,
    CellType,
    is_door,
    is_portable,
    is_shut_door,
    kind_of,
    type_of,
    with_type,
)
from ...envs.navigation.geometry import DIRECTIONS, Cell
from ...envs.navigation.grid_search import UNREACHABLE, distances, fill_moves_to_go
from ...envs.navigation.masks import mask_of, next_to, of_type
from ...envs.navigation.unpacking import agent_state, thing_states

_MAX_TABLE_ENTRIES = 2**22
_AS_GOOD_AS_EMPTY = (
    *(CellType.EMPTY, CellType.FLOOR, CellType.OPEN_DOOR, CellType.CLOSED_DOOR),
    *(CellType.KEY, CellType.BALL, CellType.BOX),
)
_PASSABLE = (*_AS_GOOD_AS_EMPTY, CellType.GOAL, CellType.LOCKED_DOOR)
"""What can be walked through in the relaxed world, given every key."""

ROLE = np.dtype(
    [
        ("thing", "i4"),  # The index of a door or of a portable thing.
        ("landmarks", "i4"),  # The landmarks that count as visited once the thing has moved or changed.
        ("must_open", "i4"),  # 1 for a door that every plan opens.
        ("fetched_for", "i4"),  # The bit of the clause that needs this thing, or a like one, picked up.
    ]
)
"""A thing's *role*: what the heuristic needs to know about one door or portable thing."""


class HeuristicTables(NamedTuple):
    """What the heuristic needs to know of the state that a search starts from."""

    walking_moves: Array
    """int32 (2 ** landmarks, height, width, 4): the turns and steps left, by landmarks visited and pose."""
    roles: Records
    """ROLE (things,): a row for each thing that can change."""
    landmarks_of_clause: Array
    """int64 (MAX_CLAUSES,): the landmarks that count as visited once a clause is met."""


class _Landmark(NamedTuple):
    """Cells of which the agent must face one, for a clause or to get a key."""

    cells: tuple[Cell, ...]
    after: int = 0
    """The landmarks that must be visited first."""
    unlocks: int | None = None
    """If the cells hold keys, the code of the locked doors that the keys open."""


def build_tables(grids: GridArrays) -> HeuristicTables | None:
    """Return the heuristic's tables for a state, or None if they would be too large.

    The caller must already have replaced any jammed door in `grids` with a wall.
    """
    analysis = _LandmarkAnalysis(grids)
    cells = grids.cells[0]
    if 2 ** len(analysis.landmarks) * cells.size * len(DIRECTIONS) > _MAX_TABLE_ENTRIES:
        return None
    # What is opened or moved changes nothing in the relaxed world, so an episode's steps share one table.
    relaxed = np.where(of_type(cells, *_AS_GOOD_AS_EMPTY), np.uint8(EMPTY), cells)
    x, y, _ = agent_state(grids).pose
    if kind_of(cells.item(y, x)) != "goal":  # The agent may have started on lava.
        relaxed[y, x] = EMPTY
    has_mission = bool(analysis.unmet_clauses)
    walking_moves = _walking_moves(relaxed.tobytes(), relaxed.shape, tuple(analysis.landmarks), has_mission)
    return HeuristicTables(walking_moves, analysis.roles[analysis.changeable], analysis.landmarks_of_clause)


class _LandmarkAnalysis:
    """Finds a state's landmarks, and the role that each thing plays in reaching them."""

    def __init__(self, grids: GridArrays) -> None:
        settings = grids.settings[0]
        self._cells = grids.cells[0]
        self._agent = agent_state(grids)
        self._things = thing_states(grids)
        self._targets = grids.targets[0, : settings["target_count"]].tolist()
        self._mission = settings["mission"].tolist()
        self._box_around: dict[int, int] = {}
        """The index of the box that each boxed thing is in."""
        self._shut_doors: dict[int, Cell] = {}
        self.changeable: list[int] = []
        """The indices of the doors and the portable things."""
        self._sort_things()

        clauses = range(settings["clause_count"])
        self.unmet_clauses = [clause for clause in clauses if not has_bit(self._agent.done, clause)]
        self.landmarks: list[_Landmark] = []
        self.landmarks_of_clause = np.zeros(MAX_CLAUSES, np.int64)
        self.roles = np.zeros(len(self._things), ROLE)
        self.roles["thing"] = np.arange(len(self._things))

        destinations = []
        for clause in self.unmet_clauses:
            destinations += self._add_clause_landmarks(clause)
        self._add_key_landmarks()
        goal_squares = of_type(self._cells, CellType.GOAL)
        if not self.unmet_clauses:
            destinations = [goal_squares]
        elif goal_squares.any():
            return  # A goal square wins as well as the mission does, so nothing is certain to be handled.
        locks = self._mark_doors_to_open(destinations)
        self._mark_things_to_fetch(locks)

    def _sort_things(self) -> None:
        """Fill in `changeable`, `_shut_doors` and `_box_around`."""
        for index, thing in enumerate(self._things):
            if thing.contains != NOTHING:
                self._box_around[thing.contains] = index
            if is_portable(thing.code):
                self.changeable.append(index)
            elif is_door(thing.code):
                self.changeable.append(index)
                if is_shut_door(self._cells.item(thing.y, thing.x)):
                    self._shut_doors[index] = thing.x, thing.y

    def _add_clause_landmarks(self, clause: int) -> list[Array]:
        """Add a landmark for each of a clause's descriptions, unless the agent holds such a thing.

        Return each new landmark's *destination*: a mask of cells, one of which the agent must reach.
        """
        verb = self._mission[clause][VERB]
        destinations = []
        for is_beside in (False, True) if verb == VerbNumber.PUT else (False,):
            meant = self._things_meant(clause, is_beside)
            landmark_bit = bit(len(self.landmarks))
            cells = self._link_to_landmark(meant, landmark_bit)
            if cells is None:
                continue
            things = [self._things[index] for index in meant]
            if verb == VerbNumber.GO:  # In MiniGrid a thing may count as being where it was.
                cells += [(thing.last_x, thing.last_y) for thing in things if thing.last_x != NOTHING]
            if is_beside:
                cells += [(x + dx, y + dy) for x, y in cells for dx, dy in DIRECTIONS]
            # A portable thing can be fetched early, so its landmark need not wait for earlier stages.
            can_be_carried = any(is_portable(thing.code) for thing in things)
            after = 0 if can_be_carried else self._landmarks_of_earlier_stages(clause)
            self.landmarks_of_clause[clause] |= landmark_bit
            self.landmarks.append(_Landmark(tuple(dict.fromkeys(cells)), after))
            mask = mask_of(self._cells.shape, cells)
            destinations.append(mask if verb == VerbNumber.OPEN else next_to(mask))
        return destinations

    def _landmarks_of_earlier_stages(self, clause: int) -> int:
        landmarks = 0
        for other in self.unmet_clauses:
            if self._mission[other][STAGE] < self._mission[clause][STAGE]:
                landmarks |= self.landmarks_of_clause.item(other)
        return landmarks

    def _add_key_landmarks(self) -> None:
        """Add a landmark for each colour of lock, unless the agent holds its key."""
        door_codes = {index: self._cells.item(y, x) for index, (x, y) in self._shut_doors.items()}
        for lock in sorted(set(door_codes.values())):
            if type_of(lock) != CellType.LOCKED_DOOR:
                continue
            landmark_bit = bit(len(self.landmarks))
            cells = self._link_to_landmark(self._keys_to(lock), landmark_bit)
            if cells is None:
                continue
            for door, code in door_codes.items():
                if code == lock:
                    self.roles["landmarks"][door] |= landmark_bit
            self.landmarks.append(_Landmark(tuple(cells), unlocks=lock))

    def _link_to_landmark(self, things: list[int], landmark_bit: int) -> list[Cell] | None:
        """Note that moving any of these things, or a box that hides one, visits a landmark.

        Return the things' cells. If the agent holds one of the things, no landmark is needed: do nothing, and
        return None.
        """
        outermost = [self._outermost(index) for index in things]
        if self._agent.held in outermost:
            return None
        cells = []
        for index in outermost:
            thing = self._things[index]
            if is_portable(thing.code):
                self.roles["landmarks"][index] |= landmark_bit
            if thing.x != NOTHING:
                cells.append((thing.x, thing.y))
        return cells

    def _outermost(self, index: int) -> int:
        """Return the thing itself if it is on the grid or held, and otherwise the box that hides it."""
        visited = set()  # In a hand-written scenario, boxes may hold each other.
        while self._things[index].x == NOTHING and index != self._agent.held and index not in visited:
            visited.add(index)
            index = self._box_around.get(index, index)
        return index

    def _mark_doors_to_open(self, destinations: list[Array]) -> set[int]:
        """Mark the doors without which some destination is out of reach. Return the locked ones' codes."""
        reach_without = self._reach_without_each_door()
        key_cells = {landmark.unlocks: landmark.cells for landmark in self.landmarks}
        locks = set()
        for destination in destinations:  # The list grows as locked doors call for their keys.
            flat_cells = np.flatnonzero(destination)
            needed = [door for door, reach in reach_without.items() if not reach.take(flat_cells).any()]
            for door in needed:
                del reach_without[door]
                self.roles["must_open"][door] = 1
                x, y = self._shut_doors[door]
                code = self._cells.item(y, x)
                if type_of(code) == CellType.LOCKED_DOOR and code not in locks:
                    locks.add(code)
                    if code in key_cells:
                        destinations.append(next_to(mask_of(self._cells.shape, key_cells[code])))
        return locks

    def _reach_without_each_door(self) -> dict[int, Array]:
        """Return, for each shut door, a mask of the cells that the agent can reach without using that door.

        Doors are left out if their masks would take more than `_MAX_TABLE_ENTRIES` cells in all.
        """
        passable = of_type(self._cells, *_PASSABLE)
        max_doors = _MAX_TABLE_ENTRIES // self._cells.size
        reach_without = {}
        for door, (x, y) in list(self._shut_doors.items())[:max_doors]:
            passable[y, x] = False
            reach_without[door] = distances(passable, (self._agent.x, self._agent.y)) < UNREACHABLE
            passable[y, x] = True
        return reach_without

    def _mark_things_to_fetch(self, locks: set[int]) -> None:
        """Set `fetched_for` on the things of each "pick" or "put" clause that surely needs its own pick-up.

        A clause is skipped if one of its things is a key to one of `locks`, or is counted for an earlier
        clause. One pick-up might serve both, and the heuristic must never count too many moves.
        """
        counted = {key for lock in locks for key in self._keys_to(lock)}
        for clause in self.unmet_clauses:
            meant = self._things_meant(clause, is_beside=False)
            if self._mission[clause][VERB] in (VerbNumber.PICK, VerbNumber.PUT) and counted.isdisjoint(meant):
                counted.update(meant)
                self.roles["fetched_for"][meant] = bit(clause)

    def _things_meant(self, clause: int, is_beside: bool) -> list[int]:
        """Return the indices of the things that fit a clause's `what` or, with `is_beside`, its `beside`."""
        wanted = clause, is_beside
        return [thing for its_clause, thing, beside in self._targets if (its_clause, beside) == wanted]

    def _keys_to(self, door: int) -> list[int]:
        key = with_type(door, CellType.KEY)
        return [index for index, thing in enumerate(self._things) if thing.code == key]


@lru_cache(maxsize=8)
def _walking_moves(
    codes: bytes, shape: tuple[int, int], landmarks: tuple[_Landmark, ...], has_mission: bool
) -> Array:
    """Return `HeuristicTables.walking_moves` for a relaxed grid, which comes as bytes to be a cache's key.

    The table has a layer for each set of visited landmarks. A layer is worked out from the layers in which
    one more landmark is visited, so the layers are filled from the fullest set down.
    """
    cells = np.frombuffer(codes, np.uint8).reshape(shape)
    table = np.full((2 ** len(landmarks), *shape, len(DIRECTIONS)), UNREACHABLE, np.int32)
    table[:, of_type(cells, CellType.GOAL)] = 0
    of_mission = sum(bit(number) for number, landmark in enumerate(landmarks) if landmark.unlocks is None)
    passable_with_keys = of_type(cells, *_PASSABLE)
    for visited in reversed(range(len(table))):
        layer = table[visited]
        if has_mission and visited & of_mission == of_mission:
            layer[:] = 0
            continue
        unvisited = [number for number in range(len(landmarks)) if not has_bit(visited, number)]
        passable = passable_with_keys.copy()
        for number in unvisited:
            if landmarks[number].unlocks is not None:
                passable[cells == landmarks[number].unlocks] = False
        for number in unvisited:
            landmark = landmarks[number]
            if visited & landmark.after == landmark.after:
                _allow_visit(landmark, passable, layer, next_layer=table[visited | bit(number)])
        fill_moves_to_go(passable, layer)
    return table


def _allow_visit(landmark: _Landmark, passable: Array, layer: Array, next_layer: Array) -> None:
    """Lower the moves left in `layer`, at each pose that faces a landmark, to those in `next_layer`.

    `next_layer` is the layer in which the landmark is visited too. Facing the landmark is all that a visit
    takes, so passing to that layer costs no move.
    """
    for landmark_x, landmark_y in landmark.cells:
        for heading, (dx, dy) in enumerate(DIRECTIONS):
            x, y = landmark_x - dx, landmark_y - dy
            if passable[y, x]:
                layer[y, x, heading] = min(layer[y, x, heading], next_layer[y, x, heading])
