"""The tensor view: MiniGrid's image and direction, the mission as numbers, and the action mask."""

from collections.abc import Mapping, Sequence

import numpy as np
from gymnasium import spaces

from ...core.jit import Array, hot_kernel, inlined
from . import rules
from .arrays import CLAUSE_SIZE, MISSION_SIZE, NOTHING, GridArrays, code_at, grid_in_slot
from .bits import has_bit
from .cells import EMPTY, IMAGE_CHANNELS, MINIGRID_ENCODING
from .geometry import AGENT_COLUMN, DX, DY, HEADINGS, VIEW_SIZE
from .moves import MOVE_COUNT, REFUSALS, Refusal
from .sight import view_in_cells

_ENCODING_BY_VISIBILITY = np.stack([np.zeros_like(MINIGRID_ENCODING), MINIGRID_ENCODING])
"""uint8 (2, 256, 3): each code's numbers in the image, out of sight and then in sight."""


class NavigationTensors:
    """The spaces of the tensor view, and its step and observation for a batch of grids."""

    refusals: Sequence[str] = REFUSALS

    def __init__(self) -> None:
        self.observation_space = spaces.Dict(
            direction=spaces.Discrete(len(HEADINGS)),
            image=spaces.Box(0, 255, (VIEW_SIZE, VIEW_SIZE, IMAGE_CHANNELS), np.uint8),
            mission=spaces.Box(0, 255, (MISSION_SIZE,), np.uint8),
        )
        self.action_space: spaces.Discrete[np.int64] = spaces.Discrete(MOVE_COUNT)

    def admit(self, arrays: GridArrays) -> None:
        """Accept any scenario, since the view's size does not depend on the grid's."""

    def step(self, arrays: GridArrays, status: Array, actions: Array) -> None:
        """Play one action in each grid, and write the outcomes to `status`."""
        rules.step(arrays, status, actions)

    @staticmethod
    def observe(arrays: GridArrays) -> tuple[dict[str, Array], Array]:
        """Return new arrays of observations, and of action masks."""
        batch = len(arrays.agent)
        images = np.zeros((batch, VIEW_SIZE, VIEW_SIZE, IMAGE_CHANNELS), np.uint8)
        headings = np.empty(batch, np.int64)
        missions = np.zeros((batch, MISSION_SIZE), np.uint8)
        masks = np.empty((batch, MOVE_COUNT), np.int8)
        _observe(arrays, images, headings, missions, masks)
        return {"direction": headings, "image": images, "mission": missions}, masks

    def observe_into(self, arrays: GridArrays, observations: Mapping[str, Array], masks: Array) -> None:
        """Fill arrays of zeros with what `observe` returns. Threads may do so at once, for different rows."""
        _observe(arrays, observations["image"], observations["direction"], observations["mission"], masks)


@hot_kernel
def _observe(grids: GridArrays, images: Array, headings: Array, missions: Array, masks: Array) -> None:
    """Fill in each grid's observation and mask. `images` and `missions` must start as zeros."""
    for slot in range(len(images)):
        grid = grid_in_slot(grids, slot)
        agent = grid.agent
        _fill_image(grid, images[slot])
        headings[slot] = agent.heading
        for clause in range(grid.settings.clause_count):
            for column in range(CLAUSE_SIZE):
                missions[slot, CLAUSE_SIZE * clause + column] = grid.settings.mission[clause, column]
        front = code_at(grid, agent.x + DX[agent.heading], agent.y + DY[agent.heading])
        for move in range(MOVE_COUNT):
            masks[slot, move] = rules.refusal_of(grid, move, front) == Refusal.NONE


@inlined
def _fill_image(grid: GridArrays, image: Array) -> None:
    agent = grid.agent
    corner, per_row, per_column = view_in_cells(grid)
    for ahead in range(VIEW_SIZE):
        visible = agent.sight[ahead]
        if not visible:
            continue  # Zeros already mean "unknown".
        for column in range(VIEW_SIZE):
            code = grid.cells.flat[corner + ahead * per_row + column * per_column]
            _write_cell(image, ahead, column, code, has_bit(visible, column))
    # The agent's own cell shows what it holds.
    held_code = EMPTY if agent.held == NOTHING else grid.things[agent.held].code
    _write_cell(image, 0, AGENT_COLUMN, held_code, True)


@inlined
def _write_cell(image: Array, ahead: int, column: int, code: int, is_visible: bool) -> None:
    """Write a cell of the view into an image, which MiniGrid indexes by column and then row, far to near."""
    # A lookup, since the processor could not predict an `if`.
    encoding = _ENCODING_BY_VISIBILITY[np.uint8(is_visible), np.uint8(code)]
    first = (column * VIEW_SIZE + VIEW_SIZE - 1 - ahead) * IMAGE_CHANNELS
    kind, colour, state = encoding[0], encoding[1], encoding[2]
    image.flat[first], image.flat[first + 1], image.flat[first + 2] = kind, colour, state
