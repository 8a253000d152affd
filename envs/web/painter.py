"""Paints a page's elements into the rectangles that flow_layout.py gives them."""

from .. import canvas
from ..canvas import AGENT, FAINT, GOAL, INK, WHITE, Rect, Surface, draw, label
from .flow_layout import (
    FONT_SIZE,
    GAP,
    LINE_HEIGHT,
    MARK_FONT_SIZE,
    OPTION_GAP,
    PANEL_PADDING,
    PANEL_ROLES,
    Marks,
    legend_of,
    lines_of,
    mark_width,
    option_text,
    visible_options,
)
from .language import BOX_ROLES, CLICKABLE_ROLES, TEXT_ROLES, Role
from .page import MULTILINE, RULED, Branch, PageElement

# Sizes are in pixels.
_TICK_SIDE = 14
_ID_HEIGHT = 18
_HEADING_FONT_SIZE, _POSITION_FONT_SIZE = 28, 15
_FILLED, _OUTLINED = 0, 1
"""The line widths by which pygame tells a filled shape from an outline."""

EDGE, SHADE, BACKDROP = "#d0d7de", "#f1f3f5", "#8c959f"
_PANEL_COLOURS = {
    Role.BANNER: SHADE,
    Role.CONTENTINFO: SHADE,
    Role.COMPLEMENTARY: "#fff8e1",
    Role.ALERT: "#fde8dc",
    Role.STATUS: "#dff3ec",
}
"""Other panels are white."""


def _first_line_middle(box: Rect) -> int:
    return box.top + LINE_HEIGHT // 2


