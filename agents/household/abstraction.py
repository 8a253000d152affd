"""The household cut down to what bears on its goal, for the expert to search. No shortest plan is lost.

The search never closes anything. It ignores items that the goal does not need, and any receptacle for which
another in the same room is at least as useful. One step of the search is several moves, such as going to a
cabinet, opening it and taking a mug.

Places go by their numbers in the arrays, and items by their positions in `Abstraction.items`. A set of places
or conditions is an integer with a bit for each, which hashes quickly: `bits >> n & 1` tests for the `n`th.
"""

from collections.abc import Iterator
from typing import NamedTuple

from ...envs.household.arrays import (
    BROKEN,
    HELD,
    NOTHING,
    AgentRow,
    ConditionRow,
    Homes,
    Move,
    PlaceRow,
    StateBit,
    TraitBit,
    Verb,
    Where,
    true_place,
)
from ...envs.household.treatments import TreatmentTable

# Plain integers, since the search would spend much of its time looking members up in enums.
GO, ENTER, OPEN, INSPECT = Verb.GO.value, Verb.ENTER.value, Verb.OPEN.value, Verb.INSPECT.value
PUT, TAKE, USE, SLICE = Verb.PUT.value, Verb.TAKE.value, Verb.USE.value, Verb.SLICE.value
SLICED, ON = StateBit.SLICED.value, StateBit.ON.value
PORTABLE, SHARP = TraitBit.PORTABLE.value, TraitBit.SHARP.value
SLICEABLE, SWITCHABLE = TraitBit.SLICEABLE.value, TraitBit.SWITCHABLE.value
ANYWHERE, IN_HAND = Where.ANYWHERE.value, Where.IN_HAND.value
IN_PLACE, NEARBY = Where.IN_PLACE.value, Where.IN_PLACE_NEARBY.value


class RelevantItem(NamedTuple):
    """The fixed facts of an item that matters: one of the goal's kinds, a needed blade or the held item."""

    number: int
    """The item's number in the arrays."""
    wanted: int
    """The conditions that ask for its kind."""
    traits: int
    needed_states: int
    """The states that those conditions ask of it."""
    fits: int
    """The places that accept it."""


class Subgoal(NamedTuple):
    """One of the goal's conditions."""

    position: int
    amount: int
    states: int
    where: int
    candidates: tuple[int, ...]
    """The items of the kind that the condition asks for."""


class NeededTreatment(NamedTuple):
    """A treatment that gives a state that the goal asks for."""

    verb: int
    trait: int
    state: int


ItemState = tuple[int, tuple[int, ...]]
"""The bits of an item's states that the goal asks for, and the places that the item is in."""


class SearchState(NamedTuple):
    """The part of a home's state that can change and that matters to the goal."""

    room: int
    spot: int
    held: int
    closed: int
    """The places that are closed."""
    sticking: int
    items: tuple[ItemState, ...]


Successor = tuple[list[Move], SearchState]
"""Some moves, and the state after them."""


class _Uses(NamedTuple):
    """What a receptacle is good for, and whether using it costs an extra step to open it or to try again."""

    takes: int
    """The items that can be put in it."""
    serves: int
    """The conditions whose items may end up in it."""
    treatment: int
    """The needed treatment that it does, or 0."""
    is_open: bool
    works_first_time: bool

    def total(self) -> int:
        """Return how many uses it has."""
        flags = bool(self.treatment), self.is_open, self.works_first_time
        return self.takes.bit_count() + self.serves.bit_count() + flags.count(True)

    def covers(self, other: "_Uses") -> bool:
        """Whether it has every use that the other has."""
        return (
            not other.takes & ~self.takes
            and not other.serves & ~self.serves
            and other.treatment in (0, self.treatment)
            and self.is_open >= other.is_open
            and self.works_first_time >= other.works_first_time
        )


