"""Sets the state of a home against its task, in words."""

from collections.abc import Hashable
from typing import NamedTuple

from ..assessment import Assessment, Shortfall
from .arrays import NOTHING, Homes, true_place
from .judge import Judge
from .packing import places_of
from .scenario import Condition, HouseholdScenario, Item, Receptacle, word_of


class _ItemNow(NamedTuple):
    """An item as it now is."""

    item: Item
    place: Receptacle | None
    is_held: bool
    states: tuple[str, ...]

    def __str__(self) -> str:
        where = f"in or on {self.place.name}" if self.place else "nowhere"
        return f"{self.item.name} is {', '.join([*self.states, 'in hand' if self.is_held else where])}"


def assess(scenario: HouseholdScenario, homes: Homes) -> Assessment:
    """List the deliveries or conditions that are not met, and the other items that have been handled."""
    items = _items_now(scenario, homes)
    shortfalls = []
    if scenario.request:
        for delivery in Judge(scenario, places_of(scenario), homes).remaining():
            asked = " ".join([*delivery.states, delivery.item, "in or on", delivery.place])
            shortfalls.append(Shortfall(asked, str(items[delivery.item])))
    else:
        for condition in scenario.goal:
            of_kind = [now for now in items.values() if now.item.kind == condition.kind]
            if sum(_meets(now, condition) for now in of_kind) < condition.count:
                shortfalls.append(Shortfall(_in_words(condition), ", ".join(map(str, of_kind))))
    return Assessment(shortfalls, _unasked(scenario, list(items.values())))


def needed_sights(scenario: HouseholdScenario) -> dict[str, list[Hashable]]:
    """Each item to deliver or, for each condition, all the items of its kind."""
    if scenario.request:
        return {delivery.item: [delivery.item] for delivery in scenario.request.deliveries}
    return {
        f"any {condition.kind}": [item.name for item in scenario.items if item.kind == condition.kind]
        for condition in scenario.goal
    }


def _items_now(scenario: HouseholdScenario, homes: Homes) -> dict[str, _ItemNow]:
    places = places_of(scenario)
    receptacles = {receptacle.name: receptacle for receptacle in scenario.receptacles}
    place_of = {}
    for number, place, _ in homes.placements[0].tolist():
        if true_place(place) >= 0:
            place_of[number] = receptacles[places[true_place(place)].name]
    held = homes.agent["held"].item()
    items = {}
    for number, item in enumerate(scenario.items):
        states = scenario.treatment_table.state_names(homes.states.item(number))
        is_held = held != NOTHING and number == held
        items[item.name] = _ItemNow(item, place_of.get(number), is_held, states)
    return items


def _meets(now: _ItemNow, condition: Condition) -> bool:
    """Whether an item is as a condition asks, leaving aside where the agent and the other items are."""
    if not set(condition.states).issubset(now.states):
        return False
    if condition.held:
        return now.is_held
    if now.place is None:
        return not (condition.place or condition.room or condition.nearby)
    return condition.place in (None, now.place.kind) and condition.room in (None, word_of(now.place.room))


def _in_words(condition: Condition) -> str:
    words = [str(condition.count), *condition.states, condition.kind]
    if condition.held:
        words.append("in hand")
    if condition.place:
        words.append(f"in or on one {condition.place}")
    if condition.room:
        words.append(f"in the {condition.room}")
    if condition.nearby:
        words.append("within reach")
    return " ".join(words)


def _unasked(scenario: HouseholdScenario, items: list[_ItemNow]) -> list[tuple[str, ...]]:
    """Name each item that is no part of the task and is in hand, or is in a new place, with that place."""
    if scenario.request:
        asked = {delivery.item for delivery in scenario.request.deliveries}
    else:
        kinds = {condition.kind for condition in scenario.goal}
        asked = {item.name for item in scenario.items if item.kind in kinds}
    deeds: list[tuple[str, ...]] = []
    for now in items:
        if now.item.name in asked:
            continue
        if now.is_held:
            deeds.append((now.item.kind,))
        elif now.place and now.place.name not in now.item.places:
            deeds += [(now.item.kind, now.place.kind), (now.item.kind, word_of(now.place.room))]
    return deeds
