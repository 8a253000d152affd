"""The small pictures of which a grid's are made. Each is drawn large and then shrunk, to smooth its edges."""

from functools import cache, lru_cache

from ...core.data import packaged
from ..canvas import AGENT, GOAL, INK, WHITE, Surface, draw, label, shrunk, translucent_square
from .cells import AHEAD, Sort, colour_of, kind_of

_COLOURS = {
    "red": "#c62f1c",
    "green": "#009e73",
    "blue": "#1c5fc4",
    "purple": "#b56ccf",
    "yellow": "#edc01c",
    "grey": "#858585",
}
_GROUND, _LINES, _WALL, _LAVA = "#f3ede0", "#e2dac8", "#4a4540", "#f26b21"
_SIDE, _SMALLEST_LETTERED = 64, 16
_Box = tuple[str, int, int, int, int, int]


@cache
def _icons() -> dict[str, list[_Box]]:
    return packaged(__package__, "icons.toml", dict[str, list[_Box]])


@lru_cache(maxsize=2048)
def tile(code: int, size: int) -> Surface:
    surface, sort, colour = Surface((_SIDE, _SIDE)), code >> 3, _COLOURS[colour_of(code)]
    box, letter_at = surface.get_rect(), None
    surface.fill(_GROUND)
    draw.rect(surface, _LINES, box, width=1)
    if sort in (Sort.WALL, Sort.UNKNOWN):
        surface.fill("#14161a" if sort == Sort.UNKNOWN else _WALL if colour_of(code) == "grey" else colour)
    elif sort in (Sort.GOAL, Sort.FLOOR, Sort.LAVA):
        surface.fill(_LAVA if sort == Sort.LAVA else colour)
        if sort == Sort.GOAL:
            draw.rect(surface, WHITE, (17, 10, 5, 45))
            draw.polygon(surface, WHITE, [(22, 10), (51, 22), (22, 34)])
        for y in (20, 44) if sort == Sort.LAVA else ():
            draw.lines(
                surface, "#ffd27f", False, [(8 + 12 * n, y + (5 if n % 2 else -5)) for n in range(5)], 4
            )
    elif sort == Sort.OPEN:
        draw.rect(surface, colour, box, width=5)
        draw.rect(surface, colour, (0, 0, 26, 28))
        letter_at = 13, 15
    elif kind_of(code) == "door":
        surface.fill(colour)
        draw.rect(surface, WHITE, box.inflate(-8, -8), width=2)
        if sort == Sort.LOCKED:
            draw.circle(surface, WHITE, (42, 34), 9, width=4)
            draw.rect(surface, WHITE, (30, 35, 24, 19), border_radius=3)
        else:
            draw.circle(surface, WHITE, (47, 37), 5)
        letter_at = 19, 21
    elif sort == Sort.KEY:
        draw.circle(surface, colour, (32, 19), 16)
        for part in ((28, 30, 8, 31), (28, 43, 19, 6), (28, 54, 19, 7)):
            draw.rect(surface, colour, part)
        letter_at = 32, 20
    elif sort == Sort.BALL:
        draw.circle(surface, colour, box.center, 22)
        letter_at = 32, 33
    elif sort == Sort.BOX:
        draw.rect(surface, colour, (12, 22, 40, 33))
        draw.rect(surface, colour, (8, 10, 48, 10))
        letter_at = 32, 39
    for paint, left, top, width, height, radius in _icons().get(kind_of(code), ()):
        draw.rect(surface, paint, (left, top, width, height), border_radius=radius)
    # No six colours look distinct to everyone, so all but grey also show their first letter.
    if letter_at and size >= _SMALLEST_LETTERED and colour_of(code) != "grey":
        ink = INK if colour_of(code) == "yellow" else WHITE
        label(surface, colour_of(code)[0].upper(), 34, ink, _SIDE, center=letter_at)
    return shrunk(surface, size)


@lru_cache(maxsize=256)
def agent(heading: int, held: int | None, size: int) -> Surface:
    surface, (across, down) = translucent_square(_SIDE, (255, 255, 255, 0)), AHEAD[heading]
    for colour, ahead, aside, behind in ((WHITE, 32, 29, 26), (AGENT, 26, 23, 22)):
        corners = [(ahead, 0), (-behind, aside), (-behind, -aside)]
        draw.polygon(
            surface, colour, [(32 + a * across - b * down, 32 + a * down + b * across) for a, b in corners]
        )
    if held is not None:
        draw.rect(surface, INK, surface.blit(tile(held, 30), (34, 34)), width=1)
    return shrunk(surface, size)


@lru_cache(maxsize=64)
def mark(name: str, size: int) -> Surface:
    """For a sign, a jammed door or a glitch, or a ring round what is sought."""
    surface = translucent_square(_SIDE, (255, 255, 255, 0))
    if name == "ring":
        draw.circle(surface, WHITE, (32, 32), 32, width=11)
        draw.circle(surface, GOAL, (32, 32), 30, width=7)
    elif name == "sign":
        draw.rect(surface, WHITE, (8, 14, 48, 36), border_radius=4)
        for top in (22, 30, 38):
            draw.rect(surface, INK, (15, top, 34, 4))
    else:
        draw.circle(surface, WHITE, (47, 17), 17)
        draw.circle(surface, INK, (47, 17), 15)
        if name == "jammed":
            draw.rect(surface, WHITE, (37, 14, 20, 6))
        else:
            label(surface, "!", 34, WHITE, _SIDE, center=(47, 19))
    return shrunk(surface, size)
