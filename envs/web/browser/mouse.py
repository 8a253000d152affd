"""The actions that take pixels: clicking at a point of the screenshot, and scrolling."""

import math

from ..actions import RefusedError
from . import controls
from .driver import Driver
from .window import Focus


def mouse_click(driver: Driver, x: str, y: str, button: str = "left") -> None:
    """Click the control at a point. While a combobox's list is open, a click elsewhere only closes it."""
    element_id = _id_at(driver, x, y)
    if element_id:
        controls.click(driver, element_id, button)
    elif driver.window.focus.is_list_open:
        driver.window.focus = Focus(driver.window.focus.element_id)
    else:
        raise RefusedError(f"There is no control at ({_number(x):g}, {_number(y):g}).")


def mouse_dblclick(driver: Driver, x: str, y: str, button: str = "left") -> None:
    """`dblclick` on the control at a point."""
    element_id = _id_at(driver, x, y)
    if element_id:
        controls.dblclick(driver, element_id, button)
    else:
        mouse_click(driver, x, y, button)


def mouse_move(driver: Driver, x: str, y: str) -> None:
    """Move the pointer, to which no site reacts."""
    _id_at(driver, x, y)


def mouse_down(driver: Driver, x: str, y: str, button: str = "left") -> None:
    """Hold a button down at a point."""
    driver.window.pressed_id = _id_at(driver, x, y)


def mouse_up(driver: Driver, x: str, y: str, button: str = "left") -> None:
    """Release the button. That is a click if it went down on the same control."""
    element_id = _id_at(driver, x, y)
    is_click = element_id != "" and element_id == driver.window.pressed_id
    driver.window.pressed_id = ""
    if is_click:
        controls.click(driver, element_id, button)


def scroll(driver: Driver, delta_x: str, delta_y: str) -> None:
    """Turn the wheel. No page is wider than the screen, so only `delta_y` moves it."""
    _number(delta_x)
    driver.scroll_by(_number(delta_y))


def scroll_at(driver: Driver, x: str, y: str, delta_x: str, delta_y: str) -> None:
    """Turn the wheel at a point."""
    mouse_move(driver, x, y)
    scroll(driver, delta_x, delta_y)


def _id_at(driver: Driver, x: str, y: str) -> str:
    """The id of the control at a point, or "". Raises `RefusedError` if the point is off the screen."""
    return driver.screen().id_at(_number(x), _number(y))


def _number(text: str) -> float:
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise RefusedError(f"Expected a number of pixels, not {text!a:.40}.")
    return number
