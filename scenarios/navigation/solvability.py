"""Completes a generated grid with a witness and a step limit, or rejects it if no win is found."""

from typing import Any

from ...core.jit import Array
from ...envs.navigation.cells import DOOR_STATES, WALL
from ...envs.navigation.masks import of_type
from ...envs.navigation.moves import COMMANDS
from ...envs.navigation.packing import pack
from ...envs.navigation.scenario import NavigationScenario
from .witness import find_witness

MAX_STEPS_PER_CELL = 12
"""No step limit is higher than this for each cell of the grid. Few come near it."""
_SPARE_STEPS = 30
_STEPS_PER_WITNESS_MOVE = 2
_CELLS_SEEN_PER_STEP = 3
_STEPS_PER_NARROW_CELL = 2
_STEPS_PER_DOOR = 4


def step_limit(cells: Array, witness_moves: int) -> int:
    """Return enough steps to see a whole grid, and to do its mission twice over.

    Open ground is seen from afar, but a corridor or a corner must be walked into and out of again.
    """
    is_ground = (cells != WALL).astype(int)
    open_sides = is_ground[:-2, 1:-1] + is_ground[2:, 1:-1] + is_ground[1:-1, :-2] + is_ground[1:-1, 2:]
    narrow_cells = is_ground[1:-1, 1:-1][open_sides <= 2].sum()
    doors = of_type(cells, *DOOR_STATES).sum()
    exploring = (
        is_ground.sum() // _CELLS_SEEN_PER_STEP
        + _STEPS_PER_NARROW_CELL * narrow_cells
        + _STEPS_PER_DOOR * doors
    )
    steps = _SPARE_STEPS + _STEPS_PER_WITNESS_MOVE * witness_moves + int(exploring)
    return min(steps, MAX_STEPS_PER_CELL * cells.size)


def solvable_scenario(fields: dict[str, Any]) -> NavigationScenario | None:
    """Return the scenario of these fields with its `witness` and `max_steps`, or None if no win is found.

    The fields are validated only after the search, so every cell that they name must be on the grid.
    """
    unchecked = NavigationScenario.model_construct(**fields)
    moves = find_witness(unchecked, pack(unchecked))
    if not moves:
        return None
    max_steps = step_limit(unchecked.cells(), len(moves))
    witness = [COMMANDS[move] for move in moves]
    return NavigationScenario.model_validate(fields | {"max_steps": max_steps, "witness": witness})
