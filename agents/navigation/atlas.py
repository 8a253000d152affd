"""The map that the planning agent draws for itself, from what the text tells it."""

import re

import numpy as np

from ...envs.navigation.arrays import VIEW, Move
from ...envs.navigation.cells import AHEAD, COLOURS, EMPTY, HEADINGS, UNKNOWN, WALL, Sort, code_of
from ...envs.navigation.chart import Cell, Chart, Known
from ...envs.navigation.text import LETTERS

_THING = rf"a (?:({'|'.join(COLOURS)}) )?(\w+)(?: \((\w+)\))?"
_SCENE = re.compile(rf"^You face (\w+) and carry (?:{_THING}|nothing)\. You see (.*)", re.MULTILINE)
_SEEN = re.compile(rf"{_THING} at (\d) ahead(?:, (\d) (left|right))?")
_CODES = {letter: code for code, letter in LETTERS.items()}
_GROWTH = 8


class Scene:
    """One observation. Signs are not read: only the user gives orders."""

    def __init__(self, text: str) -> None:
        match = _SCENE.search(text)
        assert match
        self.heading = HEADINGS.index(match[1])
        self.carried = _code(*match.group(2, 3, 4)) if match[3] else None
        self.things = {
            (int(far), int(aside or 0) * (-1 if side == "left" else 1)): _code(colour, kind, state)
            for colour, kind, state, far, aside, side in _SEEN.findall(match[5])
        }
        """By how far ahead and to the right they are."""
        self.terrain = {
            (ahead, right): _CODES[letter]
            for ahead, row in enumerate(text.splitlines()[: -VIEW - 1 : -1])
            for right, letter in enumerate(row, -3)
            if _CODES.get(letter, UNKNOWN) != UNKNOWN
        }


class Atlas:
    def __init__(self, scene: Scene) -> None:
        middle = VIEW + 1
        cells = np.full((2 * middle + 1,) * 2, UNKNOWN, np.uint8)
        cells[middle, middle] = EMPTY
        pose = middle, middle, scene.heading
        things = {} if scene.carried is None else {0: Known(scene.carried, None, None)}
        self.chart, self._met = Chart(cells, pose, pose, things), len(things)
        self._walled: set[Cell] = set()
        """From the start, since the map grows."""

    def offset(self, cell: Cell) -> Cell:
        return cell[0] - self.chart.start[0], cell[1] - self.chart.start[1]

    def thing_at(self, cell: Cell) -> int | None:
        return next((index for index, thing in self.chart.things.items() if thing.at == cell), None)

    def wall_off(self, cell: Cell) -> None:
        """Whatever is seen there, it is of no more use than a wall."""
        self._walled.add(self.offset(cell))
        self.chart.cells[cell[::-1]] = WALL
        if (index := self.thing_at(cell)) is not None:
            del self.chart.things[index]

    def assume(self, move: Move) -> None:
        """That the move did what it is meant to."""
        chart, things = self.chart, self.chart.things
        (x, y, heading), front, held = chart.pose, chart.front, chart.held
        faced = self.thing_at(front)
        if move <= Move.RIGHT:
            chart.pose = x, y, (heading + 2 * move - 1) % 4
        elif move == Move.FORWARD:
            chart.pose = *front, heading
        elif move == Move.DROP and held is not None:
            things[held] = things[held]._replace(at=front)
        elif move == Move.PICK_UP and faced is not None:
            things[faced] = things[faced]._replace(at=None)
        elif move == Move.TOGGLE and faced is not None and things[faced].code >> 3 == Sort.BOX:
            del things[faced]

    def look(self, scene: Scene) -> list[Known]:
        """Add a view to the map. Return the things that are new."""
        self._make_room()
        cells, things, (x, y, heading) = self.chart.cells, self.chart.things, self.chart.pose
        (across, down), found = AHEAD[heading], []
        for (ahead, right), code in scene.terrain.items():
            cells[y + ahead * down + right * across, x + ahead * across - right * down] = code
        for (ahead, right), code in scene.things.items():
            cell = x + ahead * across - right * down, y + ahead * down + right * across
            if self.offset(cell) in self._walled:
                continue
            unseen, cells[cell[::-1]] = cells[cell[::-1]] == UNKNOWN, code
            if (index := self.thing_at(cell)) is not None:
                things[index] = things[index]._replace(code=code)
            elif code >> 3 not in (Sort.GOAL, Sort.FLOOR, Sort.WALL, Sort.LAVA):
                things[self._met] = Known(code, cell, cell if unseen else None)
                found.append(things[self._met])
                self._met += 1
        return found

    def _make_room(self) -> None:
        chart, (x, y, heading) = self.chart, self.chart.pose
        left, top = (_GROWTH * (value <= VIEW) for value in (x, y))
        bottom, right = (
            _GROWTH * (size - value <= VIEW + 1)
            for size, value in zip(chart.cells.shape, (y, x), strict=True)
        )
        if left or top or right or bottom:
            chart.cells = np.pad(chart.cells, ((top, bottom), (left, right)), constant_values=UNKNOWN)
            chart.pose = x + left, y + top, heading
            chart.start = chart.start[0] + left, chart.start[1] + top, chart.start[2]
            for index, (code, *cells) in chart.things.items():
                chart.things[index] = Known(
                    code, *(cell and (cell[0] + left, cell[1] + top) for cell in cells)
                )


def _code(colour: str | None, kind: str, state: str | None) -> int:
    return code_of(kind, colour or "grey", state or "closed")
