"""The catalogue: all that homes and chores are drawn from, and the data files that hold the built-in one."""

from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, model_validator

from ...core.data import packaged
from ...envs.household.scenario import Kind
from ...envs.household.treatments import Treatment, TreatmentTable, treatment_table

HOME, WORKSHOP = "home", "workshop"
"""The two domains. The workshop domain has only the kinds of room that are held out."""

Share = Annotated[float, Field(ge=0, le=1)]
Counts = dict[Kind, Annotated[tuple[int, ...], Field(min_length=1)]]
"""For each kind, how many a room may have. One entry is picked: (0, 1, 1) gives 1 two times in three."""


class ReceptacleKind(BaseModel, frozen=True, extra="forbid"):
    """A kind of furniture."""

    lid: Share = 0
    """The share of receptacles of this kind that open and close."""
    crowded: Share = 0
    """How often one with a lid shares a spot with the previous one of its kind, so both are in reach."""
    function: str | None = None
    """For an appliance, the treatment that it does, such as "heats"."""
    treats_contents: bool = False
    """Whether items that start in it have its treatment's state, as items in a fridge start cold."""
    takes_any: bool = False
    on: bool = False
    """Whether instructions say that things go "on" it, rather than "in" it."""
    target: float = 1
    """How often goals name this kind, relative to other kinds."""


class ItemKind(BaseModel, frozen=True, extra="forbid"):
    """A kind of object."""

    places: dict[Kind, float]
    """The kinds of receptacle that it can be put in, each with how likely it is to start in one."""
    refused_by: tuple[Kind, ...] = ()
    """Places where it can start, but cannot be put."""
    traits: tuple[str, ...] = ()
    states: tuple[str, ...] = ()
    """The states that an item of this kind starts with."""
    fixed: bool = False
    """It cannot be carried."""
    lamp: bool = False
    a: str | None = None
    """Its article, if that is not "a" or "an"."""
    plural: str | None = None

    @cached_property
    def all_traits(self) -> tuple[str, ...]:
        """Its traits, with "portable" unless it is fixed."""
        return self.traits if self.fixed else ("portable", *self.traits)

    @cached_property
    def fits(self) -> tuple[str, ...]:
        """The kinds of receptacle in which a goal may want it."""
        return tuple(kind for kind in self.places if kind not in self.refused_by)


class RoomKind(BaseModel, frozen=True, extra="forbid"):
    """A kind of room."""

    weight: float
    """How likely a home is to have one, relative to the others."""
    max_count: int = 1
    opens_onto: tuple[Kind, ...] = ()
    """The kinds of room that the generator prefers to join this room to."""
    furniture: Counts
    items: Counts


class TaskType(BaseModel, frozen=True, extra="forbid"):
    """A form of goal, and the ways to ask for it."""

    shape: Literal["placed", "in_room", "lit", "held", "anywhere"] = "placed"
    """Where the items must end up.

    "placed" is in a receptacle, and "in_room" is in a receptacle of a named room. "held" is in the agent's
    hand, and "lit" is in the agent's hand by a lamp that is on. "anywhere" asks only for states.
    """
    count: int = 1
    states: tuple[str, ...] = ()
    chores: int = 1
    """If more than 1, the goal is that many chores of other types."""
    alone: bool = True
    """Whether it can be a whole goal, rather than only one chore of several."""
    say: tuple[str, ...] = ()
    """A sentence pattern for each phrasing that `train` has, such as "put {a_item} {at_place}"."""
    alfworld: tuple[str, ...] = ()
    """The patterns that replace `say` in the `alfworld` preset."""

    @property
    def names_a_receptacle(self) -> bool:
        """Whether the items end in a receptacle."""
        return self.shape in ("placed", "in_room")

    @property
    def ends_in_hand(self) -> bool:
        """Whether the agent ends with full hands, so that no other chore can follow."""
        return self.shape in ("lit", "held")


class TaskPreferences(BaseModel, frozen=True, extra="forbid"):
    """How often a task type comes up, and in which homes. Only a preset has other values than these."""

    weight: float = 1.0
    """How often it comes up, relative to the others."""
    rooms: dict[Kind, Share] = {}
    """How often a kind of room is kept for it, once drawn. A kind that is not listed always is."""
    occupied_target: Annotated[float, Field(ge=0)] = 0.0
    """What a receptacle's `target` is multiplied by if one of the goal's items starts in that kind.

    It must be 0 unless the goal asks for a treatment too, or the goal would be met at the start.
    """
    avoids_appliance: bool = False
    """Whether the items neither start nor end in the appliance that is to treat them."""


class HeldOut(BaseModel, frozen=True, extra="forbid"):
    """What only the test splits have."""

    rooms: frozenset[Kind] = frozenset()
    tasks: frozenset[str] = frozenset()
    pairs: dict[str, frozenset[Kind]] = {}
    """For a task type, the kinds of item that it is about only in the `task` split."""


