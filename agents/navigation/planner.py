"""The navigation world's planning agent. It has no sight of the map: it draws its own, from the text."""

import re
from typing import Any

import numpy as np

from ...envs.navigation.cells import AHEAD, COLOURS, EMPTY, HEADINGS, UNKNOWN, Sort, code_of
from ...envs.navigation.chart import Cell, Chart, Known
from ...envs.navigation.missions import read_mission
from ...envs.navigation.rules import VIEW, Move
from ...envs.navigation.text import COMMANDS, LETTERS
from ..agent import Step
from .pilot import Pilot

_THING = rf"a (?:({'|'.join(COLOURS)}) )?(\w+)(?: \((\w+)\))?"
_CARRIED = re.compile(rf"You face (\w+) and carry (?:{_THING}|nothing)\.")
_SEEN = re.compile(rf"{_THING} at (\d) ahead(?:, (\d) (left|right))?")
_CODES = {letter: code for code, letter in LETTERS.items()}
_GROWTH = 8


class NavigationPlanner:
    sees_legal_actions = False

    def reset(self, observation: str, info: dict[str, Any], seed: int) -> None:
        scene, _, instruction = observation.partition("\n\nYour task is to:")
        try:
            self._pilot = Pilot(read_mission(instruction))
        except ValueError:  # It can still look for a goal square.
            self._pilot = Pilot(())
        carried = _CARRIED.search(scene)
        assert carried
        middle = VIEW + 1
        self._cells = np.full((2 * middle + 1,) * 2, UNKNOWN, np.uint8)
        self._cells[middle, middle] = EMPTY
        self._pose = self._start = middle, middle, HEADINGS.index(carried[1])
        self._things = {0: Known(_code(*carried.group(2, 3, 4)), None, None)} if carried[3] else {}
        self._met, self._done, self._stuck = len(self._things), 0, False
        self._moves: list[Move] = []
        self._last: Move | None = None
        self._look(scene)

    def act(self, observation: str, info: dict[str, Any]) -> Step:
        if self._last is not None:
            self._follow(self._last, observation, refused=bool(info["refusal"]))
        notes: dict[str, Any] = {}
        if not self._moves and not self._stuck:
            chart = self._chart()
            self._moves = self._pilot.moves(chart, chart.meant_by, self._done) or []
            self._stuck = not self._moves
            notes = (
                {"stuck": "nothing is left to try"}
                if self._stuck
                else {"plan": self._pilot.plan or ["(explore)"]}
            )
        self._last = self._moves.pop(0) if self._moves else Move.WAIT
        return Step(COMMANDS[self._last], **notes)

    def _chart(self) -> Chart:
        return Chart(self._cells, self._pose, self._start, self._things)

    def _follow(self, move: Move, reply: str, refused: bool) -> None:
        before = self._chart()
        (x, y, heading), front, held = self._pose, before.front, before.held
        faced = self._thing_at(front)
        if refused:
            self._moves = []
        elif move <= Move.RIGHT:
            self._pose = x, y, (heading + 2 * move - 1) % 4
        elif move == Move.FORWARD:
            self._pose = *front, heading
        elif move == Move.DROP and held is not None:
            self._things[held] = self._things[held]._replace(at=front)
        elif move == Move.PICK_UP and faced is not None:
            self._things[faced] = self._things[faced]._replace(at=None)
        elif move == Move.TOGGLE and faced is not None and self._things[faced].code >> 3 == Sort.BOX:
            del self._things[faced]
        # A walk that was only meant to explore is thought over as soon as it has shown something.
        if self._look(reply) and not self._pilot.plan:
            self._moves = []
        if not refused:
            self._note_progress(move, held)

    def _look(self, text: str) -> bool:
        """Add a view to the map. Return whether it showed a new thing, or the cell that it was bound for."""
        self._make_room()
        x, y, heading = self._pose
        (across, down), met = AHEAD[heading], self._met
        for ahead, row in enumerate(text.splitlines()[: -VIEW - 1 : -1]):
            for right, letter in enumerate(row, -3):
                if _CODES.get(letter, UNKNOWN) != UNKNOWN:
                    self._cells[y + ahead * down + right * across, x + ahead * across - right * down] = (
                        _CODES[letter]
                    )
        for colour, kind, state, far, aside, side in _SEEN.findall(text):
            right = int(aside or 0) * (-1 if side == "left" else 1)
            cell = x + int(far) * across - right * down, y + int(far) * down + right * across
            new, code = self._cells[cell[::-1]] == UNKNOWN, _code(colour, kind, state)
            self._cells[cell[::-1]] = code
            if (index := self._thing_at(cell)) is not None:
                self._things[index] = self._things[index]._replace(code=code)
            elif code >> 3 not in (Sort.GOAL, Sort.FLOOR, Sort.WALL, Sort.LAVA):
                self._things[self._met] = Known(code, cell, cell if new else None)
                self._met += 1
        return self._met > met or self._cells[self._aim()[::-1]] != UNKNOWN

    def _aim(self) -> Cell:
        """The cell that the moves to come will leave it facing."""
        x, y, heading = self._pose
        for move in self._moves:
            if move == Move.FORWARD:
                x, y = x + AHEAD[heading][0], y + AHEAD[heading][1]
            elif move <= Move.RIGHT:
                heading = (heading + 2 * move - 1) % 4
        return x + AHEAD[heading][0], y + AHEAD[heading][1]

    def _note_progress(self, move: Move, held_before: int | None) -> None:
        """The text never says that a clause is met, so it keeps its own account."""
        chart = self._chart()
        (x, y), faced = chart.front, self._thing_at(chart.front)
        for index in self._pilot.due(self._done):
            clause = self._pilot.clauses[index][1]
            subject = {
                "go": faced,
                "open": faced if move == Move.TOGGLE and self._cells[y, x] >> 3 == Sort.OPEN else None,
                "pick": chart.held if move == Move.PICK_UP else None,
                "put": held_before if move == Move.DROP else None,
            }[clause.verb]
            if subject is None or subject not in chart.meant_by(clause.what):
                continue
            others = (
                [self._things[other].at for other in chart.meant_by(clause.beside)] if clause.beside else None
            )
            if others is None or any(at and abs(at[0] - x) + abs(at[1] - y) == 1 for at in others):
                self._done, self._moves = self._done | 1 << index, []

    def _thing_at(self, cell: Cell) -> int | None:
        return next((index for index, thing in self._things.items() if thing.at == cell), None)

    def _make_room(self) -> None:
        x, y, heading = self._pose
        left, top = (_GROWTH * (value <= VIEW) for value in (x, y))
        bottom, right = (
            _GROWTH * (size - value <= VIEW + 1)
            for size, value in zip(self._cells.shape, (y, x), strict=True)
        )
        if left or top or right or bottom:
            self._cells = np.pad(self._cells, ((top, bottom), (left, right)), constant_values=UNKNOWN)
            self._pose, self._start = (
                (x + left, y + top, heading),
                (self._start[0] + left, self._start[1] + top, self._start[2]),
            )
            for index, (code, *cells) in self._things.items():
                self._things[index] = Known(
                    code, *(cell and (cell[0] + left, cell[1] + top) for cell in cells)
                )


def _code(colour: str | None, kind: str, state: str | None) -> int:
    return code_of(kind, colour or "grey", state or "closed")
