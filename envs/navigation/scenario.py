"""A grid and a mission, as data, and the checks that make it safe to hand to the kernels."""

from collections import Counter
from functools import cached_property
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import AfterValidator, Field, model_validator
from pydantic.dataclasses import dataclass

from ...core.jit import Array
from ...core.questions import is_about
from ..scenario import ANY_CASE, Scenario, digest, spelled
from .cells import (
    CODE_COUNT,
    FURNITURE,
    KINDS,
    PORTABLE,
    TERRAIN,
    TYPES,
    WALL,
    CellType,
    code_of,
    is_walkable,
    type_of,
)
from .checklist import Checklist
from .geometry import HEADINGS, MARGIN, Cell, Pose, with_margin
from .masks import room_around
from .missions import NO_EXTRAS, Clause, Colour, Description, check_kind, descriptions_of

MAX_SIDE = 512
MAX_THINGS = 20_000
ASK_FACT = "(ask)"
"""The facts view's question, which has no words."""
Row = Annotated[str, spelled("[#.~Gg]+", "a row of # (wall), . (empty), ~ (lava) and G (goal)")]
Line = Annotated[str, Field(max_length=300, pattern=r"^[^\p{Cc}\p{Zl}\p{Zp}]*$")]
"""One line of text, with no control characters."""
Stage = Annotated[tuple[Clause, ...], Field(min_length=1, max_length=2)]

_CODE_BY_LETTER = np.zeros(128, np.uint8)
_CODE_BY_LETTER[list(map(ord, TERRAIN))] = list(TERRAIN.values())
_LETTER_BY_CODE = np.full(CODE_COUNT, ord("."), np.uint8)
_LETTER_BY_CODE[list(TERRAIN.values())] = list(map(ord, TERRAIN))
_LAYOUT_LETTERS = {"wall": "#", "door": "D", "lava": "~"}
_LAYOUT_LETTER_BY_TYPE = np.array([ord(_LAYOUT_LETTERS.get(kind, ".")) for kind in KINDS], np.uint8)
LAYOUT_LETTER_BY_CODE = _LAYOUT_LETTER_BY_TYPE.take(TYPES, mode="clip")


@dataclass(frozen=True, slots=True, config=NO_EXTRAS)
class Thing:
    """A door, key, ball, box or piece of furniture, as it is at the start."""

    kind: Annotated[str, ANY_CASE, AfterValidator(check_kind)]
    colour: Colour = "grey"
    at: Cell | None = None
    """The thing's column and row, or None if it is held or in a box."""
    state: Annotated[Literal["open", "closed", "locked"], ANY_CASE] = "closed"
    """For a door, whether it is open, closed or locked."""
    contains: Annotated[int, Field(ge=0)] | None = None
    """For a box, the index of the thing in it."""

    @property
    def code(self) -> int:
        """The code of a cell that holds this thing."""
        return code_of(self.kind, self.colour, self.state)

    @property
    def origin(self) -> Cell | None:
        """`at` in the coordinates of arrays, which count the margin."""
        return with_margin(self.at) if self.at else None


@dataclass(frozen=True, slots=True, config=NO_EXTRAS)
class Sign:
    """Words on a wall or on the ground, which are read whenever their cell is in sight."""

    at: Cell
    text: Line


