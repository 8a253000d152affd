"""Where a shopper is, and where each search or click leads."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from ...core.jit import Array
from .catalogue import MAX_OPTIONS, Catalogue, Product
from .scoring import can_click
from .terms import terms

PAGE_SIZE = 10
MAX_QUERY_BYTES = 4096
_MAX_TERMS = 1024
SEARCH, BACK, PREVIOUS, NEXT, BUY = "Search", "Back to Search", "< Prev", "Next >", "Buy Now"


class PageKind(IntEnum):
    SEARCH = 0
    RESULTS = 1
    ITEM = 2
    DESCRIPTION = 3
    FEATURES = 4
    REVIEWS = 5
    RECEIPT = 6


TABS = {"Description": PageKind.DESCRIPTION, "Features": PageKind.FEATURES, "Reviews": PageKind.REVIEWS}
_TABS_BY_CLICK = {name.lower(): page for name, page in TABS.items()}


class ShopArrays(NamedTuple):
    place: Array
    """The kind of page, the number of the page of results, the product, and the query's length."""
    query: Array
    """As UTF-8. The results are a function of it, so they are not stored."""
    picks: Array
    """For each of the product's options, one more than the place of the value chosen, or 0."""
    opened: Array
    """A bit for each product, set if it was opened since the search page. `text_rich` marks those."""


def first_visit(shop: Catalogue) -> ShopArrays:
    return ShopArrays(
        np.zeros((1, 4), np.int32),
        np.zeros((1, MAX_QUERY_BYTES), np.uint8),
        np.zeros((1, MAX_OPTIONS), np.int32),
        np.zeros((1, -(-len(shop.products) // 8)), np.uint8),
    )


def read_command(command: str) -> tuple[str, str]:
    """The verb and the argument in lower case, as WebShop splits the first line: at its last brackets."""
    line = command.partition("\n")[0]
    end = max(line.rfind("]"), 1)
    start = line.rfind("[", 1, end - 1)
    return (line[:start], line[start + 1 : end].lower()) if start > 0 else ("", "")


class ShopState:
    """Reads and changes a batch of one. What it read when it was made is stale after a change."""

    def __init__(self, shop: Catalogue, arrays: ShopArrays) -> None:
        self._shop, self._arrays = shop, arrays
        self.page: int
        self.page_number: int
        self.product_number: int
        self.page, self.page_number, self.product_number, self._length = arrays.place.tolist()[0]

    @property
    def query(self) -> str:
        return self._arrays.query[0, : self._length].tobytes().decode(errors="surrogatepass")

    @property
    def results(self) -> Sequence[int]:
        return self._shop.search(self.query)

    @property
    def shown(self) -> Sequence[int]:
        return self.results[(self.page_number - 1) * PAGE_SIZE : self.page_number * PAGE_SIZE]

    @property
    def product(self) -> Product:
        return self._shop.products[self.product_number]

    @property
    def chosen(self) -> dict[str, str]:
        picks = zip(self.product.options.items(), self._arrays.picks.tolist()[0], strict=False)
        return {name: values[pick - 1] for (name, values), pick in picks if pick}

    def has_opened(self, number: int) -> bool:
        return bool(self._arrays.opened.item(number // 8) >> number % 8 & 1)

    def clickables(self) -> list[str]:
        """As WebShop lists them. Not all of them do anything."""
        if self.page == PageKind.RESULTS:
            buttons = [BACK, *[PREVIOUS] * (self.page_number > 1), NEXT]
            return [name.lower() for name in buttons + [self._shop.products[at].asin for at in self.shown]]
        if self.page == PageKind.ITEM:
            return list(dict.fromkeys([*map(str.lower, (BACK, PREVIOUS, *TABS, BUY)), *self.product.choices]))
        if self.page == PageKind.RECEIPT:
            return []
        return [SEARCH.lower()] if self.page == PageKind.SEARCH else [BACK.lower(), PREVIOUS.lower()]

    def search(self, query: str) -> str:
        """From any page. Return why it did nothing, or ""."""
        if len(encoded := query.encode(errors="surrogatepass")) > MAX_QUERY_BYTES:
            return f"A query is limited to {MAX_QUERY_BYTES:,} bytes."
        if len(query) > _MAX_TERMS and len(set(terms(query))) > _MAX_TERMS:
            return f"A query is limited to {_MAX_TERMS:,} different words."
        if query == "<c>" or query.partition(" ")[0] == "<a>":
            return "WebShop cannot search for that."
        self._arrays.query[0, : self._length] = 0
        self._arrays.query[0, : len(encoded)] = np.frombuffer(encoded, np.uint8)
        self._length = len(encoded)
        self._list(1)
        return ""

    def click(self, name: str) -> None:
        """On one of the clickables, other than the search button."""
        if name == BACK.lower():
            for array in self._arrays:
                array.fill(0)
        elif self.page == PageKind.RESULTS and name in (PREVIOUS.lower(), NEXT.lower()):
            self._list(self.page_number + (1 if name == NEXT.lower() else -1))
        elif self.page == PageKind.RESULTS:
            number = next(at for at in self.shown if self._shop.products[at].asin.lower() == name)
            self._arrays.opened[0, number // 8] |= 1 << number % 8
            self._arrays.place[0] = PageKind.ITEM, self.page_number, number, self._length
        elif self.page != PageKind.ITEM:
            self._arrays.place[0, 0] = PageKind.ITEM
        elif name == PREVIOUS.lower():
            self._list(self.page_number)
        elif can_click(name):
            option, place = self.product.choices[name]
            self._arrays.picks[0, option] = place + 1
        else:
            self._arrays.place[0, 0] = _TABS_BY_CLICK.get(name, PageKind.RECEIPT)

    def _list(self, page_number: int) -> None:
        self._arrays.place[0] = PageKind.RESULTS, page_number, 0, self._length
        self._arrays.picks.fill(0)
