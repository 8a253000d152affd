"""The navigation world's expert: a plan from any state, with the whole map in view."""

import numpy as np

from ...envs.navigation.packing import chart_of
from ...envs.navigation.rules import Grids, Move
from ...envs.navigation.scenario import NavigationScenario
from ...envs.navigation.text import COMMANDS, play
from ...envs.world import STATUS, Ending
from ..agent import Advice
from .pilot import Pilot
from .shortest import shortest_way

_STATES, _STRETCHES = 600_000, 200


def advise(scenario: NavigationScenario, grids: Grids) -> Advice:
    if (
        not scenario.stages
        and not scenario.glitch
        and not any(thing.contains is not None for thing in scenario.things)
    ):
        chart = chart_of(scenario, grids, only_seen=False)
        if way := shortest_way(chart, _STATES):
            return Advice("exact", tuple(COMMANDS[move] for move in way))

    grids, status = Grids(*(array.copy() for array in grids)), np.ones(1, STATUS)
    status["ending"], pilot, plan = Ending.NONE, Pilot(scenario.stages), list[Move]()
    for _ in range(_STRETCHES):
        chart = chart_of(scenario, grids, only_seen=False)
        if not (moves := pilot.moves(chart, scenario.meant_by, grids.agent["done"].item())):
            break
        for move in moves:
            plan += [move] * (2 if play(grids, status, [move]) and not play(grids, status, [move]) else 1)
            if ending := status["ending"].item():
                return (
                    Advice("bound", tuple(COMMANDS[move] for move in plan))
                    if ending == Ending.WON
                    else Advice("unknown")
                )
    return Advice("unknown")
