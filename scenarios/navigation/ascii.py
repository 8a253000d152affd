"""Reads a grid typed as ASCII art."""

import re
from pathlib import Path
from typing import Any, NamedTuple

from ...core.errors import InputError, input_errors, read_text
from ...envs.navigation.cells import DOOR_STATES, FURNITURE
from ...envs.navigation.mission_parser import parse_mission
from ...envs.navigation.missions import Mission
from ...envs.navigation.scenario import MAX_SIDE, NavigationScenario
from ...envs.scenario import Scenario
from .tasks import task_of

MAX_BYTES = 2 * 1024 * 1024
_DEFAULT_MISSION = "get to the green goal square"
_DEFAULT_STEPS_PER_CELL = 4
_AGENT_LETTERS = {">": "east", "v": "south", "<": "west", "^": "north", "@": "east", "a": "east", "s": "east"}
_TERRAIN_LETTERS = {"#": "#", ".": ".", " ": ".", "~": "~", "g": "g"}
_THING_LETTERS = {
    "k": "yellow key",
    "d": "closed yellow door",
    "l": "locked yellow door",
    "b": "blue ball",
    "x": "purple box",
}
_SETTING = re.compile(r"\s*(mission|max[ _]steps|\S)\s*[:=]\s*(\w.*?)\s*", re.IGNORECASE)
_OTHER_AIM = re.compile(rf"\b(?:put|ball|box|{'|'.join(FURNITURE)})\b", re.IGNORECASE)
"""Words that ask for more than the goal square. "key" and "door" are left out: they may be the way there."""


class _Row(NamedTuple):
    """A line of the text that is a row of the grid."""

    line_number: int
    text: str


def load_grid(path: Path) -> list[Scenario]:
    """Return the one scenario in a `.grid` or `.txt` file."""
    return [from_ascii(read_text(path, MAX_BYTES), name=str(path))]


def from_ascii(text: str, *, name: str = "<grid>") -> NavigationScenario:
    """Make a navigation scenario from a grid typed as rows of letters.

    `#` is wall, `.` or a space is empty, `~` is lava and `G` the goal square. The agent is one of `> v < ^`.
    `K` is a yellow key, `D` and `L` are closed and locked yellow doors, `B` is a blue ball and `X` a purple
    box. A letter may be in upper or lower case.

    Args:
        text: The rows, up to 512 of 512 letters. Other lines may give a letter a meaning (`r = red ball`),
            the mission (`mission: pick up the red ball`) or the step limit (`max_steps: 50`). A line that
            starts with `;` is a comment.
        name: What error messages call the text, such as its file's name.

    Returns:
        The scenario. By default its mission is to reach the goal square, in four steps for each cell.

    Raises:
        InputError: If a letter is unknown, the rows differ in length, there is not exactly one agent, or
            the mission cannot be read or names something that is not there.
    """
    rows, settings = _rows_and_settings(text[:MAX_BYTES])
    indent = min((len(row.text) - len(row.text.lstrip()) for row in rows), default=0)
    if len(text) > MAX_BYTES or not 0 < len(rows) <= MAX_SIDE or len(rows[0].text) - indent > MAX_SIDE:
        raise InputError(f"{name}: a grid has 1 to {MAX_SIDE} rows, and at most as many columns")
    reader = _GridReader(name, _legend_of(settings, rows), indent)
    for row in rows:
        reader.read_row(row)

    with input_errors(name):
        if len(reader.agents) != 1:
            raise InputError(f"expected one agent (> v < ^), and found {len(reader.agents)}")
        instruction = settings.get("mission", _DEFAULT_MISSION)
        mission = _checked_mission(instruction, reader.has_goal_square())
        cell_count = sum(map(len, reader.grid))
        fields = {
            "instruction": instruction,
            "grid": reader.grid,
            "things": reader.things,
            "stages": mission,
            "max_steps": settings.get("max_steps", _DEFAULT_STEPS_PER_CELL * cell_count),
            "tags": {"domain": "typed", "task": task_of(mission)},
        }
        return NavigationScenario.model_validate(fields | reader.agents[0])


