"""The products that a shop sells. Scenarios share them as one asset, which is parsed and indexed once."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property, lru_cache
from random import Random
from threading import Lock
from typing import Annotated, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat

from ...core.errors import InputError, input_errors
from ...core.jit import Array
from ...core.models import FailsFast, Version1
from ..asset import Asset
from .search_index import MAX_HITS, SearchIndex
from .terms import STOP_WORDS

MAX_OPTIONS = 12
MAX_RIVALS = 1000


class Product(FailsFast, BaseModel, frozen=True, extra="forbid"):
    asin: Annotated[str, Field(pattern=r"^\w{1,10}$")]
    title: str
    description: str = ""
    bullets: tuple[str, ...] = ()
    prices: Annotated[tuple[FiniteFloat, ...], Field(min_length=1, max_length=2)]
    """The price, or the range that it is drawn from."""
    options: Annotated[dict[str, tuple[str, ...]], Field(max_length=MAX_OPTIONS)] = {}
    """The values of each, such as "size"."""
    attributes: tuple[str, ...] = ()
    """No page shows these, nor the fields that follow."""
    category: str = ""
    query: str = ""
    """What its collectors searched for."""
    shelves: str = ""
    """The path of ever narrower categories that leads to it."""
    nouns: tuple[str, ...] | None = None
    """The title's, if a table gave them."""

    @cached_property
    def price_tag(self) -> str:
        return " to ".join(f"${price}" for price in self.prices)

    @cached_property
    def choices(self) -> dict[str, tuple[int, int]]:
        """What a click on each value picks: an option and a place in it. Of equal values, the last."""
        return {
            value: (option, place)
            for option, values in enumerate(self.options.values())
            for place, value in enumerate(values)
        }

    @cached_property
    def title_words(self) -> tuple[str, ...]:
        """Those by which its kind is judged: its nouns, or failing a table, its plain words."""
        if self.nouns is not None:
            return self.nouns
        return tuple(word for word in re.findall("[a-z]{2,}", self.title.lower()) if word not in STOP_WORDS)

    @property
    def document(self) -> str:
        """What a search looks in."""
        options = ", and ".join(f"{name}: {', '.join(values)}" for name, values in self.options.items())
        return " ".join([self.title, self.description, *self.bullets[:1], options]).lower()


class _Stored(FailsFast, BaseModel, extra="forbid"):
    version: Version1
    products: Annotated[list[Product], Field(min_length=1)]


class Draw(NamedTuple):
    prices: Array
    state: tuple[object, ...]
    """Of the chance that drew them. WebShop goes on from there to draw its goals' limits."""


class Catalogue:
    def __init__(self, products: Sequence[Product]) -> None:
        self.products = products
        self.numbers = {product.asin: number for number, product in enumerate(products)}
        if len(self.numbers) < len(products):
            raise InputError("two products have the same asin")
        self._listings: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
        for number, product in enumerate(products):
            self._listings["<c>", product.category].append(number)
            self._listings["<q>", product.query].append(number)
        self._index: SearchIndex | None = None
        self._indexing = Lock()
        self.search, self.draw = lru_cache(4096)(self._search), lru_cache(64)(self._draw)

    def rivals(self, number: int) -> Sequence[int]:
        """The products that might do in this one's place: all, unless the shop is too large to try all."""
        if len(self.products) <= MAX_RIVALS:
            return range(len(self.products))
        return self._listings["<q>", self.products[number].query][:MAX_RIVALS]

    def _search(self, query: str) -> Sequence[int]:
        match query.split(" "):
            case ["<c>", category, *_]:
                return self._listings.get(("<c>", category.strip()), ())
            case ["<q>", *words]:
                return self._listings.get(("<q>", " ".join(words).strip()), ())
            case ["<r>", *_]:
                return Random(ascii(query)).sample(
                    range(len(self.products)), min(MAX_HITS, len(self.products))
                )
        with self._indexing:
            self._index = self._index or SearchIndex(
                (one.document for one in self.products), list(self.numbers)
            )
        return self._index.rank(query)

    def _draw(self, seed: int) -> Draw:
        random = Random(seed)
        ranges = (product.prices for product in self.products)
        prices = [random.uniform(*ends) if len(ends) == 2 else ends[0] for ends in ranges]
        return Draw(np.array(prices), random.getstate())


_PARSED: WeakKeyDictionary[Asset, Catalogue] = WeakKeyDictionary()


def catalogue_of(asset: Asset) -> Catalogue:
    if (catalogue := _PARSED.get(asset)) is None:
        with input_errors("catalogue"):
            catalogue = _PARSED.setdefault(asset, Catalogue(_Stored.model_validate_json(asset.text).products))
    return catalogue


def asset_of(products: Sequence[Product]) -> Asset:
    # Escaped to ASCII: one emoji would make Python spend four bytes on every character.
    lines = (json.dumps(product.model_dump(exclude_defaults=True)) for product in products)
    asset = Asset('{"version": 1, "products": [\n' + ",\n".join(lines) + "\n]}")
    _PARSED.setdefault(asset, Catalogue(products))
    return asset
