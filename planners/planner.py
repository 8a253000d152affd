"""The planner as its users meet it: PDDL in, a plan or the reason for none out."""

from collections.abc import Collection, Iterable
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cache
from typing import Literal

import numpy as np

from ..core.errors import PathLike, printable
from ..core.jit import Array
from .grounding import ground
from .limits import Exhausted, Limits
from .parser import read_facts, read_task
from .relaxed import DEAD_END, ff
from .search import AStar, Greedy, Search, race
from .states import complete
from .store import rehash
from .tables import Tables
from .task import Fact, Task, format_fact, plain


@dataclass(frozen=True)
class PlanResult:
    status: Literal["solved", "unsolvable", "timeout"]
    """A timeout means that time or memory ran out, and says nothing about whether a plan exists."""
    _: KW_ONLY
    actions: list[str] = field(default_factory=list)
    cost: float | None = None
    reason: str = ""
    """Why there is no plan."""
    warnings: list[str] = field(default_factory=list)


class Planner:
    """One task, read and grounded once, to plan for from any number of states."""

    def __init__(self, domain: PathLike, problem: PathLike) -> None:
        self._task = read_task(domain, problem)
        self._grounding: Grounding | None = None

    def plan(
        self,
        state: Iterable[str] | None = None,
        *,
        optimal: bool = False,
        time_limit: float | None = 30,
        memory_limit: float = 4096,
    ) -> PlanResult:
        """Plan from the problem's initial state, or from the one in which exactly these facts hold."""
        return self._plan(state, optimal, Limits(time_limit, memory_limit))

    def _plan(self, state: Iterable[str] | None, optimal: bool, limits: Limits) -> PlanResult:
        task = self._task
        facts = task.init if state is None else read_facts(state, task)
        try:
            if self._grounding is None or not self._grounding.covers(facts):
                self._grounding = Grounding(task, facts, limits)
            with limits.paused():
                _load_kernels(bool(optimal))
            result = self._grounding.solve(facts, optimal, limits)
        except Exhausted as limit:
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
    """Solve a task. The domain and problem are each a path or PDDL text; limits are in seconds and MB."""
    limits = Limits(time_limit, memory_limit)
    return Planner(domain, problem)._plan(None, optimal, limits)


def plan_repeatably(
    domain: str, problem: str, work: float, *, optimal: bool = False, state: Iterable[str] | None = None
) -> PlanResult:
    """For agents, whose episodes must not depend on the clock."""
    return Planner(domain, problem)._plan(state, optimal, Limits(work=work))


@cache
def _load_kernels(optimal: bool) -> None:
    """Solve a one-step task, so that compiling can be kept off the clock."""
    domain = "(define (domain d) (:predicates (p)) (:action a :effect (p)))"
    grounding = Grounding(read_task(domain, "(define (problem p) (:goal (p)))"), (), limits := Limits())
    grounding.solve((), optimal, limits)
    rehash(np.zeros(1, np.uint64), np.zeros(1, np.uint64))


class Grounding:
    """What is reachable from one state and bears on the goal."""

    def __init__(self, task: Task, facts: Collection[Fact], limits: Limits) -> None:
        grounded = ground(task, facts, limits, for_goal=True)
        self.tables = Tables(grounded, limits, for_goal=True)
        self.relaxed = self.tables.relaxation(limits)
        self._goal = grounded.goal
        self._changing, self._reachable = grounded.changing, set(grounded.facts)
        self._static = {fact for fact in facts if fact[0] not in self._changing}

    def covers(self, facts: Collection[Fact]) -> bool:
        """Whether all that can be reached from this other state was grounded too."""
        static = {fact for fact in facts if fact[0] not in self._changing}
        return static == self._static and self._reachable.issuperset(set(facts) - static)

    def solve(self, facts: Collection[Fact], optimal: bool, limits: Limits) -> PlanResult:
        tables = self.tables
        complete(tables.model, start := tables.state(facts))
        if hopeless := self._unreachable_goals(start):
            return PlanResult("unsolvable", reason=f"no sequence of actions reaches {', '.join(hopeless)}")
        if (steps := race(self._searches(start, optimal, limits), limits)) is None:
            return PlanResult("unsolvable", reason="no state that can be reached meets the whole goal")
        cost = sum(tables.model.costs[steps].tolist()) * tables.unit
        return PlanResult(
            "solved", actions=[format_fact(tables.actions[step]) for step in steps], cost=plain(cost)
        )

    def _unreachable_goals(self, start: Array) -> list[str]:
        """The parts of the goal that stay false even if no action deletes anything."""
        dead_end = ff(self.relaxed, start) == DEAD_END
        costs = self.relaxed.cost
        return [
            text
            for text, literals in self._goal.items()
            if literals is None
            or (dead_end and any(costs[self.tables.literal[one]] == DEAD_END for one in literals))
        ]

    def _searches(self, start: Array, optimal: bool, limits: Limits) -> list[Search]:
        if optimal:  # Where LM-cut knows little, blind search is many times faster.
            return [
                AStar(self.tables.model, self.relaxed, start, limits, blind=blind) for blind in (False, True)
            ]
        return [Greedy(self.tables.model, self.relaxed, start, limits)]
