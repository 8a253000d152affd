"""WebShop's `SimServer` and `get_reward`: its goals, products and scores, as the dicts that its code uses."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from random import Random
from typing import Any, TypeVar

import numpy as np

from ..core.checks import whole_number
from ..core.errors import InputError
from ..envs.asset import Asset
from ..envs.webshop.catalogue import catalogue_of
from ..envs.webshop.matching import GoalOption
from ..envs.webshop.product import Product
from ..envs.webshop.scenario import ShopScenario
from ..envs.webshop.scoring import judge_purchase
from ..scenarios.webshop.goals import Goal, Goals
from ..scenarios.webshop.importer import Settings

GoalDict = dict[str, Any]
T = TypeVar("T")
_MAX_LISTED_GOALS = 100_000
"""With more goals than this in an index on disk, `goals` is not a real list."""


class SimServer:
    """WebShop's goals and products. A session's number is an index into `goals`. Environments can share one.

    Attributes:
        user_sessions: WebShop's record of each environment's present episode, by the session's name.
    """

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._folder = Path.cwd()
        self._price_seed = settings.price_seed
        self.user_sessions: dict[str, dict[str, Any]] = {}

    def __getstate__(self) -> dict[str, Any]:
        """Pickle without the catalogue, which a copy shares or, in another process, reads again."""
        return {name: value for name, value in vars(self).items() if name != "_source"}

    @cached_property
    def goals(self) -> Sequence[GoalDict]:
        """WebShop's dict for each goal. The dicts take megabytes, so they are made only when first asked for.

        Once this list has been read or set, scenarios are made from it, so a caller's changes take effect.
        The millions of goals of the full catalogue are a read-only sequence instead, which can be replaced.
        """
        goals = _EveryGoal(self)
        if self._source.is_on_disk and len(goals) > _MAX_LISTED_GOALS:
            return goals
        return list(goals)

    @property
    def product_item_dict(self) -> Mapping[str, "ProductDict"]:
        """WebShop's dict for each product, by its asin."""
        asset, shop = self._source.asset, self._source.shop
        return _ByAsin(shop.numbers, lambda number: ProductDict(shop.products[number], asset))

    @property
    def product_prices(self) -> Mapping[str, float]:
        """The price that is scored for each product, by its asin."""
        shop = self._source.shop
        return _ByAsin(shop.numbers, shop.draw_prices(self._price_seed).prices.item)

    def goal(self, number: int) -> GoalDict:
        """Return the goal with this index. Raises `InputError` if there is none."""
        goals = self.goals if self._has_own_goals else _EveryGoal(self)
        return goals[whole_number("session", number, -len(goals), len(goals) - 1)]

    def draw_goal(self, session: str) -> GoalDict:
        """Return a goal that is drawn by weight, with a session's name as the seed."""
        totals: Any = self._source.cumulative_weights
        if self._has_own_goals:
            totals = list(accumulate(goal["weight"] for goal in self.goals))
        if not len(totals):
            raise InputError("no goals are left to draw from")
        (number,) = Random(session).choices(range(len(totals)), cum_weights=totals)
        return self.goal(number)

    def scenario(self, goal: GoalDict, mode: str) -> ShopScenario:
        """Return a goal as a scenario, in an observation mode."""
        fields = Goal(
            goal["asin"],
            goal["instruction_text"],
            tuple(goal["attributes"]),
            _options_of(goal),
            goal["price_upper"],
        )
        return self._source.scenario_of(fields, price_seed=self._price_seed, mode=mode)

    def keep_matching(self, is_kept: Callable[[int, GoalDict], bool]) -> None:
        """Keep only the goals that a function of their index and dict accepts."""
        self.goals = [goal for index, goal in enumerate(self.goals) if is_kept(index, goal)]

    def keep_at_most(self, count: int) -> None:
        """Keep only `count` goals, drawn by weight."""
        if count >= len(self.goals):
            return
        count = whole_number("limit_goals", count, 1, len(self.goals))
        if self._has_own_goals:
            weights = np.array([goal["weight"] for goal in self.goals])
        else:
            weights = np.diff(self._source.cumulative_weights, prepend=0)
        rng = np.random.default_rng(self._price_seed)
        kept = rng.choice(len(self.goals), count, replace=False, p=weights / weights.sum())
        self.goals = [self.goals[index] for index in kept]

    @cached_property
    def _source(self) -> Goals:
        return self._settings.goals(self._folder)

    @property
    def _has_own_goals(self) -> bool:
        """Whether a caller may have changed `goals`. `cached_property` keeps it in the instance's dict."""
        return "goals" in vars(self) and not isinstance(self.goals, _EveryGoal)


