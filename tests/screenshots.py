"""Plays a web witness by looking: it finds each id's mark in the screenshot, and clicks there."""

import numpy as np

from afield.envs import canvas
from afield.envs.env import Env
from afield.envs.episode import Episode
from afield.envs.web.actions import read_call
from afield.envs.web.flow_layout import MARK_FONT_SIZE

_BORDER = 2


def mark_in(screenshot, element_id):
    """The point at which an id is written in white on a dark tag, or None. It reads only the pixels."""
    tag = canvas.Surface((80, 40))
    tag.fill(canvas.INK)
    digits = canvas.label(tag, str(element_id), MARK_FONT_SIZE, canvas.WHITE, 80, center=(40, 20))
    wanted = canvas.pixels(tag.subsurface(digits.inflate(2 * _BORDER, 0)))[:, :, 0]
    reds = np.ascontiguousarray(screenshot[:, :, 0])
    height, width = wanted.shape
    haystack, middle_row = reds.tobytes(), wanted[height // 2].tobytes()
    found = haystack.find(middle_row)
    while found >= 0:
        y, x = divmod(found, reds.shape[1])
        top = y - height // 2
        if np.array_equal(reds[top : top + height, x : x + width], wanted):
            return x + width // 2, y
        found = haystack.find(middle_row, found + 1)
    return None


def by_coordinates(scenario):
    """Yields the witness as mouse and keyboard actions, and is sent the screenshot before each."""
    option_ids = _option_ids(scenario)
    screenshot = yield
    for step, command in enumerate(scenario.witness):
        name, arguments = read_call(command)
        if name not in ("click", "fill", "select_option"):
            screenshot = yield command
            continue
        screenshot = yield from _click(screenshot, arguments[0])
        if name == "select_option":
            screenshot = yield from _click(screenshot, option_ids[step])
        elif name == "fill":
            yield "keyboard_press('Control+a')"
            screenshot = yield f"keyboard_type({arguments[1]!r})"


def _click(screenshot, element_id):
    for scroll in (500, 500, -10_000):
        if mark_in(screenshot, element_id):
            break
        screenshot = yield f"scroll(0, {scroll})"
    x, y = mark_in(screenshot, element_id)
    return (yield f"mouse_click({x}, {y})")


def _option_ids(scenario):
    """The id of the element that each step of the witness clicks or selects."""
    env, ids = Env("web", scenarios=[scenario]), {}
    env.reset()
    for step, command in enumerate(scenario.witness):
        episode = Episode.restored(env.snapshot())
        for element in episode.packed.text.reader.page(episode.arrays).elements:
            if element.command == command:
                ids.setdefault(step, element.id)
        env.step(command)
    return ids
