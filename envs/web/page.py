"""A page as a list of elements, which the text, the facts, the HTML and the pictures are all made from."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from .language import Role

MULTILINE = "multiline"
"""The `state` of a box that takes several lines, and of a text that is a paragraph of its own."""
FITTED = "fitted"
"""The `state` of a table whose columns are as wide as their contents need."""
LABELLED = "labelled"
"""The `state` of a group whose name is drawn, although it holds nothing to click."""
RULED = "ruled"
"""The `state` of a spreadsheet's rows and cells. Each cell has a line all round it."""
_STATES = {Role.TAB: "selected", Role.OPTION: "selected", Role.CHECKBOX: "checked", Role.RADIO: "checked"}
ROLE_NAMES = {role: role.name.lower() for role in Role} | {Role.TEXT: "StaticText", Role.PAGE: "main"}
"""What Chromium's accessibility tree calls each role."""
_OPTION = Role.OPTION  # Every step uses it, and a module's constant is quicker to look up than an enum's.


class PageElement(NamedTuple):
    """An element as a page shows it, with the values in its label filled in."""

    id: int
    depth: int
    role: Role
    name: str
    value: str
    """What a text box holds. For any other element, the first value filled into its label.

    For the label "Price: ${tea.price}", that is the price.
    """
    state: str
    """The state that the element can be in: "selected", "checked", "expanded", or "" if it has none.

    Or how it is drawn: `MULTILINE`, `FITTED`, `LABELLED` or `RULED`.
    """
    on: bool
    """Whether the element is in that state now."""
    line: str
    """Its line in the accessibility tree, without a combobox's value."""
    command: str
    """The command that clicks or selects it, or ""."""


class Page(NamedTuple):
    """What a site shows. An element's *position* is its index in `elements`."""

    title: str
    elements: list[PageElement]
    roles: bytes
    """Each element's role. Bytes are quick to search."""

    def positions(self, role: int) -> Iterator[int]:
        """Yield the positions of the elements that have a role, given as the number of a `Role`."""
        position = self.roles.find(role)
        while position >= 0:
            yield position
            position = self.roles.find(role, position + 1)

    def position_of(self, element_id: str) -> int | None:
        """The position of the element with an id, or None. The tree shows no id for plain text."""
        for position, element in enumerate(self.elements):
            if str(element.id) == element_id and element.role is not Role.TEXT:
                return position
        return None

    def ancestors(self, position: int) -> Iterator[int]:
        """Yield the positions of the elements that hold the one at a position, innermost first."""
        depth = self.elements[position].depth
        for earlier in reversed(range(position)):
            if self.elements[earlier].depth < depth:
                depth = self.elements[earlier].depth
                yield earlier

    def descendants(self, position: int) -> range:
        """The positions of all that is inside the element at a position."""
        end = position + 1
        while end < len(self.elements) and self.elements[end].depth > self.elements[position].depth:
            end += 1
        return range(position + 1, end)

    def options(self, position: int) -> range:
        """The positions of the options of the combobox at a position."""
        end = position + 1
        while end < len(self.elements) and self.elements[end].role == _OPTION:
            end += 1
        return range(position + 1, end)

    def choice(self, position: int) -> str:
        """What a combobox shows. As in a browser, that is its first option where none is selected."""
        options = [self.elements[option] for option in self.options(position)]
        for option in options:
            if option.on:
                return option.name
        return options[0].name if options else ""


class Scene(NamedTuple):
    """All that a picture of a page shows."""

    page: Page
    task: str
    """The instruction, and whatever the user has said since."""
    accent: str
    """The colour of links and buttons."""


class Branch(NamedTuple):
    """An element with its position on the page, and the elements inside it."""

    position: int
    element: PageElement
    children: list["Branch"]


def branches(page: Page) -> list[Branch]:
    """The page's outermost elements, each as a tree."""
    roots: list[Branch] = []
    ancestors: list[Branch] = []
    for position, element in enumerate(page.elements):
        while ancestors and ancestors[-1].element.depth >= element.depth:
            ancestors.pop()
        branch = Branch(position, element, [])
        siblings = ancestors[-1].children if ancestors else roots
        siblings.append(branch)
        ancestors.append(branch)
    return roots


@lru_cache(maxsize=1 << 14)
def describe(role: Role, name: str, has_variable: bool, is_on: bool) -> tuple[str, str, str]:
    """An element's tidied name, the state that it can be in, and its line without its id or value."""
    name = " ".join(name.split())
    state = _STATES.get(role, "")
    if role is Role.BUTTON and has_variable:
        state = "expanded"
    shown_name = "" if role is Role.PAGE else name  # A page's name is the title instead.
    description = f"{ROLE_NAMES[role]} {shown_name!r}"
    if state == "checked":  # Chromium reports a tick as a word, since it may be "mixed".
        description += f", checked={str(is_on).lower()!r}"
    elif state:
        description += f", {state}={is_on}"
    return name, state, description
