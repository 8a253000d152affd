"""What a cell can hold, as one byte, and what follows from that."""

from enum import IntEnum
from functools import cache

import numpy as np

COLOURS = ("red", "green", "blue", "purple", "yellow", "grey")
FURNITURE = (
    *("bed", "wardrobe", "sofa", "television", "table", "chair", "fridge", "stove", "sink", "toilet"),
    *("bathtub", "desk", "bookcase", "plant", "rock", "tree", "bench", "car"),
)
"""It stands in the way but not in the light. Add new kinds only at the end."""
HEADINGS = ("east", "south", "west", "north")
AHEAD = ((1, 0), (0, 1), (-1, 0), (0, -1))
ACROSS, DOWN = np.array(AHEAD).T.copy()
MARGIN = 6
"""Cells of wall around every grid, so that no view leaves the array."""


class Sort(IntEnum):
    """A cell's code is 8 times its sort plus its colour. The sorts of furniture follow these."""

    WALL = 0
    CLOSED = 1
    LOCKED = 2
    UNKNOWN = 3
    EMPTY = 4
    FLOOR = 5
    OPEN = 6
    GOAL = 7
    LAVA = 8
    KEY = 9
    BALL = 10
    BOX = 11


KINDS = (
    "wall",
    "door",
    "door",
    "unknown",
    "empty",
    "floor",
    "door",
    "goal",
    "lava",
    "key",
    "ball",
    "box",
    *FURNITURE,
)
TYPE_NUMBERS = {"unknown": 0, "empty": 1, "wall": 2, "floor": 3, "door": 4, "key": 5, "ball": 6, "box": 7}
TYPE_NUMBERS |= {"goal": 8, "lava": 9} | {kind: number for number, kind in enumerate(FURNITURE, 11)}
"""MiniGrid's, which keeps 10 for the agent."""


@cache
def code_of(kind: str, colour: str = "grey", state: str = "closed") -> int:
    """Grey counts as 0, so that an array's padding is grey wall."""
    sort = Sort[state.upper()].value if kind == "door" else KINDS.index(kind)
    return 8 * sort + (COLOURS.index(colour) + 1) % 6


def kind_of(code: int) -> str:
    return KINDS[code >> 3]


def colour_of(code: int) -> str:
    return COLOURS[(code & 7) - 1]


def name_of(code: int) -> str:
    return kind_of(code) if kind_of(code) in FURNITURE else f"{colour_of(code)} {kind_of(code)}"


WALL, UNKNOWN, EMPTY = code_of("wall"), code_of("unknown"), code_of("empty")
LAVA, GOAL = code_of("lava", "red"), code_of("goal", "green")
TERRAIN = {"#": WALL, ".": EMPTY, "~": LAVA, "G": GOAL}


def _encoded(code: int) -> tuple[int, int, int]:
    if code >> 3 >= len(KINDS) or code & 7 > 5 or kind_of(code) in ("unknown", "empty"):
        return int(code == EMPTY), 0, 0
    state = {Sort.CLOSED.value: 1, Sort.LOCKED.value: 2}.get(code >> 3, 0)
    return TYPE_NUMBERS[kind_of(code)], COLOURS.index(colour_of(code)), state


ENCODED = np.array([_encoded(code) for code in range(256)], np.uint8)
"""Each code as MiniGrid's type, colour and state."""
