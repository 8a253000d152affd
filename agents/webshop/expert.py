"""WebShop's expert: the fewest commands to a score of 1 from any page, with nothing hidden."""

from ...envs.webshop.catalogue import MAX_RIVALS, Catalogue
from ...envs.webshop.rules import BUY, NEXT, PAGE_SIZE, PREVIOUS, PageKind, ShopArrays, ShopState
from ...envs.webshop.scenario import ShopScenario
from ...envs.webshop.solutions import fewest_clicks
from ..agent import Advice
from .pages import click

_MAX_QUERY_LENGTH = 1000


def advise(scenario: ShopScenario, arrays: ShopArrays) -> Advice:
    """Return the shortest way found to buy any product that scores 1, and whether none can be shorter."""
    shop = scenario.shop
    state = ShopState(shop, arrays)
    if state.page == PageKind.RECEIPT:
        has_won = scenario.score(state.product_number, state.chosen.values()) == 1
        return Advice("exact" if has_won else "dead")

    plans: list[list[str]] = []
    lower_bounds: list[int] = []  # Each product's steps if some search put it on the first page.
    for number in scenario.candidates():
        product = shop.products[number]
        option_values = fewest_clicks(product, scenario.options)
        if option_values is None:
            continue
        open_and_buy = _clicks(product.asin, *option_values, BUY)
        if state.page >= PageKind.ITEM and number == state.product_number:
            plans.append(_buy_open_product(scenario, state))
        elif state.page == PageKind.RESULTS and number in state.shown:
            plans.append(open_and_buy)
        else:
            lower_bounds.append(1 + len(open_and_buy))
            plans += [search + open_and_buy for search in _searches_that_list(shop, number)]

    has_tried_every_product = len(shop.products) <= MAX_RIVALS
    if not plans:
        return Advice("dead" if has_tried_every_product and not lower_bounds else "unknown")
    best = min(plans, key=len)
    none_is_shorter = has_tried_every_product and all(len(best) <= bound for bound in lower_bounds)
    return Advice("exact" if none_is_shorter or len(best) == 1 else "bound", tuple(best))


def _buy_open_product(scenario: ShopScenario, state: ShopState) -> list[str]:
    """Return the clicks that buy the product whose page or tab is open, keeping options already right."""
    product = scenario.shop.products[state.product_number]
    chosen = [state.chosen.get(option) for option in product.options]
    option_values = fewest_clicks(product, scenario.options, chosen) or ()
    if state.page == PageKind.ITEM:
        return _clicks(*option_values, BUY)
    return _clicks(PREVIOUS, *option_values, BUY)


def _searches_that_list(shop: Catalogue, number: int) -> list[list[str]]:
    """Return ways to reach a page of results that lists a product: each is a search and any page turns."""
    product = shop.products[number]
    ways = []
    for text in (product.title.lower(), product.document, f"<q> {product.query}"):
        words = text[:_MAX_QUERY_LENGTH].replace("[", " ").replace("]", " ").split()
        query = " ".join(words)
        results = shop.search(query)
        if number in results:
            page = results.index(number) // PAGE_SIZE
            ways.append([f"search[{query}]", *_clicks(NEXT) * page])
    return ways


def _clicks(*names: str) -> list[str]:
    return [click(name) for name in names]
