"""Sets a purchase against its goal, in words."""

from collections.abc import Hashable

from ..assessment import Assessment, Shortfall
from .matching import has_attribute, meets_option
from .rules import PageKind, ShopArrays, ShopState
from .scenario import ShopScenario
from .scoring import kind_score


def assess(scenario: ShopScenario, arrays: ShopArrays) -> Assessment:
    """List each part of the goal that the purchase does not meet."""
    shop = scenario.shop
    state = ShopState(shop, arrays)
    target = shop.products[shop.numbers[scenario.asin]]
    if state.page != PageKind.RECEIPT:
        return Assessment([Shortfall(f"a product such as {target.title!r}", "it bought nothing")])
    product = state.product
    chosen = list(state.chosen.values())
    faults = []
    if kind_score(product, target) < 1:
        faults.append((f"a product such as {target.title!r}", f"it bought {product.title!r}"))
    for attribute in scenario.attributes:
        if not has_attribute(product, attribute):
            faults.append((f"a product that is {attribute!r}", f"{product.asin} is not"))
    for option in scenario.options:
        if not any(meets_option(value, option) for value in chosen):
            faults.append((f"the option {option!r}", f"it chose {', '.join(chosen) or 'none'}"))
    if not scenario.is_affordable(state.product_number):
        faults.append((f"a price of at most ${scenario.price_limit:.2f}", f"{product.asin} costs more"))
    return Assessment([Shortfall(asked, done, is_wrong=True) for asked, done in faults])


def needed_sights(scenario: ShopScenario) -> dict[str, list[Hashable]]:
    """The products that can score 1."""
    return {"a product that fits": list(scenario.candidates())}
