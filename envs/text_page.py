"""Draws the picture of a world that has only text."""

from ..core.jit import Array
from . import canvas
from .canvas import Rect

_WIDTH = 900
_HEIGHT = 560
_MARGIN = 22
_FONT_SIZE = 24
_LINE_HEIGHT = 26
_INSTRUCTION_HEIGHT = 2 * _LINE_HEIGHT


def draw_text_page(instruction: str, description: str, command: str, reply: str) -> Array:
    """Return an RGB image with the instruction on top, then the description, then the last exchange."""
    surface = canvas.blank(_WIDTH, _HEIGHT)
    width = _WIDTH - 2 * _MARGIN
    heading = Rect(_MARGIN, _MARGIN, width, _INSTRUCTION_HEIGHT)
    footer = Rect(_MARGIN, _HEIGHT - canvas.CAPTION_HEIGHT, width, canvas.CAPTION_HEIGHT)
    canvas.paragraph(surface, instruction, _FONT_SIZE, canvas.GOAL, heading)
    canvas.caption(surface, footer, command, reply)

    top = heading.bottom
    for line in description.splitlines():
        room = Rect(_MARGIN, top, width, footer.top - top)
        if room.height < _LINE_HEIGHT:
            break
        top += max(_LINE_HEIGHT, canvas.paragraph(surface, line, _FONT_SIZE, canvas.INK, room))
    return canvas.pixels(surface)
