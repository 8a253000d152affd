"""Draws a page as a picture, for the pixel view and for an onlooker."""

from ...core.jit import Array
from .. import canvas
from ..canvas import AGENT, CAPTION_HEIGHT, FAINT, GOAL, INK, WHITE, Canvas, Rect, Surface, draw, label
from ..world import Target
from .arrays import SiteArrays
from .flow_layout import (
    FONT_SIZE,
    GAP,
    LINE_HEIGHT,
    NUMBER_WIDTH,
    OPTION_GAP,
    PANEL_PADDING,
    PANEL_ROLES,
    FlowLayout,
    legend_of,
    option_text,
    visible_options,
)
from .html import accent_of, aimed_element_id
from .language import BOX_ROLES, CLICKABLE_ROLES, CONTROL_ROLES, TEXT_ROLES, Role
from .page import Branch, PageElement, branches
from .scenario import WebScenario
from .text import text_view_of

from pygame.transform import smoothscale  # isort: skip  # After `canvas`, which silences pygame's greeting.

# Sizes are in pixels.
_MARGIN = 16
_TASK_HEIGHT = 70
_CAPTION_HEIGHT = CAPTION_HEIGHT - 30
_DIALOG_TOP = 90
_TICK_SIDE = 14
_TASK_FONT_SIZE, _HEADING_FONT_SIZE, _NUMBER_FONT_SIZE = 20, 28, 15
_MAX_SHRINKING = 8
"""A page that is more than this many windows long is cut off."""
_FILLED, _OUTLINED = 0, 1
"""The line widths by which pygame tells a filled shape from an outline."""

_EDGE, _SHADE, _BACKDROP = "#d0d7de", "#f1f3f5", "#8c959f"
_PANEL_COLOURS = {
    Role.BANNER: _SHADE,
    Role.CONTENTINFO: _SHADE,
    Role.COMPLEMENTARY: "#fff8e1",
    Role.ALERT: "#fde8dc",
    Role.STATUS: "#dff3ec",
}
"""Other panels are white."""


def draw_view(scenario: WebScenario, arrays: SiteArrays, size: tuple[int, int]) -> Array:
    """Draw the pixel view at `size`, a (height, width). A control's number is the action that clicks it."""
    return canvas.pixels(_draw_window(scenario, arrays, size, numbered=True, command=""))


def targets(scenario: WebScenario, arrays: SiteArrays, size: tuple[int, int]) -> tuple[Target, ...]:
    """Where each control is in the picture that `draw_episode` gives."""
    return _draw_window(scenario, arrays, size, numbered=False, command="").targets


def draw_episode(
    scenario: WebScenario, arrays: SiteArrays, command: str, reply: str, size: tuple[int, int]
) -> Array:
    """The page for an onlooker, with a ring round what the last command aimed at, and a caption below."""
    height, width = size
    surface = canvas.blank(width, height + _CAPTION_HEIGHT)
    surface.blit(_draw_window(scenario, arrays, size, numbered=False, command=command), (0, 0))
    caption_box = Rect(_MARGIN, height, width - 2 * _MARGIN, _CAPTION_HEIGHT)
    canvas.caption(surface, caption_box, command, _remark_in(reply))
    return canvas.pixels(surface)


def _remark_in(reply: str) -> str:
    """The remark, such as a refusal, on a reply's first line, or "" if the reply begins with the page."""
    remark, _, _ = reply.partition("\n")
    for start_of_page in ("RootWebArea", "(at here)"):
        remark, _, _ = remark.partition(start_of_page)
    return remark


