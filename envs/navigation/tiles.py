"""The small pictures of cells, of the agent and of marks, from which a grid's pictures are made.

Each is drawn at 64 by 64 pixels, which is the scale of the coordinates here, and then shrunk to smooth it.
"""

from functools import cache, lru_cache

from ...core.data import packaged
from ..canvas import AGENT, GOAL, INK, WHITE, Surface, draw, label, shrunk, translucent_square
from .cells import CellType, colour_of, kind_of, type_of
from .geometry import DIRECTIONS, cell_in_view

_PAINTS = {
    "red": "#c62f1c",
    "green": "#009e73",
    "blue": "#1c5fc4",
    "purple": "#b56ccf",
    "yellow": "#edc01c",
    "grey": "#858585",
}
_GROUND = "#f3ede0"
_GRID_LINE = "#e2dac8"
_WALL = "#4a4540"
_UNKNOWN = "#14161a"
_LAVA = "#f26b21"
_LAVA_WAVE = "#ffd27f"
_TRANSPARENT = (255, 255, 255, 0)

_SIDE = 64
_CENTRE = (32, 32)
_FONT_SIZE = 34
_MIN_LETTERED_SIZE = 16
_LETTER_POSITIONS: dict[int, tuple[int, int]] = {
    CellType.OPEN_DOOR: (13, 15),
    CellType.CLOSED_DOOR: (19, 21),
    CellType.LOCKED_DOOR: (19, 21),
    CellType.KEY: (32, 20),
    CellType.BALL: (32, 33),
    CellType.BOX: (32, 39),
}
_RoundedBox = tuple[str, int, int, int, int, int]
"""A colour, left, top, width, height and corner radius."""


@cache
def _furniture_icons() -> dict[str, list[_RoundedBox]]:
    return packaged(__package__, "icons.toml", dict[str, list[_RoundedBox]])


@lru_cache(maxsize=2048)
def cell_tile(code: int, size: int) -> Surface:
    """Return the picture of a cell, `size` pixels a side. It is cached, so copy it before drawing on it."""
    surface = Surface((_SIDE, _SIDE))
    surface.fill(_GROUND)
    draw.rect(surface, _GRID_LINE, surface.get_rect(), width=1)
    _draw_contents(surface, code)

    # No six colours look distinct to everyone, so all but grey also show their first letter.
    colour = colour_of(code)
    letter_position = _LETTER_POSITIONS.get(type_of(code))
    if letter_position and size >= _MIN_LETTERED_SIZE and colour != "grey":
        ink = INK if colour == "yellow" else WHITE
        label(surface, colour[0].upper(), _FONT_SIZE, ink, _SIDE, center=letter_position)
    return shrunk(surface, size)


def _draw_contents(surface: Surface, code: int) -> None:
    paint = _PAINTS[colour_of(code)]
    match type_of(code):
        case CellType.UNKNOWN:
            surface.fill(_UNKNOWN)
        case CellType.WALL:
            surface.fill(_WALL if colour_of(code) == "grey" else paint)
        case CellType.FLOOR:
            surface.fill(paint)
        case CellType.GOAL:
            surface.fill(paint)
            draw.rect(surface, WHITE, (17, 10, 5, 45))  # A flagpole,
            draw.polygon(surface, WHITE, [(22, 10), (51, 22), (22, 34)])  # and its flag.
        case CellType.LAVA:
            surface.fill(_LAVA)
            for y in (20, 44):
                wave = [(8, y - 5), (20, y + 5), (32, y - 5), (44, y + 5), (56, y - 5)]
                draw.lines(surface, _LAVA_WAVE, False, wave, 4)
        case CellType.OPEN_DOOR:
            draw.rect(surface, paint, surface.get_rect(), width=5)
            draw.rect(surface, paint, (0, 0, 26, 28))  # A patch for the letter.
        case CellType.CLOSED_DOOR:
            _draw_door_panel(surface, paint)
            draw.circle(surface, WHITE, (47, 37), 5)  # A knob.
        case CellType.LOCKED_DOOR:
            _draw_door_panel(surface, paint)
            draw.circle(surface, WHITE, (42, 34), 9, width=4)  # A padlock's shackle,
            draw.rect(surface, WHITE, (30, 35, 24, 19), border_radius=3)  # and its body.
        case CellType.KEY:
            draw.circle(surface, paint, (32, 19), 16)
            for shaft_or_tooth in ((28, 30, 8, 31), (28, 43, 19, 6), (28, 54, 19, 7)):
                draw.rect(surface, paint, shaft_or_tooth)
        case CellType.BALL:
            draw.circle(surface, paint, _CENTRE, 22)
        case CellType.BOX:
            draw.rect(surface, paint, (12, 22, 40, 33))
            draw.rect(surface, paint, (8, 10, 48, 10))  # The lid.
        case _:
            for colour, left, top, width, height, radius in _furniture_icons().get(kind_of(code), ()):
                draw.rect(surface, colour, (left, top, width, height), border_radius=radius)


def _draw_door_panel(surface: Surface, paint: str) -> None:
    surface.fill(paint)
    draw.rect(surface, WHITE, surface.get_rect().inflate(-8, -8), width=2)


@lru_cache(maxsize=256)
def agent_tile(heading: int, held_code: int | None, size: int) -> Surface:
    """Return the agent as a triangle on a transparent background, with what it holds in a corner."""
    surface = translucent_square(_SIDE, _TRANSPARENT)
    draw.polygon(surface, WHITE, _triangle(heading, tip=32, base=26, half_width=29))
    draw.polygon(surface, AGENT, _triangle(heading, tip=26, base=22, half_width=23))
    if held_code is not None:
        inset = surface.blit(cell_tile(held_code, 30), (34, 34))
        draw.rect(surface, INK, inset, width=1)
    return shrunk(surface, size)


def _triangle(heading: int, tip: int, base: int, half_width: int) -> list[tuple[int, int]]:
    """Return the corners of a triangle whose tip is ahead of the centre and whose base is behind it."""
    corners = [(tip, 0), (-base, half_width), (-base, -half_width)]
    return [cell_in_view(*_CENTRE, *DIRECTIONS[heading], ahead, right) for ahead, right in corners]


@lru_cache(maxsize=64)
def mark_tile(name: str, size: int) -> Surface:
    """Return a mark on a transparent background: "sign", "jammed", "glitch", or a "ring" round a target."""
    surface = translucent_square(_SIDE, _TRANSPARENT)
    if name == "ring":
        draw.circle(surface, WHITE, _CENTRE, 32, width=11)
        draw.circle(surface, GOAL, _CENTRE, 30, width=7)
    elif name == "sign":
        draw.rect(surface, WHITE, (8, 14, 48, 36), border_radius=4)
        for top in (22, 30, 38):
            draw.rect(surface, INK, (15, top, 34, 4))
    elif name == "jammed":
        _draw_badge(surface)
        draw.rect(surface, WHITE, (37, 14, 20, 6))
    else:
        _draw_badge(surface)
        label(surface, "!", _FONT_SIZE, WHITE, _SIDE, center=(47, 19))
    return shrunk(surface, size)


def _draw_badge(surface: Surface) -> None:
    draw.circle(surface, WHITE, (47, 17), 17)
    draw.circle(surface, INK, (47, 17), 15)
