"""Lays a ground task out as the arrays that the search kernels read."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from fractions import Fraction
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np

from ..core.errors import InputError
from ..core.jit import Array
from .grounding import GroundAction, GroundTask, Literals
from .limits import Limits
from .relaxed import Relaxation
from .states import Model, Rows
from .task import Fact

MAX_COST = 2**31
"""Of one action, in multiples of the largest unit that measures every cost."""


class Tables:
    """A ground task less (if `for_goal`) the facts and actions that cannot bear on its goal."""

    def __init__(self, task: GroundTask, limits: Limits, *, for_goal: bool) -> None:
        goal = list(dict.fromkeys(chain.from_iterable(part or () for part in task.goal.values())))
        facts, actions = (
            _relevant(task, goal, limits) if for_goal else (set(range(len(task.facts))), task.actions)
        )
        basic, derived = sorted(facts - task.derived), sorted(facts & task.derived)
        # Derived facts start a word of their own, so that states compare by the words before it.
        words = -(-len(basic) // 64)
        number = {fact: new for new, fact in chain(enumerate(basic), enumerate(derived, 64 * words))}
        self.literal = {2 * fact + sign: 2 * new + sign for fact, new in number.items() for sign in (0, 1)}
        """From the ground task's literals to these tables'."""
        self.facts = {task.facts[fact]: new for fact, new in number.items() if task.facts[fact]}
        self.words = words + -(-len(derived) // 64)

        # Preconditions that share their commonest literals share a path in the successor tree.
        uses = Counter(chain.from_iterable(action.precondition for action in actions))
        rank = {self.literal[old]: place for place, (old, _) in enumerate(uses.most_common())}.__getitem__
        ordered = sorted(
            (sorted(self._new(a.precondition), key=rank), place)
            for place, a in enumerate(limits.watch(actions))
        )
        actions = [actions[place] for _, place in ordered]
        self.actions = [action.name for action in actions]
        self.unit, costs = _whole_costs(actions)
        self._preconditions = [precondition for precondition, _ in ordered]
        self._effects = [
            [(self._new(condition), new) for condition, changed in a.effects if (new := self._new(changed))]
            for a in limits.watch(actions)
        ]
        self._axioms = [
            (a.stratum, number[a.head], self._new(a.body)) for a in task.axioms if a.head in facts
        ]
        self._derived, self._goal = [number[fact] for fact in derived], self._new(goal)

        effects = list(chain.from_iterable(self._effects))
        strata = Counter(stratum for stratum, _, _ in self._axioms)
        self.model = Model(
            tree=_tree(limits.watch(self._preconditions)),
            preconditions=_rows(self._preconditions),
            first_effect=_offsets(map(len, self._effects)),
            conditions=_rows([condition for condition, _ in effects]),
            changes=_rows([changed for _, changed in effects]),
            costs=np.array(costs, np.int64),
            first_axiom=_offsets(strata.values()),
            heads=np.array([head for _, head, _ in self._axioms], np.int32),
            bodies=_rows([body for _, _, body in self._axioms]),
            goal=np.array(self._goal, np.int32),
            basic_words=words,
        )

    def _new(self, literals: Iterable[int]) -> list[int]:
        known = self.literal
        return [known[literal] for literal in literals if literal in known]

    def state(self, facts: Iterable[Fact]) -> Array:
        """The packed state in which these basic facts hold. Derived ones are still to be worked out."""
        bits = np.zeros(64 * self.words, np.bool_)
        bits[[0, *(self.facts[fact] for fact in facts if fact in self.facts)]] = True
        return np.packbits(bits, bitorder="little").view("<u8").astype(np.uint64)

    def relaxation(self, limits: Limits) -> Relaxation:
        """The task without its deletes, with fresh scratch space."""
        free, goal = len(self.actions), 128 * self.words
        rules = [
            _Rule(
                action, list(dict.fromkeys(precondition + condition)) if condition else precondition, changed
            )
            for action, precondition in enumerate(limits.watch(self._preconditions))
            for condition, changed in self._effects[action]
        ]
        rules += [_Rule(free, body, [2 * head]) for _, head, body in self._axioms]
        # Nothing says what it takes to falsify a derived fact. Calling it free never overestimates.
        rules += [_Rule(free, [], [2 * fact + 1 for fact in self._derived]), _Rule(free, self._goal, [goal])]
        read = {goal}.union(*(rule.needs for rule in rules))
        rules = [
            _Rule(rule.action, rule.needs or [0], useful)
            for rule in limits.watch(rules)
            if (useful := [literal for literal in rule.gives if literal in read])
        ]
        needs, gives = _rows([rule.needs for rule in rules]), _rows([rule.gives for rule in rules])
        owner = np.array([rule.action for rule in rules], np.uint32)
        most_updates = goal + 2 + int((np.diff(needs.start) + 2) @ np.diff(gives.start).astype(np.int64))
        return Relaxation(
            needs=needs,
            gives=gives,
            owner=owner,
            first_rule=np.searchsorted(owner, np.arange(free + 1)).astype(np.int32),
            needed_by=_invert(needs, goal + 1),
            given_by=_invert(gives, goal + 1),
            read=np.array(sorted((read | {0}) - {goal}), np.int32),
            action_cost=np.zeros(free + 1, np.int64),
            action_mark=np.zeros(free + 1, np.bool_),
            cost=np.zeros(goal + 1, np.int64),
            achiever=np.zeros(goal + 1, np.int32),
            mark=np.zeros(goal + 1, np.bool_),
            stack=np.zeros(goal + 1, np.uint32),
            waiting=np.zeros(len(rules), np.int32),
            rule_cost=np.zeros(len(rules), np.int64),
            supporter=np.zeros(len(rules), np.int32),
            cut=np.zeros(len(rules), np.uint32),
            heap=np.zeros((most_updates, 2), np.int64),
        )


class _Rule(NamedTuple):
    action: int
    needs: list[int]
    gives: list[int]


def _relevant(task: GroundTask, goal: list[int], limits: Limits) -> tuple[set[int], list[GroundAction]]:
    """Work back from the goal: an action matters if it brings about a literal that something needs."""
    achievers: dict[int, list[int]] = defaultdict(list)
    rests_on: dict[int, list[Literals]] = defaultdict(list)
    for place, action in enumerate(limits.watch(task.actions)):
        for condition, changed in action.effects:
            for literal in changed:
                achievers[literal].append(place)
                if condition:
                    rests_on[literal // 2].append(condition)
    for axiom in task.axioms:
        rests_on[axiom.head].append(axiom.body)

    needed: set[int] = set()
    useful: set[int] = set()
    fresh = {0, *goal}
    while fresh:
        limits.check()
        needed |= fresh
        actions = {place for literal in fresh for place in achievers.get(literal, ())} - useful
        useful |= actions
        read = {other for literal in fresh for body in rests_on.pop(literal // 2, ()) for other in body}
        fresh = (
            read.union((other ^ 1 for other in read), *(task.actions[a].precondition for a in actions))
            - needed
        )
    return {literal // 2 for literal in needed}, [task.actions[place] for place in sorted(useful)]


def _whole_costs(actions: Sequence[GroundAction]) -> tuple[Fraction, list[int]]:
    distinct = {action.cost for action in actions}
    scale = math.lcm(*(cost.denominator for cost in distinct))
    unit = Fraction(math.gcd(*(int(cost * scale) for cost in distinct)) or 1, scale)
    whole = {cost: int(cost / unit) for cost in distinct}
    if max(whole.values(), default=0) > MAX_COST:
        raise InputError(f"an action costs more than the limit of {MAX_COST:,} times {float(unit):g}")
    return unit, [whole[action.cost] for action in actions]


def _tree(preconditions: Iterable[list[int]]) -> Array:
    """The prefix tree of sorted preconditions, in preorder. See `Model.tree`."""
    nodes, path, previous = [[0, 0, 0]], [0], list[int]()
    actions = 0
    for literals in preconditions:
        shared = 0
        while shared < min(len(literals), len(previous)) and literals[shared] == previous[shared]:
            shared += 1
        while len(path) > shared + 1:
            nodes[path.pop()][1] = len(nodes)
        for literal in literals[shared:]:
            path.append(len(nodes))
            nodes.append([literal, 0, actions])
        previous, actions = literals, actions + 1
    for node in path:
        nodes[node][1] = len(nodes)
    return np.array([*nodes, [0, 0, actions]], np.int32)


def _offsets(lengths: Iterable[int]) -> Array:
    return np.array([0, *accumulate(lengths)], np.int32)


def _rows(rows: Collection[list[int]]) -> Rows:
    return Rows(_offsets(map(len, rows)), np.fromiter(chain.from_iterable(rows), np.uint32))


def _invert(rows: Rows, count: int) -> Rows:
    owners = np.repeat(np.arange(len(rows.start) - 1, dtype=np.uint32), np.diff(rows.start))
    order = np.argsort(rows.items, kind="stable")
    return Rows(np.searchsorted(rows.items[order], np.arange(count + 1)).astype(np.int32), owners[order])
