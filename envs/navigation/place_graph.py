"""Abstracts a map into the places and things of `domain.pddl`, and writes them as facts and problems.

A place is either *ground*, a connected stretch of empty cells, or a *spot*, the one cell of a door, a goal
square or a thing that may be in the way.
"""

from collections.abc import Callable, Collection, Iterable, Iterator

import numpy as np

from ...core.jit import Array
from ...planners.task import Fact, format_fact
from .arrays import GridArrays
from .bits import has_bit
from .cells import (
    UNKNOWN,
    CellType,
    colour_of,
    is_door,
    is_portable,
    is_shut_door,
    kind_of,
    type_of,
    with_type,
)
from .geometry import DIRECTIONS, Cell
from .grid_map import GridMap
from .grid_search import components
from .masks import cells_in, next_to, of_type
from .missions import Description, Stages, clauses_of, stage_numbers
from .scenario import NavigationScenario
from .unpacking import agent_state, true_map

MeantBy = Callable[[Description], Iterable[int]]
"""A function from a description to the indices of the things that fit: a scenario's or map's `meant_by`."""
_NO_PLACE = 0


class PlaceGraph:
    """A map's places and things, with their PDDL names.

    If `including` is given, only the things with those indices are kept. The others count as walls, which
    keeps a problem small. What the agent holds or stands on is always kept.
    """

    def __init__(self, grid_map: GridMap, including: Collection[int] | None = None) -> None:
        self.map = grid_map
        self.things = self._name_things(including)
        """Each thing's index on the map, by its name."""
        self._labels = components(of_type(grid_map.cells, CellType.EMPTY, CellType.FLOOR))
        """int32 (height, width): the index of each cell's place in `_names`."""
        self._grounds = self._name_grounds()
        self._names = ["", *self._grounds]
        self._ground_under: dict[Cell, int] = {}
        """For each loose thing that is in nobody's way, the label of the ground around it."""
        self._add_spots()

    def _name(self, word: str, cell: Cell | None) -> str:
        """Name something by its offset from the start: "spot-3e1n" is 3 cells east and 1 north."""
        if cell is None:
            return f"{word}-held"
        x, y = self.map.offset_from_start(cell)
        east_or_west = "w" if x < 0 else "e"
        south_or_north = "n" if y < 0 else "s"
        return f"{word}-{abs(x)}{east_or_west}{abs(y)}{south_or_north}"

    def _name_things(self, including: Collection[int] | None) -> dict[str, int]:
        things = {}
        for index, thing in self.map.things.items():
            is_with_agent = thing.at in (None, self.map.pose[:2])
            is_included = including is None or index in including or is_with_agent
            if is_included and kind_of(thing.code) != "wall":
                things[self._name(f"{colour_of(thing.code)}-{kind_of(thing.code)}", thing.at)] = index
        return things

    def _name_grounds(self) -> list[str]:
        """Name each stretch of ground after its first cell."""
        _, first_cells = np.unique(self._labels, return_index=True)
        names = []
        for flat_cell in first_cells[1:].tolist():  # The first label is _NO_PLACE.
            y, x = divmod(flat_cell, self._labels.shape[1])
            names.append(self._name("ground", (x, y)))
        return names

    def _add_spots(self) -> None:
        """Make a spot for each thing that may be in the way, each goal square, and the agent if off ground.

        A portable thing that only one stretch of ground (and walls) touches lies on that ground instead.
        """
        spots = []
        for index in self.things.values():
            cell = self.map.things[index].at
            if cell is None:
                continue
            ground = self._ground_around(cell)
            if ground == _NO_PLACE:
                spots.append(cell)
            else:
                self._ground_under[cell] = ground
        goal_squares = cells_in(of_type(self.map.cells, CellType.GOAL))
        for x, y in [*spots, self.map.pose[:2], *goal_squares]:
            if self._labels[y, x] == _NO_PLACE:
                self._labels[y, x] = len(self._names)
                self._names.append(self._name("spot", (x, y)))

    def _ground_around(self, cell: Cell) -> int:
        """Return the label of the ground around a portable thing, if nothing else but walls touches it."""
        if not is_portable(self.map.code_at(cell)):
            return _NO_PLACE
        x, y = cell
        labels: set[int] = set()
        for dx, dy in DIRECTIONS:
            if kind_of(self.map.cells.item(y + dy, x + dx)) != "wall":
                labels.add(self._labels.item(y + dy, x + dx))
        return labels.pop() if len(labels) == 1 else _NO_PLACE

    def place_of(self, cell: Cell) -> str:
        """Return the name of the place that a cell belongs to."""
        x, y = cell
        label: int = self._ground_under.get(cell, self._labels.item(y, x))
        return self._names[label]

    def mask_of(self, place: str) -> Array:
        """Return the mask of a place's cells."""
        mask: Array = self._labels == self._names.index(place)
        return mask

    def facts(self) -> Iterator[Fact]:
        """Yield the facts about the agent, the places and the things. Some may come twice."""
        yield "at", self.place_of(self.map.pose[:2])
        for ground in self._grounds:
            yield "ground", ground
            yield "next", ground, ground
        yield from self._adjacency_facts()
        yield from self._place_facts()
        if self.map.held is None:
            yield ("empty-handed",)
        yield from self._thing_facts()

    def _adjacency_facts(self) -> Iterator[Fact]:
        labels, names = self._labels, self._names
        vertical_pairs = labels[1:], labels[:-1]
        horizontal_pairs = labels[:, 1:], labels[:, :-1]
        for firsts, seconds in (vertical_pairs, horizontal_pairs):
            is_border = (firsts != seconds) & (firsts != _NO_PLACE) & (seconds != _NO_PLACE)
            borders = zip(firsts[is_border].tolist(), seconds[is_border].tolist(), strict=True)
            for first, second in dict.fromkeys(borders):
                yield "next", names[first], names[second]
                yield "next", names[second], names[first]

    def _place_facts(self) -> Iterator[Fact]:
        cells = self.map.cells
        goal_squares = of_type(cells, CellType.GOAL)
        masks = {
            "free": of_type(cells, CellType.EMPTY, CellType.FLOOR, CellType.OPEN_DOOR, CellType.GOAL),
            "frontier": next_to(cells == UNKNOWN) & ~goal_squares,
            "goal-square": goal_squares,
        }
        for predicate, mask in masks.items():
            for label in sorted(set(self._labels[mask].tolist()) - {_NO_PLACE}):
                yield predicate, self._names[label]

    def _thing_facts(self) -> Iterator[Fact]:
        things = {name: self.map.things[index] for name, index in sorted(self.things.items())}
        for name, thing in things.items():
            if thing.at:
                yield "on", name, self.place_of(thing.at)
            else:
                yield "holding", name
            yield "thing-kind", name, f"a-{kind_of(thing.code)}"
            yield "thing-colour", name, colour_of(thing.code)
            if is_portable(thing.code):
                yield "portable", name
            if is_door(thing.code):
                yield "door", name
            if is_shut_door(thing.code):
                yield "shut", name
            if type_of(thing.code) == CellType.LOCKED_DOOR:
                yield "locked", name
                key_code = with_type(thing.code, CellType.KEY)
                yield from (("opens", key, name) for key, other in things.items() if other.code == key_code)

    def mission_facts(self, stages: Stages, meant_by: MeantBy, done: int = 0) -> Iterator[Fact]:
        """Yield the facts about a mission's clauses. `done` has a bit for each clause that is met."""
        stage_of = stage_numbers(stages)
        for index, clause in enumerate(clauses_of(stages)):
            name = clause_name(index)
            if has_bit(done, index):
                yield "done", name
            for other, other_stage in enumerate(stage_of):
                if other_stage < stage_of[index]:
                    yield "follows", name, clause_name(other)
            for thing in self._names_of(meant_by(clause.what)):
                yield f"wants-{clause.verb}", name, thing
            if clause.beside:
                for thing in self._names_of(meant_by(clause.beside)):
                    yield "wants-beside", name, thing

    def _names_of(self, things: Iterable[int]) -> list[str]:
        wanted = set(things)
        return sorted(name for name, index in self.things.items() if index in wanted)

    def problem(self, mission_facts: Iterable[Fact], clause_count: int, goal: str) -> str:
        """Return the text of a PDDL problem. `goal` is its whole `(:goal ...)` section."""
        codes = [self.map.things[index].code for index in self.things.values()]
        objects = {
            "place": self._names[1:],
            "thing": list(self.things),
            "clause": [clause_name(index) for index in range(clause_count)],
            "kind": sorted({f"a-{kind_of(code)}" for code in codes}),
            "colour": sorted({colour_of(code) for code in codes}),
        }
        declarations = [f"{' '.join(names)} - {pddl_type}" for pddl_type, names in objects.items() if names]
        facts = map(format_fact, dict.fromkeys([*self.facts(), *mission_facts]))
        sections = [_section("objects", declarations), _section("init", facts), goal]
        return "(define (problem mission) (:domain navigation)\n  " + "\n  ".join(sections) + ")\n"


def _section(keyword: str, lines: Iterable[str]) -> str:
    return f"(:{keyword}\n    " + "\n    ".join(lines) + ")"


def clause_name(index: int) -> str:
    """Return a clause's name in PDDL."""
    return f"clause{index}"


def goal_of(clauses: Iterable[int]) -> str:
    """Return the `(:goal ...)` section for meeting these clauses or, with none, reaching a goal square."""
    wanted = " ".join(f"(done {clause_name(index)})" for index in clauses)
    return f"(:goal (and {wanted or '(arrived)'}))"


def true_problem(scenario: NavigationScenario, grids: GridArrays) -> str:
    """Return the PDDL problem of winning from a state, with nothing hidden."""
    graph = PlaceGraph(true_map(scenario, grids))
    mission_facts = graph.mission_facts(scenario.stages, scenario.meant_by, agent_state(grids).done)
    clause_count = len(clauses_of(scenario.stages))
    return graph.problem(mission_facts, clause_count, goal_of(range(clause_count)))
