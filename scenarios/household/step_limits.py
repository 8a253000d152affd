"""Works out a step limit from the work that is needed: a search of the home, and then the chores."""

from collections.abc import Sequence

from ...core.jit import inlined_or_python
from ...envs.household.scenario import Door, Receptacle

ALFWORLD_STEP_LIMIT = 50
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
    return limit_for(searches * steps_to_search(len(receptacles), lids, len(doors)), witness_length)


def highest_step_limit(rooms: int, receptacles_a_room: int, witness_length: int, searches: int) -> int:
    """Return a bound on `step_limit` for homes and witnesses of at most these sizes."""
    receptacles = rooms * receptacles_a_room
    return limit_for(searches * steps_to_search(receptacles, receptacles, rooms), witness_length)


@inlined_or_python
def steps_to_search(receptacles: int, lids: int, doors: int) -> int:
    """Return the steps to look into every receptacle of a home that has so many of each thing."""
    return receptacles + lids + _STEPS_A_DOOR * doors


@inlined_or_python
def limit_for(search_steps: int, witness_length: int) -> int:
    """Return the limit that allows for a search, and for the witness twice over."""
    steps = search_steps + _SLACK_ON_THE_WITNESS * witness_length + _SPARE_STEPS
    return (steps + _ROUNDING - 1) // _ROUNDING * _ROUNDING
