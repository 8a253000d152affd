"""All that a shop sells. Scenarios share a catalogue as one asset, which is parsed and indexed once."""

import json
from collections.abc import Sequence
from functools import lru_cache
from random import Random
from threading import Lock
from typing import Annotated, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from pydantic import BaseModel, Field

from ...core.errors import InputError, input_errors
from ...core.jit import Array
from ...core.models import FailsFast, Version1
from ..asset import Asset
from .product import Product
from .search_index import MAX_HITS, SearchIndex

MAX_RIVALS = 1000
"""How many other products are tried when looking for a purchase that meets a goal."""


class _StoredCatalogue(FailsFast, BaseModel, extra="forbid"):
    """The JSON of a catalogue's asset."""

    version: Version1
    products: Annotated[list[Product], Field(min_length=1)]


class DrawnPrices(NamedTuple):
    """The prices that one seed gives."""

    prices: Array
    """float64 (products)."""
    rng_state: tuple[object, ...]
    """The state of the `Random` after it drew the prices. WebShop goes on from there to draw price limits."""


class Catalogue:
    """A shop's products, which other code refers to by their numbers, with their search and prices.

    Attributes:
        products: The products, in order.
        numbers: Each product's number, by its asin.
        search: Gives the numbers of the products that a query in lower case finds, best first.
        draw_prices: Gives the `DrawnPrices` of a seed.
    """

    def __init__(self, products: Sequence[Product]) -> None:
        self.products = products
        self.numbers = {product.asin: number for number, product in enumerate(products)}
        if len(self.numbers) < len(products):
            raise InputError("two products have the same asin")
        self._by_category: dict[str, list[int]] = {}
        self._by_query: dict[str, list[int]] = {}
        for number, product in enumerate(products):
            self._by_category.setdefault(product.category, []).append(number)
            self._by_query.setdefault(product.query, []).append(number)
        self._index: SearchIndex | None = None
        self._index_lock = Lock()
        # Each catalogue has its own caches, so that they are freed with the catalogue.
        self.search = lru_cache(maxsize=4096)(self._search)
        self.draw_prices = lru_cache(maxsize=64)(self._draw_prices)

    def rivals(self, number: int) -> Sequence[int]:
        """The numbers of the products to try as substitutes for a product.

        These are all the products or, in a shop of more than `MAX_RIVALS`, at most that many with the same
        `query`.
        """
        if len(self.products) <= MAX_RIVALS:
            return range(len(self.products))
        return self._by_query[self.products[number].query][:MAX_RIVALS]

    def _search(self, query: str) -> Sequence[int]:
        """As in WebShop, "<c>" lists a category, "<q>" the products of a query, and "<r>" some at random."""
        match query.split(" "):
            case ["<c>", category, *_]:
                return self._by_category.get(category.strip(), ())
            case ["<q>", *words]:
                return self._by_query.get(" ".join(words).strip(), ())
            case ["<r>", *_]:
                rng = Random(ascii(query))
                return rng.sample(range(len(self.products)), min(MAX_HITS, len(self.products)))
        with self._index_lock:
            if self._index is None:  # Building the index is slow, so that is left until the first search.
                documents = (product.document for product in self.products)
                self._index = SearchIndex(documents, list(self.numbers))
        return self._index.rank(query)

    def _draw_prices(self, seed: int) -> DrawnPrices:
        rng = Random(seed)
        prices = []
        for product in self.products:
            is_range = len(product.prices) == 2
            prices.append(rng.uniform(*product.prices) if is_range else product.prices[0])
        return DrawnPrices(np.array(prices), rng.getstate())


_CATALOGUES: WeakKeyDictionary[Asset, Catalogue] = WeakKeyDictionary()


def catalogue_of(asset: Asset) -> Catalogue:
    """The catalogue that an asset holds. Raises `InputError` if it holds none."""
    catalogue = _CATALOGUES.get(asset)
    if catalogue is not None:
        return catalogue
    with input_errors("catalogue"):
        stored = _StoredCatalogue.model_validate_json(asset.text)
        return _CATALOGUES.setdefault(asset, Catalogue(stored.products))


def asset_of(products: Sequence[Product]) -> Asset:
    """An asset that holds these products. `catalogue_of` will not need to parse it."""
    # The JSON is escaped to ASCII, since one emoji would make Python spend four bytes on every character.
    lines = (json.dumps(product.model_dump(exclude_defaults=True)) for product in products)
    asset = Asset('{"version": 1, "products": [\n' + ",\n".join(lines) + "\n]}")
    _CATALOGUES.setdefault(asset, Catalogue(products))
    return asset
