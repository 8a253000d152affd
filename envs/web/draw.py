"""A page as a picture: a small flow layout of its elements, much as the HTML shows them."""

from ...core.jit import Array
from ..canvas import (
    AGENT,
    CAPTION_HEIGHT,
    FAINT,
    GOAL,
    INK,
    WHITE,
    Canvas,
    Rect,
    Surface,
    blank,
    caption,
    draw,
    label,
    paragraph,
    pixels,
    text_width,
)  # fmt: skip
from ..world import Target
from .arrays import SiteArrays
from .html import aim_of
from .language import Role
from .page import BOXES, Branch, accent_of, branches
from .scenario import WebScenario
from .text import text_view_of

from pygame.transform import smoothscale  # isort: skip  # After `canvas`, which silences pygame's greeting.

_MARGIN, _GAP, _LINE, _SIZE, _TASK_HEIGHT = 16, 8, 26, 19, 70
_EDGE, _SHADE, _BACKDROP = "#d0d7de", "#f1f3f5", "#8c959f"
_PANELS = {
    Role.BANNER: _SHADE, Role.CONTENTINFO: _SHADE, Role.COMPLEMENTARY: "#fff8e1", Role.FORM: WHITE,
    Role.LISTITEM: WHITE, Role.DIALOG: WHITE, Role.ALERT: "#fde8dc", Role.STATUS: "#dff3ec",
}  # fmt: skip
_BLOCKS = {
    *_PANELS,
    Role.PAGE,
    Role.LIST,
    Role.TABLE,
    Role.ROW,
    Role.TABLIST,
    Role.GROUP,
    Role.MENU,
    Role.NAVIGATION,
}


def draw_view(scenario: WebScenario, sites: SiteArrays, size: tuple[int, int]) -> Array:
    """Each control has its number, which is the action that clicks it."""
    return pixels(_window(scenario, sites, size, numbered=True, command=""))


def targets(scenario: WebScenario, sites: SiteArrays, size: tuple[int, int]) -> tuple[Target, ...]:
    return _window(scenario, sites, size, numbered=False, command="").targets


def draw_episode(
    scenario: WebScenario, sites: SiteArrays, command: str, reply: str, size: tuple[int, int]
) -> Array:
    surface = blank(size[1], size[0] + CAPTION_HEIGHT - 30)
    surface.blit(_window(scenario, sites, size, numbered=False, command=command), (0, 0))
    remark = reply.partition("\n")[0].partition("RootWebArea")[0].partition("(at here)")[0]
    caption(surface, Rect(_MARGIN, size[0], size[1] - 2 * _MARGIN, CAPTION_HEIGHT - 30), command, remark)
    return pixels(surface)


