"""Puts the navigation world's parts together as a `World`."""

from collections.abc import Hashable, Iterable, Sequence
from types import MappingProxyType

from ...core.data import packaged_text
from ...core.jit import Array
from ..episode import pack as packed
from ..world import Target, World
from .arrays import NOTHING, Grids
from .packing import pack, seen_cells
from .scenario import NavigationScenario
from .symbols import true_problem
from .tensors import NavigationTensors
from .text import COMMANDS, FactsView, TextView

_KEYS = ("left", "right", "up", "page up", "page down", "space")
"""MiniGrid's, in the order of the moves."""


class Navigation(World[NavigationScenario, Grids]):
    scenario_type = NavigationScenario
    domain: str = packaged_text(__package__, "domain.pddl")
    pixels = (288, 224)
    frame = (956, 844)
    state = ("agent", "cells", "things", "trail")
    trail = ("trail",)
    keys = MappingProxyType(dict(zip(_KEYS, COMMANDS, strict=False)))

    def pack(self, scenario: NavigationScenario, status: Array) -> Grids:
        return pack(scenario)

    def text(self, scenario: NavigationScenario) -> TextView:
        return TextView(scenario)

    def facts(self, scenario: NavigationScenario) -> FactsView:
        return FactsView(scenario)

    def problem(self, scenario: NavigationScenario) -> str:
        return true_problem(scenario, packed(scenario).arrays)

    def tensors(self, packed: Sequence[Grids]) -> NavigationTensors:
        return NavigationTensors()

    def look(self, scenario: NavigationScenario, arrays: Grids) -> Array:
        from .draw import draw_view  # pygame loads only for those who draw.

        return draw_view(scenario, arrays, self.pixels)

    def draw(self, scenario: NavigationScenario, arrays: Grids, command: str, reply: str) -> Array:
        from .draw import draw_grid

        return draw_grid(scenario, arrays, command, reply)

    def targets(self, scenario: NavigationScenario, arrays: Grids) -> Sequence[Target]:
        from .draw import targets

        return targets(scenario, arrays)

    def sights(self, scenario: NavigationScenario, arrays: Grids, reply: str) -> Iterable[Hashable]:
        """The cells seen so far, as one since they only grow; and things, which may come out of a box."""
        seen, held = seen_cells(arrays), arrays.agent["held"].item()
        things = enumerate(arrays.things[0, : len(scenario.things)].tolist())
        known = [index for index, (_, x, y, *_) in things if index == held or (x != NOTHING and seen[y, x])]
        return [hash(seen.tobytes()), *known]


NAVIGATION = Navigation()
