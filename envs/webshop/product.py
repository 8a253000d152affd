"""A product that a shop sells."""

import re
from functools import cached_property
from typing import Annotated, NamedTuple

from pydantic import BaseModel, Field, FiniteFloat

from ...core.models import FailsFast
from .terms import STOP_WORDS

MAX_OPTIONS = 12


class Choice(NamedTuple):
    """What a click on a value picks: the index of one of a product's options, and of the value in it."""

    option: int
    value: int


class Product(FailsFast, BaseModel, frozen=True, extra="forbid"):
    """A product as a catalogue stores it. No page shows `attributes` or the fields after it."""

    asin: Annotated[str, Field(pattern=r"^\w{1,10}$")]
    """Amazon's id for the product."""
    title: str
    description: str = ""
    bullets: tuple[str, ...] = ()
    """The points on its Features page."""
    prices: Annotated[tuple[FiniteFloat, ...], Field(min_length=1, max_length=2)]
    """The price, or the two ends of the range that the price is drawn from."""
    options: Annotated[dict[str, tuple[str, ...]], Field(max_length=MAX_OPTIONS)] = {}
    """The values that each option, such as "size", can have."""
    attributes: tuple[str, ...] = ()
    """Qualities that a goal can ask for, such as "machine washable"."""
    category: str = ""
    query: str = ""
    """The search with which WebShop's authors found the product on Amazon."""
    shelves: str = ""
    """WebShop's `product_category`: the path of ever narrower categories that leads to it."""
    nouns: tuple[str, ...] | None = None
    """The nouns in the title, or None if the products were imported without a file of nouns."""

    @cached_property
    def price_tag(self) -> str:
        """The price as pages show it, such as "$5.0 to $9.5"."""
        return " to ".join(f"${price}" for price in self.prices)

    @cached_property
    def choices(self) -> dict[str, Choice]:
        """What a click on each value picks. If two values have the same text, a click picks the later one."""
        choices = {}
        for option_number, values in enumerate(self.options.values()):
            for value_number, value in enumerate(values):
                choices[value] = Choice(option_number, value_number)
        return choices

    @cached_property
    def title_words(self) -> tuple[str, ...]:
        """The words that `kind_score` compares: `nouns` if they are known, or else the title's words.

        Stop words, numbers and single letters are left out of the title's words.
        """
        if self.nouns is not None:
            return self.nouns
        return tuple(word for word in re.findall("[a-z]{2,}", self.title.lower()) if word not in STOP_WORDS)

    @property
    def document(self) -> str:
        """The text that a search looks in."""
        options = ", and ".join(f"{name}: {', '.join(values)}" for name, values in self.options.items())
        return " ".join([self.title, self.description, *self.bullets[:1], options]).lower()
