"""Carries out all of BrowserGym's actions, for the text view and the multimodal view."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NoReturn

from ....core.jit import Array
from ...episode import Episode, pack
from ...scenario import Scenario
from ...world import Ending
from ..actions import RefusedError, read_call
from ..text import QUESTION, TextView, accessibility_tree
from . import controls, keyboard, mouse, navigation
from .addresses import HOME, Addresses
from .driver import BLANK_PAGE, Driver
from .window import Tab, Window

_SITE_ACTIONS = ("click", "fill", "select_option", "go_back", "ask", "send_msg_to_user")
"""The actions that `TextView` carries out alone."""


def _wait(driver: Driver) -> None:
    """A site has no clock, so waiting changes nothing."""


def _drag(driver: Driver, *arguments: str) -> NoReturn:
    raise RefusedError("Nothing on this site can be dragged.")


def _upload(driver: Driver, *arguments: str) -> NoReturn:
    raise RefusedError("Nothing on this site takes a file.")


_ACTIONS: dict[str, Callable[..., None]] = {
    "click": controls.click,
    "dblclick": controls.dblclick,
    "fill": controls.fill,
    "clear": controls.clear,
    "select_option": controls.select_option,
    "hover": controls.hover,
    "focus": controls.focus,
    "press": keyboard.press,
    "keyboard_press": keyboard.keyboard_press,
    "keyboard_down": keyboard.keyboard_down,
    "keyboard_up": keyboard.keyboard_up,
    "keyboard_type": keyboard.keyboard_type,
    "keyboard_insert_text": keyboard.keyboard_insert_text,
    "mouse_click": mouse.mouse_click,
    "mouse_dblclick": mouse.mouse_dblclick,
    "mouse_move": mouse.mouse_move,
    "mouse_down": mouse.mouse_down,
    "mouse_up": mouse.mouse_up,
    "scroll": mouse.scroll,
    "scroll_at": mouse.scroll_at,
    "goto": navigation.goto,
    "go_back": navigation.go_back,
    "go_forward": navigation.go_forward,
    "new_tab": navigation.new_tab,
    "tab_focus": navigation.tab_focus,
    "tab_close": navigation.tab_close,
    "noop": _wait,
    "drag_and_drop": _drag,
    "mouse_drag_and_drop": _drag,
    "upload_file": _upload,
    "mouse_upload_file": _upload,
}
"""What carries out each action. Any other command goes straight to `TextView`."""


class WebBrowser:
    """The browser round one scenario's site. Each episode's own state is its `window`.

    Most episodes in the text view only click, fill and go back, and have no use for a window. So an episode
    gets one at its first other action, by playing its earlier actions again.
    """

    def __init__(self, view: TextView) -> None:
        self._view = view

    @cached_property
    def addresses(self) -> Addresses:
        """The addresses of the site's pages."""
        return Addresses(self._view)

    def is_needed_for(self, command: str) -> bool:
        """Whether a command is more than `TextView` can carry out alone."""
        call = read_call(command)
        if call is None:
            return False
        names_a_button = call.name == "click" and len(call.arguments) > 1
        return names_a_button or call.name not in _SITE_ACTIONS

    def step(self, episode: Episode, command: str, *, has_screen: bool) -> None:
        """Carry out any string, and set the episode's reply and refusal."""
        episode.window = self._window_of(episode)
        episode.status["reward"] = 0
        driver = Driver(
            self._view, self.addresses, episode.arrays, episode.status, episode.window, has_screen=has_screen
        )
        try:
            _carry_out(driver, command)
        except RefusedError as refusal:
            episode.refusal = remark = str(refusal)
        else:
            episode.arrays, episode.window = driver.arrays, driver.window
            episode.status[:] = driver.status
            episode.refusal, remark = "", " ".join(driver.remarks)

        if episode.status["ending"].item() != Ending.NONE:
            episode.reply = remark
        elif episode.window.tab.location:
            episode.reply = self._view.reply(episode.arrays, remark)
        else:
            episode.reply = f"{remark}\n\n{accessibility_tree(BLANK_PAGE)}".lstrip()

    def commands(self, episode: Episode) -> dict[str, Any]:
        """The admissible commands: the text view's or, in a blank tab, those that lead out of it."""
        if episode.window and not episode.window.tab.location:
            return dict.fromkeys([f"goto({HOME!r})", "tab_close()", QUESTION])
        return self._view.commands(episode.arrays)

    def screenshot(self, episode: Episode) -> Array:
        """Draw the window, with each control marked with its id."""
        window = self._window_of(episode)
        driver = Driver(self._view, self.addresses, episode.arrays, episode.status, window, has_screen=True)
        return driver.screen().picture()

    def _window_of(self, episode: Episode) -> Window:
        """An episode's window. If it has none yet, the window that its actions so far would have left."""
        if episode.window:
            window: Window = episode.window
            return window
        is_all_text = all(signature == "text" for signature, _ in episode.moves)
        if not is_all_text:  # A move of another view is no browser's action, so the window opens here.
            return self._new_window(episode)
        again = Episode(episode.packed)
        again.window = self._new_window(again)
        for _, command in episode.moves:
            self.step(again, str(command), has_screen=False)
        return self._window_of(again)

    def _new_window(self, episode: Episode) -> Window:
        location = self.addresses.location(episode.arrays)
        start = self.addresses.location(episode.packed.arrays)
        return Window((Tab(location),), visited={start.address: start, location.address: location})


def browser_of(scenario: Scenario) -> WebBrowser:
    """The `WebBrowser` that a scenario's episodes share."""
    browser = pack(scenario).browser
    assert isinstance(browser, WebBrowser)
    return browser


def _carry_out(driver: Driver, command: str) -> None:
    call = read_call(command)
    if call and call.name in _ACTIONS:
        _ACTIONS[call.name](driver, *call.arguments)
    else:
        driver.play(command)
