"""Counts how many of a goal's conditions a state meets."""

from typing import NamedTuple

from .home import Home


class Count(NamedTuple):
    """How many conditions of one kind are met, and how many there are."""

    met: int
    total: int


class Verdict(NamedTuple):
    """A goal's three kinds of condition, counted."""

    states: Count
    edges: Count
    actions: Count

    @property
    def is_met(self) -> bool:
        """Whether every condition is met."""
        return all(met == total for met, total in self)


def is_won(home: Home) -> bool:
    """Return whether `done` would win in a state."""
    return home.goal.is_set and judge(home).is_met


def judge(home: Home) -> Verdict:
    """Count a state's goal conditions. Every edge goal counts, whereas EAI stops at the first that is met."""
    goal = home.goal
    return Verdict(
        Count(states_met(home), len(goal.states)),
        Count(edges_met(home), len(goal.edges)),
        Count(actions_met(home), len(goal.actions)),
    )


def states_met(home: Home) -> int:
    """Return how many of the goal's states hold."""
    met = 0
    for node, state in home.goal.states:
        met += node in home.states[state]
    return met


def edges_met(home: Home) -> int:
    """Return how many of the goal's edges are there."""
    met = 0
    for source, relation, target in home.goal.edges:
        met += target in home.all_targets(source, relation)
    return met


def actions_met(home: Home) -> int:
    """Return how many of the goal's actions have been taken, in order, up to the first that has not.

    As in EAI, "A|B" is matched with an A if there is one anywhere further on, and only otherwise with a B.
    """
    met = 0
    remaining = home.verbs
    for choice in home.goal.actions:
        taken = [verb for verb in choice.split("|") if verb in remaining]
        if not taken:
            break
        remaining = remaining[remaining.index(taken[0]) + 1 :]
        met += 1
    return met
