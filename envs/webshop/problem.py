"""Writes a WebShop scenario as a PDDL problem. The domain calls each of a goal's options a wish."""

from .matching import meets_option
from .rules import can_click
from .scenario import ShopScenario


def goal_problem(scenario: ShopScenario) -> str:
    """The problem's text. It has only the products that could score 1, and their values that meet a wish."""
    wishes = {f"wish-{number}": option for number, option in enumerate(scenario.options)}
    objects = [f"{wish} - wish" for wish in wishes]
    facts = ["(shopping)"]
    for number in scenario.candidates():
        product = scenario.shop.products[number]
        product_name = f"product-{product.asin.lower()}"
        objects.append(f"{product_name} - product")
        objects += [f"{product_name}-{option} - option" for option in range(len(product.options))]
        for value, choice in product.choices.items():
            granted = [wish for wish, option in wishes.items() if meets_option(value, option)]
            if not granted or not can_click(value):
                continue
            option_name = f"{product_name}-{choice.option}"
            value_name = f"{option_name}-{choice.value}"
            objects.append(f"{value_name} - value")
            facts.append(f"(offers {product_name} {option_name} {value_name})")
            facts += [f"(grants {value_name} {wish})" for wish in granted]
    return (
        f"(define (problem goal-{scenario.id}) (:domain webshop)\n"
        f"  (:objects {' '.join(objects)})\n"
        f"  (:init {' '.join(facts)})\n"
        "  (:goal (bought)))\n"
    )
