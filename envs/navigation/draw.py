"""Pictures of a grid: all of it for onlookers, and the agent's own view for the pixel view."""

from functools import lru_cache

import numpy as np

from ...core.jit import Array
from ..canvas import (
    AGENT,
    CAPTION_HEIGHT,
    INK,
    WHITE,
    Rect,
    Surface,
    blank,
    caption,
    draw,
    label,
    paragraph,
    pixels,
    shrunk,
    veil,
)
from .cells import AHEAD, FURNITURE, MARGIN, UNKNOWN, Sort, colour_of, kind_of
from .packing import seen_cells, trail_of
from .rules import VIEW, Grids, Trail
from .scenario import NavigationScenario
from .text import in_view

_COLOURS = {
    "red": "#d62728",
    "green": "#2ca02c",
    "blue": "#1f77b4",
    "purple": "#8e44ad",
    "yellow": "#e6b800",
    "grey": "#7f7f7f",
}
_GROUND, _LINES, _WALL, _LAVA, _WOOD = "#f3ede0", "#e2dac8", "#4a4540", "#f26b21", "#8a6440"
_UNSEEN, _IN_SIGHT = (40, 44, 52, 135), (120, 190, 255, 70)
_MARGIN, _HEADER, _GRID = 22, 60, 800


@lru_cache(maxsize=2048)
def _tile(code: int, size: int) -> Surface:
    """Drawn large and then shrunk, which smooths the edges."""
    tile, sort, colour = Surface((64, 64)), code >> 3, _COLOURS[colour_of(code)]
    box = tile.get_rect()
    tile.fill(_GROUND)
    draw.rect(tile, _LINES, box, width=1)
    if sort in (Sort.WALL, Sort.UNKNOWN):
        tile.fill("#14161a" if sort == Sort.UNKNOWN else _WALL if colour_of(code) == "grey" else colour)
    elif sort in (Sort.GOAL, Sort.FLOOR, Sort.LAVA):
        tile.fill(_LAVA if sort == Sort.LAVA else colour)
        if sort == Sort.GOAL:
            draw.circle(tile, WHITE, box.center, 18, width=5)
        for y in (20, 44) if sort == Sort.LAVA else ():
            draw.lines(tile, "#ffd27f", False, [(8 + 12 * n, y + (5 if n % 2 else -5)) for n in range(5)], 4)
    elif kind_of(code) == "door":
        draw.rect(tile, colour, box, width=6 if sort == Sort.OPEN else 0)
        if sort == Sort.CLOSED:
            draw.circle(tile, WHITE, (48, 32), 5)
        elif sort == Sort.LOCKED:
            draw.circle(tile, WHITE, (32, 25), 11, width=4)
            draw.rect(tile, WHITE, (18, 27, 28, 22), border_radius=3)
    elif sort == Sort.KEY:
        draw.circle(tile, colour, (32, 18), 13, width=6)
        for part in ((29, 28, 7, 30), (29, 42, 17, 6), (29, 52, 17, 6)):
            draw.rect(tile, colour, part)
    elif sort == Sort.BALL:
        draw.circle(tile, colour, box.center, 21)
    elif sort == Sort.BOX:
        draw.rect(tile, colour, box.inflate(-18, -18), width=6)
        draw.rect(tile, colour, (9, 26, 46, 5))
    elif kind_of(code) in FURNITURE:
        draw.rect(tile, _WOOD, box.inflate(-2, -12), border_radius=8)
        label(tile, kind_of(code), 26, WHITE, 58, center=box.center)
    return shrunk(tile, size)


def _agent(surface: Surface, cell: Rect, heading: int, held: int | None) -> None:
    (across, down), reach = AHEAD[heading], max(0.4 * cell.width, 4)
    corners = [(across, down), (-across - down, across - down), (down - across, -across - down)]
    draw.polygon(surface, AGENT, [(cell.centerx + reach * x, cell.centery + reach * y) for x, y in corners])
    if held is not None:
        surface.blit(_tile(held, max(2, cell.width // 2)), cell.center)


def _held(grids: Grids) -> int | None:
    index = grids.agent["held"].item()
    return grids.things["code"].item(index) if index >= 0 else None


def draw_grid(scenario: NavigationScenario, grids: Grids, command: str, reply: str) -> Array:
    rows, columns = len(scenario.grid), len(scenario.grid[0])
    size = min(48, max(2, _GRID // max(rows, columns)))
    surface = blank(max(columns * size, 560) + 2 * _MARGIN, _HEADER + rows * size + 8 + CAPTION_HEIGHT)
    left, inner = (surface.get_width() - columns * size) // 2, surface.get_width() - 2 * _MARGIN
    paragraph(surface, f"Task: {scenario.instruction}", 24, INK, Rect(_MARGIN, 10, inner, _HEADER - 12))
    words = (
        reply.rsplit("\n", VIEW)[0] if not reply.startswith("(") else ""
    )  # Less the picture, or the facts.
    caption(
        surface, Rect(_MARGIN, surface.get_height() - CAPTION_HEIGHT, inner, CAPTION_HEIGHT), command, words
    )

    def cell(x: int, y: int) -> Rect:
        return Rect(left + (x - MARGIN) * size, _HEADER + (y - MARGIN) * size, size, size)

    _, x, y, heading, *_ = grids.agent.item()
    across, down = AHEAD[heading]
    visible = {
        (x + ahead * across - right * down, y + ahead * down + right * across)
        for ahead, row in enumerate(in_view(grids))
        for right, code in enumerate(row, -3)
        if code != UNKNOWN
    }
    unseen, lit, seen, codes = (
        veil(size, _UNSEEN),
        veil(size, _IN_SIGHT),
        seen_cells(grids).tolist(),
        grids.cells[0].tolist(),
    )
    for row in range(MARGIN, MARGIN + rows):
        for column in range(MARGIN, MARGIN + columns):
            surface.blit(_tile(codes[row][column], size), box := cell(column, row))
            if (column, row) in visible or not seen[row][column]:
                surface.blit(lit if seen[row][column] else unseen, box)
    for plane, (east, south) in ((Trail.WALKED_EAST, (1, 0)), (Trail.WALKED_SOUTH, (0, 1))):
        for row, column in np.argwhere(trail_of(grids, plane)).tolist():
            draw.line(
                surface,
                AGENT,
                cell(column, row).center,
                cell(column + east, row + south).center,
                max(1, size // 12),
            )
    _agent(surface, cell(x, y), heading, _held(grids))
    return pixels(surface)


def draw_view(scenario: NavigationScenario, grids: Grids, size: tuple[int, int]) -> Array:
    height, width = size
    surface, side = blank(width, height), width // VIEW
    paragraph(surface, scenario.instruction, 15, INK, Rect(3, 2, width - 6, height - width - 2))
    for ahead, row in enumerate(in_view(grids)):
        for column, code in enumerate(row):
            surface.blit(_tile(code, side), (column * side, height - (ahead + 1) * side))
    _agent(surface, Rect(3 * side, height - side, side, side), 3, _held(grids))
    return pixels(surface)
