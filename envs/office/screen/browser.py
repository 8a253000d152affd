"""The browser round the desktop: the web world's mouse, keys and screenshots, and the clipboard's keys."""

from typing import Any, NoReturn

from ....core.jit import Array
from ...episode import Episode
from ...web.actions import RefusedError
from ...web.browser import keyboard
from ...web.browser.addresses import Location
from ...web.browser.driver import Driver
from ...web.browser.page_browser import COMMON_ACTIONS, Actions, PageBrowser, ServedPage
from ...web.browser.window import Tab, Window
from ...web.language import BOX_ROLES, Role
from ...web.page import Page, PageElement, Scene
from ...world import copied
from ..arrays import OfficeArrays
from ..playing import said_so_far
from .forms import UNFOLD_FILTERS
from .listing import QUERY
from .view import ScreenView, desktop_in

CSS_CLASS = "desktop"
_NO_TABS = "The desktop has windows, and no tabs. Each application opens in its own window."


class DesktopDriver(Driver):
    """The driver of a desktop, which is always the browser's only tab."""

    arrays: OfficeArrays

    def __init__(
        self, view: ScreenView, arrays: OfficeArrays, status: Array, window: Window, *, has_screen: bool
    ) -> None:
        super().__init__(copied(arrays, arrays._fields), status, window, has_screen=has_screen)
        self._view = view

    @property
    def page(self) -> Page:
        return self._view.display(self.arrays).page

    def scene(self) -> Scene:
        return self._view.scene(self.arrays)

    def play(self, command: str) -> None:
        remark = self._view.act(self.arrays, self.status, command, {})
        if remark:
            self.remarks.append(remark)
        self._follow()
        desktop = desktop_in(self.arrays)
        if command.startswith("click") and (desktop.alert or desktop.notice):
            self.window.tab = self.window.tab._replace(scroll=0)  # Messages are at the top of the screen.

    def goto(self, url: str) -> None:
        """Show the place at an address."""
        self.arrays.set_desktop(self._view.addresses.gone_to(self.arrays.get(), desktop_in(self.arrays), url))
        self._follow()

    def open_in_new_tab(self, position: int) -> NoReturn:
        raise RefusedError(_NO_TABS)

    def press_shortcut(self, key: str, element: PageElement) -> bool:
        """Control+c copies a box's text or a link's, and Control+v types the clipboard into a box."""
        desktop = desktop_in(self.arrays)
        is_box = element.role in BOX_ROLES
        if key == "v" and is_box:
            keyboard.keyboard_insert_text(self, desktop.clipboard)
            return True
        if key == "c" and (is_box or element.role is Role.LINK):
            self.arrays.set_desktop(desktop._replace(clipboard=element.value if is_box else element.name))
            return True
        return False

    def _follow(self) -> None:
        """If the desktop has come to another place, start at its top with nothing in focus."""
        tab = _tab_of(self._view, self.arrays)
        if tab.address != self.window.tab.address:
            self.window = Window((tab,), held_keys=self.window.held_keys)


def _refuse_tabs(driver: Driver, *arguments: str) -> NoReturn:
    raise RefusedError(_NO_TABS)


def _refuse_forward(driver: Driver) -> NoReturn:
    raise RefusedError("A window cannot go forward. Use its links.")


_ACTIONS: Actions = {
    **COMMON_ACTIONS,
    "goto": DesktopDriver.goto,
    "go_forward": _refuse_forward,
    "new_tab": _refuse_tabs,
    "tab_focus": _refuse_tabs,
    "tab_close": _refuse_tabs,
}


class DesktopBrowser(PageBrowser):
    """The browser round one scenario's desktop."""

    actions = _ACTIONS

    def __init__(self, view: ScreenView) -> None:
        self._view = view

    def commands(self, episode: Episode) -> dict[str, Any]:
        return self._view.commands(episode.arrays)

    def served(self, arrays: OfficeArrays) -> ServedPage:
        display, desktop = self._view.display(arrays), desktop_in(arrays)
        addresses = self._view.addresses
        is_filtered = any(name != QUERY for name, _ in desktop.place.search)
        controls = display.controls()
        link_targets, chosen = {}, set()
        for position, element in enumerate(display.page.elements):
            control = controls.get(element.id)
            if control == UNFOLD_FILTERS and is_filtered:
                chosen.add(position)
            if control and element.role is Role.LINK and addresses.target_of(desktop, control):
                link_targets[position] = addresses.target_of(desktop, control)
        address = addresses.of(desktop.app, desktop.place)
        return ServedPage(
            page=display.page,
            address=address,
            link_targets=link_targets,
            chosen=frozenset(chosen),
            user_said=said_so_far(arrays),
            notes=self._view.scenario.notes,
            css_class=CSS_CLASS,
        )

    def _driver(self, episode: Episode, window: Window, has_screen: bool) -> DesktopDriver:
        return DesktopDriver(self._view, episode.arrays, episode.status, window, has_screen=has_screen)

    def _new_window(self, episode: Episode) -> Window:
        return Window((_tab_of(self._view, episode.arrays),))

    def _reply(self, episode: Episode, remark: str) -> str:
        return self._view.reply(episode.arrays, remark)


def _tab_of(view: ScreenView, arrays: OfficeArrays) -> Tab:
    desktop = desktop_in(arrays)
    return Tab(Location(view.addresses.of(desktop.app, desktop.place)))
