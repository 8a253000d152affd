"""The state of a browser's window, which no site can see: its tabs, focus, scrolling and held keys."""

from dataclasses import dataclass, field
from typing import NamedTuple

from .addresses import Location

BLANK = "about:blank"
SCREEN_HEIGHT, SCREEN_WIDTH = 768, 1024


class Tab(NamedTuple):
    """One tab. All tabs share the site's records, its forms and who is signed in."""

    location: Location | None = None
    """None while the tab is blank."""
    back: tuple[list[int], ...] = ()
    """The site's history, saved while another tab is active. The active tab's is in the site's arrays."""
    forward: tuple[Location, ...] = ()
    """What `go_forward` returns to, nearest last."""
    scroll: int = 0
    """How many pixels of the page are above the screen."""

    @property
    def address(self) -> str:
        """What the address bar shows."""
        return self.location.address if self.location else BLANK


class Focus(NamedTuple):
    """The control that keys go to."""

    element_id: str = ""
    """The control's id, or "" if nothing has the focus."""
    has_final_space: bool = False
    """Whether a space was the last thing typed into the box. A site keeps text without it."""
    is_all_selected: bool = False
    is_list_open: bool = False
    """Whether the combobox shows its options."""


@dataclass
class Window:
    """A window. Snapshots share it, so a step works on a shallow copy, and replaces each field whole."""

    tabs: tuple[Tab, ...]
    active: int = 0
    visited: dict[str, Location] = field(default_factory=dict)
    """Each location so far, by its address."""
    focus: Focus = field(default_factory=Focus)
    held_keys: frozenset[str] = frozenset()
    """The modifiers that `keyboard_down` holds."""
    pressed_id: str = ""
    """The control on which `mouse_down` holds the button, or ""."""

    @property
    def tab(self) -> Tab:
        """The active tab."""
        return self.tabs[self.active]

    @tab.setter
    def tab(self, tab: Tab) -> None:
        self.tabs = (*self.tabs[: self.active], tab, *self.tabs[self.active + 1 :])
