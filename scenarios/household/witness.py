"""Writes down commands that win a generated scenario. They are short, though not always the shortest."""

from collections.abc import Iterable

from ...envs.household.scenario import Condition, Item, Receptacle, word_of
from ...envs.household.wording import load_wording
from .catalogue import catalogue
from .chores import FUNCTION_FOR
from .draft import Draft

_VERB_FOR = {"hot": "heat", "cold": "cool", "clean": "clean"}


class _NoWay(Exception):
    pass


def witness(draft: Draft) -> list[str] | None:
    """None if something that the chores need is missing or broken."""
    walker = _Walker(draft)
    try:
        for condition in draft.goal:
            walker.meet(condition)
    except _NoWay:
        return None
    return walker.commands


class _Walker:
    """Does the chores with everything in view, and keeps the commands."""

    def __init__(self, draft: Draft) -> None:
        self.commands = ["ask"] * bool(draft.unsaid)
        self._layout, self._items, self._broken = draft.layout, draft.items, draft.broken
        self._accepts, self._wording = catalogue(draft.preset).accepts, load_wording(draft.preset or "afield")
        self._sticking, self._overlooked = set(draft.sticky), draft.overlooked
        self._room, self._spot = draft.start, ""
        self._receptacles = {receptacle.name: receptacle for receptacle in draft.layout.receptacles}
        self._jammed = {name for name in draft.broken if not self._receptacles[name].function}
        self._opened = {door.name for door in draft.layout.doors if not door.closed}
        self._examined: set[str] = set()
        self._moved: dict[str, Receptacle] = {}

    def meet(self, part: Condition) -> None:
        items = self._handiest(self._items[part.kind], part.count)
        target = None
        for item in items:
            if "sliced" in part.states:
                self._slice(item)
            if "on" in part.states:
                self._find(item)
                self._say("use", item=item.name)
                continue
            self._take(item)
            for state in (
                state for state in part.states if state in FUNCTION_FOR and state not in item.states
            ):
                appliance = self._nearest(
                    r
                    for r in self._layout.receptacles
                    if r.function == FUNCTION_FOR[state] and r.name not in self._broken
                )
                self._go(appliance)
                self._try(_VERB_FOR[state], appliance.name, item.name)
            if part.place:
                target = target or self._nearest(
                    r
                    for r in self._layout.receptacles
                    if r.kind == part.place and part.room in (None, word_of(r.room))
                )
                self._put(item, target)

    def _slice(self, item: Item) -> None:
        blades = [blade for of_kind in self._items.values() for blade in of_kind if "sharp" in blade.traits]
        (blade,) = self._handiest(blades, 1)
        self._take(blade)
        self._find(item)
        self._say("slice", item=item.name, blade=blade.name)
        kind = blade.kind
        rests = (r for r in self._layout.receptacles if kind in self._accepts.get(r.kind, [kind]))
        self._put(blade, self._nearest(rests))

    def _take(self, item: Item) -> None:
        self._try("take", self._find(item), item.name)

    def _find(self, item: Item) -> str:
        self._reach(place := self._place_of(item))
        if (
            item.name in self._overlooked
            and item.name not in self._moved
            and place.name not in self._examined
        ):
            self._examined.add(place.name)
            self._say("inspect", place=place.name)
        return place.name

    def _put(self, item: Item, place: Receptacle) -> None:
        self._reach(place)
        self._try("put", place.name, item.name)
        self._moved[item.name] = place

    def _reach(self, place: Receptacle) -> None:
        self._go(place)
        if place.lid == "closed":
            self._open(place.name)

    def _open(self, name: str) -> None:
        if name not in self._opened:
            self._opened.add(name)
            self._try("open", name)

    def _go(self, place: Receptacle) -> None:
        for door, room in self._route(place.room):
            if door not in self._opened:
                self._say("go", place=door)
                self._open(door)
            self._say("enter", beyond=room)
            self._room, self._spot = room, ""
        if self._spot != (place.spot or place.name):
            self._spot = place.spot or place.name
            self._say("go", place=place.name)

    def _route(self, goal: str) -> list[tuple[str, str]]:
        """The doors to pass, each with the room behind it."""
        routes: dict[str, list[tuple[str, str]]] = {self._room: []}
        while goal not in routes:  # The doors form a tree, so the first route found is the only one.
            for door in self._layout.doors:
                for here, there in (door.rooms, door.rooms[::-1]):
                    if here in routes and there not in routes:
                        routes[there] = [*routes[here], (door.name, there)]
        return routes[goal]

    def _effort(self, place: Receptacle) -> int:
        travel = sum(1 if door in self._opened else 3 for door, _ in self._route(place.room))
        return (
            travel
            + (self._spot != (place.spot or place.name))
            + (place.lid == "closed" and place.name not in self._opened)
        )

    def _nearest(self, places: Iterable[Receptacle]) -> Receptacle:
        if not (usable := [place for place in places if place.name not in self._jammed]):
            raise _NoWay
        return min(usable, key=self._effort)

    def _handiest(self, items: Iterable[Item], count: int) -> list[Item]:
        if len(usable := [item for item in items if self._place_of(item).name not in self._jammed]) < count:
            raise _NoWay
        return sorted(usable, key=lambda item: self._effort(self._place_of(item)))[:count]

    def _place_of(self, item: Item) -> Receptacle:
        return self._moved.get(item.name) or self._receptacles[item.places[0]]

    def _try(self, verb: str, place: str, item: str = "") -> None:
        for _ in range(1 + (place in self._sticking)):
            self._say(verb, place=place, item=item)
        self._sticking.discard(place)

    def _say(self, verb: str, **fields: str) -> None:
        self.commands.append(self._wording.commands[verb].format_map(fields))
