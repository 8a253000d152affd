"""Places the agent, doors, keys, furniture, clutter and the mission's things in a layout."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from random import Random
from typing import Any

from ...core.jit import Array
from ...core.rng import pick, shuffled
from ...envs.navigation.cells import COLOURS, GOAL, LAVA, PORTABLE, WALL
from ...envs.navigation.geometry import HEADINGS, MARGIN, Cell, direction_of_side
from ...envs.navigation.grid_search import UNREACHABLE, distances
from ...envs.navigation.missions import Description, Mission, descriptions_of
from ...envs.navigation.scenario import Thing, grid_rows
from .furniture import furniture
from .layouts import Layout, draw_between

_FAR_SHARE = 0.3
"""The share of the free cells that count as far from the start."""
_FAR_SHARE_OUTDOORS = 0.1
"""The same where there are no doors to hide things behind."""
_NEAR_SHARE_OUTDOORS = 0.7
"""Outdoors, other things keep to this share of the cells, so that a walk to one does not show the goal."""
_MAX_TRIES = 30
_WIDTH_PER_OUTDOOR_SET = 16
"""Outdoors there is one of each kind of furniture, and one more for every so many cells of width."""

make_thing = lru_cache(maxsize=32_768)(Thing)
"""A cached `Thing` constructor, since validating a thing takes longer than placing it."""


class NoRoom(Exception):
    """The random draws so far leave no room for what must be placed. Draw again."""


def place_things(
    rng: Random,
    layout: Layout,
    mission: Mission,
    locks: tuple[int, int],
    clutter: tuple[int, int],
    lone_kind: str | None = None,
) -> dict[str, Any]:
    """Return a scenario's `grid`, `things`, `start`, `heading` and `stages`.

    No other thing in the grid looks like one of the mission's. The thing that the mission names last is put
    far from the start. No clutter is of the `lone_kind`.

    Raises:
        NoRoom: If something did not fit.
    """
    draft = GridDraft(rng, layout, descriptions_of(mission))
    if layout.domain == "rooms":
        draft.add_doors(locks=draw_between(rng, locks), min_locks=min(locks))
    else:
        draft.add_doors(locks=0, min_locks=0)
    draft.add_furniture()
    draft.add_portable_things(draw_between(rng, clutter), lone_kind)
    cells = layout.cells.copy()
    if not mission:
        cells.flat[draft.claim_cell(draft.far_cells)] = GOAL
    return {
        "grid": grid_rows(cells[MARGIN:-MARGIN, MARGIN:-MARGIN]),
        "things": tuple(draft.things),
        "start": draft.scenario_cell(draft.start),
        "heading": HEADINGS[draft.heading],
        "stages": mission,
    }


class GridDraft:
    """A layout with the agent and the things placed so far. A cell is flat: it is `y * width + x`."""

    def __init__(self, rng: Random, layout: Layout, named: list[Description]) -> None:
        self._rng = rng
        self._layout = layout
        self._named = named
        """The things that the mission names."""
        self.start: int = layout.ground.item(pick(rng, range(len(layout.ground))))
        self.heading = pick(rng, range(len(HEADINGS)))
        self.things: list[Thing] = []
        self._taken = {self.start}
        self._neighbourhood = [dx + dy * layout.width for dx in (-1, 0, 1) for dy in (-1, 0, 1)]
        self._steps_from_start = self._distances_through((layout.cells != WALL) & (layout.cells != LAVA))
        nearest_first = layout.free.take(self._steps_from_start.take(layout.free).argsort(kind="stable"))
        is_outdoors = layout.domain in furniture().outdoors
        far_share = _FAR_SHARE_OUTDOORS if is_outdoors else _FAR_SHARE
        self.far_cells = nearest_first[int(len(nearest_first) * (1 - far_share)) :]
        near_cells = nearest_first[: int(len(nearest_first) * _NEAR_SHARE_OUTDOORS)]
        self._cells_for_others = near_cells if is_outdoors else layout.free

    def add_doors(self, locks: int, min_locks: int) -> None:
        """Put a door in every doorway, lock up to `locks` of them, and add their keys."""
        rng = self._rng
        doorways = sorted(self._layout.doorways, key=self._steps_from_start.item)
        named_doors = [description for description in self._named if description.kind == "door"]
        door_colours = self._unnamed_colours("door")
        lock_colours = shuffled(
            rng, [colour for colour in self._unnamed_colours("key") if colour in door_colours]
        )
        if min(len(doorways) - len(named_doors), len(lock_colours)) < min_locks:
            raise NoRoom
        for door in named_doors:
            farthest_third = range(len(doorways) * 2 // 3, len(doorways))
            cell = doorways.pop(pick(rng, farthest_third))
            self.things.append(make_thing("door", door.colour, self.scenario_cell(cell)))
        locked = dict(zip(shuffled(rng, doorways)[:locks], lock_colours, strict=False))
        for cell in doorways:
            if cell in locked:
                self.things.append(make_thing("door", locked[cell], self.scenario_cell(cell), "locked"))
            else:
                self.things.append(make_thing("door", pick(rng, door_colours), self.scenario_cell(cell)))
        self._add_keys(locked)

    def _add_keys(self, locked: dict[int, str]) -> None:
        """Add a key for each lock, in a cell that the agent can reach once the nearer locks are open.

        `locked` has each locked door's colour, by its cell.
        """
        layout = self._layout
        # Rooms form a tree, so no other lock is on the way to the nearest lock.
        still_locked = sorted(locked, key=self._steps_from_start.item)
        while still_locked:
            passable = layout.cells != WALL
            passable.flat[still_locked] = False
            is_reachable = self._distances_through(passable).take(layout.free) < UNREACHABLE
            self._add("key", locked[still_locked.pop(0)], layout.free[is_reachable])

    def add_furniture(self) -> None:
        """Add the domain's furniture. What the mission seeks is put far away."""
        layout = self._layout
        sought = {str(description.kind) for description in self._named if description.colour is None}
        if layout.domain == "flat" and len(self.far_cells) > 0:
            self._furnish_rooms(sought)
        for _ in range(1 + layout.width // _WIDTH_PER_OUTDOOR_SET):
            for kind in furniture().outdoors.get(layout.domain, ()):
                self._add(kind, "grey", self.far_cells if kind in sought else self._cells_for_others)
        if not sought <= {thing.kind for thing in self.things}:
            raise NoRoom

    def _furnish_rooms(self, sought: set[str]) -> None:
        """Give each room of a flat a suite: furniture that stands together. Sought kinds go in a far room."""
        layout = self._layout
        rooms = shuffled(self._rng, layout.free_along_walls)
        suites = shuffled(self._rng, furniture().rooms)
        # Sort a far room and the suite with the sought furniture to the front, so that they are paired.
        far_room = layout.room_of.item(pick(self._rng, self.far_cells.tolist()))
        rooms.sort(key=lambda room: room != far_room)
        suites.sort(key=sought.isdisjoint)
        for index, room in enumerate(rooms):
            for kind in suites[index % len(suites)]:
                with suppress(NoRoom):  # A piece that does not fit in a small room is left out.
                    self._add(kind, "grey", layout.free_along_walls[room])

    def add_portable_things(self, count: int, lone_kind: str | None) -> None:
        """Add the mission's keys, balls and boxes, and enough of other than `lone_kind` to make `count`."""
        named = [description for description in self._named if description.kind in PORTABLE]
        kinds = [kind for kind in PORTABLE if kind != lone_kind]
        distractors = [(kind, colour) for kind in kinds for colour in self._unnamed_colours(kind)]
        for _ in range(count - len(named)):
            kind, colour = pick(self._rng, distractors)
            self._add(kind, colour, self._cells_for_others)
        for description in named:
            if description.side:
                cells = self._cells_on_side(description.side)
            elif description is self._named[-1]:
                cells = self.far_cells
            else:
                cells = self._layout.free
            self._add(str(description.kind), str(description.colour), cells)

    def claim_cell(self, candidates: Sequence[int] | Array) -> int:
        """Draw a cell that is not taken, and keep other things away from it. Raises `NoRoom` if it fails."""
        if len(candidates) == 0:
            raise NoRoom
        for _ in range(_MAX_TRIES):
            cell = int(candidates[int(self._rng.random() * len(candidates))])
            if cell not in self._taken:
                # Things that touch could block a way together.
                self._taken.update([cell + step for step in self._neighbourhood])
                return cell
        raise NoRoom

    def scenario_cell(self, cell: int) -> Cell:
        """Convert a flat cell to a scenario's coordinates."""
        y, x = divmod(cell, self._layout.width)
        return x - MARGIN, y - MARGIN

    def _add(self, kind: str, colour: str, candidates: Sequence[int] | Array) -> None:
        self.things.append(make_thing(kind, colour, self.scenario_cell(self.claim_cell(candidates))))

    def _unnamed_colours(self, kind: str) -> list[str]:
        """Return the colours in which a thing of this kind cannot be taken for one of the mission's."""
        named = [description.colour for description in self._named if description.kind == kind]
        return [colour for colour in COLOURS if colour not in named]

    def _distances_through(self, passable: Array) -> Array:
        """Return the steps from the start to each flat cell."""
        y, x = divmod(self.start, self._layout.width)
        return distances(passable, (x, y)).ravel()

    def _cells_on_side(self, side: str) -> Array:
        """Return the free cells of the starting room that are on this side of the agent."""
        layout = self._layout
        dx, dy = direction_of_side(self.heading, side)
        start_y, start_x = divmod(self.start, layout.width)
        ys, xs = divmod(layout.free, layout.width)
        is_on_side = (xs - start_x) * dx + (ys - start_y) * dy > 0
        is_in_start_room = layout.room_of.take(layout.free) == layout.room_of[self.start]
        cells: Array = layout.free[is_on_side & is_in_start_room]
        return cells
