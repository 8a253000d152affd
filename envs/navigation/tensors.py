"""The tensor view: MiniGrid's image and direction, and the mission as numbers."""

from collections.abc import Sequence

import numpy as np
from gymnasium import spaces

from ...core.jit import Array
from . import rules
from .arrays import VIEW, Grids, Move
from .text import REFUSALS

_MOVES = len(Move)


class NavigationTensors:
    refusals: Sequence[str] = REFUSALS

    def __init__(self) -> None:
        self.observation_space = spaces.Dict(
            direction=spaces.Discrete(4),
            image=spaces.Box(0, 255, (VIEW, VIEW, 3), np.uint8),
            mission=spaces.Box(0, 255, (32,), np.uint8),
        )
        self.action_space: spaces.Discrete[np.int64] = spaces.Discrete(_MOVES)

    def admit(self, arrays: Grids) -> None:
        """The view is of one size, so every scenario fits."""

    def step(self, arrays: Grids, status: Array, actions: Array) -> None:
        rules.step(arrays, status, actions)

    def observe(self, arrays: Grids) -> tuple[dict[str, Array], Array]:
        count = len(arrays.agent)
        images, missions = np.zeros((count, VIEW, VIEW, 3), np.uint8), np.zeros((count, 32), np.uint8)
        headings, masks = np.empty(count, np.int64), np.empty((count, _MOVES), np.int8)
        rules.observe(arrays, images, headings, missions, masks)
        return {"direction": headings, "image": images, "mission": missions}, masks
