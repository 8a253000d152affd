"""The successor generator: finds the actions that apply in a state without testing each one.

The generator is the prefix tree of the actions' preconditions, stored as an int32 array of shape
(nodes + 1, 3) with the nodes in preorder. Each node tests one literal, and a false literal rules out the
node's whole subtree. The actions are numbered in the same order as the nodes. So the actions whose
preconditions end at a node are a range, from that node's first action up to the next node's. The last row is
there only to end the last range.
"""

from collections.abc import Iterable

import numpy as np

from ..core.jit import Array, kernel
from .ground_task import TRUE_LITERAL
from .states import holds

# A node's columns: the literal to test, the first node after its subtree, and its first action.
_LITERAL, _SUBTREE_END, _FIRST_ACTION = range(3)
_NOT_YET_KNOWN = 0


def build_successor_tree(preconditions: Iterable[list[int]]) -> Array:
    """Return the tree for these actions' preconditions, which must come in sorted order."""
    nodes = [[TRUE_LITERAL, _NOT_YET_KNOWN, 0]]  # The root, which has the actions with no precondition.
    path = [0]  # The nodes from the root to where the previous precondition ended.
    previous: list[int] = []
    action = 0
    for precondition in preconditions:
        shared = _shared_prefix_length(precondition, previous)
        while len(path) > 1 + shared:
            closed = path.pop()
            nodes[closed][_SUBTREE_END] = len(nodes)
        for literal in precondition[shared:]:
            path.append(len(nodes))
            nodes.append([literal, _NOT_YET_KNOWN, action])
        previous = precondition
        action += 1
    for node in path:
        nodes[node][_SUBTREE_END] = len(nodes)
    nodes.append([TRUE_LITERAL, _NOT_YET_KNOWN, action])
    return np.array(nodes, np.int32)


def _shared_prefix_length(first: list[int], second: list[int]) -> int:
    shorter = min(len(first), len(second))
    length = 0
    while length < shorter and first[length] == second[length]:
        length += 1
    return length


@kernel
def find_applicable(tree: Array, state: Array, applicable: Array) -> int:
    """Fill the start of `applicable`, int32 (actions,), with the actions that apply. Return their number."""
    count = 0
    node = 0
    while node < len(tree) - 1:
        if holds(state, tree[node, _LITERAL]):
            for action in range(tree[node, _FIRST_ACTION], tree[node + 1, _FIRST_ACTION]):
                applicable[count] = action
                count += 1
            node += 1
        else:
            node = tree[node, _SUBTREE_END]
    return count
