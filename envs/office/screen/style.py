"""How one layout's screens look: where things are, and what the desktop's own controls are called."""

from random import Random
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from ....core.rng import pick

Label = Annotated[str, Field(min_length=1, max_length=40)]


class Wording(BaseModel, frozen=True, extra="forbid"):
    """The names of the controls that every application has."""

    launcher: Label = "Applications"
    search: Label = "Search"
    filters: Label = "Filters"
    actions: Label = "Actions"
    submit: Label = "OK"
    cancel: Label = "Cancel"
    back: Label = "Back"
    close: Label = "Close"
    next: Label = "Next"
    previous: Label = "Previous"
    copy_value: Label = "Copy"
    paste: Label = "Paste"


class ScreenStyle(BaseModel, frozen=True, extra="forbid"):
    """The choices that make one layout's screens differ from another's.

    Attributes:
        launcher: Whether applications open from a dock that is always shown, or from a menu.
        lists: Whether records are the rows of a table, or cards.
        actions: Whether what can be done is a row of buttons, or a menu.
        forms: Whether a form fills the window, or is a dialog over it.
        choices: The control for choosing one of a few values.
        filters: Whether a list's filters are always shown, or behind a button.
        confirms: Whether a change that needs no form, such as deleting, asks first.
        page_size: How many records a page of a list has.
        wording: The names of the desktop's own controls.
    """

    launcher: Literal["dock", "menu"] = "dock"
    lists: Literal["table", "cards"] = "table"
    actions: Literal["buttons", "menu"] = "buttons"
    forms: Literal["page", "dialog"] = "page"
    choices: Literal["combobox", "radio"] = "combobox"
    filters: Literal["shown", "folded"] = "shown"
    confirms: bool = False
    page_size: Annotated[int, Field(ge=1, le=100)] = 10
    wording: Wording = Wording()


_SEEN_WORDS = {
    "launcher": ("Applications", "Start", "Apps"),
    "search": ("Search", "Find", "Go"),
    "filters": ("Filters", "More filters", "Refine"),
    "actions": ("Actions", "More", "Options"),
    "submit": ("OK", "Confirm", "Submit"),
    "cancel": ("Cancel", "Discard"),
    "back": ("Back", "Go back"),
    "close": ("Close", "Close window"),
    "next": ("Next", "Next page"),
    "previous": ("Previous", "Previous page"),
    "copy_value": ("Copy",),
    "paste": ("Paste",),
}
_UNSEEN_WORDS = {
    "launcher": ("Programs", "Launcher", "All tools"),
    "search": ("Look up", "Show matches"),
    "filters": ("Narrow down", "Advanced"),
    "actions": ("Commands", "Manage"),
    "submit": ("Apply", "Proceed", "Go ahead"),
    "cancel": ("Never mind", "Dismiss"),
    "back": ("Return", "Up one level"),
    "close": ("Quit", "Exit"),
    "next": ("Forward a page", "Following page"),
    "previous": ("Back a page", "Preceding page"),
    "copy_value": ("Take a copy of",),
    "paste": ("Insert the copy",),
}


def draw_style(rng: Random, *, unseen: bool = False) -> ScreenStyle:
    """Draw a style at random.

    Args:
        rng: The source of the draws.
        unseen: Whether the style is for a held-out layout. Its controls then have names, and its lists a
            length, that no other style has.
    """
    words = _UNSEEN_WORDS if unseen else _SEEN_WORDS
    return ScreenStyle(
        launcher=pick(rng, ("dock", "menu")),
        lists=pick(rng, ("table", "cards")),
        actions=pick(rng, ("buttons", "menu")),
        forms=pick(rng, ("page", "dialog")),
        choices=pick(rng, ("combobox", "radio")),
        filters=pick(rng, ("shown", "folded")),
        confirms=pick(rng, (False, True)),
        page_size=pick(rng, (9, 11, 14) if unseen else (8, 10, 12)),
        wording=Wording(**{control: pick(rng, names) for control, names in words.items()}),
    )
