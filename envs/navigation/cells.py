"""What a cell can hold, and the one-byte code that stands for it.

A code packs a `CellType` and a colour number, and only `pack_cell` and `unpack_cell` know how. A *kind* is
the word for what is there. It differs from the type in that a "door" has three types, one for each state.
"""

from enum import IntEnum
from functools import cache

import numpy as np

from ...core.jit import inlined_or_python

COLOURS = ("red", "green", "blue", "purple", "yellow", "grey")
"""The colours, in MiniGrid's order."""
_COLOURS_BY_NUMBER = ("grey", "red", "green", "blue", "purple", "yellow")
"""The colours by their numbers in a code. Grey and wall are both 0, so an array's zero padding is wall."""
FURNITURE = (
    *("bed", "wardrobe", "sofa", "television", "table", "chair", "fridge", "stove", "sink", "toilet"),
    *("bathtub", "desk", "bookcase", "plant", "rock", "tree", "bench", "car"),
)
"""Furniture blocks the way but not the view. Add new kinds only at the end."""
PORTABLE = ("key", "ball", "box")
"""The kinds that can be picked up."""
CODE_COUNT = 256
_CODES_PER_TYPE = 8


class CellType(IntEnum):
    """What is in a cell, apart from its colour. The types of `FURNITURE` take the numbers after these.

    The order matters: `blocks_view`, `is_walkable` and the like each test for a range.
    """

    WALL = 0
    CLOSED_DOOR = 1
    LOCKED_DOOR = 2
    UNKNOWN = 3
    EMPTY = 4
    FLOOR = 5
    OPEN_DOOR = 6
    GOAL = 7
    LAVA = 8
    KEY = 9
    BALL = 10
    BOX = 11


DOOR_STATES: dict[int, str] = {
    CellType.OPEN_DOOR: "open",
    CellType.CLOSED_DOOR: "closed",
    CellType.LOCKED_DOOR: "locked",
}
"""The state of each type of door, in MiniGrid's order."""
KINDS = (*("door" if member in DOOR_STATES else member.name.lower() for member in CellType), *FURNITURE)
"""The kind of each type."""

_MINIGRID_KINDS = ("unknown", "empty", "wall", "floor", "door", "key", "ball", "box", "goal", "lava", "agent")
KIND_NUMBERS = {kind: number for number, kind in enumerate(_MINIGRID_KINDS + FURNITURE) if kind != "agent"}
"""Each kind's number in the tensor view. A kind that MiniGrid has keeps MiniGrid's number."""


@inlined_or_python
def pack_cell(cell_type: int, colour_number: int) -> int:
    """Return the code of a cell with this `CellType` and colour number."""
    return cell_type * _CODES_PER_TYPE + colour_number


@inlined_or_python
def unpack_cell(code: int) -> tuple[int, int]:
    """Return a code's `CellType` and colour number."""
    return code // _CODES_PER_TYPE, code % _CODES_PER_TYPE


@inlined_or_python
def type_of(code: int) -> int:
    """Return a code's `CellType`, as a plain number."""
    cell_type, _ = unpack_cell(code)
    return cell_type


@inlined_or_python
def with_type(code: int, cell_type: int) -> int:
    """Return the code of another type in the same colour, such as that of a door's key."""
    _, colour_number = unpack_cell(code)
    return pack_cell(cell_type, colour_number)


@inlined_or_python
def blocks_view(code: int) -> bool:
    """Return whether the cell is a wall, or a door that is not open."""
    return type_of(code) <= CellType.LOCKED_DOOR


@inlined_or_python
def is_walkable(code: int) -> bool:
    """Return whether the agent can step into the cell: ground, an open door, the goal square or lava."""
    return CellType.EMPTY <= type_of(code) <= CellType.LAVA


@inlined_or_python
def is_portable(code: int) -> bool:
    """Return whether the cell holds a key, a ball or a box."""
    return CellType.KEY <= type_of(code) <= CellType.BOX


@inlined_or_python
def is_shut_door(code: int) -> bool:
    """Return whether the cell holds a closed or a locked door."""
    return CellType.CLOSED_DOOR <= type_of(code) <= CellType.LOCKED_DOOR


@inlined_or_python
def is_door(code: int) -> bool:
    """Return whether the cell holds a door, in any state."""
    return is_shut_door(code) or type_of(code) == CellType.OPEN_DOOR


@cache
def code_of(kind: str, colour: str = "grey", state: str = "closed") -> int:
    """Return the code of a thing that is given in words. Only a door has a state."""
    cell_type = CellType[f"{state.upper()}_DOOR"].value if kind == "door" else KINDS.index(kind)
    return pack_cell(cell_type, _COLOURS_BY_NUMBER.index(colour))


@cache
def kind_of(code: int) -> str:
    """Return a code's kind, such as "door"."""
    return KINDS[type_of(code)]


@cache
def colour_of(code: int) -> str:
    """Return a code's colour, such as "red"."""
    _, colour_number = unpack_cell(code)
    return _COLOURS_BY_NUMBER[colour_number]


@cache
def name_of(code: int) -> str:
    """Return what the text calls a thing, such as "red door". Furniture is named without a colour."""
    kind = kind_of(code)
    return kind if kind in FURNITURE else f"{colour_of(code)} {kind}"


WALL = code_of("wall")
UNKNOWN = code_of("unknown")
EMPTY = code_of("empty")
LAVA = code_of("lava", "red")
GOAL = code_of("goal", "green")
TERRAIN = {"#": WALL, ".": EMPTY, "~": LAVA, "G": GOAL}
"""The code of each letter in a scenario's `grid`."""
TYPES = np.array([type_of(code) for code in range(CODE_COUNT)], np.uint8)
"""uint8 (256,): each code's type, for looking up a whole array of cells at once."""


def _minigrid_encoding(code: int) -> tuple[int, int, int]:
    """A code's kind, colour and door state as MiniGrid's numbers. A code that is not in use is "unknown"."""
    cell_type, colour_number = unpack_cell(code)
    if code == EMPTY:
        return KIND_NUMBERS["empty"], 0, 0
    is_in_use = cell_type < len(KINDS) and colour_number < len(COLOURS)
    if not is_in_use or cell_type in (CellType.UNKNOWN, CellType.EMPTY):
        return KIND_NUMBERS["unknown"], 0, 0
    state = list(DOOR_STATES).index(cell_type) if is_door(code) else 0
    return KIND_NUMBERS[kind_of(code)], COLOURS.index(colour_of(code)), state


MINIGRID_ENCODING = np.array([_minigrid_encoding(code) for code in range(CODE_COUNT)], np.uint8)
"""uint8 (256, 3): each code as the kind, colour and state that are the channels of MiniGrid's image."""
IMAGE_CHANNELS = 3
