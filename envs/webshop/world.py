"""Puts WebShop's parts together as a `World`."""

from collections.abc import Hashable, Iterable, Sequence

from ...core.data import packaged_text
from ...core.jit import Array
from ..world import Target, World
from .html import markup
from .rules import PageKind, ShopArrays, ShopState, first_visit
from .scenario import ShopScenario
from .text import Pages


class WebShop(World[ShopScenario, ShopArrays]):
    scenario_type = ShopScenario
    domain = packaged_text(__package__, "domain.pddl")
    views = ("text",)  # A search is free text, which no other view can express.
    state = ShopArrays._fields

    def pack(self, scenario: ShopScenario, status: Array) -> ShopArrays:
        return first_visit(scenario.shop)

    def text(self, scenario: ShopScenario) -> Pages:
        return Pages(scenario)

    def draw(self, scenario: ShopScenario, arrays: ShopArrays, command: str, reply: str) -> Array:
        from .draw import draw_episode  # pygame loads only for those who draw.

        return draw_episode(scenario, arrays, command)  # The reply is the page itself.

    def targets(self, scenario: ShopScenario, arrays: ShopArrays) -> Sequence[Target]:
        from .draw import targets

        return targets(scenario, arrays)

    def markup(self, scenario: ShopScenario, arrays: ShopArrays, command: str) -> str:
        return markup(scenario, ShopState(scenario.shop, arrays), command)

    def sights(self, scenario: ShopScenario, arrays: ShopArrays, reply: str) -> Iterable[Hashable]:
        visit = ShopState(scenario.shop, arrays)
        return visit.shown if visit.page == PageKind.RESULTS else [(visit.page, visit.product_number)]

    def situation(self, arrays: ShopArrays) -> bytes:
        return super().situation(arrays._replace(opened=arrays.opened[:0]))


WEBSHOP = WebShop()
