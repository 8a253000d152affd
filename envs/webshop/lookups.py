"""What a catalogue must know of all its products at once, so that it need not read them all."""

from array import array
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...core.errors import InputError
from ...core.jit import Array
from .disk_tables import GroupTable, NameTable, map_array, save_array
from .product import Product


class Lookups(NamedTuple):
    """The products' numbers by asin, category and query, and their prices."""

    numbers: Mapping[str, int]
    by_category: Mapping[str, Sequence[int]]
    by_query: Mapping[str, Sequence[int]]
    price_ranges: Array
    """float64 (products, 2): the two ends of each product's range, or its one price and NaN."""

    def save(self, folder: Path) -> None:
        """Write the files that `mapped` opens."""
        NameTable.save(folder, "asins", self.numbers)
        GroupTable.save(folder, "categories", self.by_category)
        GroupTable.save(folder, "queries", self.by_query)
        save_array(folder / "price-ranges", self.price_ranges)

    @classmethod
    def mapped(cls, folder: Path) -> "Lookups":
        """Open the files that `save` wrote."""
        return cls(
            numbers=NameTable(folder, "asins"),
            by_category=GroupTable(folder, "categories"),
            by_query=GroupTable(folder, "queries"),
            price_ranges=map_array(folder / "price-ranges"),
        )


class LookupsBuilder:
    """Gathers `Lookups` from products that are given one at a time."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}
        self._by_category: dict[str, list[int]] = {}
        self._by_query: dict[str, list[int]] = {}
        self._price_ranges = array("d")

    def add(self, product: Product) -> None:
        """Give a product the next number. Raises `InputError` if its asin is taken."""
        if product.asin in self._numbers:
            raise InputError("two products have the same asin")
        number = len(self._numbers)
        self._numbers[product.asin] = number
        self._by_category.setdefault(product.category, []).append(number)
        self._by_query.setdefault(product.query, []).append(number)
        self._price_ranges.extend(product.prices)
        if len(product.prices) == 1:
            self._price_ranges.append(np.nan)

    def build(self) -> Lookups:
        """Return the lookups of the products so far."""
        price_ranges = np.array(self._price_ranges).reshape(-1, 2)
        return Lookups(self._numbers, self._by_category, self._by_query, price_ranges)
