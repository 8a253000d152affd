"""The navigation world's planning agent. It reads only the text, and checks each move against its outcome."""

import re
from typing import Any

from ...envs.navigation.arrays import Move
from ...envs.navigation.cells import AHEAD, EMPTY, FURNITURE, UNKNOWN, Sort, kind_of, name_of
from ...envs.navigation.chart import Cell
from ...envs.navigation.missions import read_mission
from ...envs.navigation.text import COMMANDS, FAILED, REFUSALS
from ..agent import Step
from ..reasoner import Lesson, Reasoner
from .atlas import Atlas, Scene
from .guesses import associations, common_sense, furnished_rooms, look_for
from .pilot import Pilot

_POINTING = re.compile(r"\bthat (thing|place|key|ball|box|door)\b")
_ANSWER = re.compile(r'The user says: "I mean (.*)\."')
_REFUSALS = tuple(reason for reason in REFUSALS if reason)
_DOING = {
    Move.FORWARD: "let me in",
    Move.PICK_UP: "come up",
    Move.DROP: "take what I drop",
    Move.TOGGLE: "open",
}


class NavigationPlanner(Reasoner):
    def reset(self, observation: str, info: dict[str, Any], seed: int) -> None:
        text, _, instruction = observation.partition("\n\nYour task is to:")
        self._read(instruction.lower())
        self._atlas = Atlas(scene := Scene(text))
        self._chart = self._atlas.chart
        self._last: Move | None = None
        self._question: str | None = None
        """The words that it has just asked about."""
        self._asked = self._doubted = False
        self._look(scene)

    def act(self, observation: str, info: dict[str, Any]) -> Step:
        if self._question and (answer := _ANSWER.match(observation)):
            self._read(self._instruction.replace(self._question, answer[1], 1))
        elif self._last is not None:
            self._follow(self._last, observation, refused=observation.startswith(_REFUSALS))
        self._question = self._unclear() if self.reflection and not self._asked else None
        if self._question:
            self._asked, self._last = True, None
            return self._step(f'ask what is meant by "{self._question}"')
        if not self._moves and not self._stuck:
            self._plan()
        self._last = self._moves.pop(0) if self._moves else Move.WAIT
        return self._step(COMMANDS[self._last])

    def _read(self, instruction: str) -> None:
        self._instruction, self._done, self._stuck = instruction, 0, False
        self._moves: list[Move] = []
        try:
            self._pilot = Pilot(
                read_mission(_POINTING.sub(r"a \1", instruction).replace("a thing", "an object"))
            )
        except ValueError:  # It can still look for a goal square.
            self._pilot = Pilot(())

    def _unclear(self) -> str | None:
        """Words that only point, or that speak of "the" thing when unlike ones fit."""
        if pointing := _POINTING.search(self._instruction):
            return pointing[0]
        for _, clause in self._pilot.clauses[:1]:
            if not clause.what.colour and (words := f"the {clause.what}") in self._instruction:
                names = {name_of(self._chart.things[one].code) for one in self._chart.meant_by(clause.what)}
                return words if len(names) > 1 else None
        return None

    def _plan(self) -> None:
        chart, pilot = self._chart, self._pilot
        due = [pilot.clauses[index][1] for index in pilot.due(self._done)]
        moves, pilot.plan = None, []
        if len(due) == 1 and due[0].what.kind in FURNITURE and not chart.meant_by(due[0].what):
            moves = look_for(due[0].what.kind, chart, common_sense() if self.priors is None else self.priors)
        moves = moves or pilot.moves(chart, chart.meant_by, self._done)
        self._moves, self._stuck = moves or [], not moves
        self._notes |= {"plan": pilot.plan or ["(explore)"]} if moves else {"stuck": "nothing is left to try"}

    def _follow(self, move: Move, reply: str, refused: bool) -> None:
        scene, held = Scene(reply), self._chart.held
        if self.reflection and not refused and not self._reflect(move, scene, reply):
            return
        if not refused:
            self._atlas.assume(move)
        # A walk that was only meant to explore is thought over as soon as it has shown something.
        if (self._look(scene) and not self._pilot.plan) or refused:
            self._moves = []
        if not refused:
            self._note_progress(move, held)

    def _reflect(self, move: Move, scene: Scene, reply: str) -> bool:
        """Whether the move did as predicted. If not it is tried once more, to tell a passing fault."""
        front = self._chart.front
        before = self._chart.cells.item(front[::-1])
        if move in (Move.PICK_UP, Move.DROP, Move.TOGGLE):
            changed = scene.things.get((1, 0), EMPTY) != before
            # A box may hold its like.
            worked = changed or (before >> 3 == Sort.BOX and not reply.startswith(FAILED))
        else:  # A corridor can look the same a step further on.
            worked = not reply.startswith(FAILED)
        if self._doubted:
            subject, kind = self._subject(front), "a cell" if before == EMPTY else f"a {kind_of(before)}"
            fault = f"not {_DOING[move]}" + " at the first try" * worked
            self._learn(
                Lesson(subject, f"the {subject} does {fault}", f"{kind} may {fault}", lasting=not worked)
            )
        if not worked and self._doubted:
            self._atlas.wall_off(front)
            self._moves = []
        elif not worked:
            self._moves.insert(0, move)
        self._doubted = not worked and not self._doubted
        return worked

    def _subject(self, cell: Cell) -> str:
        code, (x, y) = self._chart.cells.item(cell[::-1]), self._atlas.offset(cell)
        where = f"{abs(x)} {'west' if x < 0 else 'east'} and {abs(y)} {'north' if y < 0 else 'south'}"
        return f"{'cell' if code == EMPTY else name_of(code)} {where} of the start"

    def _look(self, scene: Scene) -> bool:
        """Return whether the view showed a new thing, or the cell that it was bound for."""
        found = self._atlas.look(scene)
        useless = self._ruled_out()
        for thing in found:
            if thing.at and self._subject(thing.at) in useless:
                self._atlas.wall_off(thing.at)
        if any(kind_of(thing.code) in FURNITURE for thing in found):
            met = associations(furnished_rooms(self._chart)[1].values())
            self.findings[:] = dict.fromkeys([*self.findings, *met])
        return bool(found) or self._chart.cells[self._aim()[::-1]] != UNKNOWN

    def _aim(self) -> Cell:
        """The cell that the moves to come will leave it facing."""
        x, y, heading = self._chart.pose
        for move in self._moves:
            if move == Move.FORWARD:
                x, y = x + AHEAD[heading][0], y + AHEAD[heading][1]
            elif move <= Move.RIGHT:
                heading = (heading + 2 * move - 1) % 4
        return x + AHEAD[heading][0], y + AHEAD[heading][1]

    def _note_progress(self, move: Move, held_before: int | None) -> None:
        """The text never says that a clause is met, so it keeps its own account."""
        chart = self._chart
        (x, y), faced = chart.front, self._atlas.thing_at(chart.front)
        for index in self._pilot.due(self._done):
            clause = self._pilot.clauses[index][1]
            subject = {
                "go": faced,
                "open": faced if move == Move.TOGGLE and chart.cells[y, x] >> 3 == Sort.OPEN else None,
                "pick": chart.held if move == Move.PICK_UP else None,
                "put": held_before if move == Move.DROP else None,
            }[clause.verb]
            if subject is None or subject not in chart.meant_by(clause.what):
                continue
            others = (
                [chart.things[other].at for other in chart.meant_by(clause.beside)] if clause.beside else None
            )
            if others is None or any(at and abs(at[0] - x) + abs(at[1] - y) == 1 for at in others):
                self._done, self._moves = self._done | 1 << index, []
