"""The delete relaxation of a task, which FF and LM-cut explore.

In the relaxation a literal that is reached stays reached. A negative literal is reached like any other, by
an effect that deletes its fact. Each effect of an action, and each axiom, becomes a relaxed operator.
"""

from typing import Any, NamedTuple

import numpy as np

from ..core.jit import Array, inlined, inlined_or_python
from .encoding import EncodedTask
from .ground_task import TRUE_LITERAL, negative_literal, positive_literal
from .limits import Limits
from .ragged import Ragged, ragged, transposed
from .states import BITS_PER_WORD

INFINITY = 2**60
"""The cost of a literal that is not reached, and so a heuristic's value at a dead end."""
NO_OPERATOR = -1
MAX_ADDITIVE_COST = 4095
"""Sums of costs can grow exponentially with the depth. FF treats all from this one up as equal."""
_COUNT_BITS = 24


class Relaxation(NamedTuple):
    """Operators that reach their effects once their preconditions are reached, with room to explore them.

    The relaxation has one literal and one action more than the task, each numbered last. The extra *goal
    literal* is reached once the whole goal is. The extra *free action* costs nothing, and owns the operators
    that come from no action, such as those of the axioms and the goal.
    """

    preconditions: Ragged
    """For each operator, the literals that it needs. There is at least one."""
    effects: Ragged
    """For each operator, the literals that it reaches."""
    action_of: Array
    """uint32 (operators,). The action that each operator belongs to."""
    first_operator: Array
    """int32 (actions + 1,). The first operator of each action. An action's operators are consecutive."""
    precondition_of: Ragged
    """For each literal, the operators that need it."""
    effect_of: Ragged
    """For each literal, the operators that reach it."""
    needed_literals: Array
    """int32. The task's literals that some operator needs."""
    first_tallies: Array
    """int64 (operators,). What `tallies` holds before any literal is reached."""

    # The rest is scratch space, which each call of a heuristic overwrites.
    action_cost: Array
    """int64 (actions + 1,). What LM-cut has left of each action's cost."""
    action_marked: Array
    """bool (actions + 1,). Whether an action is in FF's relaxed plan, or in LM-cut's current cut."""
    literal_cost: Array
    """int64 (literals + 1,). The cost of reaching each literal, or `INFINITY`."""
    achiever: Array
    """int32 (literals + 1,). The cheapest operator for each literal, or `NO_OPERATOR` if the state has it."""
    literal_marked: Array
    """bool (literals + 1,). Whether FF has taken a literal as a subgoal, or it is in LM-cut's goal zone."""
    marked_literals: Array
    """uint32 (literals + 1,). FF's stack of subgoals, or LM-cut's list of the goal zone."""
    unsatisfied: Array
    """int32 (operators,). For LM-cut, how many of each operator's preconditions are not reached yet."""
    precondition_cost: Array
    """int64 (operators,). For LM-cut, the maximum of the preconditions' costs."""
    supporter: Array
    """int32 (operators,). For LM-cut, each operator's costliest precondition."""
    cut: Array
    """uint32 (operators,). Its first entries are the actions of LM-cut's current cut."""
    queue: Array
    """int64 (capacity + 1, 2). The literals by their cost: LM-cut's heap, or the entries of FF's buckets."""
    plan: Array
    """int32 (actions + 1,). Its first entries are the actions of FF's relaxed plan."""
    buckets: Array
    """int32 (`MAX_ADDITIVE_COST` + 1,). For FF, the last entry of `queue` at each cost, or 0 for none."""
    tallies: Array
    """int64 (operators,). For FF, each operator's cost so far and unreached preconditions. See `tally`."""


class _Operator(NamedTuple):
    action: int
    preconditions: list[int]
    effects: list[int]


