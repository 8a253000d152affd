"""The page that the shopper is on as HTML, for an onlooker. It borrows the web world's looks."""

from collections.abc import Iterable

from markupsafe import Markup

from ..web.html import with_style
from .rules import BACK, BUY, NEXT, PREVIOUS, SEARCH, TABS, PageKind, ShopState, read_command
from .scenario import ShopScenario

_ACCENT = "#0b5cad"


def markup(scenario: ShopScenario, visit: ShopState, command: str) -> Markup:
    verb, argument = read_command(command)

    def controls(names: Iterable[str], template: str = "<button{}>{}</button>", lit: str = "") -> Markup:
        return Markup("").join(
            Markup(template).format(
                Markup(" data-marked" * (verb == "click" and argument == name.lower()))
                + Markup(' aria-selected="true"' * (name == lit)),
                name,
            )
            for name in names
        )

    if visit.page == PageKind.SEARCH:
        box = Markup('<input type="search" value="{}" data-marked>' if verb == "search" else "<input>")
        ways, body = [], _tag("h2", "WebShop") + box.format(argument) + controls([SEARCH])
    elif visit.page == PageKind.RESULTS:
        ways = [BACK, *[PREVIOUS] * (visit.page_number > 1), NEXT]
        cards = [
            controls([one.asin], '<a href="#"{}>{}</a>') + _tag("p", one.title, one.price_tag)
            for one in (scenario.shop.products[number] for number in visit.shown)
        ]
        body = _tag("h2", f"Page {visit.page_number} of the results for “{visit.query}”")
        body += _tag("ul", _tag("li", *cards))
    elif visit.page == PageKind.RECEIPT:
        score = scenario.score(visit.product_number, visit.chosen.values())
        chosen = (f"{name}: {value}" for name, value in visit.chosen.items())
        ways, body = [], _tag("h2", f"Score {score:.2f}") + _tag("p", visit.product.title, *chosen)
    elif visit.page == PageKind.ITEM:
        ways, body = [BACK, PREVIOUS], _tag("h2", visit.product.title) + _tag("p", visit.product.price_tag)
        for name, values in visit.product.options.items():
            tabs = controls(values, '<button role="tab"{}>{}</button>', visit.chosen.get(name, ""))
            body += _tag("fieldset", _tag("legend", name) + tabs)
        body += controls([*TABS, BUY])
    else:
        texts = {PageKind.DESCRIPTION: [visit.product.description], PageKind.FEATURES: visit.product.bullets}
        ways, body = [BACK, PREVIOUS], _tag("p", *texts.get(PageKind(visit.page), ()))
    return with_style(_tag("header", _tag("strong", "WebShop") + controls(ways)) + _tag("main", body), _ACCENT)


def _tag(name: str, *contents: str) -> Markup:
    """An element for each of the contents."""
    return Markup("").join(Markup("<{0}>{1}</{0}>").format(name, content) for content in contents)
