"""WebShop's score for a purchase, and the purchases that score 1."""

import re
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from functools import lru_cache

from ...core.data import packaged_text
from .catalogue import Catalogue, Product

GoalOption = tuple[str, str] | str
"""An option that a goal asks for: a name and a value, or in goals that people wrote, a value alone."""

_COLOURS = packaged_text(__package__, "colours.txt").split()
_LATIN_1 = dict.fromkeys(range(128, 256))
_ALIKE_ABOVE = 85


def kind_score(product: Product, target: Product) -> float:
    """How far one is the same kind of thing as the other: 0, 0.1, 0.5 or 1."""
    wanted = target.title_words
    shared = len(set(product.title_words).intersection(wanted)) / len(wanted) if wanted else 0.2
    if shared < 0.1:
        return 0.1 if shared else 0.0
    related = shared > 0.2 or product.query == target.query or len(_shelves(product) & _shelves(target)) >= 2
    return 1.0 if related else 0.5


def has(product: Product, attribute: str) -> bool:
    texts = product.title, " ".join(product.bullets), product.description
    return (
        attribute in product.attributes
        or any(attribute in text.lower() for text in texts)
        or any(_alike(own, attribute) for own in product.attributes)
    )


@lru_cache(maxsize=1 << 16)
def grants(value: str, wish: GoalOption) -> bool:
    return _alike(_plain(value), _plain(wish))


def suitable(shop: Catalogue, target: int, attributes: Sequence[str], rivals: Iterable[int]) -> list[int]:
    """Of the target and its rivals, those that lose nothing for their kind or attributes."""
    return [
        number
        for number in dict.fromkeys([target, *rivals])
        if kind_score(shop.products[number], shop.products[target]) == 1
        and all(has(shop.products[number], attribute) for attribute in attributes)
    ]


def fewest_clicks(
    product: Product, wishes: Sequence[GoalOption], chosen: Sequence[str | None] = ()
) -> tuple[str, ...] | None:
    """The values to click so that all wishes are granted, given each option's present value, if any do."""
    offers: list[dict[int, tuple[str, ...]]] = [{0: ()} for _ in product.options]
    for value, (option, _) in product.choices.items():
        if can_click(value):
            offers[option].setdefault(_granted(value, wishes), (value,))
    for option, present in enumerate(chosen):
        if present is not None:
            offers[option][_granted(present, wishes)] = ()
    best: dict[int, tuple[str, ...]] = {0: ()}
    for offer in offers:
        ways = [(old | new, before + click) for old, before in best.items() for new, click in offer.items()]
        best = dict(sorted(ways, key=lambda way: -len(way[1])))  # Of equal keys, the last is kept.
    return best.get((1 << len(wishes)) - 1)


def can_click(value: str) -> bool:
    """WebShop cannot read a click on some values, and takes others for its buttons."""
    buttons = ("search", "back to search", "< prev", "description", "features", "reviews", "buy now")
    return bool(value) and "[" not in value[:-1] and "\n" not in value and value not in buttons


def _granted(value: str, wishes: Sequence[GoalOption]) -> int:
    """A bit for each wish."""
    return sum(grants(value, wish) << place for place, wish in enumerate(wishes))


def _shelves(product: Product) -> set[str]:
    return {shelf.strip() for shelf in product.shelves.split("\u203a")}


@lru_cache(maxsize=1 << 15)
def _plain(wish: GoalOption) -> str:
    """The first colour in it, or else all of it.

    WebShop hands whole pairs to its test for strings. So a pair's colour counts only if it is the whole
    value, and otherwise the option's name is compared too. This is why some goals cannot score 1.
    """
    return next((colour for colour in _COLOURS if colour in wish), str(wish))


@lru_cache(maxsize=1 << 16)
def _alike(first: str, second: str) -> bool:
    """The token-set ratio as WebShop's pinned `thefuzz` computes it, with difflib."""
    ones, others = (set(re.findall(r"\w+", text.translate(_LATIN_1).lower())) for text in (first, second))
    if ones <= others or others <= ones:
        return bool(ones and others)
    both = sorted(ones & others)
    shared = " ".join(both)
    one, other = (" ".join(both + sorted(rest)) for rest in (ones - others, others - ones))
    return _close(shared, one) or _close(shared, other) or _close(one, other)


def _close(first: str, second: str) -> bool:
    if 200 * min(len(first), len(second)) <= _ALIKE_ABOVE * (len(first) + len(second)):
        return False
    matcher = SequenceMatcher(None, first, second)
    return all(round(100 * ratio()) > _ALIKE_ABOVE for ratio in (matcher.quick_ratio, matcher.ratio))
