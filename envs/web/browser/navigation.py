"""Moves between a site's pages and a window's tabs: `goto`, `go_back`, `go_forward` and the tab actions."""

from ....core.jit import Array
from ...world import copied
from ..actions import RefusedError
from ..arrays import MAX_HISTORY, STATE, Register, SiteArrays
from ..html import accent_of
from ..page import Page, Scene
from ..rules import Move, make_move
from ..text import NO_HISTORY, TextView
from ..typed_text import forget_unused_texts, store_text
from .addresses import HOME, PAGE_AND_RECORDS, Addresses, Location, tidy_address
from .driver import Driver
from .window import Focus, Tab, Window

MAX_TABS = 10
History = tuple[list[int], ...]
"""The entries of a site's history, oldest first."""
BLANK_PAGE = Page("", [], b"")


class SiteDriver(Driver):
    """The driver of a site, whose tabs follow it from page to page."""

    arrays: SiteArrays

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
        super().__init__(copied(arrays, STATE), status, window, has_screen=has_screen)
        self.view = view
        self.addresses = addresses

    @property
    def page(self) -> Page:
        return self.view.reader.page(self.arrays) if self.window.tab.location else BLANK_PAGE

    def scene(self) -> Scene:
        scenario = self.view.scenario
        task = f"{scenario.instruction} {self.view.clarification(self.arrays)}"
        return Scene(self.page, task, accent_of(scenario))

    def play(self, command: str) -> None:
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

    def open_in_new_tab(self, position: int) -> None:
        address = self.addresses.link_targets(self.arrays).get(position)
        if address is None:
            raise RefusedError("Only a link to another page opens in a new tab.")
        link = self.page.elements[position]
        tab = Tab(self.window.tab.location)
        _add_tab(self)
        self.window.tab = tab
        self.play(link.command)
        _set_history(self.arrays, ())
        _describe_tabs(self)


def goto(driver: SiteDriver, url: str) -> None:
    """Go to an address that has been visited, or that a link on a visited page leads to.

    No other address opens. So guessing one cannot skip a sign-in, a form's steps or a broken link.
    """
    address = tidy_address(url)
    if address == HOME and HOME not in driver.window.visited:  # The first page's address has parameters.
        address = next(iter(driver.window.visited))
    history = _history(driver.arrays)
    if driver.window.tab.address != address:
        history = _history_on_leaving(driver)
        driver.window.tab = driver.window.tab._replace(forward=())
    if not _follow_link_on_page(driver, address):
        if address in driver.window.visited:
            _load(driver, driver.window.visited[address])
        elif not _follow_earlier_link(driver, address):
            raise RefusedError(
                f"No page that you have seen is at {url!a:.80} or links to it. The site starts at {HOME!r}."
            )
    _set_history(driver.arrays, history)


def go_back(driver: SiteDriver) -> None:
    """Return to the page before, and keep this one for `go_forward`."""
    tab = driver.window.tab
    if tab.location is None:
        raise RefusedError(NO_HISTORY)
    forward = (*tab.forward, driver.addresses.location(driver.arrays))
    driver.play("go_back()")
    driver.window.tab = driver.window.tab._replace(forward=forward)


def go_forward(driver: SiteDriver) -> None:
    """Return to the page that `go_back` left."""
    forward = driver.window.tab.forward
    if not forward:
        raise RefusedError("There is no page to go forward to.")
    _set_history(driver.arrays, _history_on_leaving(driver))
    _load(driver, forward[-1])
    driver.window.tab = driver.window.tab._replace(forward=forward[:-1])


def new_tab(driver: SiteDriver) -> None:
    """Open a blank tab, and make it the active one."""
    _add_tab(driver)
    _describe_tabs(driver)


def tab_focus(driver: SiteDriver, index: str) -> None:
    """Make a tab the active one. Tabs are counted from 0."""
    indices = [str(number) for number in range(len(driver.window.tabs))]
    if index not in indices:
        raise RefusedError(f"There is no tab {index!a:.20}. The tabs are: {', '.join(indices)}.")
    if int(index) != driver.window.active:
        _put_tab_away(driver)
        _activate(driver, int(index))
    _describe_tabs(driver)


