"""WebShop's fuzzy comparison of options and attributes, quirks and all."""

import re
from difflib import SequenceMatcher
from functools import lru_cache

from ...core.data import packaged_text
from .product import Product

GoalOption = tuple[str, str] | str
"""An option that a goal asks for: a name and a value or, in goals that people wrote, a value alone."""

_COLOURS = packaged_text(__package__, "colours.txt").split()
_DELETE_LATIN_1 = dict.fromkeys(range(128, 256))
"""A table for `str.translate`. WebShop's fuzzy matcher, `thefuzz`, drops only these non-ASCII characters."""
_THRESHOLD = 85
"""Texts match if they are more than this many percent alike."""


def has_attribute(product: Product, attribute: str) -> bool:
    """Whether a product lists an attribute or one much like it, or its texts mention it."""
    if attribute in product.attributes:
        return True
    texts = (product.title, " ".join(product.bullets), product.description)
    if any(attribute in text.lower() for text in texts):
        return True
    return any(_token_sets_match(listed, attribute) for listed in product.attributes)


@lru_cache(maxsize=1 << 16)
def meets_option(value: str, goal_option: GoalOption) -> bool:
    """Whether choosing a value counts as choosing what a goal asks for."""
    return _token_sets_match(_reduced_to_colour(value), _reduced_to_colour(goal_option))


@lru_cache(maxsize=1 << 15)
def _reduced_to_colour(option: GoalOption) -> str:
    """The first colour of colours.txt that is in an option, or else the whole option as text.

    WebShop runs `colour in option` on (name, value) pairs as well as on strings. In a pair, that finds a
    colour only if it is the whole value. Otherwise the pair is compared as text, with the option's name in
    it. This is why some goals cannot score 1.
    """
    for colour in _COLOURS:
        if colour in option:
            return colour
    return str(option)


@lru_cache(maxsize=1 << 16)
def _token_sets_match(first: str, second: str) -> bool:
    """Whether the token-set ratio, as WebShop's pinned `thefuzz` computes it, is over the threshold."""
    first_words = _words_of(first)
    second_words = _words_of(second)
    if not first_words or not second_words:
        return False
    if first_words <= second_words or second_words <= first_words:
        return True
    shared_words = sorted(first_words & second_words)
    shared = " ".join(shared_words)
    first_sorted = " ".join(shared_words + sorted(first_words - second_words))
    second_sorted = " ".join(shared_words + sorted(second_words - first_words))
    return (
        _is_similar(shared, first_sorted)
        or _is_similar(shared, second_sorted)
        or _is_similar(first_sorted, second_sorted)
    )


def _words_of(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.translate(_DELETE_LATIN_1).lower()))


def _is_similar(first: str, second: str) -> bool:
    """Whether difflib's ratio is over the threshold. It is slow, so two upper bounds are tried first."""
    max_matched = 2 * min(len(first), len(second))
    if 100 * max_matched <= _THRESHOLD * (len(first) + len(second)):
        return False
    matcher = SequenceMatcher(None, first, second)
    if round(100 * matcher.quick_ratio()) <= _THRESHOLD:
        return False
    return round(100 * matcher.ratio()) > _THRESHOLD
