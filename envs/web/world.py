"""Puts the web world's parts together as a `World`."""

from collections.abc import Hashable, Iterable, Sequence

from ...core.data import packaged_text
from ...core.jit import Array
from ..world import Target, World
from .arrays import STATE, Register, Sites
from .html import aim_of, alone, markup
from .packing import pack
from .page import accent_of
from .problem import true_problem
from .scenario import WebScenario
from .symbols import FactsView
from .tensors import WebTensors
from .text import TextView, narrator_of


class Web(World[WebScenario, Sites]):
    scenario_type = WebScenario
    domain: str = packaged_text(__package__, "domain.pddl")
    pixels = (640, 800)
    state = STATE
    trail = ("shown", "found")  # They follow from the rest.

    def pack(self, scenario: WebScenario, status: Array) -> Sites:
        return pack(scenario, status)

    def text(self, scenario: WebScenario) -> TextView:
        return TextView(scenario)

    def facts(self, scenario: WebScenario) -> FactsView:
        return FactsView(scenario)

    def problem(self, scenario: WebScenario) -> str:
        return true_problem(scenario)

    def tensors(self, packed: Sequence[Sites]) -> WebTensors:
        return WebTensors()

    def look(self, scenario: WebScenario, arrays: Sites) -> Array:
        from .draw import draw_view  # pygame loads only for those who draw.

        return draw_view(scenario, arrays, self.pixels)

    def draw(self, scenario: WebScenario, arrays: Sites, command: str, reply: str) -> Array:
        from .draw import draw_episode

        return draw_episode(scenario, arrays, command, reply, self.pixels)

    def targets(self, scenario: WebScenario, arrays: Sites) -> Sequence[Target]:
        from .draw import targets

        return targets(scenario, arrays, self.pixels)

    def markup(self, scenario: WebScenario, arrays: Sites, command: str) -> str:
        page = narrator_of(scenario).reader.page(arrays)
        return alone(markup(page, aim_of(page, command)), accent_of(scenario))

    def sights(self, scenario: WebScenario, arrays: Sites, reply: str) -> Iterable[Hashable]:
        """Not what is typed, ticked or chosen, which the agent knew."""
        page = narrator_of(scenario).reader.page(arrays)
        return ((page.title, element.name) for element in page.elements)

    def situation(self, arrays: Sites) -> bytes:
        memory = arrays.memory.copy()
        memory[0, [Register.VISITED, Register.ROW]] = 0
        return memory.tobytes()


WEB = Web()
