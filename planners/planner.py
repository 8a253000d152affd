"""The planner's public interface, which takes PDDL and returns a plan or the reason why there is none."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache

import numpy as np

from ..core.errors import PathLike, printable
from .limits import LimitReached, Limits
from .parser import read_facts, read_task
from .search_space import rehash
from .solver import PlanResult, Solver


class Planner:
    """One task, parsed and grounded once, to plan for from any number of states.

    Args:
        domain: A path or PDDL text.
        problem: A path or PDDL text.

    Raises:
        InputError: If either cannot be read. The message gives the file, line and column.
    """

    def __init__(self, domain: PathLike, problem: PathLike) -> None:
        self._task = read_task(domain, problem)
        self._solver: Solver | None = None

    def plan(
        self,
        state: Iterable[str] | None = None,
        *,
        optimal: bool = False,
        time_limit: float | None = 30,
        memory_limit: float = 4096,
    ) -> PlanResult:
        """Plan from the problem's initial state, or from another.

        The task is grounded again only if a static fact has changed, or if the state has a fact that the last
        grounding found unreachable.

        Args:
            state: All the facts that hold, static ones included, such as `["(on a b)"]`. By default, those
                of the problem's `:init`.
            optimal: Whether to find a cheapest plan, rather than any plan quickly.
            time_limit: Seconds for grounding and search, or `None` for no limit.
            memory_limit: Megabytes for grounding and search.

        Returns:
            The plan, or the reason why there is none. A limit that runs out gives the status "timeout".

        Raises:
            InputError: If the state cannot be read, a limit is not above 0, or the task is too large to
                ground.
        """
        return self._plan(state, optimal, Limits(time_limit, memory_limit))

    def _plan(self, state: Iterable[str] | None, optimal: bool, limits: Limits) -> PlanResult:
        task = self._task
        facts = task.init if state is None else read_facts(state, task)
        try:
            if self._solver is None or not self._solver.covers(facts):
                self._solver = Solver(task, facts, limits)
            with limits.paused():
                _load_kernels(bool(optimal))
            result = self._solver.solve(facts, optimal, limits)
        except LimitReached as limit:
            result = PlanResult("timeout", reason=str(limit))
        return replace(result, reason=printable(result.reason), warnings=list(task.warnings))


def plan(
    domain: PathLike,
    problem: PathLike,
    *,
    optimal: bool = False,
    time_limit: float | None = 30,
    memory_limit: float = 4096,
) -> PlanResult:
    """Solve a classical PDDL task.

    Args:
        domain: A path or PDDL text.
        problem: A path or PDDL text.
        optimal: Whether to find a cheapest plan, rather than any plan quickly.
        time_limit: Seconds, or `None` for no limit. Compiling the kernels on first use does not count.
        memory_limit: Megabytes for grounding and search.

    Returns:
        The plan, or the reason why there is none. A limit that runs out gives the status "timeout".

    Raises:
        InputError: If the PDDL cannot be read, a limit is not above 0, or the task is too large to ground.
    """
    limits = Limits(time_limit, memory_limit)  # Made first, so that its clock counts parsing too.
    try:
        with limits.in_force():
            planner = Planner(domain, problem)
    except LimitReached as limit:
        return PlanResult("timeout", reason=str(limit))
    return planner._plan(None, optimal, limits)


def plan_repeatably(
    domain: str, problem: str, work: float, *, optimal: bool = False, state: Iterable[str] | None = None
) -> PlanResult:
    """Plan as `Planner.plan` does, but within a limit on work (see `Limits.work`) in place of time.

    It is for agents, whose episodes must not depend on the clock.
    """
    return Planner(domain, problem)._plan(state, optimal, Limits(work=work))


@cache
def _load_kernels(optimal: bool) -> None:
    """Solve a one-step task, so that compiling the kernels can be kept off the clock."""
    domain = "(define (domain d) (:predicates (p)) (:action a :effect (p)))"
    task = read_task(domain, "(define (problem p) (:goal (p)))")
    limits = Limits()
    Solver(task, task.init, limits).solve(task.init, optimal, limits)
    # So small a search never grows its hash table, so `rehash` is compiled by a call of its own.
    rehash(np.zeros(1, np.uint64), np.zeros(1, np.uint64))