def tab_close(driver: SiteDriver) -> None:
    """Close the active tab, and go to the last of the others. Closing the only tab leaves a blank one."""
    window = driver.window
    others = window.tabs[: window.active] + window.tabs[window.active + 1 :]
    window.tabs = others or (Tab(),)
    _activate(driver, len(window.tabs) - 1)
    _describe_tabs(driver)


def _follow_link_on_page(driver: SiteDriver, address: str) -> bool:
    """Click the page's link to an address that has not been visited. Returns whether there was one."""
    if driver.window.tab.location is None or address in driver.window.visited:
        return False
    for position, target in driver.addresses.link_targets(driver.arrays).items():
        if target == address:
            driver.play(driver.page.elements[position].command)
            return True
    return False


def _follow_earlier_link(driver: SiteDriver, address: str) -> bool:
    """Return to a visited page that links to an address, and click the link. Returns whether one does."""
    for location in reversed(driver.window.visited.values()):
        there = copied(driver.arrays, STATE)
        _put_site_at(driver, there, location)
        if address in driver.addresses.link_targets(there).values():
            _load(driver, location)
            return _follow_link_on_page(driver, address)
    return False


def _load(driver: SiteDriver, location: Location) -> None:
    """Show a location in the active tab. Menus and dialogs close, as on any new page."""
    _put_site_at(driver, driver.arrays, location)
    driver.arrive()


def _put_site_at(driver: SiteDriver, arrays: SiteArrays, location: Location) -> None:
    scenario = driver.view.scenario
    memory = arrays.memory[0]
    memory[PAGE_AND_RECORDS] = location.registers
    memory[Register.ALERT : scenario.memory_schema.first_lasting] = 0
    for cell, sheet in location.sheets.items():
        memory[cell] = sheet
    for cell, text in location.searches.items():
        memory[cell] = 0
        forget_unused_texts(arrays)  # This makes room for the text.
        memory[cell] = store_text(scenario, arrays, text)
    forget_unused_texts(arrays)
    make_move(arrays, driver.status, Move.LOOK.value, 0, 0)


def _history(arrays: SiteArrays) -> History:
    return tuple(arrays.history[0, : arrays.memory.item(Register.VISITED)].tolist())


def _history_on_leaving(driver: SiteDriver) -> History:
    """The history as it will be once the active tab has gone to another page."""
    if driver.window.tab.location is None:
        return ()
    here = driver.arrays.memory[0, PAGE_AND_RECORDS].tolist()
    return (*_history(driver.arrays), here)[-MAX_HISTORY:]


def _set_history(arrays: SiteArrays, history: History) -> None:
    arrays.history[0] = 0
    for number, entry in enumerate(history):
        arrays.history[0, number] = entry
    arrays.memory[0, Register.VISITED] = len(history)


def _add_tab(driver: SiteDriver) -> None:
    window = driver.window
    if len(window.tabs) >= MAX_TABS:
        raise RefusedError(f"At most {MAX_TABS} tabs can be open. Close one first.")
    _put_tab_away(driver)
    window.tabs += (Tab(),)
    _activate(driver, len(window.tabs) - 1)


def _put_tab_away(driver: SiteDriver) -> None:
    """Save what the site's arrays hold of the active tab, before another takes its place."""
    tab = driver.window.tab
    if tab.location:
        location = driver.addresses.location(driver.arrays)
        driver.window.tab = tab._replace(location=location, back=_history(driver.arrays))


def _activate(driver: SiteDriver, index: int) -> None:
    window = driver.window
    window.active = index
    window.focus = Focus()
    tab = window.tab
    _set_history(driver.arrays, tab.back)
    if tab.location:
        _load(driver, tab.location)
        window.tab = tab  # It stays scrolled as it was.


def _describe_tabs(driver: SiteDriver) -> None:
    window = driver.window
    tabs = ", ".join(f"{number} {tab.address!r}" for number, tab in enumerate(window.tabs))
    driver.remarks.append(f"Tabs: {tabs}. Tab {window.active} is active.")
