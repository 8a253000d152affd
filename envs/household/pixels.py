"""The pixel view: a picture of what the agent itself can see."""

import math

from ...core.jit import Array
from ..canvas import AGENT, FAINT, INK, WHITE, Rect, Surface, blank, draw, label, pixels, wrap_text
from .draw import FLOOR, WALL, WOOD, coloured_names, heading
from .icons import icon
from .sight import Sight

_ICON_SIDE = 22
_MIN_COLUMNS = 3
_MIN_ROWS = 6
_ROWS_A_COLUMN = 2.4
_MIN_CELL_HEIGHT = 4


def draw_sight(sight: Sight, instruction: str, size: tuple[int, int]) -> Array:
    """Return an RGB image of this height and width: the task, the room's places, and what is in reach."""
    height, width = size
    surface = blank(width, height)
    heading(surface, instruction, 18, Rect(6, 4, width - 12, 42))

    room = Rect(4, 46, width - 8, height - 146)
    draw.rect(surface, FLOOR, room)
    draw.rect(surface, WALL, room, width=2)
    label(surface, sight.room, 18, INK, room.width, topleft=(room.left + 6, room.top + 5))
    for number, cell in zip(sight.places, _cells(room, len(sight.places)), strict=True):
        _draw_place(surface, sight, number, cell)

    holding = [("holding:", AGENT), *coloured_names([sight.held] if sight.held else [])]
    wrap_text(surface, holding, 17, Rect(6, room.bottom + 4, width - 12, 14))
    below = Rect(6, room.bottom + 18, width - 12, height - room.bottom - 19)
    wrap_text(surface, _words_about_spot(sight), 17, below)
    return pixels(surface)


def _cells(room: Rect, count: int) -> list[Rect]:
    """A box for each place, laid out row by row in the same order as the tensor view's actions."""
    columns = max(_MIN_COLUMNS, math.ceil(math.sqrt(count / _ROWS_A_COLUMN)))
    rows = max(_MIN_ROWS, math.ceil(count / columns))
    width = (room.width - 8) // columns
    height = max(_MIN_CELL_HEIGHT, (room.height - 24) // rows)
    cells = []
    for index in range(count):
        row, column = divmod(index, columns)
        cells.append(
            Rect(room.left + 5 + column * width, room.top + 21 + row * height, width - 2, height - 2)
        )
    return cells


def _draw_place(surface: Surface, sight: Sight, number: int, cell: Rect) -> None:
    place = sight.places[number]
    if number in sight.at_hand:
        fill, ink = AGENT, WHITE
    elif sight.lids.get(number) == "closed":
        fill, ink = WOOD, WHITE
    else:
        fill, ink = WHITE, INK
    draw.rect(surface, fill, cell, border_radius=4)
    has_room_for_icon = cell.height >= _ICON_SIDE and cell.width > 5 * _ICON_SIDE
    if has_room_for_icon:
        surface.blit(icon(place.kind, _ICON_SIDE), (cell.left + 3, cell.centery - _ICON_SIDE // 2))
        cell = Rect(cell.left + _ICON_SIDE + 3, cell.top, cell.width - _ICON_SIDE - 3, cell.height)
    text = f"{place.name}: {place.leads_to}" if place.leads_to else place.name
    label(surface, text, 16, ink, cell.width - 4, center=cell.center)


def _words_about_spot(sight: Sight) -> list[tuple[str, str]]:
    """The places at hand with their contents, and then any notes, as pieces of text with their colours."""
    pieces = []
    for number in sight.at_hand:
        name, lid = sight.places[number].name, sight.lids[number]
        pieces.append((f"{name}:" if lid == "none" else f"{name} ({lid}):", AGENT))
        if number in sight.contents:
            pieces += coloured_names(sight.contents[number])
    for note in sight.notes:
        pieces += [(word, FAINT) for word in f'(A note reads: "{note}")'.split()]
    return pieces
