"""Completes a generated grid with a witness and a step limit, or rejects it if no win is found in time."""

from typing import Any

from ...envs.navigation.missions import descriptions_of
from ...envs.navigation.moves import COMMANDS
from ...envs.navigation.packing import pack
from ...envs.navigation.scenario import NavigationScenario
from .layouts import DOMAINS_WITH_ROOMS
from .witness import find_witness

_SPARE_STEPS = 40


def step_limit(ground_cells: int, things_named: int, locks: int, *, is_winding: bool) -> int:
    """Return enough steps to see a whole grid and then do its mission.

    The limit allows one crossing of the grid to explore it, and one for each lock and each thing that the
    mission names. A winding grid, such as a maze, gets half as much again. The limit does not depend on where
    things are, so it gives nothing away.
    """
    crossings = 1 + max(1, things_named) + locks
    steps = ground_cells * crossings
    if is_winding:
        steps += steps // 2
    return _SPARE_STEPS + steps


def solvable_scenario(fields: dict[str, Any]) -> NavigationScenario | None:
    """Return the scenario of these fields with its `witness` and `max_steps`, or None if no win is found.

    The fields are validated only after the search, so every cell that they name must be on the grid.
    """
    unchecked = NavigationScenario.model_construct(**fields)
    moves = find_witness(unchecked, pack(unchecked))
    if not moves:
        return None
    ground_cells = sum(len(row) - row.count("#") for row in unchecked.grid)
    if unchecked.jammed:
        ground_cells -= 1
    things_named = len(descriptions_of(unchecked.stages))
    locks = sum(thing.state == "locked" for thing in unchecked.things)
    is_winding = unchecked.tags["domain"] not in DOMAINS_WITH_ROOMS
    max_steps = step_limit(ground_cells, things_named, locks, is_winding=is_winding)
    if len(moves) > max_steps:
        return None
    witness = [COMMANDS[move] for move in moves]
    return NavigationScenario.model_validate(fields | {"max_steps": max_steps, "witness": witness})
