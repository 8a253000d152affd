"""A* search with reopening, which finds a cheapest plan. Its heuristic is LM-cut or the blind one."""

from ..core.jit import Array, Records, inlined, kernel
from . import heap
from .limits import Limits
from .lm_cut import lm_cut
from .relaxation import INFINITY, Relaxation
from .search import Search, SearchStatus, has_room
from .search_space import NO_PARENT, SearchSpace, candidate_state, register_candidate
from .states import all_hold
from .successor_generator import find_applicable
from .transitions import TaskArrays, apply_axioms, apply_effects

_TIE_BITS = 10
"""How many low bits of an open list's key hold h, to break ties in f."""
_MAX_TIE_BREAKER = 2**_TIE_BITS - 1

# Estimates of what each step takes. See `Limits.work`.
_TREE_NODES_PER_UNIT_OF_WORK = 8
_WORK_PER_SUCCESSOR = 120
_LM_CUT_SETUP_PASSES = 2
"""LM-cut passes over the relaxed task about once for each cut, and this many times before the first."""
_MAX_OVERTIME = 20_000_000
"""How far past the end of its slice of work the expansion of one state may go."""


class AStarSearch(Search):
    """A* with the LM-cut heuristic or, if `blind`, with the blind heuristic.

    The blind heuristic is 0 in a goal state, and the cheapest action's cost in any other.
    """

    def __init__(
        self, task: TaskArrays, relaxed: Relaxation, initial_state: Array, limits: Limits, *, blind: bool
    ) -> None:
        super().__init__(task, relaxed, initial_state, limits, open_lists=1)
        self.blind = blind
        self.min_action_cost = int(task.costs.min()) if len(task.costs) else 0

    def grow(self) -> None:
        """Double the search space if it is full, and otherwise double the open list."""
        if self.state_count + len(self.applicable) + 1 < len(self.space.states):
            self.open_lists = self.doubled(self.open_lists, axis=1)
        else:
            self.grow_space()

    def resume(self, until_work: int) -> SearchStatus:
        return _search(
            self.task,
            self.relaxed,
            self.space,
            self.open_lists[0],
            self.blind,
            self.min_action_cost,
            self.applicable,
            until_work,
        )


@kernel
def _search(
    task: TaskArrays,
    relaxed: Relaxation,
    space: SearchSpace,
    open_list: Array,
    blind: bool,
    min_action_cost: int,
    applicable: Array,
    until_work: int,
) -> SearchStatus:
    """Expand states, lowest f first, until the search ends, needs room, or has done `until_work` in all."""
    progress = space.progress[0]
    if progress.states == 0:
        _open_initial_state(task, space, open_list)
    while progress.work < until_work:
        if heap.size(open_list) == 0:
            return SearchStatus.UNSOLVABLE
        if not has_room(space, open_list, len(applicable)):
            return SearchStatus.NEEDS_ROOM
        key, parent = heap.pop(open_list)
        if key != _key(space.nodes[parent]):  # The entry is stale: a cheaper way here was found since.
            continue
        state = space.states[parent]
        if all_hold(state, task.goal):
            progress.goal_state = parent
            return SearchStatus.SOLVED

        progress.expanded += 1
        progress.work += len(task.successor_tree) // _TREE_NODES_PER_UNIT_OF_WORK
        applicable_count = find_applicable(task.successor_tree, state, applicable)
        for action in applicable[:applicable_count]:
            apply_effects(task, state, action, candidate_state(space))
            number, is_new = register_candidate(space, task.basic_words)
            progress.work += _WORK_PER_SUCCESSOR
            node = space.nodes[number]
            if is_new:
                successor = space.states[number]
                apply_axioms(task, successor)
                progress.work += len(task.axiom_bodies.items)
                if blind:
                    node.h = 0 if all_hold(successor, task.goal) else min_action_cost
                else:
                    node.h, cut_count = lm_cut(relaxed, successor, task.costs)
                    progress.work += (cut_count + _LM_CUT_SETUP_PASSES) * len(relaxed.preconditions.items)

            g = space.nodes[parent].g + task.costs[action]
            if (is_new or g < node.g) and node.h != INFINITY:
                node.parent = parent
                node.action = action
                node.g = g
                heap.push(open_list, _key(node), number)

            if is_new and not blind and progress.work > until_work + _MAX_OVERTIME:
                # Return so that Python can check the limits. The parent goes back on the open list, and
                # its other successors are made when it is expanded again.
                heap.push(open_list, key, parent)
                break
    return SearchStatus.IN_PROGRESS


@inlined
def _open_initial_state(task: TaskArrays, space: SearchSpace, open_list: Array) -> None:
    """Put the initial state on the open list. Its h is left at 0, since it is expanded first in any case."""
    number, _ = register_candidate(space, task.basic_words)
    space.nodes[number].parent = NO_PARENT
    heap.push(open_list, _key(space.nodes[number]), number)


@inlined
def _key(node: Records) -> int:
    """One integer that orders by f = g + h, and then by h."""
    f = node.g + node.h
    key: int = (f << _TIE_BITS) | min(node.h, _MAX_TIE_BREAKER)
    return key
