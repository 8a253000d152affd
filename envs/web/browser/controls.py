"""The actions that name an element by its id: clicking, filling, choosing, hovering and focusing."""

from ..actions import RefusedError
from ..language import BOX_ROLES, CLICKABLE_ROLES, CONTROL_ROLES, Role
from ..page import PageElement
from ..text import position_of
from .driver import Driver
from .window import Focus

COMMAND_KEYS = frozenset({"Control", "ControlOrMeta", "Meta"})


def click(driver: Driver, element_id: str, button: str = "left", modifiers: str = "") -> None:
    """Click a control. On a screen, a click focuses a box, and opens or closes a combobox's list."""
    element = control(driver, element_id)
    keys = driver.window.held_keys.union(modifiers.split("+"))
    if button not in ("left", "middle"):
        raise RefusedError("Only the left and middle buttons do anything on this site.")
    if button == "middle" or (keys & COMMAND_KEYS and element.role is Role.LINK):
        driver.open_in_new_tab(position_of(driver.page, element_id))
    elif element.role not in CLICKABLE_ROLES and not driver.has_screen:
        driver.play(f"click('{element.id}')")  # The site refuses this, and names the action to use.
    elif element.role is Role.OPTION:
        combobox = next(driver.page.ancestors(position_of(driver.page, element_id)))
        _focus_afresh(driver, driver.page.elements[combobox])
        driver.play(f"click('{element.id}')")
    elif element.role is Role.COMBOBOX:
        driver.focus(element)
        driver.window.focus = Focus(str(element.id), is_list_open=not driver.window.focus.is_list_open)
    else:
        _focus_afresh(driver, element)
        if element.role not in BOX_ROLES:
            driver.play(element.command)


def dblclick(driver: Driver, element_id: str, button: str = "left", modifiers: str = "") -> None:
    """Click once, since the second click would land on a page that was never seen. In a box, select all."""
    is_box = control(driver, element_id).role in BOX_ROLES
    click(driver, element_id, button, modifiers)
    if is_box:
        driver.window.focus = driver.window.focus._replace(is_all_selected=True)


def fill(driver: Driver, element_id: str, text: str) -> None:
    """Replace the text in a box."""
    element = driver.element(element_id)
    driver.window.focus = Focus(str(element.id), has_final_space=text[-1:].isspace())
    driver.scroll_to(element)
    driver.play(f"fill('{element.id}', {text!r})")


def clear(driver: Driver, element_id: str) -> None:
    """Empty a box."""
    if driver.element(element_id).role not in BOX_ROLES:
        raise RefusedError("Only a text box can be cleared.")
    fill(driver, element_id, "")


def select_option(driver: Driver, element_id: str, option: str) -> None:
    """Choose a combobox's option by its name."""
    element = driver.element(element_id)
    _focus_afresh(driver, element)
    driver.play(f"select_option('{element.id}', {option!r})")


def hover(driver: Driver, element_id: str) -> None:
    """Scroll to an element. No site reacts to the pointer."""
    driver.scroll_to(driver.element(element_id))


def focus(driver: Driver, element_id: str) -> None:
    """Send the keys that follow to a control."""
    driver.focus(control(driver, element_id))


def control(driver: Driver, element_id: str) -> PageElement:
    """The control with an id. Raises `RefusedError` if the page has none."""
    element = driver.element(element_id)
    if element.role not in CONTROL_ROLES:
        raise RefusedError(f"Element {element.id} is not a control.")
    return element


def _focus_afresh(driver: Driver, element: PageElement) -> None:
    """Focus a control, with nothing selected in it and its list closed."""
    driver.focus(element)
    driver.window.focus = driver.window.focus._replace(is_all_selected=False, is_list_open=False)
