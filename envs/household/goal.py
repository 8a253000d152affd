"""Measures progress towards the goal, as a kernel. The goal is met exactly when the progress is 1."""

import numpy as np

from ...core.jit import inlined
from .arrays import Homes, Where, has_bit, is_at_hand


@inlined
def progress(home: Homes) -> float:
    """Return the share of the goal's milestones that are met."""
    met = 0
    total = 0
    for condition in range(home.about.conditions):
        met_here, total_here = _milestones(home, condition)
        met += met_here
        total += total_here
    return met / total


@inlined
def _milestones(home: Homes, condition: int) -> tuple[int, int]:
    """Return how many of a condition's milestones are met, and how many milestones it has.

    Each item that the condition asks for has a milestone for each wanted state, one for being picked up if it
    must go somewhere, and one for meeting the whole condition. So "put a hot egg on a desk" has three: an egg
    is hot, an egg has been picked up, and a hot egg is on a desk.
    """
    amount = home.goal[condition].amount
    done, carried = _count_done_and_carried(home, condition)
    met = min(done, amount)
    total = amount
    if home.goal[condition].where == Where.IN_PLACE:
        met += min(done + carried, amount)
        total += amount
    states = home.goal[condition].states
    while states:
        state = _lowest_bit(states)
        met += min(_count_with_state(home, condition, state), amount)
        total += amount
        states -= state
    return met, total


@inlined
def _count_done_and_carried(home: Homes, condition: int) -> tuple[int, int]:
    """How many items are as a condition asks, and how many of its kind are in the agent's hand.

    If the condition names a place, the first count is the most ready items that any one such place holds.
    """
    where = home.goal[condition].where
    done = 0
    carried = 0
    for item in range(home.about.items):
        # An unsigned index spares numba's check for a negative one, in the loop that runs most.
        if not has_bit(home.items[np.uint32(item)].wanted, condition):
            continue
        if item == home.agent.held:
            carried = 1
        if not _is_ready(home, item, condition):
            continue
        if where == Where.ANYWHERE:
            done += 1
        elif where == Where.IN_HAND:
            if item == home.agent.held:
                done += 1
        else:
            for index in range(home.items[item].first, home.items[item].end):
                done = max(done, _count_ready_in(home, home.placements[index].place, condition))
    return done, carried


@inlined
def _is_ready(home: Homes, item: int, condition: int) -> bool:
    """Whether an item has the kind and states that a condition asks for."""
    states = home.goal[condition].states
    return bool(has_bit(home.items[item].wanted, condition) and (home.states[item] & states) == states)


@inlined
def _count_ready_in(home: Homes, place: int, condition: int) -> int:
    """How many items in a place are `_is_ready`, or 0 if the condition does not ask for that place."""
    if place < 0 or not has_bit(home.places[place].wanted, condition):
        return 0
    if home.goal[condition].where == Where.IN_PLACE_NEARBY and not is_at_hand(home, place):
        return 0
    count = 0
    for index in range(home.about.placements):
        placement = home.placements[index]
        if placement.place == place and _is_ready(home, placement.item, condition):
            count += 1
    return count


@inlined
def _count_with_state(home: Homes, condition: int, state: int) -> int:
    """How many items of a condition's kind have a state."""
    count = 0
    for item in range(home.about.items):
        if has_bit(home.items[item].wanted, condition) and home.states[item] & state:
            count += 1
    return count


@inlined
def _lowest_bit(bits: int) -> int:
    return bits & -bits
