"""A number of steps that no plan from a moment can beat. It is infinite only where there is no plan.

The steps spent holding one thing are not spent holding another, so the least for each condition can be added
up. To those come the steps before the next thing is picked up, and the doors that must be opened.
"""

from functools import cache
from itertools import permutations
from math import inf

from ...envs.household.arrays import BROKEN, NOTHING, Has, Is
from .errands import (
    ANYWHERE,
    IN_HAND,
    ON,
    PORTABLE,
    SHARP,
    SLICED,
    TREATMENTS,
    Errands,
    Lying,
    Moment,
    Need,
    shown_in,
)

Point = tuple[int, int]
"""A room and a spot."""


class Estimate:
    def __init__(self, errands: Errands) -> None:
        self._errands, self._sites = errands, errands.sites
        self._places = [place for places in errands.receptacles for place in places]
        self._points = [(site.room, site.spot) for site in errands.sites]
        self._blades = [n for n, thing in enumerate(errands.things) if thing.traits & SHARP]
        self._routes, self._carries, self._outlooks = (
            cache(self._route),
            cache(self._carry),
            cache(self._outlook),
        )
        self._hops = [self._route(room, None) for room in range(len(errands.doors))]
        self._door_bits = sum(1 << door for doors in errands.doors for door in doors)

    def __call__(self, now: Moment) -> float:
        errands, here = self._errands, (now.room, now.spot)
        costs, sources, uncut, openings = [], [], False, 0.0
        doors = self._routes(now.room, now.closed & self._door_bits)
        for need in errands.needs:
            held = now.held if now.held in need.things else NOTHING
            lying = tuple([now.things[n] for n in need.things])
            cost, fetched, slices, visits = self._outlooks(need, lying, held, here if held >= 0 else None)
            costs.append(cost)
            sources += fetched
            uncut |= slices
            for rooms in visits:
                openings = max(openings, min([doors[room] for room in rooms]))
        total = sum(costs) if errands.apart else max(costs)
        if openings:  # Each takes a step to go to the door and one to open it.
            total += 2 * openings - (now.spot >= 0 and self._door_bits >> now.spot & 1)
        if not errands.apart or not total:
            return total
        if uncut and now.held not in self._blades:
            blades = [self._points[shown_in(place)] for n in self._blades for place in now.things[n][1]]
            total, sources = total + (1 if blades else inf), sources + blades
        if now.held < 0:
            return total + min([self._walk(here, point) for point in sources], default=0)
        return total

    def _outlook(
        self, need: Need, lying: tuple[Lying, ...], held: int, here: Point | None
    ) -> tuple[float, list[Point], bool, list[set[int]]]:
        """A condition's least cost, where work on it can begin, whether it needs a blade, and sets of rooms
        of each of which one must be entered."""
        errands, things = self._errands, list(zip(need.things, lying, strict=True))
        targets = [NOTHING]
        if need.where > IN_HAND:
            targets = [place for place in self._places if self._sites[place].wanted >> need.bit & 1]
        costs = {
            target: sorted(
                self._carries(need, n, *state, here if n == held else None, target) for n, state in things
            )
            for target in targets
        }
        least = min((sum(each[: need.many]) for each in costs.values()), default=inf)
        if least in (0, inf):
            return least, [], False, []
        sources = [self._points[shown_in(place)] for _, places in lying for place in places]
        visits = [{room for room, _ in sources}] if held < 0 else []
        if need.where > IN_HAND and all(shown_in(p) not in targets for _, places in lying for p in places):
            visits.append({self._sites[target].room for target in targets})
        lacking = [state for state in Is if sum(bool(states & state) for states, _ in lying) < need.many]
        for verb, (_, state, _) in TREATMENTS.items():
            if state & need.states and state in lacking:
                visits.append({errands.sites[place].room for place in self._appliances(verb)})
        return least, sources, bool(need.states & SLICED) and SLICED in lacking, visits

    def _carry(
        self, need: Need, index: int, states: int, places: tuple[int, ...], here: Point | None, target: int
    ) -> float:
        """The steps from taking a thing, or from here if it is held, until it is as asked in the target."""
        errands, thing, lacking = self._errands, self._errands.things[index], need.states & ~states
        verbs = [verb for verb, (_, state, _) in TREATMENTS.items() if lacking & state]
        traits = sum(TREATMENTS[verb][0] for verb in verbs)
        traits |= Has.SLICEABLE * bool(lacking & SLICED) | Has.SWITCHABLE * bool(lacking & ON)
        if traits & ~thing.traits:
            return inf
        steps, inside = lacking.bit_count(), [shown_in(place) for place in places]
        # ALFWorld's items can be in several places, and stay in one while they are taken from another.
        stays = target in inside and (not verbs or len(inside) + bool(here) > 1)
        if not verbs and (stays or need.where == ANYWHERE):
            return steps
        starts = [here] if here else []
        if thing.traits & PORTABLE:
            starts += [self._points[place] for place in inside if not errands.jammed(place)]
        ends = []
        if target >= 0 and not stays:
            if errands.jammed(target) or not thing.fits >> target & 1:
                return inf
            ends = [self._points[target]]
        tours = [self._tour(start, order, ends) for start in starts for order in permutations(verbs)]
        return steps + (not here) + len(ends) + min(tours, default=inf)

    def _tour(self, start: Point, verbs: tuple[int, ...], ends: list[Point]) -> float:
        if not verbs:
            return self._walk(start, ends[0]) if ends else 0
        stops = [self._points[place] for place in self._appliances(verbs[0])]
        return min(
            (self._walk(start, stop) + self._tour(stop, verbs[1:], ends) for stop in stops), default=inf
        )

    def _appliances(self, verb: int) -> list[int]:
        return [n for n in self._places if self._sites[n].does == verb and self._sites[n].fault != BROKEN]

    def _walk(self, start: Point, end: Point) -> float:
        return 0 if start == end else self._hops[start[0]][end[0]] + 1

    def _route(self, start: int, closed: int | None) -> list[float]:
        """For each room, the fewest doors on the way; or, given those that are closed, the fewest of them."""
        errands = self._errands
        steps, waiting = [inf] * len(errands.doors), [start]
        steps[start] = 0
        for room in waiting:
            for door in errands.doors[room]:
                beyond = self._sites[self._sites[door].far_side].room
                through = steps[room] + (1 if closed is None else closed >> door & 1)
                if through < steps[beyond] and not errands.jammed(door):
                    steps[beyond] = through
                    waiting.append(beyond)
        return steps
