"""Compiles a catalogue, with any content files in it, into the tables that the kernels read."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from ...core.jit import Array
from ...core.rng import stable_hash
from ...envs.household.arrays import NOTHING
from ...envs.household.packing import kind_number
from .catalogue import Catalogue, Counts, TaskPreferences
from .items import starting_states
from .kernels import records
from .kernels.records import Ending, Subject, Tables

_NO_PREFERENCES = TaskPreferences()


class Numbering:
    """The positions of some names in a table. No name, which is "" or None, has the number `NOTHING`."""

    def __init__(self, names: Iterable[str]) -> None:
        self.names = list(names)
        self.numbers: dict[str | None, int] = {"": NOTHING, None: NOTHING}
        self.numbers.update((name, number) for number, name in enumerate(self.names))

    def name(self, number: int) -> str:
        """Return the name that has a number."""
        return "" if number == NOTHING else self.names[number]

    def bits(self, names: Iterable[str | None]) -> int:
        """Return a number that has the bit of each name."""
        return sum({1 << self.numbers[name] for name in names if name})


class CompiledCatalogue:
    """A catalogue's `tables`, and the `Numbering` of each. Make one with `compiled`."""

    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        self.rooms = Numbering(catalogue.rooms)
        self.receptacles = Numbering(sorted(catalogue.receptacles))
        self.items = Numbering(sorted(catalogue.items))
        self.functions = Numbering(catalogue.treatment_table.by_function)
        self.tasks = Numbering(catalogue.task_types)

        rooms = catalogue.rooms.values()
        counts: list[int] = []
        furniture_counts = _count_choices([room.furniture for room in rooms], self.receptacles, counts)
        item_counts = _count_choices([room.items for room in rooms], self.items, counts)
        pairings = self._pairings()
        takes_any = np.array([catalogue.receptacles[kind].takes_any for kind in self.receptacles.names])
        self.tables = Tables(
            rooms=_table(records.ROOM_KIND, map(self._room, self.rooms.names)),
            receptacles=_table(records.RECEPTACLE_KIND, map(self._receptacle, self.receptacles.names)),
            items=_table(records.ITEM_KIND, map(self._item, self.items.names)),
            treatments=_table(records.TREATMENT, map(self._treatment, self.functions.names)),
            tasks=_table(records.TASK_TYPE, map(self._task, self.tasks.names)),
            opens_onto=np.array([[kind in room.opens_onto for kind in catalogue.rooms] for room in rooms]),
            furniture_counts=furniture_counts,
            item_counts=item_counts.T.copy(),
            counts=np.array(counts, np.int64),
            pairings=pairings,
            fits=np.pad(pairings["may_be_goal"] | takes_any, ((0, 0), (0, 1))),
            subjects=self._subjects(),
            room_shares=np.array([self._room_shares(task) for task in self.tasks.names]),
        )

    def _preferences(self, task: str) -> TaskPreferences:
        return self.catalogue.preferences.get(task, _NO_PREFERENCES)

    def _room_shares(self, task: str) -> list[float]:
        return [self._preferences(task).rooms.get(room, 1.0) for room in self.rooms.names]

    def _room(self, name: str) -> dict[str, Any]:
        catalogue = self.catalogue
        room = catalogue.rooms[name]
        functions = [catalogue.receptacles[kind].function for kind in room.furniture]
        return _about_kind(name) | {
            "weight": room.weight,
            "max_count": room.max_count,
            "is_held_out": name in catalogue.held_out.rooms,
            "may_have_lamp": any(catalogue.items[kind].lamp for kind in room.items),
            "possible_treatments": self.functions.bits(functions),
        }

    def _receptacle(self, name: str) -> dict[str, Any]:
        kind = self.catalogue.receptacles[name]
        return _about_kind(name) | {
            "lid": kind.lid,
            "crowded": kind.crowded,
            "target": kind.target,
            "treatment": self.functions.numbers[kind.function],
        }

    def _item(self, name: str) -> dict[str, Any]:
        kind = self.catalogue.items[name]
        traits = self.catalogue.treatment_table.trait_bits(kind.all_traits)
        return _about_kind(name) | {"traits": traits, "is_lamp": kind.lamp}

    def _treatment(self, function: str) -> dict[str, Any]:
        table = self.catalogue.treatment_table
        treatment = table.by_function[function]
        return {
            "needs_trait": table.trait_bits((treatment.trait,)),
            "gives_state": table.state_bits((treatment.state,)),
            "removes_states": table.state_bits(treatment.removes),
        }

    def _task(self, name: str) -> dict[str, Any]:
        catalogue = self.catalogue
        task = catalogue.task_types[name]
        states = sorted(task.states)
        functions = [treatment.function for treatment in catalogue.treatment_table.in_working_order(states)]
        treatments = np.zeros((), records.TASK_TYPE)["treatments"]
        treatments[: len(functions)] = [self.functions.numbers[function] for function in functions]
        preferences = self._preferences(name)
        return {
            "goal_hash": stable_hash(task.shape, task.count, *states),
            "ending": Ending[task.shape.upper()],
            "count": task.count,
            "states": catalogue.treatment_table.state_bits(task.states),
            "chores": task.chores,
            "is_alone": task.alone,
            "is_combinable": not (task.chores > 1 or task.ends_in_hand or name in catalogue.held_out.tasks),
            "occupied_target": preferences.occupied_target,
            "avoided_treatments": self.functions.bits(functions) if preferences.avoids_appliance else 0,
            "needed_treatments": self.functions.bits(functions),
            "treatment_count": len(functions),
            "treatments": treatments,
        }

    def _pairings(self) -> Array:
        catalogue = self.catalogue
        pairings = np.zeros((len(self.items.names), len(self.receptacles.names)), records.PAIRING)
        for name, item in catalogue.items.items():
            for place, weight in item.places.items():
                pairing = pairings[self.items.numbers[name], self.receptacles.numbers[place]]
                states = starting_states(catalogue, name, place)
                pairing["start_weight"] = weight
                pairing["start_states"] = catalogue.treatment_table.state_bits(states)
                pairing["may_be_goal"] = place in item.fits
        return pairings

    def _subjects(self) -> Array:
        catalogue = self.catalogue
        subjects = np.full((len(self.tasks.names), len(self.items.names)), Subject.UNSUITED, np.uint8)
        for row, task in enumerate(self.tasks.names):
            held_out = catalogue.held_out.pairs.get(task, ())
            for kind in catalogue.suited_kinds[task]:
                subjects[row, self.items.numbers[kind]] = (
                    Subject.HELD_OUT if kind in held_out else Subject.TRAINED
                )
        return subjects


@lru_cache(maxsize=64)
def compiled(catalogue: Catalogue) -> CompiledCatalogue:
    """Return a catalogue's tables, from a cache."""
    return CompiledCatalogue(catalogue)


def _table(dtype: np.dtype[np.void], rows: Iterable[dict[str, Any]]) -> Array:
    """An array of records, given each record's fields by name."""
    return np.array([tuple(row[field] for field in dtype.names or ()) for row in rows], dtype)


def _about_kind(name: str) -> dict[str, Any]:
    letters = list(name.encode().ljust(records.MAX_NAME))
    return {"name": (len(name), letters), "name_hash": stable_hash(name), "tensor_kind": kind_number(name)}


def _count_choices(rooms: Sequence[Counts], kinds: Numbering, counts: list[int]) -> Array:
    """Append each room's lists of counts to `counts`, and return (rooms, kinds) of `COUNT_CHOICES`."""
    choices = np.zeros((len(rooms), len(kinds.names)), records.COUNT_CHOICES)
    for row, room in enumerate(rooms):
        for kind, numbers in room.items():
            choices[row, kinds.numbers[kind]] = len(counts), len(counts) + len(numbers)
            counts += numbers
    return choices
