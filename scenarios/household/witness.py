"""Writes down commands that win a generated scenario. They are short, though not always the shortest."""

from collections.abc import Iterable, Mapping, Sequence

from ...envs.household.scenario import Condition, Item, Receptacle, word_of
from ...envs.household.wording import Wording
from .chores import FUNCTION_FOR
from .layouts import Layout

_VERB_FOR = {"hot": "heat", "cold": "cool", "clean": "clean"}


class Walker:
    """Does the chores with everything in view, and keeps the commands."""

    def __init__(
        self,
        layout: Layout,
        items: Mapping[str, list[Item]],
        accepts: Mapping[str, Sequence[str]],
        start: str,
        wording: Wording,
    ) -> None:
        self.commands: list[str] = []
        self._layout, self._items, self._accepts, self._wording = layout, items, accepts, wording
        self._room, self._spot = start, ""
        self._receptacles = {receptacle.name: receptacle for receptacle in layout.receptacles}
        self._opened = {door.name for door in layout.doors if not door.closed}
        self._moved: dict[str, Receptacle] = {}

    def meet(self, part: Condition) -> None:
        items = sorted(self._items[part.kind], key=lambda item: self._effort(self._place_of(item)))[
            : part.count
        ]
        target = None
        for item in items:
            if "sliced" in part.states:
                self._slice(item)
            if "on" in part.states:
                self._reach(self._place_of(item))
                self._say("use", item=item.name)
                continue
            self._take(item)
            for state in (
                state for state in part.states if state in FUNCTION_FOR and state not in item.states
            ):
                appliance = self._nearest(
                    r for r in self._layout.receptacles if r.function == FUNCTION_FOR[state]
                )
                self._go(appliance)
                self._say(_VERB_FOR[state], item=item.name, place=appliance.name)
            if part.place:
                target = target or self._nearest(
                    r
                    for r in self._layout.receptacles
                    if r.kind == part.place and part.room in (None, word_of(r.room))
                )
                self._put(item, target)

    def _slice(self, item: Item) -> None:
        blades = [blade for of_kind in self._items.values() for blade in of_kind if "sharp" in blade.traits]
        blade = min(blades, key=lambda blade: self._effort(self._place_of(blade)))
        self._take(blade)
        self._reach(self._place_of(item))
        self._say("slice", item=item.name, blade=blade.name)
        kind = blade.kind
        rests = (r for r in self._layout.receptacles if kind in self._accepts.get(r.kind, [kind]))
        self._put(blade, self._nearest(rests))

    def _take(self, item: Item) -> None:
        self._reach(place := self._place_of(item))
        self._say("take", item=item.name, place=place.name)

    def _put(self, item: Item, place: Receptacle) -> None:
        self._reach(place)
        self._say("put", item=item.name, place=place.name)
        self._moved[item.name] = place

    def _reach(self, place: Receptacle) -> None:
        self._go(place)
        if place.lid == "closed":
            self._open(place.name)

    def _open(self, name: str) -> None:
        if name not in self._opened:
            self._opened.add(name)
            self._say("open", place=name)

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
        return min(places, key=self._effort)

    def _place_of(self, item: Item) -> Receptacle:
        return self._moved.get(item.name) or self._receptacles[item.places[0]]

    def _say(self, verb: str, **fields: str) -> None:
        self.commands.append(self._wording.commands[verb].format_map(fields))
