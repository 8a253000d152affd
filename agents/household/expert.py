"""The household's expert: a shortest plan from any state, with nothing hidden."""

from heapq import heappop, heappush
from math import inf

from ...envs.episode import pack
from ...envs.household.arrays import Homes
from ...envs.household.scenario import HouseholdScenario
from ...envs.household.symbols import command_for, true_problem
from ...envs.household.text import TextView
from ...envs.household.wording import load_wording
from ...envs.household.world import HOUSEHOLD
from ...planners.plan_parser import read_step
from ...planners.planner import plan_repeatably
from ..agent import Advice
from ..solving import advice_from
from .errands import Errands, Moment, Move
from .estimate import Estimate

_PDDL_WORK = 3e9
_SEARCHES = (1, 12_000), (3, 20_000)
"""The weight of the estimate, and the most moments to weigh. Only a weight of 1 gives a shortest plan."""


def advise(scenario: HouseholdScenario, homes: Homes) -> Advice:
    if scenario.reach_through and any("sliced" in part.states for part in scenario.goal):
        # Errands know nothing of where an item lies apart from what it is in, and ALFWorld slices by that.
        result = plan_repeatably(HOUSEHOLD.domain, true_problem(scenario, homes), _PDDL_WORK)
        return advice_from(result, lambda step: command_for(read_step(step), load_wording(scenario.wording)))
    errands, narrator = Errands(homes), pack(scenario).text
    assert isinstance(narrator, TextView)
    estimate = Estimate(errands)
    for weight, most in _SEARCHES:
        moves, finished = _search(errands, estimate, weight, most)
        if moves is not None:
            return Advice("exact" if weight == 1 else "bound", tuple(narrator.spell(*move) for move in moves))
        if finished:
            return Advice("dead")
    return Advice("unknown")


def _search(errands: Errands, estimate: Estimate, weight: int, most: int) -> tuple[list[Move] | None, bool]:
    """A*. Gives a plan if it finds one, and whether it came to an end."""
    plans: dict[Moment, list[Move]] = {errands.start: []}
    first = estimate(errands.start)
    waiting = [(first, first, 0, errands.start)] if first < inf else []
    while waiting and len(plans) < most:
        _, left, steps, now = heappop(waiting)
        if steps > len(plan := plans[now]):
            continue
        if not left and all(errands.is_met(need, now) for need in errands.needs):
            return plan, True
        for moves, then in errands.successors(now):
            if then not in plans or steps + len(moves) < len(plans[then]):
                plans[then] = longer = plan + moves
                if (left := estimate(then)) < inf:
                    heappush(waiting, (len(longer) + weight * left, left, len(longer), then))
    return None, not waiting
