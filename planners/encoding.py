"""Lays a ground task out as the arrays that kernels read."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import chain

import numpy as np

from ..core.errors import InputError
from ..core.jit import Array
from .ground_task import (
    TRUE_FACT,
    UNNAMED,
    GroundAction,
    GroundTask,
    negative_literal,
    positive_literal,
)
from .limits import Limits
from .ragged import offsets, ragged
from .relevance import relevant_facts_and_actions
from .states import BITS_PER_WORD, pack_state, words_for
from .successor_generator import build_successor_tree
from .task import Fact
from .transitions import TaskArrays, add_derived_facts

MAX_COST = 2**31
"""The most that one action may cost, in the largest unit of which every cost is a whole multiple."""


class EncodedTask:
    """A ground task with its facts and actions numbered anew, to suit packed states and the successor tree.

    With `only_relevant`, the facts and actions that cannot bear on the goal are left out.

    Attributes:
        arrays: The task as kernels read it.
        words: The length of a packed state.
        fact_numbers: The new number of each named fact.
        new_literals: The new number of each literal, by its number in the ground task.
        action_names: Each action's name and arguments, by its new number.
        cost_unit: What a cost of 1 in `arrays` stands for.
        preconditions: Each action's literals. This and the next four hold the task as lists, for `relax`.
        effects: Each action's pairs of a condition and the literals that it brings about.
        axioms: Pairs of a derived fact and the literals that it follows from.
        derived_facts: The derived facts' numbers.
        goal: The goal's literals, less the conjuncts that can never hold.
    """

    def __init__(self, task: GroundTask, limits: Limits, *, only_relevant: bool) -> None:
        goal = _goal_literals(task)
        if only_relevant:
            facts, actions = relevant_facts_and_actions(task, goal, limits)
        else:
            facts, actions = set(range(len(task.facts))), task.actions

        # Derived facts start in a new 64-bit word, so that states can be compared by the earlier words alone.
        basic = sorted(facts - task.derived)
        derived = sorted(facts & task.derived)
        basic_words = words_for(len(basic))
        self.words = basic_words + words_for(len(derived))
        new_facts = {old: new for new, old in enumerate(basic)}
        new_facts.update({old: new for new, old in enumerate(derived, basic_words * BITS_PER_WORD)})
        self.fact_numbers: dict[Fact, int] = {}
        self.new_literals: dict[int, int] = {}
        for old, new in new_facts.items():
            self.new_literals[positive_literal(old)] = positive_literal(new)
            self.new_literals[negative_literal(old)] = negative_literal(new)
            if task.facts[old] != UNNAMED:
                self.fact_numbers[task.facts[old]] = new

        actions, self.preconditions = self._sort_by_precondition(actions, limits)
        self.action_names = [action.name for action in actions]
        self.cost_unit, costs = _whole_costs(actions)
        self.effects = [self._renumber_effects(action) for action in limits.watch(actions)]
        axioms = [axiom for axiom in task.axioms if axiom.head in facts]
        self.axioms = [(new_facts[axiom.head], self._renumber(axiom.body)) for axiom in axioms]
        self.derived_facts = [new_facts[fact] for fact in derived]
        self.goal = self._renumber(goal)

        all_effects = list(chain.from_iterable(self.effects))
        stratum_sizes = Counter(axiom.stratum for axiom in axioms).values()
        self.arrays = TaskArrays(
            successor_tree=build_successor_tree(limits.watch(self.preconditions)),
            preconditions=ragged(self.preconditions),
            first_effect=offsets(map(len, self.effects)),
            effect_conditions=ragged([condition for condition, _ in all_effects]),
            effect_literals=ragged([literals for _, literals in all_effects]),
            costs=np.array(costs, np.int64),
            first_axiom=offsets(stratum_sizes),
            axiom_heads=np.array([head for head, _ in self.axioms], np.int32),
            axiom_bodies=ragged([body for _, body in self.axioms]),
            goal=np.array(self.goal, np.int32),
            basic_words=basic_words,
        )

    def state(self, facts: Iterable[Fact]) -> Array:
        """Return the packed state with these basic facts, and all that is derived from them.

        Facts that have no number, being static or irrelevant, are ignored.
        """
        numbers = [self.fact_numbers[fact] for fact in facts if fact in self.fact_numbers]
        state = pack_state([TRUE_FACT, *numbers], self.words)
        add_derived_facts(self.arrays, state)
        return state

    def _renumber(self, literals: Iterable[int]) -> list[int]:
        """The new numbers of these literals, less the irrelevant ones."""
        new_literals = self.new_literals
        return [new_literals[literal] for literal in literals if literal in new_literals]

    def _renumber_effects(self, action: GroundAction) -> list[tuple[list[int], list[int]]]:
        """The action's effects with their literals renumbered, less the effects that set nothing relevant."""
        effects = []
        for condition, literals in action.effects:
            relevant_literals = self._renumber(literals)
            if relevant_literals:
                effects.append((self._renumber(condition), relevant_literals))
        return effects

    def _sort_by_precondition(
        self, actions: list[GroundAction], limits: Limits
    ) -> tuple[list[GroundAction], list[list[int]]]:
        """The actions in the order that the successor tree needs, and their renumbered preconditions.

        In each precondition the commonest literals come first, so that many actions share a path in the tree.
        """
        uses = Counter(chain.from_iterable(action.precondition for action in actions))
        commonest_first = [self.new_literals[literal] for literal, _ in uses.most_common()]
        ranks = {literal: rank for rank, literal in enumerate(commonest_first)}
        preconditions = [
            sorted(self._renumber(action.precondition), key=ranks.__getitem__)
            for action in limits.watch(actions)
        ]
        order = sorted(range(len(actions)), key=preconditions.__getitem__)
        return [actions[number] for number in order], [preconditions[number] for number in order]


def _goal_literals(task: GroundTask) -> list[int]:
    """The literals of the goal's conjuncts that can hold, each once."""
    possible = [literals for literals in task.goal.values() if literals is not None]
    return list(dict.fromkeys(chain.from_iterable(possible)))


def _whole_costs(actions: Sequence[GroundAction]) -> tuple[Fraction, list[int]]:
    """The largest unit of which every cost is a whole multiple, and each action's cost in that unit.

    For example, costs of 0.5 and 1.5 give the unit 1/2 and the costs 1 and 3.
    """
    distinct_costs = {action.cost for action in actions}
    denominator = math.lcm(*(cost.denominator for cost in distinct_costs))
    numerator = math.gcd(*(int(cost * denominator) for cost in distinct_costs))
    unit = Fraction(max(numerator, 1), denominator)  # The numerator is 0 if every action is free.
    in_units = {cost: int(cost / unit) for cost in distinct_costs}
    if max(in_units.values(), default=0) > MAX_COST:
        raise InputError(f"an action costs more than the limit of {MAX_COST:,} times {float(unit):g}")
    return unit, [in_units[action.cost] for action in actions]
