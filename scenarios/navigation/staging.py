"""Sets a mission in a layout: the agent, doors, keys, furniture, clutter, and what the mission is about."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from random import Random
from typing import Any

import numpy as np

from ...core.jit import Array
from ...core.rng import pick, shuffled
from ...envs.navigation.cells import AHEAD, COLOURS, GOAL, HEADINGS, LAVA, MARGIN, TERRAIN, WALL
from ...envs.navigation.chart import Cell
from ...envs.navigation.missions import PORTABLE, Description
from ...envs.navigation.scenario import Thing
from ...envs.navigation.search import distances
from .layouts import Layout, between, furnishing
from .tasks import Mission

_FAR_SHARE, _TRIES = 0.3, 30
_LETTERS = np.full(256, ord("."), np.uint8)
_LETTERS[list(TERRAIN.values())] = list(map(ord, TERRAIN))
thing = lru_cache(maxsize=1 << 15)(Thing)
"""Checking one takes longer than placing it."""


class NoRoom(Exception):
    """This draw does not work out."""


def rows_of(cells: Array) -> tuple[str, ...]:
    """A scenario's grid, from codes without a margin."""
    letters, width = _LETTERS.take(cells).tobytes().decode(), cells.shape[1]
    return tuple(letters[first : first + width] for first in range(0, len(letters), width))


def stage(
    random: Random, layout: Layout, mission: Mission, locks: tuple[int, int], clutter: tuple[int, int]
) -> dict[str, Any]:
    """A scenario's fields. What the mission is about is like nothing else there, and mostly far away."""
    wanted = [one for part in mission for clause in part for one in (clause.what, clause.beside) if one]
    draft = _Draft(random, layout, wanted)
    draft.hang_doors(*((between(random, locks), locks[0]) if layout.place == "rooms" else (0, 0)))
    draft.furnish()
    loose = [one for one in wanted if one.kind in PORTABLE]
    others = [(kind, colour) for kind in PORTABLE for colour in draft.spare_colours(kind)]
    for _ in range(between(random, clutter) - len(loose)):
        draft.add(*pick(random, others), layout.free)
    for one in loose:
        cells = draft.on_side(one.side) if one.side else draft.far if one is wanted[-1] else layout.free
        draft.add(str(one.kind), str(one.colour), cells)
    terrain = layout.cells.copy()
    if not mission:
        terrain.flat[draft.claim(draft.far)] = GOAL
    return {
        "grid": rows_of(terrain[MARGIN:-MARGIN, MARGIN:-MARGIN]),
        "things": tuple(draft.things),
        "start": draft.inner(draft.start),
        "heading": HEADINGS[draft.heading],
        "stages": mission,
    }


class _Draft:
    def __init__(self, random: Random, layout: Layout, wanted: list[Description]) -> None:
        self._random, self._layout, self._wanted = random, layout, wanted
        self.start, self.heading = (
            layout.ground.item(pick(random, range(len(layout.ground)))),
            pick(random, range(4)),
        )
        self.things: list[Thing] = []
        self._taken = {self.start}
        self._around = [across + down * layout.width for across in (-1, 0, 1) for down in (-1, 0, 1)]
        walkable = (layout.cells != WALL) & (layout.cells != LAVA)
        self._steps = distances(walkable, divmod(self.start, layout.width)[::-1]).ravel()
        nearest_first = layout.free.take(self._steps.take(layout.free).argsort(kind="stable"))
        self.far = nearest_first[int(len(nearest_first) * (1 - _FAR_SHARE)) :]

    def spare_colours(self, kind: str) -> list[str]:
        named = [one.colour for one in self._wanted if one.kind == kind]
        return [colour for colour in COLOURS if colour not in named]

    def hang_doors(self, locks: int, fewest_locks: int) -> None:
        """Each lock's key lies where the locks before it allow the agent to go."""
        layout, plain = self._layout, self.spare_colours("door")
        doorways = sorted(layout.doorways, key=self._steps.item)
        named = [one for one in self._wanted if one.kind == "door"]
        colours = shuffled(self._random, [colour for colour in self.spare_colours("key") if colour in plain])
        if min(len(doorways) - len(named), len(colours)) < fewest_locks:
            raise NoRoom
        for one in named:
            cell = doorways.pop(pick(self._random, range(len(doorways) * 2 // 3, len(doorways))))
            self.things.append(thing("door", one.colour, self.inner(cell)))
        shut = dict(zip(shuffled(self._random, doorways)[:locks], colours, strict=False))
        for cell in doorways:
            colour = shut.get(cell) or pick(self._random, plain)
            self.things.append(
                thing("door", colour, self.inner(cell), "locked" if cell in shut else "closed")
            )
        while shut:
            passable = layout.cells != WALL
            passable.flat[list(shut)] = False
            steps = distances(passable, divmod(self.start, layout.width)[::-1]).ravel()
            reached = layout.free[steps.take(layout.free) < steps.size]
            # Rooms form a tree, so the nearest lock has no other before it.
            self.add("key", shut.pop(min(shut, key=self._steps.item)), reached)

    def furnish(self) -> None:
        layout = self._layout
        sought = [str(one.kind) for one in self._wanted if one.colour is None]
        if layout.place == "flat" and len(self.far):
            rooms = shuffled(self._random, layout.along_walls)
            suites = shuffled(self._random, furnishing().rooms)
            far_room = layout.room.item(pick(self._random, self.far.tolist()))
            rooms.sort(key=lambda room: room != far_room)
            suites.sort(key=lambda suite: not set(sought) & set(suite))
            for index, room in enumerate(rooms):
                for kind in suites[index % len(suites)]:
                    with suppress(NoRoom):
                        self.add(kind, "grey", layout.along_walls[room])
        for kind in furnishing().outdoors.get(layout.place, ()) * (1 + layout.width // 16):
            self.add(kind, "grey", self.far if kind in sought else layout.free)
        if not set(sought) <= {one.kind for one in self.things}:
            raise NoRoom

    def on_side(self, side: str) -> Array:
        layout = self._layout
        across, down = AHEAD[(self.heading + ("front", "right", "behind", "left").index(side)) % 4]
        (ys, xs), (y, x) = divmod(layout.free, layout.width), divmod(self.start, layout.width)
        here = layout.room.take(layout.free) == layout.room[self.start]
        cells: Array = layout.free[here & ((xs - x) * across + (ys - y) * down > 0)]
        return cells

    def add(self, kind: str, colour: str, among: Sequence[int] | Array) -> None:
        self.things.append(thing(kind, colour, self.inner(self.claim(among))))

    def claim(self, among: Sequence[int] | Array) -> int:
        for _ in range(_TRIES if len(among) else 0):
            if (cell := int(among[int(self._random.random() * len(among))])) not in self._taken:
                # Things that touch could close a way together.
                self._taken.update([cell + step for step in self._around])
                return cell
        raise NoRoom

    def inner(self, cell: int) -> Cell:
        return cell % self._layout.width - MARGIN, cell // self._layout.width - MARGIN
