"""Novelty (Lipovetzky and Geffner), of width 1: whether a state has a fact that no earlier one had."""

from ..core.jit import Array, inlined


@inlined
def record_novelty(state: Array, seen_facts: Array) -> bool:
    """Add a state's facts to the packed state `seen_facts`, and return whether any of them was new there."""
    is_novel = False
    for word in range(len(state)):
        new_facts = state[word] & ~seen_facts[word]
        if new_facts != 0:
            is_novel = True
        seen_facts[word] |= state[word]
    return is_novel
