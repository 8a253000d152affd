"""One of WebShop's goals in its catalogue, as a scenario."""

from collections.abc import Collection, Iterator
from functools import cached_property
from typing import Annotated, Literal, Self

from pydantic import Field, FiniteFloat, model_validator

from ..asset import Asset
from ..scenario import ANY_CASE, Scenario, StepLimit
from .catalogue import Catalogue, catalogue_of
from .matching import GoalOption
from .product import MAX_OPTIONS
from .scoring import judge_purchase
from .solutions import suitable_products

Mode = Annotated[Literal["text", "text_rich"], ANY_CASE]
PriceSeed = Annotated[int, Field(ge=0, le=2**64)]


class ShopScenario(Scenario, frozen=True):
    """A goal: buy a product of some kind, with some attributes and options, within a price limit."""

    world: Literal["webshop"] = "webshop"
    max_steps: StepLimit = 100
    catalogue: Asset
    """The shop's products. `shop` has them parsed."""
    asin: str
    """The id of the product that the instruction was written for. Other products can score 1 too."""
    attributes: tuple[str, ...]
    options: Annotated[tuple[GoalOption, ...], Field(max_length=MAX_OPTIONS)] = ()
    price_limit: FiniteFloat
    price_seed: PriceSeed = 0
    """The seed that draws the prices that are ranges."""
    mode: Mode = "text"
    """Which of WebShop's observation modes the pages are written in."""

    @model_validator(mode="after")
    def _check_product_is_on_sale(self) -> Self:
        if self.asin not in catalogue_of(self.catalogue).numbers:
            raise ValueError(f"the catalogue has no product {self.asin!r:.60}")
        return self

    @cached_property
    def shop(self) -> Catalogue:
        """The catalogue, parsed."""
        return catalogue_of(self.catalogue)

    @property
    def layout_id(self) -> str:
        """All goals in one catalogue have the same layout."""
        return self.catalogue.hash

    def is_affordable(self, number: int) -> bool:
        """Whether the product with this number is within the price limit."""
        return bool(self.shop.draw_prices(self.price_seed).prices[number] <= self.price_limit)

    def score(self, number: int, values: Collection[str]) -> float:
        """The score for buying the product with this number, with these values of its options chosen."""
        verdict = judge_purchase(
            self.shop.products[number],
            values,
            target=self.shop.products[self.shop.numbers[self.asin]],
            attributes=self.attributes,
            options=self.options,
            is_affordable=self.is_affordable(number),
        )
        return verdict.score

    def candidates(self) -> Iterator[int]:
        """The numbers of the products that score 1 if their options can be set as the goal asks."""
        target = self.shop.numbers[self.asin]
        suitable = suitable_products(self.shop, target, self.attributes, self.shop.rivals(target))
        return filter(self.is_affordable, suitable)

    def shown_refusal(self, reason: str) -> str:
        """WebShop gives no reason, and only shows the same page again."""
        return ""
