"""A home and a chore, as data, and the checks that make it safe to hand to the kernels."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, ConfigDict, Field, model_validator
from pydantic.dataclasses import dataclass

from ...core.errors import did_you_mean
from ...core.models import FailsFast
from ..scenario import ANY_CASE, BY_KEY, Scenario, StepLimit, digest, spelled

MAX_ROOMS, MAX_DOORS, MAX_RECEPTACLES, MAX_ITEMS, MAX_CONDITIONS = 64, 128, 1000, 2000, 15
MAX_STICKY = 15

Kind = Annotated[str, spelled("[A-Za-z]{1,30}", "one word of the letters a to z, such as 'coffeetable'")]
Name = Annotated[str, spelled("[A-Za-z]{1,30} [0-9]{1,4}", "a word and a number, such as 'mug 1'")]
State = Annotated[Literal["hot", "cold", "clean", "sliced", "on"], ANY_CASE]
Trait = Annotated[
    Literal["portable", "heatable", "coolable", "cleanable", "sliceable", "switchable", "sharp", "hollow"],
    ANY_CASE,
]
Function = Annotated[Literal["heats", "cools", "cleans"], ANY_CASE]
Text = Annotated[str, Field(min_length=1, max_length=2000)]

_AS_SET = AfterValidator(lambda names: tuple(sorted(set(names))))  # Their order must not change the id.
_NO_EXTRAS = ConfigDict(extra="forbid")


def word_of(name: str) -> str:
    return name.partition(" ")[0]


@dataclass(frozen=True, slots=True, config=_NO_EXTRAS)
class Door:
    name: Name
    rooms: tuple[Name, Name]
    closed: bool = True


@dataclass(frozen=True, slots=True, config=_NO_EXTRAS)
class Receptacle:
    name: Name
    room: Name
    lid: Annotated[Literal["none", "open", "closed"], ANY_CASE] = "none"
    function: Function | None = None
    kind: Kind = ""
    """By default the name's word. Some of ALFWorld's "bathtubbasin"s are of the kind "sinkbasin"."""
    spot: Name | None = None
    """Receptacles of a room that share a spot are all in reach at once. By default each has its own."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "kind", self.kind or word_of(self.name))


@dataclass(frozen=True, slots=True, config=_NO_EXTRAS)
class Item(FailsFast):
    name: Name
    places: Annotated[tuple[Name, ...], Field(max_length=8)]
    """The receptacle that it is in. ALFWorld has items that are in several at once, or in none."""
    traits: Annotated[tuple[Trait, ...], _AS_SET] = ("portable",)
    states: Annotated[tuple[State, ...], _AS_SET] = ()
    kind: Kind = ""
    lies_at: Annotated[tuple[Name, ...], Field(max_length=8)] | None = None
    """The spots from which it can be sliced. By default, those of its receptacles."""
    holds: Annotated[tuple[Name, ...], Field(max_length=32)] = ()
    """What examining a hollow item names. It never changes."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "kind", self.kind or word_of(self.name))


@dataclass(frozen=True, slots=True, config=_NO_EXTRAS)
class Condition(FailsFast):
    """There are `count` items of a kind with these states, all in one receptacle if anything says where."""

    kind: Kind
    count: Annotated[int, Field(ge=1, le=4)] = 1
    states: Annotated[tuple[State, ...], _AS_SET] = ()
    place: Kind | None = None
    room: Kind | None = None
    nearby: bool = False
    """The receptacle is in the agent's reach."""
    held: bool = False

    @model_validator(mode="after")
    def _can_be_met(self) -> Self:
        if self.held and (self.count > 1 or self.place or self.room or self.nearby):
            raise ValueError("what is held is one item, and is in no place")
        if {"hot", "cold"} <= set(self.states):
            raise ValueError("heating and cooling undo each other")
        return self


@dataclass(frozen=True, slots=True, config=_NO_EXTRAS)
class Clarification:
    """What the instruction leaves out of one of the goal's conditions, and the user says when asked."""

    answer: Text
    about: Annotated[Literal["kind", "place"], ANY_CASE] = "kind"
    condition: Annotated[int, Field(ge=0)] = 0


