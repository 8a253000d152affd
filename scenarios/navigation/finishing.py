"""Turns a grid's fields into a scenario with a witness and a step limit, and says which split can have it."""

from typing import Any

from ...envs.navigation.missions import Stages
from ...envs.navigation.packing import pack
from ...envs.navigation.scenario import NavigationScenario
from ...envs.navigation.text import COMMANDS
from ..splits import is_validation
from .witness import witness


def is_for_validation(layout_id: str, mission: Stages, grid: tuple[str, ...] = ()) -> bool:
    """Without a mission, the goal is where the goal square is."""
    goal = [f"{clause.verb} {clause.what} {clause.beside}" for stage in mission for clause in stage]
    return is_validation(layout_id, goal or [str("".join(grid).lower().find("g"))])


def step_limit(ground: int, sought: int, locks: int, *, is_winding: bool) -> int:
    """For a grid with so many cells to walk on, things that the mission names, and locked doors."""
    crossings = 1 + max(1, sought) + locks
    return 40 + ground * crossings * (3 if is_winding else 2) // 2


def finished(fields: dict[str, Any]) -> NavigationScenario | None:
    """None if no way to win was found. Every cell named must be on the grid: only the result is checked."""
    draft = NavigationScenario.model_construct(**fields)
    if not (moves := witness(draft, pack(draft))):
        return None
    # Enough to see the whole grid and then do the mission. It says nothing of where things are.
    ground = sum(len(row) - row.count("#") for row in draft.grid) - bool(draft.jammed)
    sought = sum(1 + bool(clause.beside) for stage in draft.stages for clause in stage)
    locks = sum(one.state == "locked" for one in draft.things)
    limit = step_limit(ground, sought, locks, is_winding=draft.tags["domain"] not in ("rooms", "flat"))
    if len(moves) > limit:
        return None
    return NavigationScenario.model_validate(
        fields | {"max_steps": limit, "witness": [COMMANDS[move] for move in moves]}
    )
