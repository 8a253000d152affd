"""Where a shopper is, and where each search or click leads."""

from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache
from math import ceil
from typing import NamedTuple

import numpy as np

from ...core.jit import Array
from .catalogue import Catalogue
from .product import MAX_OPTIONS, Product
from .terms import terms

PAGE_SIZE = 10
MAX_QUERY_BYTES = 4096
_MAX_TERMS = 1024
_BITS_PER_BYTE = 8

# The buttons' labels. Commands name them in lower case.
SEARCH = "Search"
BACK = "Back to Search"
PREVIOUS = "< Prev"
NEXT = "Next >"
BUY = "Buy Now"


class PageKind(IntEnum):
    """The kinds of page. `ITEM` and the kinds after it are about one product."""

    SEARCH = 0
    RESULTS = 1
    ITEM = 2
    DESCRIPTION = 3
    FEATURES = 4
    REVIEWS = 5
    RECEIPT = 6


TABS = {"Description": PageKind.DESCRIPTION, "Features": PageKind.FEATURES, "Reviews": PageKind.REVIEWS}
"""The buttons on an item's page that open a page about it."""
_PAGES_BY_BUTTON = {name.lower(): page for name, page in TABS.items()} | {BUY.lower(): PageKind.RECEIPT}
_RESERVED_NAMES = frozenset(name.lower() for name in (SEARCH, BACK, PREVIOUS, *TABS, BUY))


class ShopArrays(NamedTuple):
    """The state of an episode. Every array has a first axis of length 1, which the shapes below leave out."""

    location: Array
    """int32 (4): the `PageKind`, the number of the page of results, the product, and the query's length."""
    query: Array
    """uint8 (MAX_QUERY_BYTES): the last search, in UTF-8. Its results follow from it, and are not stored."""
    picks: Array
    """int32 (MAX_OPTIONS): for each of the product's options, the chosen value counted from 1, or 0."""
    opened: Array
    """uint8 (products / 8): a bit for each product opened since the search page, which `text_rich` marks."""


def first_state(shop: Catalogue) -> ShopArrays:
    """The state on the search page, which is all zeros."""
    return ShopArrays(
        location=np.zeros((1, 4), np.int32),
        query=np.zeros((1, MAX_QUERY_BYTES), np.uint8),
        picks=np.zeros((1, MAX_OPTIONS), np.int32),
        opened=_none_opened(len(shop.products)),
    )


@lru_cache(maxsize=8)
def _none_opened(product_count: int) -> Array:
    """First states share this array, which is 150 kB in the full catalogue. Each episode copies it."""
    return np.zeros((1, ceil(product_count / _BITS_PER_BYTE)), np.uint8)


def read_command(command: str) -> tuple[str, str]:
    """A command's verb, and its argument in lower case, or two empty strings if it has none.

    As in WebShop, only the first line counts, it is split at its last brackets, and neither part is empty.
    """
    line, _, _ = command.partition("\n")
    closing = line.rfind("]")
    if closing < 1:
        return "", ""
    opening = line.rfind("[", 1, closing - 1)
    if opening < 0:
        return "", ""
    return line[:opening], line[opening + 1 : closing].lower()


def can_click(value: str) -> bool:
    """Whether a click can choose this value of an option.

    WebShop misreads a command whose value has a "[" or a newline, and takes a value such as "buy now" for its
    own button.
    """
    return bool(value) and "[" not in value[:-1] and "\n" not in value and value not in _RESERVED_NAMES


def search_refusal(query: str) -> str:
    """Why a query cannot be searched for, or "" if it can."""
    if len(query.encode(errors="surrogatepass")) > MAX_QUERY_BYTES:
        return f"A query is limited to {MAX_QUERY_BYTES:,} bytes."
    if len(query) > _MAX_TERMS and len(set(terms(query))) > _MAX_TERMS:
        return f"A query is limited to {_MAX_TERMS:,} different words."
    first_word, _, _ = query.partition(" ")
    if query == "<c>" or first_word == "<a>":  # These crash WebShop.
        return "WebShop cannot search for that."
    return ""


def listed_on(shop: Catalogue, query: str, page_number: int) -> Sequence[int]:
    """The numbers of the products on one page of a query's results."""
    end = page_number * PAGE_SIZE
    return shop.search(query)[end - PAGE_SIZE : end]


