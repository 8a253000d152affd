"""Builds a part of a screen as the web world's page elements, and keeps what each control does."""

from functools import lru_cache
from typing import NamedTuple, Self

from ...web.language import CLICKABLE_ROLES, Role
from ...web.page import MULTILINE, RULED, PageElement, describe
from .desktop import Control, Fields

_ID_BLOCK = 100
_OPTION, _TEXT = Role.OPTION, Role.TEXT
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
    boxes: dict[str, int]
    """The index in `elements` of each field that is one box, by the field's name."""
    next_id: int
    """The first id of the section that follows."""

    def with_texts(self, draft: Fields) -> list[PageElement]:
        """Return the elements with these texts in their boxes, which is quicker than building them again."""
        elements = self.elements.copy()
        for name, text in draft:
            if name in self.boxes:
                elements[self.boxes[name]] = _holding(elements[self.boxes[name]], text)
        return elements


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
        self._boxes: dict[str, int] = {}

    def add(self, role: Role, name: str = "", drawn: str = "") -> Self:
        """Add a text or a container. `drawn` is a state that only pictures show, such as `MULTILINE`."""
        self._elements.append(_element(self._id, self._depth, role, name, None, drawn))
        self._id += 1
        return self

    def add_control(self, role: Role, name: str, control: Control, is_on: bool | None = None) -> None:
        """Add something to click. `is_on` is for one that can be checked, selected or expanded."""
        element = _element(
            self._id, self._depth, role, name, is_on, "", self._combobox_id if role is _OPTION else 0
        )
        self._commands.setdefault(element.command, (control, ""))
        self._elements.append(element)
        self._controls[self._id] = control
        self._id += 1

    def add_combobox(self, name: str) -> Self:
        """Add a combobox, whose options follow inside it."""
        self._combobox_id = self._id
        return self.add(Role.COMBOBOX, name)

    def add_box(self, role: Role, name: str, control: Control, text: str, *, is_long: bool = False) -> None:
        """Add a box that holds a text."""
        element = _element(self._id, self._depth, role, name, None, MULTILINE if is_long else "")
        for phrase in self._phrases:
            self._commands[f"fill('{self._id}', {phrase!r})"] = control, phrase
        if control.value is None:
            self._boxes[control.target] = len(self._elements)
        self._elements.append(_holding(element, text) if text else element)
        self._controls[self._id] = control
        self._id += 1

    def add_grid_cell(self, address: str) -> Self:
        """Add a spreadsheet's cell. The tree names it by its address, which a picture shows by its place."""
        self._elements.append(_grid_cell(self._id, self._depth, address))
        self._id += 1
        return self

    def skip_ids(self, count: int) -> None:
        """Keep ids for elements that are not shown now, so that those after them keep theirs."""
        self._id += count

    def build(self) -> Section:
        """Return the section."""
        roles = bytes([element.role for element in self._elements])
        next_id = (self._id // _ID_BLOCK + 1) * _ID_BLOCK
        return Section(self._elements, roles, self._controls, self._commands, self._boxes, next_id)

    def __enter__(self) -> None:
        self._depth += 1

    def __exit__(self, *_: object) -> None:
        self._depth -= 1


@lru_cache(maxsize=1 << 15)
def _element(
    element_id: int, depth: int, role: Role, name: str, is_on: bool | None, drawn: str, combobox_id: int = 0
) -> PageElement:
    name, state, description = describe(role, name, is_on is not None, bool(is_on))
    if role is not _TEXT:
        description = f"[{element_id}] {description}"
    line = "\t" * (depth + 1) + description
    command = ""
    if combobox_id:
        command = f"select_option('{combobox_id}', {name!r})"
    elif role in CLICKABLE_ROLES:
        command = f"click('{element_id}')"
    return PageElement(element_id, depth, role, name, "", state or drawn, bool(is_on), line, command)


@lru_cache(maxsize=1 << 12)
def _grid_cell(element_id: int, depth: int, address: str) -> PageElement:
    return _element(element_id, depth, Role.CELL, address, None, RULED)._replace(name="")


@lru_cache(maxsize=256)
def _holding(box: PageElement, text: str) -> PageElement:
    """A box with a text in place of its own."""
    line = box.line.removesuffix(f" value={box.value!r}")
    if text:
        line += f" value={text!r}"
    return PageElement(box.id, box.depth, box.role, box.name, text, box.state, False, line, "")
