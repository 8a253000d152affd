"""Gives all of an environment's pictures one size, as a video or a window needs."""

import math
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageColor

from ..core.jit import Array
from .canvas import PAPER, png, pygame, trimmed
from .episode import Episode, pack
from .scenario import Scenario
from .world import World

Size = tuple[int, int]
"""A height and a width."""
_MAX_MEASURED = 16
"""The most given scenarios that are drawn to find the frame's size. Drawing more would take too long."""
_MAX_SHOWN = 16
_WINDOW_HEIGHT = 900
_WINDOW_WIDTH = 1600


def frame_size(world: World[Scenario, object], scenarios: Sequence[Scenario], first: Episode) -> Size:
    """Return the size of an environment's frames, from its given scenarios and the first episode it draws.

    A few given scenarios get the smallest frame that holds each of them. Otherwise the world decides.
    """
    if 0 < len(scenarios) <= _MAX_MEASURED:
        shapes = [Episode(pack(scenario)).draw().shape for scenario in scenarios]
        heights, widths, _ = zip(*shapes, strict=True)
        return max(heights), max(widths)
    if world.frame:
        return world.frame
    height, width, _ = first.draw().shape
    return height, width


def fitted(picture: Array, size: Size) -> Array:
    """Return an RGB picture in the middle of a frame of this size. It is shrunk only if it does not fit."""
    frame_height, frame_width = size
    height, width, _ = picture.shape
    if (height, width) == size:
        return picture

    scale = min(frame_height / height, frame_width / width)
    if scale < 1:
        height = max(1, int(height * scale))
        width = max(1, int(width * scale))
        picture = np.asarray(Image.fromarray(picture).resize((width, height), Image.Resampling.HAMMING))

    frame = np.empty((frame_height, frame_width, 3), np.uint8)
    blank_row = np.full((frame_width, 3), ImageColor.getrgb(PAPER), np.uint8)
    frame[:] = blank_row  # Whole rows are quicker to fill than pixels.
    top = (frame_height - height) // 2
    left = (frame_width - width) // 2
    frame[top : top + height, left : left + width] = picture
    return frame


def show(episodes: Sequence[Episode], frames_per_second: int) -> None:
    """Show the first few episodes side by side in a window, and wait for as long as a frame lasts."""
    shown = episodes[:_MAX_SHOWN]
    columns = math.ceil(math.sqrt(len(shown)))
    rows = math.ceil(len(shown) / columns)
    height = _WINDOW_HEIGHT // rows
    width = _WINDOW_WIDTH // columns

    pygame.display.init()
    window = pygame.display.get_surface() or pygame.display.set_mode((_WINDOW_WIDTH, _WINDOW_HEIGHT))
    window.fill(PAPER)
    for index, episode in enumerate(shown):
        row, column = divmod(index, columns)
        frame = fitted(episode.draw(), (height, width))
        surface = pygame.surfarray.make_surface(frame.swapaxes(0, 1))  # pygame's first axis is x.
        window.blit(surface, (column * width, row * height))
    pygame.event.pump()
    pygame.display.flip()
    pygame.time.wait(1000 // frames_per_second)


def close_window() -> None:
    """Close the window that `show` opened, if there is one."""
    pygame.display.quit()


def start_as_png(scenario: Scenario) -> bytes:
    """Return the onlooker's picture of a scenario before its first step, as a PNG file's bytes."""
    return png(trimmed(Episode(pack(scenario)).draw()))