class NavigationScenario(Scenario, frozen=True):
    """A grid, the things in it, the agent's start and a mission. A cell is a column and a row, from 0."""

    world: Literal["navigation"] = "navigation"
    grid: Annotated[tuple[Row, ...], Field(min_length=1, max_length=MAX_SIDE)]
    """The terrain's rows, from the north: # is wall, . empty, ~ lava and G a goal square."""
    things: Annotated[tuple[Thing, ...], Field(max_length=MAX_THINGS)] = ()
    """The doors, keys, balls, boxes and furniture. Other fields refer to them by index."""
    start: Cell
    """The cell in which the agent starts."""
    heading: Annotated[Literal["east", "south", "west", "north"], ANY_CASE] = "east"
    """The way that the agent faces at the start."""
    held: Annotated[int, Field(ge=0)] | None = None
    """The index of the thing that the agent holds at the start."""
    stages: Annotated[tuple[Stage, ...], Field(max_length=2)] = ()
    """The mission. With no stages, the aim is to step on a goal square."""
    see_through: bool = False
    """Whether the agent sees through walls and doors."""
    minigrid: bool = False
    """As in MiniGrid: a slower win pays less, and "go to" means where a thing was at the last drop."""
    jammed: Cell | None = None
    """A closed door that never opens."""
    glitch: Cell | None = None
    """The first try to enter this cell, or to pick up, drop or toggle there, fails."""
    noise: Annotated[int, Field(ge=0, lt=2**31)] = 0
    """The seed that picks the cells, two or more ahead, that each view leaves out. 0 means no noise."""
    signs: Annotated[tuple[Sign, ...], Field(max_length=100)] = ()
    """Signs to be read. They are not the user's words."""
    clarification: Line = ""
    """What the user means by the first thing in an ambiguous instruction."""
    in_doubt: Annotated[tuple[Line, ...], Field(max_length=10)] = ()
    """The words of which a question must have one to get the clarification. With none, any question does."""
    checklist: Checklist | None = None
    """A composed task, in place of `stages`. Only the text view plays one."""

    @model_validator(mode="after")
    def _check_consistency(self) -> Self:
        self._check_cells()
        self._check_start_and_jam()
        self._check_things_off_the_grid()
        self._check_mission()
        if self.checklist:
            self._check_checklist(self.checklist)
        return self

    def _check_cells(self) -> None:
        width, height = len(self.grid[0]), len(self.grid)
        if width > MAX_SIDE or any(len(row) != width for row in self.grid):
            raise ValueError(f"the grid's rows must be equally long, and at most {MAX_SIDE}")
        occupied = [thing.at for thing in self.things if thing.at]
        named = [self.start, *occupied, self.glitch, *(sign.at for sign in self.signs)]
        for x, y in filter(None, named):
            if not (0 <= x < width and 0 <= y < height):
                raise ValueError(f"{(x, y)} is outside the grid of {width} by {height}")
        for (x, y), count in Counter(occupied).items():
            if count > 1 or self.grid[y][x] != ".":
                raise ValueError(f"a thing needs an empty cell to itself, and {(x, y)} is not one")

    def _check_start_and_jam(self) -> None:
        x, y = with_margin(self.start)
        if not is_walkable(self._cells.item(y, x)):
            raise ValueError(f"the agent cannot stand at {self.start}")
        if self.jammed:
            closed_doors = [thing.at for thing in self.things if type_of(thing.code) == CellType.CLOSED_DOOR]
            if self.jammed not in closed_doors:
                raise ValueError(f"there is no closed door at {self.jammed} to be jammed")

    def _check_things_off_the_grid(self) -> None:
        held_or_boxed = [thing.contains for thing in self.things if thing.contains is not None]
        if self.held is not None:
            held_or_boxed.append(self.held)
        off_the_grid = [index for index, thing in enumerate(self.things) if not thing.at]
        if sorted(held_or_boxed) != off_the_grid:
            raise ValueError("each thing must be in exactly one place: at a cell, held, or in a box")
        if any(self.things[index].kind not in PORTABLE for index in held_or_boxed):
            raise ValueError("only a key, ball or box can be held or be in a box")
        if any(thing.contains is not None and thing.kind != "box" for thing in self.things):
            raise ValueError("only a box can contain anything")

    def _check_mission(self) -> None:
        for description in descriptions_of(self.stages):
            meant = self.meant_by(description)
            if not meant or max(meant) >= len(self.things):
                raise ValueError(f"there is no {description}")

    def _check_checklist(self, checklist: Checklist) -> None:
        if self.stages or self.minigrid or any("g" in row for row in self.grid):
            raise ValueError(
                "a scenario with a checklist has no stages or goal square, and is not MiniGrid's"
            )
        kind_by_index = {index: thing.kind for index, thing in enumerate(self.things) if thing.at}
        for item in checklist.items:
            kinds = ("box",) if item.verb == "open" else ("ball", "box")
            if item.thing is not None and kind_by_index.get(item.thing) not in kinds:
                raise ValueError(f"thing {item.thing} is no {' or '.join(kinds)} on the grid")
            if item.beside is not None and kind_by_index.get(item.beside) not in FURNITURE:
                raise ValueError(f"thing {item.beside} is no piece of furniture")
        things = [item.thing for item in checklist.items if item.thing is not None]
        if len(set(things)) < len(things):
            raise ValueError("a checklist asks for each thing at most once")

    @property
    def takes_reports(self) -> bool:
        """Whether `report_infeasible` is a command, as it is in all but imported levels."""
        return not self.minigrid

    @property
    def needs_words(self) -> str:
        """Why a view with numbered actions cannot express this task, or "" if it can."""
        if self.checklist:
            return "its task is composed of descriptions that only words can give"
        return super().needs_words

    def is_clarified_by(self, question: str) -> bool:
        """Whether a question is about the thing in doubt. The facts view's one question always is."""
        if not self.clarification:
            return False
        return not self.in_doubt or question == ASK_FACT or is_about(question, self.in_doubt)

    @property
    def pose(self) -> Pose:
        """The agent's starting pose in the coordinates of arrays, which count the margin."""
        x, y = self.start
        return x + MARGIN, y + MARGIN, HEADINGS.index(self.heading)

    def cells(self) -> Array:
        """Return a new uint8 array of the cells' codes at the start, with a margin of wall on every side."""
        return self._cells.copy()

    @cached_property
    def _cells(self) -> Array:
        width, height = len(self.grid[0]), len(self.grid)
        letters = np.frombuffer("".join(self.grid).upper().encode(), np.uint8).reshape(height, width)
        cells = np.zeros((height + 2 * MARGIN, width + 2 * MARGIN), np.uint8)
        cells[MARGIN:-MARGIN, MARGIN:-MARGIN] = _CODE_BY_LETTER.take(letters)
        for thing in self.things:
            if thing.at:
                x, y = thing.at
                cells[y + MARGIN, x + MARGIN] = thing.code
        return cells

    def meant_by(self, description: Description) -> tuple[int, ...]:
        """Return the indices of the things that fit a description at the start."""
        if description.things is not None:
            return description.things
        start = self.pose
        start_room = room_around(self._cells, start[:2]) if description.side else None
        meant = []
        for index, thing in enumerate(self.things):
            if description.kind not in (None, thing.kind):
                continue  # `fits` would say so too, but this quick test rules out most things.
            if description.fits(thing.code, thing.origin, start, start_room):
                meant.append(index)
        return tuple(meant)

    @cached_property
    def layout_id(self) -> str:
        """A hash of where the walls, doors and lava are, the same however the grid is turned or mirrored."""
        return layout_id_of(self._cells[MARGIN:-MARGIN, MARGIN:-MARGIN], self.jammed)

    def shown_refusal(self, reason: str) -> str:
        """Return the reason, or "" in an imported level: MiniGrid never says that an action did nothing."""
        return "" if self.minigrid else reason


def grid_rows(cells: Array) -> tuple[str, ...]:
    """Return a scenario's `grid` for codes that have no margin. The cell of a thing becomes empty."""
    letters = _LETTER_BY_CODE.take(cells).tobytes().decode()
    width = cells.shape[1]
    return tuple(letters[first : first + width] for first in range(0, len(letters), width))


def layout_id_of(cells: Array, jammed: Cell | None = None) -> str:
    """Return the layout id of codes that have no margin. A jammed door counts as the wall that it was."""
    layout = LAYOUT_LETTER_BY_CODE.take(cells)
    if jammed:
        x, y = jammed
        layout[y, x] = LAYOUT_LETTER_BY_CODE[WALL]
    symmetries = []
    for grid in (layout, layout.T):
        symmetries += [grid, grid[::-1], grid[:, ::-1], grid[::-1, ::-1]]
    width, letters = min((grid.shape[1], grid.tobytes()) for grid in symmetries)
    return digest(f"{width} {letters.decode()}")
