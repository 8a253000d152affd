"""Kernels over packed states, a bit a fact: which actions apply, and what follows from one."""

from typing import NamedTuple

import numpy as np

from ..core.jit import Array, helper, inlined, kernel, slicer

_ONE = np.uint64(1)
_LITERAL, _SKIP, _FIRST_ACTION = range(3)


class Rows(NamedTuple):
    """Lists of different lengths, end to end. The items are unsigned, which makes them faster indices."""

    start: Array
    items: Array


class Model(NamedTuple):
    tree: Array
    """A row a node: the literal to test, the node to skip to if it is false, and the node's first action."""
    preconditions: Rows
    first_effect: Array
    conditions: Rows
    changes: Rows
    costs: Array
    first_axiom: Array
    """Where each stratum starts."""
    heads: Array
    bodies: Rows
    goal: Array
    basic_words: int


@slicer
def row(rows: Rows, index: int) -> Array:
    # Unsigned bounds spare the checks for negative ones.
    return rows.items[np.uint32(rows.start[index]) : np.uint32(rows.start[index + 1])]


@inlined
def holds(state: Array, literal: int) -> bool:
    bit = (state[np.uint32(literal >> 7)] >> np.uint64((literal >> 1) & 63)) & _ONE
    return bool(bit != np.uint64(literal & 1))


@inlined
def all_hold(state: Array, literals: Array) -> bool:
    for literal in literals:  # noqa: SIM110 (numba has no generator expressions)
        if not holds(state, literal):
            return False
    return True


@inlined
def make_true(state: Array, literal: int) -> None:
    bit = _ONE << np.uint64((literal >> 1) & 63)
    if literal & 1:
        state[np.uint32(literal >> 7)] &= ~bit
    else:
        state[np.uint32(literal >> 7)] |= bit


@inlined
def copy(source: Array, target: Array) -> None:
    for word in range(len(source)):
        target[word] = source[word]


@kernel
def applicable(tree: Array, state: Array, found: Array) -> int:
    """Write the actions that apply into `found`, and return their number."""
    count, node = 0, 0
    while node < len(tree) - 1:
        if holds(state, tree[node, _LITERAL]):
            for action in range(tree[node, _FIRST_ACTION], tree[node + 1, _FIRST_ACTION]):
                found[count] = action
                count += 1
            node += 1
        else:
            node = tree[node, _SKIP]
    return count


@inlined
def apply(model: Model, state: Array, action: int, result: Array) -> None:
    """Set the basic facts after an action. Conditions read the state before it, and adds beat deletes."""
    copy(state, result)
    for negated in (1, 0):
        for effect in range(model.first_effect[action], model.first_effect[action + 1]):
            if all_hold(state, row(model.conditions, effect)):
                for literal in row(model.changes, effect):
                    if literal & 1 == negated:
                        make_true(result, literal)


@helper
def _saturate(first_axiom: Array, heads: Array, bodies: Rows, state: Array) -> None:
    for stratum in range(len(first_axiom) - 1):
        settled = False
        while not settled:
            settled = True
            for axiom in range(first_axiom[stratum], first_axiom[stratum + 1]):
                if not holds(state, 2 * heads[axiom]) and all_hold(state, row(bodies, axiom)):
                    make_true(state, 2 * heads[axiom])
                    settled = False


@inlined
def derive(model: Model, state: Array) -> None:
    """Work out the derived facts from the basic ones."""
    if len(state) > model.basic_words:
        for word in range(model.basic_words, len(state)):
            state[word] = 0
        _saturate(model.first_axiom, model.heads, model.bodies, state)


@helper
def advance(model: Model, state: Array, action: int, scratch: Array) -> None:
    """Take an action in place."""
    apply(model, state, action, scratch)
    derive(model, scratch)
    copy(scratch, state)


@kernel
def complete(model: Model, state: Array) -> None:
    derive(model, state)


@kernel
def drop_detours(model: Model, plan: Array, keep: Array, states: Array) -> None:
    """Unmark each action that the plan can do without, along with those that then no longer apply.

    `states` has three rows, the first being the initial state.
    """
    before, trial, scratch = states[0], states[1], states[2]
    for first in range(len(plan)):
        if not keep[first]:
            continue
        for commit in (False, True):
            copy(before, trial)
            for step in range(first + 1, len(plan)):
                if keep[step] and all_hold(trial, row(model.preconditions, plan[step])):
                    advance(model, trial, plan[step], scratch)
                elif commit:
                    keep[step] = False
            if not all_hold(trial, model.goal):
                advance(model, before, plan[first], scratch)
                break
            keep[first] = False
