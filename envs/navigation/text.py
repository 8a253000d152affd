"""The text view: describes what is in sight, and turns a typed command into moves."""

import re

from ...core.jit import Array
from ...core.questions import is_question
from .arrays import GridArrays
from .cells import DOOR_STATES, EMPTY, LAVA, UNKNOWN, WALL, CellType, is_door, name_of, type_of
from .geometry import AGENT_COLUMN, HEADINGS
from .grid_map import GridMap
from .masks import cells_in, mask_of, of_type
from .moves import COMMANDS, REFUSALS, Move
from .phrases import Refused, moves_for_phrase
from .playing import ask_user, legal_moves, play_and_judge
from .scenario import ASK_FACT, NavigationScenario
from .unpacking import codes_in_view, held_code, seen_cells, seen_map, signs_in_view

LETTERS = {WALL: "#", EMPTY: ".", LAVA: "~", UNKNOWN: "?"}
"""How terrain is drawn. Anything else is an "o", and is named in words."""
_USAGE = f"{', '.join(COMMANDS)}, or go to a thing that you have seen"
_LEGEND = (
    "Each map looks ahead from you (^): # wall, . floor, ~ lava, o a thing, ? out of sight.\n"
    f"Commands: {_USAGE}."
)
_MORE_LEGEND = (
    'A position, such as "3 east, 2 north", is always counted from where you started. You can also say '
    '"go to 3 east, 2 north" of any cell that you have seen, "go to 2 ahead, 1 left", "go forward 3" '
    'or "put it next to the sofa", which walks there. To pick up, open or read something, face it from the '
    "next cell. An opened box disappears."
)
"""Follows the legend in a composed task."""
_MAX_COMMAND_LENGTH = 200
_WORD = re.compile("[a-z]+")
_WORD_OR_NUMBER = re.compile(
    r"[a-z]+|(?<=forward )[0-9]+|[0-9]+(?= (?:ahead|behind|left|right|east|west|north|south))"
)
"""Keeps the numbers that are part of a command, and no others, such as the 1 of "Action 1: turn left"."""
_MOVE_BY_WORDS = {
    **dict(zip(COMMANDS, Move, strict=True)),
    "left": Move.LEFT,
    "right": Move.RIGHT,
    "forward": Move.FORWARD,
    "move forward": Move.FORWARD,
    "step forward": Move.FORWARD,
    "go ahead": Move.FORWARD,
    "pickup": Move.PICK_UP,
    "pick it up": Move.PICK_UP,
    "take": Move.PICK_UP,
    "put down": Move.DROP,
    "drop it": Move.DROP,
    "done": Move.WAIT,
}


