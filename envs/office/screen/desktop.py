"""The state of the desktop: its windows, what each shows, and the clipboard. A step replaces it whole."""

from enum import StrEnum, auto
from functools import lru_cache
from typing import Any, NamedTuple

MAX_HISTORY = 12
"""The most places that a window can go back through."""
Typed = str | tuple[str, ...]
"""What a form's field holds: a text, or one for each item of a list."""
Fields = tuple[tuple[str, Typed], ...]
"""Parameters' names with what their fields hold, sorted by name."""


class Kind(StrEnum):
    """The kinds of place."""

    LIST = auto()
    """The results of a search."""
    RECORD = auto()
    FORM = auto()
    """The form of an operation that writes."""
    OPENER = auto()
    """A form that opens a record by its id, for a table that no list or link leads to."""
    EMPTY = auto()
    """What an application with no operations shows."""

    __repr__ = str.__repr__


class Place(NamedTuple):
    """What a window shows."""

    kind: Kind
    name: str = ""
    """For a list or a form, the operation. For a record or an opener, the table."""
    record_id: str = ""
    search: Fields = ()
    """The arguments of the search that a list shows."""
    page: int = 1
    draft: Fields = ()
    """The fields that have been changed and not sent."""

    @property
    def bare(self) -> "Place":
        """The place as it first opens: on its first page, with nothing typed or searched for."""
        return Place(self.kind, self.name, self.record_id)

    def typed(self, name: str, value: Typed) -> "Place":
        """Return the place with one field changed."""
        draft = dict(self.draft) | {name: value}
        return Place(
            self.kind, self.name, self.record_id, self.search, self.page, tuple(sorted(draft.items()))
        )


class AppWindow(NamedTuple):
    """An application's window. Each application has at most one."""

    app: str
    places: tuple[Place, ...]
    """The way to what it shows, which is last."""


class Desktop(NamedTuple):
    """All that is on the screen and is no record."""

    windows: tuple[AppWindow, ...] = ()
    """The open windows, in the order in which they were opened."""
    app: str = ""
    """The application whose window is in front, or "" if none is."""
    unfolded: str = ""
    """The menu or panel that is open: "launcher", "actions", "filters" or ""."""
    clipboard: str = ""
    notice: str = ""
    """What the last click did."""
    alert: str = ""
    """Why the last click failed."""

    def places_of(self, app: str) -> tuple[Place, ...]:
        """Return the places of an application's window, or none if it is closed."""
        for window in self.windows:
            if window.app == app:
                return window.places
        return ()

    @property
    def place(self) -> Place:
        """What the window in front shows."""
        places = self.places_of(self.app)
        return places[-1] if places else _NOWHERE

    @property
    def can_go_back(self) -> bool:
        """Whether the window in front has come from another place."""
        return len(self.places_of(self.app)) > 1

    def gone_back(self) -> "Desktop":
        """Return the desktop with the window in front at the place that it came from."""
        return self.showing(self.app, self.places_of(self.app)[:-1])

    def closed(self) -> "Desktop":
        """Return the desktop without the window in front. The last that was opened takes its place."""
        windows = tuple([window for window in self.windows if window.app != self.app])
        return Desktop(windows, windows[-1].app if windows else "", clipboard=self.clipboard)

    def showing(self, app: str, places: tuple[Place, ...]) -> "Desktop":
        """Return the desktop with an application's window in front, at these places, and no menu open."""
        return Desktop(self._windows_with(app, places[-MAX_HISTORY:]), app, clipboard=self.clipboard)

    def pushed(self, app: str, place: Place) -> "Desktop":
        """Return the desktop with an application's window in front, gone on to a place."""
        return self.showing(app, (*self.places_of(app), place))

    def replaced(self, place: Place) -> "Desktop":
        """Return the desktop with a place instead of the one in front, and no menu open."""
        return self.showing(self.app, (*self.places_of(self.app)[:-1], place))

    def typed(self, name: str, value: Typed) -> "Desktop":
        """Return the desktop with one field changed. Menus and messages stay as they are."""
        *earlier, place = self.places_of(self.app)
        return self._replace(windows=self._windows_with(self.app, (*earlier, place.typed(name, value))))

    def _windows_with(self, app: str, places: tuple[Place, ...]) -> tuple[AppWindow, ...]:
        changed = AppWindow(app, places)
        if not self.places_of(app):
            return (*self.windows, changed)
        return tuple([changed if window.app == app else window for window in self.windows])


class Verb(StrEnum):
    """What a control does. Each says what the control's `target` and `value` are."""

    LAUNCH = auto()
    """Brings the window of the application `target` to the front, and opens it if need be."""
    CLOSE = auto()
    UNFOLD = auto()
    """Opens or closes the menu or panel `target`."""
    START_AT = auto()
    """Shows the place `value`, and forgets the window's earlier places."""
    OPEN = auto()
    """Goes on to the place `value` in the window of the application `target`."""
    BACK = auto()
    TURN_TO = auto()
    """Shows the page whose number is `value`."""
    TYPE = auto()
    """Is the box of the field `target` or, if `value` is a number, of that item of the field."""
    SET = auto()
    """Gives the field `target` the `value`."""
    SELECT_CELL = auto()
    """Puts the cell `target`, whose content is `value`, into a spreadsheet's form."""
    COPY = auto()
    """Puts the text `value` on the clipboard."""
    PASTE = auto()
    """Types the clipboard into a box. See `TYPE`."""
    SUBMIT = auto()
    """Sends the place's form: it searches, opens a record, or calls the operation."""


class Control(NamedTuple):
    """What an element does, whatever a style calls it and wherever it stands."""

    verb: Verb
    target: str = ""
    value: Any = None


# Every step hashes the desktop's `repr`, and a plain tuple's is much quicker than a named tuple's.
# A step changes one window at most, so the others' are kept.
Place.__repr__ = Desktop.__repr__ = tuple.__repr__  # type: ignore[method-assign]
AppWindow.__repr__ = lru_cache(maxsize=1024)(tuple.__repr__)  # type: ignore[method-assign]

_NOWHERE = Place(Kind.EMPTY)
EMPTY_DESKTOP = Desktop()
