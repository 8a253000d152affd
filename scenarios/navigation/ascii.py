"""Reads a grid typed as ASCII art."""

import re
from pathlib import Path

from ...core.errors import InputError, input_errors, read_text
from ...envs.navigation.cells import FURNITURE
from ...envs.navigation.missions import REACH, read_mission
from ...envs.navigation.scenario import MAX_SIDE, NavigationScenario
from ...envs.scenario import Scenario
from .tasks import task_of

MAX_BYTES = 2 << 20
_AGENTS = {">": "east", "v": "south", "<": "west", "^": "north", "@": "east", "a": "east", "s": "east"}
_TERRAIN = {"#": "#", ".": ".", " ": ".", "~": "~", "g": "g"}
_LEGEND = {
    "k": "yellow key",
    "d": "closed yellow door",
    "l": "locked yellow door",
    "b": "blue ball",
    "x": "purple box",
}
_SETTING = re.compile(r"\s*(mission|max[ _]steps|\S)\s*[:=]\s*(\w.*?)\s*", re.IGNORECASE)
_ERRAND = re.compile(rf"\b(?:put|ball|box|{'|'.join(FURNITURE)})\b", re.IGNORECASE)
"""Keys and doors are only the means of reaching the goal square."""


def load_grid(path: Path) -> list[Scenario]:
    return [from_ascii(read_text(path, MAX_BYTES), name=str(path))]


def from_ascii(text: str, *, name: str = "<grid>") -> NavigationScenario:
    """A scenario from rows of letters. docs/navigation.md has the legend."""
    settings: dict[str, str] = {}
    rows: list[tuple[int, str]] = []
    for number, line in enumerate(text[:MAX_BYTES].removeprefix("\ufeff").splitlines(), 1):
        if setting := _SETTING.fullmatch(" ".join(line.split())):
            key, value = setting.groups()
            settings[key if len(key) == 1 else key.lower().replace(" ", "_")] = value
        elif line.strip() and not line.lstrip().startswith(";"):
            rows.append((number, line.rstrip().replace("\xa0", " ")))
    indent = min((len(row) - len(row.lstrip()) for _, row in rows), default=0)
    if len(text) > MAX_BYTES or not 0 < len(rows) <= MAX_SIDE or len(rows[0][1]) - indent > MAX_SIDE:
        raise InputError(f"{name}: a grid has 1 to {MAX_SIDE} rows, and at most as many columns")

    drawn = {letter for _, row in rows for letter in row}
    # A letter that is explained but never drawn was meant in the other case.
    legend = {
        key if key in drawn else key.swapcase(): words for key, words in settings.items() if len(key) == 1
    }
    grid, things, agents = [], [], []
    for y, (number, row) in enumerate(rows):
        letters = []
        for x, letter in enumerate(row[indent:]):
            plain = letter.lower() if letter not in legend else ""
            letters.append(_TERRAIN.get(plain, "."))
            if plain in _AGENTS:
                agents.append({"start": (x, y), "heading": _AGENTS[plain]})
            elif words := legend.get(letter) or _LEGEND.get(plain):
                things.append(_thing(words) | {"at": (x, y)})
            elif plain not in _TERRAIN:
                raise InputError(
                    f"{name}:{number}:{indent + x + 1}: unknown letter {letter!r}; "
                    "explain it in a line such as "
                    f"'{letter} = red ball', or start a title or comment with ';'"
                )
        grid.append("".join(letters))
        if len(grid[-1]) != len(grid[0]):
            raise InputError(
                f"{name}:{number}: this row has {len(grid[-1])} cells, and the first has {len(grid[0])}"
            )

    with input_errors(name):
        if len(agents) != 1:
            raise InputError(f"expected one agent (> v < ^), and found {len(agents)}")
        stages = read_mission(instruction := settings.get("mission", REACH))
        if not stages and _ERRAND.search(instruction):
            raise InputError(
                "the goal square wins at once, so a mission to reach it can ask for nothing else"
            )
        if not stages and "g" not in "".join(grid) and not any(thing["kind"] == "goal" for thing in things):
            raise InputError(
                "there is no goal: draw a G, or add a line such as 'mission: pick up the blue ball'"
            )
        limit = settings.get("max_steps", 4 * len(grid) * len(grid[0]))
        fields = {
            "instruction": instruction,
            "grid": grid,
            "things": things,
            "stages": stages,
            "max_steps": limit,
            "tags": {"domain": "typed", "task": task_of(stages)},
        }
        return NavigationScenario.model_validate(fields | agents[0])


def _thing(words: str) -> dict[str, object]:
    *qualities, kind = words.lower().replace("gray", "grey").split()
    return {"kind": kind} | {
        "state" if word in ("open", "closed", "locked") else "colour": word for word in qualities
    }
