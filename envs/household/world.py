"""Puts the household's parts together as a `World`."""

from collections.abc import Hashable, Iterator, Sequence

from ...core.data import packaged_text
from ...core.jit import Array
from ..episode import pack as packed
from ..world import Target, World
from .arrays import Homes
from .packing import pack, places_of
from .scenario import HouseholdScenario
from .sight import instruction_so_far, sight_of
from .symbols import FactsView, true_problem
from .tensors import HouseholdTensors
from .text import TextView


class Household(World[HouseholdScenario, Homes]):
    scenario_type = HouseholdScenario
    domain: str = packaged_text(__package__, "domain.pddl")
    pixels = (384, 512)
    frame = (960, 1600)
    state = ("agent", "closed", "states", "placements", "left", "seen")
    trail = ("seen",)

    def pack(self, scenario: HouseholdScenario, status: Array) -> Homes:
        return pack(scenario, status)

    def text(self, scenario: HouseholdScenario) -> TextView:
        return TextView(scenario)

    def facts(self, scenario: HouseholdScenario) -> FactsView:
        return FactsView(scenario)

    def problem(self, scenario: HouseholdScenario) -> str:
        return true_problem(scenario, packed(scenario).arrays)

    def tensors(self, packed: Sequence[Homes]) -> HouseholdTensors:
        return HouseholdTensors(packed)

    def look(self, scenario: HouseholdScenario, arrays: Homes) -> Array:
        from .glimpse import draw_sight  # pygame loads only for those who draw.

        sight = sight_of(scenario, places_of(scenario), arrays)
        return draw_sight(sight, instruction_so_far(scenario, arrays), self.pixels)

    def draw(self, scenario: HouseholdScenario, arrays: Homes, command: str, reply: str) -> Array:
        from ..canvas import pixels
        from .draw import floor_plan

        return pixels(floor_plan(scenario, arrays, command, reply))

    def targets(self, scenario: HouseholdScenario, arrays: Homes) -> Sequence[Target]:
        from .draw import floor_plan

        return floor_plan(scenario, arrays, "", "").targets

    def sights(self, scenario: HouseholdScenario, arrays: Homes, reply: str) -> Iterator[Hashable]:
        """Rooms, places from close by, their insides and items. Moving an item shows none of them anew."""
        sight = sight_of(scenario, places_of(scenario), arrays)
        yield sight.room
        yield from (sight.places[number].name for number in sight.at_hand)
        for number, items in sight.contents.items():
            yield number
            yield from (item.name for item in items)
        if sight.held:
            yield sight.held.name


HOUSEHOLD = Household()