class Abstraction:
    """The search problem that starts from the state of a batch of one."""

    def __init__(self, homes: Homes, table: TreatmentTable) -> None:
        agent = AgentRow._make(homes.agent.item())
        goal = list(map(ConditionRow._make, homes.goal[0].tolist()))
        self.places = list(map(PlaceRow._make, homes.places[0].tolist()))
        self.treatments = _needed_treatments(goal, table)
        self._reach_through = bool(homes.about["reach_through"][0])
        self._needs_blade = any(condition.states & SLICED for condition in goal)
        self.items, item_states = _relevant_items(homes, goal, agent.held, self._needs_blade)
        self.subgoals = [self._subgoal(position, condition) for position, condition in enumerate(goal)]
        self.is_separable = all(self._purpose_count(item) < 2 for item in self.items)
        """Whether each item serves at most one purpose: one condition, or being the blade."""

        numbers = [item.number for item in self.items]
        held = NOTHING if agent.held == NOTHING else numbers.index(agent.held)
        closed = sum(1 << place for place in homes.closed[0].nonzero()[0].tolist())
        self.start = SearchState(agent.room, agent.spot, held, closed, agent.sticking, tuple(item_states))

        rooms = [range(first, end) for _, first, end in homes.rooms[0].tolist()]
        self.doors = [[place for place in room if self.places[place].far_side >= 0] for room in rooms]
        """The doors of each room."""
        self.receptacles = [self._receptacles_worth_using(room) for room in rooms]
        """The receptacles worth using in each room."""

    def _subgoal(self, position: int, condition: ConditionRow) -> Subgoal:
        candidates = tuple(index for index, item in enumerate(self.items) if item.wanted >> position & 1)
        return Subgoal(position, condition.amount, condition.states, condition.where, candidates)

    def _purpose_count(self, item: RelevantItem) -> int:
        is_needed_blade = self._needs_blade and item.traits & SHARP
        return item.wanted.bit_count() + (1 if is_needed_blade else 0)

    def is_jammed(self, place: int) -> bool:
        """Whether a place is closed and will never open."""
        row = self.places[place]
        return bool(row.fault == BROKEN and not row.treatment and self.start.closed >> place & 1)

    def _receptacles_worth_using(self, room: range) -> list[int]:
        """The receptacles of a room that the search may use.

        A receptacle is always kept if it holds a relevant item, is at the agent's spot, or shares its spot
        with another. Any other is kept only if no kept receptacle has all of its uses.
        """
        occupied = {true_place(place) for _, places in self.start.items for place in places}
        kept: dict[int, _Uses] = {}
        first_with: dict[_Uses, int] = {}
        for place in room:
            row = self.places[place]
            if row.far_side >= 0:
                continue
            shares_a_spot = row.next_here >= 0 or row.spot != place
            if place in occupied or row.spot == self.start.spot or shares_a_spot:
                kept[place] = self._uses_of(place)
            else:
                first_with.setdefault(self._uses_of(place), place)
        for uses in sorted(first_with, key=_Uses.total, reverse=True):
            if not any(other.covers(uses) for other in kept.values()):
                kept[first_with[uses]] = uses
        return list(kept)

    def _uses_of(self, place: int) -> _Uses:
        row = self.places[place]
        takes = serves = treatment = 0
        if not self.is_jammed(place):
            serves = row.wanted
            for index, item in enumerate(self.items):
                if item.fits >> place & 1:
                    takes |= 1 << index
        if row.treatment and row.fault != BROKEN and any(row.treatment == t.verb for t in self.treatments):
            treatment = row.treatment
        is_open = not self.start.closed >> place & 1
        return _Uses(takes, serves, treatment, is_open, row.fault <= 0)

    def is_met(self, subgoal: Subgoal, state: SearchState) -> bool:
        """Whether a condition holds in a state."""
        ready = []
        ready_places: list[int] = []
        for index in subgoal.candidates:
            states, places = state.items[index]
            if states & subgoal.states == subgoal.states:
                ready.append(index)
                ready_places += places
        if subgoal.where == ANYWHERE:
            return len(ready) >= subgoal.amount
        if subgoal.where == IN_HAND:
            return state.held in ready
        for place in ready_places:
            if place < 0 or ready_places.count(place) < subgoal.amount:
                continue
            row = self.places[place]
            if row.wanted >> subgoal.position & 1 and (subgoal.where == IN_PLACE or row.spot == state.spot):
                return True
        return False

    def successors(self, state: SearchState) -> Iterator[Successor]:
        """Yield each thing worth doing next: at a door, at an item, or with the item in hand."""
        for door in self.doors[state.room]:
            if not self.is_jammed(door):
                yield from self._at_door(state, door)
        for index in self._items_worth_handling(state):
            _, places = state.items[index]
            for place in places:
                receptacle = true_place(place)
                if self.places[receptacle].room != state.room or self.is_jammed(receptacle):
                    continue
                if place == receptacle:
                    yield from self._at_item(state, index, place)
                else:
                    yield self._uncover(state, place)
        if state.held >= 0:
            for place in self.receptacles[state.room]:
                yield from self._with_held_item(state, place)

    def _at_door(self, state: SearchState, door: int) -> Iterator[Successor]:
        """Go through a door, opening it if need be. At a closed door, also yield just opening it."""
        far_side = self.places[door].far_side
        moves: list[Move] = []
        if state.closed >> door & 1:
            was_at_door = state.spot == door
            moves, state = self._reach(state, door)
            closed = state.closed & ~(1 << far_side)
            if was_at_door:  # Opening it now, without going through, spares coming back to it.
                yield moves, state._replace(closed=closed)
        else:
            closed = state.closed
        beyond = self.places[far_side].room
        entered = SearchState(beyond, NOTHING, state.held, closed, state.sticking, state.items)
        yield [*moves, (ENTER, door, NOTHING)], entered

    def _items_worth_handling(self, state: SearchState) -> list[int]:
        """The items that the search may handle next.

        A plan that touches more items than a condition asks for is longer than it need be. So once enough of
        a condition's items have been touched, only those are offered, with the item held at the start.
        """
        if not self.is_separable:
            return list(range(len(self.items)))
        worth = []
        if self._needs_blade:
            worth = [index for index, item in enumerate(self.items) if item.traits & SHARP]
        first_held = self.start.held
        for subgoal in self.subgoals:
            if subgoal.where in (ANYWHERE, IN_PLACE) and self.is_met(subgoal, state):
                continue
            touched = [n for n in subgoal.candidates if n != first_held and self._was_touched(state, n)]
            if len(touched) < subgoal.amount:
                worth += subgoal.candidates
                continue
            worth += touched
            if first_held in subgoal.candidates:
                worth.append(first_held)
        return worth

    def _was_touched(self, state: SearchState, index: int) -> bool:
        """Whether an item's states or places have changed since the start. Being uncovered does not count."""
        states, places = state.items[index]
        first_states, first_places = self.start.items[index]
        if states != first_states:
            return True
        return places != first_places and set(map(true_place, places)) != set(map(true_place, first_places))

    def _uncover(self, state: SearchState, overlooked_place: int) -> Successor:
        """Examine a receptacle, which shows every item that is overlooked there."""
        receptacle = true_place(overlooked_place)
        moves, there = self._reach(state, receptacle)
        items = []
        for states, places in state.items:
            shown = tuple([receptacle if place == overlooked_place else place for place in places])
            items.append((states, shown))
        return [*moves, (INSPECT, receptacle, NOTHING)], there._replace(items=tuple(items))

    def _at_item(self, state: SearchState, index: int, place: int) -> Iterator[Successor]:
        """Take an item, turn it on, slice it, or just stand by it."""
        item = self.items[index]
        states, places = state.items[index]
        if state.held < 0 and item.traits & PORTABLE:
            moves, there = self._try(*self._reach(state, place), (TAKE, place, item.number))
            other_places = tuple([other for other in places if other != place])
            yield moves, _with_item(there, index, (states, other_places), held=index)
        lacking = item.needed_states & ~states
        if lacking & ON and item.traits & SWITCHABLE:
            moves, there = self._reach(state, place, opening=not self._reach_through)
            moves.append((USE, NOTHING, item.number))
            yield moves, _with_item(there, index, (states | ON, places), held=state.held)
        holds_blade = state.held >= 0 and self.items[state.held].traits & SHARP
        if lacking & SLICED and item.traits & SLICEABLE and holds_blade:
            moves, there = self._reach(state, place, opening=not self._reach_through)
            moves.append((SLICE, self.items[state.held].number, item.number))
            yield moves, _with_item(there, index, (states | SLICED, places), held=state.held)
        is_away = self.places[place].spot != state.spot
        if is_away and any(goal.where == NEARBY and index in goal.candidates for goal in self.subgoals):
            yield self._reach(state, place, opening=False)

    def _with_held_item(self, state: SearchState, place: int) -> Iterator[Successor]:
        """Put the held item in a receptacle, or treat it there."""
        item = self.items[state.held]
        states, places = state.items[state.held]
        if item.fits >> place & 1 and not self.is_jammed(place):
            moves, there = self._try(*self._reach(state, place), (PUT, place, item.number))
            new_places = tuple(sorted({*places, place}))
            yield moves, _with_item(there, state.held, (states, new_places), held=NOTHING)
        row = self.places[place]
        is_useful = item.needed_states & ~states & row.gives_state
        if is_useful and row.fault != BROKEN and item.traits & row.needs_trait:
            move = row.treatment, place, item.number
            moves, there = self._try(*self._reach(state, place, opening=False), move)
            new_states = (states & ~row.removes_states) | row.gives_state
            yield moves, _with_item(there, state.held, (new_states, places), held=state.held)

    def _reach(self, state: SearchState, place: int, opening: bool = True) -> Successor:
        """Go to a place unless it is at hand and, if `opening`, open it unless it is open."""
        room, old_spot, held, closed, sticking, items = state
        spot = self.places[place].spot
        moves = [] if spot == old_spot else [(GO, place, NOTHING)]
        if opening and closed >> place & 1:
            opened = SearchState(room, spot, held, closed & ~(1 << place), sticking, items)
            return self._try(moves, opened, (OPEN, place, NOTHING))
        return moves, SearchState(room, spot, held, closed, sticking, items)

    def _try(self, moves: list[Move], state: SearchState, move: Move) -> Successor:
        """Add a move, twice if its place is still sticky."""
        _, place, _ = move
        fault = self.places[place].fault
        if fault != BROKEN and fault & state.sticking:
            return [*moves, move, move], state._replace(sticking=state.sticking & ~fault)
        return [*moves, move], state


