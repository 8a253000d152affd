"""What keys do, by Playwright's names for them. In a box, the caret is always at the end."""

import math
import re

from ..actions import RefusedError
from ..language import BOX_ROLES, CONTROL_ROLES, Role
from ..page import MULTILINE, Page, PageElement
from . import controls
from .driver import Driver

_MODIFIERS = controls.COMMAND_KEYS | {"Shift", "Alt"}
_COMBINATION = re.compile(r"((?:\w+\+)*)(.+)", re.DOTALL)
_LETTER_OR_DIGIT = re.compile(r"Key([A-Z])|Digit([0-9])")
_SYNONYMS = {
    "Space": " ", "\n": "Enter", "NumpadEnter": "Enter", "Minus": "-", "Equal": "=", "Backquote": "`",
    "Backslash": "\\", "Slash": "/", "Comma": ",", "Period": ".",
    "ShiftLeft": "Shift", "ControlLeft": "Control", "AltLeft": "Alt", "MetaLeft": "Meta",
}  # fmt: skip
_SCROLLS = {
    "ArrowUp": -40,
    "ArrowDown": 40,
    "PageUp": -500,
    "PageDown": 500,
    "Home": -math.inf,
    "End": math.inf,
}
"""How many pixels each key scrolls down."""
_OPTION_STEPS = {"ArrowUp": -1, "ArrowDown": 1}
_SUBMITTING_ROLES = BOX_ROLES | {Role.CHECKBOX, Role.RADIO}
_FORM_ROLES = (Role.FORM, Role.SEARCH, Role.DIALOG)


def press(driver: Driver, element_id: str, combination: str) -> None:
    """Focus a control, and press a key."""
    controls.focus(driver, element_id)
    keyboard_press(driver, combination)


def keyboard_press(driver: Driver, combination: str) -> None:
    """Press a key with any modifiers, such as "Enter" or "Control+a"."""
    modifiers, key = _read_combination(combination)
    modifiers |= driver.window.held_keys
    element = _focused(driver)
    role = element.role if element else None
    if modifiers - {"Shift"}:
        is_shortcut = modifiers <= controls.COMMAND_KEYS
        if not (element and is_shortcut and _press_shortcut(driver, element, key.lower())):
            raise RefusedError(_does_nothing(combination))
    elif key == "Tab":
        _move_focus(driver, element, step=-1 if modifiers else 1)
    elif key == "Escape":
        driver.window.focus = driver.window.focus._replace(is_list_open=False)
    elif element and key == "Enter":
        _enter(driver, element)
    elif element and role in BOX_ROLES and key not in ("PageUp", "PageDown"):
        _edit(driver, element, key.upper() if modifiers and len(key) == 1 else key)
    elif element and role is not Role.LINK and key == " ":
        controls.click(driver, str(element.id))
    elif element and role is Role.COMBOBOX and key in _OPTION_STEPS:
        _choose_neighbour(driver, element, _OPTION_STEPS[key])
    elif key in _SCROLLS:
        driver.scroll_by(_SCROLLS[key])
    else:
        raise RefusedError(_does_nothing(combination))


def keyboard_down(driver: Driver, key: str) -> None:
    """Hold a modifier until `keyboard_up`. Any other key is pressed once."""
    key = _SYNONYMS.get(key, key)
    if key in _MODIFIERS:
        driver.window.held_keys |= {key}
    else:
        keyboard_press(driver, key)


def keyboard_up(driver: Driver, key: str) -> None:
    """Release a key."""
    driver.window.held_keys -= {_SYNONYMS.get(key, key)}


def keyboard_type(driver: Driver, text: str) -> None:
    """Type into the box that has the focus. A newline at the end is the Enter key."""
    keyboard_insert_text(driver, text.removesuffix("\n"))
    if text.endswith("\n"):
        keyboard_press(driver, "Enter")


def keyboard_insert_text(driver: Driver, text: str) -> None:
    """Add text to the box that has the focus, in place of any that is selected."""
    box = _focused(driver)
    if box is None or box.role not in BOX_ROLES:
        raise RefusedError("No text box has the focus. Click one first.")
    controls.fill(driver, str(box.id), _unselected_text(driver, box) + text)


