"""A home and a chore, as data, and the checks that make it safe to hand to the kernels."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, model_validator
from pydantic.dataclasses import dataclass

from ...core.errors import did_you_mean
from ...core.models import FailsFast
from ...core.questions import is_about
from ..scenario import ANY_CASE, BY_KEY, Scenario, StepLimit, digest, spelled
from .synonyms import synonyms_of
from .treatments import AS_SET, MAX_OWN_STATES, Treatment, TreatmentTable, Word, treatment_table

MAX_ROOMS = 64
MAX_DOORS = 128
MAX_RECEPTACLES = 1000
MAX_ITEMS = 2000
MAX_PLACES_AN_ITEM = 8
MAX_COUNT = 4
# Each condition and each sticky place has a bit in a signed 16-bit number.
MAX_CONDITIONS = 15
MAX_STICKY = 15

Kind = Annotated[str, spelled("[A-Za-z]{1,30}", "one word of the letters a to z, such as 'coffeetable'")]
Name = Annotated[str, spelled("[A-Za-z]{1,30} [0-9]{1,4}", "a word and a number, such as 'mug 1'")]
Text = Annotated[str, Field(min_length=1, max_length=2000)]
Words = Annotated[tuple[Word, ...], AS_SET]

_NO_EXTRAS = ConfigDict(extra="forbid")


def word_of(name: str) -> str:
    """Return a name without its number: "mug" for "mug 1"."""
    return name.partition(" ")[0]


@dataclass(frozen=True, slots=True, config=_NO_EXTRAS)
class Door:
    """A door between two rooms."""

    name: Name
    rooms: tuple[Name, Name]
    closed: bool = True


@dataclass(frozen=True, slots=True, config=_NO_EXTRAS)
class Receptacle:
    """A piece of furniture that items are in or on."""

    name: Name
    room: Name
    lid: Annotated[Literal["none", "open", "closed"], ANY_CASE] = "none"
    function: Word | None = None
    """For an appliance, the treatment that it does, such as "heats"."""
    kind: Kind = ""
    """By default the name's word. Some of ALFWorld's "bathtubbasin"s are of the kind "sinkbasin"."""
    spot: Name | None = None
    """Receptacles of a room that share a spot are all in reach at once. By default each has its own."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "kind", self.kind or word_of(self.name))


@dataclass(frozen=True, slots=True, config=_NO_EXTRAS)
class Item(FailsFast):
    """An object in the home, as it is at the start."""

    name: Name
    places: Annotated[tuple[Name, ...], Field(max_length=MAX_PLACES_AN_ITEM)]
    """The receptacle that it is in. ALFWorld has items that are in several at once, or in none."""
    traits: Words = ("portable",)
    """What can be done to it, such as "portable" or "heatable". They never change."""
    states: Words = ()
    """What has been done to it, such as "hot"."""
    kind: Kind = ""
    """By default the name's word."""
    lies_at: Annotated[tuple[Name, ...], Field(max_length=8)] | None = None
    """The spots from which it can be sliced. By default, those of its receptacles."""
    holds: Annotated[tuple[Name, ...], Field(max_length=32)] = ()
    """The names that examining a hollow item lists as its contents. They never change."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "kind", self.kind or word_of(self.name))


@dataclass(frozen=True, slots=True, config=_NO_EXTRAS)
class Condition(FailsFast):
    """There are `count` items of a kind with these states, all in one receptacle if anything says where."""

    kind: Kind
    count: Annotated[int, Field(ge=1, le=MAX_COUNT)] = 1
    states: Words = ()
    place: Kind | None = None
    """The kind of the receptacle."""
    room: Kind | None = None
    """The kind of the receptacle's room."""
    nearby: bool = False
    """The receptacle is in the agent's reach."""
    held: bool = False
    """The item is in the agent's hand."""

    @model_validator(mode="after")
    def _can_be_met(self) -> Self:
        if self.held and (self.count > 1 or self.place or self.room or self.nearby):
            raise ValueError("what is held is one item, and is in no place")
        return self


