"""How the planning agents solve a problem: by a shortest plan if one is soon found, and else by any."""

from ..planners.lifted import Fact
from ..planners.planner import plan_repeatably
from ..planners.validate import read_step


def solve(domain: str, problem: str, optimal_work: float, greedy_work: float) -> list[Fact] | None:
    result = plan_repeatably(domain, problem, True, optimal_work)
    if result.status == "timeout":
        result = plan_repeatably(domain, problem, False, greedy_work)
    return list(map(read_step, result.actions)) if result.status == "solved" else None
