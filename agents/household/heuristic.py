"""The expert's heuristic: a lower bound on the steps left. It is infinite only if no plan exists.

The agent holds one item at a time, so the bounds for the separate conditions can be added up. If an item can
serve two purposes, only the largest bound counts. The steps to reach the next item and to open doors are
added.
"""

from functools import cache
from itertools import permutations
from math import inf
from typing import NamedTuple

from ...envs.household.arrays import BROKEN, NOTHING, true_place
from .abstraction import (
    ANYWHERE,
    IN_HAND,
    ON,
    PORTABLE,
    SHARP,
    SLICEABLE,
    SLICED,
    SWITCHABLE,
    Abstraction,
    ItemState,
    SearchState,
    Subgoal,
)

Point = tuple[int, int]
"""A room and a spot."""
_STEPS_TO_OPEN_A_DOOR = 2
"""One step to go to the door, and one to open it."""


class _SubgoalBound(NamedTuple):
    """A lower bound on the work that one condition still needs."""

    steps: float
    """The fewest steps, counting for each item from when it is picked up."""
    starts: list[Point]
    """Where the condition's items lie, which is where work on it can begin."""
    needs_blade: bool
    room_choices: list[set[int]]
    """The agent must enter one room of each of these sets."""


class Heuristic:
    """The heuristic for one `Abstraction`. Call it with a `SearchState` to get the bound."""

    def __init__(self, abstraction: Abstraction) -> None:
        self._abstraction = abstraction
        self._places = abstraction.places
        self._receptacles = [place for in_room in abstraction.receptacles for place in in_room]
        self._points = [(place.room, place.spot) for place in abstraction.places]
        self._blades = [index for index, item in enumerate(abstraction.items) if item.traits & SHARP]
        self._all_doors = sum(1 << door for in_room in abstraction.doors for door in in_room)
        self._doors_between = [
            self._count_doors(room, self._all_doors) for room in range(len(abstraction.doors))
        ]
        # Many states share these answers.
        self._cached_door_counts = cache(self._count_doors)
        self._cached_subgoal_bound = cache(self._subgoal_bound)
        self._cached_item_steps = cache(self._item_steps)

    def __call__(self, state: SearchState) -> float:
        here = state.room, state.spot
        closed_doors_to = self._cached_door_counts(state.room, state.closed & self._all_doors)
        subgoal_steps = []
        starts = []
        needs_blade = False
        doors_to_open = 0.0
        for subgoal in self._abstraction.subgoals:
            item_states = tuple([state.items[index] for index in subgoal.candidates])
            if state.held in subgoal.candidates:
                bound = self._cached_subgoal_bound(subgoal, item_states, state.held, here)
            else:
                bound = self._cached_subgoal_bound(subgoal, item_states, NOTHING, None)
            subgoal_steps.append(bound.steps)
            starts += bound.starts
            needs_blade |= bound.needs_blade
            for rooms in bound.room_choices:
                doors_to_open = max(doors_to_open, min([closed_doors_to[room] for room in rooms]))

        is_separable = self._abstraction.is_separable
        total = sum(subgoal_steps) if is_separable else max(subgoal_steps)
        if doors_to_open:
            total += _STEPS_TO_OPEN_A_DOOR * doors_to_open
            is_at_a_door = state.spot >= 0 and self._all_doors >> state.spot & 1
            if is_at_a_door:
                total -= 1
        if not is_separable or total == 0:
            return total
        if needs_blade and state.held not in self._blades:
            blades = self._points_of([state.items[index] for index in self._blades])
            total += 1 if blades else inf
            starts += blades
        if state.held < 0:
            total += min([self._walk(here, start) for start in starts], default=0)
        return total

    def _points_of(self, item_states: list[ItemState]) -> list[Point]:
        return [self._points[true_place(place)] for _, places in item_states for place in places]

    def _subgoal_bound(
        self, subgoal: Subgoal, item_states: tuple[ItemState, ...], held: int, here: Point | None
    ) -> _SubgoalBound:
        """Return the bound for one condition. `item_states` has the state of each of its candidates.

        If the agent holds a candidate, `held` is that item and `here` is where the agent stands. Otherwise
        they are NOTHING and None, so that more states share a cached answer.
        """
        has_target = subgoal.where > IN_HAND
        targets = [NOTHING]
        if has_target:
            targets = [n for n in self._receptacles if self._places[n].wanted >> subgoal.position & 1]
        steps = inf
        for target in targets:
            item_steps = [
                self._cached_item_steps(subgoal, index, item_state, here if index == held else None, target)
                for index, item_state in zip(subgoal.candidates, item_states, strict=True)
            ]
            steps = min(steps, sum(sorted(item_steps)[: subgoal.amount]))
        if steps in (0, inf):
            return _SubgoalBound(steps, [], False, [])

        starts = self._points_of(list(item_states))
        room_choices = []
        if held == NOTHING:
            room_choices.append({room for room, _ in starts})
        occupied = {true_place(place) for _, places in item_states for place in places}
        if has_target and occupied.isdisjoint(targets):
            room_choices.append({self._places[target].room for target in targets})
        for treatment in self._abstraction.treatments:
            if _too_few_have(treatment.state, subgoal, item_states):
                room_choices.append({self._places[place].room for place in self._appliances(treatment.verb)})
        return _SubgoalBound(steps, starts, _too_few_have(SLICED, subgoal, item_states), room_choices)

    def _item_steps(
        self, subgoal: Subgoal, index: int, item_state: ItemState, held_at: Point | None, target: int
    ) -> float:
        """The fewest steps to give one item the states that a condition asks for, and get it into `target`.

        The count starts with taking the item or, if the item is held, from the agent's position `held_at`.
        `target` is NOTHING if the condition names no place.
        """
        abstraction = self._abstraction
        item = abstraction.items[index]
        states, places = item_state
        lacking = subgoal.states & ~states
        if self._traits_for(lacking) & ~item.traits:
            return inf
        steps = lacking.bit_count()
        verbs = [treatment.verb for treatment in abstraction.treatments if lacking & treatment.state]
        inside = [true_place(place) for place in places]
        # ALFWorld's items can be in several places, and stay in one while they are taken from another.
        has_other_placement = len(inside) > 1 or held_at is not None
        stays_in_target = target in inside and (not verbs or has_other_placement)
        if not verbs and (stays_in_target or subgoal.where == ANYWHERE):
            return steps

        starts = []
        if held_at:
            starts.append(held_at)
        else:
            steps += 1  # To take it.
        if item.traits & PORTABLE:
            starts += [self._points[place] for place in inside if not abstraction.is_jammed(place)]
        end = None
        if target != NOTHING and not stays_in_target:
            if abstraction.is_jammed(target) or not item.fits >> target & 1:
                return inf
            end = self._points[target]
            steps += 1  # To put it down.
        tours = [self._tour(start, order, end) for start in starts for order in permutations(verbs)]
        return steps + min(tours, default=inf)

    def _traits_for(self, states: int) -> int:
        """The traits that an item needs, to be given these states."""
        traits = 0
        for treatment in self._abstraction.treatments:
            if states & treatment.state:
                traits |= treatment.trait
        if states & SLICED:
            traits |= SLICEABLE
        if states & ON:
            traits |= SWITCHABLE
        return traits

    def _tour(self, start: Point, verbs: tuple[int, ...], end: Point | None) -> float:
        """The shortest walk from the start, by an appliance for each verb in turn, to the end."""
        if not verbs:
            return self._walk(start, end) if end else 0
        stops = [self._points[place] for place in self._appliances(verbs[0])]
        return min(
            (self._walk(start, stop) + self._tour(stop, verbs[1:], end) for stop in stops), default=inf
        )

    def _appliances(self, verb: int) -> list[int]:
        places = self._places
        return [n for n in self._receptacles if places[n].treatment == verb and places[n].fault != BROKEN]

    def _walk(self, start: Point, end: Point) -> float:
        """A step for each door on the way, and one to go to the spot."""
        if start == end:
            return 0
        start_room, _ = start
        end_room, _ = end
        return self._doors_between[start_room][end_room] + 1

    def _count_doors(self, start: int, counted_doors: int) -> list[float]:
        """For each room, the fewest of `counted_doors` (a set of bits) on a way to it from room `start`."""
        abstraction = self._abstraction
        counts = [inf] * len(abstraction.doors)
        counts[start] = 0
        queue = [start]
        for room in queue:
            for door in abstraction.doors[room]:
                beyond = self._places[self._places[door].far_side].room
                count = counts[room] + (counted_doors >> door & 1)
                if count < counts[beyond] and not abstraction.is_jammed(door):
                    counts[beyond] = count
                    queue.append(beyond)
        return counts


def _too_few_have(state: int, subgoal: Subgoal, item_states: tuple[ItemState, ...]) -> bool:
    """Whether a condition asks for a state that fewer of its items have than it needs."""
    having = [states for states, _ in item_states if states & state]
    return bool(subgoal.states & state) and len(having) < subgoal.amount
