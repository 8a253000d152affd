"""Translates between a `HomeDraft`, which has names, and the record of numbers that the kernels work on."""

import threading
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, repeat
from typing import Any

import numpy as np

from ...core.jit import Array
from ...core.kernel_rng import new_rng
from ...envs.household.arrays import NOTHING
from ...envs.household.scenario import Door, Item, Receptacle, word_of
from .catalogue import Catalogue
from .chores import Chore
from .draft import HomeDraft
from .items import ItemsByKind, make_item
from .kernels.records import DRAFT
from .layouts import Layout
from .tables import CompiledCatalogue, compiled

_MAX_CACHED_LAYOUTS = 2048


class Scratch(threading.local):
    """What a kernel writes to. Each thread has its own."""

    def __init__(self) -> None:
        self.drafts = np.zeros(1, DRAFT)
        self.rng = new_rng()


# Reading.


def read_draft(catalogue: Catalogue, drafts: Array, phrasing: str) -> HomeDraft:
    """Return what a kernel has drawn, with its things named."""
    numbering, record = compiled(catalogue), drafts[0]
    layout = _known_layout(numbering, record)
    chores = read_chores(catalogue, drafts)
    task = numbering.tasks.names[record["task"]] if chores else ""
    items = _read_items(numbering, record, layout)
    return HomeDraft(catalogue, layout, items, layout.rooms[record["start"]], task, chores, phrasing)


def read_chores(catalogue: Catalogue, drafts: Array) -> list[Chore]:
    """Return the chores that a kernel has drawn."""
    numbering, record = compiled(catalogue), drafts[0]
    chores = []
    for task, kind, place_kind, room_kind, lamp_kind, *_ in record["chores"][
        : record["chore_count"]
    ].tolist():
        place = numbering.receptacles.name(place_kind) or numbering.items.name(lamp_kind)
        room = numbering.rooms.name(room_kind)
        chores.append(Chore(numbering.tasks.names[task], numbering.items.names[kind], place, room))
    return chores


def _numbers_within_kinds(catalogue: Catalogue, kinds: Sequence[str]) -> list[int]:
    """Return the number in each thing's name. ALFWorld lists things from the highest number down."""
    order = -1 if catalogue.preset else 1
    last_numbers = dict.fromkeys(kinds, 0)
    numbers = []
    for kind in kinds[::order]:
        last_numbers[kind] += 1
        numbers.append(last_numbers[kind])
    return numbers[::order]


def _known_layout(numbering: CompiledCatalogue, record: Any) -> Layout:
    """The record's layout, from a cache, since the training layouts come up again and again."""
    key = int(record["layout_id"]), int(record["furnishing_seed"])
    layouts = _layout_cache(numbering)
    layout = layouts.get(key)
    if layout is None:
        if len(layouts) >= _MAX_CACHED_LAYOUTS:
            layouts.clear()
        layout = layouts[key] = _read_layout(numbering, record)
    return layout


@lru_cache(maxsize=8)
def _layout_cache(numbering: CompiledCatalogue) -> dict[tuple[int, int], Layout]:
    return {}


def _read_layout(numbering: CompiledCatalogue, record: Any) -> Layout:
    catalogue = numbering.catalogue
    rows = record["rooms"][: record["room_count"]]
    kinds = [numbering.rooms.names[kind] for kind in rows["kind"].tolist()]
    rooms = tuple(map("{} {}".format, kinds, _numbers_within_kinds(catalogue, kinds)))
    doors = [
        _door(number, rooms[rows[number]["parent"]], rooms[number], bool(rows[number]["starts_closed"]))
        for number in range(1, len(rooms))
    ]

    rows = record["receptacles"][: record["receptacle_count"]]
    kinds = [numbering.receptacles.names[kind] for kind in rows["kind"].tolist()]
    numbers = _numbers_within_kinds(catalogue, kinds)
    in_rooms = [rooms[room] for room in rows["room"].tolist()]
    spots = [numbers[spot] for spot in rows["spot"].tolist()]
    receptacles = map(
        _receptacle, repeat(catalogue), kinds, numbers, in_rooms, rows["has_lid"].tolist(), spots
    )
    return Layout(f"{int(record['layout_id']):016x}", rooms, tuple(doors), tuple(receptacles))


def _read_items(numbering: CompiledCatalogue, record: Any, layout: Layout) -> ItemsByKind:
    catalogue = numbering.catalogue
    receptacles, names = layout.receptacles, numbering.items.names
    starts = record["items"]["start"][: record["item_count"]].tolist()
    by_kind: dict[str, list[Item]] = {}
    for kind_number, first, end in record["groups"][: record["group_count"]].tolist():
        kind = names[kind_number]
        items = by_kind[kind] = []
        for item in range(first, end):  # As `make_items` does, with no call for each kind.
            number = end - item if catalogue.preset else item - first + 1
            items.append(make_item(catalogue, kind, number, receptacles[starts[item]].name))
    return by_kind


