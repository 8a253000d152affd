"""Writes a finished draft to a row of a batch, just as `packing.pack` would write its scenario."""

import numpy as np

from ....core.jit import Array, Records, helper, inlined
from ....envs.navigation.arrays import (
    BESIDE_KIND,
    CLAUSE_SIZE,
    MAX_CLAUSES,
    NOTHING,
    STAGE,
    VERB,
    WHAT_KIND,
    WHAT_SIDE,
    GridArrays,
    grid_in_slot,
)
from ....envs.navigation.cells import GOAL, MINIGRID_ENCODING, CellType, type_of
from ....envs.navigation.geometry import MARGIN
from ....envs.navigation.sight import update_sight
from .records import BESIDE, NO_CELL, NO_CODE, WHAT


@helper
def write_row(grids: GridArrays, row: int, draft: Records, outline: Records, tiles: Records) -> None:
    """Overwrite the whole of one row, padding included."""
    grid = grid_in_slot(grids, row)
    _write_terrain(grid.cells, draft, tiles)
    _write_things(grid.things, grid.cells, draft)
    _write_settings(grid.settings, draft, outline)
    _write_targets(grid.targets, grid.settings, draft, outline)
    _write_agent(grid.agent, draft)
    _clear(grid.trail)
    update_sight(grid)


@inlined
def _clear(numbers: Array) -> None:
    flat = numbers.reshape(numbers.size)
    for index in range(len(flat)):
        flat[index] = 0


@inlined
def _with_margin(draft: Records, cell: int) -> tuple[int, int]:
    """Return a flat cell's x and y in a batch's arrays."""
    y = int(np.uint32(cell) // np.uint32(draft.size))  # Quicker than a division of signed numbers.
    return cell - y * draft.size + MARGIN, y + MARGIN


@inlined
def _write_terrain(cells: Array, draft: Records, tiles: Records) -> None:
    _clear(cells)
    size = draft.size
    for y in range(1, size - 1):
        line, line_of_tiles = cells[y + MARGIN, MARGIN:], tiles[y * size :]
        for x in range(size):
            line[x] = line_of_tiles[x].code
    if draft.goal != NO_CELL:
        x, y = _with_margin(draft, draft.goal)
        cells[y, x] = GOAL


@inlined
def _write_things(things: Records, cells: Array, draft: Records) -> None:
    for index in range(len(things)):
        code = x = y = contains = 0
        if index < draft.thing_count:
            code, contains = draft.thing_codes[index], NOTHING
            x, y = _with_margin(draft, draft.thing_cells[index])
            cells[y, x] = code
        thing = things[index]
        thing.code, thing.contains = code, contains
        thing.x = thing.last_x = x
        thing.y = thing.last_y = y


@inlined
def _write_settings(settings: Records, draft: Records, outline: Records) -> None:
    settings.thing_count = draft.thing_count
    settings.clause_count = outline.clause_count
    settings.see_through = settings.minigrid = settings.noise = 0
    settings.jam_x = settings.jam_y = settings.glitch_x = settings.glitch_y = 0
    mission = settings.mission
    for clause in range(MAX_CLAUSES):
        settings.strict[clause] = False
        for position in range(CLAUSE_SIZE):
            mission[clause, position] = 0
    for clause in range(outline.clause_count):
        mission[clause, STAGE] = outline.stages[clause]
        mission[clause, VERB] = outline.verbs[clause]
        mission[clause, WHAT_SIDE] = outline.sides[clause]
        for role, position in ((WHAT, WHAT_KIND), (BESIDE, BESIDE_KIND)):
            code = outline.names[clause, role]
            if code != NO_CODE:
                is_furniture = type_of(code) > CellType.BOX
                mission[clause, position] = MINIGRID_ENCODING[code, 0]
                mission[clause, position + 1] = 0 if is_furniture else MINIGRID_ENCODING[code, 1] + 1


@inlined
def _write_targets(targets: Records, settings: Records, draft: Records, outline: Records) -> None:
    for index in range(len(targets)):
        target = targets[index]
        target.clause = target.thing = target.beside = 0
    settings.target_count = 0
    for clause in range(outline.clause_count):
        for role in range(BESIDE + 1):
            for thing in range(draft.thing_count):
                if draft.thing_codes[thing] == outline.names[clause, role]:
                    target = targets[settings.target_count]
                    target.clause, target.thing, target.beside = clause, thing, role
                    settings.target_count += 1


@inlined
def _write_agent(agent: Records, draft: Records) -> None:
    agent.x, agent.y = _with_margin(draft, draft.start)
    agent.heading = draft.start_heading
    agent.held = NOTHING
    agent.stage = 1
    agent.done = agent.glitched = agent.asked = 0
    agent.sight[-1] = 0  # `update_sight` writes the others.
