"""How one layout's screens look: where things are, and what the desktop's own controls are called."""

from collections.abc import Mapping
from random import Random
from typing import NamedTuple

from ....core.errors import did_you_mean
from ....core.rng import pick


class ScreenStyle(NamedTuple):
    """A choice for each option. The first six say how screens are built, and the rest name controls."""

    launcher: str = "dock"
    """Whether applications open from a "dock" that is always shown, or from a "menu"."""
    lists: str = "table"
    """Whether records are the rows of a "table", or "cards"."""
    actions: str = "buttons"
    """Whether what can be done to a record is a row of "buttons", or a "menu"."""
    forms: str = "page"
    """Whether a form is a "page" of its window, or a "dialog" over the desktop."""
    choices: str = "combobox"
    """Whether one of a few values is chosen in a "combobox", or by "radio" buttons."""
    filters: str = "shown"
    """Whether a list's filters are always "shown", or "folded" behind a button."""
    launcher_name: str = "Applications"
    search_name: str = "Search"
    filters_name: str = "Filters"
    clear_name: str = "Clear the search"
    actions_name: str = "Actions"
    submit_name: str = "OK"
    cancel_name: str = "Cancel"
    back_name: str = "Back"
    close_name: str = "Close"
    next_name: str = "Next"
    previous_name: str = "Previous"


_STRUCTURES = {
    "launcher": ("dock", "menu"),
    "lists": ("table", "cards"),
    "actions": ("buttons", "menu"),
    "forms": ("page", "dialog"),
    "choices": ("combobox", "radio"),
    "filters": ("shown", "folded"),
}
STYLE_CHOICES = _STRUCTURES | {
    "launcher_name": ("Applications", "Start", "Apps"),
    "search_name": ("Search", "Find", "Go"),
    "filters_name": ("Filters", "More filters", "Refine"),
    "clear_name": ("Clear the search", "Show all"),
    "actions_name": ("Actions", "More", "Options"),
    "submit_name": ("OK", "Confirm", "Submit"),
    "cancel_name": ("Cancel", "Discard"),
    "back_name": ("Back", "Go back"),
    "close_name": ("Close", "Close window"),
    "next_name": ("Next", "Next page"),
    "previous_name": ("Previous", "Previous page"),
}
"""What each option can be in a layout that is trained on."""
_UNSEEN_CHOICES = _STRUCTURES | {
    "launcher_name": ("Programs", "Launcher", "All tools"),
    "search_name": ("Look up", "Show matches"),
    "filters_name": ("Narrow down", "Advanced"),
    "clear_name": ("Reset", "Start over"),
    "actions_name": ("Commands", "Manage"),
    "submit_name": ("Apply", "Proceed", "Go ahead"),
    "cancel_name": ("Never mind", "Dismiss"),
    "back_name": ("Return", "Up one level"),
    "close_name": ("Quit", "Exit"),
    "next_name": ("Forward a page", "Following page"),
    "previous_name": ("Back a page", "Preceding page"),
}
_MAX_NAME_LETTERS = 40


def draw_style(rng: Random, *, unseen: bool = False) -> dict[str, str]:
    """Draw a style at random, as a layout's `screen`.

    Args:
        rng: The source of the draws.
        unseen: Whether it is for a held-out layout. Its controls then have names that no other style has.
    """
    choices = _UNSEEN_CHOICES if unseen else STYLE_CHOICES
    return {option: pick(rng, values) for option, values in choices.items()}


def checked_style(options: Mapping[str, str]) -> Mapping[str, str]:
    """Return a layout's `screen` as it is. Raises `ValueError` for an unknown option or choice."""
    for option, choice in options.items():
        if option not in STYLE_CHOICES:
            raise ValueError(f"a screen has no option {option!r}{did_you_mean(option, STYLE_CHOICES)}")
        if option in _STRUCTURES and choice not in _STRUCTURES[option]:
            raise ValueError(f"{option} is {' or '.join(map(repr, _STRUCTURES[option]))}, not {choice!r}")
        if not choice.strip() or len(choice) > _MAX_NAME_LETTERS:
            raise ValueError(f"{option} has from 1 to {_MAX_NAME_LETTERS} characters")
    return options
