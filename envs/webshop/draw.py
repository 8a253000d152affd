"""Draws the page that the shopper is on, for an onlooker."""

from collections.abc import Collection, Iterable

from ...core.jit import Array
from .. import canvas
from ..canvas import AGENT, FAINT, GOAL, INK, WHITE, Canvas, Rect
from ..world import Target
from .rules import BUY, SEARCH, TABS, PageKind, ShopArrays, ShopState
from .scenario import ShopScenario

# Sizes are in pixels. The instruction is above the window, and the last command is below it.
_WIDTH, _HEIGHT = 760, 536
_MARGIN = 16
_WINDOW_TOP = 84
_CAPTION_HEIGHT = 40
_WINDOW = Rect(_MARGIN, _WINDOW_TOP, _WIDTH - 2 * _MARGIN, _HEIGHT - _WINDOW_TOP - _CAPTION_HEIGHT)
_BODY = _WINDOW.inflate(-2 * _MARGIN, -2 * _MARGIN)
_ROW_HEIGHT = 28
_BUTTON_HEIGHT = 24
_BUTTON_GAP = 6
_ELLIPSIS_WIDTH = 20
_RESULT_HEIGHT = 35
_OPTION_NAME_WIDTH = 84
_TEXT_SIZE, _INSTRUCTION_SIZE, _TITLE_SIZE, _BANNER_SIZE = 20, 22, 24, 56
_FILLED, _OUTLINED = 0, 1
"""The line widths by which pygame tells a filled shape from an outline."""
_MAX_BUTTON_LETTERS = 60
_MANY_VALUES = 12
"""An option with this many values may not have room for them all."""


def draw_episode(scenario: ShopScenario, arrays: ShopArrays, command: str) -> Array:
    """The instruction, the open page and the last command, as an RGB image."""
    surface = _draw_page(scenario, arrays)
    canvas.caption(surface, Rect(_MARGIN, _WINDOW.bottom, _WINDOW.width, _CAPTION_HEIGHT), command, "")
    return canvas.pixels(surface)


def targets(scenario: ShopScenario, arrays: ShopArrays) -> tuple[Target, ...]:
    """Where each thing that can be clicked is in the picture that `draw_episode` gives."""
    return _draw_page(scenario, arrays).targets


def _draw_page(scenario: ShopScenario, arrays: ShopArrays) -> Canvas:
    state = ShopState(scenario.shop, arrays)
    surface = canvas.blank(_WIDTH, _HEIGHT)
    instruction_box = Rect(_MARGIN, 12, _WINDOW.width, _WINDOW_TOP - _MARGIN)
    canvas.paragraph(surface, scenario.instruction, _INSTRUCTION_SIZE, GOAL, instruction_box)
    canvas.draw.rect(surface, WHITE, _WINDOW, border_radius=8)
    canvas.draw.rect(surface, FAINT, _WINDOW, _OUTLINED, border_radius=8)
    if state.page == PageKind.SEARCH:
        _draw_search(surface)
    elif state.page == PageKind.RESULTS:
        _draw_results(surface, scenario, state)
    elif state.page == PageKind.ITEM:
        _draw_item(surface, state)
    elif state.page == PageKind.RECEIPT:
        _draw_receipt(surface, scenario, state)
    else:
        _draw_tab(surface, state)
    return surface


def _draw_search(surface: Canvas) -> None:
    canvas.label(
        surface, "WebShop", _BANNER_SIZE, INK, _BODY.width, center=(_BODY.centerx, _BODY.centery - 50)
    )
    bar = Rect(_BODY.left + 110, _BODY.centery, 400, _BUTTON_HEIGHT)
    canvas.draw.rect(surface, FAINT, bar, _OUTLINED, border_radius=5)
    _draw_buttons(surface, [SEARCH], Rect(bar.right + 8, bar.top, 100, _ROW_HEIGHT))
    bar_and_button = Rect(bar.topleft, (bar.width + 80, bar.height))
    surface.mark("search[", bar_and_button)


def _draw_results(surface: Canvas, scenario: ShopScenario, state: ShopState) -> None:
    """Draw a line for each product, in three columns: its asin, its title and its price."""
    asin_width, title_indent, price_width = 104, 112, 118
    title_width = _BODY.width - title_indent - price_width - _BUTTON_GAP
    top = _draw_buttons(surface, state.navigation(), _BODY) + 10
    summary = f"Page {state.page_number} ({len(state.results)} results)"
    canvas.label(surface, summary, _TEXT_SIZE, FAINT, 300, topright=(_BODY.right, _BODY.top + 4))
    for number in state.shown:
        product = scenario.shop.products[number]
        link_colour = FAINT if state.has_opened(number) else AGENT
        canvas.label(surface, product.asin, _TEXT_SIZE, link_colour, asin_width, topleft=(_BODY.left, top))
        title_box = Rect(_BODY.left + title_indent, top, title_width, _TEXT_SIZE)
        canvas.paragraph(surface, product.title, _TEXT_SIZE, INK, title_box)
        canvas.label(surface, product.price_tag, _TEXT_SIZE, INK, price_width, topright=(_BODY.right, top))
        whole_line = Rect(_BODY.left, top - 6, _BODY.width, 30)
        surface.mark(f"[{product.asin.lower()}]", whole_line)
        top += _RESULT_HEIGHT


