"""One of WebShop's goals in its catalogue, as a scenario."""

from collections.abc import Collection, Iterator
from functools import cached_property
from typing import Annotated, Literal, Self

from pydantic import Field, FiniteFloat, model_validator

from ..asset import Asset
from ..scenario import ANY_CASE, Scenario, StepLimit
from .catalogue import MAX_OPTIONS, Catalogue, catalogue_of
from .scoring import GoalOption, can_click, grants, has, kind_score, suitable

Mode = Annotated[Literal["text", "text_rich"], ANY_CASE]
PriceSeed = Annotated[int, Field(ge=0, le=2**64)]


class ShopScenario(Scenario, frozen=True):
    world: Literal["webshop"] = "webshop"
    max_steps: StepLimit = 100
    catalogue: Asset
    asin: str
    """Of the product that the instruction was written for. Others can score as well."""
    attributes: tuple[str, ...]
    options: Annotated[tuple[GoalOption, ...], Field(max_length=MAX_OPTIONS)] = ()
    price_limit: FiniteFloat
    price_seed: PriceSeed = 0
    """Of the prices that are drawn from a range."""
    mode: Mode = "text"

    @model_validator(mode="after")
    def _is_on_sale(self) -> Self:
        if self.asin not in catalogue_of(self.catalogue).numbers:
            raise ValueError(f"the catalogue has no product {self.asin!r:.60}")
        return self

    @cached_property
    def shop(self) -> Catalogue:
        return catalogue_of(self.catalogue)

    @property
    def layout_id(self) -> str:
        return self.catalogue.hash

    def affords(self, number: int) -> bool:
        return bool(self.shop.draw(self.price_seed).prices[number] <= self.price_limit)

    def score(self, number: int, values: Collection[str]) -> float:
        """For buying that product with those values chosen."""
        product, target = self.shop.products[number], self.shop.products[self.shop.numbers[self.asin]]
        met = (
            sum(has(product, attribute) for attribute in self.attributes)
            + sum(any(grants(value, wish) for value in values) for wish in self.options)
            + self.affords(number)
        )
        return met / (len(self.attributes) + len(self.options) + 1) * kind_score(product, target)

    def candidates(self) -> Iterator[int]:
        """The products that score 1 if their options can be set as wished."""
        target = self.shop.numbers[self.asin]
        return filter(self.affords, suitable(self.shop, target, self.attributes, self.shop.rivals(target)))

    def shown_refusal(self, reason: str) -> str:
        """WebShop only shows the same page again."""
        return ""

    def to_pddl(self) -> str:
        """Only the candidates are in it, and only their values that grant a wish."""
        objects, facts = [f"wish-{place} - wish" for place in range(len(self.options))], ["(shopping)"]
        for product in map(self.shop.products.__getitem__, self.candidates()):
            name = f"product-{product.asin.lower()}"
            objects += [f"{name} - product"]
            objects += [f"{name}-{option} - option" for option in range(len(product.options))]
            for value, (option, place) in product.choices.items():
                granted = [at for at, wish in enumerate(self.options) if grants(value, wish)]
                if granted and can_click(value):
                    objects += [f"{name}-{option}-{place} - value"]
                    facts += [f"(offers {name} {name}-{option} {name}-{option}-{place})"]
                    facts += [f"(grants {name}-{option}-{place} wish-{at})" for at in granted]
        return (
            f"(define (problem goal-{self.id}) (:domain webshop)\n"
            f"  (:objects {' '.join(objects)})\n  (:init {' '.join(facts)})\n  (:goal (bought)))\n"
        )
