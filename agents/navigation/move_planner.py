"""Plans move by move with A*, for a map that is too cramped for place_planner.py's plans to work."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from ...core.jit import Array
from ...envs.navigation.cells import (
    DOOR_STATES,
    GOAL,
    LAVA,
    UNKNOWN,
    WALL,
    CellType,
    colour_of,
    kind_of,
    type_of,
)
from ...envs.navigation.geometry import HEADINGS
from ...envs.navigation.grid_map import GridMap, KnownThing
from ...envs.navigation.grid_search import UNREACHABLE
from ...envs.navigation.masks import next_to, of_type
from ...envs.navigation.missions import Clause, Description, Mission
from ...envs.navigation.moves import Move
from ...envs.navigation.packing import pack
from ...envs.navigation.place_graph import MeantBy
from ...envs.navigation.scenario import NavigationScenario, Thing, grid_rows
from .astar import search
from .heuristic_tables import build_tables

_MAX_NODES = 200_000
_HEURISTIC_WEIGHT = 3


def plan_move_by_move(grid_map: GridMap, meant_by: MeantBy, due: Iterable[Clause]) -> list[Move] | None:
    """Return moves that meet one of the clauses, or else reach a goal square, or else face an unseen cell.

    A* needs a whole scenario, so it runs on an *imagined* one. That scenario holds only what is on the map,
    with wall in every cell that was never seen.
    """
    cells = grid_map.cells.copy()
    cells[of_type(cells, CellType.WALL, CellType.UNKNOWN)] = WALL
    cells[of_type(cells, CellType.LAVA)] = LAVA  # A scenario's grid has each terrain in only one colour.
    cells[of_type(cells, CellType.GOAL)] = GOAL

    for clause in due:
        what = _with_known_things(clause.what, grid_map, meant_by)
        beside = _with_known_things(clause.beside, grid_map, meant_by) if clause.beside else None
        imagined_clause = replace(clause, what=what, beside=beside)
        if all(description.things for description in imagined_clause.descriptions):
            moves = _solve_imagined(grid_map, cells, mission=((imagined_clause,),))
            if moves:
                return moves
    moves = _solve_imagined(grid_map, cells, mission=())
    if moves:
        return moves

    # Imagine goal squares in the unseen cells at the edge of what is known, and stop one step short.
    cells[(grid_map.cells == UNKNOWN) & next_to(cells != WALL)] = GOAL
    moves = _solve_imagined(grid_map, cells, mission=())
    if moves and len(moves) > 1:
        return moves[:-1]
    return None


def _with_known_things(description: Description, grid_map: GridMap, meant_by: MeantBy) -> Description:
    """Return the description with the known things that fit it, numbered as in the imagined scenario."""
    imagined_index = {index: position for position, index in enumerate(grid_map.things)}
    known = tuple(imagined_index[index] for index in meant_by(description) if index in imagined_index)
    return replace(description, things=known)


def _solve_imagined(grid_map: GridMap, cells: Array, mission: Mission) -> list[Move] | None:
    """Make a scenario of these cells, the map's things and a mission, and return moves that win it.

    With an empty mission, a win is to reach a goal square. Return None if the search finds no win.
    """
    x, y, heading = grid_map.pose
    held = grid_map.held
    imagined = NavigationScenario.model_construct(
        instruction="",
        max_steps=1,
        grid=grid_rows(cells),
        things=tuple(map(_as_thing, grid_map.things.values())),
        start=(x, y),
        heading=HEADINGS[heading],
        held=None if held is None else list(grid_map.things).index(held),
        stages=mission,
    )
    grids = pack(imagined)
    tables = build_tables(grids)
    if tables is None:
        return None
    return search(grids, tables, UNREACHABLE, _MAX_NODES, _HEURISTIC_WEIGHT).moves


def _as_thing(known: KnownThing) -> Thing:
    colour: Any = colour_of(known.code)
    state: Any = DOOR_STATES.get(type_of(known.code), "closed")
    return Thing(kind_of(known.code), colour, known.at, state)
