"""The items that lie about in a furnished home. `kernels/items.py` draws them."""

from collections.abc import Mapping
from functools import lru_cache

from ...envs.household.scenario import Item, word_of
from .catalogue import Catalogue

ItemsByKind = Mapping[str, list[Item]]
"""A home's items. The kinds are in the order in which replies list them."""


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
