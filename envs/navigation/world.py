"""Puts the navigation world's parts together as a `World`."""

from collections.abc import Sequence
from importlib.resources import files

from ...core.jit import Array
from ..world import World
from .packing import pack
from .rules import Grids
from .scenario import NavigationScenario
from .tensors import NavigationTensors
from .text import Logician, Narrator


class Navigation(World[NavigationScenario, Grids]):
    scenario_type = NavigationScenario
    domain: str = files(__package__).joinpath("domain.pddl").read_text()
    pixels = (288, 224)
    state = ("agent", "cells", "things", "trail")
    trail = ("trail",)

    def pack(self, scenario: NavigationScenario, status: Array) -> Grids:
        return pack(scenario)

    def text(self, scenario: NavigationScenario) -> Narrator:
        return Narrator(scenario)

    def facts(self, scenario: NavigationScenario) -> Logician:
        return Logician(scenario)

    def tensors(self, packed: Sequence[Grids]) -> NavigationTensors:
        return NavigationTensors()

    def look(self, scenario: NavigationScenario, arrays: Grids) -> Array:
        from .draw import draw_view  # pygame loads only for those who draw.

        return draw_view(scenario, arrays, self.pixels)

    def draw(self, scenario: NavigationScenario, arrays: Grids, command: str, reply: str) -> Array:
        from .draw import draw_grid

        return draw_grid(scenario, arrays, command, reply)


NAVIGATION = Navigation()
