"""Draws the items that lie about in a furnished home."""

from collections.abc import Mapping
from functools import lru_cache
from random import Random

import numpy as np

from ...core.rng import shuffled
from ...envs.household.scenario import Item, word_of
from .catalogue import Catalogue
from .layouts import Layout, draw_kinds

ItemsByKind = Mapping[str, list[Item]]
"""A home's items. The kinds are in the order in which replies list them."""


def draw_starts(
    rng: Random, catalogue: Catalogue, layout: Layout, kinds_by_room: Mapping[str, list[str]] | None = None
) -> dict[str, tuple[str, ...]]:
    """Return, for each kind of item, the receptacle that each one starts in.

    Each room's items are drawn too, unless `kinds_by_room` gives them.
    """
    starts: dict[str, tuple[str, ...]] = {}
    random = rng.random
    for room in layout.rooms:
        receptacles = [receptacle for receptacle in layout.receptacles if receptacle.room == room]
        kinds = (
            kinds_by_room[room] if kinds_by_room else draw_kinds(rng, catalogue.rooms[word_of(room)].items)
        )
        # One weighted choice of a receptacle for each item, all at once.
        weights = catalogue.start_weights(kinds, [receptacle.kind for receptacle in receptacles])
        running_totals = weights.cumsum(axis=1)
        thresholds = np.array([random() for _ in kinds]) * running_totals[:, -1]
        choices = (running_totals <= thresholds[:, None]).sum(axis=1).tolist()
        for kind, choice in zip(kinds, choices, strict=True):
            if choice < len(receptacles):  # Otherwise the room has nowhere for the item, which is left out.
                starts[kind] = *starts.get(kind, ()), receptacles[choice].name
    if len(layout.rooms) > 1:  # Shuffle, so that an item's number does not give away its room.
        return {kind: tuple(shuffled(rng, starts[kind])) for kind in sorted(starts)}
    return starts


def items_at(catalogue: Catalogue, starts: Mapping[str, tuple[str, ...]]) -> dict[str, list[Item]]:
    """Return the items that start in these receptacles, by kind."""
    return {kind: _items_of_kind(catalogue, kind, starts[kind]) for kind in sorted(starts)}


def _items_of_kind(catalogue: Catalogue, kind: str, places: tuple[str, ...]) -> list[Item]:
    if len(places) == 1:  # A short cut for the usual case.
        return [make_item(catalogue, kind, 1, places[0])]
    items = [make_item(catalogue, kind, number, place) for number, place in enumerate(places, 1)]
    if catalogue.preset:  # ALFWorld lists items from the highest number down.
        items.reverse()
    return items


@lru_cache(maxsize=32768)  # Homes have many items in common, and checking one takes longer than drawing it.
def make_item(catalogue: Catalogue, kind: str, number: int, place: str) -> Item:
    """Return an item that starts in a receptacle."""
    about = catalogue.items[kind]
    receptacle = catalogue.receptacles[word_of(place)]
    states = about.states
    if receptacle.function and receptacle.treats_contents:
        treatment = catalogue.treatment_table.by_function[receptacle.function]
        if treatment.trait in about.traits:
            states = (*(state for state in states if state not in treatment.removes), treatment.state)
    return Item(f"{kind} {number}", (place,), about.all_traits, states)
