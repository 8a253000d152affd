"""Puts surprises into a finished scenario, where its witness's way suggests that they will be met."""

from random import Random
from typing import Any

import numpy as np

from ...core.rng import pick
from ...envs.navigation.arrays import VIEW, Move
from ...envs.navigation.cells import AHEAD, COLOURS, EMPTY, LAVA, MARGIN, WALL, Sort, code_of
from ...envs.navigation.chart import Cell, beside, having
from ...envs.navigation.missions import PORTABLE
from ...envs.navigation.scenario import NavigationScenario, Sign
from ...envs.navigation.search import FAR, distances, out_of_the_way
from ...envs.navigation.text import COMMANDS
from ..surprises import Surprise
from .phrasing import name, phrasing_named, trained
from .staging import rows_of, thing


def surprised(
    scenario: NavigationScenario, random: Random, names: tuple[Surprise, ...]
) -> NavigationScenario:
    plot = _Plot(scenario, random)
    for surprise in names:
        getattr(plot, surprise)()
    return scenario.model_copy(update=plot.changes | {"tags": scenario.tags | {"surprises": ",".join(names)}})


class _Plot:
    """A method a surprise. None of them stands in the witness's way."""

    def __init__(self, scenario: NavigationScenario, random: Random) -> None:
        self._scenario, self._random, self._cells = scenario, random, scenario.cells()
        self._first = scenario.stages[0][0].what if scenario.stages else None
        self.changes: dict[str, Any] = {"things": list(scenario.things)}
        self._way: list[tuple[Move, Cell, Cell]] = []
        """Each move, with the cell that it is made from and the one that it faces."""
        x, y, heading = scenario.pose
        for move in (Move(COMMANDS.index(command)) for command in scenario.witness):
            front = x + AHEAD[heading][0], y + AHEAD[heading][1]
            self._way.append((move, (x, y), front))
            x, y = front if move == Move.FORWARD else (x, y)
            heading = (heading + 2 * move - 1) % 4 if move <= Move.RIGHT else heading

    def fault(self) -> None:
        """A jammed door in the wall where it would be the best short cut, so the layout stays as it was."""
        cells = self._cells
        walkable = (cells != WALL) & (cells != LAVA)
        there, back = (distances(walkable, self._way[end][1]).astype(np.int64) for end in (0, -1))
        there[cells != EMPTY] = FAR
        # The outer wall leads nowhere, and is the last resort.
        back[cells != EMPTY] = cells.size
        through = np.min(
            [np.roll(there, step, (1, 0)) + np.roll(back, np.negative(step), (1, 0)) for step in AHEAD],
            axis=0,
        )
        through[(cells != WALL) | beside(having(cells, Sort.CLOSED, Sort.LOCKED))] = 4 * FAR
        y, x = pick(self._random, np.argwhere(through == through.min()).tolist())
        twin = self._first.colour if self._first and self._first.kind == "door" else None
        cells[y, x] = code_of("door")
        self.changes["grid"] = rows_of(cells[MARGIN:-MARGIN, MARGIN:-MARGIN])
        self.changes["jammed"] = _inner((x, y))
        self.changes["things"].append(thing("door", twin or pick(self._random, COLOURS), _inner((x, y))))

    def glitch(self) -> None:
        """Where a door or thing is handled, if one is, and else on the ground."""
        handled = [front for move, _, front in self._way if move in (Move.TOGGLE, Move.PICK_UP)]
        tried = [
            (index, front)
            for index, (move, _, front) in enumerate(self._way)
            if Move.FORWARD <= move < Move.WAIT
        ]
        cell = pick(self._random, handled or [front for _, front in tried] or [self._way[-1][2]])
        self.changes["glitch"], witness = _inner(cell), self._scenario.witness
        if (first := next((index for index, front in tried if front == cell), None)) is not None:
            self.changes["witness"] = witness[: first + 1] + witness[first:]
            self.changes["max_steps"] = max(self._scenario.max_steps, len(witness) + 1)

    def noise(self) -> None:
        self.changes["noise"] = pick(self._random, range(1, 2**31))

    def decoy(self) -> None:
        """On the first wall that the witness faces."""
        meant = {
            index
            for stage in self._scenario.stages
            for clause in stage
            for index in self._scenario.meant_by(clause.what)
        }
        orders = [
            f"pick up a {one.colour} {one.kind}"
            for index, one in enumerate(self._scenario.things)
            if one.kind in PORTABLE and index not in meant
        ]
        text = pick(self._random, trained().signs).format(order=pick(self._random, [*orders, "wait here"]))
        walls = (cell for _, here, front in self._way if (cell := self._wall_ahead(here, front)))
        self.changes["signs"] = [Sign(_inner(next(walls, self._way[0][1])), text)]

    def _wall_ahead(self, here: Cell, front: Cell) -> Cell | None:
        for ahead in range(1, VIEW):
            x, y = (start + ahead * (end - start) for start, end in zip(here, front, strict=True))
            if self._cells[y, x] >> 3 <= Sort.LOCKED:
                return (x, y) if self._cells[y, x] == WALL else None
        return None

    def ambiguity(self) -> None:
        """The first thing loses its colour or kind, and gains a rival if it has none and there is room."""
        first, scenario = self._first, self._scenario
        self.changes["clarification"] = name(first)
        self.changes["instruction"] = phrasing_named(scenario.tags["phrasing"]).word(
            scenario.stages, vague=True
        )
        if (
            not first
            or first.kind not in PORTABLE
            or sum(one.kind == first.kind for one in scenario.things) > 1
        ):
            return
        free = out_of_the_way(self._cells)
        for _, *cells in self._way:
            for x, y in cells:
                free[y, x] = False
        for y, x in np.argwhere(having(self._cells, *range(Sort.GOAL, 32))).tolist():
            free[y - 1 : y + 2, x - 1 : x + 2] = False
        if free.any():
            y, x = pick(self._random, np.argwhere(free).tolist())
            colour = pick(self._random, [colour for colour in COLOURS if colour != first.colour])
            self.changes["things"].append(thing(first.kind, colour, _inner((x, y))))


def _inner(cell: Cell) -> Cell:
    return cell[0] - MARGIN, cell[1] - MARGIN
