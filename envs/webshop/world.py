"""Puts WebShop's parts together as a `World`."""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence

from ...core.data import packaged_text
from ...core.jit import Array
from ..assessment import Assessment
from ..world import Target, World
from .assessment import assess, needed_sights
from .html import markup
from .problem import goal_problem
from .rules import PageKind, ShopArrays, ShopState, first_state
from .scenario import ShopScenario
from .text import TextView


class WebShop(World[ShopScenario, ShopArrays]):
    """The WebShop benchmark. Its rules are plain Python, since it has only the text view."""

    scenario_type = ShopScenario
    domain = packaged_text(__package__, "domain.pddl")
    views = ("text",)  # A search is free text, which no other view can express.
    state = ShopArrays._fields

    def pack(self, scenario: ShopScenario, status: Array) -> ShopArrays:
        return first_state(scenario.shop)

    def text(self, scenario: ShopScenario) -> TextView:
        return TextView(scenario)

    def assess(self, scenario: ShopScenario, arrays: ShopArrays, message: str) -> Assessment:
        return assess(scenario, arrays)

    def needed_sights(self, scenario: ShopScenario) -> Mapping[str, Collection[Hashable]]:
        return needed_sights(scenario)

    def problem(self, scenario: ShopScenario) -> str:
        return goal_problem(scenario)

    def draw(self, scenario: ShopScenario, arrays: ShopArrays, command: str, reply: str) -> Array:
        from .draw import draw_episode  # Imported here, so that pygame loads only when it is needed.

        return draw_episode(scenario, arrays, command)  # `reply` is only the page again, so it is not drawn.

    def targets(self, scenario: ShopScenario, arrays: ShopArrays) -> Sequence[Target]:
        from .draw import targets

        return targets(scenario, arrays)

    def markup(self, scenario: ShopScenario, arrays: ShopArrays, command: str) -> str:
        return markup(scenario, ShopState(scenario.shop, arrays), command)

    def sights(self, scenario: ShopScenario, arrays: ShopArrays, reply: str) -> Iterable[Hashable]:
        """The products in a page of results, or else the page itself."""
        state = ShopState(scenario.shop, arrays)
        if state.page == PageKind.RESULTS:
            return state.shown
        return [(state.page, state.product_number)]

    def situation(self, arrays: ShopArrays) -> bytes:
        """The state without the record of which products were opened."""
        return super().situation(arrays._replace(opened=arrays.opened[:0]))


WEBSHOP = WebShop()
