"""Keeps an application and its window in step while one action is carried out."""

import copy
from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any

from ....core.jit import Array
from ..actions import RefusedError
from ..page import Page, PageElement, Scene
from ..text import position_of
from .window import Focus, Window

if TYPE_CHECKING:
    from .screen import Screen

_NO_SCREEN = "This view has no screen, so give the element's id, as in click('12')."


class Driver(ABC):
    """A copy of a world's state and its window, for one action to change. A refused action drops it.

    The mouse and the keyboard work through a driver, so they serve any world that shows pages.

    Attributes:
        remarks: What the agent is to be told before it is shown the page.
    """

    def __init__(self, arrays: Any, status: Array, window: Window, *, has_screen: bool) -> None:
        """`arrays` must be a copy already, since only the world knows which of them a step changes."""
        self.arrays = arrays
        self.status = status.copy()
        self.window = copy.copy(window)
        self.has_screen = has_screen
        self.remarks: list[str] = []

    @property
    @abstractmethod
    def page(self) -> Page:
        """The page in the active tab."""

    @abstractmethod
    def scene(self) -> Scene:
        """What a screenshot shows."""

    @abstractmethod
    def play(self, command: str) -> None:
        """Carry out one of the text view's own commands. Raises `RefusedError` if that view refuses it."""

    @abstractmethod
    def open_in_new_tab(self, position: int) -> None:
        """Follow the link at a position in a new tab. Raises `RefusedError` if that cannot be done."""

    def press_shortcut(self, key: str, element: PageElement) -> bool:
        """Press Control and a letter, while an element has the focus. Returns whether that does anything."""
        return False

    def element(self, element_id: str) -> PageElement:
        """The element with an id. Raises `RefusedError` if the page has none."""
        return self.page.elements[position_of(self.page, element_id)]

    def screen(self) -> "Screen":
        """The page as it is laid out now. Raises `RefusedError` in the text view."""
        if not self.has_screen:
            raise RefusedError(_NO_SCREEN)
        from .screen import Screen  # Imported here, so that pygame loads only when it is needed.

        return Screen(self.scene(), self.window)

    def focus(self, element: PageElement) -> None:
        """Give a control the focus, and scroll it into view."""
        if self.window.focus.element_id != str(element.id):
            self.window.focus = Focus(str(element.id))
        self.scroll_to(element)

    def scroll_to(self, element: PageElement) -> None:
        """Scroll just far enough to show an element."""
        if self.has_screen:
            self.window.tab = self.window.tab._replace(scroll=self.screen().scroll_that_shows(element))

    def scroll_by(self, pixels: float) -> None:
        """Scroll down, or up if `pixels` is negative. The text view always shows the whole page."""
        if self.has_screen:
            screen = self.screen()
            self.window.tab = self.window.tab._replace(scroll=screen.within_page(screen.scroll + pixels))
