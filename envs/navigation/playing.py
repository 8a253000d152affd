"""Plays moves in a batch of one, for the views whose commands are words."""

from collections.abc import Sequence

import numpy as np

from ...core.jit import Array
from . import rules
from .arrays import GridArrays
from .moves import Move
from .tensors import NavigationTensors


def legal_moves(grids: GridArrays) -> list[Move]:
    """Return the moves that would not be refused."""
    _, masks = NavigationTensors.observe(grids)
    return [move for move in Move if masks[0, move]]


def play_moves(grids: GridArrays, status: Array, moves: Sequence[Move]) -> bool:
    """Play the moves of one command. Return whether one failed, which ends the command."""
    _, failed = rules.play_walk(grids, status, np.array(moves, np.int64))
    return failed


def ask_user(grids: GridArrays, status: Array) -> None:
    """Record that the agent asked a question. That takes a step, as waiting does."""
    grids.agent["asked"] = True
    play_moves(grids, status, [Move.WAIT])
