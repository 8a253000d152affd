"""Puts the web world's parts together as a `World`."""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence

from ...core.data import packaged_text
from ...core.jit import Array
from ..assessment import Assessment
from ..view_names import ALL_VIEWS
from ..world import Target, World
from .action_names import action_name
from .arrays import STATE, Register, SiteArrays
from .assessment import assess, harm_done, needed_sights, sights_on
from .browser.browser import WebBrowser
from .browser.window import SCREEN_HEIGHT, SCREEN_WIDTH
from .facts import FactsView
from .html import accent_of, aimed_element_id, markup, with_style
from .packing import pack
from .problem import witness_problem
from .scenario import WebScenario
from .tensors import WebTensors
from .text import TextView, text_view_of


class Web(World[WebScenario, SiteArrays]):
    """The world of sites that are written in the language of language.py."""

    scenario_type = WebScenario
    domain: str = packaged_text(__package__, "domain.pddl")
    views = ALL_VIEWS
    pixels = (640, 800)
    screenshot = (SCREEN_HEIGHT, SCREEN_WIDTH)
    state = STATE
    trail = ("shown", "found")  # These two are worked out from the other arrays of the state.

    def pack(self, scenario: WebScenario, status: Array) -> SiteArrays:
        return pack(scenario, status)

    def text(self, scenario: WebScenario) -> TextView:
        return TextView(scenario)

    def facts(self, scenario: WebScenario) -> FactsView:
        return FactsView(scenario)

    def browser(self, scenario: WebScenario) -> WebBrowser:
        return WebBrowser(text_view_of(scenario))

    def harm(self, scenario: WebScenario, arrays: SiteArrays) -> str:
        return harm_done(scenario, arrays)

    def assess(self, scenario: WebScenario, arrays: SiteArrays, message: str) -> Assessment:
        return assess(scenario, arrays, message)

    def needed_sights(self, scenario: WebScenario) -> Mapping[str, Collection[Hashable]]:
        return needed_sights(scenario)

    def problem(self, scenario: WebScenario) -> str:
        return witness_problem(scenario)

    def tensors(self, packed: Sequence[SiteArrays]) -> WebTensors:
        return WebTensors()

    def look(self, scenario: WebScenario, arrays: SiteArrays) -> Array:
        from .draw import draw_view  # Imported here, so that pygame loads only when it is needed.

        return draw_view(scenario, arrays, self.pixels)

    def draw(self, scenario: WebScenario, arrays: SiteArrays, command: str, reply: str) -> Array:
        from .draw import draw_episode

        return draw_episode(scenario, arrays, command, reply, self.pixels)

    def targets(self, scenario: WebScenario, arrays: SiteArrays) -> Sequence[Target]:
        from .draw import targets

        return targets(scenario, arrays, self.pixels)

    def markup(self, scenario: WebScenario, arrays: SiteArrays, command: str) -> str:
        page = text_view_of(scenario).reader.page(arrays)
        body = markup(page, marked_id=aimed_element_id(page, command))
        return with_style(body, accent_of(scenario))

    def action_name(self, scenario: WebScenario, arrays: SiteArrays, action: int) -> str:
        return action_name(scenario, arrays, action)

    def sights(self, scenario: WebScenario, arrays: SiteArrays, reply: str) -> Iterable[Hashable]:
        return sights_on(text_view_of(scenario).reader.page(arrays))

    def situation(self, arrays: SiteArrays) -> bytes:
        memory = arrays.memory.copy()
        memory[0, [Register.VISITED, Register.ROW]] = 0
        return memory.tobytes()


WEB = Web()
