"""Takes a parsed task through grounding, encoding and search, and says what came of it."""

from collections.abc import Collection
from dataclasses import KW_ONLY, dataclass, field
from typing import Literal

from ..core.jit import Array
from .astar_search import AStarSearch
from .encoding import EncodedTask
from .ff import ff
from .greedy_search import GreedySearch
from .grounding import ground
from .limits import Limits
from .relaxation import INFINITY, relax
from .search import Search, run_in_turns
from .task import Fact, Task, cost_as_number, format_fact


@dataclass(frozen=True)
class PlanResult:
    """A plan, or the reason why there is none.

    Attributes:
        status: "solved"; "unsolvable", which is proven; or "timeout", which means that time or memory ran
            out and says nothing about whether a plan exists.
        actions: The plan's actions, such as `["(pick a)"]`. Empty unless it is solved.
        cost: The plan's cost, or `None` if there is no plan. Without a `:metric`, every action costs 1.
        reason: Why there is no plan, or "" if there is one.
        warnings: The slips in the PDDL that the parser tolerated, each with its file, line and column.
    """

    status: Literal["solved", "unsolvable", "timeout"]
    _: KW_ONLY
    actions: list[str] = field(default_factory=list)
    cost: float | None = None
    reason: str = ""
    warnings: list[str] = field(default_factory=list)


class Solver:
    """A task that is ready to search, cut down to what is reachable from one state and bears on the goal.

    The constructor and `solve` raise `LimitReached` if a limit runs out.
    """

    def __init__(self, task: Task, facts: Collection[Fact], limits: Limits) -> None:
        with limits.in_force():
            ground_task = ground(task, facts, limits, only_relevant=True)
            self.encoded = EncodedTask(ground_task, limits, only_relevant=True)
            self.relaxed = relax(self.encoded, limits)
        self._goal = ground_task.goal
        self._fluent_predicates = ground_task.fluent_predicates
        self._reachable_facts = set(ground_task.facts)
        self._static_facts = self._static_among(facts)

    def covers(self, facts: Collection[Fact]) -> bool:
        """Return whether this solver can also plan from another state, without grounding the task again.

        An agent replans often. The grounding still serves if the new state has the same static facts, and
        each of its other facts was found reachable.
        """
        if self._static_among(facts) != self._static_facts:
            return False
        return self._reachable_facts.issuperset(set(facts) - self._static_facts)

    def solve(self, facts: Collection[Fact], optimal: bool, limits: Limits) -> PlanResult:
        """Search from a state that this solver `covers`: for a cheapest plan if `optimal`, else for any."""
        encoded = self.encoded
        initial_state = encoded.state(facts)
        unreachable = self._unreachable_goals(initial_state)
        if unreachable:
            return PlanResult("unsolvable", reason=f"no sequence of actions reaches {', '.join(unreachable)}")
        plan = run_in_turns(self._searches(initial_state, optimal, limits), limits)
        if plan is None:
            return PlanResult("unsolvable", reason="no state that can be reached meets the whole goal")
        actions = [format_fact(encoded.action_names[action]) for action in plan]
        cost = sum(encoded.arrays.costs[plan].tolist()) * encoded.cost_unit
        return PlanResult("solved", actions=actions, cost=cost_as_number(cost))

    def _static_among(self, facts: Collection[Fact]) -> set[Fact]:
        return {fact for fact in facts if fact[0] not in self._fluent_predicates}

    def _unreachable_goals(self, state: Array) -> list[str]:
        """The goal's conjuncts, as PDDL, that stay false even if no action deletes anything."""
        # `ff` writes each literal's relaxed cost into `self.relaxed`. It stops early if it reaches the goal,
        # so those costs are complete only at a dead end.
        is_dead_end = ff(self.relaxed, state) == INFINITY
        unreachable = []
        for conjunct, literals in self._goal.items():
            # The literals are None where grounding found that the conjunct can never hold.
            if literals is None or (is_dead_end and not all(map(self._was_reached, literals))):
                unreachable.append(conjunct)
        return unreachable

    def _was_reached(self, ground_literal: int) -> bool:
        """Whether the last call of `ff` reached a literal. Encoding gave the literals new numbers."""
        literal = self.encoded.new_literals[ground_literal]
        return bool(self.relaxed.literal_cost[literal] != INFINITY)

    def _searches(self, initial_state: Array, optimal: bool, limits: Limits) -> list[Search]:
        task = self.encoded.arrays
        if not optimal:
            return [GreedySearch(task, self.relaxed, initial_state, limits)]
        # Where LM-cut's estimates are weak, blind search is many times faster. So the two take turns.
        return [
            AStarSearch(task, self.relaxed, initial_state, limits, blind=False),
            AStarSearch(task, self.relaxed, initial_state, limits, blind=True),
        ]