def _draw_item(surface: Canvas, state: ShopState) -> None:
    product = state.product
    top = _draw_buttons(surface, [*state.navigation(), *TABS, BUY], _BODY) + _BUTTON_GAP
    title_box = Rect(_BODY.left, top, _BODY.width, 52)
    canvas.paragraph(surface, product.title, _TITLE_SIZE, INK, title_box)
    price_corner = (_BODY.left, title_box.bottom + 4)
    price_box = canvas.label(surface, product.price_tag, _TITLE_SIZE, INK, 300, topleft=price_corner)
    top = price_box.bottom + 12
    for number, (name, values) in enumerate(product.options.items()):
        name_box = Rect(_BODY.left, top + 4, _OPTION_NAME_WIDTH, _TEXT_SIZE)
        canvas.paragraph(surface, name, _TEXT_SIZE, FAINT, name_box)
        options_left = len(product.options) - number
        fair_height = (_BODY.bottom - top) // options_left
        values_box = Rect(name_box.right, top, _BODY.width - _OPTION_NAME_WIDTH, fair_height)
        chosen = [value for value in values if value == state.chosen.get(name)]
        if len(values) >= _MANY_VALUES:  # The list may be cut short, so what is chosen comes first.
            values = tuple(dict.fromkeys([*chosen, *values]))
        top = _draw_buttons(surface, values, values_box, selected=chosen) + _BUTTON_GAP


def _draw_tab(surface: Canvas, state: ShopState) -> None:
    """Draw a product's description, its features or its reviews, of which WebShop has none."""
    text = ""
    if state.page == PageKind.DESCRIPTION:
        text = state.product.description
    elif state.page == PageKind.FEATURES:
        text = " ".join(f"\N{BULLET} {bullet}" for bullet in state.product.bullets)
    top = _draw_buttons(surface, state.navigation(), _BODY) + _BUTTON_GAP
    canvas.paragraph(surface, text, _TEXT_SIZE, INK, Rect(_BODY.left, top, _BODY.width, _BODY.bottom - top))


def _draw_receipt(surface: Canvas, scenario: ShopScenario, state: ShopState) -> None:
    score = scenario.score(state.product_number, state.chosen.values())
    colour = AGENT if score == 1 else GOAL
    canvas.label(surface, f"Score {score:.2f}", _BANNER_SIZE, colour, 400, topleft=_BODY.topleft)
    box = Rect(_BODY.left, _BODY.top + 70, _BODY.width, 76)
    canvas.paragraph(surface, f"Bought {state.product.asin}: {state.product.title}", _TITLE_SIZE, INK, box)
    options = ", ".join(f"{name}: {value}" for name, value in state.chosen.items())
    canvas.paragraph(surface, options, _TITLE_SIZE, INK, box.move(0, box.height + 4))


def _draw_buttons(surface: Canvas, names: Iterable[str], box: Rect, selected: Collection[str] = ()) -> int:
    """Draw buttons in rows, as far as they fit in a box. Returns the y where they end."""
    padding = 8
    max_width = box.width - _ELLIPSIS_WIDTH - 4
    x, y = box.topleft
    for name in names:
        text = canvas.printable(name[:_MAX_BUTTON_LETTERS])
        width = min(canvas.text_width(text, _TEXT_SIZE) + 2 * padding, max_width)
        if x + width > box.right - _ELLIPSIS_WIDTH:
            if y + 2 * _ROW_HEIGHT > box.bottom:  # There is no room for another row.
                canvas.label(surface, "...", _TEXT_SIZE, FAINT, _ELLIPSIS_WIDTH, topleft=(x, y + 4))
                break
            x, y = box.left, y + _ROW_HEIGHT
        button = Rect(x, y, width, _BUTTON_HEIGHT)
        if name in selected:
            style, text_colour = _FILLED, WHITE
        else:
            style, text_colour = _OUTLINED, AGENT
        canvas.draw.rect(surface, AGENT, button, style, border_radius=5)
        canvas.label(surface, text, _TEXT_SIZE, text_colour, width - padding, center=button.center)
        surface.mark(f"[{name.lower()}]", button)
        x = button.right + _BUTTON_GAP
    return y + _ROW_HEIGHT
