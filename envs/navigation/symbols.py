"""A chart in PDDL: its places and things as facts, and the domain's actions as moves."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from itertools import product

import numpy as np

from ...core.jit import Array
from ...planners.task import Fact, format_fact
from .arrays import Grids, Move
from .cells import AHEAD, UNKNOWN, Sort, colour_of, kind_of
from .chart import Cell, Chart, beside, having
from .missions import PORTABLE, Description, Stages
from .packing import chart_of
from .scenario import NavigationScenario
from .search import components


class Places:
    """A chart as places and things with names. Things that are not among `including` count as walls."""

    def __init__(self, chart: Chart, including: Collection[int] | None = None) -> None:
        self.chart = chart
        self.labels = components(having(chart.cells, Sort.EMPTY, Sort.FLOOR))
        """For each cell, the index of its place in `names`, or 0."""
        _, firsts = np.unique(self.labels, return_index=True)
        self.names = [
            "",
            *(
                self._name("ground", divmod(first, chart.cells.shape[1])[::-1])
                for first in firsts[1:].tolist()
            ),
        ]
        self.grounds = len(self.names)
        self.things: dict[str, int] = {}
        standing = chart.pose[:2]
        for index, thing in chart.things.items():
            if thing.code >> 3 != Sort.WALL and (
                including is None or index in including or thing.at in (None, standing)
            ):
                self.things[self._name(f"{colour_of(thing.code)}-{kind_of(thing.code)}", thing.at)] = index
        cells = [at for index in self.things.values() if (at := chart.things[index].at)]
        self._amid = {cell: ground for cell in cells if (ground := self._ground_around(cell))}
        spots = [cell for cell in cells if cell not in self._amid]
        for cell in [
            *spots,
            standing,
            *map(tuple, np.argwhere(having(chart.cells, Sort.GOAL))[:, ::-1].tolist()),
        ]:
            if not self.labels[cell[::-1]]:
                self.labels[cell[::-1]] = len(self.names)
                self.names.append(self._name("spot", cell))

    def _ground_around(self, cell: Cell) -> int:
        """The stretch of ground that a loose thing lies in, as if dropped there, if it parts nothing."""
        around = [(cell[1] + down, cell[0] + across) for across, down in AHEAD]
        labels = {self.labels.item(other) for other in around if self.chart.cells[other] >> 3 != Sort.WALL}
        loose = kind_of(self.chart.cells.item(cell[::-1])) in PORTABLE
        return int(labels.pop()) if loose and len(labels) == 1 else 0

    def _name(self, word: str, cell: Cell | None) -> str:
        """By where it is from the start, as in "spot-3e1n", since that is all that the agent can know."""
        if cell is None:
            return f"{word}-held"
        x, y = cell[0] - self.chart.start[0], cell[1] - self.chart.start[1]
        return f"{word}-{abs(x)}{'ew'[x < 0]}{abs(y)}{'sn'[y < 0]}"

    def place_of(self, cell: Cell) -> str:
        return self.names[self._amid.get(cell) or int(self.labels[cell[::-1]])]

    def facts(self) -> Iterator[Fact]:
        chart, labels, names = self.chart, self.labels, self.names
        yield "at", self.place_of(chart.pose[:2])
        for name in names[1 : self.grounds]:
            yield from (("ground", name), ("next", name, name))
        for first, second in ((labels[1:], labels[:-1]), (labels[:, 1:], labels[:, :-1])):
            apart = (first != second) & (first > 0) & (second > 0)
            for one, other in dict.fromkeys(zip(first[apart].tolist(), second[apart].tolist(), strict=True)):
                yield from (("next", names[one], names[other]), ("next", names[other], names[one]))
        for predicate, cells in [
            ("free", having(chart.cells, Sort.EMPTY, Sort.FLOOR, Sort.OPEN, Sort.GOAL)),
            ("frontier", beside(chart.cells == UNKNOWN) & ~having(chart.cells, Sort.GOAL)),
            ("goal-square", having(chart.cells, Sort.GOAL)),
        ]:
            yield from ((predicate, names[label]) for label in sorted(set(labels[cells].tolist()) - {0}))
        yield from [("empty-handed",)] * (chart.held is None)
        things = {name: chart.things[index] for name, index in sorted(self.things.items())}
        for name, (code, at, _) in things.items():
            yield ("on", name, self.place_of(at)) if at else ("holding", name)
            yield from (("thing-kind", name, f"a-{kind_of(code)}"), ("thing-colour", name, colour_of(code)))
            traits = {"portable": kind_of(code) in PORTABLE, "door": kind_of(code) == "door"}
            traits |= {"shut": code >> 3 in (Sort.CLOSED, Sort.LOCKED), "locked": code >> 3 == Sort.LOCKED}
            yield from ((trait, name) for trait, has in traits.items() if has)
            if traits["locked"]:
                yield from (
                    ("opens", key, name)
                    for key, one in things.items()
                    if one.code == Sort.KEY << 3 | code & 7
                )

    def mission(
        self, stages: Stages, meant_by: Callable[[Description], Iterable[int]], done: int = 0
    ) -> Iterator[Fact]:
        clauses = [(number, clause) for number, stage in enumerate(stages) for clause in stage]
        for index, (stage, clause) in enumerate(clauses):
            yield from [("done", f"clause{index}")] * (done >> index & 1)
            yield from (
                ("follows", f"clause{index}", f"clause{n}")
                for n, (own, _) in enumerate(clauses)
                if own < stage
            )
            for verb, description in ((clause.verb, clause.what), ("beside", clause.beside)):
                meant = set(meant_by(description) if description else ())
                yield from (
                    (f"wants-{verb}", f"clause{index}", name)
                    for name, n in sorted(self.things.items())
                    if n in meant
                )

    def problem(self, mission: Iterable[Fact], clauses: int, goal: str) -> str:
        facts = dict.fromkeys([*self.facts(), *mission])
        objects: Mapping[str, Iterable[str]] = {
            "place": self.names[1:],
            "thing": self.things,
            "clause": [f"clause{index}" for index in range(clauses)],
            **{
                sort: sorted({fact[2] for fact in facts if fact[0] == f"thing-{sort}"})
                for sort in ("kind", "colour")
            },
        }
        declared = "\n    ".join(f"{' '.join(names)} - {sort}" for sort, names in objects.items() if names)
        init = "\n    ".join(map(format_fact, facts))
        sections = f"  (:objects\n    {declared})\n  (:init\n    {init})\n  {goal}"
        return f"(define (problem mission) (:domain navigation)\n{sections})\n"

    def moves(self, action: Fact) -> list[Move] | None:
        """How to do an action whose precondition holds. None where the cells are too tight for it."""
        chart, (verb, *names) = self.chart, action
        if verb == "walk":
            return chart.face(self.cells_of(names[1]), Move.FORWARD)
        if verb == "explore":
            return chart.face((chart.cells == UNKNOWN) & beside(self.cells_of(names[0])))
        if verb == "drop":
            return chart.drop(self.cells_of(names[1]))
        target = chart.mask(chart.things[self.things[names[verb == "put"]]].at)
        if verb == "put":
            return chart.drop(beside(target))
        walk = chart.face(target, {"face": None, "pick": Move.PICK_UP}.get(verb, Move.TOGGLE))
        return [Move.WAIT] if walk == [] else walk

    def cells_of(self, place: str) -> Array:
        cells: Array = self.labels == self.names.index(place)
        return cells

    def actions(self, facts: Collection[Fact]) -> Iterator[Fact]:
        """Those whose preconditions hold, given these places' facts and the mission's."""
        here, held = self.place_of(self.chart.pose[:2]), [fact[1] for fact in facts if fact[0] == "holding"]
        near = {fact[2] for fact in facts if fact[:2] == ("next", here)}
        yield from (("walk", here, there) for there in near - {here} if ("free", there) in facts)
        yield from [("explore", here)] * (("frontier", here) in facts)
        held_on_ground = held * (("ground", here) in facts)
        yield from (("drop", thing, here) for thing in held_on_ground)
        for _, thing, there in (fact for fact in facts if fact[0] == "on" and fact[2] in near):
            unlocks = ("locked", thing) not in facts or any(("opens", key, thing) in facts for key in held)
            for verb, allowed in {
                "face": True,
                "open": ("shut", thing) in facts and unlocks,
                "close": ("door", thing) in facts and ("shut", thing) not in facts,
                "pick": ("portable", thing) in facts and not held,
            }.items():
                yield from [(verb, thing, here, there)] * allowed
            for moved, clause in product(held_on_ground, (f"clause{index}" for index in range(4))):
                if ("wants-put", clause, moved) in facts and ("wants-beside", clause, thing) in facts:
                    yield "put", moved, thing, here, there


def goal_of(clauses: Iterable[int]) -> str:
    wanted = " ".join(f"(done clause{index})" for index in clauses)
    return f"(:goal (and {wanted or '(arrived)'}))"


def true_problem(scenario: NavigationScenario, grids: Grids) -> str:
    places, clauses = Places(chart_of(scenario, grids, only_seen=False)), sum(map(len, scenario.stages))
    mission = places.mission(scenario.stages, scenario.meant_by, grids.agent["done"].item())
    return places.problem(mission, clauses, goal_of(range(clauses)))
