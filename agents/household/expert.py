"""The household's expert: a shortest plan from any state, with nothing hidden."""

from heapq import heappop, heappush
from math import inf

from ...envs.episode import pack
from ...envs.household.arrays import Homes, Move
from ...envs.household.pddl import command_for, domain_text, true_problem
from ...envs.household.scenario import HouseholdScenario
from ...envs.household.text import TextView
from ...envs.household.treatments import SLICED
from ...envs.household.wording import load_wording
from ...envs.household.world import HOUSEHOLD
from ...envs.infeasible import report_command
from ...planners.plan_parser import read_step
from ...planners.planner import plan_repeatably
from ...scenarios.household.composed.witness import winning_commands
from ..agent import Advice
from ..solving import advice_from
from .abstraction import Abstraction, SearchState
from .heuristic import Heuristic

_MAX_PDDL_WORK = 3e9
_SEARCHES = (1, 12_000), (3, 20_000)
"""The searches to try in turn: the heuristic's weight, and the most states. A weight of 1 is optimal."""


def advise(scenario: HouseholdScenario, homes: Homes) -> Advice:
    """Return the commands that win from the state of a batch of one, or say that there are none."""
    if scenario.request:
        return _advise_on_request(scenario, homes)
    if scenario.reach_through and any(SLICED in condition.states for condition in scenario.goal):
        # The abstraction knows only what an item is in, and ALFWorld slices by where it lies.
        return _advise_by_pddl(scenario, homes)
    abstraction = Abstraction(homes, scenario.treatment_table)
    heuristic = Heuristic(abstraction)
    view = pack(scenario).text
    assert isinstance(view, TextView)
    for weight, max_states in _SEARCHES:
        moves, exhausted = _weighted_a_star(abstraction, heuristic, weight, max_states)
        if moves is not None:
            return Advice("exact" if weight == 1 else "bound", tuple(view.spell(*move) for move in moves))
        if exhausted:
            return Advice("dead")
    return Advice("unknown")


def _advise_on_request(scenario: HouseholdScenario, homes: Homes) -> Advice:
    """Advice on a composed task. The plan makes the nearest delivery first, so there may be a shorter one."""
    if HOUSEHOLD.harm(scenario, homes):
        return Advice("dead")
    if scenario.infeasible:
        return Advice("exact", (report_command(scenario.infeasible),))
    commands = winning_commands(scenario, homes)
    if commands is None:
        return Advice("unknown")
    return Advice("bound" if len(commands) > 1 else "exact", tuple(commands))


def _advise_by_pddl(scenario: HouseholdScenario, homes: Homes) -> Advice:
    domain = domain_text(scenario.treatment_table)
    result = plan_repeatably(domain, true_problem(scenario, homes), _MAX_PDDL_WORK)
    wording = load_wording(scenario.wording)
    return advice_from(result, lambda step: command_for(read_step(step), wording, scenario.treatments))


def _weighted_a_star(
    abstraction: Abstraction, heuristic: Heuristic, weight: int, max_states: int
) -> tuple[list[Move] | None, bool]:
    """Return a plan or None, and whether the search has proved that there is no plan.

    It proves that by running out of states to expand before it reaches `max_states`.
    """
    start = abstraction.start
    plans: dict[SearchState, list[Move]] = {start: []}
    estimate = heuristic(start)
    if estimate == inf:
        return None, True
    frontier = [(estimate, estimate, 0, start)]
    while frontier and len(plans) < max_states:
        _, estimate, steps, state = heappop(frontier)
        plan = plans[state]
        if steps > len(plan):  # A shorter way to it was found since.
            continue
        if estimate == 0 and all(abstraction.is_met(subgoal, state) for subgoal in abstraction.subgoals):
            return plan, False
        for moves, successor in abstraction.successors(state):
            new_steps = steps + len(moves)
            if successor in plans and len(plans[successor]) <= new_steps:
                continue
            plans[successor] = plan + moves
            estimate = heuristic(successor)
            if estimate < inf:
                heappush(frontier, (new_steps + weight * estimate, estimate, new_steps, successor))
    return None, not frontier
