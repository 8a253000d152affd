"""Plays moves on a copy of a state, by the real rules, for code that is looking for a win."""

import numpy as np

from ...envs.navigation.arrays import GridArrays
from ...envs.navigation.moves import Move
from ...envs.navigation.rules import play_walk
from ...envs.navigation.unpacking import agent_state
from ...envs.scenario import MAX_STEPS
from ...envs.world import STATUS, Ending


class RolloutOver(Exception):
    """The episode has ended, or there is no move left to try."""


class Rollout:
    """A copy of a state, and the moves played on it so far. It takes no notice of the step limit."""

    def __init__(self, grids: GridArrays) -> None:
        self.grids = GridArrays(*(array.copy() for array in grids))
        self.agent = agent_state(self.grids)
        self.moves: list[Move] = []
        self._status = np.zeros(1, STATUS)
        self._status["limit"] = MAX_STEPS
        self._ending = self._status["ending"]

    @property
    def won(self) -> bool:
        """Whether the moves have won the episode."""
        return bool(self._ending.item() == Ending.WON)

    def play(self, moves: list[Move] | None) -> None:
        """Play a walk, and make a move again if it fails.

        Raises:
            RolloutOver: If the episode ends, or if `moves` is None, as it is when a search finds no walk.
        """
        if moves is None:
            raise RolloutOver
        while moves:
            played, failed = play_walk(self.grids, self._status, np.array(moves, np.int64))
            self.moves += moves[:played]
            if self._ending.item() != Ending.NONE:
                raise RolloutOver
            if not failed:
                break
            moves = moves[played - 1 :]  # No walk tries the jammed door, so this was the glitch.
        self.agent = agent_state(self.grids)