class ShopState:
    """Reads and changes a `ShopArrays`. Its attributes are read once, so make a new one after a change.

    Attributes:
        page: The `PageKind` that is open.
        page_number: The page of results that is open, or that the product was opened from, counted from 1.
        product_number: The product that the page is about, or 0.
    """

    def __init__(self, shop: Catalogue, arrays: ShopArrays) -> None:
        self._shop = shop
        self._arrays = arrays
        location: list[int] = arrays.location.tolist()[0]
        self.page, self.page_number, self.product_number, self._query_length = location

    @property
    def query(self) -> str:
        """The last search."""
        return self._arrays.query[0, : self._query_length].tobytes().decode(errors="surrogatepass")

    @property
    def results(self) -> Sequence[int]:
        """The numbers of all the products that the last search found."""
        return self._shop.search(self.query)

    @property
    def shown(self) -> Sequence[int]:
        """The numbers of the products on the present page of results."""
        return listed_on(self._shop, self.query, self.page_number)

    @property
    def product(self) -> Product:
        """The product that the page is about."""
        return self._shop.products[self.product_number]

    @property
    def chosen(self) -> dict[str, str]:
        """The value of each of the product's options that has been chosen."""
        picks = zip(self.product.options.items(), self._arrays.picks.tolist()[0], strict=False)
        return {name: values[pick - 1] for (name, values), pick in picks if pick}

    def has_opened(self, number: int) -> bool:
        """Whether a product has been opened since the search page."""
        byte, bit = divmod(number, _BITS_PER_BYTE)
        return bool(self._arrays.opened.item(byte) & (1 << bit))

    def _mark_opened(self, number: int) -> None:
        byte, bit = divmod(number, _BITS_PER_BYTE)
        self._arrays.opened[0, byte] |= 1 << bit

    def navigation(self) -> list[str]:
        """The labels of the buttons at the top of the page. `NEXT` is there even after the last result."""
        page = self.page
        if page == PageKind.RESULTS:
            return [BACK, PREVIOUS, NEXT] if self.page_number > 1 else [BACK, NEXT]
        if page in (PageKind.SEARCH, PageKind.RECEIPT):
            return []
        return [BACK, PREVIOUS]

    def clickables(self) -> list[str]:
        """The names of what can be clicked, as WebShop lists them. Not all of them do anything."""
        names = list(map(str.lower, self.navigation()))
        if self.page == PageKind.RESULTS:
            return names + [self._shop.products[number].asin.lower() for number in self.shown]
        if self.page == PageKind.ITEM:
            return list(dict.fromkeys([*names, *_PAGES_BY_BUTTON, *self.product.choices]))
        if self.page == PageKind.SEARCH:
            return [SEARCH.lower()]
        return names

    def search(self, query: str) -> str:
        """Search, from any page. Returns why it did nothing, or ""."""
        refusal = search_refusal(query)
        if refusal:
            return refusal
        encoded = query.encode(errors="surrogatepass")
        self._arrays.query[0, : self._query_length] = 0
        self._arrays.query[0, : len(encoded)] = np.frombuffer(encoded, np.uint8)
        self._query_length = len(encoded)
        self._open_results(1)
        return ""

    def click(self, name: str) -> None:
        """Click one of the `clickables`, other than the search button."""
        if name == BACK.lower():
            for array in self._arrays:
                array.fill(0)
        elif self.page == PageKind.RESULTS:
            self._click_in_results(name)
        elif self.page != PageKind.ITEM:  # A tab's only other button leads back to the item.
            self._open_product(PageKind.ITEM, self.product_number)
        elif name == PREVIOUS.lower():
            self._open_results(self.page_number)
        elif name in _PAGES_BY_BUTTON:
            self._open_product(_PAGES_BY_BUTTON[name], self.product_number)
        else:
            choice = self.product.choices[name]
            self._arrays.picks[0, choice.option] = choice.value + 1

    def _click_in_results(self, name: str) -> None:
        if name == NEXT.lower():
            self._open_results(self.page_number + 1)
        elif name == PREVIOUS.lower():
            self._open_results(self.page_number - 1)
        else:
            products = self._shop.products
            number = next(number for number in self.shown if products[number].asin.lower() == name)
            self._mark_opened(number)
            self._open_product(PageKind.ITEM, number)

    def _open_results(self, page_number: int) -> None:
        """Show a page of results, and forget the product and its chosen options."""
        self._arrays.location[0] = PageKind.RESULTS, page_number, 0, self._query_length
        self._arrays.picks.fill(0)

    def _open_product(self, page: PageKind, product_number: int) -> None:
        self._arrays.location[0] = page, self.page_number, product_number, self._query_length
