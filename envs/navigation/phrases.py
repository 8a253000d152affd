"""Reads the text commands that name a thing or a number, such as "pick up the grey ball", as moves."""

import re
from collections.abc import Callable

from ...core.jit import Array
from .cells import DOOR_STATES, EMPTY, UNKNOWN, CellType, is_door, kind_of, name_of, type_of
from .geometry import DIRECTIONS, HEADINGS, Cell, cell_in_view
from .grid_map import GridMap
from .masks import cells_in, mask_of
from .moves import Move

_NAME = r"(?P<name>[a-z ]+?)"
_STATE = "(?:open|closed|locked)"
_ALONG = r"(?P<along>\d{1,3}) (?P<way>ahead|behind)"
_ASIDE = r"(?P<aside>\d{1,3}) (?P<side>left|right)"
_COMPASS = r"\d{1,3} (?:east|south|west|north)"
_POSITION = rf"(?P<position>{_COMPASS}(?: {_COMPASS})?)"


class Refused(Exception):
    """A command was understood, and cannot be carried out. The message says why."""


def moves_for_phrase(words: str, grid_map: GridMap) -> list[Move] | None:
    """Return the moves of a command, or None if it has none of these forms.

    Args:
        words: The command in lower case, with no articles or punctuation.
        grid_map: What the agent has seen.

    Raises:
        Refused: If the thing that it names is not at hand, or no way is known.
    """
    for pattern, reader in _READERS:
        match = pattern.fullmatch(words)
        if match:
            return reader(match, grid_map)
    return None


def _is_called(code: int, name: str) -> bool:
    """Return whether a thing goes by a name, such as "door", "red door" or "locked red door"."""
    words = name.split()
    true_words = [*name_of(code).split(), DOOR_STATES.get(type_of(code))]
    return name == "it" or (kind_of(code) in words and all(word in true_words for word in words))


def _faced(name: str, grid_map: GridMap) -> int:
    """Return the code of the thing in front, which must go by this name."""
    code = grid_map.code_at(grid_map.front)
    if name != "it" and not _is_called(code, name):
        raise Refused(f"There is no {name} right in front of you.")
    return code


def _check_held(name: str, grid_map: GridMap) -> None:
    if grid_map.held is None:
        raise Refused("You are carrying nothing.")
    if not _is_called(grid_map.things[grid_map.held].code, name):
        raise Refused(f"You are carrying no {name}.")


def _cells_called(name: str, grid_map: GridMap) -> Array:
    """Return the mask of the seen things that go by a name, which must all have the same full name."""
    things = [thing for thing in grid_map.things.values() if thing.at and _is_called(thing.code, name)]
    full_names = sorted({name_of(thing.code) for thing in things})
    if not full_names or name == "it":
        raise Refused(f"You have seen no {name}.")
    if len(full_names) > 1:
        raise Refused(f"Say which you mean: {' or '.join(full_names)}.")
    return mask_of(grid_map.cells.shape, [thing.at for thing in things if thing.at])


def _walk_to_face(targets: Array, name: str, grid_map: GridMap) -> list[Move]:
    walk = grid_map.walk_to_face(targets)
    if walk is None:
        raise Refused(f"You know no open way to the {name}.")
    if not walk:
        raise Refused(f"You are facing the {name} already.")
    return walk


def _handle_at_position(match: re.Match[str], grid_map: GridMap) -> list[Move]:
    """Return the move of a command such as "open the box at 3 east, 2 north", if that cell is in front."""
    if _cell_at(match["position"], grid_map) != grid_map.front:
        raise Refused("That cell is not right in front of you.")
    return moves_for_phrase(match["command"], grid_map) or []


def _pick_up(match: re.Match[str], grid_map: GridMap) -> list[Move]:
    _faced(match["name"], grid_map)
    return [Move.PICK_UP]


def _toggle(match: re.Match[str], grid_map: GridMap) -> list[Move]:
    code = _faced(match["name"] or "it", grid_map)
    verb = match["verb"]
    is_open = type_of(code) == CellType.OPEN_DOOR
    if verb in ("open", "unlock") and is_open:
        raise Refused("The door is open already.")
    if verb in ("close", "shut") and not is_open:
        raise Refused("There is no open door in front of you.")
    if verb == "unlock" and not is_door(code):
        raise Refused("There is no door in front of you.")
    return [Move.TOGGLE]


def _drop(match: re.Match[str], grid_map: GridMap) -> list[Move]:
    _check_held(match["name"], grid_map)
    return [Move.DROP]