class TextView:
    """The text view of one scenario. The view keeps no state: the episode's state is all in the arrays."""

    def __init__(self, scenario: NavigationScenario) -> None:
        self.scenario = scenario

    def opening(self, arrays: GridArrays) -> str:
        """Return the first observation: the legend, what is in sight, and the task."""
        legend = f"{_LEGEND}\n{_MORE_LEGEND}" if self.scenario.checklist else _LEGEND
        return f"{legend}\n\n{self._describe(arrays)}\n\nYour task is to: {self.scenario.instruction}"

    def commands(self, arrays: GridArrays) -> dict[str, list[Move]]:
        """Return the commands that would not be refused, each with its moves."""
        commands = {COMMANDS[move]: [move] for move in legal_moves(arrays)}
        commands |= walks_by_command(self.scenario, seen_map(self.scenario, arrays))
        if not self.scenario.minigrid:
            commands["ask"] = []
        return commands

    def step(
        self, arrays: GridArrays, status: Array, command: str, admissible: dict[str, list[Move]]
    ) -> tuple[str, str]:
        """Carry out any string. Return the observation, and why the command was refused (or "")."""
        words = _normalised(command, _WORD if self.scenario.minigrid else _WORD_OR_NUMBER)
        if words in _MOVE_BY_WORDS:
            return self._make_move(arrays, status, _MOVE_BY_WORDS[words])
        if is_question(command) and "ask" in admissible:
            return self._answer_question(arrays, status, command), ""
        if admissible.get(command):
            return self._walk(arrays, status, admissible[command]), ""
        if not self.scenario.minigrid:
            try:
                moves = moves_for_phrase(words, seen_map(self.scenario, arrays))
            except Refused as reason:
                return _refused(str(reason))
            if moves and len(moves) == 1:
                return self._make_move(arrays, status, moves[0])
            if moves:
                return self._walk(arrays, status, moves), ""
        if words.startswith("go to "):
            wanted = words.removeprefix("go to ").removesuffix(" square")
            return self._go_to(arrays, status, wanted, admissible)
        return _refused(f"That is not a command. Say {_USAGE}.")

    def _make_move(self, grids: GridArrays, status: Array, move: Move) -> tuple[str, str]:
        news = play_and_judge(self.scenario, grids, status, [move])
        refusal = REFUSALS[status["refusal"].item()]
        return f"{news or refusal}\n{self._describe(grids)}".lstrip(), refusal

    def _answer_question(self, grids: GridArrays, status: Array, question: str) -> str:
        scenario = self.scenario
        is_on_topic = not scenario.in_doubt or (question != ASK_FACT and scenario.is_clarified_by(question))
        ask_user(grids, status, is_on_topic)
        meant = scenario.clarification if is_on_topic else ""
        answer = f"I mean {meant}." if meant else "It is just as I said."
        return f'The user says: "{answer}"\n{self._describe(grids)}'

    def _go_to(
        self, grids: GridArrays, status: Array, wanted: str, admissible: dict[str, list[Move]]
    ) -> tuple[str, str]:
        """Walk to a thing that is given by its name ("red door") or by its kind alone ("door")."""
        grid_map = seen_map(self.scenario, grids)
        landmarks = _landmarks(self.scenario, grid_map)
        names = [name for name in landmarks if _goes_by(name, wanted)]
        if not names:
            return _refused(f"You have seen no {wanted}.")
        if len(names) > 1:
            return _refused(f"Say which you mean: {' or '.join(names)}.")
        (name,) = names
        walk = admissible.get(f"go to the {name}")
        if walk is not None:
            return self._walk(grids, status, walk), ""
        x, y = grid_map.front
        if landmarks[name][y, x]:
            return _refused(f"You are facing the {name} already.")
        return _refused(f"You know no open way to the {name}.")

    def _walk(self, grids: GridArrays, status: Array, walk: list[Move]) -> str:
        """Play a walk. The observation also names what was first seen on the way and is now out of sight."""
        seen_before = seen_cells(grids)
        news = play_and_judge(self.scenario, grids, status, walk)
        passed = self._things_passed(grids, seen_cells(grids) & ~seen_before)
        lines = []
        if passed:
            lines.append(f"On the way you saw {passed}.")
        if news:
            lines.append(news)
        lines.append(self._describe(grids))
        return "\n".join(lines)

    def _things_passed(self, grids: GridArrays, newly_seen: Array) -> str:
        """List the newly seen things that are out of sight again. A composed task has all, and where."""
        if self.scenario.checklist is None:
            codes = set(grids.cells[0][newly_seen].tolist()).difference(LETTERS, *codes_in_view(grids))
            return ", ".join(sorted(map(_noun_phrase, codes)))
        grid_map = seen_map(self.scenario, grids)
        cells = [cell for cell in cells_in(newly_seen) if grid_map.code_at(cell) not in LETTERS]
        return "; ".join(
            f"{_noun_phrase(grid_map.code_at(cell))} at {grid_map.position_of(cell)}" for cell in cells
        )

    def _describe(self, grids: GridArrays) -> str:
        """Return a line on the agent and the things in sight, a line for each sign, and the picture."""
        rows = codes_in_view(grids)
        heading = HEADINGS[grids.agent["heading"].item()]
        held = held_code(grids)
        carried = "nothing" if held is None else _noun_phrase(held)
        things = "; ".join(_things_in(rows)) or "no objects"
        summary = f"You face {heading} and carry {carried}. You see {things}."
        lines = [summary, *signs_in_view(self.scenario, grids), *_picture_of(rows)]
        if self.scenario.checklist:
            grid_map = seen_map(self.scenario, grids)
            lines.insert(0, f"You are at {grid_map.position_of(grid_map.pose[:2])}.")
        return "\n".join(lines)