def _rows_and_settings(text: str) -> tuple[list[_Row], dict[str, str]]:
    """Sort the lines into rows, and settings whose keys are "mission", "max_steps" or a letter."""
    rows = []
    settings = {}
    for line_number, line in enumerate(text.removeprefix("\ufeff").splitlines(), 1):
        setting = _SETTING.fullmatch(" ".join(line.split()))
        if setting:
            key, value = setting.groups()
            if len(key) > 1:
                key = key.lower().replace(" ", "_")
            settings[key] = value
        elif line.strip() and not line.lstrip().startswith(";"):
            rows.append(_Row(line_number, line.rstrip().replace("\N{NO-BREAK SPACE}", " ")))
    return rows, settings


def _legend_of(settings: dict[str, str], rows: list[_Row]) -> dict[str, str]:
    """Return the words for each letter that the user has explained."""
    drawn = {letter for row in rows for letter in row.text}
    legend = {}
    for key, words in settings.items():
        if len(key) == 1:
            # A letter that is explained but never drawn was meant in the other case.
            letter = key if key in drawn else key.swapcase()
            legend[letter] = words
    return legend


class _GridReader:
    """Turns rows of letters into terrain, things and agents, in the form that a scenario's fields take."""

    def __init__(self, name: str, legend: dict[str, str], indent: int) -> None:
        self._name = name
        self._legend = legend
        self._indent = indent
        self.grid: list[str] = []
        self.things: list[dict[str, Any]] = []
        self.agents: list[dict[str, Any]] = []

    def read_row(self, row: _Row) -> None:
        """Add the next row. Raises `InputError` for an unknown letter or a row of the wrong length."""
        letters = row.text[self._indent :]
        terrain = "".join(self._read_letter(letter, x, row) for x, letter in enumerate(letters))
        if self.grid and len(terrain) != len(self.grid[0]):
            raise InputError(
                f"{self._name}:{row.line_number}: this row has {len(terrain)} cells, "
                f"and the first has {len(self.grid[0])}"
            )
        self.grid.append(terrain)

    def _read_letter(self, letter: str, x: int, row: _Row) -> str:
        """Note the thing or agent that a letter stands for, if any, and return its cell's terrain."""
        cell = x, len(self.grid)
        lower = letter.lower()
        if letter in self._legend:
            self._add_thing(self._legend[letter], cell)
        elif lower in _THING_LETTERS:
            self._add_thing(_THING_LETTERS[lower], cell)
        elif lower in _AGENT_LETTERS:
            self.agents.append({"start": cell, "heading": _AGENT_LETTERS[lower]})
        elif lower in _TERRAIN_LETTERS:
            return _TERRAIN_LETTERS[lower]
        else:
            raise InputError(
                f"{self._name}:{row.line_number}:{self._indent + x + 1}: unknown letter {letter!r}; "
                f"explain it in a line such as '{letter} = red ball', or start a title or comment with ';'"
            )
        return "."

    def _add_thing(self, words: str, cell: tuple[int, int]) -> None:
        """Add a thing from words such as "locked red door". The scenario checks them later."""
        *adjectives, kind = words.lower().replace("gray", "grey").split()
        thing = {"kind": kind, "at": cell}
        for adjective in adjectives:
            field = "state" if adjective in DOOR_STATES.values() else "colour"
            thing[field] = adjective
        self.things.append(thing)

    def has_goal_square(self) -> bool:
        """Return whether a goal square was drawn, as a G or as a letter of the user's."""
        return any("g" in row for row in self.grid) or any(thing["kind"] == "goal" for thing in self.things)


def _checked_mission(instruction: str, has_goal_square: bool) -> Mission:
    """Parse an instruction. Raises `InputError` if it is for a missing goal square, or for that and more."""
    mission = parse_mission(instruction)
    if not mission and _OTHER_AIM.search(instruction):
        raise InputError("the goal square wins at once, so a mission to reach it can ask for nothing else")
    if not mission and not has_goal_square:
        raise InputError("there is no goal: draw a G, or add a line such as 'mission: pick up the blue ball'")
    return mission