class _EveryGoal(Sequence[GoalDict]):
    """The dicts of all the goals in a server's files, each made when it is asked for."""

    def __init__(self, server: SimServer) -> None:
        self._server = server

    def __len__(self) -> int:
        return len(self._server._source)

    def __getitem__(self, index: Any) -> Any:
        numbers = range(len(self))[index]
        if isinstance(numbers, range):
            return [self._describe(number) for number in numbers]
        return self._describe(numbers)

    def _describe(self, number: int) -> GoalDict:
        source = self._server._source
        goal = source.goal(number, self._server._price_seed)
        product = source.shop.products[source.shop.numbers[goal.asin]]
        # Options that each have a name and a value are a dict in WebShop, and bare values are a list.
        pairs = [option for option in goal.options if isinstance(option, tuple)]
        return {
            "asin": goal.asin,
            "category": product.category,
            "query": product.query,
            "name": product.title,
            "product_category": product.shelves,
            "instruction_text": goal.instruction,
            "attributes": list(goal.attributes),
            "price_upper": goal.price_limit,
            "goal_options": dict(pairs) if len(pairs) == len(goal.options) else list(goal.options),
            "weight": source.weight(number),
        }


class _ByAsin(Mapping[str, T]):
    """A value for each product, which is made from its number when it is asked for."""

    def __init__(self, numbers: Mapping[str, int], value_of: Callable[[int], T]) -> None:
        self._numbers = numbers
        self._value_of = value_of

    def __len__(self) -> int:
        return len(self._numbers)

    def __iter__(self) -> Iterator[str]:
        return iter(self._numbers)

    def __getitem__(self, asin: str) -> T:
        if not isinstance(asin, str):
            raise KeyError(asin)
        return self._value_of(self._numbers[asin])


class ProductDict(dict[str, Any]):
    """A product under WebShop's keys. It knows its `catalogue`, where `get_reward` finds a goal's product."""

    def __init__(self, product: Product, catalogue: Asset) -> None:
        self.catalogue = catalogue
        listed_options = {}
        for name, values in product.options.items():
            listed_options[name] = [{"value": value} for value in values]
        super().__init__(
            asin=product.asin,
            name=product.title,
            Title=product.title,
            Description=product.description,
            BulletPoints=list(product.bullets),
            pricing=list(product.prices),
            Price=product.price_tag,
            Rating="N.A.",
            Reviews=[],
            options={name: list(values) for name, values in product.options.items()},
            customization_options=listed_options,
            Attributes=list(product.attributes),
            category=product.category,
            query=product.query,
            product_category=product.shelves,
        )


def get_reward(
    purchased_product: ProductDict,
    goal: GoalDict,
    price: float,
    options: Mapping[str, str],
    verbose: bool = False,
) -> float | tuple[float, dict[str, float]]:
    """Score a purchase, as the function of this name in WebShop does.

    Args:
        purchased_product: A value of a server's `product_item_dict`.
        goal: One of that server's `goals`.
        price: What the product costs.
        options: The value of each option that is chosen.
        verbose: Whether to return the parts of the score too.

    Returns:
        The score or, if `verbose`, the score and a dict. That has `r_type`, and the share that is met (`r_`)
        and the weight (`w_`) of `att`, `price` and, if the goal has any options, `option`.

    Raises:
        InputError: If the product is not from a server.
    """
    if not isinstance(purchased_product, ProductDict):
        raise InputError("get_reward needs a product from server.product_item_dict")
    shop = catalogue_of(purchased_product.catalogue)
    attributes, goal_options = goal["attributes"], _options_of(goal)
    verdict = judge_purchase(
        shop.products[shop.numbers[purchased_product["asin"]]],
        options.values(),
        target=shop.products[shop.numbers[goal["asin"]]],
        attributes=attributes,
        options=goal_options,
        is_affordable=price <= goal["price_upper"],
    )
    if not verbose:
        return verdict.score
    parts = {"r_type": verdict.kind, "r_price": verdict.is_affordable, "w_price": 1 / verdict.asked}
    if attributes:
        parts["r_att"] = verdict.attributes_met / len(attributes)
        parts["w_att"] = len(attributes) / verdict.asked
    if goal_options:
        parts["r_option"] = verdict.options_met / len(goal_options)
        parts["w_option"] = len(goal_options) / verdict.asked
    return verdict.score, parts


def _options_of(goal: GoalDict) -> tuple[GoalOption, ...]:
    options = goal["goal_options"]
    return tuple(options.items() if isinstance(options, dict) else options)
