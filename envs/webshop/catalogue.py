"""All that a shop sells. Scenarios share a catalogue as one asset, which is parsed and indexed once."""

import json
from collections.abc import Callable, Sequence
from functools import lru_cache
from random import Random
from threading import Lock
from typing import Annotated, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from pydantic import BaseModel, Field

from ...core.errors import input_errors
from ...core.jit import Array
from ...core.models import FailsFast, Version1
from ..asset import Asset
from .disk_catalogue import find_catalogue, stored_products
from .lookups import Lookups, LookupsBuilder
from .product import Product
from .search_index import MAX_HITS, SearchIndex

MAX_RIVALS = 1000
"""How many other products are tried when looking for a purchase that meets a goal."""
_CACHED_PRICES = 8_000_000
_INDEXED = '{"version": 1, "indexed": '
"""How the asset of a catalogue on disk starts."""


class _StoredCatalogue(FailsFast, BaseModel, extra="forbid"):
    """The JSON of a catalogue's asset."""

    version: Version1
    products: Annotated[list[Product], Field(min_length=1)]


class _IndexedCatalogue(BaseModel, extra="forbid"):
    """The JSON of the asset of a catalogue on disk, which has only the hash of its products."""

    version: Version1
    indexed: Annotated[str, Field(pattern="^[0-9a-f]{32}$")]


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

    def __init__(
        self, products: Sequence[Product], lookups: Lookups, make_index: Callable[[], SearchIndex]
    ) -> None:
        self.products = products
        self.numbers = lookups.numbers
        self._lookups = lookups
        self._make_index = make_index
        self._index: SearchIndex | None = None
        self._index_lock = Lock()
        # Each catalogue has its own caches, so that they are freed with the catalogue.
        self.search = lru_cache(maxsize=4096)(self._search)
        self.draw_prices = lru_cache(maxsize=min(1 + _CACHED_PRICES // len(products), 64))(self._draw_prices)

    @classmethod
    def in_memory(cls, products: Sequence[Product]) -> "Catalogue":
        """The catalogue of some products. Raises `InputError` if two have the same asin."""
        builder = LookupsBuilder()
        for product in products:
            builder.add(product)
        lookups = builder.build()

        def make_index() -> SearchIndex:
            documents = (product.document for product in products)
            return SearchIndex.of_documents(documents, list(lookups.numbers))

        return cls(products, lookups, make_index)

    @classmethod
    def on_disk(cls, content_hash: str) -> "Catalogue":
        """The catalogue that `write_catalogue` gave this hash. Raises `InputError` if the cache lacks it."""
        folder = find_catalogue(content_hash)
        index = SearchIndex.mapped(folder)
        return cls(stored_products(folder), Lookups.mapped(folder), lambda: index)

    def rivals(self, number: int) -> Sequence[int]:
        """The numbers of the products to try as substitutes for a product.

        These are all the products or, in a shop of more than `MAX_RIVALS`, at most that many with the same
        `query`.
        """
        if len(self.products) <= MAX_RIVALS:
            return range(len(self.products))
        return self._lookups.by_query[self.products[number].query][:MAX_RIVALS]

    def _search(self, query: str) -> Sequence[int]:
        """As in WebShop, "<c>" lists a category, "<q>" the products of a query, and "<r>" some at random."""
        match query.split(" "):
            case ["<c>", category, *_]:
                return self._lookups.by_category.get(category.strip(), ())
            case ["<q>", *words]:
                return self._lookups.by_query.get(" ".join(words).strip(), ())
            case ["<r>", *_]:
                rng = Random(ascii(query))
                return rng.sample(range(len(self.products)), min(MAX_HITS, len(self.products)))
        with self._index_lock:
            if self._index is None:  # Building the index is slow, so that is left until the first search.
                self._index = self._make_index()
        return self._index.rank(query)

    def _draw_prices(self, seed: int) -> DrawnPrices:
        rng = Random(seed)
        first, second = self._lookups.price_ranges.T
        is_range = ~np.isnan(second)
        draws = np.fromiter((rng.random() for _ in range(is_range.sum())), np.float64)
        prices = first.copy()
        prices[is_range] += (second - first)[is_range] * draws  # This is how `Random.uniform` rounds.
        return DrawnPrices(prices, rng.getstate())


_CATALOGUES: WeakKeyDictionary[Asset, Catalogue] = WeakKeyDictionary()


def catalogue_of(asset: Asset) -> Catalogue:
    """The catalogue that an asset holds. Raises `InputError` if it holds none."""
    catalogue = _CATALOGUES.get(asset)
    if catalogue is not None:
        return catalogue
    with input_errors("catalogue"):
        if asset.text.startswith(_INDEXED):
            catalogue = Catalogue.on_disk(_IndexedCatalogue.model_validate_json(asset.text).indexed)
        else:
            catalogue = Catalogue.in_memory(_StoredCatalogue.model_validate_json(asset.text).products)
    return _CATALOGUES.setdefault(asset, catalogue)


def asset_of(products: Sequence[Product]) -> Asset:
    """An asset that holds these products. `catalogue_of` will not need to parse it."""
    # The JSON is escaped to ASCII, since one emoji would make Python spend four bytes on every character.
    lines = (json.dumps(product.model_dump(exclude_defaults=True)) for product in products)
    asset = Asset('{"version": 1, "products": [\n' + ",\n".join(lines) + "\n]}")
    _CATALOGUES.setdefault(asset, Catalogue.in_memory(products))
    return asset


def asset_of_indexed(content_hash: str) -> Asset:
    """An asset that stands for the catalogue to which `write_catalogue` gave this hash."""
    return Asset(f'{_INDEXED}"{content_hash}"}}')
