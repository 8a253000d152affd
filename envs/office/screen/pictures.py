"""The screen for an onlooker, as a picture or as HTML. Both are the web world's."""

from collections.abc import Sequence

from ....core.jit import Array
from ...web import html
from ...world import Target
from ..arrays import OfficeArrays
from ..scenario import OfficeScenario
from .browser import CSS_CLASS
from .view import screen_view_of

_SIZE = (720, 960)
"""A picture's height and width, in pixels."""


def draw(scenario: OfficeScenario, arrays: OfficeArrays, command: str, reply: str) -> Array:
    """Draw the screen, with a ring round a field that was just changed, and a caption below."""
    from ...web.draw import draw_scene  # Imported here, so that pygame loads only when it is needed.

    # A click leads to another screen, on which its id may be another control's.
    has_ring = command.startswith(("fill", "select_option"))
    return draw_scene(screen_view_of(scenario).scene(arrays), command, reply, _SIZE, has_ring=has_ring)


def targets(scenario: OfficeScenario, arrays: OfficeArrays) -> Sequence[Target]:
    """Return where each control is in the picture that `draw` gives."""
    from ...web.draw import targets_in

    return targets_in(screen_view_of(scenario).scene(arrays), _SIZE)


def markup(scenario: OfficeScenario, arrays: OfficeArrays, command: str) -> str:
    """Return the screen as HTML with its style, and with `data-marked` on what a command aims at."""
    page = screen_view_of(scenario).display(arrays).page
    body = html.markup(page, marked_id=html.aimed_element_id(page, command))
    return html.with_style(body, html.accent_of(scenario), CSS_CLASS)
