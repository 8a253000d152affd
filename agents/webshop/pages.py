"""Parses WebShop's pages and instructions, in either of its text modes.

The instruction's patterns are those of WebShop's synthetic goals.
"""

import math
import re
from typing import NamedTuple

from ...envs.webshop.terms import terms

_MARKUP = re.compile(r"\[(?:clicked )?button_?\]")
_PRICE_LIMIT = re.compile(r"(?:, and)? price lower than (?P<dollars>\d+(?:\.\d+)?) dollars$")
_WITH_OPTIONS = re.compile(r"(?P<description>.*?) with (?P<options>(?:(?! with )[^:,])+: .*)")
_OPTION_BREAK = re.compile(r", and (?=[^:,]+: )")
_PHRASE_BREAK = re.compile(", | with | for ")
_PRICE = re.compile(r"\$(?P<lowest>[\d.]+)(?: to \$(?P<highest>[\d.]+))?")
_ASIN = re.compile(r"\w{1,10}")
_QUALITY_WORDS = 2
"""How many of a phrase's first words are taken as a quality that the product must have.

Nothing marks where the last quality ends and the kind of product begins, as in "warm socks". Few qualities
are longer than two words.
"""
_HEADER_TEXTS = 3
"""A product's pages begin with the instruction, "Back to Search" and "< Prev"."""
_TEXTS_AFTER_TITLE = 6
"""An item page ends with the price, the rating, three tabs and "Buy Now"."""


class Request(NamedTuple):
    """What an instruction asks for."""

    description: str
    qualities: list[frozenset[str]]
    """The search terms of each phrase that describes the product."""
    options: dict[str, str]
    max_price: float


class SearchResult(NamedTuple):
    """A product on a page of results. `asin` is the product's id, and its price may be a range."""

    asin: str
    lowest_price: float
    highest_price: float


class ItemPage(NamedTuple):
    """What a product's own page says."""

    option_texts: list[str]
    """The options' names and values, which the page does not tell apart."""
    title: str


def parse_request(page: str) -> Request:
    """Parse the instruction, as in "Find me soft socks with size: 9, and price lower than 20 dollars"."""
    text = _texts(page)[0].lower().removeprefix("find me ")
    limit = _PRICE_LIMIT.search(text)
    max_price = float(limit["dollars"]) if limit else math.inf
    description = _PRICE_LIMIT.sub("", text)

    options = {}
    with_options = _WITH_OPTIONS.fullmatch(description)
    if with_options:
        description = with_options["description"]
        for option in _OPTION_BREAK.split(with_options["options"]):
            name, _, value = option.partition(": ")
            options[name] = value

    qualities = []
    for phrase in _PHRASE_BREAK.split(description):
        first_words = " ".join(phrase.split()[:_QUALITY_WORDS])
        qualities.append(frozenset(terms(first_words)))
    return Request(description, qualities, options, max_price)


def parse_results(page: str) -> list[SearchResult]:
    """Return the products on a page of results. Each is shown as its asin, its title and its price."""
    results = []
    asin = ""
    for text in _texts(page)[1:]:
        price = _PRICE.fullmatch(text)
        if asin and price:
            highest = price["highest"] or price["lowest"]
            results.append(SearchResult(asin, float(price["lowest"]), float(highest)))
            asin = ""
        elif not asin and _ASIN.fullmatch(text):
            asin = text
    return results


def parse_item(page: str) -> ItemPage:
    """Parse a product's own page."""
    *option_texts, title = _texts(page)[_HEADER_TEXTS:-_TEXTS_AFTER_TITLE] or [""]
    return ItemPage(option_texts, title)


def parse_tab(page: str) -> str:
    """Return the text of a product's Features or Description."""
    return " ".join(_texts(page)[_HEADER_TEXTS:])


def click(name: str) -> str:
    """Return the command that clicks a button, a product or an option's value."""
    return f"click[{name.lower()}]"


def search(words: str) -> str:
    """Return the command that searches for some words. Brackets would end it, so they are dropped."""
    return f"search[{words.replace('[', ' ').replace(']', ' ')}]"


def _texts(page: str) -> list[str]:
    """The page's texts, from the instruction on."""
    separator = " [SEP] " if " [SEP] " in page else "\n"
    stripped = [_MARKUP.sub("", part).strip() for part in page.split(separator)]
    texts = [text for text in stripped if text]
    return texts[texts.index("Instruction:") + 1 :]
