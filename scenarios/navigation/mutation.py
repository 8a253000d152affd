"""Makes one small, random change to a scenario: to its walls, its clutter, or where the agent or goal is."""

from random import Random
from typing import Any

from ...core.rng import pick
from ...envs.navigation.cells import COLOURS, EMPTY, GOAL, PORTABLE, WALL
from ...envs.navigation.geometry import DIRECTIONS, HEADINGS, MARGIN, Cell
from ...envs.navigation.missions import descriptions_of
from ...envs.navigation.scenario import NavigationScenario, grid_rows, layout_id_of
from .layouts import draw_between
from .placement import NoRoom, make_thing

_MAX_TRIES = 20
_MAX_WALL_LENGTH = 4
_FIELD_NAMES = tuple(NavigationScenario.model_fields)


class Mutation:
    """A scenario with one change, which may have left it unwinnable or moved it to another split.

    The constructor draws and makes the change, and raises `NoRoom` if that change cannot be made.
    """

    def __init__(self, scenario: NavigationScenario, rng: Random, may_change_walls: bool) -> None:
        self._scenario = scenario
        self._rng = rng
        self._named = descriptions_of(scenario.stages)
        self._cells = scenario.cells()[MARGIN:-MARGIN, MARGIN:-MARGIN]
        self._things = list(scenario.things)
        self._start = scenario.start
        self._heading: str = scenario.heading

        changes = [self._move_agent, self._move_goal, self._add_thing, self._remove_thing]
        if may_change_walls:  # Adding a wall is likelier than removing one, so that grids grow harder.
            changes += [self._add_wall, self._add_wall, self._add_wall, self._remove_wall]
        change = pick(rng, changes)
        change()

    def layout_id(self) -> str:
        """Return the changed scenario's layout id."""
        return layout_id_of(self._cells, self._scenario.jammed)

    def fields(self) -> dict[str, Any]:
        """Return the changed scenario's fields, unchecked. Its witness and step limit are out of date."""
        scenario = self._scenario
        fields = {name: getattr(scenario, name) for name in _FIELD_NAMES}
        return fields | {
            "grid": grid_rows(self._cells),
            "things": tuple(self._things),
            "start": self._start,
            "heading": self._heading,
            "tags": {key: value for key, value in scenario.tags.items() if key != "pair"},
        }

    def _move_agent(self) -> None:
        self._start = self._draw_cell(EMPTY)
        self._heading = pick(self._rng, HEADINGS)

    def _move_goal(self) -> None:
        """Move one of the things that the mission names or, if it names none, the goal square."""
        x, y = self._draw_cell(EMPTY)
        if not self._named:
            self._cells[self._cells == GOAL] = EMPTY
            self._cells[y, x] = GOAL
            return
        description = pick(self._rng, self._named)
        index = pick(self._rng, self._scenario.meant_by(description))
        thing = self._things[index]
        if thing.kind not in PORTABLE:
            raise NoRoom
        self._things[index] = make_thing(thing.kind, thing.colour, (x, y))

    def _add_thing(self) -> None:
        """Add a thing of another kind than the mission's first, which it may call just "the ball"."""
        first_kinds = [description.kind for description in self._named[:1]]
        kind = pick(self._rng, [kind for kind in PORTABLE if kind not in first_kinds])
        colour = pick(self._rng, COLOURS)
        self._things.append(make_thing(kind, colour, self._draw_cell(EMPTY)))

    def _remove_thing(self) -> None:
        """Remove a key, ball or box of a kind that the mission does not name.

        Things of a named kind are kept, since a second one may be what makes the instruction ambiguous.
        """
        unnamed_kinds = set(PORTABLE) - {description.kind for description in self._named}
        clutter = [thing for thing in self._things if thing.kind in unnamed_kinds]
        if not clutter:
            raise NoRoom
        self._things.remove(pick(self._rng, clutter))

    def _add_wall(self) -> None:
        self._replace_run(EMPTY, WALL)

    def _remove_wall(self) -> None:
        self._replace_run(WALL, EMPTY)

    def _replace_run(self, old_code: int, new_code: int) -> None:
        """Replace a short, straight run of cells."""
        x, y = self._draw_cell(old_code)
        dx, dy = pick(self._rng, DIRECTIONS)
        for _ in range(draw_between(self._rng, (1, _MAX_WALL_LENGTH))):
            if not self._may_replace(x, y, old_code):
                break
            self._cells[y, x] = new_code
            x, y = x + dx, y + dy

    def _draw_cell(self, code: int) -> Cell:
        """Draw a cell that has this code and may be replaced."""
        height, width = self._cells.shape
        for _ in range(_MAX_TRIES):
            x = pick(self._rng, range(1, width - 1))
            y = pick(self._rng, range(1, height - 1))
            if self._may_replace(x, y, code):
                return x, y
        raise NoRoom

    def _may_replace(self, x: int, y: int, code: int) -> bool:
        height, width = self._cells.shape
        is_inside_outer_wall = 0 < x < width - 1 and 0 < y < height - 1
        is_reserved = (x, y) in (self._scenario.start, self._scenario.glitch)
        return is_inside_outer_wall and not is_reserved and self._cells[y, x] == code
