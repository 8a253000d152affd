"""The multimodal view's screenshot: a window on the page, in which each control is marked with its id."""

from ....core.jit import Array
from ... import canvas
from ...canvas import AGENT, FAINT, INK, WHITE, Rect, Surface, draw, label
from ..actions import RefusedError
from ..flow_layout import (
    FONT_SIZE,
    GAP,
    LINE_HEIGHT,
    MARGIN,
    Marks,
    drawable,
    is_dialog,
    lay_out,
    mark_width,
    wrapped,
)
from ..language import BOX_ROLES, CONTROL_ROLES, Role
from ..page import Branch, PageElement, Scene
from ..painter import BACKDROP, EDGE, SHADE, Painter
from .window import SCREEN_HEIGHT, SCREEN_WIDTH, Window

# Sizes are in pixels.
_TABS_HEIGHT = 30
_MAX_TAB_WIDTH = 420
_TASK_LINE_HEIGHT = 18
_MAX_TASK_LINES = 24
_SCROLLBAR_WIDTH = 8


class Screen:
    """A page laid out in a window. The tabs and the task are at the top, and the page scrolls under them.

    Attributes:
        scroll: How many pixels of the page are above its part of the screen.
    """

    def __init__(self, scene: Scene, window: Window) -> None:
        self._accent = scene.accent
        self._window = window
        task = canvas.printable(f"Task: {scene.task}")
        self._task_lines = wrapped(task, SCREEN_WIDTH - 2 * MARGIN)[:_MAX_TASK_LINES]
        self._top = _TABS_HEIGHT + len(self._task_lines) * _TASK_LINE_HEIGHT + 2 * GAP
        self._room = SCREEN_HEIGHT - self._top

        self._roots = drawable(scene.page)
        self._boxes, self._page_height = lay_out(self._roots, SCREEN_WIDTH, self._room, Marks.IDS)
        self._options = self._open_list()
        for _, box in self._options:
            self._page_height = max(self._page_height, box.bottom + GAP)
        self.scroll = self.within_page(window.tab.scroll)

    def within_page(self, scroll: float) -> int:
        """The nearest that the page can be scrolled to a place."""
        return round(max(0, min(scroll, self._page_height - self._room)))

    def scroll_that_shows(self, element: PageElement) -> int:
        """The scroll that brings an element into view, and moves the page least."""
        for branch, box in self._boxes:
            if branch.element.id == element.id:
                return self.within_page(min(max(self.scroll, box.bottom - self._room), box.top))
        return self.scroll

    def id_at(self, x: float, y: float) -> str:
        """The id of the control at a point, or "". While a list is open, only its options can be hit.

        Raises `RefusedError` if the point is off the screen.
        """
        if not (0 <= x < SCREEN_WIDTH and 0 <= y < SCREEN_HEIGHT):
            raise RefusedError(f"That is off the screen, which is {SCREEN_WIDTH} by {SCREEN_HEIGHT} pixels.")
        if y < self._top:
            return ""
        for branch, box in self._on_screen(self._options or self._boxes):
            if branch.element.role in CONTROL_ROLES and box.collidepoint(x, y):
                return str(branch.element.id)
        return ""

    def picture(self) -> Array:
        """Draw the screen: uint8, (height, width, 3)."""
        surface = Surface((SCREEN_WIDTH, SCREEN_HEIGHT))
        surface.fill(BACKDROP if is_dialog(self._roots) else WHITE)
        painter = Painter(surface, self._accent, Marks.IDS)
        for branch, box in self._on_screen(self._boxes):
            painter.paint(branch, box)
            if str(branch.element.id) == self._window.focus.element_id:
                self._draw_focus(surface, branch, box)
        for branch, box in self._on_screen(self._options):
            draw.rect(surface, SHADE if branch.element.on else WHITE, box)
            draw.rect(surface, FAINT, box.inflate(2, 1), width=1)
            painter.paint(branch, box)
        self._draw_scrollbar(surface)
        self._draw_top(surface)
        return canvas.pixels(surface)

    def _open_list(self) -> list[tuple[Branch, Rect]]:
        """The options of the combobox whose list is open, each with its place under the combobox."""
        focus = self._window.focus
        for combobox, box in self._boxes if focus.is_list_open else ():
            if str(combobox.element.id) == focus.element_id and combobox.element.role is Role.COMBOBOX:
                options = combobox.children
                widths = [
                    mark_width(one, Marks.IDS) + canvas.text_width(one.element.name, FONT_SIZE)
                    for one in options
                ]
                first = Rect(box.left, box.bottom + 2, max([box.width, *widths]) + GAP, LINE_HEIGHT)
                first.right = min(first.right, SCREEN_WIDTH - MARGIN)
                return [(option, first.move(0, row * LINE_HEIGHT)) for row, option in enumerate(options)]
        return []

    def _on_screen(self, boxes: list[tuple[Branch, Rect]]) -> list[tuple[Branch, Rect]]:
        """The elements that are in view, with their rectangles on the screen."""
        in_view = Rect(0, self.scroll, SCREEN_WIDTH, self._room)
        return [
            (branch, box.move(0, self._top - self.scroll))
            for branch, box in boxes
            if box.colliderect(in_view)
        ]

    def _draw_focus(self, surface: Surface, branch: Branch, box: Rect) -> None:
        draw.rect(surface, AGENT, box.inflate(4, 4), width=2, border_radius=6)
        if self._window.focus.is_all_selected and branch.element.role in BOX_ROLES:
            draw.rect(surface, AGENT, box.inflate(4, 4), width=4, border_radius=6)

    def _draw_scrollbar(self, surface: Surface) -> None:
        if self._page_height <= self._room:
            return
        share = self._room / self._page_height
        track = Rect(SCREEN_WIDTH - _SCROLLBAR_WIDTH, self._top, _SCROLLBAR_WIDTH, self._room)
        thumb = Rect(track.left, track.top + self.scroll * share, track.width, max(self._room * share, GAP))
        draw.rect(surface, EDGE, track)
        draw.rect(surface, FAINT, thumb, border_radius=_SCROLLBAR_WIDTH // 2)

    def _draw_top(self, surface: Surface) -> None:
        """Draw each tab with its address, and then the task."""
        draw.rect(surface, canvas.PAPER, (0, 0, SCREEN_WIDTH, self._top))
        draw.rect(surface, EDGE, (0, 0, SCREEN_WIDTH, _TABS_HEIGHT))
        tabs = self._window.tabs
        width = min(_MAX_TAB_WIDTH, SCREEN_WIDTH // len(tabs))
        for index, tab in enumerate(tabs):
            box = Rect(index * width, 0, width, _TABS_HEIGHT)
            if index == self._window.active:
                draw.rect(surface, canvas.PAPER, box)
            text = f"Tab {index}:  {tab.address}"
            label(surface, text, FONT_SIZE, FAINT, width - 2 * MARGIN, midleft=box.move(MARGIN, 0).midleft)
        for row, line in enumerate(self._task_lines):
            top = _TABS_HEIGHT + GAP + row * _TASK_LINE_HEIGHT
            label(surface, line, FONT_SIZE, INK, SCREEN_WIDTH - 2 * MARGIN, topleft=(MARGIN, top))
        draw.line(surface, FAINT, (0, self._top - 1), (SCREEN_WIDTH, self._top - 1))