def walks_by_command(
    scenario: NavigationScenario, grid_map: GridMap, among: Array | None = None
) -> dict[str, list[Move]]:
    """Return each "go to" that a map of what was seen allows, with its moves.

    With the mask `among`, only those to things that have a cell in it are worked out.
    """
    walks = {}
    for name, mask in _landmarks(scenario, grid_map).items():
        if among is not None and not mask[among].any():
            continue
        last_move = Move.FORWARD if name.endswith("goal") else None
        walk = grid_map.walk_to_face(mask, last_move)
        if walk:
            walks[f"go to the {name}"] = walk
    return walks


def _normalised(command: str, word: re.Pattern[str]) -> str:
    """Return a command in lower case, without punctuation, articles or a leading "Action:"."""
    words = word.findall(command[:_MAX_COMMAND_LENGTH].lower().replace("gray", "grey"))
    return " ".join(word for word in words if word not in ("the", "a", "an")).removeprefix("action ")


def _refused(reason: str) -> tuple[str, str]:
    """Return what `TextView.step` gives for a refused command: the reason, as observation and as refusal."""
    return reason, reason


def _things_in(rows: list[list[int]]) -> list[str]:
    """Return a phrase such as "a red ball at 2 ahead, 1 left" for each thing in a view."""
    phrases = []
    for ahead, row in enumerate(rows):
        for right, code in enumerate(row, -AGENT_COLUMN):
            if code in LETTERS or (ahead, right) == (0, 0):
                continue
            phrase = f"{_noun_phrase(code)} at {ahead} ahead"
            if right != 0:
                side = "right" if right > 0 else "left"
                phrase += f", {abs(right)} {side}"
            phrases.append(phrase)
    return phrases


def _picture_of(rows: list[list[int]]) -> list[str]:
    """Return a view as lines of letters, with the agent at the bottom."""
    letters = [[LETTERS.get(code, "o") for code in row] for row in rows]
    letters[0][AGENT_COLUMN] = "^"
    return ["".join(row) for row in reversed(letters)]


def _noun_phrase(code: int) -> str:
    if is_door(code):
        return f"a {name_of(code)} ({DOOR_STATES[type_of(code)]})"
    return f"a {name_of(code)}"


def _goes_by(landmark: str, wanted: str) -> bool:
    name, _, _position = landmark.partition(" at ")
    return wanted in (name, name.split()[-1])


def _landmarks(scenario: NavigationScenario, grid_map: GridMap) -> dict[str, Array]:
    """Return the names that "go to" knows, each with the mask of the cells that hold such a thing.

    In a composed task the wrong thing can be fatal, so things of one name are told apart by their positions.
    """
    cells = grid_map.cells
    is_terrain = of_type(cells, CellType.WALL, CellType.UNKNOWN, CellType.EMPTY, CellType.LAVA)
    landmarks: dict[str, Array] = {}
    for code in sorted(set(cells[~is_terrain].tolist())):
        name = name_of(code)
        if name in landmarks:  # Doors of one colour, in different states.
            landmarks[name] |= cells == code
        else:
            landmarks[name] = cells == code
    for name, mask in list(landmarks.items()):
        if scenario.checklist and mask.sum() > 1:
            del landmarks[name]
            for cell in cells_in(mask):
                landmarks[f"{name} at {grid_map.position_of(cell)}"] = mask_of(cells.shape, [cell])
    return landmarks
