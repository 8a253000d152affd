"""WebShop's score for a purchase."""

from collections.abc import Collection, Sequence

from .matching import GoalOption, has_attribute, meets_option
from .product import Product

# Shares of the words in the target's title that the bought product's title has too.
_MIN_OVERLAP = 0.1
_CLEAR_OVERLAP = 0.2
_MIN_SHARED_CATEGORIES = 2
_CATEGORY_SEPARATOR = "\u203a"


def purchase_score(
    product: Product,
    values: Collection[str],
    *,
    target: Product,
    attributes: Sequence[str],
    options: Sequence[GoalOption],
    is_affordable: bool,
) -> float:
    """The score, from 0 to 1, for buying a product with these values of its options chosen.

    It is the share that is met of the goal's attributes, options and price limit, times `kind_score`.
    `target` is the product that the goal was written for.
    """
    met = sum(has_attribute(product, attribute) for attribute in attributes)
    for option in options:
        if any(meets_option(value, option) for value in values):
            met += 1
    if is_affordable:
        met += 1
    asked = len(attributes) + len(options) + 1
    return met / asked * kind_score(product, target)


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
