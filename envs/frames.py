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
_MAX_SHOWN = 16
_WINDOW: Size = (900, 1600)


def frame_size(world: World[Scenario, object], scenarios: Sequence[Scenario], first: Episode) -> Size:
    """The size of an environment's frames, from the scenarios that it was given and the first that it draws.

    A few given scenarios get the smallest frame that holds each of them. Otherwise the world decides.
    """
    if 0 < len(scenarios) <= _MAX_MEASURED:
        shapes = [Episode(pack(scenario)).draw().shape for scenario in scenarios]
        return max(shape[0] for shape in shapes), max(shape[1] for shape in shapes)
    if world.frame:
        return world.frame
    height, width, _ = first.draw().shape
    return height, width


def fitted(picture: Array, size: Size) -> Array:
    """An RGB picture in the middle of a frame of this size. It is shrunk only if it does not fit."""
    if picture.shape[:2] == size:
        return picture
    scale = min(size[0] / picture.shape[0], size[1] / picture.shape[1])
    if scale < 1:
        smaller = max(1, int(picture.shape[1] * scale)), max(1, int(picture.shape[0] * scale))
        picture = np.asarray(Image.fromarray(picture).resize(smaller, Image.Resampling.HAMMING))
    frame = np.empty((*size, 3), np.uint8)
    frame[:] = np.full((size[1], 3), ImageColor.getrgb(PAPER), np.uint8)  # Whole rows are quicker to fill.
    height, width, _ = picture.shape
    top, left = (size[0] - height) // 2, (size[1] - width) // 2
    frame[top : top + height, left : left + width] = picture
    return frame


def show(episodes: Sequence[Episode], frames_per_second: int) -> None:
    """Show the first few episodes side by side in a window, and wait for as long as a frame lasts."""
    shown = episodes[:_MAX_SHOWN]
    columns = math.ceil(math.sqrt(len(shown)))
    rows = math.ceil(len(shown) / columns)
    height, width = _WINDOW[0] // rows, _WINDOW[1] // columns
    pygame.display.init()
    window = pygame.display.get_surface() or pygame.display.set_mode(_WINDOW[::-1])
    window.fill(PAPER)
    for index, episode in enumerate(shown):
        row, column = divmod(index, columns)
        frame = fitted(episode.draw(), (height, width))
        window.blit(pygame.surfarray.make_surface(frame.swapaxes(0, 1)), (column * width, row * height))
    pygame.event.pump()
    pygame.display.flip()
    pygame.time.wait(1000 // frames_per_second)


def close_window() -> None:
    """Close the window that `show` opened, if there is one."""
    pygame.display.quit()


def start_as_png(scenario: Scenario) -> bytes:
    """The onlooker's picture of a scenario before its first step."""
    return png(trimmed(Episode(pack(scenario)).draw()))
