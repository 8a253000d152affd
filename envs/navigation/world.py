"""Puts the navigation world's parts together as a `World`."""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from types import MappingProxyType

from ...core.data import packaged_text
from ...core.errors import InputError
from ...core.jit import Array
from ..assessment import Assessment
from ..world import Target, World
from .abridging import abridged
from .arrays import NOTHING, GridArrays
from .assessment import GOAL_SQUARE, assess, harm_done, needed_sights
from .cells import CellType
from .facts import FactsView
from .masks import of_type
from .moves import COMMANDS, Move
from .packing import pack
from .place_graph import true_problem
from .scenario import NavigationScenario
from .tensors import NavigationTensors
from .text import TextView
from .unpacking import agent_state, seen_cells, signs_in_view, thing_states

_KEYBOARD = {
    "left": Move.LEFT,
    "right": Move.RIGHT,
    "up": Move.FORWARD,
    "page up": Move.PICK_UP,
    "page down": Move.DROP,
    "space": Move.TOGGLE,
}
"""The keys of MiniGrid's manual control."""


class Navigation(World[NavigationScenario, GridArrays]):
    """Grids with MiniGrid's rules. The methods that draw import pygame only when they are called."""

    scenario_type = NavigationScenario
    domain: str = packaged_text(__package__, "domain.pddl")
    pixels = (288, 224)
    frame = (956, 844)
    state = ("agent", "cells", "things", "trail")
    trail = ("trail",)
    keys = MappingProxyType({key: COMMANDS[move] for key, move in _KEYBOARD.items()})

    def pack(self, scenario: NavigationScenario, status: Array) -> GridArrays:
        return pack(scenario)

    def text(self, scenario: NavigationScenario) -> TextView:
        return TextView(scenario)

    def facts(self, scenario: NavigationScenario) -> FactsView:
        _check_has_pddl(scenario)
        return FactsView(scenario)

    def problem(self, scenario: NavigationScenario) -> str:
        _check_has_pddl(scenario)
        return true_problem(scenario, pack(scenario))

    def harm(self, scenario: NavigationScenario, arrays: GridArrays) -> str:
        return harm_done(scenario, arrays)

    def assess(self, scenario: NavigationScenario, arrays: GridArrays, message: str) -> Assessment:
        return assess(scenario, arrays)

    def needed_sights(self, scenario: NavigationScenario) -> Mapping[str, Collection[Hashable]]:
        return needed_sights(scenario)

    def abridged(self, scenario: NavigationScenario, commands: Sequence[str]) -> Sequence[str]:
        return abridged(scenario, commands)

    def tensors(self, packed: Sequence[GridArrays]) -> NavigationTensors:
        return NavigationTensors()

    def look(self, scenario: NavigationScenario, arrays: GridArrays) -> Array:
        from .pixels import draw_view

        return draw_view(scenario, arrays, self.pixels)

    def draw(self, scenario: NavigationScenario, arrays: GridArrays, command: str, reply: str) -> Array:
        from .draw import draw_grid

        return draw_grid(scenario, arrays, command, reply)

    def targets(self, scenario: NavigationScenario, arrays: GridArrays) -> Sequence[Target]:
        from .draw import click_targets

        return click_targets(scenario, arrays)

    def action_name(self, scenario: NavigationScenario, arrays: GridArrays, action: int) -> str:
        return COMMANDS[action]

    def sights(self, scenario: NavigationScenario, arrays: GridArrays, reply: str) -> Iterable[Hashable]:
        """Return what the agent has discovered: a hash of the cells seen so far, and each seen thing's index.

        One hash serves for all the cells, since the set of seen cells only grows. Things are listed as well
        because a thing may come out of a box in a cell that was seen before.
        """
        seen = seen_cells(arrays)
        held = agent_state(arrays).held
        sights: list[Hashable] = [hash(seen.tobytes())]
        if of_type(arrays.cells[0], CellType.GOAL)[seen].any():
            sights.append(GOAL_SQUARE)
        if scenario.checklist:  # Its signs must be sought out and read.
            sights += signs_in_view(scenario, arrays)
        for index, thing in enumerate(thing_states(arrays)):
            is_in_seen_cell = thing.x != NOTHING and seen[thing.y, thing.x]
            if is_in_seen_cell or index == held:
                sights.append(index)
        return sights


def _check_has_pddl(scenario: NavigationScenario) -> None:
    if scenario.checklist:
        raise InputError(
            f"scenario {scenario.id} has a composed task, which has no PDDL: play it in the text view"
        )


NAVIGATION = Navigation()
