"""WebShop's score for a purchase."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from .matching import GoalOption, has_attribute, meets_option
from .product import Product

# Shares of the words in the target's title that the bought product's title has too.
_MIN_OVERLAP = 0.1
_CLEAR_OVERLAP = 0.2
_MIN_SHARED_CATEGORIES = 2
_CATEGORY_SEPARATOR = "\u203a"


class Verdict(NamedTuple):
    """How much of a goal a purchase meets."""

    attributes_met: int
    options_met: int
    is_affordable: bool
    asked: int
    """How many attributes and options the goal has, and 1 for its price limit."""
    kind: float
    """The product's `kind_score`."""

    @property
    def score(self) -> float:
        """The score, from 0 to 1: the share that is met of what was asked, times `kind`."""
        return (self.attributes_met + self.options_met + self.is_affordable) / self.asked * self.kind


def judge_purchase(
    product: Product,
    values: Collection[str],
    *,
    target: Product,
    attributes: Sequence[str],
    options: Sequence[GoalOption],
    is_affordable: bool,
) -> Verdict:
    """Judge the purchase of a product with these values of its options chosen.

    `target` is the product that the goal was written for.
    """
    attributes_met = sum(has_attribute(product, attribute) for attribute in attributes)
    options_met = 0
    for option in options:
        if any(meets_option(value, option) for value in values):
            options_met += 1
    asked = len(attributes) + len(options) + 1
    return Verdict(attributes_met, options_met, is_affordable, asked, kind_score(product, target))


def kind_score(product: Product, target: Product) -> float:
    """How far a product is the same kind of thing as the target: 0, 0.1, 0.5 or 1."""
    wanted = target.title_words
    overlap = _CLEAR_OVERLAP  # WebShop's stand-in, for a title with no nouns.
    if wanted:
        overlap = len(set(product.title_words).intersection(wanted)) / len(wanted)
    if overlap == 0:
        return 0.0
    if overlap < _MIN_OVERLAP:
        return 0.1
    if overlap > _CLEAR_OVERLAP or product.query == target.query:
        return 1.0
    if len(_categories(product) & _categories(target)) >= _MIN_SHARED_CATEGORIES:
        return 1.0
    return 0.5


def _categories(product: Product) -> set[str]:
    return {category.strip() for category in product.shelves.split(_CATEGORY_SEPARATOR)}
