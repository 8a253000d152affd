"""Reads WebShop's files: products, their attributes and instructions, and the nouns in their titles."""

import re
from pathlib import Path
from typing import Annotated, Any, NamedTuple, TypeVar

from pydantic import BaseModel, BeforeValidator, Field

from ...core.errors import InputError, input_errors, read_text
from ...core.json_files import parse_json
from ...core.models import FailsFast, checked_as
from ...envs.webshop.catalogue import Product

MAX_BYTES = 512 << 20
_NO_PRICE = 100.0
T = TypeVar("T")


class _Value(BaseModel):
    value: str


class _Listing(FailsFast, BaseModel):
    asin: str
    name: str
    full_description: str
    small_description: list[str] | str
    pricing: str | None = None
    customization_options: Annotated[
        dict[str, list[_Value] | None], BeforeValidator(lambda given: given or {})
    ]
    category: str
    query: str
    product_category: str


class Request(FailsFast, BaseModel):
    """What is asked for, of one product."""

    instruction: Annotated[str, Field(max_length=1000)] | None = None
    instruction_attributes: tuple[str, ...] | None = None
    instruction_options: tuple[str, ...] | None = None
    """Only where a person wrote it. Otherwise there is a goal for each choice of the product's options."""


class _Notes(Request):
    attributes: tuple[str, ...] = ("DUMMY_ATTR",)


class Files(NamedTuple):
    products: Path
    attributes: Path
    nouns: Path | None
    human_goals: Path | None


def read_products(files: Files, count: int | None) -> tuple[list[Product], list[tuple[int, Request]]]:
    """The first so many products less those that WebShop skips, and their requests by product number."""
    listings = _read(files.products, list[dict[str, Any]])[:count]
    notes = _read(files.attributes, dict[str, _Notes])
    nouns = _read(files.nouns, dict[str, tuple[str, ...]]) if files.nouns else {}
    written = _read(files.human_goals, dict[str, list[Request]]) if files.human_goals else None
    products: dict[str, Product] = {}
    requests = []
    for number, given in enumerate(listings, 1):
        if (asin := str(given.get("asin"))) == "nan" or len(asin) > 10 or asin in products:
            continue
        if files.nouns and asin not in nouns:
            raise InputError(f"{files.nouns}: it has no nouns for product {asin}")
        noted = notes.get(asin) or _Notes()
        for request in [noted] if written is None else written.get(asin, []):
            if request.instruction is not None and request.instruction_attributes:
                requests.append((len(products), request))
        with input_errors(f"{files.products}: product {number}"):
            products[asin] = _product(_Listing.model_validate(given), noted.attributes, nouns.get(asin))
    if not requests:
        raise InputError(
            f"{files.human_goals or files.attributes}: no instruction is for a product in {files.products}"
        )
    return list(products.values()), requests


def _read(path: Path, shape: type[T]) -> T:
    value = parse_json(read_text(path, MAX_BYTES), path)
    with input_errors(path):
        return checked_as(shape, value)


def _product(listing: _Listing, attributes: tuple[str, ...], nouns: tuple[str, ...] | None) -> Product:
    amounts = [re.sub(r"[^\d.]", "", amount) for amount in (listing.pricing or "").split("$")[1:3]]
    if listing.pricing and not (amounts and all(re.fullmatch(r"\d+\.?\d*|\.\d+", one) for one in amounts)):
        raise InputError(f"pricing: expected a price such as $9.99, or two (got {listing.pricing!r:.60})")
    bullets = listing.small_description
    return Product(
        asin=listing.asin,
        title=listing.name,
        description=listing.full_description,
        bullets=(bullets,) if isinstance(bullets, str) else tuple(bullets),
        prices=tuple(map(float, amounts)) or (_NO_PRICE,),
        options={
            name.lower(): tuple(one.value.strip().replace("/", " | ").lower() for one in values)
            for name, values in listing.customization_options.items()
            if values is not None
        },
        attributes=attributes,
        category=listing.category,
        query=listing.query.lower().strip(),
        shelves=listing.product_category,
        nouns=nouns and tuple(map(str.lower, nouns)),
    )
