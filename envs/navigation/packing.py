"""Packs a scenario into the arrays that the rules read, and reads a chart back out of them."""

import numpy as np

from ...core.jit import Array
from . import rules
from .arrays import ABOUT, AGENT, NOTHING, TARGET, THING, Grids, Trail, Wants
from .cells import COLOURS, TYPE_NUMBERS, UNKNOWN, WALL
from .chart import Chart, Known
from .missions import SIDES, Description
from .scenario import NavigationScenario, padded


def pack(scenario: NavigationScenario) -> Grids:
    clauses = [(number, clause) for number, stage in enumerate(scenario.stages) for clause in stage]
    targets = [
        (index, thing, beside)
        for index, (_, clause) in enumerate(clauses)
        for beside, description in enumerate((clause.what, clause.beside))
        for thing in (scenario.meant_by(description) if description else ())
    ]
    about = np.zeros(1, ABOUT)
    snags = [number for cell in (scenario.jammed, scenario.glitch) for number in padded(cell) or (0, 0)]
    counts = len(scenario.things), len(targets), len(clauses)
    about[0] = *counts, scenario.see_through, scenario.minigrid, scenario.noise, *snags, 0, 0
    for index, (stage, clause) in enumerate(clauses):
        about["strict"][0, index] = clause.strict
        about["mission"][0, index] = (
            stage + 1,
            Wants[clause.verb.upper()],
            *_numbers(clause.what),
            *_numbers(clause.beside),
        )
    things = [
        (
            thing.code,
            *(padded(thing.at) or (NOTHING, NOTHING)) * 2,
            NOTHING if thing.contains is None else thing.contains,
        )
        for thing in scenario.things
    ]
    cells = scenario.cells()
    held, side = NOTHING if scenario.held is None else scenario.held, max(cells.shape)
    grids = Grids(
        about=about,
        targets=np.array([targets or [(0, 0, 0)]], TARGET),
        agent=np.array([(0, *scenario.pose, held, 0, 1, 0, 0)], AGENT),
        cells=cells[np.newaxis],
        things=np.array([things or [(0,) * 6]], THING),
        trail=np.zeros((1, len(Trail), side, side // 8 + 1), np.uint8),
    )
    rules.begin(grids)
    return grids


def _numbers(description: Description | None) -> tuple[int, int, int]:
    """0 is any, so a colour is MiniGrid's number plus 1."""
    if description is None:
        return 0, 0, 0
    colours, sides = [None, *COLOURS], [None, *SIDES]
    return (
        TYPE_NUMBERS[description.kind or "unknown"],
        colours.index(description.colour),
        sides.index(description.side),
    )


def trail_of(grids: Grids, plane: Trail) -> Array:
    bits = np.unpackbits(grids.trail[0, plane], axis=1, bitorder="little").view(np.bool_)
    height, width = grids.cells.shape[1:]
    return bits[:width, :height].T if plane == Trail.SEEN_BY_COLUMN else bits[:height, :width]


def seen_cells(grids: Grids) -> Array:
    seen: Array = trail_of(grids, Trail.SEEN_BY_ROW) | trail_of(grids, Trail.SEEN_BY_COLUMN)
    return seen


def true_cells(grids: Grids) -> Array:
    """With a jammed door as the wall that it is."""
    cells: Array = grids.cells[0].copy()
    cells[grids.about["jam_y"].item(), grids.about["jam_x"].item()] = WALL
    return cells


def chart_of(scenario: NavigationScenario, grids: Grids, *, only_seen: bool) -> Chart:
    """Nothing moves unless the agent moves it, so what it once saw is still as it last saw it."""
    cells = np.where(seen_cells(grids), grids.cells[0], np.uint8(UNKNOWN)) if only_seen else true_cells(grids)
    _, x, y, heading, held, *_ = grids.agent.item()
    things = {}
    for index, (code, at_x, at_y, *_) in enumerate(grids.things[0, : len(scenario.things)].tolist()):
        jammed = (at_x, at_y) == padded(scenario.jammed)
        if index == held or (at_x != NOTHING and cells[at_y, at_x] != UNKNOWN and (only_seen or not jammed)):
            at = None if index == held else (at_x, at_y)
            things[index] = Known(
                cells.item(at_y, at_x) if at else code, at, padded(scenario.things[index].at)
            )
    return Chart(cells, (x, y, heading), scenario.pose, things)
