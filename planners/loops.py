"""The searches' inner loops. Each returns after a share of work, so that Python can mind the limits."""

from enum import IntEnum

import numpy as np

from ..core.jit import Array, inlined, kernel
from .heap import pop, push, size
from .relaxed import DEAD_END, Relaxation, ff, lm_cut
from .states import Model, all_hold, applicable, apply, derive, holds
from .store import Store, intern

BY_FF, BY_FF_PREFERRED, BY_NOVELTY, BY_NOVELTY_PREFERRED = range(4)
_BOOST = 1000
_TIE_BITS = 10
_OVERTIME = 20_000_000


class Pause(IntEnum):
    SOLVED = 0
    EXHAUSTED = 1
    NO_ROOM = 2
    SHARE_DONE = 3


@inlined
def _has_room(store: Store, heap: Array, more: int) -> bool:
    return bool(store.tally[0].states + more + 1 < len(store.states) and size(heap) + more + 1 < len(heap))


@inlined
def _novelty(model: Model, state: Array, seen: Array) -> tuple[int, bool]:
    """How many goals are left, and whether some fact is new among the states with that many left."""
    left = 0
    for literal in model.goal:
        left += not holds(state, literal)
    novel = False
    for word in range(len(state)):
        novel |= state[word] & ~seen[left, word] != 0
        seen[left, word] |= state[word]
    return left, novel


@kernel
def greedy(
    model: Model,
    relaxed: Relaxation,
    store: Store,
    heaps: Array,
    turns: Array,
    seen: Array,
    found: Array,
    until: int,
) -> Pause:
    """Lazy best-first search. Queues take turns: by FF and by novelty, each with a twin for FF's actions."""
    tally = store.tally[0]
    if tally.states == 0:
        tally.best_h = tally.best_left = DEAD_END
    while tally.work < until:
        queue = -1
        for other in range(len(heaps)):
            if not _has_room(store, heaps[other], len(found)):
                return Pause.NO_ROOM
            if size(heaps[other]) and (queue < 0 or turns[other] < turns[queue]):
                queue = other
        parent, action = -1, -1
        if tally.states:
            if queue < 0:
                return Pause.EXHAUSTED
            turns[queue] += 1
            _, edge = pop(heaps[queue])
            parent, action = edge >> 32, edge & 0xFFFFFFFF
            apply(model, store.states[parent], action, store.states[tally.states])
        number, new = intern(store, model.basic_words)
        tally.work += 20
        if not new:
            continue
        state = store.states[number]
        store.nodes[number].parent, store.nodes[number].action = parent, action
        derive(model, state)
        if all_hold(state, model.goal):
            tally.goal = number
            return Pause.SOLVED
        tally.work += len(relaxed.needs.items) + len(relaxed.cost)
        h = ff(relaxed, state)
        if h == DEAD_END:
            continue
        left, novel = _novelty(model, state, seen)
        if h < tally.best_h or left < tally.best_left:
            tally.best_h, tally.best_left = min(h, tally.best_h), min(left, tally.best_left)
            turns[BY_FF_PREFERRED] -= _BOOST
            turns[BY_NOVELTY_PREFERRED] -= _BOOST
        tally.expanded += 1
        by_ff = (h << 32) | number
        by_novelty = ((not novel) << 60) | (min(left, 16383) << 46) | (min(h, 16383) << 32) | number
        for action in found[: applicable(model.tree, state, found)]:
            edge = (number << 32) | action
            push(heaps[BY_FF], by_ff, edge)
            push(heaps[BY_NOVELTY], by_novelty, edge)
            if relaxed.action_mark[action]:
                push(heaps[BY_FF_PREFERRED], by_ff, edge)
                push(heaps[BY_NOVELTY_PREFERRED], by_novelty, edge)
    return Pause.SHARE_DONE


@inlined
def _priority(node: np.record) -> int:
    """By f, then by h."""
    key: int = ((node.g + node.h) << _TIE_BITS) | min(node.h, (1 << _TIE_BITS) - 1)
    return key


@kernel
def a_star(
    model: Model, relaxed: Relaxation, store: Store, heap: Array, blind: int, found: Array, until: int
) -> Pause:
    """A* with reopening. The heuristic is LM-cut if `blind` is negative, or else `blind` outside the goal."""
    tally = store.tally[0]
    if tally.states == 0:
        intern(store, model.basic_words)
        derive(model, store.states[0])
        store.nodes[0].parent = -1
        push(heap, 0, 0)
    while tally.work < until:
        if not size(heap):
            return Pause.EXHAUSTED
        if not _has_room(store, heap, len(found)):
            return Pause.NO_ROOM
        key, parent = pop(heap)
        if key != _priority(store.nodes[parent]):
            continue
        state = store.states[parent]
        if all_hold(state, model.goal):
            tally.goal = parent
            return Pause.SOLVED
        tally.expanded += 1
        tally.work += len(model.tree) >> 3
        for action in found[: applicable(model.tree, state, found)]:
            apply(model, state, action, store.states[tally.states])
            number, new = intern(store, model.basic_words)
            node, g = store.nodes[number], store.nodes[parent].g + model.costs[action]
            tally.work += 120
            if new:
                derive(model, store.states[number])
                tally.work += len(model.bodies.items)
                if blind >= 0:
                    node.h = 0 if all_hold(store.states[number], model.goal) else blind
                else:
                    node.h, cuts = lm_cut(relaxed, store.states[number], model.costs)
                    tally.work += (cuts + 2) * len(relaxed.needs.items)
            if (new or g < node.g) and node.h != DEAD_END:
                node.parent, node.action, node.g = parent, action, g
                push(heap, _priority(node), number)
            if new and blind < 0 and tally.work > until + _OVERTIME:  # The other successors can wait.
                push(heap, key, parent)
                break
    return Pause.SHARE_DONE