def _with_item(state: SearchState, index: int, item_state: ItemState, held: int) -> SearchState:
    """Return the state with one item's state replaced, and with `held` in the agent's hand."""
    items = (*state.items[:index], item_state, *state.items[index + 1 :])
    return SearchState(state.room, state.spot, held, state.closed, state.sticking, items)


def _needed_treatments(goal: list[ConditionRow], table: TreatmentTable) -> list[NeededTreatment]:
    needed = []
    for verb, treatment in enumerate(table.treatments, Verb.TREAT.value):
        state = table.state_bits((treatment.state,))
        if any(condition.states & state for condition in goal):
            needed.append(NeededTreatment(verb, table.trait_bits((treatment.trait,)), state))
    return needed


def _relevant_items(
    homes: Homes, goal: list[ConditionRow], held: int, needs_blade: bool
) -> tuple[list[RelevantItem], list[ItemState]]:
    """The items that bear on the goal, and the state of each."""
    item_places = homes.placements["place"][0].tolist()
    items = []
    item_states = []
    for number, (_, first, end, wanted, traits) in enumerate(homes.items[0].tolist()):
        if not (wanted or number == held or (needs_blade and traits & SHARP)):
            continue
        needed_states = 0
        for position, condition in enumerate(goal):
            if wanted >> position & 1:
                needed_states |= condition.states
        fits = int.from_bytes(homes.fits[0, number].tobytes(), "little")
        items.append(RelevantItem(number, wanted, traits, needed_states, fits))
        places = sorted(place for place in item_places[first:end] if place not in (NOTHING, HELD))
        item_states.append((homes.states.item(number) & needed_states, tuple(places)))
    return items, item_states
