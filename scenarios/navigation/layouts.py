"""Draws layouts (walls, doorways and lava), and keeps the training layouts apart from the unseen ones."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from random import Random
from typing import Literal, get_args

import numpy as np

from ...core.errors import InputError
from ...core.jit import Array
from ...core.rng import pick, seeded_rng
from ...envs.navigation.cells import EMPTY
from ...envs.navigation.geometry import MARGIN
from ...envs.navigation.grid_search import components
from ...envs.navigation.masks import out_of_the_way
from ...envs.navigation.scenario import layout_id_of
from ..splits import is_unseen
from .terrain import DOORWAY, TerrainScratch, lay_out, usual_room_counts

Domain = Literal["rooms", "maze", "flat", "cave", "streets"]
DOMAINS: tuple[Domain, ...] = get_args(Domain)
"""In the order of `terrain.DomainNumber`."""
DOMAINS_WITH_ROOMS = ("rooms", "flat")

MAX_LAYOUT_TRIES = 300
NO_LAYOUT = (
    "these parameters leave this split no layout: the grid is too small for so many rooms, "
    "or has too few ways to be laid out"
)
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
        self.grid = grid
        """uint8 (size, size): the codes."""
        self.width = self.size + 2 * MARGIN

    @cached_property
    def cells(self) -> Array:
        """uint8 (width, width): the codes, with the margin."""
        return np.pad(self.grid, MARGIN)

    @cached_property
    def ground(self) -> Array:
        """int64 (cells,): the empty cells."""
        return np.flatnonzero(self.cells == EMPTY)

    @cached_property
    def free(self) -> Array:
        """int64 (cells,): the empty cells where a thing would be in nobody's way."""
        return np.flatnonzero(out_of_the_way(self.cells))

    @cached_property
    def room_of(self) -> Array:
        """int32 (width * width,): each cell's room, from 1."""
        return components(self.cells == EMPTY).ravel()

    @cached_property
    def doorways(self) -> list[int]:
        """The cells where doors will be."""
        doorways: list[int] = np.flatnonzero(self.cells == DOORWAY).tolist()
        return doorways


def draw_between(rng: Random, bounds: tuple[int, int]) -> int:
    """Draw a whole number from a minimum to a maximum, both included."""
    low, high = bounds
    return pick(rng, range(low, high + 1))


def _seed_from(draw: float) -> int:
    """Return a result of `Random.random()` as a whole number, to seed another generator with."""
    return int(draw * 2**_BITS_IN_A_DRAW)


def draw_layout(rng: Random, parameters: LayoutParameters, *, unseen: bool) -> Layout:
    """Draw a layout that training never sees if `unseen`, and otherwise a layout that training may use.

    Raises:
        InputError: If the parameters seem to allow none.
    """
    for _ in range(MAX_LAYOUT_TRIES):
        domain = pick(rng, parameters.domains)
        grid = _draw_terrain(rng, domain, parameters)
        if grid is None:
            continue
        layout_id = layout_id_of(grid)
        if is_unseen(layout_id) == unseen:
            return Layout(layout_id, domain, grid)
    raise InputError(NO_LAYOUT)


def _draw_terrain(rng: Random, domain: Domain, parameters: LayoutParameters) -> Array | None:
    """Return uint8 (size, size) of codes, or None if the rooms that the user asked for did not fit."""
    size = draw_between(rng, parameters.size)
    grid = np.zeros((size, size), np.uint8)
    rng_state = np.array([_seed_from(rng.random())], np.uint64)
    room_count = draw_between(rng, parameters.rooms or usual_room_counts(size))
    scratch = TerrainScratch.blank(size, room_count)
    has_all_rooms = lay_out(grid, DOMAINS.index(domain), room_count, rng_state, scratch)
    return grid if has_all_rooms or not parameters.rooms else None


@lru_cache(maxsize=8)
def training_seeds(parameters: LayoutParameters, count: int, first: int) -> list[int]:
    """Return the seeds, from `first` on, of `count` different layouts, or fewer if new ones stop coming."""
    seed_by_layout: dict[str, int] = {}
    seed = last_new_seed = first
    while len(seed_by_layout) < count and seed - last_new_seed < MAX_LAYOUT_TRIES:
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
