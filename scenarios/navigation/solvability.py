"""Completes a mutated grid with a witness and a step limit, or rejects it if no win is found."""

from typing import Any

from ...envs.navigation.moves import COMMANDS
from ...envs.navigation.packing import pack
from ...envs.navigation.scenario import NavigationScenario
from .step_limits import exploring_steps, step_limit
from .witness import find_witness


def solvable_scenario(fields: dict[str, Any]) -> NavigationScenario | None:
    """Return the scenario of these fields with its `witness` and `max_steps`, or None if no win is found.

    The fields are validated only after the search, so every cell that they name must be on the grid.
    """
    unchecked = NavigationScenario.model_construct(**fields)
    moves = find_witness(unchecked, pack(unchecked))
    if not moves:
        return None
    cell_count = len(unchecked.grid) * len(unchecked.grid[0])
    max_steps = step_limit(exploring_steps(unchecked.cells()), len(moves), cell_count)
    witness = [COMMANDS[move] for move in moves]
    return NavigationScenario.model_validate(fields | {"max_steps": max_steps, "witness": witness})
