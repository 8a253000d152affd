"""The navigation world's expert: a plan from any state, with the whole map in view.

Its commands are single moves, so a distance counts steps of the limit. A "go to" is several of them.
"""

from contextlib import suppress

from ...envs.navigation.arrays import Grids, Move
from ...envs.navigation.cells import Sort
from ...envs.navigation.packing import chart_of, true_cells
from ...envs.navigation.scenario import NavigationScenario
from ...envs.navigation.search import FAR
from ...envs.navigation.text import COMMANDS
from ...scenarios.navigation.witness import Over, Walker, witness
from ..agent import Advice
from .estimates import estimates
from .pilot import Pilot
from .shortest import search

_NODES, _LAST_NODES, _GREED, _STRETCHES = 30_000, 500_000, 3, 200


def advise(scenario: NavigationScenario, grids: Grids) -> Advice:
    _, x, y, _, _, done, *_ = grids.agent.item()
    underfoot = grids.cells.item(0, y, x) >> 3 if (x, y) != scenario.pose[:2] else None
    if underfoot == Sort.GOAL or (done and done + 1 == 1 << sum(map(len, scenario.stages))):
        return Advice("exact")
    if underfoot == Sort.LAVA:
        return Advice("dead")

    moves, proven = witness(scenario, grids), False
    if bounds := estimates(plain := grids._replace(cells=true_cells(grids)[None])):
        for nodes, greed in ((_NODES, 1), (_NODES // 3, _GREED), (_LAST_NODES, _GREED)):
            if proven or (moves and nodes == _LAST_NODES):
                break
            shorter, ended = search(plain, bounds, len(moves) if moves else FAR, nodes, greed)
            moves, proven = shorter or moves, ended and (greed == 1 or not shorter)
    if not moves and not proven:
        moves = _piloted(scenario, grids)
    if not moves:
        return Advice("dead" if proven else "unknown")
    return Advice("exact" if proven else "bound", tuple(COMMANDS[move] for move in moves))


def _piloted(scenario: NavigationScenario, grids: Grids) -> list[Move] | None:
    """Planning over places copes where there is much to move, in a grid too large to search."""
    walker, pilot = Walker(scenario, grids), Pilot(scenario.stages)
    with suppress(Over):
        for _ in range(_STRETCHES):
            chart = chart_of(scenario, walker.grids, only_seen=False)
            walker.play(pilot.moves(chart, scenario.meant_by, walker.done))
    return walker.moves if walker.won else None
