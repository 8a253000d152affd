"""A page as the text view shows it: its accessibility tree, and what can be done on it."""

from collections.abc import Sequence
from typing import NamedTuple

from .language import BOX_ROLES, TEXT_ROLES, Role
from .page import Page
from .rules import Move

ParsedCommand = tuple[int, int, str]
"""A `Move`, the position of its element on the page, and any text to type or say."""
Box = tuple[int, int]
"""A text box's position and id."""

_SAYABLE_ROLES = TEXT_ROLES | {Role.LINK}
_CLICK, _COMBOBOX = Move.CLICK.value, Role.COMBOBOX.value


class Tree(NamedTuple):
    """A page's text, and what its commands are made from. Trees may share parts, so never change one."""

    text: str
    clicks: dict[str, ParsedCommand]
    """The commands that click or select an element."""
    boxes: tuple[Box, ...]
    sayable: list[str]
    """The values that the page offers as answers."""


def tree_of(page: Page) -> Tree:
    """Return a page's `Tree`. tree_writer.py has a quicker way for most pages."""
    elements = page.elements
    clicks = click_moves([element.command for element in elements])
    boxes = [(position, element.id) for position, element in enumerate(elements) if element.role in BOX_ROLES]
    sayable = [element.value for element in elements if element.role in _SAYABLE_ROLES and element.value]
    return Tree(accessibility_tree(page), clicks, tuple(boxes), sayable)


def accessibility_tree(page: Page) -> str:
    """The page in BrowserGym's line format."""
    lines = [element.line for element in page.elements]
    for position in page.positions(_COMBOBOX):
        lines[position] += f" value={page.choice(position)!r}"
    hidden_depth = page.elements[0].depth if lines else 0
    if hidden_depth:  # An open dialog is shown without its ancestors, so take off their indentation.
        lines = [line[hidden_depth:] for line in lines]
    return "\n".join([f"RootWebArea {page.title!r}", *lines])


def click_moves(commands: Sequence[str]) -> dict[str, ParsedCommand]:
    """Return the move of each command, given the command of each position on a page, or else ""."""
    # Two options with the same name have the same command. Going backwards leaves the first in the dict.
    backwards = reversed(range(len(commands)))
    return {commands[position]: (_CLICK, position, "") for position in backwards if commands[position]}
