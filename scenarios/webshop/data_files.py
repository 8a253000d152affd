"""Reads WebShop's data files: products, their attributes and instructions, and the nouns in their titles."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, NamedTuple, TypeVar

from pydantic import BaseModel, BeforeValidator, Field

from ...core.errors import InputError, input_errors, read_text
from ...core.json_files import parse_json
from ...core.json_stream import items_of
from ...core.models import FailsFast, checked_as
from ...envs.webshop.product import Product

MAX_BYTES = 512 << 20
"""The largest file that is read whole. Only the product file can be larger."""
_MAX_ASIN_LENGTH = 10
_DEFAULT_PRICE = 100.0
"""What WebShop charges for a product that has no price."""
_AMOUNT = re.compile(r"\d+\.?\d*|\.\d+")
T = TypeVar("T")


class DataFiles(NamedTuple):
    """The paths of one shop's files."""

    products: Path
    attributes: Path
    nouns: Path | None
    human_goals: Path | None


class GoalTemplate(NamedTuple):
    """An instruction for one product, which becomes a goal when a price limit and options are added."""

    product: int
    """The product's number in the catalogue."""
    instruction: str
    attributes: tuple[str, ...]
    written_options: tuple[str, ...] | None
    """The values that a human-written goal asks for. With None, each combination of values makes a goal."""


class _OptionValue(BaseModel):
    """One value of an option, in the product file."""

    value: str


class _ProductEntry(FailsFast, BaseModel):
    """A product in the product file, under WebShop's names."""

    asin: str
    name: str
    full_description: str
    small_description: list[str] | str
    pricing: str | None = None
    customization_options: Annotated[
        dict[str, list[_OptionValue] | None], BeforeValidator(lambda given: given or {})
    ]
    category: str
    query: str
    product_category: str


class _InstructionEntry(FailsFast, BaseModel):
    """An instruction for a product, in the file of human goals or the attribute file."""

    instruction: Annotated[str, Field(max_length=1000)] | None = None
    instruction_attributes: tuple[str, ...] | None = None
    instruction_options: tuple[str, ...] | None = None


class _AttributeEntry(_InstructionEntry):
    """A product in the attribute file: its attributes, and any synthetic instruction."""

    attributes: tuple[str, ...] = ("DUMMY_ATTR",)


def read_products(
    files: DataFiles, product_count: int | None
) -> Iterator[tuple[Product, list[GoalTemplate]]]:
    """Yield the first `product_count` products, less those that WebShop skips, with their goals' templates.

    Raises `InputError`, naming the file, if one is not as WebShop's are.
    """
    raw_products = islice(_raw_products(files.products), product_count)
    attribute_entries = _read_json(files.attributes, dict[str, _AttributeEntry])
    nouns = _read_json(files.nouns, dict[str, tuple[str, ...]]) if files.nouns else {}
    human_goals = (
        _read_json(files.human_goals, dict[str, list[_InstructionEntry]]) if files.human_goals else {}
    )

    asins: set[str] = set()
    has_goals = False
    for position, raw_product in enumerate(raw_products, 1):
        if not isinstance(raw_product, dict):
            raise InputError(f"{files.products}: product {position}: expected a JSON object")
        asin = str(raw_product.get("asin"))
        if asin == "nan" or len(asin) > _MAX_ASIN_LENGTH or asin in asins:
            continue
        if files.nouns and asin not in nouns:
            raise InputError(f"{files.nouns}: it has no nouns for product {asin}")
        attribute_entry = attribute_entries.get(asin) or _AttributeEntry()
        instructions = human_goals.get(asin, []) if files.human_goals else [attribute_entry]
        templates = _templates(len(asins), instructions)
        with input_errors(f"{files.products}: product {position}"):
            entry = _ProductEntry.model_validate(raw_product)
            product = _make_product(entry, attribute_entry.attributes, nouns.get(asin))
        asins.add(asin)
        has_goals = has_goals or bool(templates)
        yield product, templates
    if not has_goals:
        instruction_file = files.human_goals or files.attributes
        raise InputError(f"{instruction_file}: no instruction is for a product in {files.products}")


def is_large(products: Path) -> bool:
    """Whether a product file is too large to read whole."""
    with input_errors(products):
        return products.stat().st_size > MAX_BYTES


def _raw_products(path: Path) -> Iterable[Any]:
    return items_of(path) if is_large(path) else _read_json(path, list[Any])


def _read_json(path: Path, shape: type[T]) -> T:
    value = parse_json(read_text(path, MAX_BYTES), path)
    with input_errors(path):
        return checked_as(shape, value)


def _templates(product: int, entries: Sequence[_InstructionEntry]) -> list[GoalTemplate]:
    """A template for each of a product's entries that has an instruction and asks for an attribute."""
    templates = []
    for entry in entries:
        attributes = entry.instruction_attributes
        if entry.instruction is not None and attributes:
            templates.append(GoalTemplate(product, entry.instruction, attributes, entry.instruction_options))
    return templates


def _make_product(
    entry: _ProductEntry, attributes: tuple[str, ...], nouns: tuple[str, ...] | None
) -> Product:
    bullets = entry.small_description
    if isinstance(bullets, str):
        bullets = [bullets]
    options = {}
    for name, values in entry.customization_options.items():
        if values is not None:
            options[name.lower()] = tuple(_tidied(option.value) for option in values)
    if nouns is not None:
        nouns = tuple(map(str.lower, nouns))
    return Product(
        asin=entry.asin,
        title=entry.name,
        description=entry.full_description,
        bullets=tuple(bullets),
        prices=_read_prices(entry.pricing),
        options=options,
        attributes=attributes,
        category=entry.category,
        query=entry.query.lower().strip(),
        shelves=entry.product_category,
        nouns=nouns,
    )


def _tidied(value: str) -> str:
    """An option's value as WebShop shows it."""
    return value.strip().replace("/", " | ").lower()


def _read_prices(pricing: str | None) -> tuple[float, ...]:
    """The first one or two amounts in a text such as "$5.99 - $12.99"."""
    if not pricing:
        return (_DEFAULT_PRICE,)
    _, *after_dollar_signs = pricing.split("$")
    amounts = [re.sub(r"[^\d.]", "", part) for part in after_dollar_signs[:2]]
    if not amounts or not all(map(_AMOUNT.fullmatch, amounts)):
        raise InputError(f"pricing: expected a price such as $9.99, or two (got {pricing!r:.60})")
    return tuple(map(float, amounts))