def _window(
    scenario: WebScenario, sites: SiteArrays, size: tuple[int, int], *, numbered: bool, command: str
) -> Canvas:
    height, width = size
    narrator = text_view_of(scenario)
    surface, page = blank(width, height), narrator.reader.page(sites)
    task = f"Task: {scenario.instruction} {narrator.clarification(sites)}"
    paragraph(surface, task, 20, INK, Rect(_MARGIN, 10, width - 2 * _MARGIN, _TASK_HEIGHT - 12))
    tree, room, marked = branches(page), height - _TASK_HEIGHT, aim_of(page, command)
    modal = len(tree) == 1 and tree[0].element.role is Role.DIALOG
    left, top, inner = (width // 4, 90, width // 2) if modal else (_MARGIN, _GAP, width - 2 * _MARGIN)
    layout = _Layout(numbered)
    bottom = layout.flow(tree, left, top, inner) + _GAP
    if bottom < room and tree and tree[-1].element.role is Role.CONTENTINFO:  # A footer stands at the foot.
        for branch, box in layout.boxes:
            box.y += (room - bottom) * (branch.position >= tree[-1].position)
    sheet = Surface((width, min(max(bottom, room), 8 * room)))
    sheet.fill(_BACKDROP if modal else WHITE)
    for branch, box in layout.boxes:
        _paint(sheet, branch, box, accent_of(scenario), numbered)
        if str(branch.element.id) == marked:
            draw.rect(sheet, GOAL, box.inflate(6, 6), 2, border_radius=6)
    if (scale := room / sheet.get_height()) < 1:  # A long page is shown whole, and smaller.
        sheet = smoothscale(sheet, (int(width * scale), room))
    x, y = surface.blit(sheet, sheet.get_rect(midtop=(width // 2, _TASK_HEIGHT))).topleft
    draw.line(surface, _EDGE, (0, _TASK_HEIGHT), (width, _TASK_HEIGHT))
    for branch, box in layout.boxes:
        if branch.element.role <= Role.COMBOBOX:
            surface.mark(f"('{branch.element.id}'", Rect([side * scale for side in box]).move(x, y))
    return surface


class _Layout:
    def __init__(self, numbered: bool) -> None:
        self.boxes: list[tuple[Branch, Rect]] = []
        self._numbered, self._columns = numbered, 0

    def flow(self, children: list[Branch], left: int, top: int, width: int, *, roomy: bool = True) -> int:
        """Place elements side by side, and blocks one under another. Return where they end."""
        x, y = left, top
        for branch in children:
            role = branch.element.role
            block = role in _BLOCKS or (roomy and role is Role.HEADING)
            if role in (Role.SEARCH, Role.NAVIGATION) and not roomy:
                block = any(child.element.role is Role.MENU for child in branch.children)
            wanted = width if block else min(self._width(branch), width)
            if x > left and x + wanted > left + width:
                x, y = left, y + _LINE + 4
            box = Rect(x, y, wanted, _LINE)
            self.boxes.append((branch, box))
            if role in _BLOCKS or role in (Role.SEARCH, Role.CELL):
                self._fill(branch, box, roomy=roomy)
            x, y = (left, box.bottom + 4) if block else (box.right + _GAP, y)
        return y + (_LINE + 4) * (x > left)

    def _fill(self, branch: Branch, box: Rect, *, roomy: bool) -> None:
        role, children = branch.element.role, branch.children
        if role is Role.ROW:
            weights = [2, *[1] * (len(children) - 1)]
            share, x = box.width // max(self._columns + 1, sum(weights), 4), box.left
            for child, weight in zip(children, weights, strict=False):
                cell = Rect(x, box.top, share * weight - _GAP, _LINE)
                self.boxes.append((child, cell))
                box.height = max(box.height, self.flow(child.children, x, box.top, cell.width) - box.top - 4)
                x += share * weight
        elif children:
            if role is Role.TABLE:  # A row may be short of cells, as a header over a column of links is.
                self._columns = max(len(row.children) for row in children)
            pad = 6 * (role in _PANELS) + 12 * (role is Role.DIALOG)
            indent = min(text_width(_legend(branch), _SIZE), box.width // 3) + _GAP * bool(_legend(branch))
            roomy = role in (Role.PAGE, Role.DIALOG) or (roomy and role not in (Role.BANNER, Role.LISTITEM))
            top = box.top + pad // 2
            end = self.flow(children, box.left + pad + indent, top, box.width - 2 * pad - indent, roomy=roomy)
            box.height = end - box.top - 4 + pad // 2

    def _width(self, branch: Branch) -> int:
        element = branch.element
        if element.role in (Role.SEARCH, Role.NAVIGATION):
            return sum(self._width(child) + _GAP for child in branch.children)
        width = text_width(element.name, _SIZE) + 18 * (self._numbered and element.role <= Role.COMBOBOX)
        if element.role is Role.COMBOBOX:
            return (
                width
                + sum(
                    text_width(_option(one, self._numbered), _SIZE) + 12
                    for one in _options(branch, self._numbered)
                )
                + 30
            )
        return width + (190 if element.role in BOXES else 4 if element.role in (Role.LINK, Role.TEXT) else 22)


def _legend(branch: Branch) -> str:
    labelled = branch.element.role is Role.GROUP and any(
        one.element.role <= Role.OPTION for one in branch.children
    )
    return branch.element.name if labelled else "Ad" * (branch.element.role is Role.COMPLEMENTARY)


def _options(branch: Branch, numbered: bool) -> list[Branch]:
    """An agent that has only the picture must see them all."""
    return (
        branch.children
        if numbered
        else [one for one in branch.children if one.element.on] or branch.children[:1]
    )


def _option(branch: Branch, numbered: bool) -> str:
    return f"{branch.position} {branch.element.name}" if numbered else branch.element.name


def _paint(sheet: Surface, branch: Branch, box: Rect, accent: str, numbered: bool) -> None:
    element, role, name = branch.element, branch.element.role, branch.element.name
    box, middle = box.copy(), box.top + _LINE // 2
    if role in _PANELS:
        draw.rect(sheet, _PANELS[role], box, border_radius=5)
        draw.rect(sheet, _EDGE, box, 1, border_radius=5)
    if numbered and role < Role.OPTION:
        label(sheet, str(branch.position), 15, GOAL, 17, midleft=(box.left, middle))
        box = Rect(box.left + 18, box.top, box.width - 18, box.height)

    if role in (Role.BUTTON, Role.TAB, Role.MENUITEM):
        solid = element.on or (role is Role.BUTTON and not element.state)
        draw.rect(sheet, accent, box, 0 if solid else 1, border_radius=5)
        label(sheet, name, _SIZE, WHITE if solid else accent, box.width - 8, center=box.center)
    elif role in (Role.CHECKBOX, Role.RADIO):
        mark = Rect(box.left, middle - 7, 14, 14)
        draw.rect(
            sheet,
            accent if element.on else FAINT,
            mark,
            0 if element.on else 1,
            7 if role is Role.RADIO else 2,
        )
        label(sheet, name, _SIZE, INK, box.width - 18, midleft=(box.left + 18, middle))
    elif role in (*BOXES, Role.COMBOBOX):
        left = label(sheet, name, _SIZE, FAINT, box.width // 2, midleft=(box.left, middle)).right + 6
        field = Rect(left, box.top, box.right - left, _LINE)
        draw.rect(sheet, WHITE, field, border_radius=4)
        draw.rect(sheet, FAINT, field, 1, border_radius=4)
        x, choices = left + 6, _options(branch, numbered)
        label(sheet, element.value, _SIZE, INK, field.width - 12, midleft=(x, middle))
        for one in choices:
            colour = AGENT if numbered and one.element.on else INK
            x = (
                label(
                    sheet, _option(one, numbered), _SIZE, colour, field.right - x, midleft=(x, middle)
                ).right
                + 12
            )
        if choices:
            draw.polygon(
                sheet,
                FAINT,
                [
                    (field.right - 15, middle - 2),
                    (field.right - 7, middle - 2),
                    (field.right - 11, middle + 3),
                ],
            )
    elif role is Role.LINK:
        words = label(sheet, name, _SIZE, accent, box.width, midleft=(box.left, middle))
        draw.line(sheet, accent, words.bottomleft, words.bottomright)
    elif role is Role.ROW:
        draw.line(sheet, _EDGE, (box.left, box.bottom + 1), (box.right, box.bottom + 1))
    elif role <= Role.CELL:
        size = 28 if role is Role.HEADING and box.width > text_width(name, 28) + 40 else _SIZE
        colour = FAINT if role in (Role.IMAGE, Role.COLUMNHEADER) else INK
        label(sheet, name, size, colour, box.width - 4, midleft=(box.left + 8 * (role in _PANELS), middle))
    elif legend := _legend(branch):
        label(
            sheet,
            legend,
            _SIZE,
            FAINT,
            box.width // 3,
            midleft=(box.left + 6 * (role in _PANELS), middle + 3 * (role in _PANELS)),
        )
