"""The household's expert: a plan from any state, with nothing hidden."""

from ...envs.household.rules import Homes
from ...envs.household.scenario import HouseholdScenario
from ...envs.household.symbols import true_problem
from ...envs.household.world import HOUSEHOLD
from ...planners.planner import plan
from ..agent import Advice

_MEGABYTES = 256
"""The search is bounded by memory, not by time, so that the advice is the same on every machine."""


def advise(scenario: HouseholdScenario, homes: Homes) -> Advice:
    # Other items can be left out: they are in nobody's way.
    kinds, slices = (
        {part.kind for part in scenario.goal},
        any("sliced" in part.states for part in scenario.goal),
    )
    items = [
        number
        for number, item in enumerate(scenario.items)
        if item.kind in kinds or (slices and "sharp" in item.traits) or number == homes.agent["held"][0]
    ]
    problem = true_problem(scenario, homes, items)
    result = plan(HOUSEHOLD.domain, problem, time_limit=None, memory_limit=_MEGABYTES)
    if result.status != "solved":
        return Advice("dead" if result.status == "unsolvable" else "unknown")
    commands = tuple(HOUSEHOLD.command(scenario, action) for action in result.actions)
    return Advice("exact" if len(commands) < 2 else "bound", commands)
