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
    """The numbers of the products that have a `kind_score` of 1 and all of a goal's attributes.

    Only `target`, the product that the goal was written for, and its `rivals` are tried. Options and prices
    are not checked.
    """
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

    `chosen` has the present value of each of the product's options, or None where nothing is chosen.

    One value can meet several of the goal's options. So the search takes the product's options in turn, and
    keeps the shortest list of clicks for each set of the goal's options that can be met so far.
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
    """For each of a product's options, a dict from the goal's options that it can meet to the click needed.

    A key is a set of the goal's options. Its value is one click, or no clicks if the set is empty or the
    value that is already chosen meets it.
    """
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
