"""Builds a part of a screen as the web world's page elements, and keeps what each control does."""

from functools import lru_cache
from typing import NamedTuple, Self

from ...web.language import CLICKABLE_ROLES, Role
from ...web.page import MULTILINE, RULED, PageElement, describe
from .desktop import Control

_ID_BLOCK = 100
_OPTION = Role.OPTION
Commands = dict[str, tuple[Control, str]]
"""Commands, each with the control that it works and any text that it types."""


class Section(NamedTuple):
    """A run of a page's elements.

    Each section's ids begin at a whole hundred, so a message or a menu changes no other section's ids.
    """

    elements: list[PageElement]
    roles: bytes
    controls: dict[int, Control]
    """What each control does, by its id."""
    commands: Commands
    next_id: int
    """The first id of the section that follows."""


class SectionBuilder:
    """Adds elements one after another. Those added in `with builder.add(...)` are inside that one."""

    def __init__(self, first_id: int, depth: int, phrases: tuple[str, ...] = ()) -> None:
        """`phrases` are the texts that the listed commands type into each box."""
        self._id = first_id
        self._depth = depth
        self._phrases = phrases
        self._combobox_id = 0
        self._elements: list[PageElement] = []
        self._controls: dict[int, Control] = {}
        self._commands: Commands = {}

    def add(self, role: Role, name: str = "", drawn: str = "") -> Self:
        """Add a text or a container. `drawn` is a state that only pictures show, such as `MULTILINE`."""
        element = _element(self._id, self._depth, role, name)
        self._elements.append(element._replace(state=drawn) if drawn else element)
        self._id += 1
        return self

    def add_control(self, role: Role, name: str, control: Control, is_on: bool | None = None) -> None:
        """Add something to click. `is_on` is for one that can be checked, selected or expanded."""
        element = _element(self._id, self._depth, role, name, is_on)
        if role is _OPTION:
            element = element._replace(command=f"select_option('{self._combobox_id}', {element.name!r})")
        self._commands.setdefault(element.command, (control, ""))
        self._keep(element, control)

    def add_combobox(self, name: str) -> Self:
        """Add a combobox, whose options follow inside it."""
        self._combobox_id = self._id
        return self.add(Role.COMBOBOX, name)

    def add_box(self, role: Role, name: str, control: Control, text: str, *, is_long: bool = False) -> None:
        """Add a box that holds a text."""
        element = _element(self._id, self._depth, role, name)
        if text or is_long:
            line = f"{element.line} value={text!r}" if text else element.line
            element = element._replace(value=text, line=line, state=MULTILINE if is_long else "")
        for phrase in self._phrases:
            self._commands[f"fill('{self._id}', {phrase!r})"] = control, phrase
        self._keep(element, control)

    def add_grid_cell(self, address: str) -> Self:
        """Add a spreadsheet's cell. The tree names it by its address, which a picture shows by its place."""
        named = _element(self._id, self._depth, Role.CELL, address)
        self._elements.append(named._replace(name="", state=RULED))
        self._id += 1
        return self

    def skip_ids(self, count: int) -> None:
        """Keep ids for elements that are not shown now, so that those after them keep theirs."""
        self._id += count

    def build(self) -> Section:
        """Return the section."""
        roles = bytes([element.role for element in self._elements])
        next_id = (self._id // _ID_BLOCK + 1) * _ID_BLOCK
        return Section(self._elements, roles, self._controls, self._commands, next_id)

    def _keep(self, element: PageElement, control: Control) -> None:
        self._elements.append(element)
        self._controls[self._id] = control
        self._id += 1

    def __enter__(self) -> None:
        self._depth += 1

    def __exit__(self, *_: object) -> None:
        self._depth -= 1


@lru_cache(maxsize=1 << 14)
def _element(element_id: int, depth: int, role: Role, name: str, is_on: bool | None = None) -> PageElement:
    name, state, description = describe(role, name, is_on is not None, bool(is_on))
    if role is not Role.TEXT:
        description = f"[{element_id}] {description}"
    line = "\t" * (depth + 1) + description
    command = f"click('{element_id}')" if role in CLICKABLE_ROLES else ""
    return PageElement(element_id, depth, role, name, "", state, bool(is_on), line, command)
