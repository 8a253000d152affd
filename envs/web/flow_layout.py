"""Gives each element of a page its rectangle in a picture, much as a browser's flow layout would."""

from enum import Enum, auto
from functools import lru_cache

from ..canvas import Rect, printable, text_width
from .language import BOX_ROLES, CLICKABLE_ROLES, CONTROL_ROLES, TEXT_ROLES, Role
from .page import FITTED, LABELLED, MULTILINE, Branch, Page, branches

# Sizes are in pixels.
FONT_SIZE = 19
LINE_HEIGHT = 26
GAP = 8
"""The space between elements that are side by side."""
MARGIN = 16
MARK_FONT_SIZE = 18
"""The size of an id's digits."""
_ID_PADDING = 10
_POSITION_WIDTH = 18
_DIALOG_TOP = 90
OPTION_GAP = 12
PANEL_PADDING = 6
_DIALOG_PADDING = 18
_LINE_GAP = 4
_MIN_TABLE_SHARES = 4
# The width that an element needs beyond its name.
_TEXT_BOX_WIDTH = 190
_COMBOBOX_WIDTH = 30
_MIN_LONG_BOX_LINES = 3
_TEXT_PADDING = 4
_BUTTON_PADDING = 22

PANEL_ROLES = frozenset(
    {
        Role.BANNER, Role.CONTENTINFO, Role.COMPLEMENTARY, Role.FORM,
        Role.LISTITEM, Role.DIALOG, Role.ALERT, Role.STATUS,
    }
)  # fmt: skip
"""The elements that have a background and a border."""
_BLOCK_ROLES = PANEL_ROLES | {
    Role.PAGE, Role.LIST, Role.TABLE, Role.ROW, Role.TABLIST, Role.GROUP, Role.MENU, Role.NAVIGATION,
}  # fmt: skip
"""The elements that take a whole line's width."""
_CONTAINER_ROLES = _BLOCK_ROLES | {Role.SEARCH, Role.CELL}
_BAR_ROLES = (Role.SEARCH, Role.NAVIGATION)


class Marks(Enum):
    """The numbers that a picture puts on controls."""

    NONE = auto()
    POSITIONS = auto()
    """For the pixel view: the action that clicks each control. A combobox shows all of its options."""
    IDS = auto()
    """For the multimodal view: each control's id in the text."""


def drawable(page: Page) -> list[Branch]:
    """A page's outermost elements, with a space for each letter that the font cannot draw."""
    elements = list(page.elements)
    for position, element in enumerate(elements):
        text = element.name + element.value
        if not (text.isascii() and text.isprintable()):
            value = "\n".join(map(printable, element.value.split("\n")))
            elements[position] = element._replace(name=printable(element.name), value=value)
    return branches(page._replace(elements=elements))


