"""The list of a shop's goals in WebShop's order, as a few arrays, which can be in memory or on disk."""

from array import array
from collections import Counter
from collections.abc import Sequence
from math import prod
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from ...core.errors import InputError
from ...core.jit import Array
from ...envs.webshop.disk_tables import map_array, save_array
from ...envs.webshop.matching import GoalOption
from ...envs.webshop.product import Product
from .data_files import GoalTemplate

_SHUFFLE_SEED = 233
"""The seed that WebShop shuffles its goals with."""


class GoalList(NamedTuple):
    """Which template, and which combination of its options, each goal has.

    A goal's *place* is its index before WebShop's shuffle, when the goals are in their templates' order.
    """

    places: Array
    """int32 (goals)."""
    first_places: Array
    """int64 (templates): the place of each template's first goal."""
    products: Array
    """int32 (templates): the number of each template's product."""
    weights: Array
    """float64 (templates): how often WebShop draws each of a template's goals when it is given no number."""
    cumulative_weights: Array
    """float64 (goals): the sum of the weights of each goal and those before it."""

    def locate(self, number: int) -> tuple[int, int]:
        """The numbers of a goal's template, and of its combination of options among that template's."""
        place = self.places.item(number)
        template = int(self.first_places.searchsorted(place, side="right")) - 1
        return template, place - self.first_places.item(template)

    def save(self, folder: Path) -> None:
        """Write the files that `mapped` opens."""
        for name, values in self._asdict().items():
            save_array(folder / name, values)

    @classmethod
    def mapped(cls, folder: Path) -> "GoalList":
        """Open the files that `save` wrote."""
        return cls(*(map_array(folder / name) for name in cls._fields))


class GoalListBuilder:
    """Gathers a `GoalList` from templates that are given one at a time.

    Args:
        source: The product file, for messages.
        max_goals: How many goals there may be.
    """

    def __init__(self, source: Path, max_goals: int) -> None:
        self._source = source
        self._max_goals = max_goals
        self._goal_count = 0
        self._first_places = array("q")
        self._products = array("i")
        self._attribute_counts: Counter[str] = Counter()
        """How many goals ask for each attribute."""

    def add(self, template: GoalTemplate, product: Product) -> None:
        """Add a template's goals. Raises `InputError` if that makes too many."""
        count = prod(map(len, _alternatives(template, product)))
        self._first_places.append(self._goal_count)
        self._products.append(template.product)
        self._goal_count += count
        if self._goal_count > self._max_goals:
            raise InputError(
                f"{self._source}: its options make more than the limit of {self._max_goals:,} goals"
            )
        for attribute in template.attributes:
            self._attribute_counts[attribute] += count

    def build(self, templates: Sequence[GoalTemplate]) -> GoalList:
        """Return the list, given all the templates that were added."""
        shuffled = array("i", range(self._goal_count))
        Random(_SHUFFLE_SEED).shuffle(shuffled)
        places = np.asarray(shuffled)
        first_places = np.asarray(self._first_places)
        weights = np.fromiter(map(self._weight, templates), np.float64)
        weights_by_place = weights.repeat(np.diff(first_places, append=self._goal_count))
        cumulative_weights = weights_by_place[places].cumsum()
        return GoalList(places, first_places, np.asarray(self._products), weights, cumulative_weights)

    def _weight(self, template: GoalTemplate) -> float:
        """A synthetic goal weighs more, the rarer its attributes are. Those that people wrote all weigh 1."""
        if template.written_options is not None:
            return 1
        # A count is 0 only if the template has an option with no values, and so has no goal to weigh.
        rarities = [1 / max(self._attribute_counts[attribute], 1) for attribute in template.attributes]
        return sum(rarities) / len(rarities)


def options_of(template: GoalTemplate, product: Product, combination: int) -> tuple[GoalOption, ...]:
    """One of a template's combinations of options, numbered in the order of `itertools.product`."""
    last_first = []
    for values in reversed(_alternatives(template, product)):
        combination, index = divmod(combination, len(values))
        last_first.append(values[index])
    return tuple(reversed(last_first))


def _alternatives(template: GoalTemplate, product: Product) -> list[list[GoalOption]]:
    """For each option that a template's goals ask for, the values that a goal can ask for."""
    if template.written_options is not None:
        return [[value] for value in template.written_options]
    alternatives: list[list[GoalOption]] = []
    for name, values in sorted(product.options.items()):
        alternatives.append([(name, value) for value in values])
    return alternatives