class Phrasings(BaseModel, frozen=True, extra="forbid"):
    """The phrasings of the `instruction` split."""

    patterns: dict[str, dict[str, tuple[str, ...]]]
    """The sentence patterns, by phrasing and then by task type."""
    synonyms: dict[Kind, str]
    templates: dict[str, tuple[str, ...]]
    """For each phrasing, the templates from which the patterns of a content file's chores are made."""


class Kinds(BaseModel, frozen=True, extra="forbid"):
    """The contents of homes.toml or alfworld.json."""

    receptacles: dict[Kind, ReceptacleKind]
    items: dict[Kind, ItemKind]
    rooms: dict[Kind, RoomKind]
    tasks: dict[str, TaskPreferences] = {}
    """The task types that come up. By default they all do, equally, and with no preferences."""

    @model_validator(mode="after")
    def _refers_to_itself(self) -> Self:
        """Check that the file defines every kind that it mentions."""
        rooms = self.rooms.values()
        unknown = {kind for item in self.items.values() for kind in item.places} - self.receptacles.keys()
        unknown |= {kind for room in rooms for kind in room.furniture} - self.receptacles.keys()
        unknown |= {kind for room in rooms for kind in room.items} - self.items.keys()
        unknown |= {kind for room in rooms for kind in room.opens_onto} - self.rooms.keys()
        if unknown:
            raise ValueError(f"unknown kinds: {', '.join(sorted(unknown))}")
        return self


@dataclass(frozen=True, eq=False, repr=False)
class Catalogue:
    """The kinds, task types and phrasings of a generator. It hashes by identity, so caches can key on it."""

    preset: str | None
    receptacles: dict[str, ReceptacleKind]
    items: dict[str, ItemKind]
    rooms: dict[str, RoomKind]
    task_types: dict[str, TaskType]
    task_weights: dict[str, float]
    """How often each task type that can be a whole goal comes up."""
    held_out: HeldOut
    held_out_phrasings: Phrasings
    treatments: tuple[Treatment, ...] = ()
    """The treatments that content files add to the built-in ones."""
    has_own_content: bool = False
    preferences: dict[str, TaskPreferences] = field(default_factory=dict)
    """By task type. One that is not listed has none."""

    @cached_property
    def treatment_table(self) -> TreatmentTable:
        """All the treatments, built-in or not."""
        return treatment_table(self.treatments)

    @cached_property
    def accepts(self) -> dict[str, frozenset[str]]:
        """For each kind of receptacle that does not take just anything, the kinds of item that it takes."""
        return {
            kind: frozenset(name for name, item in self.items.items() if kind in item.fits)
            for kind, receptacle in self.receptacles.items()
            if not receptacle.takes_any
        }

    @cached_property
    def rooms_by_domain(self) -> dict[str, dict[str, RoomKind]]:
        """The kinds of room of each domain."""
        domains: dict[str, dict[str, RoomKind]] = {HOME: {}, WORKSHOP: {}}
        for kind, room in self.rooms.items():
            domains[WORKSHOP if kind in self.held_out.rooms else HOME][kind] = room
        return domains

    @cached_property
    def functions_needed(self) -> dict[str, frozenset[str]]:
        """For each task type, the functions of the appliances that it needs."""
        by_state = self.treatment_table.by_state
        return {
            name: frozenset(by_state[state].function for state in task.states if state in by_state)
            for name, task in self.task_types.items()
        }

    @cached_property
    def suited_kinds(self) -> dict[str, frozenset[str]]:
        """For each task type, the kinds of item that it can be about."""
        suited = {}
        for name, task in self.task_types.items():
            traits = {self.treatment_table.trait_for[state] for state in task.states}
            if task.shape != "anywhere":
                traits.add("portable")
            suited[name] = frozenset(k for k, item in self.items.items() if traits.issubset(item.all_traits))
        return suited


@cache
def built_in_catalogue(preset: str | None) -> Catalogue:
    """Return afield's own catalogue or, for the preset "alfworld", one learned from ALFWorld's games."""
    return catalogue_of(packaged(__package__, f"{preset}.json" if preset else "homes.toml", Kinds), preset)


def catalogue_of(kinds: Kinds, preset: str | None) -> Catalogue:
    """Return a catalogue of these kinds, with the built-in task types and phrasings."""
    task_types = packaged(__package__, "tasks.toml", dict[str, TaskType])
    preferences = kinds.tasks or {name: TaskPreferences() for name, task in task_types.items() if task.alone}
    return Catalogue(
        preset=preset,
        receptacles=kinds.receptacles,
        items=kinds.items,
        rooms=kinds.rooms,
        task_types=task_types,
        task_weights={name: task.weight for name, task in preferences.items()},
        preferences=preferences,
        held_out=HeldOut() if preset else packaged(__package__, "held_out.toml", HeldOut),
        held_out_phrasings=packaged(__package__, "held_out_phrasings.toml", Phrasings),
    )