def _put_beside(match: re.Match[str], grid_map: GridMap) -> list[Move]:
    _check_held(match["name"] or "it", grid_map)
    walk = grid_map.walk_to_put_beside(_cells_called(match["place"], grid_map))
    if walk is None:
        raise Refused(f"You know no open way to an empty cell next to the {match['place']}.")
    return walk


def _go_forward(match: re.Match[str], grid_map: GridMap) -> list[Move]:
    """Return the steps as far as the first cell that is not known to be safe ground."""
    steps = grid_map.open_cells_ahead(int(match["count"]))
    if steps == 0:
        raise Refused("There is no open ground in front of you.")
    return [Move.FORWARD] * steps


def _go_to_offset(match: re.Match[str], grid_map: GridMap) -> list[Move]:
    """Return a walk to a cell that is given as seen from the agent, as in "2 ahead, 1 left"."""
    x, y, heading = grid_map.pose
    numbers = match.groupdict()
    along, aside = int(numbers.get("along") or 0), int(match["aside"] or 0)
    ahead = -along if numbers.get("way") == "behind" else along
    right = -aside if match["side"] == "left" else aside
    return _walk_to_cell(cell_in_view(x, y, *DIRECTIONS[heading], ahead, right), match["name"], grid_map)


def _go_to_position(match: re.Match[str], grid_map: GridMap) -> list[Move]:
    """Return a walk to a cell that is given from the start, as in "3 east, 2 north"."""
    return _walk_to_cell(_cell_at(match["position"], grid_map), match["name"], grid_map)


def _cell_at(position: str, grid_map: GridMap) -> Cell:
    x, y, _ = grid_map.start
    for count, direction in re.findall(r"(\d+) (\w+)", position):
        dx, dy = DIRECTIONS[HEADINGS.index(direction)]
        x, y = x + int(count) * dx, y + int(count) * dy
    return x, y


def _walk_to_cell(cell: Cell, name: str | None, grid_map: GridMap) -> list[Move]:
    """Return a walk on to an empty cell, or else one that ends facing whatever is there."""
    x, y = cell
    height, width = grid_map.cells.shape
    is_on_map = 0 <= x < width and 0 <= y < height
    code = grid_map.code_at(cell) if is_on_map else UNKNOWN
    if code == UNKNOWN:
        raise Refused("You have not seen that cell.")
    if cell == grid_map.pose[:2]:
        raise Refused("You are there already.")
    if name and not _is_called(code, name):
        raise Refused(f"There is no {name} there.")
    target = mask_of(grid_map.cells.shape, [cell])
    if code != EMPTY:
        return _walk_to_face(target, name_of(code), grid_map)
    walk = grid_map.walk_to_face(target, Move.FORWARD)
    if walk is None:
        raise Refused("You know no open way to that cell.")
    return walk


def _go_to_door(match: re.Match[str], grid_map: GridMap) -> list[Move]:
    doors = _cells_called(match["name"], grid_map)
    if doors.sum() > 1:
        places = [f"at {grid_map.position_of(cell)}" for cell in cells_in(doors)]
        raise Refused(f"Say which {match['name']} you mean: {' or '.join(places)}.")
    return _walk_to_face(doors, match["name"], grid_map)


_Reader = Callable[[re.Match[str], GridMap], list[Move]]
_FORMS: dict[str, _Reader] = {
    rf"(?:put|place|drop)(?: {_NAME})??(?: down)? (?:next to|beside) (?P<place>[a-z ]+)": _put_beside,
    rf"(?:pick up|pickup|take|grab) {_NAME}": _pick_up,
    rf"pick {_NAME} up": _pick_up,
    rf"(?P<verb>open|unlock|close|shut|toggle)(?: {_NAME})?": _toggle,
    rf"(?:drop|put down) {_NAME}": _drop,
    rf"put {_NAME} down": _drop,
    r"(?:(?:go|move|step) )?forward (?P<count>\d{1,3})(?: steps?| cells?)?": _go_forward,
    rf"go to (?:{_NAME} at )?{_ALONG}(?: {_ASIDE})?": _go_to_offset,
    rf"go to (?:{_NAME} at )?{_ASIDE}": _go_to_offset,
    rf"go to (?:{_NAME} at )?{_POSITION}": _go_to_position,
    rf"(?P<command>(?:open|unlock|close|pick up|take) [a-z ]+) at {_POSITION}": _handle_at_position,
    rf"go to (?P<name>{_STATE} (?:[a-z]+ )?door|[a-z]+ door {_STATE})": _go_to_door,
}
_READERS = [(re.compile(form), reader) for form, reader in _FORMS.items()]
