"""A grid and a mission, as data, and the checks that make it safe to hand to the kernels."""

from collections import Counter
from functools import cached_property
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import AfterValidator, Field, model_validator
from pydantic.dataclasses import dataclass

from ...core.jit import Array
from ..scenario import ANY_CASE, Scenario, digest, spelled
from .cells import HEADINGS, KINDS, MARGIN, TERRAIN, WALL, Sort, code_of
from .chart import Known, Pose, fits, start_room
from .missions import NO_EXTRAS, PORTABLE, Clause, Colour, Description, known_kind

MAX_SIDE, MAX_THINGS = 512, 20_000
Cell = tuple[int, int]
Line = Annotated[str, Field(max_length=300, pattern=r"^[^\p{Cc}\p{Zl}\p{Zp}]*$")]
Stage = Annotated[tuple[Clause, ...], Field(min_length=1, max_length=2)]

_CODES = np.zeros(128, np.uint8)
_CODES[list(map(ord, TERRAIN))] = list(TERRAIN.values())


@dataclass(frozen=True, slots=True, config=NO_EXTRAS)
class Thing:
    kind: Annotated[str, ANY_CASE, AfterValidator(known_kind)]
    colour: Colour = "grey"
    at: Cell | None = None
    """The column and row. What is held, or in a box, has none."""
    state: Annotated[Literal["open", "closed", "locked"], ANY_CASE] = "closed"
    """Of a door."""
    contains: Annotated[int, Field(ge=0)] | None = None
    """For a box, the index of the thing in it."""

    @property
    def code(self) -> int:
        return code_of(self.kind, self.colour, self.state)


@dataclass(frozen=True, slots=True, config=NO_EXTRAS)
class Sign:
    """Words on a wall or on the ground, which are read whenever their cell is in sight."""

    at: Cell
    text: Line


class NavigationScenario(Scenario, frozen=True):
    world: Literal["navigation"] = "navigation"
    grid: Annotated[
        tuple[
            Annotated[str, spelled("[#.~Gg]+", "a row of # (wall), . (empty), ~ (lava) and G (goal)")], ...
        ],
        Field(min_length=1, max_length=MAX_SIDE),
    ]
    things: Annotated[tuple[Thing, ...], Field(max_length=MAX_THINGS)] = ()
    start: Cell
    heading: Annotated[Literal["east", "south", "west", "north"], ANY_CASE] = "east"
    held: Annotated[int, Field(ge=0)] | None = None
    stages: Annotated[tuple[Stage, ...], Field(max_length=2)] = ()
    see_through: bool = False
    minigrid: bool = False
    """As in MiniGrid: a slower win pays less, and "go to" means where a thing was at the last drop."""
    jammed: Cell | None = None
    """A closed door that never opens."""
    glitch: Cell | None = None
    """The first try to enter this cell, or to pick up, drop or toggle there, fails."""
    noise: Annotated[int, Field(ge=0, lt=2**31)] = 0
    """Unless it is 0, it seeds which of the cells two or more ahead each view leaves out."""
    signs: Annotated[tuple[Sign, ...], Field(max_length=100)] = ()
    clarification: Line = ""
    """What the user means by the first thing in an ambiguous instruction."""

    @model_validator(mode="after")
    def _refers_to_itself(self) -> Self:
        width, height = len(self.grid[0]), len(self.grid)
        if width > MAX_SIDE or any(len(row) != width for row in self.grid):
            raise ValueError(f"the grid's rows must be equally long, and at most {MAX_SIDE}")
        places = [thing.at for thing in self.things if thing.at]
        for x, y in filter(None, [self.start, *places, self.glitch, *(sign.at for sign in self.signs)]):
            if not (0 <= x < width and 0 <= y < height):
                raise ValueError(f"{(x, y)} is outside the grid of {width} by {height}")
        if covered := [
            (x, y) for (x, y), count in Counter(places).items() if count > 1 or self.grid[y][x] != "."
        ]:
            raise ValueError(f"a thing needs an empty cell to itself, and {covered[0]} is not one")
        if not Sort.EMPTY <= self._cells.item(self.pose[1::-1]) >> 3 <= Sort.LAVA:
            raise ValueError(f"the agent cannot stand at {self.start}")
        if self.jammed and not any(
            thing.at == self.jammed and thing.code >> 3 == Sort.CLOSED for thing in self.things
        ):
            raise ValueError(f"there is no closed door at {self.jammed} to be jammed")
        stowed = [
            index for index in (self.held, *(thing.contains for thing in self.things)) if index is not None
        ]
        if sorted(stowed) != [index for index, thing in enumerate(self.things) if not thing.at]:
            raise ValueError("each thing must be in exactly one place: at a cell, held, or in a box")
        if any(self.things[index].kind not in PORTABLE for index in stowed):
            raise ValueError("only a key, ball or box can be held or be in a box")
        if any(thing.contains is not None and thing.kind != "box" for thing in self.things):
            raise ValueError("only a box can contain anything")
        for description in (one for stage in self.stages for c in stage for one in (c.what, c.beside) if one):
            if not (meant := self.meant_by(description)) or max(meant) >= len(self.things):
                raise ValueError(f"there is no {description}")
        return self

    @property
    def pose(self) -> Pose:
        """At the start, counting the margin."""
        return self.start[0] + MARGIN, self.start[1] + MARGIN, HEADINGS.index(self.heading)

    def cells(self) -> Array:
        """The codes, with a margin of wall."""
        return self._cells.copy()

    @cached_property
    def _cells(self) -> Array:
        letters = np.frombuffer("".join(self.grid).upper().encode(), np.uint8).reshape(len(self.grid), -1)
        cells = np.zeros([side + 2 * MARGIN for side in letters.shape], np.uint8)
        cells[MARGIN:-MARGIN, MARGIN:-MARGIN] = _CODES.take(letters)
        for thing in self.things:
            if thing.at:
                cells[thing.at[1] + MARGIN, thing.at[0] + MARGIN] = thing.code
        return cells

    def meant_by(self, description: Description) -> tuple[int, ...]:
        if description.things is not None:
            return description.things
        pose = self.pose
        room = start_room(self._cells, pose) if description.side else None
        return tuple(
            index
            for index, thing in enumerate(self.things)
            if description.kind in (None, thing.kind)
            and fits(description, Known(thing.code, None, padded(thing.at)), pose, room)
        )

    @cached_property
    def layout_id(self) -> str:
        cells = self.cells()[MARGIN:-MARGIN, MARGIN:-MARGIN]
        if self.jammed:
            cells[self.jammed[::-1]] = WALL
        return layout_id(cells)

    def shown_refusal(self, reason: str) -> str:
        """MiniGrid never says that an action did nothing."""
        return "" if self.minigrid else reason


def padded(cell: Cell | None) -> Cell | None:
    return (cell[0] + MARGIN, cell[1] + MARGIN) if cell else None


_SHAPES = np.array([ord({"wall": "#", "door": "D", "lava": "~"}.get(kind, ".")) for kind in KINDS], np.uint8)


def layout_id(cells: Array) -> str:
    """A hash of where the walls, doors and lava are, the same however the grid is turned or mirrored."""
    shapes = _SHAPES.take(cells >> 3)
    turned = [grid[::down, ::across] for grid in (shapes, shapes.T) for down in (1, -1) for across in (1, -1)]
    width, letters = min((grid.shape[1], grid.tobytes()) for grid in turned)
    return digest(f"{width} {letters.decode()}")