class Painter:
    """Paints elements on a sheet, in a site's accent colour."""

    def __init__(self, sheet: Surface, accent: str, marks: Marks) -> None:
        self._sheet = sheet
        self._accent = accent
        self._marks = marks

    def paint(self, branch: Branch, box: Rect) -> None:
        """Paint an element, without its children."""
        element = branch.element
        role = element.role
        if role in PANEL_ROLES:
            draw.rect(self._sheet, _PANEL_COLOURS.get(role, WHITE), box, border_radius=5)
            draw.rect(self._sheet, EDGE, box, _OUTLINED, border_radius=5)
        if element.state == RULED and role is not Role.ROW:
            draw.rect(self._sheet, EDGE, box.inflate(GAP + 1, 5), _OUTLINED)
        lines = lines_of(branch, box.width, self._marks)
        box = self._paint_mark(branch, box)

        if role in (Role.BUTTON, Role.TAB, Role.MENUITEM):
            self._paint_button(element, box)
        elif role in (Role.CHECKBOX, Role.RADIO):
            self._paint_tick(element, box)
        elif role in BOX_ROLES and element.state == MULTILINE:
            self._paint_long_box(lines, box)
        elif role in BOX_ROLES or role is Role.COMBOBOX:
            self._paint_field(branch, box)
        elif role is Role.LINK:
            for row, line in enumerate(lines):
                words = self._write(line, self._accent, box.move(0, row * LINE_HEIGHT), box.width)
                draw.line(self._sheet, self._accent, words.bottomleft, words.bottomright)
        elif role is Role.ROW and element.state != RULED:
            draw.line(self._sheet, EDGE, (box.left, box.bottom + 1), (box.right, box.bottom + 1))
        elif role in TEXT_ROLES or role is Role.OPTION:
            self._paint_text(element, lines, box)
        else:
            self._paint_legend(branch, box)

    def _write(self, text: str, colour: str, box: Rect, max_width: int, size: int = FONT_SIZE) -> Rect:
        """Write at the left of a box's first line. Returns the rectangle that the words cover."""
        return label(self._sheet, text, size, colour, max_width, midleft=(box.left, _first_line_middle(box)))

    def _paint_mark(self, branch: Branch, box: Rect) -> Rect:
        """Paint an element's number, if it has one. Returns the rest of its rectangle."""
        width = mark_width(branch, self._marks)
        if width and self._marks is Marks.IDS:
            tag = Rect(box.left, _first_line_middle(box) - _ID_HEIGHT // 2, width - 3, _ID_HEIGHT)
            draw.rect(self._sheet, INK, tag, border_radius=3)
            label(self._sheet, str(branch.element.id), MARK_FONT_SIZE, WHITE, width, center=tag.center)
        elif width and branch.element.role in CLICKABLE_ROLES:
            self._write(str(branch.position), GOAL, box, width - 1, size=_POSITION_FONT_SIZE)
        else:
            return box
        return Rect(box.left + width, box.top, box.width - width, box.height)

    def _paint_button(self, element: PageElement, box: Rect) -> None:
        is_plain_button = element.role is Role.BUTTON and not element.state
        if element.on or is_plain_button:
            style, text_colour = _FILLED, WHITE
        else:
            style, text_colour = _OUTLINED, self._accent
        draw.rect(self._sheet, self._accent, box, style, border_radius=5)
        label(self._sheet, element.name, FONT_SIZE, text_colour, box.width - GAP, center=box.center)

    def _paint_tick(self, element: PageElement, box: Rect) -> None:
        """Paint a checkbox or a radio button."""
        tick = Rect(box.left, _first_line_middle(box) - _TICK_SIDE // 2, _TICK_SIDE, _TICK_SIDE)
        radius = _TICK_SIDE // 2 if element.role is Role.RADIO else 2
        if element.on:
            draw.rect(self._sheet, self._accent, tick, _FILLED, radius)
        else:
            draw.rect(self._sheet, FAINT, tick, _OUTLINED, radius)
        indent = _TICK_SIDE + 4
        self._write(element.name, INK, box.move(indent, 0), box.width - indent)

    def _paint_field(self, branch: Branch, box: Rect) -> None:
        """Paint a text box or a combobox: its name, and then a frame with its value or options."""
        padding = 6
        name_box = self._write(branch.element.name, FAINT, box, box.width // 2)
        left = name_box.right + padding
        field = Rect(left, box.top, box.right - left, LINE_HEIGHT)
        draw.rect(self._sheet, WHITE, field, border_radius=4)
        draw.rect(self._sheet, FAINT, field, _OUTLINED, border_radius=4)
        cursor = field.move(padding, 0)
        self._write(branch.element.value, INK, cursor, field.width - 2 * padding)

        options = visible_options(branch, self._marks)
        for option in options:
            colour = AGENT if self._marks is Marks.POSITIONS and option.element.on else INK
            words = self._write(option_text(option, self._marks), colour, cursor, field.right - cursor.left)
            cursor.left = words.right + OPTION_GAP
        if options:
            x, y = field.right - 11, _first_line_middle(box)
            arrow = [(x - 4, y - 2), (x + 4, y - 2), (x, y + 3)]
            draw.polygon(self._sheet, FAINT, arrow)

    def _paint_long_box(self, lines: tuple[str, ...], box: Rect) -> None:
        """Paint a box of several lines, under its name."""
        name, *texts = lines
        self._write(name, FAINT, box, box.width)
        field = Rect(box.left, box.top + LINE_HEIGHT, box.width, box.height - LINE_HEIGHT)
        draw.rect(self._sheet, WHITE, field, border_radius=4)
        draw.rect(self._sheet, FAINT, field, _OUTLINED, border_radius=4)
        for row, text in enumerate(texts):
            self._write(text, INK, field.move(GAP, row * LINE_HEIGHT), field.width - 2 * GAP)

    def _paint_text(self, element: PageElement, lines: tuple[str, ...], box: Rect) -> None:
        size = FONT_SIZE
        if (
            element.role is Role.HEADING
            and box.width > canvas.text_width(element.name, _HEADING_FONT_SIZE) + 40
        ):
            size = _HEADING_FONT_SIZE
        colour = FAINT if element.role in (Role.IMAGE, Role.COLUMNHEADER) else INK
        if element.role in PANEL_ROLES:
            box = box.move(GAP, 0)
        for row, line in enumerate(lines):
            self._write(line, colour, box.move(0, row * LINE_HEIGHT), box.width - 4, size)

    def _paint_legend(self, branch: Branch, box: Rect) -> None:
        legend = legend_of(branch)
        if not legend:
            return
        if branch.element.role in PANEL_ROLES:
            box = box.move(PANEL_PADDING, PANEL_PADDING // 2)
        self._write(legend, FAINT, box, box.width // 3)
