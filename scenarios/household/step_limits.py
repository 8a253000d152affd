"""Works out a step limit from the work that is needed: a search of the home, and then the chores."""

import math
from collections.abc import Sequence

from ...envs.household.scenario import Door, Receptacle

_STEPS_A_DOOR = 4
"""To go to a door, open it, and pass through it both ways."""
_SLACK_ON_THE_WITNESS = 2
_SPARE_STEPS = 10
_ROUNDING = 10
"""Limits are rounded up to a multiple of this, so that one says little about where things are."""


def step_limit(
    receptacles: Sequence[Receptacle], doors: Sequence[Door], witness_length: int, searches: int
) -> int:
    """Return the steps to look into every receptacle `searches` times, and do the chores twice over."""
    lids = sum([receptacle.lid == "closed" for receptacle in receptacles])
    return _limit(searches * (len(receptacles) + lids + _STEPS_A_DOOR * len(doors)), witness_length)


def highest_step_limit(rooms: int, receptacles_a_room: int, witness_length: int, searches: int) -> int:
    """Return a bound on `step_limit` for homes and witnesses of at most these sizes."""
    return _limit(searches * rooms * (2 * receptacles_a_room + _STEPS_A_DOOR), witness_length)


def _limit(search_steps: int, witness_length: int) -> int:
    steps = search_steps + _SLACK_ON_THE_WITNESS * witness_length + _SPARE_STEPS
    return _ROUNDING * math.ceil(steps / _ROUNDING)
