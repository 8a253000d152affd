"""How near the goal is, as a kernel. It is met exactly when the progress is 1."""

import numpy as np

from ...core.jit import inlined
from .arrays import Homes, Where, at_hand


@inlined
def _ready(home: Homes, item: int, part: int) -> bool:
    """Whether an item has the kind and states that a condition asks for."""
    states = home.goal[part].states
    return bool(home.items[item].wanted >> part & 1 and home.states[item] & states == states)


@inlined
def _gathered(home: Homes, place: int, part: int) -> int:
    """How many ready items a place holds, if it is one that the condition asks for."""
    if place < 0 or not home.places[place].wanted >> part & 1:
        return 0
    if home.goal[part].where == Where.IN_PLACE_NEARBY and not at_hand(home, place):
        return 0
    count = 0
    for index in range(home.about.placements):
        count += home.placements[index].place == place and _ready(home, home.placements[index].item, part)
    return count


@inlined
def _milestones(home: Homes, part: int) -> tuple[int, int]:
    """How many of a condition's milestones are met, and how many it has.

    Each item asked for has one for each state, one for being picked up if it must go somewhere, and a last
    one for being as asked.
    """
    condition = home.goal[part]
    done = carried = 0
    for item in range(home.about.items):
        if not home.items[np.uint32(item)].wanted >> part & 1:
            continue
        carried |= item == home.agent.held
        if not _ready(home, item, part):
            continue
        if condition.where == Where.ANYWHERE:
            done += 1
        elif condition.where == Where.IN_HAND:
            done += item == home.agent.held
        else:
            for index in range(home.items[item].first, home.items[item].end):
                done = max(done, _gathered(home, home.placements[index].place, part))
    met, total = min(done, condition.count), condition.count
    if condition.where == Where.IN_PLACE:
        met, total = met + min(done + carried, condition.count), total + condition.count
    states = condition.states
    while states:
        state, having = states & -states, 0
        for item in range(home.about.items):
            having += home.items[item].wanted >> part & 1 and home.states[item] & state != 0
        met, total, states = met + min(having, condition.count), total + condition.count, states - state
    return met, total


@inlined
def progress(home: Homes) -> float:
    met = total = 0
    for part in range(home.about.conditions):
        more_met, more = _milestones(home, part)
        met, total = met + more_met, total + more
    return met / total
