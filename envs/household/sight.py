"""What the agent can see at one moment. Parsing, facts and pixels read only this, so they cannot leak."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from .arrays import Homes, Is
from .packing import Place
from .scenario import HouseholdScenario


class Seen(NamedTuple):
    number: int
    name: str
    kind: str
    states: tuple[str, ...]


@dataclass(frozen=True)
class Sight:
    room: str
    places: dict[int, Place]
    """Those of this room, by number. Their `lid` and `function` are not to be seen."""
    at_hand: list[int]
    lids: dict[int, str]
    """Of doors and of what is at hand: "none", "open" or "closed"."""
    contents: dict[int, list[Seen]]
    """Of the receptacles at hand that are not closed."""
    held: Seen | None
    notes: list[str]


@cache
def state_names(bits: int) -> tuple[str, ...]:
    return tuple(state.name.lower() for state in Is if bits & state)


def item_seen(scenario: HouseholdScenario, homes: Homes, number: int) -> Seen:
    item = scenario.items[number]
    return Seen(number, item.name, item.kind, state_names(homes.states.item(number)))


def instruction_so_far(scenario: HouseholdScenario, homes: Homes) -> str:
    """The instruction or, once the agent has asked, the answer."""
    asked = not homes.agent["unsure"][0]
    return scenario.clarification.answer if scenario.clarification and asked else scenario.instruction


def sight_of(scenario: HouseholdScenario, places: list[Place], homes: Homes) -> Sight:
    room, spot, held, *_ = homes.agent.item()
    _, first, end = homes.rooms.item(room)
    spots, closed = homes.places["spot"][0].tolist(), homes.closed[0].tolist()
    in_room = {number: places[number] for number in range(first, end)}
    at_hand = [number for number in in_room if spots[number] == spot]
    lids = {
        number: "closed" if closed[number] else "none" if place.lid == "none" else "open"
        for number, place in in_room.items()
        if place.leads_to or spots[number] == spot
    }
    contents: dict[int, list[Seen]] = {n: [] for n in at_hand if not closed[n] and not places[n].leads_to}
    for item, place, _ in homes.placements[0].tolist() if contents else ():
        if place in contents:
            contents[place].append(item_seen(scenario, homes, item))
    holding = item_seen(scenario, homes, held) if held >= 0 else None
    near = [scenario.rooms[room], *(places[number].name for number in at_hand)]
    notes = [scenario.notes[name] for name in near if name in scenario.notes]
    return Sight(scenario.rooms[room], in_room, at_hand, lids, contents, holding, notes)
