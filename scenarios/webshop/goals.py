"""Makes WebShop's goals from its products, in its order and with its random draws."""

import itertools
from collections import Counter
from functools import cached_property, lru_cache
from math import prod
from random import Random
from typing import Any, NamedTuple

from ...core.errors import InputError
from ...envs.webshop.catalogue import asset_of, catalogue_of
from ...envs.webshop.matching import GoalOption, meets_option
from ...envs.webshop.product import Product
from ...envs.webshop.rules import can_click
from ...envs.webshop.scenario import Mode, ShopScenario
from ...envs.webshop.solutions import fewest_clicks, suitable_products
from .data_files import DataFiles, GoalTemplate, read_data_files

TEST_GOALS = 500
"""How many goals, from the start of the shuffled list, are the test split."""
MAX_GOALS = 2_000_000
_SHUFFLE_SEED = 233
"""The seed that WebShop shuffles its goals with."""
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
    """All the goals of the first `product_count` products in some files, or of all their products.

    A goal is a template with a value for each option. The goals' order is the same for every price seed.

    Attributes:
        asset: The products, as scenarios hold them.
        shop: The products, as a `Catalogue`.
    """

    def __init__(self, files: DataFiles, product_count: int | None) -> None:
        products, self._templates = read_data_files(files, product_count)
        self.asset = asset_of(products)
        self.shop = catalogue_of(self.asset)

        alternatives = [_alternatives(template, products[template.product]) for template in self._templates]
        goal_count = sum(prod(map(len, options)) for options in alternatives)
        if goal_count > MAX_GOALS:
            raise InputError(f"{files.products}: its options make more than the limit of {MAX_GOALS:,} goals")
        self._goals: list[tuple[int, tuple[GoalOption, ...]]] = []
        """Each goal's template number and options."""
        for template_number, options in enumerate(alternatives):
            self._goals += [(template_number, chosen) for chosen in itertools.product(*options)]
        Random(_SHUFFLE_SEED).shuffle(self._goals)

        # Each instance has its own caches, so that they are freed with the instance.
        self._price_limits = lru_cache(maxsize=256)(self._draw_price_limits)
        self._is_suitable = lru_cache(maxsize=None)(self._check_suitable)
        self._suitable_rivals = lru_cache(maxsize=None)(self._find_suitable_rivals)

    def __len__(self) -> int:
        return len(self._goals)

    @cached_property
    def weights(self) -> list[float]:
        """How often WebShop draws each goal when it is given no number.

        A synthetic goal weighs more, the rarer its attributes are. Those that people wrote all weigh 1.
        """
        templates = [self._templates[template_number] for template_number, _ in self._goals]
        counts = Counter(attribute for template in templates for attribute in template.attributes)
        weights: list[float] = []
        for template in templates:
            if template.written_options is None:
                rarities = [1 / counts[attribute] for attribute in template.attributes]
                weights.append(sum(rarities) / len(rarities))
            else:
                weights.append(1)
        return weights

    def goal(self, number: int, price_seed: int) -> Goal:
        """The goal with this number, and with the price limit that the seed draws for it."""
        template_number, options = self._goals[number]
        template = self._templates[template_number]
        price_limit = self._price_limits(price_seed)[template_number]
        instruction = template.instruction
        if template.written_options is not None:
            instruction = instruction.strip(".")
        elif options:
            instruction += " with " + ", and ".join(map(": ".join, options))
        if price_limit != _NO_PRICE_LIMIT:
            instruction += f", and price lower than {price_limit:.2f} dollars"
        asin = self.shop.products[template.product].asin
        return Goal(asin, instruction, template.attributes, options, price_limit)

    def scenario(self, number: int, price_seed: int, mode: Mode) -> ShopScenario:
        """The goal with this number as a scenario, with its tags."""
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
            "winnable": "yes" if self._is_winnable(goal, price_seed) else "no",
        }
        return self.scenario_of(goal, price_seed=price_seed, mode=mode, tags=tags)

    def scenario_of(self, goal: Goal, **fields: Any) -> ShopScenario:
        """Any goal in this shop as a scenario, with these other fields."""
        return ShopScenario(catalogue=self.asset, **goal._asdict(), **fields)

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

    def _draw_price_limits(self, price_seed: int) -> list[float]:
        """Draw each template's price limit as WebShop does.

        Two of the next four multiples of $10 above the product's price are drawn, and the higher is the
        limit. A product that costs $980 or more gets no limit.
        """
        prices, rng_state = self.shop.draw_prices(price_seed)
        rng = Random()
        rng.setstate(rng_state)
        limits = []
        for template in self._templates:
            price = prices.item(template.product)
            next_four = [limit for limit in _PRICE_LIMITS if limit > price][:4]
            if len(next_four) >= 2:
                limits.append(max(rng.sample(next_four, 2)))
            else:
                limits.append(_NO_PRICE_LIMIT)
        return limits


def _alternatives(template: GoalTemplate, product: Product) -> list[list[GoalOption]]:
    """For each option that a template's goals ask for, the values that a goal can ask for."""
    if template.written_options is not None:
        return [[value] for value in template.written_options]
    alternatives: list[list[GoalOption]] = []
    for name, values in sorted(product.options.items()):
        alternatives.append([(name, value) for value in values])
    return alternatives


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
