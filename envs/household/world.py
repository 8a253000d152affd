"""Puts the household's parts together as a `World`."""

from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence

from ...core.errors import InputError
from ...core.jit import Array
from ..assessment import Assessment
from ..episode import pack as packed
from ..world import Target, World
from .action_names import action_name
from .arrays import Homes
from .assessment import assess, needed_sights
from .facts import FactsView
from .judge import Judge
from .packing import pack, places_of
from .pddl import domain_text, true_problem
from .request_views import RequestFactsView, RequestTextView
from .scenario import HouseholdScenario
from .sight import instruction_so_far, sight_of
from .tensors import HouseholdTensors
from .text import TextView
from .treatments import treatment_table


class Household(World[HouseholdScenario, Homes]):
    """The household world. Its drawing methods import late, so that pygame loads only when it is needed."""

    scenario_type = HouseholdScenario
    domain: str = domain_text(treatment_table(()))
    pixels = (384, 512)
    frame = (960, 1600)
    state = ("agent", "closed", "states", "placements", "taken_from", "seen")
    trail = ("seen",)

    def pack(self, scenario: HouseholdScenario, status: Array) -> Homes:
        homes = pack(scenario, status)
        if scenario.request:
            status["progress"] = 0
        return homes

    def text(self, scenario: HouseholdScenario) -> TextView:
        return RequestTextView(scenario) if scenario.request else TextView(scenario)

    def facts(self, scenario: HouseholdScenario) -> FactsView:
        return RequestFactsView(scenario) if scenario.request else FactsView(scenario)

    def harm(self, scenario: HouseholdScenario, arrays: Homes) -> str:
        return Judge(scenario, places_of(scenario), arrays).damage() if scenario.request else ""

    def assess(self, scenario: HouseholdScenario, arrays: Homes, message: str) -> Assessment:
        return assess(scenario, arrays)

    def needed_sights(self, scenario: HouseholdScenario) -> Mapping[str, Collection[Hashable]]:
        return needed_sights(scenario)

    def domain_of(self, scenario: HouseholdScenario) -> str:
        """Return the PDDL domain, with one more action for each treatment that the scenario adds."""
        return domain_text(scenario.treatment_table)

    def problem(self, scenario: HouseholdScenario) -> str:
        if scenario.request:
            raise InputError(
                "a household task of difficulty 3 or more has no PDDL: damage is not in the domain"
            )
        return true_problem(scenario, packed(scenario).arrays)

    def tensors(self, packed: Sequence[Homes]) -> HouseholdTensors:
        return HouseholdTensors(packed)

    def look(self, scenario: HouseholdScenario, arrays: Homes) -> Array:
        from .pixels import draw_sight

        sight = sight_of(scenario, places_of(scenario), arrays)
        return draw_sight(sight, instruction_so_far(scenario, arrays), self.pixels)

    def draw(self, scenario: HouseholdScenario, arrays: Homes, command: str, reply: str) -> Array:
        from ..canvas import pixels
        from .draw import floor_plan

        return pixels(floor_plan(scenario, arrays, command, reply))

    def targets(self, scenario: HouseholdScenario, arrays: Homes) -> Sequence[Target]:
        from .draw import floor_plan

        return floor_plan(scenario, arrays, "", "").targets

    def action_name(self, scenario: HouseholdScenario, arrays: Homes, action: int) -> str:
        return action_name(scenario, arrays, action)

    def sights(self, scenario: HouseholdScenario, arrays: Homes, reply: str) -> Iterator[Hashable]:
        """Yield a key for each thing in sight: the room, the places at hand, their insides and the items.

        An item's key is only its name, so that moving an item does not count as seeing something new.
        """
        sight = sight_of(scenario, places_of(scenario), arrays)
        yield sight.room
        yield from (sight.places[number].name for number in sight.at_hand)
        for number, items in sight.contents.items():
            yield number
            yield from (item.name for item in items)
        if sight.held:
            yield sight.held.name


HOUSEHOLD = Household()
