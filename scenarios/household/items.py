"""The items that lie about in a furnished home. `kernels/items.py` draws them."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

from ...envs.household.scenario import Item, word_of
from .catalogue import Catalogue

ItemsByKind = Mapping[str, list[Item]]
"""A home's items. The kinds are in the order in which replies list them."""


def make_items(catalogue: Catalogue, kind: str, places: Sequence[str]) -> list[Item]:
    """Return all the items of a kind, given the receptacle that each starts in."""
    numbers = range(1, len(places) + 1)
    if catalogue.preset:  # ALFWorld lists items from the highest number down.
        numbers = numbers[::-1]
    return [make_item(catalogue, kind, number, place) for number, place in zip(numbers, places, strict=True)]


@lru_cache(maxsize=32768)  # Homes have many items in common, and checking one takes longer than drawing it.
def make_item(catalogue: Catalogue, kind: str, number: int, place: str) -> Item:
    """Return an item that starts in a receptacle."""
    states = starting_states(catalogue, kind, word_of(place))
    return Item(f"{kind} {number}", (place,), catalogue.items[kind].all_traits, states)


def starting_states(catalogue: Catalogue, kind: str, place_kind: str) -> tuple[str, ...]:
    """Return the states of an item that starts in a kind of receptacle: cold in a fridge, for example."""
    about = catalogue.items[kind]
    receptacle = catalogue.receptacles[place_kind]
    if receptacle.function and receptacle.treats_contents:
        treatment = catalogue.treatment_table.by_function[receptacle.function]
        if treatment.trait in about.traits:
            return (*(state for state in about.states if state not in treatment.removes), treatment.state)
    return about.states
