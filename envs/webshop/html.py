"""The page that the shopper is on as HTML, for an onlooker. It borrows the web world's looks."""

from collections.abc import Iterable

from markupsafe import Markup

from ..web.html import with_style
from .rules import BUY, SEARCH, TABS, PageKind, ShopState, read_command
from .scenario import ShopScenario

_ACCENT = "#0b5cad"
_BUTTON = Markup("<button{attributes}>{name}</button>")
_TAB = Markup('<button role="tab"{attributes}>{name}</button>')
_LINK = Markup('<a href="#"{attributes}>{name}</a>')


def markup(scenario: ShopScenario, state: ShopState, command: str) -> Markup:
    """The open page with its style, and with `data-marked` on what the command aims at."""
    verb, argument = read_command(command)
    clicked = argument if verb == "click" else None
    if state.page == PageKind.SEARCH:
        query = argument if verb == "search" else None
        body = _search_page(query, clicked)
    elif state.page == PageKind.RESULTS:
        body = _results_page(scenario, state, clicked)
    elif state.page == PageKind.ITEM:
        body = _item_page(state, clicked)
    elif state.page == PageKind.DESCRIPTION:
        body = _tags("p", state.product.description)
    elif state.page == PageKind.FEATURES:
        body = _tags("p", *state.product.bullets)
    elif state.page == PageKind.RECEIPT:
        body = _receipt_page(scenario, state)
    else:
        body = Markup("")  # WebShop has no reviews.
    header = _tags("strong", "WebShop") + _controls(_BUTTON, state.navigation(), clicked)
    return with_style(_tags("header", header) + _tags("main", body), _ACCENT)


def _search_page(query: str | None, clicked: str | None) -> Markup:
    box = Markup("<input>")
    if query is not None:
        box = Markup('<input type="search" value="{}" data-marked>').format(query)
    return _tags("h2", "WebShop") + box + _controls(_BUTTON, [SEARCH], clicked)


def _results_page(scenario: ShopScenario, state: ShopState, clicked: str | None) -> Markup:
    cards = []
    for number in state.shown:
        product = scenario.shop.products[number]
        cards.append(_controls(_LINK, [product.asin], clicked) + _tags("p", product.title, product.price_tag))
    heading = _tags("h2", f"Page {state.page_number} of the results for “{state.query}”")
    return heading + _tags("ul", _tags("li", *cards))


def _item_page(state: ShopState, clicked: str | None) -> Markup:
    product = state.product
    body = _tags("h2", product.title) + _tags("p", product.price_tag)
    for name, values in product.options.items():
        tabs = _controls(_TAB, values, clicked, selected=state.chosen.get(name, ""))
        body += _tags("fieldset", _tags("legend", name) + tabs)
    return body + _controls(_BUTTON, [*TABS, BUY], clicked)


def _receipt_page(scenario: ShopScenario, state: ShopState) -> Markup:
    score = scenario.score(state.product_number, state.chosen.values())
    options = [f"{name}: {value}" for name, value in state.chosen.items()]
    return _tags("h2", f"Score {score:.2f}") + _tags("p", state.product.title, *options)


def _controls(template: Markup, names: Iterable[str], clicked: str | None, selected: str = "") -> Markup:
    """A control for each name. `clicked` is the argument of the command to mark, if it is a click."""
    controls = []
    for name in names:
        attributes = ""
        if name.lower() == clicked:
            attributes += " data-marked"
        if name == selected:
            attributes += ' aria-selected="true"'
        controls.append(template.format(attributes=Markup(attributes), name=name))
    return Markup("").join(controls)


def _tags(name: str, *contents: str) -> Markup:
    """One HTML element called `name` round each of the contents, such as `<p>a</p><p>b</p>`."""
    return Markup("").join(Markup("<{0}>{1}</{0}>").format(name, content) for content in contents)
