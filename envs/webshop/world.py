"""Puts WebShop's parts together as a `World`."""

from importlib.resources import files

from ...core.jit import Array
from ..world import World
from .rules import Visits, first_visit
from .scenario import ShopScenario
from .text import Pages


class WebShop(World[ShopScenario, Visits]):
    scenario_type = ShopScenario
    domain = files(__package__).joinpath("domain.pddl").read_text()
    views = ("text",)  # A search is free text, which no other view can express.
    state = Visits._fields

    def pack(self, scenario: ShopScenario, status: Array) -> Visits:
        return first_visit(scenario.shop)

    def text(self, scenario: ShopScenario) -> Pages:
        return Pages(scenario)

    def draw(self, scenario: ShopScenario, arrays: Visits, command: str, reply: str) -> Array:
        from .draw import draw_episode  # pygame loads only for those who draw.

        return draw_episode(scenario, arrays, command)  # The reply is the page itself.


WEBSHOP = WebShop()