class HouseholdScenario(Scenario, frozen=True):
    world: Literal["household"] = "household"
    max_steps: StepLimit = 50
    rooms: Annotated[tuple[Name, ...], Field(min_length=1, max_length=MAX_ROOMS)]
    doors: Annotated[tuple[Door, ...], Field(max_length=MAX_DOORS)] = ()
    receptacles: Annotated[tuple[Receptacle, ...], Field(min_length=1, max_length=MAX_RECEPTACLES)]
    items: Annotated[tuple[Item, ...], Field(max_length=MAX_ITEMS)]
    accepts: Annotated[dict[Kind, Annotated[tuple[Kind, ...], _AS_SET]], BY_KEY] = Field(default={})
    """For each kind of receptacle, the kinds of item that can be put in it. One not listed takes any."""
    goal: Annotated[tuple[Condition, ...], Field(min_length=1, max_length=MAX_CONDITIONS)]
    start: Name | None = None
    """A room, or a receptacle to stand at. By default, the first room."""
    wording: Annotated[Literal["afield", "alfworld", "alfworld-put"], ANY_CASE] = "afield"
    reach_through: bool = False
    """As in ALFWorld, `use` and `slice` work on what is shut away."""
    broken: Annotated[tuple[Name, ...], _AS_SET] = ()
    """Appliances that never work, and other receptacles and doors that never open."""
    sticky: Annotated[tuple[Name, ...], Field(max_length=MAX_STICKY), _AS_SET] = ()
    """Receptacles and doors at which the first try to open, take, put or treat something fails."""
    overlooked: Annotated[tuple[Name, ...], _AS_SET] = ()
    """Items that show only once their receptacle is examined."""
    notes: Annotated[dict[Name, Text], BY_KEY] = Field(default={})
    """What is written up in a room or at a receptacle."""
    clarification: Clarification | None = None

    @model_validator(mode="after")
    def _refers_to_itself(self) -> Self:
        rooms, receptacles = set(self.rooms), {receptacle.name for receptacle in self.receptacles}
        names = [*self.rooms, *[door.name for door in self.doors], *[one.name for one in self.receptacles]]
        names += [item.name for item in self.items]
        if len(set(names)) < len(names):
            raise ValueError(f"the name '{Counter(names).most_common(1)[0][0]}' is used twice")
        _known("room", [receptacle.room for receptacle in self.receptacles], rooms)
        _known("room", [room for door in self.doors for room in door.rooms], rooms)
        _known("receptacle", [place for item in self.items for place in item.places], receptacles)
        spots = {receptacle.spot or receptacle.name for receptacle in self.receptacles}
        _known("spot", [spot for item in self.items for spot in item.lies_at or ()], spots)
        _known("room or receptacle", [self.start or self.rooms[0]], rooms | receptacles)
        if len({frozenset(door.rooms) for door in self.doors if door.rooms[0] != door.rooms[1]}) < len(
            self.doors
        ):
            raise ValueError("a door joins two different rooms, and no two doors join the same ones")
        if any(len(set(item.places)) < len(item.places) for item in self.items if len(item.places) > 1):
            raise ValueError("an item is listed twice in one receptacle")
        if self.wording != "afield" and len(rooms) > 1:
            raise ValueError("ALFWorld's wording has no words for a home of several rooms")
        _known("kind of item", [part.kind for part in self.goal], {item.kind for item in self.items})
        _known(
            "kind of receptacle",
            [*self.accepts, *(p.place for p in self.goal if p.place)],
            {r.kind for r in self.receptacles},
        )
        _known("kind of room", [part.room for part in self.goal if part.room], set(map(word_of, rooms)))
        for part in self.goal:
            if part.count > 1 and sum(item.kind == part.kind for item in self.items) < part.count:
                raise ValueError(
                    f"the goal asks for {part.count} of the kind '{part.kind}', and there are fewer"
                )
        if shared := spots.intersection(door.name for door in self.doors):
            raise ValueError(f"'{min(shared)}' is a door, and cannot be a receptacle's spot")
        return self

    @model_validator(mode="after")
    def _surprises_fit(self) -> Self:
        if not (self.broken or self.sticky or self.overlooked or self.notes or self.clarification):
            return self
        if self.wording != "afield" or self.reach_through:
            raise ValueError("ALFWorld's wording and rules have no surprises")
        receptacles = [receptacle.name for receptacle in self.receptacles]
        places = {*receptacles, *(door.name for door in self.doors)}
        _known("receptacle or door", [*self.broken, *self.sticky], places)
        _known("item", self.overlooked, {item.name for item in self.items})
        _known("room or receptacle", self.notes, {*self.rooms, *receptacles})
        working = {one.name for one in self.receptacles if one.function or one.lid == "closed"}
        if idle := set(self.broken) - working - {door.name for door in self.doors if door.closed}:
            raise ValueError(f"'{min(idle)}' is not closed and is no appliance, so it cannot be broken")
        if both := set(self.broken).intersection(self.sticky):
            raise ValueError(f"'{min(both)}' cannot be both broken and sticky")
        if (unsaid := self.clarification) and not (
            unsaid.condition < len(self.goal) and getattr(self.goal[unsaid.condition], unsaid.about)
        ):
            raise ValueError(f"the goal has no condition {unsaid.condition} with a {unsaid.about} to clarify")
        return self

    @cached_property
    def layout_id(self) -> str:
        furniture: dict[str, list[str]] = {room: [] for room in self.rooms}
        for receptacle in self.receptacles:
            furniture[receptacle.room].append(receptacle.kind)
        return layout_id(furniture, [door for door in self.doors if door.name not in self.broken])

    def shown_refusal(self, reason: str) -> str:
        """ALFWorld has one reply to every command that it refuses."""
        return "Nothing happens." if reason and self.wording != "afield" else reason


def layout_id(furniture: Mapping[str, Iterable[str]], doors: Iterable[Door]) -> str:
    """Hash each room's kind and kinds of furniture, then those of its neighbours, and theirs, and so on.

    Two homes that differ only in names or order always share an id, which is what keeps splits apart.
    """
    rooms = list(furniture)
    labels = {room: " ".join([word_of(room), *sorted(kinds)]) for room, kinds in furniture.items()}
    neighbours: dict[str, list[str]] = {room: [] for room in rooms}
    for first, second in (door.rooms for door in doors):
        neighbours[first].append(second)
        neighbours[second].append(first)
    for _ in rooms[1:]:
        labels = {
            room: digest("|".join([labels[room], *sorted(map(labels.__getitem__, neighbours[room]))]))
            for room in rooms
        }
    return digest("/".join(sorted(labels.values())))


def _known(what: str, names: Iterable[str], valid: Collection[str]) -> None:
    for name in names:
        if name not in valid:
            raise ValueError(f"there is no {what} '{name}'{did_you_mean(name, valid)}")
