"""Drawing on a pygame surface with no display: colours, text that fits its box, and the caption."""

import io
import os
from collections.abc import Iterable
from functools import cache, lru_cache

import numpy as np
from PIL import Image

from ..core.jit import Array
from .world import Target

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")  # Its greeting would spoil `--json`.
import pygame as pygame
from pygame import Rect as Rect
from pygame import Surface as Surface
from pygame import draw as draw

# The two accents are from Okabe and Ito's palette, which colour-blind readers can tell apart.
AGENT, GOAL = "#0072b2", "#d55e00"
PAPER, INK, FAINT, WHITE = "#faf8f3", "#24292f", "#6e7781", "#ffffff"
CAPTION_HEIGHT = 96
_FINER = 3
"""Letters are drawn this much larger and then shrunk, since at small sizes the font spaces them unevenly."""


@cache
def _font(size: int) -> pygame.font.Font:
    pygame.font.init()
    pygame.register_quit(_font.cache_clear)  # Closing any pygame window ends every font.
    return pygame.font.Font(None, size * _FINER)


@lru_cache(maxsize=4096)
def _rendered(text: str, size: int, colour: str, width: int) -> Surface:
    line = _font(size).render(text or " ", True, colour)
    across, down = (max(1, side // _FINER) for side in line.get_size())
    return pygame.transform.smoothscale(line, (min(across, width), down))


def text_width(text: str, size: int) -> int:
    return _font(size).size(text)[0] // _FINER


def label(surface: Surface, text: str, size: int, colour: str, width: int, **anchor: tuple[int, int]) -> Rect:
    """One line, squeezed if it is wider than `width`. The anchor is a `Rect` attribute, such as `center`."""
    line = _rendered(text, size, colour, max(width, 1))
    return surface.blit(line, line.get_rect(**anchor))


def wrap_text(surface: Surface, pieces: Iterable[tuple[str, str]], size: int, box: Rect) -> None:
    """Pieces of text, each with its colour, wrapped into a box. An ellipsis stands for what does not fit."""
    height, space, dots = (
        _font(size).get_linesize() // _FINER,
        text_width(" ", size),
        text_width(" ...", size),
    )
    x, y = box.topleft
    for text, colour in pieces:
        width = min(text_width(text, size), box.width - dots)
        last_line = y + 2 * height > box.bottom
        if x + width > box.right - dots * last_line:
            if last_line:
                label(surface, "...", size, FAINT, dots, topleft=(x, y))
                return
            x, y = box.left, y + height
        x = label(surface, text, size, colour, width, topleft=(x, y)).right + space


def printable(text: str) -> str:
    """With spaces for what the font cannot be asked to draw."""
    return "".join(letter if letter.isprintable() and ord(letter) < 0x10000 else " " for letter in text)


def paragraph(surface: Surface, text: str, size: int, colour: str, box: Rect) -> None:
    wrap_text(surface, [(word[:60], colour) for word in printable(text[:2000]).split()], size, box)


def caption(surface: Surface, box: Rect, command: str, reply: str) -> None:
    if command:
        paragraph(surface, f"> {command}", 24, AGENT, Rect(box.left, box.top + 8, box.width, 24))
    paragraph(surface, reply, 20, INK, Rect(box.left, box.top + 34, box.width, box.height - 34))


class Canvas(Surface):
    """Paper that remembers what can be clicked on it."""

    targets: tuple[Target, ...] = ()

    def mark(self, words: str, box: Rect) -> None:
        self.targets += ((words, tuple(box)),)


def blank(width: int, height: int) -> Canvas:
    surface = Canvas((width, height))
    surface.fill(PAPER)
    return surface


def translucent_square(side: int, colour: tuple[int, int, int, int]) -> Surface:
    """A square that lets what is under it show through."""
    surface = Surface((side, side), pygame.SRCALPHA)
    surface.fill(colour)
    return surface


def shrunk(surface: Surface, side: int) -> Surface:
    return pygame.transform.smoothscale(surface, (side, side))


def pixels(surface: Surface) -> Array:
    width, height = surface.get_size()
    return np.frombuffer(pygame.image.tobytes(surface, "RGB"), np.uint8).reshape(height, width, 3).copy()


def trimmed(frame: Array) -> Array:
    """Without the blank paper at its foot, where there is no caption."""
    used = np.flatnonzero((frame != frame[-1]).reshape(len(frame), -1).any(axis=1))
    return frame[: used.max(initial=0) + 16]


def png(frame: Array) -> bytes:
    Image.fromarray(frame).save(file := io.BytesIO(), "png")
    return file.getvalue()
