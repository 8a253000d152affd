"""The household cut down to what bears on its goal, with whole errands as moves. No shortest plan is lost.

Left out are closing things, items of other kinds, and any receptacle that another in its room outdoes.
"""

from collections.abc import Iterator
from typing import NamedTuple

from ...envs.household.arrays import BROKEN, HELD, NOTHING, OVERLOOKED, Has, Homes, Is, Verb, Where

Move = tuple[int, int, int]
"""A verb, a place (or a slice's blade) and an item."""
GO, ENTER, OPEN, INSPECT, PUT, TAKE, USE, SLICE = (
    Verb[name].value for name in ("GO", "ENTER", "OPEN", "INSPECT", "PUT", "TAKE", "USE", "SLICE")
)
TREATMENTS = {
    Verb.HEAT.value: (Has.HEATABLE.value, Is.HOT.value, Is.COLD.value),
    Verb.COOL.value: (Has.COOLABLE.value, Is.COLD.value, Is.HOT.value),
    Verb.CLEAN.value: (Has.CLEANABLE.value, Is.CLEAN.value, 0),
}
"""The trait that each needs, the state that it gives, and the state that it undoes."""
SLICED, ON = Is.SLICED.value, Is.ON.value
PORTABLE, SHARP = Has.PORTABLE.value, Has.SHARP.value
_TOUCHES = (USE, Has.SWITCHABLE.value, ON), (SLICE, Has.SLICEABLE.value, SLICED)
ANYWHERE, IN_HAND, IN_PLACE, NEARBY = (where.value for where in Where)


class Site(NamedTuple):
    """A row of the `places` array."""

    kind: int
    room: int
    spot: int
    next_here: int
    far_side: int
    wanted: int
    openable: int
    does: int
    fault: int


class Thing(NamedTuple):
    """What never changes of an item."""

    number: int
    wanted: int
    traits: int
    needs: int
    """The states that some condition asks of it."""
    fits: int
    """A bit for each place."""


class Need(NamedTuple):
    bit: int
    many: int
    states: int
    where: int
    things: tuple[int, ...]


Lying = tuple[int, tuple[int, ...]]
"""A thing's states and places."""


class Moment(NamedTuple):
    room: int
    spot: int
    held: int
    """An index into `things`."""
    closed: int
    sticking: int
    things: tuple[Lying, ...]


def shown_in(place: int) -> int:
    """Where a thing is, overlooked or not."""
    return max(place, OVERLOOKED - place)