def _draw_window(
    scenario: WebScenario, arrays: SiteArrays, size: tuple[int, int], *, numbered: bool, command: str
) -> Canvas:
    """Draw the task, and the page under it. A long page is shown whole, and smaller."""
    height, width = size
    view = text_view_of(scenario)
    window = canvas.blank(width, height)
    task = f"Task: {scenario.instruction} {view.clarification(arrays)}"
    task_box = Rect(_MARGIN, 10, width - 2 * _MARGIN, _TASK_HEIGHT - 12)
    canvas.paragraph(window, task, _TASK_FONT_SIZE, INK, task_box)

    page = view.reader.page(arrays)
    roots = branches(page)
    room = height - _TASK_HEIGHT
    boxes, page_height = _lay_out(roots, width, room, numbered)
    sheet = Surface((width, min(page_height, _MAX_SHRINKING * room)))
    sheet.fill(_BACKDROP if _is_dialog(roots) else WHITE)
    painter = _Painter(sheet, accent_of(scenario), numbered)
    marked_id = aimed_element_id(page, command)
    for branch, box in boxes:
        painter.paint(branch, box)
        if str(branch.element.id) == marked_id:
            draw.rect(sheet, GOAL, box.inflate(6, 6), width=2, border_radius=6)

    scale = room / sheet.get_height()
    if scale < 1:
        sheet = smoothscale(sheet, (int(width * scale), room))
    placed = window.blit(sheet, sheet.get_rect(midtop=(width // 2, _TASK_HEIGHT)))
    draw.line(window, _EDGE, (0, _TASK_HEIGHT), (width, _TASK_HEIGHT))
    for branch, box in boxes:
        if branch.element.role in CONTROL_ROLES:
            scaled = Rect([side * scale for side in box])
            window.mark(f"('{branch.element.id}'", scaled.move(placed.topleft))
    return window


def _is_dialog(roots: list[Branch]) -> bool:
    return len(roots) == 1 and roots[0].element.role is Role.DIALOG


def _lay_out(
    roots: list[Branch], width: int, room: int, numbered: bool
) -> tuple[list[tuple[Branch, Rect]], int]:
    """Each element's rectangle, and the page's height, which is at least `room`."""
    layout = FlowLayout(numbered)
    if _is_dialog(roots):
        bottom = layout.flow(roots, width // 4, _DIALOG_TOP, width // 2) + GAP
    else:
        bottom = layout.flow(roots, _MARGIN, GAP, width - 2 * _MARGIN) + GAP
    ends_in_footer = bool(roots) and roots[-1].element.role is Role.CONTENTINFO
    if bottom < room and ends_in_footer:  # A footer stands at the foot of the window.
        for branch, box in layout.boxes:
            if branch.position >= roots[-1].position:
                box.y += room - bottom
    return layout.boxes, max(bottom, room)


def _first_line_middle(box: Rect) -> int:
    return box.top + LINE_HEIGHT // 2


class _Painter:
    """Paints elements on a sheet, in a site's accent colour."""

    def __init__(self, sheet: Surface, accent: str, numbered: bool) -> None:
        self._sheet = sheet
        self._accent = accent
        self._numbered = numbered

    def paint(self, branch: Branch, box: Rect) -> None:
        """Paint an element, without its children."""
        element = branch.element
        role = element.role
        if role in PANEL_ROLES:
            draw.rect(self._sheet, _PANEL_COLOURS.get(role, WHITE), box, border_radius=5)
            draw.rect(self._sheet, _EDGE, box, _OUTLINED, border_radius=5)
        if self._numbered and role in CLICKABLE_ROLES and role is not Role.OPTION:
            self._write(str(branch.position), GOAL, box, NUMBER_WIDTH - 1, size=_NUMBER_FONT_SIZE)
            box = Rect(box.left + NUMBER_WIDTH, box.top, box.width - NUMBER_WIDTH, box.height)

        if role in (Role.BUTTON, Role.TAB, Role.MENUITEM):
            self._paint_button(element, box)
        elif role in (Role.CHECKBOX, Role.RADIO):
            self._paint_tick(element, box)
        elif role in BOX_ROLES or role is Role.COMBOBOX:
            self._paint_field(branch, box)
        elif role is Role.LINK:
            words = self._write(element.name, self._accent, box, box.width)
            draw.line(self._sheet, self._accent, words.bottomleft, words.bottomright)
        elif role is Role.ROW:
            draw.line(self._sheet, _EDGE, (box.left, box.bottom + 1), (box.right, box.bottom + 1))
        elif role in TEXT_ROLES or role is Role.OPTION:
            self._paint_text(element, box)
        else:
            self._paint_legend(branch, box)

    def _write(self, text: str, colour: str, box: Rect, max_width: int, size: int = FONT_SIZE) -> Rect:
        """Write at the left of a box's first line. Returns the rectangle that the words cover."""
        return label(self._sheet, text, size, colour, max_width, midleft=(box.left, _first_line_middle(box)))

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

        options = visible_options(branch, self._numbered)
        for option in options:
            colour = AGENT if self._numbered and option.element.on else INK
            words = self._write(
                option_text(option, self._numbered), colour, cursor, field.right - cursor.left
            )
            cursor.left = words.right + OPTION_GAP
        if options:
            x, y = field.right - 11, _first_line_middle(box)
            arrow = [(x - 4, y - 2), (x + 4, y - 2), (x, y + 3)]
            draw.polygon(self._sheet, FAINT, arrow)

    def _paint_text(self, element: PageElement, box: Rect) -> None:
        size = FONT_SIZE
        if (
            element.role is Role.HEADING
            and box.width > canvas.text_width(element.name, _HEADING_FONT_SIZE) + 40
        ):
            size = _HEADING_FONT_SIZE
        colour = FAINT if element.role in (Role.IMAGE, Role.COLUMNHEADER) else INK
        if element.role in PANEL_ROLES:
            box = box.move(GAP, 0)
        self._write(element.name, colour, box, box.width - 4, size)

    def _paint_legend(self, branch: Branch, box: Rect) -> None:
        legend = legend_of(branch)
        if not legend:
            return
        if branch.element.role in PANEL_ROLES:
            box = box.move(PANEL_PADDING, PANEL_PADDING // 2)
        self._write(legend, FAINT, box, box.width // 3)