def relax(task: EncodedTask, limits: Limits) -> Relaxation:
    """Return the task's delete relaxation, with fresh scratch space."""
    task_actions = len(task.action_names)
    task_literals = 2 * BITS_PER_WORD * task.words  # Two for each bit of a state.
    goal = task_literals
    action_count = task_actions + 1
    literal_count = task_literals + 1

    operators = _operators(task, limits, free_action=task_actions, goal=goal)
    needed = {TRUE_LITERAL}.union(*(operator.preconditions for operator in operators))
    operators = _useful_operators(operators, needed | {goal}, limits)
    preconditions = ragged([operator.preconditions for operator in operators])
    effects = ragged([operator.effects for operator in operators])
    action_of = np.array([operator.action for operator in operators], np.uint32)
    own_costs = (action_of != task_actions).astype(np.int64)

    # The state's literals are queued once each. An operator queues its effects when it is reached or its
    # action is cut, and again whenever one of its preconditions gets cheaper.
    max_times_queued = np.diff(preconditions.start) + 2
    queue_capacity = literal_count + int(max_times_queued @ np.diff(effects.start).astype(np.int64))
    return Relaxation(
        preconditions=preconditions,
        effects=effects,
        action_of=action_of,
        first_operator=np.searchsorted(action_of, np.arange(action_count)).astype(np.int32),
        precondition_of=transposed(preconditions, literal_count),
        effect_of=transposed(effects, literal_count),
        needed_literals=np.array(sorted(needed), np.int32),
        first_tallies=tally(own_costs, np.diff(preconditions.start)),
        action_cost=np.zeros(action_count, np.int64),
        action_marked=np.zeros(action_count, np.bool_),
        literal_cost=np.zeros(literal_count, np.int64),
        achiever=np.zeros(literal_count, np.int32),
        literal_marked=np.zeros(literal_count, np.bool_),
        marked_literals=np.zeros(literal_count, np.uint32),
        unsatisfied=np.zeros(len(operators), np.int32),
        precondition_cost=np.zeros(len(operators), np.int64),
        supporter=np.zeros(len(operators), np.int32),
        cut=np.zeros(len(operators), np.uint32),
        queue=np.zeros((queue_capacity + 1, 2), np.int64),
        plan=np.zeros(action_count, np.int32),
        buckets=np.zeros(MAX_ADDITIVE_COST + 1, np.int32),
        tallies=np.zeros(len(operators), np.int64),
    )


def _operators(task: EncodedTask, limits: Limits, *, free_action: int, goal: int) -> list[_Operator]:
    """An operator for each effect and each axiom, and one for the goal, in the order of their actions."""
    operators = []
    for action, precondition in enumerate(limits.watch(task.preconditions)):
        for condition, literals in task.effects[action]:
            preconditions = list(dict.fromkeys(precondition + condition)) if condition else precondition
            operators.append(_Operator(action, preconditions, literals))
    for head, body in task.axioms:
        operators.append(_Operator(free_action, body, [positive_literal(head)]))
    # No axiom says what makes a derived fact false, so that is taken to be free, which never overestimates.
    operators.append(_Operator(free_action, [], [negative_literal(fact) for fact in task.derived_facts]))
    operators.append(_Operator(free_action, task.goal, [goal]))
    return operators


def _useful_operators(operators: list[_Operator], needed: set[int], limits: Limits) -> list[_Operator]:
    """The operators that reach a needed literal, each with its unneeded effects removed."""
    useful = []
    for action, preconditions, effects in limits.watch(operators):
        needed_effects = [literal for literal in effects if literal in needed]
        if needed_effects:
            # An operator is found through its preconditions, so one that has none needs a stand-in.
            useful.append(_Operator(action, preconditions or [TRUE_LITERAL], needed_effects))
    return useful


@inlined
def goal_literal(relaxed: Relaxation) -> int:
    """Return the literal that stands for the whole goal."""
    return len(relaxed.literal_cost) - 1


@inlined
def free_action(relaxed: Relaxation) -> int:
    """Return the action that owns the axioms' operators and the goal's."""
    return len(relaxed.action_marked) - 1


@inlined_or_python
def tally(cost: Any, unreached: Any) -> Any:
    """Pack a cost and a count of preconditions into one number, so that one addition updates both."""
    return (cost << _COUNT_BITS) + unreached


@inlined
def untally(packed: int) -> tuple[int, int]:
    """Return the cost and the count that `tally` packed."""
    return packed >> _COUNT_BITS, packed & ((1 << _COUNT_BITS) - 1)
