"""The household's expert: a plan from any state, with nothing hidden."""

from ...envs.household.arrays import Homes
from ...envs.household.scenario import HouseholdScenario
from ...envs.household.symbols import command_for, true_problem
from ...envs.household.wording import load_wording
from ...envs.household.world import HOUSEHOLD
from ...planners.planner import plan_repeatably
from ...planners.validate import read_step
from ..agent import Advice

_WORK = 3e9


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
    result = plan_repeatably(HOUSEHOLD.domain, problem, False, _WORK)
    return Advice.of(result, lambda action: command_for(read_step(action), load_wording(scenario.wording)))
