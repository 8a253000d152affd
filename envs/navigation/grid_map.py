"""A map of a grid, whole or as far as it was seen, and the walks that it allows."""

from dataclasses import dataclass
from typing import NamedTuple

from ...core.jit import Array
from .cells import DOOR_STATES, EMPTY, UNKNOWN, CellType, type_of
from .geometry import DIRECTIONS, Cell, Pose, cell_ahead
from .grid_search import components, shortest_walk
from .masks import cells_in, mask_of, next_to, of_type, out_of_the_way, room_around
from .missions import Description
from .moves import Move


class KnownThing(NamedTuple):
    """A thing on a map."""

    code: int
    at: Cell | None
    """Where the thing is now, or None if it is held."""
    origin: Cell | None
    """Where the thing stood at the start, or None if it was held or in a box."""


@dataclass
class GridMap:
    """What is known of a grid. Each `walk_to_...` method returns moves, or None if the map shows no way."""

    cells: Array
    """uint8 (height, width): codes, with UNKNOWN for what was never seen. No outermost cell is walkable."""
    pose: Pose
    """The agent's pose now."""
    start: Pose
    """The agent's pose when the episode began."""
    things: dict[int, KnownThing]
    """The things that are known, by index."""
    opens_doors: bool = False
    """Whether walks may go through closed doors."""

    @property
    def held(self) -> int | None:
        """The index of the thing that the agent holds, if any."""
        return self.thing_at(None)

    @property
    def front(self) -> Cell:
        """The cell that the agent faces."""
        return cell_ahead(self.pose)

    def code_at(self, cell: Cell) -> int:
        """Return a cell's code."""
        x, y = cell
        code: int = self.cells.item(y, x)
        return code

    def thing_at(self, cell: Cell | None) -> int | None:
        """Return the index of the thing in a cell, if one is known."""
        for index, thing in self.things.items():
            if thing.at == cell:
                return index
        return None

    def offset_from_start(self, cell: Cell) -> Cell:
        """Return how far east and south of the start a cell is. The agent knows no other coordinates."""
        x, y = cell
        start_x, start_y, _ = self.start
        return x - start_x, y - start_y

    def position_of(self, cell: Cell) -> str:
        """Return a cell's offset from the start in words, such as "3 east, 2 north"."""
        east, south = self.offset_from_start(cell)
        return (
            f"{abs(east)} {'west' if east < 0 else 'east'}, {abs(south)} {'south' if south > 0 else 'north'}"
        )

    def open_cells_ahead(self, at_most: int) -> int:
        """Return how many cells in a line from the agent are known to be safe ground."""
        x, y, heading = self.pose
        dx, dy = DIRECTIONS[heading]
        for count in range(at_most):
            x, y = x + dx, y + dy
            if not CellType.EMPTY <= type_of(self.code_at((x, y))) <= CellType.OPEN_DOOR:
                return count
        return at_most

    def meant_by(self, description: Description) -> list[int]:
        """Return the indices of the known things that fit a description."""
        start_room = room_around(self.cells, self.start[:2]) if description.side else None
        return [
            index
            for index, thing in self.things.items()
            if description.fits(thing.code, thing.origin, self.start, start_room)
        ]

    def walk_to_face(self, targets: Array, then: Move | None = None) -> list[Move] | None:
        """Return the shortest walk that ends facing a cell of a mask, followed by the move `then`."""
        walk = shortest_walk(self.cells, self.pose, targets, self.opens_doors)
        if walk is not None and then is not None:
            walk.append(then)
        return walk

    def walk_to_drop(self, within: Array | None = None) -> list[Move] | None:
        """Return a walk that ends by dropping the held thing in a cell of the mask `within`, or anywhere.

        A cell that is `out_of_the_way` is preferred, and failing that a cell that is not next to a door.
        """
        empty = self.cells == EMPTY
        if within is not None:
            empty &= within
        return (
            self.walk_to_face(empty & out_of_the_way(self.cells), Move.DROP)
            or self.walk_to_face(empty & ~next_to(of_type(self.cells, *DOOR_STATES)), Move.DROP)
            or self.walk_to_face(empty, Move.DROP)
        )

    def walk_to_put_beside(self, places: Array) -> list[Move] | None:
        """Return a walk that ends by dropping the held thing next to a cell of the mask `places`.

        A cell is preferred if a thing there would cut no path, and would touch no door or other thing.
        """
        ground = of_type(self.cells, CellType.EMPTY, CellType.FLOOR, *DOOR_STATES)
        others = mask_of(self.cells.shape, [thing.at for thing in self.things.values() if thing.at]) & ~places
        beside = next_to(places) & (self.cells == EMPTY)
        part_count = components(ground).max()
        cuts_no_path = beside.copy()
        for x, y in cells_in(beside):
            ground[y, x] = False
            cuts_no_path[y, x] = components(ground).max() <= part_count
            ground[y, x] = True
        return (
            self.walk_to_face(cuts_no_path & ~next_to(others), Move.DROP)
            or self.walk_to_face(cuts_no_path, Move.DROP)
            or self.walk_to_face(beside, Move.DROP)
        )

    def walk_to_explore(self) -> list[Move] | None:
        """Return a walk that ends facing the nearest cell that was never seen."""
        return self.walk_to_face(self.cells == UNKNOWN)
