"""Reads the state of a batch of one back out of its arrays, for code in Python."""

from typing import NamedTuple

import numpy as np

from ...core.jit import Array
from .arrays import NOTHING, GridArrays, Trail
from .bits import bit, has_bit
from .cells import FURNITURE, UNKNOWN, WALL, kind_of
from .geometry import AGENT_COLUMN, DIRECTIONS, VIEW_SIZE, Cell, Pose, with_margin
from .grid_map import GridMap, KnownThing
from .scenario import NavigationScenario

_VISIBLE_COLUMNS = [
    [column for column in range(VIEW_SIZE) if has_bit(row, column)] for row in range(bit(VIEW_SIZE))
]
"""The columns that each value of a row of `sight` stands for."""


class AgentState(NamedTuple):
    """A record of `arrays.AGENT`, which explains the fields."""

    sight: Array
    x: int
    y: int
    heading: int
    held: int
    done: int
    stage: int
    glitched: int
    asked: int

    @property
    def pose(self) -> Pose:
        """The agent's x, y and heading."""
        return self.x, self.y, self.heading


class ThingState(NamedTuple):
    """A record of `arrays.THING`, which explains the fields."""

    code: int
    x: int
    y: int
    last_x: int
    last_y: int
    contains: int

    @property
    def cell(self) -> Cell | None:
        """Where the thing is, or None if it is off the grid."""
        return None if self.x == NOTHING else (self.x, self.y)


def agent_state(grids: GridArrays) -> AgentState:
    """Return the agent's state."""
    return AgentState._make(grids.agent.item())


def thing_states(grids: GridArrays) -> list[ThingState]:
    """Return each thing's state, in the scenario's order."""
    count = grids.settings["thing_count"].item()
    return list(map(ThingState._make, grids.things[0, :count].tolist()))


def held_code(grids: GridArrays) -> int | None:
    """Return the code of the thing that the agent holds, if any."""
    held = grids.agent["held"].item()
    return None if held == NOTHING else grids.things["code"].item(held)


def codes_in_view(grids: GridArrays) -> list[list[int]]:
    """Return the view: a row of codes for each distance ahead, left to right. UNKNOWN is out of sight."""
    agent = agent_state(grids)
    x, y, heading = agent.pose
    dx, dy = DIRECTIONS[heading]
    code_at = grids.cells[0].item
    rows = []
    for ahead, visible in enumerate(agent.sight[:VIEW_SIZE].tolist()):
        row = [UNKNOWN] * VIEW_SIZE
        for column in _VISIBLE_COLUMNS[visible]:
            right = column - AGENT_COLUMN
            # This is `cell_in_view`, written out since it runs for each cell at every step.
            row[column] = code_at(y + ahead * dy + right * dx, x + ahead * dx - right * dy)
        rows.append(row)
    return rows


def signs_in_view(scenario: NavigationScenario, grids: GridArrays) -> list[str]:
    """Return a sentence for each sign in sight. In a composed task, one on furniture is read by facing it."""
    if not scenario.signs:
        return []
    agent = agent_state(grids)
    dx, dy = DIRECTIONS[agent.heading]
    sentences = []
    for sign in scenario.signs:
        x, y = with_margin(sign.at)
        east, south = x - agent.x, y - agent.y
        ahead = east * dx + south * dy
        right = south * dx - east * dy
        if not (0 <= ahead < VIEW_SIZE and AGENT_COLUMN + right in _VISIBLE_COLUMNS[agent.sight[ahead]]):
            continue
        kind = kind_of(grids.cells.item(0, y, x))
        if scenario.checklist is None or kind not in FURNITURE:
            sentences.append(f'A sign says: "{sign.text}"')
        elif (ahead, right) == (1, 0):
            sentences.append(f'The sign on the {kind} says: "{sign.text}"')
        elif f"The {kind} has a sign on it." not in sentences:
            sentences.append(f"The {kind} has a sign on it.")
    return sentences


def seen_cells(grids: GridArrays) -> Array:
    """Return the mask of the cells that the agent has seen so far."""
    height, width = grids.cells.shape[1:]
    by_row = _unpack_plane(grids, Trail.SEEN_BY_ROW)[:height, :width]
    by_column = _unpack_plane(grids, Trail.SEEN_BY_COLUMN)[:width, :height]
    seen: Array = by_row | by_column.T
    return seen


def _unpack_plane(grids: GridArrays, plane: Trail) -> Array:
    return np.unpackbits(grids.trail[0, plane], axis=1, bitorder="little").view(np.bool_)


def true_cells(grids: GridArrays) -> Array:
    """Return a copy of all the cells' codes, with a wall in place of a jammed door."""
    cells: Array = grids.cells[0].copy()
    cells[grids.settings["jam_y"].item(), grids.settings["jam_x"].item()] = WALL
    return cells


def seen_map(scenario: NavigationScenario, grids: GridArrays) -> GridMap:
    """Return the map of what the agent has seen.

    Only the agent moves things, so a cell that it saw earlier can be read as it is now.
    """
    cells = np.where(seen_cells(grids), grids.cells[0], np.uint8(UNKNOWN))
    return _map_of(scenario, grids, cells, left_out=None)


def true_map(scenario: NavigationScenario, grids: GridArrays) -> GridMap:
    """Return the map of the whole grid, with a wall in place of a jammed door."""
    jammed = with_margin(scenario.jammed) if scenario.jammed else None
    return _map_of(scenario, grids, true_cells(grids), left_out=jammed)


def _map_of(scenario: NavigationScenario, grids: GridArrays, cells: Array, left_out: Cell | None) -> GridMap:
    """Return a map with these cells, the held thing, and the things in known cells other than `left_out`."""
    agent = agent_state(grids)
    things = {}
    for index, thing in enumerate(thing_states(grids)):
        if index == agent.held:
            things[index] = KnownThing(thing.code, None, scenario.things[index].origin)
        elif thing.x != NOTHING:
            cell = thing.x, thing.y
            code = cells.item(thing.y, thing.x)
            if code != UNKNOWN and cell != left_out:
                things[index] = KnownThing(code, cell, scenario.things[index].origin)
    return GridMap(cells, agent.pose, scenario.pose, things)
