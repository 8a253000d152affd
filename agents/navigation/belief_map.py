"""The map that the planning agent builds for itself, from its own moves and from what it is shown."""

import numpy as np

from ...envs.navigation.cells import EMPTY, UNKNOWN, WALL, kind_of
from ...envs.navigation.geometry import DIRECTIONS, VIEW_SIZE, Cell, Pose, cell_in_view
from ...envs.navigation.grid_map import GridMap, KnownThing
from ...envs.navigation.moves import Move, pose_after
from .observation_parser import ParsedObservation

_MIN_BORDER = VIEW_SIZE + 1
"""The cells kept between the agent and each edge of the map, so that a view never reaches the edge."""
_GROWTH = 8
_TERRAIN_KINDS = ("goal", "floor", "wall", "lava")
"""The text lists these kinds among the things in sight, but the map keeps them only as cells."""


class BeliefMap:
    """What the agent believes about its grid. The agent is not told the size, so `map` grows as it walks."""

    def __init__(self, first: ParsedObservation) -> None:
        side = 2 * _MIN_BORDER + 1
        cells = np.full((side, side), UNKNOWN, np.uint8)
        cells[_MIN_BORDER, _MIN_BORDER] = EMPTY
        start = _MIN_BORDER, _MIN_BORDER, first.heading
        self.map = GridMap(cells, start, start, things={})
        self._next_index = 0
        self._walled_off: set[Cell] = set()
        """The cells treated as wall, as offsets from the start, since coordinates shift as the map grows."""
        if first.held is not None:
            self._add_thing(KnownThing(first.held, at=None, origin=None))

    def wall_off(self, cell: Cell) -> None:
        """Treat a cell as wall from now on, whatever is seen there."""
        self._walled_off.add(self.map.offset_from_start(cell))
        x, y = cell
        self.map.cells[y, x] = WALL
        index = self.map.thing_at(cell)
        if index is not None:
            del self.map.things[index]

    def apply_move(self, move: Move) -> None:
        """Update the pose and the things, on the assumption that a move did what it is meant to."""
        things, front = self.map.things, self.map.front
        self.map.pose = pose_after(self.map.pose, move)
        if move == Move.DROP:
            held = self.map.held
            if held is not None:
                things[held] = things[held]._replace(at=front)
            return
        faced = self.map.thing_at(front)
        if faced is None:
            return
        if move == Move.PICK_UP:
            things[faced] = things[faced]._replace(at=None)
        elif move == Move.TOGGLE and kind_of(things[faced].code) == "box":
            del things[faced]

    def add_observation(self, observation: ParsedObservation) -> list[KnownThing]:
        """Add what is seen from the present pose. Return the things that were not known before."""
        self._grow_if_near_edge()
        cells, things = self.map.cells, self.map.things
        agent_x, agent_y, heading = self.map.pose
        dx, dy = DIRECTIONS[heading]
        for (ahead, right), code in observation.terrain.items():
            x, y = cell_in_view(agent_x, agent_y, dx, dy, ahead, right)
            cells[y, x] = code

        new_things = []
        for (ahead, right), code in observation.things.items():
            x, y = cell_in_view(agent_x, agent_y, dx, dy, ahead, right)
            if self.map.offset_from_start((x, y)) in self._walled_off:
                continue
            # A new thing in a cell that was seen before has come out of a box.
            origin = (x, y) if cells[y, x] == UNKNOWN else None
            cells[y, x] = code
            index = self.map.thing_at((x, y))
            if index is not None:
                things[index] = things[index]._replace(code=code)
            elif kind_of(code) not in _TERRAIN_KINDS:
                new_thing = KnownThing(code, (x, y), origin)
                self._add_thing(new_thing)
                new_things.append(new_thing)
        return new_things

    def _add_thing(self, thing: KnownThing) -> None:
        self.map.things[self._next_index] = thing
        self._next_index += 1

    def _grow_if_near_edge(self) -> None:
        grid_map = self.map
        x, y, _ = grid_map.pose
        height, width = grid_map.cells.shape
        borders = x, y, width - 1 - x, height - 1 - y
        if min(borders) >= _MIN_BORDER:
            return
        left, top, right, bottom = (_GROWTH if border < _MIN_BORDER else 0 for border in borders)
        grid_map.cells = np.pad(grid_map.cells, ((top, bottom), (left, right)), constant_values=UNKNOWN)
        grid_map.pose = _shifted_pose(grid_map.pose, left, top)
        grid_map.start = _shifted_pose(grid_map.start, left, top)
        for index, (code, at, origin) in grid_map.things.items():
            grid_map.things[index] = KnownThing(code, _shifted(at, left, top), _shifted(origin, left, top))


def _shifted(cell: Cell | None, dx: int, dy: int) -> Cell | None:
    if cell is None:
        return None
    x, y = cell
    return x + dx, y + dy


def _shifted_pose(pose: Pose, dx: int, dy: int) -> Pose:
    x, y, heading = pose
    return x + dx, y + dy, heading
