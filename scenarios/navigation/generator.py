"""Generates navigation scenarios: furnishes a layout, draws a mission, and keeps it if it can be won."""

from collections.abc import Mapping
from random import Random
from typing import Annotated, Any, Literal, get_args

import numpy as np
from pydantic import BaseModel, Field

from ...core.errors import InputError
from ...core.jit import Array
from ...envs.navigation.cells import COLOURS, EMPTY, FURNITURE, GOAL, HEADINGS, MARGIN, TERRAIN, WALL
from ...envs.navigation.chart import Cell, beside, out_of_the_way
from ...envs.navigation.missions import PORTABLE, SIDES, Clause, Description, word_mission
from ...envs.navigation.scenario import NavigationScenario, Thing
from ...envs.navigation.search import components
from ...envs.navigation.text import COMMANDS
from ...envs.scenario import Scenario
from ..generate import IN_ORDER, ONE_OR_SEVERAL, ONE_OR_TWO, Generator, is_validation, pick
from .layouts import Layout, Place, Shape, between, draw_layout, furnishing, training_layout, training_layouts
from .terrain import DOORWAY
from .witness import witness

Task = Literal["reach", "find", "go_to", "pick_up", "open", "put_next", "and", "then"]
_VERBS = {"find": "go", "go_to": "go", "pick_up": "pick", "open": "open", "put_next": "put"}
_TRIES, _USUAL_LAYOUTS = 600, 1000
_LETTERS = np.full(256, ord("."), np.uint8)
_LETTERS[list(TERRAIN.values())] = list(map(ord, TERRAIN))


Size = Annotated[int, Field(ge=5, le=256)]
Rooms = Annotated[int, Field(ge=1, le=2000)]
Locks = Annotated[int, Field(ge=0, le=6)]
Clutter = Annotated[int, Field(ge=0, le=2000)]


class GridParameters(BaseModel, frozen=True, extra="forbid"):
    """Each pair is the fewest and the most."""

    places: Annotated[tuple[Place, ...], Field(min_length=1), ONE_OR_SEVERAL] = ("rooms", "maze", "flat")
    """Outdoor places are held out of every split unless they are named here."""
    size: Annotated[tuple[Size, Size], ONE_OR_TWO, IN_ORDER] = (13, 21)
    rooms: Annotated[tuple[Rooms, Rooms], ONE_OR_TWO, IN_ORDER] | None = None
    locks: Annotated[tuple[Locks, Locks], ONE_OR_TWO, IN_ORDER] = (0, 2)
    clutter: Annotated[tuple[Clutter, Clutter], ONE_OR_TWO, IN_ORDER] = (3, 8)
    tasks: Annotated[tuple[Task, ...], Field(min_length=1), ONE_OR_SEVERAL] = get_args(Task)
    layouts: Annotated[int, Field(ge=1, le=100_000)] | None = _USUAL_LAYOUTS