def lay_out(
    roots: list[Branch], width: int, room: int, marks: Marks
) -> tuple[list[tuple[Branch, Rect]], int]:
    """Each element's rectangle, parents first, and the page's height, which is at least `room`."""
    layout = _FlowLayout(marks)
    if is_dialog(roots):
        bottom = layout.flow(roots, width // 4, _DIALOG_TOP, width // 2) + GAP
    else:
        bottom = layout.flow(roots, MARGIN, GAP, width - 2 * MARGIN) + GAP
    ends_in_footer = bool(roots) and roots[-1].element.role is Role.CONTENTINFO
    if bottom < room and ends_in_footer:  # A footer stands at the foot of the window.
        for branch, box in layout.boxes:
            if branch.position >= roots[-1].position:
                box.y += room - bottom
    return layout.boxes, max(bottom, room)


def is_dialog(roots: list[Branch]) -> bool:
    """Whether a page shows only a dialog."""
    return len(roots) == 1 and roots[0].element.role is Role.DIALOG


class _FlowLayout:
    """Places elements, and collects their rectangles in `boxes`, each parent before its children."""

    def __init__(self, marks: Marks) -> None:
        self.boxes: list[tuple[Branch, Rect]] = []
        self._marks = marks
        self._column_count = 0
        """The number of columns in the table that is being placed."""
        self._fitted_widths: list[int] = []
        """The width of each of its columns, if it is `FITTED`."""

    def flow(self, children: list[Branch], left: int, top: int, width: int, *, compact: bool = False) -> int:
        """Place elements side by side, and blocks one under another. Returns the y where they end.

        `compact` is for a header or a list's card, where headings and bars share a line with the rest.
        """
        x, y = left, top
        for branch in children:
            is_block = _is_block(branch, compact)
            box_width = width if is_block else min(self._natural_width(branch), width)
            if x > left and x + box_width > left + width:
                x, y = left, y + LINE_HEIGHT + _LINE_GAP
            box = Rect(x, y, box_width, LINE_HEIGHT * len(lines_of(branch, box_width, self._marks)))
            self.boxes.append((branch, box))
            if branch.element.role is Role.ROW:
                self._place_cells(branch.children, box)
            elif branch.element.role in _CONTAINER_ROLES and branch.children:
                self._place_children(branch, box, compact)
            if is_block or box.height > LINE_HEIGHT:
                x, y = left, box.bottom + _LINE_GAP
            else:
                x = box.right + GAP
        if x > left:  # The last line is still open.
            y += LINE_HEIGHT + _LINE_GAP
        return y

    def _place_cells(self, cells: list[Branch], row_box: Rect) -> None:
        """Share a row's width among its cells, with two shares for the first, and make it tall enough."""
        share = row_box.width // max(self._column_count + 1, len(cells) + 1, _MIN_TABLE_SHARES)
        x = row_box.left
        for column, cell in enumerate(cells):
            cell_width = 2 * share if column == 0 else share
            if self._fitted_widths:
                cell_width = self._fitted_widths[column]
            box = Rect(x, row_box.top, cell_width - GAP, LINE_HEIGHT)
            box.height *= len(lines_of(cell, box.width, self._marks))
            self.boxes.append((cell, box))
            bottom = self.flow(cell.children, x, row_box.top, box.width)
            row_box.height = max(row_box.height, box.height, bottom - row_box.top - _LINE_GAP)
            x += cell_width

    def _fit_columns(self, table: Branch, width: int) -> list[int]:
        """Give each column what its widest cell needs. If there is no room, the widest columns give way."""
        needs = [0] * self._column_count
        for row in table.children:
            for column, cell in enumerate(row.children):
                contents = sum(map(self._natural_width, cell.children))
                need = text_width(cell.element.name, FONT_SIZE) + contents + 3 * GAP
                needs[column] = max(needs[column], need)
        widths = needs.copy()
        room = width
        for placed, column in enumerate(sorted(range(len(needs)), key=needs.__getitem__)):
            widths[column] = min(needs[column], room // (len(needs) - placed))
            room -= widths[column]
        spare = min(room // len(widths), 6 * GAP)
        return [column_width + spare for column_width in widths]

    def _place_children(self, branch: Branch, box: Rect, compact: bool) -> None:
        """Flow a container's children inside its box, and make the box as tall as they are."""
        role = branch.element.role
        if role is Role.TABLE:  # A row may lack cells: a column of links has no header.
            self._column_count = max(len(row.children) for row in branch.children)
            self._fitted_widths = (
                self._fit_columns(branch, box.width) if branch.element.state == FITTED else []
            )
        if role in (Role.PAGE, Role.DIALOG):
            compact = False
        elif role in (Role.BANNER, Role.LISTITEM):
            compact = True

        padding = _padding(role)
        legend = legend_of(branch)
        indent = 0
        if legend:
            indent = min(text_width(legend, FONT_SIZE), box.width // 3) + GAP
        left = box.left + padding + indent
        top = box.top + padding // 2
        bottom = self.flow(branch.children, left, top, box.width - 2 * padding - indent, compact=compact)
        box.height = bottom - box.top - _LINE_GAP + padding // 2

    def _natural_width(self, branch: Branch) -> int:
        """The width that an element needs when it shares a line with others."""
        role = branch.element.role
        if role in _BAR_ROLES:
            return sum(self._natural_width(child) + GAP for child in branch.children)
        width = text_width(branch.element.name, FONT_SIZE) + mark_width(branch, self._marks)
        if role is Role.COMBOBOX:
            for option in visible_options(branch, self._marks):
                width += text_width(option_text(option, self._marks), FONT_SIZE) + OPTION_GAP
            return width + _COMBOBOX_WIDTH
        if role in BOX_ROLES:
            return width + max(_TEXT_BOX_WIDTH, text_width(branch.element.value, FONT_SIZE) + 3 * GAP)
        if role in (Role.LINK, Role.TEXT):
            return width + _TEXT_PADDING
        return width + _BUTTON_PADDING


def mark_width(branch: Branch, marks: Marks) -> int:
    """The room at an element's left for its number, or 0 if it has none."""
    if marks is Marks.NONE or branch.element.role not in CONTROL_ROLES:
        return 0
    if marks is Marks.POSITIONS:
        return _POSITION_WIDTH
    return text_width(str(branch.element.id), MARK_FONT_SIZE) + _ID_PADDING


def lines_of(branch: Branch, width: int, marks: Marks) -> tuple[str, ...]:
    """An element's name, as the lines that fit a width. Only texts and links take more than one.

    A long box has its name on the first line, and its text on the others.
    """
    role = branch.element.role
    if role in BOX_ROLES and branch.element.state == MULTILINE:
        inner_width = width - mark_width(branch, marks) - 2 * GAP
        lines = [line for text in branch.element.value.split("\n") for line in wrapped(text, inner_width)]
        return (branch.element.name, *lines, *[""] * (_MIN_LONG_BOX_LINES - len(lines)))
    if role not in TEXT_ROLES and role is not Role.LINK:
        return (branch.element.name,)
    padding = 2 * GAP if role in PANEL_ROLES else 0
    return wrapped(branch.element.name, width - mark_width(branch, marks) - padding)


@lru_cache(maxsize=4096)
def wrapped(text: str, width: int) -> tuple[str, ...]:
    """A text as one or more lines, broken between words."""
    if text_width(text, FONT_SIZE) <= width:
        return (text,)
    lines = [""]
    for word in text.split():
        longer = f"{lines[-1]} {word}".lstrip()
        if lines[-1] and text_width(longer, FONT_SIZE) > width:
            lines.append(word)
        else:
            lines[-1] = longer
    return tuple(lines)


def legend_of(branch: Branch) -> str:
    """The words at a container's left: the name of a group of controls, "Ad" on an advert, or none."""
    role = branch.element.role
    if role is Role.GROUP and any(child.element.role in CLICKABLE_ROLES for child in branch.children):
        return branch.element.name
    if branch.element.state == LABELLED:
        return branch.element.name
    if role is Role.COMPLEMENTARY:
        return "Ad"
    return ""


def visible_options(combobox: Branch, marks: Marks) -> list[Branch]:
    """The options to draw in a combobox's frame: all in the pixel view, and otherwise the chosen one."""
    if marks is Marks.POSITIONS:
        return combobox.children
    selected = [option for option in combobox.children if option.element.on]
    return selected or combobox.children[:1]


def option_text(option: Branch, marks: Marks) -> str:
    """An option's name in a combobox's frame. In the pixel view, its number comes first."""
    if marks is Marks.POSITIONS:
        return f"{option.position} {option.element.name}"
    return option.element.name


def _is_block(branch: Branch, compact: bool) -> bool:
    """Whether an element takes the whole width, instead of sharing a line with its neighbours."""
    role = branch.element.role
    if compact and role in _BAR_ROLES:  # Only a bar with an open menu needs its own lines.
        return any(child.element.role is Role.MENU for child in branch.children)
    if role is Role.HEADING:
        return not compact
    return role in _BLOCK_ROLES or branch.element.state == MULTILINE


def _padding(role: Role) -> int:
    if role is Role.DIALOG:
        return _DIALOG_PADDING
    if role in PANEL_ROLES:
        return PANEL_PADDING
    return 0