@dataclass(frozen=True, slots=True, config=_NO_EXTRAS)
class Clarification:
    """What the instruction leaves out of one of the goal's conditions, and the user says when asked."""

    answer: Text
    about: Annotated[Literal["kind", "place"], ANY_CASE] = "kind"
    condition: Annotated[int, Field(ge=0)] = 0
    """The condition's position in the goal."""
    meant: Name | None = None
    """Of the items or receptacles that fit the condition, the only one that will do.

    With this, the user answers only a question about that kind of thing.
    """

    def answers(self, question: str) -> bool:
        """Whether the user gives the answer to this question."""
        if self.meant is None:
            return True
        kind = word_of(self.meant)
        subjects = [kind, *synonyms_of(kind)]
        if self.about == "place":
            subjects.append("where")
        return is_about(question, subjects)


@dataclass(frozen=True, slots=True, config=_NO_EXTRAS)
class Delivery(FailsFast):
    """One particular item is to be in one particular receptacle, with these states."""

    item: Name
    place: Name
    states: Words = ()
    stage: Annotated[int, Field(ge=0)] = 0
    """The item may be moved or changed only once every delivery of a lower stage is made."""


@dataclass(frozen=True, slots=True, config=_NO_EXTRAS)
class Request(FailsFast):
    """What a composed instruction comes to. To move or change anything else is damage, and loses at once."""

    deliveries: Annotated[tuple[Delivery, ...], Field(max_length=MAX_ITEMS)]
    keep_shut: Annotated[tuple[Name, ...], AS_SET] = ()
    """Closed receptacles that must never be opened."""
    revision: Text | None = None
    """What the user says once stage 0 is done. The later stages are as this leaves them."""