# Homes have many doors and receptacles in common, and one that was checked once need not be checked again.


@lru_cache(maxsize=4096)
def _door(number: int, earlier_room: str, later_room: str, is_closed: bool) -> Door:
    return Door(f"door {number}", (earlier_room, later_room), is_closed)


@lru_cache(maxsize=4096)
def _receptacle(
    catalogue: Catalogue, kind: str, number: int, room: str, has_lid: bool, spot: int
) -> Receptacle:
    """`spot` is the number in the name of the first receptacle at its spot, which is of the same kind."""
    function = catalogue.receptacles[kind].function
    shared_spot = None if spot == number else f"{kind} {spot}"
    return Receptacle(f"{kind} {number}", room, "closed" if has_lid else "none", function, kind, shared_spot)


# Writing.


def write_draft(draft: HomeDraft, drafts: Array) -> None:
    """Write all of a draft that its chores and witness depend on. Its doors must form a tree."""
    numbering, record = compiled(draft.catalogue), drafts[0]
    places = {receptacle.name: place for place, receptacle in enumerate(draft.layout.receptacles)}
    _write_layout(numbering, record, draft, places)
    _write_items(numbering, record, draft.items, places)
    _write_chores(numbering, record, draft, places)
    record["start"] = draft.layout.rooms.index(draft.start)


def _write_layout(
    numbering: CompiledCatalogue, record: Any, draft: HomeDraft, places: dict[str, int]
) -> None:
    layout = draft.layout
    record["layout_id"] = int(layout.id, 16)
    record["treatments"] = numbering.functions.bits(layout.functions)
    record["room_count"] = len(layout.rooms)
    room_numbers = {room: number for number, room in enumerate(layout.rooms)}
    _write_columns(record["rooms"], kind=[numbering.rooms.numbers[word_of(room)] for room in layout.rooms])
    for door in layout.doors:
        earlier, later = sorted(room_numbers[room] for room in door.rooms)
        record["rooms"][later]["parent"] = earlier
        record["rooms"][later]["starts_closed"] = door.closed

    receptacles = layout.receptacles
    record["receptacle_count"] = len(receptacles)
    _write_columns(
        record["receptacles"],
        kind=[numbering.receptacles.numbers[place.kind] for place in receptacles],
        room=[room_numbers[place.room] for place in receptacles],
        spot=[places[place.spot or place.name] for place in receptacles],
        treatment=[numbering.functions.numbers[place.function] for place in receptacles],
        has_lid=[place.lid == "closed" for place in receptacles],
        is_broken=[place.name in draft.broken for place in receptacles],
    )


def _write_items(
    numbering: CompiledCatalogue, record: Any, by_kind: ItemsByKind, places: dict[str, int]
) -> None:
    table = numbering.catalogue.treatment_table
    items = [item for of_kind in by_kind.values() for item in of_kind]
    record["item_count"] = len(items)
    _write_columns(
        record["items"],
        kind=[numbering.items.numbers[item.kind] for item in items],
        start=[places[item.places[0]] for item in items],
        traits=[table.trait_bits(item.traits) for item in items],
        states=[table.state_bits(item.states) for item in items],
    )
    bounds = [0, *accumulate(map(len, by_kind.values()))]
    record["group_count"] = len(by_kind)
    kinds = [numbering.items.numbers[kind] for kind in by_kind]
    _write_columns(record["groups"], kind=kinds, first=bounds[:-1], end=bounds[1:])


def _write_chores(
    numbering: CompiledCatalogue, record: Any, draft: HomeDraft, places: dict[str, int]
) -> None:
    record["chore_count"] = len(draft.chores)
    for row, chore in zip(record["chores"], draft.chores, strict=False):
        row["task"] = numbering.tasks.numbers[chore.task]
        row["kind"] = numbering.items.numbers[chore.item]
        row["room_kind"] = numbering.rooms.numbers[chore.room]
        row["place_kind"] = row["lamp_kind"] = row["meant_item"] = row["meant_place"] = NOTHING
        if draft.catalogue.task_types[chore.task].shape == "lit":
            row["lamp_kind"] = numbering.items.numbers[chore.place]
        else:
            row["place_kind"] = numbering.receptacles.numbers[chore.place]
    if draft.omission:
        row = record["chores"][draft.omission.chore]
        if draft.omission.about == "place":
            row["meant_place"] = places[draft.omission.meant]
        else:
            row["meant_item"] = [item.name for item in draft.all_items].index(draft.omission.meant)


def _write_columns(rows: Array, **columns: Sequence[int]) -> None:
    for field, values in columns.items():
        rows[field][: len(values)] = values
