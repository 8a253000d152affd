"""Puts the web world's parts together as a `World`."""

from collections.abc import Sequence
from importlib.resources import files

from ...core.jit import Array
from ..world import World
from .arrays import Sites
from .packing import pack
from .problem import STATE
from .scenario import WebScenario
from .symbols import Logician
from .tensors import WebTensors
from .text import Narrator


class Web(World[WebScenario, Sites]):
    scenario_type = WebScenario
    domain: str = files(__package__).joinpath("domain.pddl").read_text()
    pixels = (640, 800)
    state = STATE
    trail = ("shown", "seen", "found")  # They follow from the rest.

    def pack(self, scenario: WebScenario, status: Array) -> Sites:
        return pack(scenario, status)

    def text(self, scenario: WebScenario) -> Narrator:
        return Narrator(scenario)

    def facts(self, scenario: WebScenario) -> Logician:
        return Logician(scenario)

    def tensors(self, packed: Sequence[Sites]) -> WebTensors:
        return WebTensors()

    def look(self, scenario: WebScenario, arrays: Sites) -> Array:
        from .draw import draw_view  # pygame loads only for those who draw.

        return draw_view(scenario, arrays, self.pixels)

    def draw(self, scenario: WebScenario, arrays: Sites, command: str, reply: str) -> Array:
        from .draw import draw_episode

        return draw_episode(scenario, arrays, command, reply, self.pixels)


WEB = Web()
