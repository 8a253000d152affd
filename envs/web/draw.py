"""Draws a page as a picture, for the pixel view and for an onlooker."""

from ...core.jit import Array
from .. import canvas
from ..canvas import CAPTION_HEIGHT, GOAL, INK, WHITE, Canvas, Rect, Surface, draw
from ..world import Target
from .arrays import SiteArrays
from .flow_layout import MARGIN, Marks, drawable, is_dialog, lay_out
from .html import accent_of, aimed_element_id
from .language import CONTROL_ROLES
from .page import Scene
from .painter import BACKDROP, EDGE, Painter
from .scenario import WebScenario
from .text import text_view_of

from pygame.transform import smoothscale  # isort: skip  # After `canvas`, which silences pygame's greeting.

# Sizes are in pixels.
_TASK_HEIGHT = 70
_CAPTION_HEIGHT = CAPTION_HEIGHT - 30
_TASK_FONT_SIZE = 20
_MAX_SHRINKING = 8
"""A page that is more than this many windows long is cut off."""


def draw_view(scenario: WebScenario, arrays: SiteArrays, size: tuple[int, int]) -> Array:
    """Draw the pixel view at `size`, a (height, width). A control's number is the action that clicks it."""
    return canvas.pixels(_draw_window(_scene(scenario, arrays), size, Marks.POSITIONS, command=""))


def targets(scenario: WebScenario, arrays: SiteArrays, size: tuple[int, int]) -> tuple[Target, ...]:
    """Where each control is in the picture that `draw_episode` gives."""
    return targets_in(_scene(scenario, arrays), size)


def targets_in(scene: Scene, size: tuple[int, int]) -> tuple[Target, ...]:
    """Where each control is in the picture that `draw_scene` gives."""
    return _draw_window(scene, size, Marks.NONE, command="").targets


def draw_episode(
    scenario: WebScenario, arrays: SiteArrays, command: str, reply: str, size: tuple[int, int]
) -> Array:
    """A site's page for an onlooker. See `draw_scene`."""
    return draw_scene(_scene(scenario, arrays), command, reply, size)


def draw_scene(
    scene: Scene, command: str, reply: str, size: tuple[int, int], *, has_ring: bool = True
) -> Array:
    """A page for an onlooker, with a ring round what the last command aimed at, and a caption below."""
    height, width = size
    surface = canvas.blank(width, height + _CAPTION_HEIGHT)
    surface.blit(_draw_window(scene, size, Marks.NONE, command=command if has_ring else ""), (0, 0))
    caption_box = Rect(MARGIN, height, width - 2 * MARGIN, _CAPTION_HEIGHT)
    canvas.caption(surface, caption_box, command, _remark_in(reply))
    return canvas.pixels(surface)


def _remark_in(reply: str) -> str:
    """The remark, such as a refusal, on a reply's first line, or "" if the reply begins with the page."""
    remark, _, _ = reply.partition("\n")
    for start_of_page in ("RootWebArea", "(at here)"):
        remark, _, _ = remark.partition(start_of_page)
    return remark


def _scene(scenario: WebScenario, arrays: SiteArrays) -> Scene:
    view = text_view_of(scenario)
    task = f"{scenario.instruction} {view.clarification(arrays)}"
    return Scene(view.reader.page(arrays), task, accent_of(scenario))


def _draw_window(scene: Scene, size: tuple[int, int], marks: Marks, command: str) -> Canvas:
    """Draw the task, and the page under it. A long page is shown whole, and smaller."""
    height, width = size
    window = canvas.blank(width, height)
    task = f"Task: {scene.task}"
    task_box = Rect(MARGIN, 10, width - 2 * MARGIN, _TASK_HEIGHT - 12)
    canvas.paragraph(window, task, _TASK_FONT_SIZE, INK, task_box)

    roots = drawable(scene.page)
    room = height - _TASK_HEIGHT
    boxes, page_height = lay_out(roots, width, room, marks)
    sheet = Surface((width, min(page_height, _MAX_SHRINKING * room)))
    sheet.fill(BACKDROP if is_dialog(roots) else WHITE)
    painter = Painter(sheet, scene.accent, marks)
    marked_id = aimed_element_id(scene.page, command)
    for branch, box in boxes:
        painter.paint(branch, box)
        if str(branch.element.id) == marked_id:
            draw.rect(sheet, GOAL, box.inflate(6, 6), width=2, border_radius=6)

    scale = room / sheet.get_height()
    if scale < 1:
        sheet = smoothscale(sheet, (int(width * scale), room))
    placed = window.blit(sheet, sheet.get_rect(midtop=(width // 2, _TASK_HEIGHT)))
    draw.line(window, EDGE, (0, _TASK_HEIGHT), (width, _TASK_HEIGHT))
    for branch, box in boxes:
        if branch.element.role in CONTROL_ROLES:
            scaled = Rect([side * scale for side in box])
            window.mark(f"('{branch.element.id}'", scaled.move(placed.topleft))
    return window
