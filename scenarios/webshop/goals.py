"""Makes WebShop's goals of its products, in its order and with its draws."""

import itertools
from collections import Counter
from functools import cached_property, lru_cache
from math import prod
from random import Random
from typing import Any, NamedTuple

from ...core.errors import InputError
from ...envs.webshop.catalogue import Product, asset_of, catalogue_of
from ...envs.webshop.scenario import Mode, ShopScenario
from ...envs.webshop.scoring import GoalOption, can_click, fewest_clicks, grants, suitable
from .products import Files, read_products

TEST_GOALS = 500
MAX_GOALS = 2_000_000
_ORDER_SEED = 233
_LIMITS = [10.0 * tens for tens in range(1, 100)]
_NO_LIMIT = 1_000_000


class Goal(NamedTuple):
    asin: str
    instruction: str
    attributes: tuple[str, ...]
    options: tuple[GoalOption, ...]
    price_limit: float


class Goals:
    """All of a shop's goals. Their order is the same for every seed, which draws only prices and limits."""

    def __init__(self, files: Files, count: int | None) -> None:
        products, self._requests = read_products(files, count)
        self.asset = asset_of(products)
        self.shop = catalogue_of(self.asset)
        choices: list[list[list[GoalOption]]] = [
            [[(name, value) for value in values] for name, values in sorted(products[number].options.items())]
            if request.instruction_options is None
            else [[value] for value in request.instruction_options]
            for number, request in self._requests
        ]
        if sum(prod(map(len, options)) for options in choices) > MAX_GOALS:
            raise InputError(f"{files.products}: its options make more than the limit of {MAX_GOALS:,} goals")
        self._order = [
            (place, wishes) for place, options in enumerate(choices) for wishes in itertools.product(*options)
        ]
        Random(_ORDER_SEED).shuffle(self._order)
        self._limits, self._suitable = lru_cache(256)(self._draw_limits), lru_cache(None)(self._find_suitable)

    def __len__(self) -> int:
        return len(self._order)

    @cached_property
    def weights(self) -> list[float]:
        """How often WebShop draws each when it is given no number: more often, the rarer its attributes."""
        requests = [self._requests[place][1] for place, _ in self._order]
        lists = [request.instruction_attributes or () for request in requests]
        counts = Counter(itertools.chain.from_iterable(lists))
        return [
            sum(1 / counts[one] for one in attributes) / len(attributes)
            if request.instruction_options is None
            else 1
            for request, attributes in zip(requests, lists, strict=True)
        ]

    def goal(self, number: int, seed: int) -> Goal:
        place, wishes = self._order[number]
        (product, request), limit = self._requests[place], self._limits(seed)[place]
        sentence = request.instruction or ""
        if request.instruction_options is not None:
            sentence = sentence.strip(".")
        elif wishes:
            sentence += " with " + ", and ".join(map(": ".join, wishes))
        if limit != _NO_LIMIT:
            sentence += f", and price lower than {limit:.2f} dollars"
        asin = self.shop.products[product].asin
        return Goal(asin, sentence, request.instruction_attributes or (), wishes, limit)

    def scenario(self, number: int, seed: int, mode: Mode) -> ShopScenario:
        goal = self.goal(number, seed)
        product = self.shop.products[self.shop.numbers[goal.asin]]
        tags = {
            "source": "webshop",
            "goal": str(number),
            "split": "test" if number < TEST_GOALS else "train",
            "domain": product.category,
            "task": f"buy_with_{len(goal.options)}_option{'s' * (len(goal.options) != 1)}",
            "nouns": "words" if product.nouns is None else "table",
            "winnable": "yes" if self._can_win(goal, seed) else "no",
        }
        return self.scenario_of(goal, price_seed=seed, mode=mode, tags=tags)

    def scenario_of(self, goal: Goal, **fields: Any) -> ShopScenario:
        return ShopScenario(catalogue=self.asset, **goal._asdict(), **fields)

    def _can_win(self, goal: Goal, seed: int) -> bool:
        target, prices = self.shop.numbers[goal.asin], self.shop.draw(seed).prices
        # Most are won as they were meant to be, which spares a look at other products and values.
        if (
            self._suitable(target, goal.attributes, True)[0]
            and prices[target] <= goal.price_limit
            and _grants_as_named(self.shop.products[target], goal.options)
        ):
            return True
        numbers, values = self._suitable(target, goal.attributes, False)
        return all(any(grants(value, wish) for value in values) for wish in goal.options) and any(
            fewest_clicks(self.shop.products[number], goal.options) is not None
            for number in numbers
            if prices[number] <= goal.price_limit
        )

    def _find_suitable(
        self, target: int, attributes: tuple[str, ...], alone: bool
    ) -> tuple[list[int], set[str]]:
        """The products, and all the values that they offer between them."""
        numbers = suitable(self.shop, target, attributes, () if alone else self.shop.rivals(target))
        return numbers, set().union(*(self.shop.products[number].choices for number in numbers))

    def _draw_limits(self, seed: int) -> list[float]:
        """For each request, the higher of two of the four round sums above its product's price."""
        prices, state = self.shop.draw(seed)
        random, limits = Random(), []
        random.setstate(state)
        for number, _ in self._requests:
            above = [limit for limit in _LIMITS if limit > prices.item(number)][:4]
            limits.append(max(random.sample(above, 2)) if len(above) >= 2 else _NO_LIMIT)
        return limits


def _grants_as_named(product: Product, wishes: tuple[GoalOption, ...]) -> bool:
    values = [wish if isinstance(wish, str) else wish[1] for wish in wishes]
    options = {product.choices[value][0] for value in values if value in product.choices and can_click(value)}
    return len(options) == len(values) and all(map(grants, values, wishes))
