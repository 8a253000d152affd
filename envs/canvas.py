"""Drawing on a pygame surface with no display: colours, text that fits its box, and the caption."""

import io
import os
from collections.abc import Iterable
from functools import cache, lru_cache

import numpy as np
from PIL import Image

from ..core.jit import Array
from .world import Target

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")  # pygame's greeting would spoil `--json`.
import pygame as pygame
from pygame import Rect as Rect
from pygame import Surface as Surface
from pygame import draw as draw

# The two accents are from Okabe and Ito's palette, which colour-blind readers can tell apart.
AGENT = "#0072b2"
GOAL = "#d55e00"
PAPER = "#faf8f3"
INK = "#24292f"
FAINT = "#6e7781"
WHITE = "#ffffff"

CAPTION_HEIGHT = 96
_COMMAND_TOP = 8
_COMMAND_FONT_SIZE = 24
_REPLY_TOP = 34
_REPLY_FONT_SIZE = 20
_BOTTOM_MARGIN = 16

_MAX_PARAGRAPH_LETTERS = 2000
_MAX_WORD_LETTERS = 60
_MAX_CODE_POINT = 0xFFFF
"""The font raises an error for any letter beyond this one."""
_OVERSAMPLING = 3
"""Letters are drawn this much larger and then shrunk, since at small sizes the font spaces them unevenly."""


class Canvas(Surface):
    """A surface that remembers what can be clicked on it."""

    targets: tuple[Target, ...] = ()

    def mark(self, words: str, box: Rect) -> None:
        """Record that a click in this box means the thing that commands call `words`."""
        self.targets += ((words, tuple(box)),)


def blank(width: int, height: int) -> Canvas:
    """Return a new canvas in the colour of paper."""
    surface = Canvas((width, height))
    surface.fill(PAPER)
    return surface


@cache
def _font(size: int) -> pygame.font.Font:
    pygame.font.init()
    pygame.register_quit(_font.cache_clear)  # Closing any pygame window makes every font unusable.
    return pygame.font.Font(None, size * _OVERSAMPLING)


@lru_cache(maxsize=4096)
def _rendered(text: str, size: int, colour: str, max_width: int) -> Surface:
    """Return a line of text as a surface, squeezed to `max_width` if it is wider."""
    large = _font(size).render(text or " ", True, colour)
    width = max(1, large.get_width() // _OVERSAMPLING)
    height = max(1, large.get_height() // _OVERSAMPLING)
    return pygame.transform.smoothscale(large, (min(width, max_width), height))


def text_width(text: str, size: int) -> int:
    """Return how many pixels wide a text is at this font size."""
    width, _ = _font(size).size(text)
    return width // _OVERSAMPLING


def label(surface: Surface, text: str, size: int, colour: str, width: int, **anchor: tuple[int, int]) -> Rect:
    """Draw one line of text, narrowed if it is wider than `width`, and return the box that it fills.

    The anchor places it by one of `Rect`'s attributes, as in `center=(x, y)`.
    """
    line = _rendered(text, size, colour, max(width, 1))
    return surface.blit(line, line.get_rect(**anchor))


def wrap_text(surface: Surface, pieces: Iterable[tuple[str, str]], size: int, box: Rect) -> int:
    """Draw pieces of text, each with its colour, in lines that fill a box. Return the height that they use.

    A piece is never broken across lines. An ellipsis stands for those that do not fit.
    """
    line_height = _font(size).get_linesize() // _OVERSAMPLING
    space_width = text_width(" ", size)
    ellipsis_width = text_width(" ...", size)
    x, y = box.topleft
    for text, colour in pieces:
        width = min(text_width(text, size), box.width - ellipsis_width)
        is_last_line = y + 2 * line_height > box.bottom
        if is_last_line and x + width > box.right - ellipsis_width:
            label(surface, "...", size, FAINT, ellipsis_width, topleft=(x, y))
            break
        if x + width > box.right:
            x = box.left
            y += line_height
        x = label(surface, text, size, colour, width, topleft=(x, y)).right + space_width
    return y + line_height - box.top


def printable(text: str) -> str:
    """Return the text with a space for each letter that the font cannot be asked to draw."""
    return "".join(
        letter if letter.isprintable() and ord(letter) <= _MAX_CODE_POINT else " " for letter in text
    )


def paragraph(surface: Surface, text: str, size: int, colour: str, box: Rect) -> int:
    """Draw any text in one colour, wrapped into a box. Return the height that it uses."""
    words = printable(text[:_MAX_PARAGRAPH_LETTERS]).split()
    return wrap_text(surface, [(word[:_MAX_WORD_LETTERS], colour) for word in words], size, box)


def caption(surface: Surface, box: Rect, command: str, reply: str) -> None:
    """Draw the last command, if there is one, and under it the world's reply."""
    if command:
        command_box = Rect(box.left, box.top + _COMMAND_TOP, box.width, _COMMAND_FONT_SIZE)
        paragraph(surface, f"> {command}", _COMMAND_FONT_SIZE, AGENT, command_box)
    reply_box = Rect(box.left, box.top + _REPLY_TOP, box.width, box.height - _REPLY_TOP)
    paragraph(surface, reply, _REPLY_FONT_SIZE, INK, reply_box)


def translucent_square(side: int, colour: tuple[int, int, int, int]) -> Surface:
    """Return a square of an RGBA colour, which lets what is under it show through."""
    surface = Surface((side, side), pygame.SRCALPHA)
    surface.fill(colour)
    return surface


def shrunk(surface: Surface, side: int) -> Surface:
    """Return a square surface scaled smoothly to this many pixels a side."""
    return pygame.transform.smoothscale(surface, (side, side))


def pixels(surface: Surface) -> Array:
    """Return a surface as a new RGB image: uint8, (height, width, 3)."""
    width, height = surface.get_size()
    return np.frombuffer(pygame.image.tobytes(surface, "RGB"), np.uint8).reshape(height, width, 3).copy()


def trimmed(frame: Array) -> Array:
    """Return an image without the blank rows at its foot, which are there when it has no caption."""
    blank_row = frame[-1]
    is_used = (frame != blank_row).reshape(len(frame), -1).any(axis=1)
    last_used = np.flatnonzero(is_used).max(initial=0)
    return frame[: last_used + _BOTTOM_MARGIN]


def png(frame: Array) -> bytes:
    """Return an RGB image as the bytes of a PNG file."""
    file = io.BytesIO()
    Image.fromarray(frame).save(file, "png")
    return file.getvalue()
