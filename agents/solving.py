"""How the planning agents and the experts use the planner."""

from collections.abc import Callable

from ..planners.plan_parser import read_step
from ..planners.planner import PlanResult, plan_repeatably
from ..planners.task import Fact
from .agent import Advice


def solve(domain: str, problem: str, optimal_work: float, greedy_work: float) -> list[Fact] | None:
    """A shortest plan if one is soon found, and else any."""
    result = plan_repeatably(domain, problem, optimal_work, optimal=True)
    if result.status == "timeout":
        result = plan_repeatably(domain, problem, greedy_work)
    return list(map(read_step, result.actions)) if result.status == "solved" else None


def advice_from(result: PlanResult, spell: Callable[[str], str] = str) -> Advice:
    """From a search that was not optimal, and a way to say its actions as commands."""
    if result.status != "solved":
        return Advice("dead" if result.status == "unsolvable" else "unknown")
    return Advice("exact" if len(result.actions) < 2 else "bound", tuple(map(spell, result.actions)))
