"""Puts VirtualHome's parts together as a `World`."""

from collections.abc import Collection, Hashable, Iterable, Mapping

from ...core.jit import Array
from ..assessment import Assessment
from ..world import World
from .arrays import HomeArrays
from .assessment import assess, needed_sights
from .facts import FactsView
from .home import first_state
from .pddl import DOMAIN, facts_of, goal_facts, problem_of
from .scenario import VirtualHomeScenario
from .sight import sight_of
from .text import TextView

_FRAME = (760, 1100)


class VirtualHome(World[VirtualHomeScenario, HomeArrays]):
    """The VirtualHome benchmark. Its rules are plain Python, since its actions are words."""

    scenario_type = VirtualHomeScenario
    domain = DOMAIN
    views = ("text", "facts")
    frame = _FRAME
    state = ("key",)
    object_state = ("home",)
    settings = ("observability",)

    def pack(self, scenario: VirtualHomeScenario, status: Array) -> HomeArrays:
        return HomeArrays.of(first_state(scenario), status)

    def text(self, scenario: VirtualHomeScenario) -> TextView:
        return TextView(scenario)

    def facts(self, scenario: VirtualHomeScenario) -> FactsView:
        return FactsView(scenario)

    def assess(self, scenario: VirtualHomeScenario, arrays: HomeArrays, message: str) -> Assessment:
        return assess(scenario, arrays.get())

    def needed_sights(self, scenario: VirtualHomeScenario) -> Mapping[str, Collection[Hashable]]:
        return needed_sights(scenario)

    def problem(self, scenario: VirtualHomeScenario) -> str:
        return problem_of(facts_of(first_state(scenario), sight_of(scenario).things), goal_facts(scenario))

    def draw(self, scenario: VirtualHomeScenario, arrays: HomeArrays, command: str, reply: str) -> Array:
        from .draw import draw_home  # Imported here, so that pygame loads only when it is needed.

        return draw_home(arrays.get(), sight_of(scenario), command, reply, _FRAME)

    def sights(self, scenario: VirtualHomeScenario, arrays: HomeArrays, reply: str) -> Iterable[Hashable]:
        """The things that are shown, and the containers that are seen to be open, even if they are empty."""
        home = arrays.get()
        shown = sight_of(scenario).shown(home)
        if scenario.observability == "full":
            return shown
        return [*shown, *[("opened", node) for node in shown & home.states["OPEN"]]]


VIRTUALHOME = VirtualHome()
