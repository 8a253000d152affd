"""Rewrites runs of single moves as the longer commands that a person or a language model would use."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import accumulate, takewhile

import numpy as np

from ..scenario import MAX_STEPS
from ..world import STATUS
from .cells import FURNITURE, kind_of
from .geometry import AGENT_COLUMN, DIRECTIONS, VIEW_SIZE, cell_ahead
from .grid_map import GridMap
from .masks import mask_of
from .moves import COMMANDS, Move, pose_after
from .packing import pack
from .phrases import Refused, moves_for_phrase
from .scenario import NavigationScenario
from .text import TextView, walks_by_command
from .unpacking import seen_map

_WALKING = (Move.LEFT, Move.RIGHT, Move.FORWARD)


def abridged(scenario: NavigationScenario, commands: Sequence[str]) -> list[str]:
    """Return as few commands as are found that make exactly the same moves, from a scenario's start."""
    view = TextView(scenario)
    grids = pack(scenario)
    status = np.zeros(1, STATUS)
    status["limit"] = MAX_STEPS
    shorter = []
    position = 0
    while position < len(commands):
        single_moves = takewhile(COMMANDS.__contains__, commands[position:])
        moves = [Move(COMMANDS.index(command)) for command in single_moves]
        command = commands[position]
        walks = {}
        if moves and moves[0] in _WALKING:
            command, walk = _longest_command(scenario, seen_map(scenario, grids), moves)
            walks[command] = walk
        shorter.append(command)
        status["steps"] = 1
        view.step(grids, status, command, walks if moves else view.commands(grids))
        position += status["steps"].item() if moves else 1  # A walk stops early if a move fails.
    return shorter


def _longest_command(
    scenario: NavigationScenario, grid_map: GridMap, moves: list[Move]
) -> tuple[str, list[Move]]:
    """Return the command that makes the most of the first moves, and those moves."""
    poses = accumulate(takewhile(_WALKING.__contains__, moves), pose_after, initial=grid_map.pose)
    faced = mask_of(grid_map.cells.shape, map(cell_ahead, poses))
    walks = {COMMANDS[moves[0]]: moves[:1]} | walks_by_command(scenario, grid_map, among=faced)
    if not scenario.minigrid:
        for phrase in _likely_phrases(grid_map, moves):
            with suppress(Refused):
                words = phrase.replace(",", "").replace(" the ", " ")
                walks[phrase] = moves_for_phrase(words, grid_map) or []
    fitting = [command for command, walk in walks.items() if walk == moves[: len(walk)]]
    longest = max(fitting, key=lambda command: len(walks[command]))
    return longest, walks[longest]


def _likely_phrases(grid_map: GridMap, moves: list[Move]) -> Iterator[str]:
    """Yield commands that might make some of the first moves."""
    walk = list(takewhile(_WALKING.__contains__, moves))
    if moves[len(walk) : len(walk) + 1] == [Move.DROP]:
        for thing in grid_map.things.values():
            if kind_of(thing.code) in FURNITURE:
                yield f"put it next to the {kind_of(thing.code)}"
    straight = list(takewhile(lambda move: move == Move.FORWARD, walk))
    if straight:
        yield f"go forward {len(straight)}"

    start_x, start_y, heading = pose = grid_map.pose
    dx, dy = DIRECTIONS[heading]
    for move in walk:
        x, y, _ = pose = pose_after(pose, move)
        east, south = x - start_x, y - start_y
        ahead, right = east * dx + south * dy, south * dx - east * dy
        if move == Move.FORWARD and 0 <= ahead < VIEW_SIZE and 0 < abs(right) <= AGENT_COLUMN:
            yield f"go to {ahead} ahead, {abs(right)} {'right' if right > 0 else 'left'}"
