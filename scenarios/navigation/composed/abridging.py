"""Rewrites a list of single moves with the longer commands that a person would use."""

from itertools import takewhile

import numpy as np

from ....envs.navigation.cells import FURNITURE, name_of
from ....envs.navigation.grid_map import GridMap
from ....envs.navigation.masks import mask_of
from ....envs.navigation.moves import COMMANDS, Move
from ....envs.navigation.packing import pack
from ....envs.navigation.playing import play_and_judge
from ....envs.navigation.scenario import NavigationScenario
from ....envs.navigation.text import walks_by_command
from ....envs.navigation.unpacking import seen_map
from ....envs.scenario import MAX_STEPS
from ....envs.world import STATUS


def abridged(scenario: NavigationScenario, moves: list[Move]) -> list[str]:
    """Return commands that make exactly these moves from a scenario's start."""
    grids = pack(scenario)
    status = np.zeros(1, STATUS)
    status["limit"] = MAX_STEPS
    commands = []
    while status["steps"].item() < len(moves):
        rest = moves[status["steps"].item() :]
        command, walk = _longest_command(seen_map(scenario, grids), rest)
        commands.append(command)
        status["steps"] += 1
        play_and_judge(scenario, grids, status, walk)
    return commands


def _longest_command(grid_map: GridMap, moves: list[Move]) -> tuple[str, list[Move]]:
    """Return the command that makes the most of the first moves, and those moves."""
    walks = {COMMANDS[moves[0]]: moves[:1]}
    if moves[0] not in (Move.LEFT, Move.RIGHT, Move.FORWARD):
        return walks.popitem()
    walks |= walks_by_command(grid_map)
    straight = list(takewhile(Move.FORWARD.__eq__, moves))
    if len(straight) > 1 and grid_map.open_cells_ahead(len(straight)) == len(straight):
        walks[f"go forward {len(straight)}"] = straight
    if grid_map.held is not None:
        for thing in grid_map.things.values():
            if thing.at and name_of(thing.code) in FURNITURE:
                walk = grid_map.walk_to_put_beside(mask_of(grid_map.cells.shape, [thing.at]))
                walks[f"put it next to the {name_of(thing.code)}"] = walk or []
    fitting = [(command, walk) for command, walk in walks.items() if walk == moves[: len(walk)]]
    return max(fitting, key=lambda pair: len(pair[1]))
