"""WebShop's expert: the fewest commands to a score of 1 from any page, with nothing hidden."""

from ...envs.webshop.catalogue import MAX_RIVALS, Catalogue
from ...envs.webshop.rules import BUY, NEXT, PAGE_SIZE, PREVIOUS, PageKind, ShopArrays, ShopState
from ...envs.webshop.scenario import ShopScenario
from ...envs.webshop.scoring import fewest_clicks
from ..agent import Advice
from .reading import click

_LONGEST_QUERY = 1000
_SEARCH_AND_OPEN = 2


def advise(scenario: ShopScenario, arrays: ShopArrays) -> Advice:
    shop, visit = scenario.shop, ShopState(scenario.shop, arrays)
    if visit.page == PageKind.RECEIPT:
        return Advice("exact" if scenario.score(visit.product_number, visit.chosen.values()) == 1 else "dead")
    plans: list[list[str]] = []
    floors: list[int] = []
    """What each plan would cost if a search put its product on the first page."""
    for number in scenario.candidates():
        product = shop.products[number]
        if (values := fewest_clicks(product, scenario.options)) is None:
            continue
        if visit.page >= PageKind.ITEM and number == visit.product_number:
            rest = fewest_clicks(product, scenario.options, list(map(visit.chosen.get, product.options)))
            plans.append(_clicks(*[PREVIOUS] * (visit.page != PageKind.ITEM), *rest or (), BUY))
        elif visit.page == PageKind.RESULTS and number in visit.shown:
            plans.append(_clicks(product.asin, *values, BUY))
        else:
            floors.append(_SEARCH_AND_OPEN + len(values) + 1)
            plans += [way + _clicks(product.asin, *values, BUY) for way in _searches(shop, number)]
    tried_all = len(shop.products) <= MAX_RIVALS
    if not plans:
        return Advice("dead" if tried_all and not floors else "unknown")
    best = min(plans, key=len)
    shortest = len(best) == 1 or (tried_all and all(len(best) <= floor for floor in floors))
    return Advice("exact" if shortest else "bound", tuple(best))


def _searches(shop: Catalogue, number: int) -> list[list[str]]:
    """Ways to a page of results that lists the product."""
    product, ways = shop.products[number], []
    for text in (product.title.lower(), product.document, f"<q> {product.query}"):
        query = " ".join(text[:_LONGEST_QUERY].replace("[", " ").replace("]", " ").split())
        if number in (results := shop.search(query)):
            ways.append([f"search[{query}]", *_clicks(NEXT) * (results.index(number) // PAGE_SIZE)])
    return ways


def _clicks(*names: str) -> list[str]:
    return list(map(click, names))
