"""Fills a layout with all that a composed task can be about: furniture, balls, boxes, doors and keys."""

from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import NamedTuple

import numpy as np

from ....core.jit import Array
from ....core.rng import pick, shuffled
from ....envs.navigation.cells import COLOURS, EMPTY, CellType
from ....envs.navigation.geometry import Cell, with_margin
from ....envs.navigation.grid_search import components
from ....envs.navigation.masks import cells_in, mask_of, next_to, of_type
from ..furniture import furniture
from ..held_out import held_out
from ..layouts import DOMAINS_WITH_ROOMS, Layout
from ..placement import NoRoom, make_thing
from .grid_draft import GridDraft
from .locks import Doorway, LockPuzzle, doorways_from, draw_puzzle

LOOSE_KINDS = ("ball", "box")
FURNITURE_GROUP = "piece of furniture"
_MIN_OPEN_SIDES = 3
MAX_BESIDE_ONE_PLACE = 2
_MIN_CELLS_PER_THING = 5
"""Things may not touch, so with fewer free cells than this for each, it is not worth trying."""
_BALLS_BESIDE_A_ROUTE = 8
_MAX_BOXES_ON_A_ROUTE = 19
"""The search for the shortest route takes twice as long for each further box."""


class Piece(NamedTuple):
    """A ball, a box or a piece of furniture, as it is at the start."""

    number: int
    """Its index among the scenario's things."""
    kind: str
    colour: str
    """Furniture has ""."""
    at: Cell
    room: int

    @property
    def name(self) -> str:
        """Such as "red ball" or "sofa"."""
        return f"{self.colour} {self.kind}".strip()

    @property
    def group(self) -> str:
        """One of "ball", "box" and "piece of furniture": the things that it is compared with."""
        return self.kind if self.colour else FURNITURE_GROUP

    @property
    def may_be_put(self) -> bool:
        """Whether a task may ask to move it."""
        return _may_be_put(self.name)

    def distance_to(self, other: "Piece") -> int:
        """Return the cells east or west plus the cells north or south."""
        (x, y), (other_x, other_y) = self.at, other.at
        return abs(x - other_x) + abs(y - other_y)


@dataclass
class Scene:
    """A grid with everything in place, and no task yet."""

    layout: Layout
    draft: GridDraft
    pieces: list[Piece]
    has_rooms: bool
    start_room: int
    doorways: list[Doorway]
    puzzle: LockPuzzle
    sought: Piece
    """The thing that the task will simply name. It is far from the start."""
    sought_colour: str
    """The colour that the task gives it. Nothing else has that name. In an impossible task, nothing has."""

    def of_group(self, group: str) -> list[Piece]:
        """Return the balls, the boxes or the furniture."""
        return [piece for piece in self.pieces if piece.group == group]

    @cached_property
    def capacities(self) -> dict[Piece, int]:
        """How many things each piece of furniture has room for, if all of them together are to block no way.

        So a task can be done in each of its branches, and both before and after its revision.
        """
        cells = self.layout.cells
        origins = [thing.origin for thing in self.draft.things if thing.origin and thing.kind != "door"]
        occupied = mask_of(cells.shape, origins)
        floor = of_type(cells, CellType.EMPTY, CellType.CLOSED_DOOR)
        capacities = dict.fromkeys(self.of_group(FURNITURE_GROUP), 0)
        for piece in capacities:
            beside = next_to(mask_of(cells.shape, [with_margin(piece.at)])) & (cells == EMPTY) & ~occupied
            for x, y in cells_in(beside):
                occupied[y, x] = True
                ground = floor & ~occupied
                is_harmless = components(ground).max() == 1 and next_to(ground)[occupied].all()
                if is_harmless and capacities[piece] < MAX_BESIDE_ONE_PLACE:
                    capacities[piece] += 1
                else:
                    occupied[y, x] = False
        return capacities

    def landmark_of(self, room: int) -> Piece:
        """Return the piece of furniture by which signs name a room."""
        return next(piece for piece in self.of_group(FURNITURE_GROUP) if piece.room == room)


