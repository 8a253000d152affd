"""Packs a scenario into the arrays that the kernels read."""

import numpy as np

from ...core.jit import Array, Records
from . import rules
from .arrays import AGENT, NOTHING, SETTINGS, TARGET, THING, GridArrays, Trail, VerbNumber
from .cells import COLOURS, KIND_NUMBERS
from .geometry import with_margin
from .missions import SIDES, Description, clauses_of, stage_numbers
from .scenario import NavigationScenario

_COLOUR_NUMBERS = {colour: number for number, colour in enumerate([None, *COLOURS])}
_SIDE_NUMBERS = {side: number for number, side in enumerate([None, *SIDES])}
_TRAIL_PLANES = len(Trail)


def pack(scenario: NavigationScenario) -> GridArrays:
    """Return the scenario's start as a batch of one."""
    targets = _target_rows(scenario)
    cells = scenario.cells()
    grids = GridArrays(
        settings=_pack_settings(scenario, len(targets)),
        targets=_batch_of_one(targets, TARGET),
        agent=_pack_agent(scenario),
        cells=cells[np.newaxis],
        things=_batch_of_one(_thing_rows(scenario), THING),
        trail=_blank_trail(max(cells.shape)),
    )
    rules.begin(grids)
    return grids


def blank_grids(side: int, thing_count: int, target_count: int) -> GridArrays:
    """Return a batch of one that is all zeros. `side` is that of its square of cells, with the margin."""
    return GridArrays(
        settings=np.zeros(1, SETTINGS),
        targets=np.zeros((1, target_count), TARGET),
        agent=np.zeros(1, AGENT),
        cells=np.zeros((1, side, side), np.uint8),
        things=np.zeros((1, thing_count), THING),
        trail=_blank_trail(side),
    )


def _blank_trail(side: int) -> Array:
    return np.zeros((1, _TRAIL_PLANES, side, side // 8 + 1), np.uint8)


def _batch_of_one(rows: list[tuple[int, ...]], dtype: np.dtype[np.void]) -> Records:
    """Return records of shape (1, rows). No rows give one record of zeros, so that no array is empty."""
    return np.array([rows], dtype) if rows else np.zeros((1, 1), dtype)


def _target_rows(scenario: NavigationScenario) -> list[tuple[int, ...]]:
    """Return a `TARGET` row for each thing that fits each description of each clause."""
    rows: list[tuple[int, ...]] = []
    for index, clause in enumerate(clauses_of(scenario.stages)):
        rows += [(index, thing, False) for thing in scenario.meant_by(clause.what)]
        if clause.beside:
            rows += [(index, thing, True) for thing in scenario.meant_by(clause.beside)]
    return rows


def _thing_rows(scenario: NavigationScenario) -> list[tuple[int, ...]]:
    rows: list[tuple[int, ...]] = []
    for thing in scenario.things:
        x, y = thing.origin or (NOTHING, NOTHING)
        contains = NOTHING if thing.contains is None else thing.contains
        rows.append((thing.code, x, y, x, y, contains))
    return rows


def _pack_agent(scenario: NavigationScenario) -> Records:
    x, y, heading = scenario.pose
    held = NOTHING if scenario.held is None else scenario.held
    sight = done = glitched = asked = 0
    stage = 1
    return np.array([(sight, x, y, heading, held, done, stage, glitched, asked)], AGENT)


def _pack_settings(scenario: NavigationScenario, target_count: int) -> Records:
    clauses = clauses_of(scenario.stages)
    counts = len(scenario.things), target_count, len(clauses)
    jam = with_margin(scenario.jammed) if scenario.jammed else (0, 0)
    glitch = with_margin(scenario.glitch) if scenario.glitch else (0, 0)
    strict = mission = 0  # Filled in below.
    row = *counts, scenario.see_through, scenario.minigrid, scenario.noise, *jam, *glitch, strict, mission
    settings = np.array([row], SETTINGS)
    for index, stage in enumerate(stage_numbers(scenario.stages)):
        clause = clauses[index]
        verb = VerbNumber[clause.verb.upper()]
        settings["strict"][0, index] = clause.strict
        settings["mission"][0, index] = stage + 1, verb, *_encode(clause.what), *_encode(clause.beside)
    return settings


def _encode(description: Description | None) -> tuple[int, int, int]:
    """Return a description's kind, colour and side as numbers.

    0 stands for "any", so a colour's number is MiniGrid's plus 1.
    """
    if description is None:
        return 0, 0, 0
    kind = KIND_NUMBERS[description.kind] if description.kind else 0
    return kind, _COLOUR_NUMBERS[description.colour], _SIDE_NUMBERS[description.side]
