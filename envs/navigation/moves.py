"""The seven moves and the reasons for refusing one, as numbers and in words."""

from enum import IntEnum

from ...core.jit import inlined_or_python
from .geometry import Pose, cell_ahead, turned


class Move(IntEnum):
    """MiniGrid's actions, with its numbers."""

    LEFT = 0
    RIGHT = 1
    FORWARD = 2
    PICK_UP = 3
    DROP = 4
    TOGGLE = 5
    WAIT = 6


MOVE_COUNT = len(Move)
COMMANDS = ("turn left", "turn right", "go forward", "pick up", "drop", "toggle", "wait")
"""Each `Move` as a text command."""


class Refusal(IntEnum):
    """Why a move is not allowed. `NONE` means that it is."""

    NONE = 0
    BLOCKED = 1
    NOTHING_TO_TAKE = 2
    HANDS_FULL = 3
    HANDS_EMPTY = 4
    NO_SPACE = 5
    NOTHING_TO_TOGGLE = 6
    LOCKED = 7


REFUSALS = (
    "",
    "Something is in the way.",
    "There is nothing in front of you to pick up.",
    "You are carrying something already.",
    "You are carrying nothing.",
    "The cell in front of you is not empty.",
    "There is no door or box in front of you.",
    "The door is locked. You need the key of its colour.",
)
"""Each `Refusal` in words."""
FAILED = "Your move fails."
"""What the text says when an allowed move does nothing, at a glitch or a jammed door."""


@inlined_or_python
def heading_after(heading: int, turn: int) -> int:
    """Return the heading after `Move.LEFT` or `Move.RIGHT`."""
    # LEFT (0) gives -1 and RIGHT (1) gives +1. An `if` would be slow when actions are unpredictable.
    return turned(heading, 2 * turn - 1)


def pose_after(pose: Pose, move: Move) -> Pose:
    """Return the agent's pose after a move, if nothing is in the way."""
    x, y, heading = pose
    if move == Move.FORWARD:
        return *cell_ahead(pose), heading
    if move in (Move.LEFT, Move.RIGHT):
        return x, y, heading_after(heading, move)
    return pose