class GridGenerator(Generator[GridParameters]):
    parameters_type = GridParameters

    def __init__(self, split: str, parameters: Mapping[str, Any]) -> None:
        super().__init__(split, parameters)
        given = self.parameters
        places, portable = set(given.places), given.clutter[1] + given.locks[1] * ("rooms" in given.places)
        doors = bool(places & {"rooms", "flat"})
        possible = {"find": bool(places - {"rooms", "maze"}), "open": doors, "put_next": portable > 1}
        possible |= dict.fromkeys(["go_to", "pick_up"], portable > 0) | dict.fromkeys(
            ["and", "then"], portable > 1 or doors
        )
        self._tasks = [task for task in given.tasks if possible.get(task, True)]
        self._shape = Shape(given.places, given.size, given.rooms)
        self._seeds = (
            training_layouts(self._shape, given.layouts)
            if given.layouts and self.split != "environment"
            else []
        )
        if self._seeds and "layouts" in parameters and len(self._seeds) < (given.layouts or 0):
            raise InputError(
                f"these parameters allow only about {len(self._seeds)} layouts, not {given.layouts}"
            )

    def identity(self, scenario: Scenario) -> str:
        return scenario.id if self._seeds else scenario.layout_id

    def make(self, random: Random, tags: dict[str, str]) -> NavigationScenario:
        tasks = list(self._tasks)
        while tasks:
            tasks.remove(task := pick(random, tasks))
            for attempt in range(_TRIES):
                if self._seeds:
                    layout = training_layout(self._shape, pick(random, self._seeds))
                else:
                    layout = draw_layout(random, self._shape, unseen=self.split == "environment")
                # Where the grid has room for a long way, a short one is no test.
                size = len(layout.cells) - 2 * MARGIN
                shortest = min(3 * (size - 6), 27) if 2 * attempt < _TRIES else 1
                if scenario := self._try(random, task, layout, shortest, tags):
                    return scenario
        raise InputError("no grid of these parameters has room for the locks, clutter and tasks asked for")

    def _try(
        self, random: Random, task: Task, layout: Layout, shortest: int, tags: dict[str, str]
    ) -> NavigationScenario | None:
        furnished = layout.place not in ("rooms", "maze")
        if (task == "find" and not furnished) or (task == "open" and len(layout.rooms) < 2):
            return None
        draft = _Draft(random, layout)
        try:
            draft.lock(
                between(random, self.parameters.locks) * (layout.place == "rooms"), self.parameters.locks[0]
            )
            if furnished:
                draft.furnish()
            for _ in range(between(random, self.parameters.clutter)):
                draft.add(pick(random, PORTABLE), pick(random, COLOURS))
            stages = draft.mission(task)
        except _NoRoom:
            return None
        instruction = word_mission(stages, last_first=random.random() < 0.5)
        goal = [word_mission(stages), *map(str, np.argwhere(draft.cells == GOAL).tolist())]
        if self.split != "environment" and is_validation(layout.id, goal) != (self.split == "validation"):
            return None
        inner = slice(MARGIN, -MARGIN)
        ground, clauses = int((layout.cells != WALL).sum()), max(1, sum(map(len, stages)))
        try:
            scenario = NavigationScenario(
                instruction=f"{instruction}.",
                # Enough to see the whole grid and then do the mission. It says nothing of where things are.
                max_steps=40 + ground * (1 + clauses + draft.locks) * (2 if layout.rooms else 3) // 2,
                tags=tags | {"task": task, "place": layout.place},
                grid=tuple(row.tobytes().decode() for row in _LETTERS[draft.cells[inner, inner]]),
                things=tuple(draft.things),
                start=(draft.start[0] - MARGIN, draft.start[1] - MARGIN),
                heading=pick(random, HEADINGS),  # type: ignore[arg-type]
                stages=stages,
            )
        except ValueError:  # Nothing lies on the side that the mission names.
            return None
        moves = witness(scenario)
        if not moves or not shortest <= len(moves) <= scenario.max_steps:
            return None
        return scenario.model_copy(update={"witness": tuple(COMMANDS[move] for move in moves)})


class _NoRoom(Exception):
    """This draw does not work out."""


