"""Makes WebShop's goals from its products, in its order and with its random draws."""

from bisect import bisect_right
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache
from random import Random
from typing import Any, NamedTuple

import numpy as np

from ...core.jit import Array
from ...envs.webshop.catalogue import catalogue_of
from ...envs.webshop.disk_tables import map_array, save_array
from ...envs.webshop.matching import GoalOption, meets_option
from ...envs.webshop.product import Product
from ...envs.webshop.rules import can_click
from ...envs.webshop.scenario import Mode, ShopScenario
from ...envs.webshop.solutions import fewest_clicks, suitable_products
from .goal_list import options_of
from .shop_reading import Shop

TEST_GOALS = 500
"""How many goals, from the start of the shuffled list, are the test split."""
_PRICE_LIMITS = [10.0 * tens for tens in range(1, 100)]
_NO_PRICE_LIMIT = 1_000_000


class Goal(NamedTuple):
    """The fields that a `ShopScenario` gets from its goal."""

    asin: str
    instruction: str
    attributes: tuple[str, ...]
    options: tuple[GoalOption, ...]
    price_limit: float


class Goals:
    """All the goals of a shop.

    A goal is a template with a value for each option. The goals' order is the same for every price seed.

    Attributes:
        asset: The products, as scenarios hold them.
        shop: The products, as a `Catalogue`.
        is_on_disk: Whether the products and goals are mapped from an index on disk.
    """

    def __init__(self, shop: Shop) -> None:
        self.asset, self._templates, self._list, self._folder = shop
        self.shop = catalogue_of(self.asset)
        self.is_on_disk = self._folder is not None

        # Each instance has its own caches, so that they are freed with the instance.
        self._price_limits = lru_cache(maxsize=256)(self._find_price_limits)
        self._is_suitable = lru_cache(maxsize=None)(self._check_suitable)
        self._suitable_rivals = lru_cache(maxsize=None)(self._find_suitable_rivals)

    def __len__(self) -> int:
        return len(self._list.places)

    def weight(self, number: int) -> float:
        """How often WebShop draws the goal with this number, when it is not told which to take."""
        template_number, _ = self._list.locate(number)
        return float(self._list.weights[template_number])

    @property
    def cumulative_weights(self) -> Array:
        """float64 (goals): the sum of the weights of each goal and those before it."""
        return self._list.cumulative_weights

    def goal(self, number: int, price_seed: int) -> Goal:
        """The goal with this number, and with the price limit that the seed draws for it."""
        template_number, combination = self._list.locate(number)
        template = self._templates[template_number]
        product = self.shop.products[template.product]
        options = options_of(template, product, combination)
        price_limit = self._price_limits(price_seed).item(template_number)
        instruction = template.instruction
        if template.written_options is not None:
            instruction = instruction.strip(".")
        elif options:
            instruction += " with " + ", and ".join(map(": ".join, options))
        if price_limit != _NO_PRICE_LIMIT:
            instruction += f", and price lower than {price_limit:.2f} dollars"
        return Goal(product.asin, instruction, template.attributes, options, price_limit)

    def scenarios(self, numbers: range, price_seed: int, mode: Mode) -> tuple[ShopScenario, ...]:
        """The goals with these numbers as scenarios, with their tags."""

        def check_each() -> Iterable[bool]:
            return (self._is_winnable(self.goal(number, price_seed), price_seed) for number in numbers)

        winnable = self._kept(f"winnable-{price_seed}-{numbers.start}-{numbers.stop}", check_each, bool)
        return tuple(
            self._scenario(number, price_seed, mode, is_winnable)
            for number, is_winnable in zip(numbers, winnable, strict=True)
        )

    def scenario_of(self, goal: Goal, **fields: Any) -> ShopScenario:
        """Any goal in this shop as a scenario, with these other fields."""
        return ShopScenario(catalogue=self.asset, **goal._asdict(), **fields)

    def _scenario(self, number: int, price_seed: int, mode: Mode, is_winnable: bool) -> ShopScenario:
        goal = self.goal(number, price_seed)
        product = self.shop.products[self.shop.numbers[goal.asin]]
        noun = "option" if len(goal.options) == 1 else "options"
        tags = {
            "source": "webshop",
            "goal": str(number),
            "split": "test" if number < TEST_GOALS else "train",
            "domain": product.category,
            "task": f"buy_with_{len(goal.options)}_{noun}",
            "nouns": "words" if product.nouns is None else "table",
            "winnable": "yes" if is_winnable else "no",
        }
        return self.scenario_of(goal, price_seed=price_seed, mode=mode, tags=tags)

    def _kept(self, name: str, compute: Callable[[], Iterable[Any]], dtype: type) -> Array:
        """Return the values that a slow function gives. An index on disk keeps them under a name."""
        if self._folder is None:
            return np.fromiter(compute(), dtype)
        path = self._folder / f"{name}.npy"
        if path.exists():
            return map_array(path)
        values: Array = np.fromiter(compute(), dtype)
        with suppress(OSError):  # A cache that is shared between users may be read-only.
            save_array(path, values)
        return values

    def _is_winnable(self, goal: Goal, price_seed: int) -> bool:
        """Whether some purchase scores 1."""
        target = self.shop.numbers[goal.asin]
        prices = self.shop.draw_prices(price_seed).prices
        # Most goals are won by their own product with the values that they name, which is quick to check.
        if (
            self._is_suitable(target, goal.attributes)
            and prices[target] <= goal.price_limit
            and _named_values_win(self.shop.products[target], goal.options)
        ):
            return True

        numbers, offered_values = self._suitable_rivals(target, goal.attributes)
        for option in goal.options:
            if not any(meets_option(value, option) for value in offered_values):
                return False
        affordable = (self.shop.products[number] for number in numbers if prices[number] <= goal.price_limit)
        return any(fewest_clicks(product, goal.options) is not None for product in affordable)

    def _check_suitable(self, target: int, attributes: tuple[str, ...]) -> bool:
        """Whether a goal's own product has a `kind_score` of 1 and all of the goal's attributes."""
        return bool(suitable_products(self.shop, target, attributes, rivals=()))

    def _find_suitable_rivals(self, target: int, attributes: tuple[str, ...]) -> tuple[list[int], set[str]]:
        """The `suitable_products` among a product and its rivals, and the values of all their options."""
        numbers = suitable_products(self.shop, target, attributes, self.shop.rivals(target))
        offered_values: set[str] = set()
        for number in numbers:
            offered_values.update(self.shop.products[number].choices)
        return numbers, offered_values

    def _find_price_limits(self, price_seed: int) -> Array:
        """float32 (templates): the price limits that a seed gives."""
        return self._kept(f"limits-{price_seed}", lambda: self._draw_price_limits(price_seed), np.float32)

    def _draw_price_limits(self, price_seed: int) -> list[float]:
        """Draw each template's price limit as WebShop does.

        Two of the next four multiples of $10 above the product's price are drawn, and the higher is the
        limit. A product that costs $980 or more gets no limit.
        """
        prices, rng_state = self.shop.draw_prices(price_seed)
        rng = Random()
        rng.setstate(rng_state)
        limits = []
        for price in prices[self._list.products].tolist():
            first_above = bisect_right(_PRICE_LIMITS, price)
            next_four = _PRICE_LIMITS[first_above : first_above + 4]
            if len(next_four) >= 2:
                limits.append(max(rng.sample(next_four, 2)))
            else:
                limits.append(_NO_PRICE_LIMIT)
        return limits


def _named_values_win(product: Product, goal_options: tuple[GoalOption, ...]) -> bool:
    """Whether clicking the very values that a goal names meets its options."""
    options_set = set()
    for goal_option in goal_options:
        if isinstance(goal_option, str):
            value = goal_option
        else:
            _, value = goal_option
        if value not in product.choices or not can_click(value) or not meets_option(value, goal_option):
            return False
        options_set.add(product.choices[value].option)
    return len(options_set) == len(goal_options)  # Two values of one option cannot both be chosen.