class Errands:
    def __init__(self, homes: Homes) -> None:
        room, spot, held, sticking, _ = homes.agent.item()
        goal, items, placements = (
            homes.goal[0].tolist(),
            homes.items[0].tolist(),
            homes.placements[0].tolist(),
        )
        self.sites = list(map(Site._make, homes.places[0].tolist()))
        self._through = bool(homes.about["reach_through"][0])
        self._slices = any(row[2] & SLICED for row in goal)
        self.things: list[Thing] = []
        lying = []
        for number, (_, first, end, wanted, traits) in enumerate(items):
            if wanted or number == held or (self._slices and traits & SHARP):
                needs = 0
                for bit, row in enumerate(goal):
                    needs |= row[2] * (wanted >> bit & 1)
                fits = int.from_bytes(homes.fits[0, number].tobytes(), "little")
                self.things.append(Thing(number, wanted, traits, needs, fits))
                places = sorted(row[1] for row in placements[first:end] if row[1] not in (NOTHING, HELD))
                lying.append((homes.states.item(number) & needs, tuple(places)))
        self.needs = [
            Need(
                bit,
                row[1],
                row[2],
                row[3],
                tuple(n for n, t in enumerate(self.things) if t.wanted >> bit & 1),
            )
            for bit, row in enumerate(goal)
        ]
        self.apart = all(
            (thing.wanted.bit_count() + bool(self._slices and thing.traits & SHARP)) < 2
            for thing in self.things
        )
        """Whether each thing serves one purpose only."""
        closed = sum(1 << place for place in homes.closed[0].nonzero()[0].tolist())
        in_hand = next((n for n, thing in enumerate(self.things) if thing.number == held), NOTHING)
        self.start = Moment(room, spot, in_hand, closed, sticking, tuple(lying))
        rooms = [range(first, end) for _, first, end in homes.rooms[0].tolist()]
        self.doors = [[n for n in places if self.sites[n].far_side >= 0] for places in rooms]
        self.receptacles = [self._unbeaten(places) for places in rooms]

    def jammed(self, place: int) -> bool:
        site = self.sites[place]
        return bool(site.fault == BROKEN and not site.does and self.start.closed >> place & 1)

    def _unbeaten(self, places: range) -> list[int]:
        start, kept = self.start, []
        spare: dict[int, int] = {}
        in_use = {shown_in(place) for _, where in start.things for place in where}
        treats = {verb for verb, (_, state, _) in TREATMENTS.items() for n in self.needs if n.states & state}
        for number in places:
            site = self.sites[number]
            if site.far_side >= 0:
                continue
            # A bit for each thing that can be done there, and for each way in which it costs no extra step.
            merits = sum((thing.fits >> number & 1) << n for n, thing in enumerate(self.things))
            merits = (merits << len(self.needs) | site.wanted) * (not self.jammed(number))
            merits = merits << len(Verb) | (site.does in treats and site.fault != BROKEN) << site.does
            merits = merits << 2 | (not start.closed >> number & 1) << 1 | (site.fault <= 0)
            if number in in_use or site.spot == start.spot or site.next_here >= 0 or site.spot != number:
                kept.append((number, merits))
            else:
                spare[merits] = min(number, spare.get(merits, number))
        for merits in sorted(spare, key=int.bit_count, reverse=True):
            if all(merits & ~other for _, other in kept):
                kept.append((spare[merits], merits))
        return [number for number, _ in kept]

    def is_met(self, need: Need, now: Moment) -> bool:
        ready = [n for n in need.things if now.things[n][0] & need.states == need.states]
        if need.where <= IN_HAND:
            return now.held in ready if need.where == IN_HAND else len(ready) >= need.many
        places = [place for n in ready for place in now.things[n][1] if place >= 0]
        return any(
            self.sites[place].wanted >> need.bit & 1
            and places.count(place) >= need.many
            and (need.where == IN_PLACE or self.sites[place].spot == now.spot)
            for place in places
        )

    def successors(self, now: Moment) -> Iterator[tuple[list[Move], Moment]]:
        for door in self.doors[now.room]:
            if not self.jammed(door):
                far = self.sites[door].far_side
                if now.spot == door and now.closed >> door & 1:  # Opening it now spares coming back to it.
                    moves, at = self._reach(now, door)
                    yield moves, at._replace(closed=at.closed & ~(1 << far))
                moves, at = self._reach(now, door) if now.closed >> door & 1 else ([], now)
                passed = at.closed & ~(1 << far), at.sticking, now.things
                yield (
                    [*moves, (ENTER, door, NOTHING)],
                    Moment(self.sites[far].room, NOTHING, now.held, *passed),
                )
        for index in self._worth_handling(now):
            for place in now.things[index][1]:
                if self.sites[shown_in(place)].room == now.room and not self.jammed(shown_in(place)):
                    yield from self._handle(now, index, place)
        if now.held >= 0:
            for place in self.receptacles[now.room]:
                yield from self._bring(now, place)

    def _worth_handling(self, now: Moment) -> list[int]:
        """A plan that touches more things than a condition asks for is longer than it need be."""
        if not self.apart:
            return list(range(len(self.things)))
        worth = [n for n, thing in enumerate(self.things) if self._slices and thing.traits & SHARP]
        for need in self.needs:
            if need.where in (ANYWHERE, IN_PLACE) and self.is_met(need, now):
                continue
            touched = [n for n in need.things if n != self.start.held and self._touched(now, n)]
            if len(touched) < need.many:
                worth += need.things
            else:
                worth += touched + [self.start.held] * (self.start.held in need.things)
        return worth

    def _touched(self, now: Moment, index: int) -> bool:
        (states, places), (first_states, first_places) = now.things[index], self.start.things[index]
        moved = places != first_places and set(map(shown_in, places)) != set(map(shown_in, first_places))
        return moved or states != first_states

    def _handle(self, now: Moment, index: int, place: int) -> Iterator[tuple[list[Move], Moment]]:
        thing, (states, places) = self.things[index], now.things[index]
        if place < 0:
            moves, at = self._reach(now, shown_in(place))
            shown = tuple(
                (s, tuple(shown_in(p) if p == place else p for p in where)) for s, where in now.things
            )
            yield [*moves, (INSPECT, shown_in(place), NOTHING)], at._replace(things=shown)
            return
        if now.held < 0 and thing.traits & PORTABLE:
            moves, at = self._try(*self._reach(now, place), (TAKE, place, thing.number))
            yield moves, _with(at, index, index, states, tuple(p for p in places if p != place))
        blade = self.things[now.held] if now.held >= 0 and self.things[now.held].traits & SHARP else None
        for verb, trait, state in _TOUCHES:
            if thing.needs & ~states & state and thing.traits & trait and (blade or verb == USE):
                moves, at = self._reach(now, place, opening=not self._through)
                moves.append((verb, blade.number if blade and verb == SLICE else NOTHING, thing.number))
                yield moves, _with(at, at.held, index, states | state, places)
        if self.sites[place].spot != now.spot and any(
            n.where == NEARBY and index in n.things for n in self.needs
        ):
            yield self._reach(now, place, opening=False)

    def _bring(self, now: Moment, place: int) -> Iterator[tuple[list[Move], Moment]]:
        thing, (states, places), site = self.things[now.held], now.things[now.held], self.sites[place]
        if thing.fits >> place & 1 and not self.jammed(place):
            moves, at = self._try(*self._reach(now, place), (PUT, place, thing.number))
            yield moves, _with(at, NOTHING, now.held, states, tuple(sorted({*places, place})))
        if site.does and site.fault != BROKEN:
            trait, state, undone = TREATMENTS[site.does]
            if thing.needs & ~states & state and thing.traits & trait:
                moves, at = self._try(
                    *self._reach(now, place, opening=False), (site.does, place, thing.number)
                )
                yield moves, _with(at, now.held, now.held, states & ~undone | state, places)

    def _reach(self, now: Moment, place: int, opening: bool = True) -> tuple[list[Move], Moment]:
        spot = self.sites[place].spot
        moves = [] if spot == now.spot else [(GO, place, NOTHING)]
        if opening and now.closed >> place & 1:
            opened = Moment(now.room, spot, now.held, now.closed & ~(1 << place), now.sticking, now.things)
            return self._try(moves, opened, (OPEN, place, NOTHING))
        return moves, Moment(now.room, spot, *now[2:])

    def _try(self, moves: list[Move], now: Moment, move: Move) -> tuple[list[Move], Moment]:
        if (fault := self.sites[move[1]].fault) > 0 and fault & now.sticking:
            return [*moves, move, move], now._replace(sticking=now.sticking & ~fault)
        return [*moves, move], now


def _with(now: Moment, held: int, index: int, states: int, places: tuple[int, ...]) -> Moment:
    things = (*now.things[:index], (states, places), *now.things[index + 1 :])
    return Moment(now.room, now.spot, held, now.closed, now.sticking, things)