def draw_scene(
    rng: Random, layout: Layout, lock_count: int, clutter: int, is_impossible: bool, has_route: bool
) -> Scene:
    """Draw a scene with `clutter` balls and boxes. If `is_impossible`, the sought one has the wrong colour.

    Raises:
        NoRoom: If something did not fit.
    """
    if len(layout.free) < _MIN_CELLS_PER_THING * (clutter + lock_count):
        raise NoRoom
    draft = GridDraft(rng, layout)
    start_room = layout.room_of.item(draft.start)
    doorways = doorways_from(layout, start_room)
    puzzle = draw_puzzle(rng, doorways, start_room, lock_count)
    pieces: list[Piece] = []

    def add(kind: str, colour: str, candidates: Array) -> Piece:
        cell = draft.claim_cell(candidates)
        at = draft.scenario_cell(cell)
        pieces.append(Piece(len(draft.things), kind, colour, at, layout.room_of.item(cell)))
        draft.things.append(make_thing(kind, colour or "grey", at))
        return pieces[-1]

    for kind, cells in _furniture_sites(rng, layout):
        add(kind, "", cells)
    _add_doors_and_keys(rng, draft, layout, doorways, puzzle)

    kinds = _loose_kinds(rng, clutter, has_route)
    kind = kinds[0]
    sought_colour = pick(rng, [colour for colour in COLOURS if _may_be_put(f"{colour} {kind}")])
    other_colours = [colour for colour in COLOURS if colour != sought_colour]
    wrong_colour = pick(rng, other_colours)
    sought = add(kind, wrong_colour if is_impossible else sought_colour, draft.far_cells)
    for kind in kinds[1:]:
        add(kind, pick(rng, other_colours if kind == sought.kind else COLOURS), layout.free)
    has_rooms = layout.domain in DOMAINS_WITH_ROOMS
    return Scene(layout, draft, pieces, has_rooms, start_room, doorways, puzzle, sought, sought_colour)


def _may_be_put(name: str) -> bool:
    """The `task` split of the lower levels keeps some names to itself."""
    return name not in held_out().clauses["put"]


def _loose_kinds(rng: Random, clutter: int, has_route: bool) -> list[str]:
    """Return the kind of each ball and box, the sought one first. There is always that one."""
    if not has_route:
        return [pick(rng, LOOSE_KINDS) for _ in range(max(1, clutter))]
    box_count = min(max(clutter // 2, clutter - _BALLS_BESIDE_A_ROUTE), _MAX_BOXES_ON_A_ROUTE)
    return ["ball"] * max(1, clutter - box_count) + ["box"] * box_count


def _furniture_sites(rng: Random, layout: Layout) -> list[tuple[str, Array]]:
    """Return each piece's kind, which no other has, and the cells where it may stand. Each room has one."""
    is_empty = (layout.cells == EMPTY).ravel()
    open_sides = np.sum(
        [is_empty[layout.free + step] for step in (1, -1, layout.width, -layout.width)], axis=0
    )
    roomy = layout.free[open_sides >= _MIN_OPEN_SIDES]
    if layout.domain not in DOMAINS_WITH_ROOMS:
        return [(kind, roomy) for kind in furniture().landmarks]

    rooms = range(1, layout.room_of.max() + 1)
    suites = [shuffled(rng, suite) for suite in shuffled(rng, furniture().rooms)]
    kinds = [kind for suite in suites for kind in suite]
    if len(rooms) > len(kinds):
        raise NoRoom
    room_by_kind = dict(zip(shuffled(rng, kinds), rooms, strict=False))
    if layout.domain == "flat":  # A room has a second piece of the same suite, while there are any left.
        for kind, room in list(room_by_kind.items()):
            suite = next(suite for suite in suites if kind in suite)
            spare = [other for other in suite if other not in room_by_kind]
            if spare:
                room_by_kind[spare[0]] = room
    return [(kind, roomy[layout.room_of[roomy] == room]) for kind, room in room_by_kind.items()]


def _add_doors_and_keys(
    rng: Random, draft: GridDraft, layout: Layout, doorways: list[Doorway], puzzle: LockPuzzle
) -> None:
    other_colours = [colour for colour in COLOURS if colour not in puzzle.locks.values()]
    for door in doorways:
        at = draft.scenario_cell(door.cell)
        if door in puzzle.locks:
            draft.things.append(make_thing("door", puzzle.locks[door], at, "locked"))
        else:
            draft.things.append(make_thing("door", pick(rng, other_colours), at))
    for colour, room in puzzle.keys:
        cell = draft.claim_cell(layout.free[layout.room_of[layout.free] == room])
        draft.things.append(make_thing("key", colour, draft.scenario_cell(cell)))
