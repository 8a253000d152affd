"""The two ways in which agents call the PDDL planner: for a plan to follow, and for an expert's advice."""

from collections.abc import Callable

from ..planners.plan_parser import read_step
from ..planners.planner import plan_repeatably
from ..planners.solver import PlanResult
from ..planners.task import Fact
from .agent import Advice


def solve(domain: str, problem: str, optimal_work: float, greedy_work: float) -> list[Fact] | None:
    """Return a shortest plan if one is found within `optimal_work`, or else any found within `greedy_work`.

    Each action is a tuple of its name and arguments. `None` means that no plan was found.
    """
    result = plan_repeatably(domain, problem, optimal_work, optimal=True)
    if result.status == "timeout":
        result = plan_repeatably(domain, problem, greedy_work)
    if result.status != "solved":
        return None
    return [read_step(action) for action in result.actions]


def advice_from(result: PlanResult, to_command: Callable[[str], str] = str) -> Advice:
    """Turn a planner's result into advice. The plan is not assumed to be a shortest one.

    `to_command` turns an action such as "(pick a)" into the world's own command.
    """
    if result.status == "unsolvable":
        return Advice("dead")
    if result.status == "timeout":
        return Advice("unknown")
    commands = tuple(map(to_command, result.actions))
    if len(commands) <= 1:  # No plan can be shorter.
        return Advice("exact", commands)
    return Advice("bound", commands)
