"""The browser round a site, which adds addresses, history and tabs to what any page can do."""

from functools import cached_property
from typing import Any

from ...episode import Episode, pack
from ...scenario import Scenario
from ..arrays import SiteArrays
from ..text import QUESTION, TextView
from ..tree import accessibility_tree
from . import navigation
from .addresses import HOME, Addresses
from .navigation import BLANK_PAGE, SiteDriver
from .page_browser import COMMON_ACTIONS, Actions, PageBrowser, ServedPage
from .window import Tab, Window

_ACTIONS: Actions = {
    **COMMON_ACTIONS,
    "goto": navigation.goto,
    "go_back": navigation.go_back,
    "go_forward": navigation.go_forward,
    "new_tab": navigation.new_tab,
    "tab_focus": navigation.tab_focus,
    "tab_close": navigation.tab_close,
}


class WebBrowser(PageBrowser):
    """The browser round one scenario's site."""

    actions = _ACTIONS

    def __init__(self, view: TextView) -> None:
        self._view = view

    @cached_property
    def addresses(self) -> Addresses:
        """The addresses of the site's pages."""
        return Addresses(self._view)

    def commands(self, episode: Episode) -> dict[str, Any]:
        """The admissible commands: the text view's or, in a blank tab, those that lead out of it."""
        if episode.window and not episode.window.tab.location:
            return dict.fromkeys([f"goto({HOME!r})", "tab_close()", QUESTION])
        return self._view.commands(episode.arrays)

    def served(self, arrays: SiteArrays) -> ServedPage:
        return ServedPage(
            page=self._view.reader.page(arrays),
            address=self.addresses.location(arrays).address,
            link_targets=self.addresses.link_targets(arrays),
            chosen=self.addresses.chosen_positions(arrays),
            user_said=self._view.clarification(arrays),
        )

    def _driver(self, episode: Episode, window: Window, has_screen: bool) -> SiteDriver:
        return SiteDriver(
            self._view, self.addresses, episode.arrays, episode.status, window, has_screen=has_screen
        )

    def _reply(self, episode: Episode, remark: str) -> str:
        if episode.window.tab.location:
            return self._view.reply(episode.arrays, remark)
        return f"{remark}\n\n{accessibility_tree(BLANK_PAGE)}".lstrip()

    def _new_window(self, episode: Episode) -> Window:
        location = self.addresses.location(episode.arrays)
        start = self.addresses.location(episode.packed.arrays)
        return Window((Tab(location),), visited={start.address: start, location.address: location})


def browser_of(scenario: Scenario) -> WebBrowser:
    """The `WebBrowser` that a scenario's episodes share."""
    browser = pack(scenario).browser
    assert isinstance(browser, WebBrowser)
    return browser
