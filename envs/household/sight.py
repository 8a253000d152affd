"""What the agent can see at one moment. The parser, facts and pixels read only this, so they cannot leak."""

from dataclasses import dataclass
from typing import NamedTuple

from .arrays import NOTHING, Homes
from .packing import Place
from .scenario import HouseholdScenario


class SeenItem(NamedTuple):
    """An item as it looks now."""

    number: int
    name: str
    kind: str
    states: tuple[str, ...]


@dataclass(frozen=True)
class Sight:
    """The agent's room, and what is at hand (within reach) in it. Places are given by their numbers."""

    room: str
    places: dict[int, Place]
    """The places in this room. Views must not show their `lid` or `function`, which the agent cannot see."""
    at_hand: list[int]
    lids: dict[int, str]
    """For each door and each place at hand: "none", "open" or "closed"."""
    contents: dict[int, list[SeenItem]]
    """The items in each receptacle that is at hand and not closed."""
    held: SeenItem | None
    notes: list[str]
    """The text of the written notes in the room and at the places at hand."""

    @property
    def items(self) -> list[SeenItem]:
        """The held item, and then those in the receptacles at hand."""
        items = [self.held] if self.held else []
        for contents in self.contents.values():
            items += contents
        return items


def seen_item(scenario: HouseholdScenario, homes: Homes, number: int) -> SeenItem:
    """Return how an item looks in a batch of one."""
    item = scenario.items[number]
    states = scenario.treatment_table.state_names(homes.states.item(number))
    return SeenItem(number, item.name, item.kind, states)


def instruction_so_far(scenario: HouseholdScenario, homes: Homes) -> str:
    """Return the instruction or, if it was vague and the agent has asked about it, the user's answer."""
    if scenario.clarification and not homes.agent["untold"][0]:
        return scenario.clarification.answer
    return scenario.instruction


def sight_of(scenario: HouseholdScenario, places: list[Place], homes: Homes) -> Sight:
    """Return what the agent sees in a batch of one. `places` is `places_of(scenario)`."""
    room, spot, held, _, _ = homes.agent.item()
    _, first, end = homes.rooms.item(room)
    spot_of = homes.places["spot"][0].tolist()
    closed = homes.closed[0].tolist()
    in_room = {number: places[number] for number in range(first, end)}
    at_hand = [number for number in in_room if spot_of[number] == spot]

    lids = {}
    for number, place in in_room.items():
        if place.leads_to or spot_of[number] == spot:
            lids[number] = _lid_now(place, closed[number])

    contents: dict[int, list[SeenItem]] = {}
    for number in at_hand:
        if not closed[number] and not places[number].leads_to:
            contents[number] = []
    if contents:
        for item, number, _ in homes.placements[0].tolist():
            if number in contents:
                contents[number].append(seen_item(scenario, homes, item))

    held_item = None if held == NOTHING else seen_item(scenario, homes, held)
    near = [scenario.rooms[room], *(places[number].name for number in at_hand)]
    notes = [scenario.notes[name] for name in near if name in scenario.notes]
    return Sight(scenario.rooms[room], in_room, at_hand, lids, contents, held_item, notes)


def _lid_now(place: Place, closed: bool) -> str:
    if closed:
        return "closed"
    return "none" if place.lid == "none" else "open"
