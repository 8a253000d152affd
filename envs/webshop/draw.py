"""Draws the page that the shopper is on, for an onlooker."""

from collections.abc import Collection, Iterable

from ...core.jit import Array
from .. import canvas
from ..canvas import AGENT, FAINT, GOAL, INK, WHITE, Canvas, Rect
from ..world import Target
from .rules import BACK, BUY, NEXT, PREVIOUS, SEARCH, TABS, PageKind, ShopArrays, ShopState
from .scenario import ShopScenario

_WIDTH, _HEIGHT, _MARGIN, _ROW = 760, 536, 16, 28
_WINDOW = Rect(_MARGIN, 84, _WIDTH - 2 * _MARGIN, _HEIGHT - 84 - 40)
_BODY = _WINDOW.inflate(-2 * _MARGIN, -2 * _MARGIN)


def draw_episode(scenario: ShopScenario, arrays: ShopArrays, command: str) -> Array:
    surface = _page(scenario, arrays)
    canvas.caption(surface, Rect(_MARGIN, _WINDOW.bottom, _WINDOW.width, 40), command, "")
    return canvas.pixels(surface)


def targets(scenario: ShopScenario, arrays: ShopArrays) -> tuple[Target, ...]:
    return _page(scenario, arrays).targets


def _page(scenario: ShopScenario, arrays: ShopArrays) -> Canvas:
    surface, visit = canvas.blank(_WIDTH, _HEIGHT), ShopState(scenario.shop, arrays)
    canvas.paragraph(surface, scenario.instruction, 22, GOAL, Rect(_MARGIN, 12, _WINDOW.width, 68))
    canvas.draw.rect(surface, WHITE, _WINDOW, border_radius=8)
    canvas.draw.rect(surface, FAINT, _WINDOW, 1, border_radius=8)
    if visit.page == PageKind.SEARCH:
        _search(surface)
    elif visit.page == PageKind.RESULTS:
        _results(surface, scenario, visit)
    elif visit.page == PageKind.RECEIPT:
        _receipt(surface, scenario, visit)
    else:
        _product(surface, visit)
    return surface


def _search(surface: Canvas) -> None:
    canvas.label(surface, "WebShop", 56, INK, _BODY.width, center=(_BODY.centerx, _BODY.centery - 50))
    bar = Rect(_BODY.left + 110, _BODY.centery, 400, _ROW - 4)
    canvas.draw.rect(surface, FAINT, bar, 1, border_radius=5)
    _buttons(surface, [SEARCH], Rect(bar.right + 8, bar.top, 100, _ROW))
    surface.mark("search[", Rect(bar.topleft, (bar.width + 80, bar.height)))


def _results(surface: Canvas, scenario: ShopScenario, visit: ShopState) -> None:
    top = _buttons(surface, [BACK, *[PREVIOUS] * (visit.page_number > 1), NEXT], _BODY) + 10
    count = f"Page {visit.page_number} ({len(visit.results)} results)"
    canvas.label(surface, count, 20, FAINT, 300, topright=(_BODY.right, _BODY.top + 4))
    for number in visit.shown:
        product, colour = scenario.shop.products[number], FAINT if visit.has_opened(number) else AGENT
        canvas.label(surface, product.asin, 20, colour, 104, topleft=(_BODY.left, top))
        canvas.paragraph(surface, product.title, 20, INK, Rect(_BODY.left + 112, top, _BODY.width - 236, 20))
        canvas.label(surface, product.price_tag, 20, INK, 118, topright=(_BODY.right, top))
        surface.mark(f"[{product.asin.lower()}]", Rect(_BODY.left, top - 6, _BODY.width, 30))
        top += 35


def _product(surface: Canvas, visit: ShopState) -> None:
    product, on_item = visit.product, visit.page == PageKind.ITEM
    top = _buttons(surface, [BACK, PREVIOUS, *([*TABS, BUY] if on_item else [])], _BODY) + 6
    if not on_item:
        bullets = " ".join(f"\u2022 {bullet}" for bullet in product.bullets)
        texts: dict[int, str] = {PageKind.DESCRIPTION: product.description, PageKind.FEATURES: bullets}
        box = Rect(_BODY.left, top, _BODY.width, _BODY.bottom - top)
        canvas.paragraph(surface, texts.get(visit.page, ""), 20, INK, box)
        return
    canvas.paragraph(surface, product.title, 24, INK, Rect(_BODY.left, top, _BODY.width, 52))
    top = canvas.label(surface, product.price_tag, 24, INK, 300, topleft=(_BODY.left, top + 56)).bottom + 12
    for place, (name, values) in enumerate(product.options.items()):
        box = Rect(
            _BODY.left + 84, top, _BODY.width - 84, (_BODY.bottom - top) // (len(product.options) - place)
        )
        canvas.paragraph(surface, name, 20, FAINT, Rect(_BODY.left, top + 4, 84, 20))
        chosen = [value for value in values if value == visit.chosen.get(name)]
        # A long list is cut short, so what is chosen comes first.
        shown = values if len(values) < 12 else dict.fromkeys([*chosen, *values])
        top = _buttons(surface, shown, box, chosen) + 6


def _receipt(surface: Canvas, scenario: ShopScenario, visit: ShopState) -> None:
    score = scenario.score(visit.product_number, visit.chosen.values())
    canvas.label(surface, f"Score {score:.2f}", 56, AGENT if score == 1 else GOAL, 400, topleft=_BODY.topleft)
    options = ", ".join(f"{name}: {value}" for name, value in visit.chosen.items())
    for row, text in enumerate([f"Bought {visit.product.asin}: {visit.product.title}", options]):
        canvas.paragraph(surface, text, 24, INK, Rect(_BODY.left, _BODY.top + 70 + 80 * row, _BODY.width, 76))


def _buttons(surface: Canvas, names: Iterable[str], box: Rect, lit: Collection[str] = ()) -> int:
    """Wrap them into the box, as far as they fit. Return where they end."""
    x, y = box.topleft
    for name in names:
        text = canvas.printable(name[:60])
        width = min(canvas.text_width(text, 20) + 16, box.width - 24)
        if x + width > box.right - 20:
            if y + 2 * _ROW > box.bottom:
                canvas.label(surface, "...", 20, FAINT, 20, topleft=(x, y + 4))
                break
            x, y = box.left, y + _ROW
        button = Rect(x, y, width, _ROW - 4)
        canvas.draw.rect(surface, AGENT, button, 0 if name in lit else 1, border_radius=5)
        canvas.label(surface, text, 20, WHITE if name in lit else AGENT, width - 8, center=button.center)
        surface.mark(f"[{name.lower()}]", button)
        x = button.right + 6
    return y + _ROW
