"""Small edits of a scenario: its walls, its clutter, and where the agent and the goal are."""

from collections.abc import Callable
from random import Random
from typing import Any

from ...core.rng import pick
from ...envs.navigation.cells import AHEAD, COLOURS, EMPTY, GOAL, HEADINGS, MARGIN, WALL
from ...envs.navigation.chart import Cell
from ...envs.navigation.missions import PORTABLE
from ...envs.navigation.scenario import NavigationScenario, layout_id
from .staging import NoRoom, rows_of, thing

_TRIES, _LONGEST_WALL = 20, 4


class Edit:
    """A scenario with one change, which may leave it unwinnable or in another split."""

    def __init__(self, scenario: NavigationScenario, random: Random, walls: bool) -> None:
        self._scenario, self._random = scenario, random
        self._cells = scenario.cells()[MARGIN:-MARGIN, MARGIN:-MARGIN]
        self._things = list(scenario.things)
        self._pose: dict[str, object] = {"start": scenario.start, "heading": scenario.heading}
        self._wanted = [
            one
            for stage in scenario.stages
            for clause in stage
            for one in (clause.what, clause.beside)
            if one
        ]
        edits: list[Callable[[], None]] = [
            self._move_agent,
            self._move_goal,
            self._add_thing,
            self._remove_thing,
        ]
        pick(random, edits + [self._add_wall, self._add_wall, self._add_wall, self._remove_wall] * walls)()

    def layout_id(self) -> str:
        cells = self._cells.copy()
        if self._scenario.jammed:
            cells[self._scenario.jammed[::-1]] = WALL
        return layout_id(cells)

    def fields(self) -> dict[str, Any]:
        tags = {key: value for key, value in self._scenario.tags.items() if key != "pair"}
        changes = {"grid": rows_of(self._cells), "things": tuple(self._things), "tags": tags}
        return self._scenario._fields() | self._pose | changes

    def _move_agent(self) -> None:
        self._pose = {"start": self._cell(EMPTY), "heading": pick(self._random, HEADINGS)}

    def _move_goal(self) -> None:
        x, y = self._cell(EMPTY)
        if not self._wanted:
            self._cells[self._cells == GOAL] = EMPTY
            self._cells[y, x] = GOAL
            return
        index = pick(self._random, self._scenario.meant_by(pick(self._random, self._wanted)))
        if self._things[index].kind not in PORTABLE:
            raise NoRoom
        self._things[index] = thing(self._things[index].kind, self._things[index].colour, (x, y))

    def _add_thing(self) -> None:
        self._things.append(
            thing(pick(self._random, PORTABLE), pick(self._random, COLOURS), self._cell(EMPTY))
        )

    def _remove_thing(self) -> None:
        """None of a kind that the mission names, which may be what makes it ambiguous."""
        kinds = set(PORTABLE) - {one.kind for one in self._wanted}
        if not (clutter := [one for one in self._things if one.kind in kinds]):
            raise NoRoom
        self._things.remove(pick(self._random, clutter))

    def _add_wall(self) -> None:
        self._fill(EMPTY, WALL)

    def _remove_wall(self) -> None:
        self._fill(WALL, EMPTY)

    def _fill(self, old: int, new: int) -> None:
        """A straight run of cells."""
        (x, y), (across, down) = self._cell(old), pick(self._random, AHEAD)
        for _ in range(pick(self._random, range(_LONGEST_WALL)) + 1):
            if self._may_change(x, y, old):
                self._cells[y, x] = new
                x, y = x + across, y + down

    def _cell(self, code: int) -> Cell:
        height, width = self._cells.shape
        for _ in range(_TRIES):
            x, y = pick(self._random, range(1, width - 1)), pick(self._random, range(1, height - 1))
            if self._may_change(x, y, code):
                return x, y
        raise NoRoom

    def _may_change(self, x: int, y: int, code: int) -> bool:
        height, width = self._cells.shape
        inside = 0 < x < width - 1 and 0 < y < height - 1
        return (
            inside
            and self._cells[y, x] == code
            and (x, y) not in (self._scenario.start, self._scenario.glitch)
        )
