"""Writes down commands that win a generated scenario. They are short, though not always the shortest."""

from collections.abc import Iterable
from typing import NamedTuple

from ...envs.household.scenario import Condition, Item, Receptacle, word_of
from ...envs.household.treatments import ON, SLICED
from ...envs.household.wording import TREAT, load_wording
from .draft import HomeDraft

_STEPS_THROUGH_OPEN_DOOR = 1
_STEPS_THROUGH_CLOSED_DOOR = 3


class Witness(NamedTuple):
    """A way to win."""

    commands: list[str]
    handled: list[str]
    """The receptacles and doors at which the commands open, take, put or treat something, in order."""


class _NoWay(Exception):
    """Something that a chore needs is missing or broken."""


def find_witness(draft: HomeDraft) -> Witness | None:
    """Return a way to win, or None if something that the chores need is missing or broken."""
    walker = _Walker(draft)
    try:
        for position, condition in enumerate(draft.goal):
            is_in_doubt = draft.omission and draft.omission.chore == position
            walker.meet(condition, draft.omission.meant if draft.omission and is_in_doubt else "")
    except _NoWay:
        return None
    return Witness(walker.commands, list(walker.handled))


class _Walker:
    """Does the chores greedily, with nothing hidden, and keeps the commands."""

    def __init__(self, draft: HomeDraft) -> None:
        self.commands = [f"ask which {word_of(draft.omission.meant)} do you mean?"] if draft.omission else []
        self.handled: dict[str, None] = {}
        self._draft = draft
        self._layout = draft.layout
        self._patterns = load_wording(draft.catalogue.preset or "afield").commands
        self._receptacles = {receptacle.name: receptacle for receptacle in draft.layout.receptacles}
        self._jammed = {name for name in draft.broken if not self._receptacles[name].function}
        # The state, which changes as commands are added.
        self._room = draft.start
        self._spot = ""
        self._sticking = set(draft.sticky)
        self._opened = {door.name for door in draft.layout.doors if not door.closed}
        self._examined: set[str] = set()
        self._moved: dict[str, Receptacle] = {}

    def meet(self, condition: Condition, meant: str) -> None:
        """Add the commands that make a condition hold. Raises `_NoWay` if the condition cannot be met.

        `meant` names the only item, or the only receptacle, that will do. It is "" if any will.
        """
        items = self._draft.items[condition.kind]
        target = None
        if meant in self._receptacles:
            target = self._nearest([self._receptacles[meant]])
        elif meant:
            items = [item for item in items if item.name == meant]
        for item in self._nearest_items(items, condition.count):
            if SLICED in condition.states:
                self._slice(item)
            if ON in condition.states:
                self._find(item)
                self._say("use", item=item.name)
            if not (condition.place or condition.held):
                continue
            self._take(item)
            if condition.states:
                self._treat(item, condition.states)
            if condition.place:
                target = target or self._nearest(self._targets(condition))
                self._put(item, target)

    def _targets(self, condition: Condition) -> list[Receptacle]:
        of_kind = [place for place in self._layout.receptacles if place.kind == condition.place]
        return [place for place in of_kind if condition.room in (None, word_of(place.room))]

    def _treat(self, item: Item, wanted_states: tuple[str, ...]) -> None:
        states = set(item.states)
        for treatment in self._draft.catalogue.treatment_table.in_working_order(wanted_states):
            if treatment.state in states:
                continue
            function = treatment.function
            appliances = [place for place in self._layout.receptacles if place.function == function]
            appliance = self._nearest(place for place in appliances if place.name not in self._draft.broken)
            self._go(appliance)
            self._try(TREAT, appliance.name, item.name, treatment.verb)
            states.difference_update(treatment.removes)

    def _slice(self, item: Item) -> None:
        """Fetch a blade, slice the item, and put the blade down."""
        all_items = [other for of_kind in self._draft.items.values() for other in of_kind]
        (blade,) = self._nearest_items([other for other in all_items if "sharp" in other.traits], 1)
        self._take(blade)
        self._find(item)
        self._say("slice", item=item.name, blade=blade.name)
        accepts = self._draft.catalogue.accepts
        resting_places = [
            place
            for place in self._layout.receptacles
            if place.kind not in accepts or blade.kind in accepts[place.kind]
        ]
        self._put(blade, self._nearest(resting_places))

    def _take(self, item: Item) -> None:
        place = self._find(item)
        self._try("take", place.name, item.name)

    def _find(self, item: Item) -> Receptacle:
        """Bring an item into view, and return where it is."""
        place = self._place_of(item)
        self._reach_into(place)
        is_overlooked = item.name in self._draft.overlooked and item.name not in self._moved
        if is_overlooked and place.name not in self._examined:
            self._examined.add(place.name)
            self._say("inspect", place=place.name)
        return place

    def _put(self, item: Item, place: Receptacle) -> None:
        self._reach_into(place)
        self._try("put", place.name, item.name)
        self._moved[item.name] = place

    def _reach_into(self, place: Receptacle) -> None:
        self._go(place)
        if place.lid == "closed":
            self._open(place.name)

    def _open(self, name: str) -> None:
        if name not in self._opened:
            self._opened.add(name)
            self._try("open", name)

    def _go(self, place: Receptacle) -> None:
        for door, room in self._route_to(place.room):
            if door not in self._opened:
                self._say("go", place=door)
                self._open(door)
            self._say("enter", beyond=room)
            self._room = room
            self._spot = ""
        spot = place.spot or place.name
        if self._spot != spot:
            self._spot = spot
            self._say("go", place=place.name)

    def _route_to(self, room: str) -> list[tuple[str, str]]:
        """The doors to pass, each with the room behind it."""
        routes: dict[str, list[tuple[str, str]]] = {self._room: []}
        while room not in routes:  # The doors form a tree, so the first route found is the only one.
            for door in self._layout.doors:
                for here, there in (door.rooms, door.rooms[::-1]):
                    if here in routes and there not in routes:
                        routes[there] = [*routes[here], (door.name, there)]
        return routes[room]

    def _steps_to(self, place: Receptacle) -> int:
        steps = 0
        for door, _ in self._route_to(place.room):
            steps += _STEPS_THROUGH_OPEN_DOOR if door in self._opened else _STEPS_THROUGH_CLOSED_DOOR
        if self._spot != (place.spot or place.name):
            steps += 1
        if place.lid == "closed" and place.name not in self._opened:
            steps += 1
        return steps

    def _nearest(self, places: Iterable[Receptacle]) -> Receptacle:
        usable = [place for place in places if place.name not in self._jammed]
        if not usable:
            raise _NoWay
        return min(usable, key=self._steps_to)

    def _nearest_items(self, items: Iterable[Item], count: int) -> list[Item]:
        usable = [item for item in items if self._place_of(item).name not in self._jammed]
        if len(usable) < count:
            raise _NoWay
        usable.sort(key=lambda item: self._steps_to(self._place_of(item)))
        return usable[:count]

    def _place_of(self, item: Item) -> Receptacle:
        return self._moved.get(item.name) or self._receptacles[item.places[0]]

    def _try(self, key: str, place: str, item: str = "", verb: str = "") -> None:
        """Add a command that handles a place. If the place is still sticky, add the command twice."""
        self.handled[place] = None
        self._say(key, place=place, item=item, verb=verb)
        if place in self._sticking:
            self._sticking.remove(place)
            self.commands.append(self.commands[-1])

    def _say(self, key: str, **fields: str) -> None:
        """Add the command that the wording has under `key`, with its fields filled in."""
        self.commands.append(self._patterns[key].format_map(fields))
