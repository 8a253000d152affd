"""The navigation world's expert: a plan from any state, with the whole map in view.

The expert's commands are single moves, so its distances are in the same steps as the step limit. It never
uses the command "go to", which stands for several moves.
"""

from contextlib import suppress

import numpy as np

from ...envs.infeasible import report_command
from ...envs.navigation.arrays import GridArrays
from ...envs.navigation.bits import first_bits
from ...envs.navigation.cells import kind_of
from ...envs.navigation.checklist import Checklist
from ...envs.navigation.checklist_judge import LOST_STAGE, items_left, moment_of
from ...envs.navigation.grid_search import UNREACHABLE
from ...envs.navigation.missions import clauses_of
from ...envs.navigation.moves import COMMANDS, Move
from ...envs.navigation.scenario import NavigationScenario
from ...envs.navigation.unpacking import agent_state, true_cells, true_map
from ...scenarios.navigation.composed.solver import is_locked_out, solve_checklist
from ...scenarios.navigation.rollout import Rollout, RolloutOver
from ...scenarios.navigation.witness import find_witness
from ..agent import Advice
from .astar import search
from .heuristic_tables import build_tables
from .place_planner import PlacePlanner

_MAX_OPTIMAL_NODES = 30_000
_MAX_GREEDY_NODES = 10_000
_MAX_LAST_RESORT_NODES = 500_000
_GREEDY_WEIGHT = 3
_MAX_REPLANS = 200


def advise(scenario: NavigationScenario, grids: GridArrays) -> Advice:
    """Return a plan that wins from a state, and whether it is known to be a shortest one."""
    agent = agent_state(grids)
    # Only stepping into a goal square or lava ends an episode. Starting on one does not.
    is_at_start = (agent.x, agent.y) == scenario.pose[:2]
    underfoot = None if is_at_start else kind_of(grids.cells.item(0, agent.y, agent.x))
    is_mission_done = scenario.stages and agent.done == first_bits(len(clauses_of(scenario.stages)))
    if underfoot == "goal" or is_mission_done:
        return Advice("exact")
    if underfoot == "lava" or agent.stage == LOST_STAGE:
        return Advice("dead")
    if scenario.infeasible:
        return Advice("exact", (report_command(scenario.infeasible),))
    if scenario.checklist:
        return _advise_on_checklist(scenario, scenario.checklist, grids)

    moves, is_proven = _improve_by_search(grids, find_witness(scenario, grids))
    if not moves and not is_proven:
        moves = _plan_over_places(scenario, grids)
    if not moves:
        return Advice("dead" if is_proven else "unknown")
    return Advice("exact" if is_proven else "bound", tuple(COMMANDS[move] for move in moves))


def _advise_on_checklist(scenario: NavigationScenario, checklist: Checklist, grids: GridArrays) -> Advice:
    """Return a plan for a composed task. It is never known to be a shortest one."""
    if not items_left(checklist, moment_of(grids)):
        return Advice("exact")
    moves = solve_checklist(scenario, checklist, grids)
    if moves:
        return Advice("bound", tuple(COMMANDS[move] for move in moves))
    return Advice("dead" if is_locked_out(scenario, checklist, grids) else "unknown")


def _improve_by_search(grids: GridArrays, best: list[Move] | None) -> tuple[list[Move] | None, bool]:
    """Search for a win that is shorter than `best`, or for any win if `best` is None.

    Return the shortest win that is then known, or None, and whether it is proved that no better one exists.
    """
    grids = grids._replace(cells=true_cells(grids)[np.newaxis])
    tables = build_tables(grids)
    if tables is None:
        return best, False
    bound = len(best) if best else UNREACHABLE

    optimal = search(grids, tables, bound, _MAX_OPTIMAL_NODES)
    if optimal.is_complete:
        return optimal.moves or best, True
    greedy = search(grids, tables, bound, _MAX_GREEDY_NODES, _GREEDY_WEIGHT)
    if not best and not greedy.is_complete:
        greedy = search(grids, tables, bound, _MAX_LAST_RESORT_NODES, _GREEDY_WEIGHT)
    if greedy.moves:
        return greedy.moves, False
    return best, greedy.is_complete


def _plan_over_places(scenario: NavigationScenario, grids: GridArrays) -> list[Move] | None:
    """Play `PlacePlanner` on the true map, and return its moves if they win.

    This is the last resort, for a grid with so much to move that it is too large for A*.
    """
    rollout = Rollout(grids)
    planner = PlacePlanner(scenario.stages)
    with suppress(RolloutOver):
        for _ in range(_MAX_REPLANS):
            grid_map = true_map(scenario, rollout.grids)
            rollout.play(planner.next_moves(grid_map, scenario.meant_by, rollout.agent.done))
    return rollout.moves if rollout.won else None
