"""WebShop's addresses. Each says all that is on its page, since WebShop's server remembers only the goal."""

import json
from ast import literal_eval
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import quote

from ...core.errors import InputError, input_errors
from ...core.models import checked_as
from ...envs.webshop.rules import TABS, PageKind, ShopState

MAX_PART_LENGTH = 8192
TAB_NAMES = {page: name for name, page in TABS.items()}
_BASE_URL = "http://127.0.0.1:3000"
"""The address that WebShop's text environment pretends to have. Nothing is sent there."""


@dataclass(frozen=True)
class Address:
    """A page of the shop. Fields that its kind of page does not need have their defaults."""

    page: PageKind
    query: str = ""
    page_number: int = 0
    asin: str = ""
    options: Mapping[str, str] = field(default_factory=dict)
    """The value of each option that is chosen."""

    @classmethod
    def of(cls, state: ShopState) -> "Address":
        """The address of the page that is open."""
        page = PageKind(state.page)
        if page < PageKind.ITEM:
            return cls(page, state.query, state.page_number)
        return cls(page, state.query, state.page_number, state.product.asin, state.chosen)

    def link(self, session: str) -> str:
        """The path that the site's pages link to. Its keywords and options are Python literals."""
        literals = (repr(self.query.split(" ")), repr(dict(self.options)))
        # A server decodes a path before it splits it, so a slash must be escaped inside the literal.
        keywords, options = (literal.replace("/", r"\x2f") for literal in literals)
        return "/" + "/".join(quote(part, safe="") for part in self._parts(session, keywords, options))

    def simulated_url(self, session: str) -> str:
        """The URL as WebShop's text environment writes it."""
        options = json.dumps(self.options) if self.page == PageKind.ITEM else repr(self.options)
        return "/".join([_BASE_URL, *self._parts(session, self.query.replace(" ", "+"), options)])

    def _parts(self, session: str, keywords: str, options: str) -> list[str]:
        page_number = str(self.page_number)
        if self.page == PageKind.SEARCH:
            return [session]
        if self.page == PageKind.RESULTS:
            return ["search_results", session, keywords, page_number]
        if self.page == PageKind.ITEM:
            return ["item_page", session, self.asin, keywords, page_number, options]
        if self.page == PageKind.RECEIPT:
            return ["done", session, self.asin, options]
        return ["item_sub_page", session, self.asin, keywords, page_number, TAB_NAMES[self.page], options]


def read_query(keywords: str) -> str:
    """The query in an address: a Python list of words, as in the site's links, or else plain text."""
    try:
        words = checked_as(list[str], _read_literal(keywords))
    except ValueError:
        words = [keywords]
    # A command cannot hold these characters. They are part of no search term, so the results are the same.
    return " ".join(words).lower().translate(str.maketrans("[]\n", "   "))


def read_options(options: str) -> dict[str, str]:
    """The options in an address, which are a Python dict. Raises `InputError` if they are not."""
    with input_errors("options"):
        return checked_as(dict[str, str], _read_literal(options))


def _read_literal(text: str) -> object:
    if len(text) > MAX_PART_LENGTH:
        raise InputError(f"they are longer than the limit of {MAX_PART_LENGTH:,} characters")
    if not text.startswith(("[", "{")):
        raise InputError("expected a dict such as {'size': 'small'}")
    try:
        return literal_eval(text)
    except (SyntaxError, ValueError, TypeError, MemoryError, RecursionError):
        raise InputError("expected a dict such as {'size': 'small'}") from None