class _Draft:
    def __init__(self, random: Random, layout: Layout) -> None:
        self._random, self._layout = random, layout
        self.cells, self.locks = layout.cells.copy(), 0
        self.start = self._cell(self.cells == EMPTY)
        self.things: list[Thing] = []
        self._free = out_of_the_way(self.cells)
        self._free[self.start[::-1]] = False

    def lock(self, count: int, least: int) -> None:
        """Hang the doors. Each lock's key lies where the locks before it allow the agent to go."""
        doorways = [(x, y) for y, x in np.argwhere(self.cells == DOORWAY).tolist()]
        if self._layout.place == "rooms" and len(doorways) < least:
            raise _NoRoom
        doorways.sort(key=lambda _: self._random.random())
        colours: list[Any] = sorted(COLOURS, key=lambda _: self._random.random())
        self.locks = min(count, len(doorways))
        for index, cell in enumerate(doorways):
            locked = index < self.locks
            self._put(
                Thing(
                    "door",
                    colours[index] if locked else pick(self._random, colours),
                    _inner(cell),
                    "locked" if locked else "closed",
                )
            )
        shut = dict(zip(doorways[: self.locks], colours, strict=False))
        while shut:
            walls = self.cells == WALL
            for x, y in shut:
                walls[y, x] = True
            labels = components(~walls)
            reached = labels == labels[self.start[::-1]]
            door = next(cell for cell in shut if beside(reached)[cell[::-1]])
            self.add("key", shut.pop(door), reached)

    def furnish(self) -> None:
        sets, against_wall = furnishing().rooms, beside(self.cells == WALL)
        for index, (left, top, right, bottom) in enumerate(
            sorted(self._layout.rooms, key=lambda _: self._random.random())
        ):
            room = np.zeros_like(against_wall)
            room[top + MARGIN : bottom + MARGIN, left + MARGIN : right + MARGIN] = True
            for kind in sets[index % len(sets)]:
                if (self._free & room & against_wall).any():
                    self.add(kind, "grey", room & against_wall)
        for kind in furnishing().outdoors.get(self._layout.place, ()) * (1 + len(self.cells) // 16):
            self.add(kind, "grey")

    def add(self, kind: str, colour: str, where: Array | None = None) -> None:
        self._put(Thing(kind, colour, _inner(self._claim(where))))  # type: ignore[arg-type]

    def mission(self, task: str) -> tuple[tuple[Clause, ...], ...]:
        if task == "reach":
            self.cells[self._claim(None)[::-1]] = GOAL
            return ()
        if task not in ("and", "then"):
            return ((self._clause(task, []),),)
        simple = ["go_to", "pick_up", "put_next", *["open"] * (len(self._layout.rooms) > 1)]
        used: list[Thing] = []
        first, second = (self._clause(pick(self._random, simple), used) for _ in range(2))
        return ((first, second),) if task == "and" else ((first,), (second,))

    def _clause(self, task: str, used: list[Thing]) -> Clause:
        kinds = FURNITURE if task == "find" else ("door",) if task == "open" else PORTABLE
        what = self._describe(kinds, used)
        return Clause(_VERBS[task], what, self._describe(PORTABLE, used) if task == "put_next" else None)  # type: ignore[arg-type]

    def _describe(self, kinds: tuple[str, ...], used: list[Thing]) -> Description:
        taken = {(thing.kind, thing.colour) for thing in used}
        choices = [
            t
            for t in self.things
            if t.kind in kinds and (t.kind, t.colour) not in taken and t.state != "locked"
        ]
        if not choices:
            raise _NoRoom
        used.append(thing := pick(self._random, choices))
        if thing.kind in FURNITURE:
            return Description(thing.kind)
        side: Any = (
            pick(self._random, list(SIDES)) if self._layout.rooms and self._random.random() < 0.3 else None
        )
        return Description(thing.kind, thing.colour, side)

    def _claim(self, where: Array | None) -> Cell:
        x, y = self._cell(self._free if where is None else self._free & where)
        self._free[y - 1 : y + 2, x - 1 : x + 2] = False  # Things that touch could close a way together.
        return x, y

    def _put(self, thing: Thing) -> None:
        assert thing.at
        self.cells[thing.at[1] + MARGIN, thing.at[0] + MARGIN] = thing.code
        self.things.append(thing)

    def _cell(self, among: Array) -> Cell:
        if not len(found := np.flatnonzero(among)):
            raise _NoRoom
        y, x = divmod(found.item(int(self._random.random() * len(found))), among.shape[1])
        return x, y


def _inner(cell: Cell) -> Cell:
    return cell[0] - MARGIN, cell[1] - MARGIN
