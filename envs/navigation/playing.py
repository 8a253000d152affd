"""Plays moves in a batch of one, for the views whose commands are words."""

from collections.abc import Sequence

import numpy as np

from ...core.jit import Array
from . import rules
from .arrays import GridArrays
from .checklist_judge import judge, moment_of
from .moves import FAILED, Move
from .scenario import NavigationScenario
from .tensors import NavigationTensors


def legal_moves(grids: GridArrays) -> list[Move]:
    """Return the moves that would not be refused."""
    _, masks = NavigationTensors.observe(grids)
    return [move for move in Move if masks[0, move]]


def play_moves(grids: GridArrays, status: Array, moves: Sequence[Move]) -> bool:
    """Play the moves of one command. Return whether one failed, which ends the command."""
    _, failed = rules.play_walk(grids, status, np.array(moves, np.int64))
    return failed


def play_and_judge(
    scenario: NavigationScenario, grids: GridArrays, status: Array, moves: Sequence[Move]
) -> str:
    """Play the moves of one command, and judge any checklist. Return any news for the agent, or "".

    The news is `FAILED` if a move failed. Only the last move may handle a thing.
    """
    if scenario.checklist is None:
        return FAILED if play_moves(grids, status, moves) else ""
    before = moment_of(grids)
    if play_moves(grids, status, moves):
        return FAILED
    return judge(scenario.checklist, before, grids, status)


def ask_user(grids: GridArrays, status: Array, is_answered: bool = True) -> None:
    """Take the step that a question costs, as waiting does, and record if it was answered."""
    grids.agent["asked"] |= is_answered
    play_moves(grids, status, [Move.WAIT])