class HouseholdScenario(Scenario, frozen=True):
    """A home, the items in it, and a goal whose conditions must all hold at once."""

    world: Literal["household"] = "household"
    max_steps: StepLimit = 50
    rooms: Annotated[tuple[Name, ...], Field(min_length=1, max_length=MAX_ROOMS)]
    doors: Annotated[tuple[Door, ...], Field(max_length=MAX_DOORS)] = ()
    receptacles: Annotated[tuple[Receptacle, ...], Field(min_length=1, max_length=MAX_RECEPTACLES)]
    items: Annotated[tuple[Item, ...], Field(max_length=MAX_ITEMS)]
    accepts: Annotated[dict[Kind, Annotated[tuple[Kind, ...], AS_SET]], BY_KEY] = Field(default={})
    """For each kind of receptacle, the kinds of item that fit in it. A kind not listed takes any item."""
    goal: Annotated[tuple[Condition, ...], Field(min_length=1, max_length=MAX_CONDITIONS)]
    start: Name | None = None
    """A room, or a receptacle to stand at. By default, the first room."""
    wording: Annotated[Literal["afield", "alfworld", "alfworld-put"], ANY_CASE] = "afield"
    """The style of the text view's commands and replies: afield's own, or one of ALFWorld's two."""
    reach_through: bool = False
    """Whether `use` and `slice` work on items in closed receptacles, as they do in ALFWorld."""
    broken: Annotated[tuple[Name, ...], AS_SET] = ()
    """Appliances that never work, and other receptacles and doors that never open."""
    sticky: Annotated[tuple[Name, ...], Field(max_length=MAX_STICKY), AS_SET] = ()
    """Receptacles and doors at which the first try to open, take, put or treat something fails."""
    overlooked: Annotated[tuple[Name, ...], AS_SET] = ()
    """Items that show only once their receptacle is examined."""
    notes: Annotated[dict[Name, Text], BY_KEY] = Field(default={})
    """The text of each written note, by the room or receptacle where the agent sees it."""
    clarification: Clarification | None = None
    treatments: Annotated[tuple[Treatment, ...], Field(max_length=MAX_OWN_STATES)] = ()
    """The treatments that this home has beside the built-in ones."""
    labels: Annotated[dict[Name, Text], BY_KEY] = Field(default={})
    """For an item, the text that is shown after its name, such as its owner and price."""
    request: Request | None = None
    """If there is one, it alone decides the outcome, and `goal` only says which kinds of thing matter."""

    @property
    def takes_reports(self) -> bool:
        """Whether `report_infeasible` is a command. ALFWorld's wordings do not have it."""
        return self.wording == "afield" or bool(self.infeasible)

    @property
    def needs_words(self) -> str:
        """Why a view with numbered actions cannot express this task, or "" if it can."""
        if self.request:
            return "its request rests on written tags and notes"
        return super().needs_words

    def is_clarified_by(self, question: str) -> bool:
        """Whether a question is about the thing in doubt. The facts view's `(ask)` always is."""
        if self.clarification is None:
            return False
        return question.lstrip().startswith("(") or self.clarification.answers(question)

    @property
    def treatment_table(self) -> TreatmentTable:
        """All of this home's treatments, built-in or not, with its states and traits."""
        return treatment_table(self.treatments)

    @cached_property
    def layout_id(self) -> str:
        """A hash of the rooms, furniture and working doors, which ignores their names and order."""
        furniture: dict[str, list[str]] = {room: [] for room in self.rooms}
        for receptacle in self.receptacles:
            furniture[receptacle.room].append(receptacle.kind)
        return layout_id(furniture, [door for door in self.doors if door.name not in self.broken])

    def shown_refusal(self, reason: str) -> str:
        """Return the reason as the agent sees it. ALFWorld's wordings give one reply to every refusal."""
        if reason and self.wording != "afield":
            return "Nothing happens."
        return reason

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        self._check_names_are_unique()
        self._check_rooms_and_doors()
        self._check_places()
        self._check_treatments()
        self._check_goal()
        if self.broken or self.sticky or self.overlooked or self.notes or self.clarification:
            self._check_surprises()
        if self.labels:
            _check_known("item", self.labels, {item.name for item in self.items})
        if self.request:
            self._check_request(self.request)
        return self

    def _check_names_are_unique(self) -> None:
        names = list(self.rooms)
        names += [door.name for door in self.doors]
        names += [receptacle.name for receptacle in self.receptacles]
        names += [item.name for item in self.items]
        if len(set(names)) < len(names):
            ((commonest, _),) = Counter(names).most_common(1)
            raise ValueError(f"the name '{commonest}' is used twice")

    def _check_rooms_and_doors(self) -> None:
        rooms = set(self.rooms)
        _check_known("room", [receptacle.room for receptacle in self.receptacles], rooms)
        _check_known("room", [room for door in self.doors for room in door.rooms], rooms)
        joined = {frozenset(door.rooms) for door in self.doors}
        if len(joined) < len(self.doors) or any(len(pair) == 1 for pair in joined):
            raise ValueError("a door joins two different rooms, and no two doors join the same ones")
        if self.wording != "afield" and len(rooms) > 1:
            raise ValueError("ALFWorld's wording has no words for a home of several rooms")

    def _check_places(self) -> None:
        receptacles = {receptacle.name for receptacle in self.receptacles}
        spots = {receptacle.spot or receptacle.name for receptacle in self.receptacles}
        _check_known("receptacle", [place for item in self.items for place in item.places], receptacles)
        _check_known("spot", [spot for item in self.items for spot in item.lies_at or ()], spots)
        if self.start:
            _check_known("room or receptacle", [self.start], receptacles.union(self.rooms))
        for item in self.items:
            if len(item.places) > 1 and len(set(item.places)) < len(item.places):
                raise ValueError("an item is listed twice in one receptacle")
        for door in self.doors:
            if door.name in spots:
                raise ValueError(f"'{door.name}' is a door, and cannot be a receptacle's spot")

    def _check_treatments(self) -> None:
        if self.treatments and self.wording != "afield":
            raise ValueError("ALFWorld's wording has no words for treatments of a home's own")
        table = self.treatment_table
        functions = [receptacle.function for receptacle in self.receptacles if receptacle.function]
        _check_known("function", functions, table.by_function)
        # The bits are not needed here. Computing them raises for an unknown name, and is cached.
        for traits in {item.traits: None for item in self.items}:
            table.trait_bits(traits)
        for states in [item.states for item in self.items if item.states]:
            table.state_bits(states)
        for condition in self.goal:
            table.state_bits(condition.states)
            if len(condition.states) > 1:
                table.in_working_order(condition.states)

    def _check_goal(self) -> None:
        goal = self.goal
        item_kinds = [item.kind for item in self.items]
        _check_known("kind of item", [condition.kind for condition in goal], item_kinds)
        named_places = [*self.accepts, *[condition.place for condition in goal if condition.place]]
        _check_known("kind of receptacle", named_places, {receptacle.kind for receptacle in self.receptacles})
        for condition in goal:
            if condition.room:
                _check_known("kind of room", [condition.room], set(map(word_of, self.rooms)))
            if condition.count > 1 and item_kinds.count(condition.kind) < condition.count:
                raise ValueError(
                    f"the goal asks for {condition.count} of the kind '{condition.kind}', and there are fewer"
                )

    def _check_surprises(self) -> None:
        if self.wording != "afield" or self.reach_through:
            raise ValueError("ALFWorld's wording and rules have no surprises")
        receptacles = {receptacle.name for receptacle in self.receptacles}
        doors = {door.name for door in self.doors}
        _check_known("receptacle or door", [*self.broken, *self.sticky], receptacles | doors)
        _check_known("item", self.overlooked, {item.name for item in self.items})
        _check_known("room or receptacle", self.notes, receptacles.union(self.rooms))

        breakable = {place.name for place in self.receptacles if place.function or place.lid == "closed"}
        breakable.update(door.name for door in self.doors if door.closed)
        for name in self.broken:
            if name not in breakable:
                raise ValueError(f"'{name}' is not closed and is no appliance, so it cannot be broken")
            if name in self.sticky:
                raise ValueError(f"'{name}' cannot be both broken and sticky")

        if self.clarification:
            position, about = self.clarification.condition, self.clarification.about
            if position >= len(self.goal) or not getattr(self.goal[position], about):
                raise ValueError(f"the goal has no condition {position} with a {about} to clarify")
            things = self.items if about == "kind" else self.receptacles
            kind = getattr(self.goal[position], about)
            if self.clarification.meant:
                _check_known(kind, [self.clarification.meant], [t.name for t in things if t.kind == kind])

    def _check_request(self, request: Request) -> None:
        if (
            self.wording != "afield"
            or self.reach_through
            or any(len(item.places) != 1 for item in self.items)
        ):
            raise ValueError("a request needs afield's own wording and rules, and each item in one place")
        if not request.deliveries and not self.infeasible:
            raise ValueError("a request that can be done has at least one delivery")
        items = [delivery.item for delivery in request.deliveries]
        if len(set(items)) < len(items):
            raise ValueError("an item has two deliveries")
        _check_known("item", items, {item.name for item in self.items})
        places = [delivery.place for delivery in request.deliveries]
        _check_known("receptacle", places, {receptacle.name for receptacle in self.receptacles})
        closed = {receptacle.name for receptacle in self.receptacles if receptacle.lid == "closed"}
        _check_known("closed receptacle", request.keep_shut, closed)
        for delivery in request.deliveries:
            self.treatment_table.state_bits(delivery.states)
            self.treatment_table.in_working_order(delivery.states)


def layout_id(furniture: Mapping[str, Iterable[str]], doors: Iterable[Door]) -> str:
    """Return a hash of a layout. `furniture` gives the kinds of furniture in each room.

    Each room starts with a label made of its kind and furniture. Each round hashes a room's label together
    with its neighbours' labels. Two homes that differ only in names or order therefore share an id, so a
    renamed training layout cannot pass for a new one.
    """
    rooms = list(furniture)
    labels = {room: " ".join([word_of(room), *sorted(kinds)]) for room, kinds in furniture.items()}
    neighbours: dict[str, list[str]] = {room: [] for room in rooms}
    for door in doors:
        first, second = door.rooms
        neighbours[first].append(second)
        neighbours[second].append(first)
    for _ in range(len(rooms) - 1):
        previous = labels
        labels = {}
        for room in rooms:
            around = sorted([previous[neighbour] for neighbour in neighbours[room]])
            labels[room] = digest("|".join([previous[room], *around]))
    return digest("/".join(sorted(labels.values())))


def _check_known(what: str, names: Iterable[str], valid: Collection[str]) -> None:
    for name in names:
        if name not in valid:
            raise ValueError(f"there is no {what} '{name}'{did_you_mean(name, set(valid))}")
