"""The navigation world's planning agent. It reads only the text, and checks each move against its outcome."""

import re
from typing import Any

from ...envs.infeasible import NOTICE
from ...envs.navigation.bits import bit
from ...envs.navigation.cells import EMPTY, FURNITURE, UNKNOWN, CellType, kind_of, name_of, type_of
from ...envs.navigation.geometry import DIRECTIONS, Cell, cell_ahead
from ...envs.navigation.mission_parser import parse_mission
from ...envs.navigation.missions import Clause, Description, Mission
from ...envs.navigation.moves import COMMANDS, FAILED, REFUSALS, Move, pose_after
from ..agent import Step, Stop
from ..reasoner import Lesson, Reasoner
from .belief_map import BeliefMap
from .observation_parser import IN_FRONT, ParsedObservation, has_view, parse_observation
from .place_planner import PlacePlanner
from .room_priors import associations_seen, common_sense, walk_to_likely_room

_VAGUE_WORDS = re.compile(r"\bthat (thing|place|key|ball|box|door)\b|the green thing|the piece of furniture")
_ANSWER = re.compile(r'The user says: "I mean (?P<meant>.*)\."')
_REFUSALS = tuple(reason for reason in REFUSALS if reason)
_EXPECTED_OF_CELL = {
    Move.FORWARD: "let me in",
    Move.PICK_UP: "come up",
    Move.DROP: "take what I drop",
    Move.TOGGLE: "open",
}
"""For each move that can fail, the words that end its lesson, as in "the red door ... does not open"."""


