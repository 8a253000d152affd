"""Draws a grid's terrain, and keeps each split to its own layouts."""

from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from random import Random
from typing import Literal

import numpy as np
from pydantic import BaseModel

from ...core.data import packaged
from ...core.errors import InputError
from ...core.jit import Array
from ...core.rng import pick, seeded_rng
from ...envs.navigation.cells import EMPTY, MARGIN, WALL
from ...envs.navigation.chart import beside
from ...envs.navigation.scenario import layout_id
from ...envs.navigation.search import components, out_of_the_way
from ..splits import is_unseen
from . import terrain

Place = Literal["rooms", "maze", "flat", "cave", "streets"]
_TRIES = 300


class Furnishing(BaseModel, frozen=True, extra="forbid"):
    rooms: tuple[tuple[str, ...], ...]
    outdoors: dict[Place, tuple[str, ...]]

    def kinds(self, place: Place) -> tuple[str, ...]:
        return sum(self.rooms, ()) if place == "flat" else self.outdoors.get(place, ())


@cache
def furnishing() -> Furnishing:
    return packaged(__package__, "furniture.toml", Furnishing)


@dataclass(frozen=True)
class Shape:
    """The parameters that layouts depend on."""

    places: tuple[Place, ...]
    size: tuple[int, int]
    rooms: tuple[int, int] | None


class Layout:
    """Cells are numbered in reading order, margin included."""

    def __init__(self, name: str, place: Place, grid: Array) -> None:
        self.id, self.place, self.size = name, place, len(grid)
        self.width = self.size + 2 * MARGIN
        self.cells = np.zeros((self.width, self.width), np.uint8)
        self.cells[MARGIN:-MARGIN, MARGIN:-MARGIN] = grid
        self.ground = np.flatnonzero(self.cells == EMPTY)
        self.free = np.flatnonzero(out_of_the_way(self.cells))
        """Where a thing is in nobody's way."""
        self.room = components(self.cells == EMPTY).ravel()
        """Each cell's, from 1."""
        self.doorways: list[int] = np.flatnonzero(self.cells == terrain.DOORWAY).tolist()

    @cached_property
    def along_walls(self) -> dict[int, list[int]]:
        """Each room's free cells that furniture can stand in."""
        found: dict[int, list[int]] = {}
        for cell in self.free[beside(self.cells == WALL).take(self.free)].tolist():
            found.setdefault(self.room.item(cell), []).append(cell)
        return found


def between(random: Random, bounds: tuple[int, int]) -> int:
    return pick(random, range(bounds[0], bounds[1] + 1))


def draw_layout(random: Random, shape: Shape, *, unseen: bool) -> Layout:
    for _ in range(_TRIES):
        place, size = pick(random, shape.places), between(random, shape.size)
        grid, state = np.zeros((size, size), np.uint8), np.array([random.random() * 2**53], np.uint64)
        boxes = np.zeros(
            (between(random, shape.rooms or (max(2, size**2 // 70), max(2, size**2 // 45))), 4), np.int64
        )
        if place == "maze":
            terrain.maze(grid, state, np.empty((grid.size, 2), np.int64))
        elif place in ("cave", "streets"):
            getattr(terrain, place)(grid, state)
        elif terrain.rooms(grid, state, boxes) < len(boxes) and shape.rooms:
            continue
        if is_unseen(found := layout_id(grid)) == unseen:
            return Layout(found, place, grid)
    raise InputError(
        "these parameters leave this split no layout: the grid is too small for so many rooms, "
        "or has too few ways to be laid out"
    )


@lru_cache(maxsize=8)
def training_layouts(shape: Shape, count: int) -> list[int]:
    """The seeds of so many different layouts, or of all that there seem to be."""
    seeds: dict[str, int] = {}
    seed = newest = 0
    while len(seeds) < count and seed - newest < _TRIES:
        if seeds.setdefault(training_layout(shape, seed).id, seed) == seed:
            newest = seed
        seed += 1
    return list(seeds.values())


@lru_cache(maxsize=1024)
def training_layout(shape: Shape, seed: int) -> Layout:
    return draw_layout(seeded_rng("layout", seed), shape, unseen=False)
