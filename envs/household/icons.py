"""Small pictures of furniture and items, drawn from the shapes in icons.toml."""

from functools import cache, lru_cache
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import BaseModel, BeforeValidator

from ...core.data import packaged
from ..canvas import Rect, Surface, draw, shrunk, translucent_square

_UNITS_A_SIDE = 24
_PIXELS_A_UNIT = 8
"""An icon is drawn large and then shrunk, which smooths its edges."""
_OUTLINE = "#40454b"
_OUTLINE_WIDTH = 5
_CLEAR = 64, 69, 75, 0
"""Transparent, but of the outline's colour, so that shrinking leaves no fringe."""


class _Shape(NamedTuple):
    figure: Literal["box", "oval", "line", "shape"]
    colour: str
    coordinates: tuple[float, ...]


def _split_shapes(text: str) -> list[Any]:
    """Split "box wood 1 8 22 3; line ..." into the fields of each shape."""
    shapes = []
    for shape in text.split(";"):
        figure, colour, *coordinates = shape.split()
        shapes.append((figure, colour, coordinates))
    return shapes


class _Icon(BaseModel, frozen=True, extra="forbid"):
    kinds: Annotated[frozenset[str], BeforeValidator(str.split)]
    shapes: Annotated[tuple[_Shape, ...], BeforeValidator(_split_shapes)]


class _IconFile(BaseModel, frozen=True, extra="forbid"):
    colours: dict[str, str]
    icons: dict[str, _Icon]


@cache
def _icon_file() -> _IconFile:
    return packaged(__package__, "icons.toml", _IconFile)


@lru_cache(maxsize=512)
def icon(kind: str, side: int) -> Surface:
    """Return a kind's picture, `side` pixels square. A kind that has none is drawn as a parcel."""
    surface = translucent_square(_UNITS_A_SIDE * _PIXELS_A_UNIT, _CLEAR)
    for shape in _icon_for(kind).shapes:
        _draw_shape(surface, shape)
    return shrunk(surface, side)


def _icon_for(kind: str) -> _Icon:
    icons = _icon_file().icons
    for candidate in icons.values():
        if kind in candidate.kinds:
            return candidate
    return icons["parcel"]


def _draw_shape(surface: Surface, shape: _Shape) -> None:
    fill = _icon_file().colours[shape.colour]
    numbers = [coordinate * _PIXELS_A_UNIT for coordinate in shape.coordinates]
    points = list(zip(numbers[::2], numbers[1::2], strict=True))
    if shape.figure == "line":
        draw.lines(surface, fill, False, points, _PIXELS_A_UNIT)
        return
    for colour, width in (fill, 0), (_OUTLINE, _OUTLINE_WIDTH):  # To pygame, a width of 0 means filled.
        if shape.figure == "box":
            draw.rect(surface, colour, Rect(*points), width, border_radius=_PIXELS_A_UNIT)
        elif shape.figure == "oval":
            draw.ellipse(surface, colour, Rect(*points), width)
        else:
            draw.polygon(surface, colour, points, width)
