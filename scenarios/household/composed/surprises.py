"""Adds surprises to a composed task. None of them changes what is to be done, or hides a fact for good."""

import re
from collections.abc import Callable, Iterable
from random import Random
from typing import Any

from ....core.rng import pick, shuffled
from ....envs.household.scenario import Clarification, HouseholdScenario, word_of
from ...decoys import decoy_text
from ...surprises import Surprise

_SHARE_OF_ITEMS_OVERLOOKED = 0.15
_DECOYS = 2
Change = dict[str, Any]


def with_surprises(
    rng: Random, scenario: HouseholdScenario, wanted: Iterable[Surprise], split: str
) -> tuple[HouseholdScenario, list[Surprise]]:
    """Add each wanted surprise that the scenario allows. Return the new one, and the names of those added."""
    changers: dict[Surprise, Callable[[Random, HouseholdScenario], Change | None]] = {
        "fault": _fault,
        "glitch": _glitch,
        "noise": _noise,
        "decoy": lambda rng, scenario: _decoy(rng, scenario, split),
        "ambiguity": _ambiguity,
    }
    added = []
    for name in wanted:
        change = changers[name](rng, scenario)
        if change:
            scenario = scenario.model_copy(update=change)
            added.append(name)
    return scenario, added


def _fault(rng: Random, scenario: HouseholdScenario) -> Change | None:
    """Break an appliance that has a twin, or jam a receptacle that no job needs."""
    assert scenario.request
    needed = {delivery.place for delivery in scenario.request.deliveries}
    needed.update(i.places[0] for i in scenario.items if i.name in scenario.labels or "sharp" in i.traits)
    functions = [place.function for place in scenario.receptacles]
    breakable = []
    for place in scenario.receptacles:
        if place.function and functions.count(place.function) > 1:
            breakable.append(place.name)
        if not place.function and place.lid == "closed" and place.name not in needed:
            breakable.append(place.name)
    return {"broken": (pick(rng, breakable),)} if breakable else None


def _glitch(rng: Random, scenario: HouseholdScenario) -> Change:
    """Make the first try fail at a place where something is to be put."""
    assert scenario.request
    return {"sticky": (pick(rng, scenario.request.deliveries).place,)}


def _noise(rng: Random, scenario: HouseholdScenario) -> Change:
    """Hide some items from a first glance. The instruction says how many are tagged, so that shows."""
    overlooked = [item.name for item in scenario.items if rng.random() < _SHARE_OF_ITEMS_OVERLOOKED]
    return {"overlooked": (*overlooked, pick(rng, list(scenario.labels)))}


def _decoy(rng: Random, scenario: HouseholdScenario, split: str) -> Change:
    """Hang notes that order things to be moved that are not to be."""
    assert scenario.request
    delivered = {delivery.item for delivery in scenario.request.deliveries}
    spare_items = [item.name for item in scenario.items if item.name in scenario.labels.keys() - delivered]
    places = [*scenario.rooms, *(place.name for place in scenario.receptacles)]
    notes = dict(scenario.notes)
    for place in shuffled(rng, [place for place in places if place not in notes])[:_DECOYS]:
        order = f"move {pick(rng, spare_items)} to {pick(rng, scenario.request.deliveries).place}"
        notes[place] = decoy_text(rng, split, order)
    return {"notes": notes}


def _ambiguity(rng: Random, scenario: HouseholdScenario) -> Change | None:
    """Say "the desk" for "desk 1", in a home that has several desks."""
    assert scenario.request
    kinds = [place.kind for place in scenario.receptacles]
    for position, delivery in shuffled(rng, enumerate(scenario.request.deliveries)):
        kind = word_of(delivery.place)
        mentions = re.findall(rf"\b{kind} \d+\b", scenario.instruction)
        is_told_later = delivery.place in (scenario.request.revision or "")
        if not is_told_later and kinds.count(kind) > 1 and set(mentions) == {delivery.place}:
            return {
                "instruction": re.sub(rf"\b{delivery.place}\b", f"the {kind}", scenario.instruction),
                "clarification": Clarification(scenario.instruction, "place", position, delivery.place),
            }
    return None
