"""Finds the purchases that score 1, for the expert, the PDDL problem and the `winnable` tag."""

from collections.abc import Iterable, Sequence

from .catalogue import Catalogue
from .matching import GoalOption, has_attribute, meets_option
from .product import Product
from .rules import can_click
from .scoring import kind_score

_Clicks = tuple[str, ...]
_OptionSet = int
"""A set of a goal's options, with a bit for each, so that it is quick to join and to use as a key."""
_NO_OPTIONS = 0


def suitable_products(
    shop: Catalogue, target: int, attributes: Sequence[str], rivals: Iterable[int]
) -> list[int]:
    """Of the target and its rivals, the numbers of those that lose nothing for their kind or attributes."""
    target_product = shop.products[target]
    suitable = []
    for number in dict.fromkeys([target, *rivals]):
        product = shop.products[number]
        if kind_score(product, target_product) < 1:
            continue
        if all(has_attribute(product, attribute) for attribute in attributes):
            suitable.append(number)
    return suitable


def fewest_clicks(
    product: Product, goal_options: Sequence[GoalOption], chosen: Sequence[str | None] = ()
) -> _Clicks | None:
    """The fewest values to click on a product's page to meet all of a goal's options, or None if none do.

    `chosen` has the present value of each of the product's options, or None where it has none. One value
    can meet several of the goal's options, so this keeps the best way to each set of them, option by option.
    """
    best: dict[_OptionSet, _Clicks] = {_NO_OPTIONS: ()}
    for alternatives in _alternatives_by_option(product, goal_options, chosen):
        ways = []
        for met_before, clicks_before in best.items():
            for met, clicks in alternatives.items():
                ways.append((met_before | met, clicks_before + clicks))
        ways.sort(key=_click_count, reverse=True)
        best = dict(ways)  # Of the ways to one set, this keeps the last, which is the shortest.
    all_options = (1 << len(goal_options)) - 1
    return best.get(all_options)


def _click_count(way: tuple[_OptionSet, _Clicks]) -> int:
    _, clicks = way
    return len(clicks)


def _alternatives_by_option(
    product: Product, goal_options: Sequence[GoalOption], chosen: Sequence[str | None]
) -> list[dict[_OptionSet, _Clicks]]:
    """For each of a product's options, the sets of the goal's that it can meet, with one click or none."""
    alternatives: list[dict[_OptionSet, _Clicks]] = [{_NO_OPTIONS: ()} for _ in product.options]
    for value, choice in product.choices.items():
        if can_click(value):
            alternatives[choice.option].setdefault(_options_met(value, goal_options), (value,))
    for option, present_value in enumerate(chosen):
        if present_value is not None:
            alternatives[option][_options_met(present_value, goal_options)] = ()
    return alternatives


def _options_met(value: str, goal_options: Sequence[GoalOption]) -> _OptionSet:
    met = _NO_OPTIONS
    for bit, goal_option in enumerate(goal_options):
        if meets_option(value, goal_option):
            met |= 1 << bit
    return met
