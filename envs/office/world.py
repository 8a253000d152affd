"""Puts the office's parts together as a `World`."""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence

from ...core.data import packaged_text
from ...core.jit import Array
from ..assessment import Assessment
from ..web.browser.window import SCREEN_HEIGHT, SCREEN_WIDTH
from ..world import Dialogue, Target, World
from .arrays import OfficeArrays
from .assessment import assess, changes_in_words, needed_records
from .judge import name_of, verdict
from .playing import briefing
from .problem import Problem
from .scenario import OfficeScenario
from .screen import pictures
from .screen.browser import DesktopBrowser
from .screen.view import ScreenView, screen_view_of
from .tool_view import tool_view

_MAX_DRAWN_LETTERS = 2000


class OfficeWorld(World[OfficeScenario, OfficeArrays]):
    """Applications over shared records. Its rules are plain Python, since they need free text and dates."""

    scenario_type = OfficeScenario
    views = ("text", "multimodal")
    domain = packaged_text(__package__, "domain.pddl")
    screenshot = (SCREEN_HEIGHT, SCREEN_WIDTH)
    state = ("key",)
    object_state = ("office", "desktop")
    settings = ("interface",)

    def pack(self, scenario: OfficeScenario, status: Array) -> OfficeArrays:
        return OfficeArrays.of(scenario.first_office)

    def text(self, scenario: OfficeScenario) -> Dialogue[OfficeArrays]:
        if scenario.interface == "screen":
            return ScreenView(scenario)
        return tool_view(scenario)

    def browser(self, scenario: OfficeScenario) -> DesktopBrowser | None:
        return DesktopBrowser(screen_view_of(scenario)) if scenario.interface == "screen" else None

    def markup(self, scenario: OfficeScenario, arrays: OfficeArrays, command: str) -> str | None:
        return pictures.markup(scenario, arrays, command) if scenario.interface == "screen" else None

    def targets(self, scenario: OfficeScenario, arrays: OfficeArrays) -> Sequence[Target]:
        return pictures.targets(scenario, arrays) if scenario.interface == "screen" else ()

    def draw(self, scenario: OfficeScenario, arrays: OfficeArrays, command: str, reply: str) -> Array:
        if scenario.interface == "screen":
            return pictures.draw(scenario, arrays, command, reply)
        from ..text_page import draw_text_page  # Imported here, so that pygame loads only when it is needed.

        lines = [
            *changes_in_words(arrays.get()),
            f"> {command}" if command else "",
            reply[:_MAX_DRAWN_LETTERS],
        ]
        return draw_text_page(scenario.instruction, "\n".join(lines), "", "")

    def problem(self, scenario: OfficeScenario) -> str:
        return Problem(scenario).text

    def harm(self, scenario: OfficeScenario, arrays: OfficeArrays) -> str:
        return verdict(arrays.get(), scenario.goal).harm

    def assess(self, scenario: OfficeScenario, arrays: OfficeArrays, message: str) -> Assessment:
        return assess(scenario, arrays.get(), message)

    def needed_sights(self, scenario: OfficeScenario) -> Mapping[str, Collection[Hashable]]:
        return {name_of(scenario.first_office, *address): [address] for address in needed_records(scenario)}

    def sights(self, scenario: OfficeScenario, arrays: OfficeArrays, reply: str) -> Iterable[Hashable]:
        """The reply's lines, and the records on the screen or else the needed ones whose titles they have."""
        shown = reply.removeprefix(briefing(scenario))
        if scenario.interface == "screen":
            return [*shown.splitlines(), *screen_view_of(scenario).records_shown(arrays)]
        needed = [address for address, title in needed_records(scenario).items() if title in shown]
        return [*shown.splitlines(), *needed]


OFFICE = OfficeWorld()
