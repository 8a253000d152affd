"""Small pictures of furniture and items, drawn from the shapes in icons.toml."""

from functools import cache, lru_cache
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator

from ...core.data import packaged
from ..canvas import Rect, Surface, draw, shrunk, translucent_square

_UNITS, _SCALE, _OUTLINE = 24, 8, "#40454b"
Shape = Annotated[
    tuple[Literal["box", "oval", "line", "shape"], str, tuple[float, ...]],
    BeforeValidator(lambda text: (*text.split()[:2], text.split()[2:])),
]


class _Icon(BaseModel, frozen=True, extra="forbid"):
    kinds: Annotated[frozenset[str], BeforeValidator(str.split)]
    shapes: Annotated[tuple[Shape, ...], BeforeValidator(lambda text: text.split(";"))]


class _Icons(BaseModel, frozen=True, extra="forbid"):
    colours: dict[str, str]
    icons: dict[str, _Icon]


@cache
def _icons() -> _Icons:
    return packaged(__package__, "icons.toml", _Icons)


@lru_cache(maxsize=512)
def icon(kind: str, side: int) -> Surface:
    icons = _icons().icons
    surface = translucent_square(
        _UNITS * _SCALE, (64, 69, 75, 0)
    )  # Drawn large and then shrunk, which smooths its edges.
    for sort, name, units in next(
        (one for one in icons.values() if kind in one.kinds), icons["parcel"]
    ).shapes:
        numbers, fill = [unit * _SCALE for unit in units], _icons().colours[name]
        points = list(zip(numbers[::2], numbers[1::2], strict=True))
        if sort == "line":
            draw.lines(surface, fill, False, points, _SCALE)
            continue
        for colour, width in (fill, 0), (_OUTLINE, _SCALE * 2 // 3):
            if sort == "box":
                draw.rect(surface, colour, Rect(*points), width, border_radius=_SCALE)
            elif sort == "oval":
                draw.ellipse(surface, colour, Rect(*points), width)
            else:
                draw.polygon(surface, colour, points, width)
    return shrunk(surface, side)