class NavigationPlanner(Reasoner):
    """Builds a map from the text, explores until it has seen a clause's things, and plans for the clause."""

    def reset(self, observation: str, info: dict[str, Any], seed: int) -> None:
        """Read the instruction, and start a new map from the first observation, or the latest in `past`."""
        description, _, instruction = observation.partition("\n\nYour task is to:")
        for _, reply in info.get("past", ()):
            if has_view(reply):
                description = reply
        self._adopt_instruction(instruction.lower())
        first = parse_observation(description)
        self._belief = BeliefMap(first)
        self._map = self._belief.map
        self._last_move: Move | None = None
        self._is_retrying = False
        """Whether the last move was the second try of one that failed."""
        self._has_asked = False
        self._asked_about: str | None = None
        """The words that the last command asked about, if it was a question."""
        self._take_in(first)

    def act(self, observation: str, info: dict[str, Any]) -> Step:
        """Take in the outcome of the last command, and return a question or a single move."""
        if NOTICE.lower() in self._instruction:
            raise Stop("it cannot read a composed task", {})
        answer = _ANSWER.match(observation)
        if self._asked_about and answer:
            self._adopt_instruction(self._instruction.replace(self._asked_about, answer["meant"], 1))
        elif self._last_move is not None:
            self._take_in_outcome(self._last_move, observation)

        may_ask = self.reflection and not self._has_asked
        self._asked_about = self._unclear_words() if may_ask else None
        if self._asked_about:
            self._has_asked = True
            self._last_move = None
            return self._step(f'ask what is meant by "{self._asked_about}"')

        if not self._queued_moves and not self._is_stuck:
            self._plan()
        self._last_move = self._queued_moves.pop(0) if self._queued_moves else Move.WAIT
        return self._step(COMMANDS[self._last_move])

    def _adopt_instruction(self, instruction: str) -> None:
        """Start afresh on a first or a clarified instruction. The map is kept."""
        self._instruction = instruction
        self._planner = PlacePlanner(_mission_in(instruction))
        self._done = 0
        """A bit for each clause that the agent believes is met."""
        self._queued_moves: list[Move] = []
        self._is_stuck = False
        """Whether it has nothing left to try, and only waits."""

    def _unclear_words(self) -> str | None:
        """Return the words of the instruction that are worth asking the user about, or None.

        Words are unclear if they only point, as in "that ball". "The ball" is unclear too, once the agent has
        seen balls of different colours, or has done what it took the task to be and has not won.
        """
        vague = _VAGUE_WORDS.search(self._instruction)
        if vague:
            return vague.group()
        if not self._planner.clauses:
            return None
        first_thing = self._planner.clauses[0].what
        words = f"the {first_thing}"
        if first_thing.colour or words not in self._instruction:
            return None
        names = {name_of(self._map.things[index].code) for index in self._map.meant_by(first_thing)}
        is_all_done = not self._planner.due_clauses(self._done)
        return words if len(names) > 1 or is_all_done else None

    def _plan(self) -> None:
        """Queue the next moves, or give up if there are none."""
        self._planner.plan = []
        moves = self._walk_to_find_furniture() or self._planner.next_moves(
            self._map, self._map.meant_by, self._done
        )
        if moves:
            self._queued_moves = moves
            self._notes["plan"] = self._planner.plan or ["(explore)"]
        else:
            self._is_stuck = True
            self._notes["stuck"] = "nothing is left to try"

    def _walk_to_find_furniture(self) -> list[Move] | None:
        """If the only due clause is about furniture that is not yet seen, return a walk to a likely room."""
        due = self._planner.due_clauses(self._done)
        if len(due) != 1:
            return None
        sought = self._planner.clauses[due[0]].what
        if sought.kind not in FURNITURE or self._map.meant_by(sought):
            return None
        priors = common_sense() if self.priors is None else self.priors
        return walk_to_likely_room(sought.kind, self._map, priors)

    def _take_in_outcome(self, move: Move, reply: str) -> None:
        """Update the map, the queued moves and the met clauses from the world's reply to a move."""
        observation = parse_observation(reply)
        if reply.startswith(_REFUSALS):
            self._take_in(observation)
            self._queued_moves = []
            return
        if self.reflection:
            worked = self._has_worked(move, observation, reply)
            self._reflect(move, worked)
            if not worked:
                return
        held_before = self._map.held
        self._belief.apply_move(move)
        saw_new_thing = self._take_in(observation)
        # A walk that only explores is dropped as soon as it reveals something, so that the agent plans again.
        is_exploring = not self._planner.plan
        if is_exploring and (saw_new_thing or self._has_seen_destination()):
            self._queued_moves = []
        self._note_progress(move, held_before)

    def _has_worked(self, move: Move, observation: ParsedObservation, reply: str) -> bool:
        """Return whether a move that was not refused did what the map predicts."""
        is_reported_failed = reply.startswith(FAILED)
        if move not in (Move.PICK_UP, Move.DROP, Move.TOGGLE):
            return not is_reported_failed  # A corridor can look the same a step further on.
        front_before = self._map.code_at(self._map.front)
        front_now = observation.things.get(IN_FRONT, EMPTY)
        if front_now != front_before:
            return True
        return kind_of(front_before) == "box" and not is_reported_failed  # A box may hold a like box.

    def _reflect(self, move: Move, worked: bool) -> None:
        """Try a failed move once more, to tell a passing fault from a lasting one, and learn which it was."""
        if self._is_retrying:
            self._is_retrying = False
            self._learn(self._lesson_about_front(move, lasting=not worked))
            if not worked:
                self._belief.wall_off(self._map.front)
                self._queued_moves = []
        elif not worked:
            self._is_retrying = True
            self._queued_moves.insert(0, move)

    def _lesson_about_front(self, move: Move, lasting: bool) -> Lesson:
        """Return the lesson that a move failed on the cell in front, for good or only at the first try."""
        code = self._map.code_at(self._map.front)
        subject = self._name_in_lessons(self._map.front)
        kind = "cell" if code == EMPTY else kind_of(code)
        fault = f"not {_EXPECTED_OF_CELL[move]}"
        if not lasting:
            fault += " at the first try"
        return Lesson(subject, f"the {subject} does {fault}", f"a {kind} may {fault}", lasting)

    def _name_in_lessons(self, cell: Cell) -> str:
        """Return a name that holds from one try to the next: "red door 2 east and 3 north of the start"."""
        code = self._map.code_at(cell)
        name = "cell" if code == EMPTY else name_of(code)
        x, y = self._map.offset_from_start(cell)
        east_or_west = "west" if x < 0 else "east"
        south_or_north = "north" if y < 0 else "south"
        return f"{name} {abs(x)} {east_or_west} and {abs(y)} {south_or_north} of the start"

    def _take_in(self, observation: ParsedObservation) -> bool:
        """Add an observation to the map, and to the findings. Return whether it showed a new thing."""
        new_things = self._belief.add_observation(observation)
        faulty = self._ruled_out()
        for thing in new_things:
            if thing.at and self._name_in_lessons(thing.at) in faulty:
                self._belief.wall_off(thing.at)
        if any(kind_of(thing.code) in FURNITURE for thing in new_things):
            self.findings[:] = dict.fromkeys([*self.findings, *associations_seen(self._map)])
        return bool(new_things)

    def _has_seen_destination(self) -> bool:
        """Return whether the agent has already seen the cell that the queued moves would leave it facing."""
        pose = self._map.pose
        for move in self._queued_moves:
            pose = pose_after(pose, move)
        return self._map.code_at(cell_ahead(pose)) != UNKNOWN

    def _note_progress(self, move: Move, held_before: int | None) -> None:
        """Mark the clauses that the last move has met. The text never says so, so the agent keeps track."""
        for index in self._planner.due_clauses(self._done):
            if self._has_met(self._planner.clauses[index], move, held_before):
                self._done |= bit(index)
                self._queued_moves = []

    def _has_met(self, clause: Clause, move: Move, held_before: int | None) -> bool:
        thing = self._thing_acted_on(clause.verb, move, held_before)
        if thing is None or thing not in self._map.meant_by(clause.what):
            return False
        return clause.beside is None or self._is_front_next_to(clause.beside)

    def _thing_acted_on(self, verb: str, move: Move, held_before: int | None) -> int | None:
        """Return the thing, if any, that the last move went to, opened, picked up or put, as `verb` asks."""
        front = self._map.front
        if verb == "go":
            return self._map.thing_at(front)
        if verb == "open" and move == Move.TOGGLE and type_of(self._map.code_at(front)) == CellType.OPEN_DOOR:
            return self._map.thing_at(front)
        if verb == "pick" and move == Move.PICK_UP:
            return self._map.held
        if verb == "put" and move == Move.DROP:
            return held_before
        return None

    def _is_front_next_to(self, description: Description) -> bool:
        x, y = self._map.front
        neighbours = [(x + dx, y + dy) for dx, dy in DIRECTIONS]
        return any(self._map.things[index].at in neighbours for index in self._map.meant_by(description))


def _mission_in(instruction: str) -> Mission:
    """Parse an instruction, taking "that ball" for any ball. If it cannot be read, seek a goal square."""
    plain = instruction.replace("that thing", "an object")
    plain = re.sub(r"\bthat (key|ball|box|door)\b", r"a \1", plain)
    try:
        return parse_mission(plain)
    except ValueError:
        return ()