def submit_button(page: Page, position: int) -> PageElement | None:
    """The button that Enter presses from a field: a dialog's first, or a form's last."""
    for ancestor in page.ancestors(position):
        role = page.elements[ancestor].role
        if role in _FORM_ROLES:
            inside = [page.elements[descendant] for descendant in page.descendants(ancestor)]
            buttons = [element for element in inside if element.role is Role.BUTTON]
            if not buttons:
                return None
            return buttons[0] if role is Role.DIALOG else buttons[-1]
    return None


def _read_combination(combination: str) -> tuple[set[str], str]:
    """The modifiers and the key. A key that writes a character is given as that character."""
    match = _COMBINATION.fullmatch(combination)
    if not match:
        raise RefusedError(_does_nothing(combination))
    modifiers = {_SYNONYMS.get(name, name) for name in match[1].split("+") if name}
    coded = _LETTER_OR_DIGIT.fullmatch(match[2])
    if coded:
        return modifiers, (coded[1] or coded[2]).lower()
    return modifiers, _SYNONYMS.get(match[2], match[2])


def _does_nothing(key: str) -> str:
    return f"The key {key!a:.40} does nothing here."


def _focused(driver: Driver) -> PageElement | None:
    position = driver.page.position_of(driver.window.focus.element_id)
    return None if position is None else driver.page.elements[position]


def _press_shortcut(driver: Driver, element: PageElement, key: str) -> bool:
    """Press Control and a key. Returns whether that does anything."""
    if key == "a" and element.role in BOX_ROLES:
        driver.window.focus = driver.window.focus._replace(is_all_selected=True)
        return True
    return driver.press_shortcut(key, element)


def _move_focus(driver: Driver, element: PageElement | None, step: int) -> None:
    """Focus the next control or the one before, going round at the ends. A box's text is then selected."""
    stops = [one for one in driver.page.elements if one.role in CONTROL_ROLES and one.role is not Role.OPTION]
    if not stops:
        raise RefusedError(_does_nothing("Tab"))
    index = 0 if step > 0 else -1
    if element in stops:
        index = (stops.index(element) + step) % len(stops)
    driver.focus(stops[index])
    driver.window.focus = driver.window.focus._replace(is_all_selected=stops[index].role in BOX_ROLES)


def _enter(driver: Driver, element: PageElement) -> None:
    """Submit a field's form, or click any other control. A field with no form has taken effect already."""
    if element.state == MULTILINE:
        keyboard_insert_text(driver, "\n")
        return
    if element.role not in _SUBMITTING_ROLES:
        controls.click(driver, str(element.id))
        return
    button = submit_button(driver.page, driver.page.elements.index(element))
    if button:
        driver.play(button.command)


def _edit(driver: Driver, box: PageElement, key: str) -> None:
    text = _unselected_text(driver, box)
    if len(key) == 1:
        controls.fill(driver, str(box.id), text + key)
    elif key == "Backspace":
        controls.fill(driver, str(box.id), text[:-1])
    elif key == "Delete":
        controls.fill(driver, str(box.id), text)
    elif key in ("End", "ArrowRight"):
        driver.window.focus = driver.window.focus._replace(is_all_selected=False)
    else:
        raise RefusedError(f"{_does_nothing(key)} The caret stays at the end of a box.")


def _unselected_text(driver: Driver, box: PageElement) -> str:
    focus = driver.window.focus
    if focus.is_all_selected:
        return ""
    is_space_dropped = focus.has_final_space and not box.value[-1:].isspace()
    return f"{box.value} " if is_space_dropped else box.value


def _choose_neighbour(driver: Driver, combobox: PageElement, step: int) -> None:
    """Choose the option after or before the chosen one, if there is one."""
    page = driver.page
    options = page.options(page.elements.index(combobox))
    chosen = next((option for option in options if page.elements[option].on), options.start)
    if chosen + step in options:
        driver.play(f"click('{page.elements[chosen + step].id}')")
