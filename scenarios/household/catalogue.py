"""What homes and chores are made of, read from the data files beside this one."""

from functools import cache, cached_property
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import BaseModel, Field, model_validator

from ...core.data import packaged
from ...core.jit import Array
from ...envs.household.scenario import Function, Kind, State, Trait

HOME, WORKSHOP = "home", "workshop"
"""The domains. The second has only the rooms that are held out."""

Share = Annotated[float, Field(ge=0, le=1)]
Counts = dict[Kind, Annotated[tuple[int, ...], Field(min_length=1)]]


class ReceptacleKind(BaseModel, frozen=True, extra="forbid"):
    lid: Share = 0
    """The share that open and close."""
    crowded: Share = 0
    """The share of those that stand on the same spot as the one before."""
    function: Function | None = None
    takes_any: bool = False
    on: bool = False
    """Things are on it, rather than in it."""
    target: float = 1
    """How often goals name it, relative to the others."""


class ItemKind(BaseModel, frozen=True, extra="forbid"):
    places: dict[Kind, float]
    refused_by: tuple[Kind, ...] = ()
    """Places where it can start, but cannot be put."""
    traits: tuple[Trait, ...] = ()
    fixed: bool = False
    lamp: bool = False
    a: str | None = None
    plural: str | None = None

    @cached_property
    def all_traits(self) -> tuple[Trait, ...]:
        return self.traits if self.fixed else ("portable", *self.traits)

    @cached_property
    def fits(self) -> tuple[str, ...]:
        return tuple(kind for kind in self.places if kind not in self.refused_by)


class RoomKind(BaseModel, frozen=True, extra="forbid"):
    weight: float
    most: int = 1
    opens_onto: tuple[Kind, ...] = ()
    furniture: Counts
    items: Counts


class Catalogue(BaseModel, frozen=True, extra="forbid"):
    receptacles: dict[Kind, ReceptacleKind]
    items: dict[Kind, ItemKind]
    rooms: dict[Kind, RoomKind]
    tasks: dict[str, float] = {}
    """How often each task type comes up. By default they all do, equally."""

    @model_validator(mode="after")
    def _refers_to_itself(self) -> Self:
        rooms = self.rooms.values()
        unknown = {kind for item in self.items.values() for kind in item.places} - self.receptacles.keys()
        unknown |= {kind for room in rooms for kind in room.furniture} - self.receptacles.keys()
        unknown |= {kind for room in rooms for kind in room.items} - self.items.keys()
        unknown |= {kind for room in rooms for kind in room.opens_onto} - self.rooms.keys()
        if unknown:
            raise ValueError(f"unknown kinds: {', '.join(sorted(unknown))}")
        return self

    def weights(self, items: list[str], places: list[str]) -> Array:
        """How likely each of these kinds of item is to start in each of these kinds of receptacle."""
        rows, columns, table = self._weights
        return table.take([rows[kind] for kind in items], axis=0).take(
            [columns[kind] for kind in places], axis=1
        )

    @cached_property
    def _weights(self) -> tuple[dict[str, int], dict[str, int], Array]:
        rows, columns = (
            {kind: n for n, kind in enumerate(kinds)} for kinds in (self.items, self.receptacles)
        )
        return (
            rows,
            columns,
            np.array([[item.places.get(kind, 0) for kind in columns] for item in self.items.values()], float),
        )

    @cached_property
    def accepts(self) -> dict[str, frozenset[str]]:
        return {
            kind: frozenset(name for name, item in self.items.items() if kind in item.fits)
            for kind, receptacle in self.receptacles.items()
            if not receptacle.takes_any
        }


class TaskType(BaseModel, frozen=True, extra="forbid"):
    shape: Literal["placed", "in_room", "lit", "held", "anywhere"] = "placed"
    count: int = 1
    states: tuple[State, ...] = ()
    parts: int = 1
    alone: bool = True
    say: tuple[str, ...] = ()
    alfworld: tuple[str, ...] = ()


class HeldOut(BaseModel, frozen=True, extra="forbid"):
    rooms: frozenset[Kind] = frozenset()
    tasks: frozenset[str] = frozenset()
    pairs: dict[str, frozenset[Kind]] = {}


class Phrasings(BaseModel, frozen=True, extra="forbid"):
    patterns: dict[str, dict[str, tuple[str, ...]]]
    """By phrasing, and then by task type."""
    synonyms: dict[Kind, str]


@cache
def held_out_phrasings() -> Phrasings:
    return packaged(__package__, "held_out_phrasings.toml", Phrasings)


@cache
def catalogue(preset: str | None) -> Catalogue:
    return packaged(__package__, f"{preset}.json" if preset else "homes.toml", Catalogue)


@cache
def task_types() -> dict[str, TaskType]:
    return packaged(__package__, "tasks.toml", dict[str, TaskType])


@cache
def held_out(preset: str | None) -> HeldOut:
    return HeldOut() if preset else packaged(__package__, "held_out.toml", HeldOut)
