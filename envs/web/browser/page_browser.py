"""The browser round any world of pages, which carries out BrowserGym's actions and takes screenshots."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, NoReturn

from ....core.jit import Array
from ...episode import Episode
from ...world import Ending
from ..actions import RefusedError, read_call
from ..page import Page
from . import controls, keyboard, mouse
from .driver import Driver
from .window import Window


def _wait(driver: Driver) -> None:
    """A site has no clock, so waiting changes nothing."""


def _drag(driver: Driver, *arguments: str) -> NoReturn:
    raise RefusedError("Nothing on this site can be dragged.")


def _upload(driver: Driver, *arguments: str) -> NoReturn:
    raise RefusedError("Nothing on this site takes a file.")


Actions = Mapping[str, Callable[..., None]]
COMMON_ACTIONS: Actions = {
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
    "noop": _wait,
    "drag_and_drop": _drag,
    "mouse_drag_and_drop": _drag,
    "upload_file": _upload,
    "mouse_upload_file": _upload,
}
"""What carries out each of the actions that mean the same on any page."""


class ServedPage(NamedTuple):
    """A page as a real browser gets it."""

    page: Page
    address: str
    link_targets: dict[int, str]
    """Where each link leads, by its position."""
    chosen: frozenset[int]
    """The positions of the links and buttons that stand for a filter or an order that is in force."""
    user_said: str
    """What the user has added to the instruction."""
    notes: str = ""
    """What the text view's first observation says of the setting, beyond the instruction and the page."""
    css_class: str = ""
    """A class of page.css that changes the page's looks."""


class PageBrowser(ABC):
    """The browser round one scenario's pages. Each episode's own state is its `window`.

    Most episodes in the text view only click, fill and go back, and have no use for a window. So an episode
    gets one at its first other action, by playing its earlier actions again.

    Attributes:
        actions: What carries out each action. Any other command goes straight to the text view.
        plain_actions: The actions that the text view can carry out alone.
    """

    actions: Actions
    plain_actions: tuple[str, ...] = ("click", "fill", "select_option", "go_back", "ask", "send_msg_to_user")

    @abstractmethod
    def commands(self, episode: Episode) -> dict[str, Any]:
        """The admissible commands."""

    @abstractmethod
    def served(self, arrays: Any) -> ServedPage:
        """The page of a state, for a real browser."""

    @abstractmethod
    def _driver(self, episode: Episode, window: Window, has_screen: bool) -> Driver:
        """A driver on a copy of an episode's state."""

    @abstractmethod
    def _new_window(self, episode: Episode) -> Window:
        """A window that opens on the page that an episode is on."""

    @abstractmethod
    def _reply(self, episode: Episode, remark: str) -> str:
        """The observation of an episode that goes on."""

    def is_needed_for(self, command: str) -> bool:
        """Whether a command is more than the text view can carry out alone."""
        call = read_call(command)
        if call is None:
            return False
        names_a_button = call.name == "click" and len(call.arguments) > 1
        return names_a_button or call.name not in self.plain_actions

    def step(self, episode: Episode, command: str, *, has_screen: bool) -> None:
        """Carry out any string, and set the episode's reply and refusal."""
        episode.window = self._window_of(episode)
        episode.status["reward"] = 0
        driver = self._driver(episode, episode.window, has_screen)
        try:
            self._carry_out(driver, command)
        except RefusedError as refusal:
            episode.refusal = remark = str(refusal)
        else:
            episode.arrays, episode.window = driver.arrays, driver.window
            episode.status[:] = driver.status
            episode.refusal, remark = "", " ".join(driver.remarks)
        is_over = episode.status["ending"].item() != Ending.NONE
        episode.reply = remark if is_over else self._reply(episode, remark)

    def screenshot(self, episode: Episode) -> Array:
        """Draw the window, with each control marked with its id."""
        return self._driver(episode, self._window_of(episode), True).screen().picture()

    def _carry_out(self, driver: Driver, command: str) -> None:
        call = read_call(command)
        if call and call.name in self.actions:
            self.actions[call.name](driver, *call.arguments)
        else:
            driver.play(command)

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
