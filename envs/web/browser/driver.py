"""Keeps a site and its window in step while one action is carried out."""

import copy
from typing import TYPE_CHECKING

from ....core.jit import Array
from ...world import copied
from ..actions import RefusedError
from ..arrays import STATE, Register, SiteArrays
from ..page import Page, PageElement
from ..text import TextView, position_of
from .addresses import Addresses
from .window import Focus, Window

if TYPE_CHECKING:
    from .screen import Screen

BLANK_PAGE = Page("", [], b"")
_NO_SCREEN = "This view has no screen, so give the element's id, as in click('12')."


class Driver:
    """A copy of a site and its window, for one action to change. If the action is refused, it is dropped.

    Attributes:
        remarks: What the agent is to be told before it is shown the page.
    """

    def __init__(
        self,
        view: TextView,
        addresses: Addresses,
        arrays: SiteArrays,
        status: Array,
        window: Window,
        *,
        has_screen: bool,
    ) -> None:
        self.view = view
        self.addresses = addresses
        self.arrays: SiteArrays = copied(arrays, STATE)
        self.status = status.copy()
        self.window = copy.copy(window)
        self.has_screen = has_screen
        self.remarks: list[str] = []

    @property
    def page(self) -> Page:
        """The page in the active tab."""
        return self.view.reader.page(self.arrays) if self.window.tab.location else BLANK_PAGE

    def element(self, element_id: str) -> PageElement:
        """The element with an id. Raises `RefusedError` if the page has none."""
        return self.page.elements[position_of(self.page, element_id)]

    def screen(self) -> "Screen":
        """The page as it is laid out now. Raises `RefusedError` in the text view."""
        if not self.has_screen:
            raise RefusedError(_NO_SCREEN)
        from .screen import Screen  # Imported here, so that pygame loads only when it is needed.

        return Screen(self.view, self.arrays, self.page, self.window)

    def play(self, command: str) -> None:
        """Carry out one of the text view's own commands. Raises `RefusedError` if the site refuses it."""
        history = self.arrays.history.tobytes()
        reply, refusal = self.view.step(self.arrays, self.status, command, {})
        if refusal:
            raise RefusedError(refusal)
        remark = reply.removesuffix(self.view.reply(self.arrays, "")).strip()
        if remark:
            self.remarks.append(remark)
        if not self.window.tab.location:
            return

        has_left = self.addresses.location(self.arrays).address != self.window.tab.address
        if has_left or self.arrays.history.tobytes() != history:
            self.arrive()
            self.window.tab = self.window.tab._replace(forward=())
        elif command.startswith("click") and self.arrays.memory[0, [Register.ALERT, Register.NOTICE]].any():
            self.window.tab = self.window.tab._replace(scroll=0)  # Messages are at the top of a page.

    def arrive(self) -> None:
        """Note that the active tab has loaded the page that the site is on."""
        window = self.window
        location = self.addresses.location(self.arrays)
        window.tab = window.tab._replace(location=location, scroll=0)
        window.visited = window.visited | {location.address: location}
        window.focus = Focus()
        window.pressed_id = ""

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
