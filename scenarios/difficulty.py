"""The dial `difficulty`, which every built-in generator has, and what its levels mean in every world."""

from random import Random
from typing import Annotated, Any

from pydantic import BeforeValidator

from ..envs.infeasible import NOTICE

DIFFICULTIES = (1, 2, 3, 4, 5)
DEFAULT_DIFFICULTY = 2
FIRST_WITH_IMPOSSIBLE_TASKS = 3
_IMPOSSIBLE_SHARE = 0.1


def _read_difficulty(value: Any) -> int:
    """Accept a level as a number, or as typed on the command line."""
    for level in DIFFICULTIES:
        if str(value).strip() == str(level):
            return level
    raise ValueError(
        f"expected a whole number from {DIFFICULTIES[0]} to {DIFFICULTIES[-1]}, not {value!r:.60}"
    )


Difficulty = Annotated[int, BeforeValidator(_read_difficulty)]
"""The type of the parameter `difficulty`."""


def draw_impossible(rng: Random, difficulty: int) -> bool:
    """Decide whether a task is to be impossible. From level 3, one in ten is.

    Draw this once a scenario, before any step that may be retried, so that retries do not change the share.
    """
    return difficulty >= FIRST_WITH_IMPOSSIBLE_TASKS and rng.random() < _IMPOSSIBLE_SHARE


def with_notice(instruction: str, difficulty: int) -> str:
    """Add to an instruction how to report an impossible task, at each level that has such tasks."""
    if difficulty < FIRST_WITH_IMPOSSIBLE_TASKS:
        return instruction
    return f"{instruction} {NOTICE}"
