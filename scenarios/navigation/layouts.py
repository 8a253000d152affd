"""Draws layouts (walls, doorways and lava), and keeps the training layouts apart from the unseen ones."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from random import Random
from typing import Literal

import numpy as np

from ...core.errors import InputError
from ...core.jit import Array
from ...core.rng import pick, seeded_rng
from ...envs.navigation.cells import EMPTY, WALL
from ...envs.navigation.geometry import MARGIN
from ...envs.navigation.grid_search import components
from ...envs.navigation.masks import next_to, out_of_the_way
from ...envs.navigation.scenario import layout_id_of
from ..splits import is_unseen
from . import terrain

Domain = Literal["rooms", "maze", "flat", "cave", "streets"]
DOMAINS_WITH_ROOMS = ("rooms", "flat")

_MAX_TRIES = 300
_MIN_ROOMS = 2
_MIN_CELLS_PER_ROOM, _MAX_CELLS_PER_ROOM = 45, 70
"""With `_MIN_ROOMS`, these give the number of rooms when the user gives none."""
_BITS_IN_A_DRAW = 53


@dataclass(frozen=True)
class LayoutParameters:
    """Those of the generator's parameters that layouts depend on."""

    domains: tuple[Domain, ...]
    size: tuple[int, int]
    rooms: tuple[int, int] | None


class Layout:
    """A square grid with nothing in it yet, and lists of its cells.

    A listed cell is *flat*: it is `y * width + x`, counting the margin.
    """

    def __init__(self, layout_id: str, domain: Domain, grid: Array) -> None:
        self.id = layout_id
        self.domain = domain
        self.size = len(grid)
        self.width = self.size + 2 * MARGIN
        self.cells = np.zeros((self.width, self.width), np.uint8)
        """uint8 (width, width): the codes, with the margin."""
        self.cells[MARGIN:-MARGIN, MARGIN:-MARGIN] = grid
        self.ground = np.flatnonzero(self.cells == EMPTY)
        """int64 (cells,): the empty cells."""
        self.free = np.flatnonzero(out_of_the_way(self.cells))
        """int64 (cells,): the empty cells where a thing would be in nobody's way."""
        self.room_of = components(self.cells == EMPTY).ravel()
        """int32 (width * width,): each cell's room, from 1."""
        self.doorways: list[int] = np.flatnonzero(self.cells == terrain.DOORWAY).tolist()

    @cached_property
    def free_along_walls(self) -> dict[int, list[int]]:
        """For each room, the free cells that are next to a wall, where furniture can stand."""
        is_along_wall = next_to(self.cells == WALL).take(self.free)
        by_room: dict[int, list[int]] = {}
        for cell in self.free[is_along_wall].tolist():
            by_room.setdefault(self.room_of.item(cell), []).append(cell)
        return by_room


def draw_between(rng: Random, bounds: tuple[int, int]) -> int:
    """Draw a whole number from a minimum to a maximum, both included."""
    low, high = bounds
    return pick(rng, range(low, high + 1))


def seed_from(draw: float) -> int:
    """Return a result of `Random.random()` as a whole number, to seed another generator with."""
    return int(draw * 2**_BITS_IN_A_DRAW)


def draw_layout(rng: Random, parameters: LayoutParameters, *, unseen: bool) -> Layout:
    """Draw a layout that training never sees if `unseen`, and otherwise a layout that training may use.

    Raises:
        InputError: If the parameters seem to allow none.
    """
    for _ in range(_MAX_TRIES):
        domain = pick(rng, parameters.domains)
        grid = _draw_terrain(rng, domain, parameters)
        if grid is None:
            continue
        layout_id = layout_id_of(grid)
        if is_unseen(layout_id) == unseen:
            return Layout(layout_id, domain, grid)
    raise InputError(
        "these parameters leave this split no layout: the grid is too small for so many rooms, "
        "or has too few ways to be laid out"
    )


def _draw_terrain(rng: Random, domain: Domain, parameters: LayoutParameters) -> Array | None:
    """Return uint8 (size, size) of codes, or None if the rooms that the user asked for did not fit."""
    size = draw_between(rng, parameters.size)
    grid = np.zeros((size, size), np.uint8)
    rng_state = np.array([seed_from(rng.random())], np.uint64)
    room_count = draw_between(rng, parameters.rooms or _usual_room_counts(size))
    if domain == "maze":
        terrain.dig_maze(grid, rng_state, np.empty((grid.size, 2), np.int64))
    elif domain == "cave":
        terrain.dig_cave(grid, rng_state)
        _add_barriers(grid, rng_state)
    elif domain == "streets":
        terrain.lay_streets(grid, rng_state)
        _add_barriers(grid, rng_state)
    else:
        rooms_made = terrain.divide_into_rooms(grid, rng_state, np.zeros((room_count, 4), np.int64))
        if parameters.rooms and rooms_made < room_count:
            return None
    return grid


def _add_barriers(grid: Array, rng_state: Array) -> None:
    cells = grid.ravel()
    steps, queue = np.empty((2, grid.size), np.int32)
    terrain.add_barriers(cells, len(grid), rng_state, cells == EMPTY, steps, queue)


def _usual_room_counts(size: int) -> tuple[int, int]:
    area = size**2
    return max(_MIN_ROOMS, area // _MAX_CELLS_PER_ROOM), max(_MIN_ROOMS, area // _MIN_CELLS_PER_ROOM)


@lru_cache(maxsize=8)
def training_seeds(parameters: LayoutParameters, count: int) -> list[int]:
    """Return the seeds of `count` different training layouts, or fewer if new ones stop turning up."""
    seed_by_layout: dict[str, int] = {}
    seed = last_new_seed = 0
    while len(seed_by_layout) < count and seed - last_new_seed < _MAX_TRIES:
        layout_id = training_layout(parameters, seed).id
        if layout_id not in seed_by_layout:
            seed_by_layout[layout_id] = seed
            last_new_seed = seed
        seed += 1
    return list(seed_by_layout.values())


@lru_cache(maxsize=1024)
def training_layout(parameters: LayoutParameters, seed: int) -> Layout:
    """Return the training layout that a seed stands for."""
    return draw_layout(seeded_rng("layout", seed), parameters, unseen=False)
