"""Finds commands that win a request from any state, by playing it with nothing hidden."""

from collections.abc import Iterable

import numpy as np

from ....envs.household import rules
from ....envs.household.arrays import NOTHING, AgentRow, Homes, Move, Verb
from ....envs.household.judge import Judge
from ....envs.household.scenario import Delivery, HouseholdScenario
from ....envs.household.text import TextView
from ....envs.household.treatments import SLICED
from ....envs.household.world import HOUSEHOLD
from ....envs.world import STATUS, copied


class _NoWay(Exception):
    """Something that a delivery needs is missing, broken or out of bounds."""


def winning_commands(scenario: HouseholdScenario, homes: Homes | None = None) -> list[str] | None:
    """Return commands that make all of a request's deliveries, or None if that cannot be done.

    They start from the state `homes`, or by default from the scenario's start. There may be a shorter way.
    """
    status = np.zeros(1, STATUS)
    homes = HOUSEHOLD.pack(scenario, status) if homes is None else copied(homes, HOUSEHOLD.state)
    walker = _Walker(scenario, homes)
    try:
        walker.deliver_all()
    except _NoWay:
        return None
    return walker.commands


class _Walker:
    """Makes the deliveries one by one, the nearest first, and keeps the commands."""

    def __init__(self, scenario: HouseholdScenario, homes: Homes) -> None:
        assert scenario.request
        self.commands: list[str] = []
        self._scenario = scenario
        self._homes = homes
        self._status = np.zeros(1, STATUS)
        self._view = TextView(scenario)
        self._places = self._view.places
        self._place_numbers = {place.name: number for number, place in enumerate(self._places)}
        self._item_numbers = {item.name: number for number, item in enumerate(scenario.items)}
        jammed = [p.name for p in self._places if p.name in scenario.broken and not p.function]
        self._unopenable = {*jammed, *scenario.request.keep_shut}
        self._judge = Judge(scenario, self._places, homes)

    def deliver_all(self) -> None:
        """Add commands until nothing is left to deliver. Raises `_NoWay` if something cannot be."""
        if self._judge.damage():
            raise _NoWay
        while self._judge.remaining():
            remaining = self._judge.remaining()
            stage = min(delivery.stage for delivery in remaining)
            self._deliver(min((d for d in remaining if d.stage == stage), key=self._rooms_away_from_item))
            self._judge = Judge(self._scenario, self._places, self._homes)

    def _deliver(self, delivery: Delivery) -> None:
        missing = self._judge.missing_states(delivery)
        item = self._item_numbers[delivery.item]
        if SLICED in missing:
            self._slice(item)
        self._take(item)
        table = self._scenario.treatment_table
        for treatment in table.in_working_order(delivery.states):
            if treatment.state not in table.state_names(self._homes.states.item(item)):
                able = [p.name for p in self._places if p.function == treatment.function]
                appliance = self._nearest(name for name in able if name not in self._scenario.broken)
                self._go(appliance)
                self._do(Verb.TREAT + table.treatments.index(treatment), appliance, item)
        self._put(self._place_numbers[delivery.place])
        if Judge(self._scenario, self._places, self._homes).missing_states(delivery):
            raise _NoWay

    def _slice(self, item: int) -> None:
        blades = {item.places[0]: item.name for item in self._scenario.items if "sharp" in item.traits}
        held = self._agent().held
        if held == NOTHING or "sharp" not in self._scenario.items[held].traits:
            place = self._nearest(name for name in blades if name not in self._unopenable)
            self._take(self._item_numbers[blades[self._places[place].name]])
        self._find(item)
        self._do(Verb.SLICE, self._agent().held, item)

    def _take(self, item: int) -> None:
        held = self._agent().held
        if held == item:
            return
        if held != NOTHING:  # It goes back where it started, which is never damage.
            self._put(self._place_numbers[self._scenario.items[held].places[0]])
        self._do(Verb.TAKE, self._find(item), item)

    def _find(self, item: int) -> int:
        """Bring an item into view, and return its place."""
        judge = Judge(self._scenario, self._places, self._homes)
        place = self._place_numbers[judge.place_of[self._scenario.items[item].name]]
        self._reach_into(place)
        if all(seen.number != item for seen in self._view.sight(self._homes).items):
            self._do(Verb.INSPECT, place)
        return place

    def _put(self, place: int) -> None:
        self._reach_into(place)
        self._do(Verb.PUT, place, self._agent().held)

    def _reach_into(self, place: int) -> None:
        self._go(place)
        if self._homes.closed.item(place):
            if self._places[place].name in self._unopenable:
                raise _NoWay
            self._do(Verb.OPEN, place)

    def _go(self, place: int) -> None:
        for door in self._route_to(place):
            if self._homes.closed.item(door):
                self._reach_into(door)
            self._do(Verb.ENTER, door)
        if self._homes.places["spot"].item(place) != self._agent().spot:
            self._do(Verb.GO, place)

    def _route_to(self, place: int) -> list[int]:
        """The fewest doors that lead to a place's room."""
        rooms = [self._scenario.rooms[self._agent().room]]
        routes: dict[str, list[int]] = {rooms[0]: []}
        for room in rooms:
            for number, door in enumerate(self._places):
                is_new_way = door.room == room and door.leads_to and door.leads_to not in routes
                if is_new_way and door.name not in self._unopenable:
                    routes[door.leads_to] = [*routes[room], number]
                    rooms.append(door.leads_to)
        if self._places[place].room not in routes:
            raise _NoWay
        return routes[self._places[place].room]

    def _nearest(self, names: Iterable[str]) -> int:
        places = [self._place_numbers[name] for name in names]
        if not places:
            raise _NoWay
        return min(places, key=lambda place: len(self._route_to(place)))

    def _rooms_away_from_item(self, delivery: Delivery) -> int:
        """How many doors lead to a delivery's item. The item in hand comes before all others."""
        if delivery.item not in self._judge.place_of:
            return -1
        return len(self._route_to(self._place_numbers[self._judge.place_of[delivery.item]]))

    def _agent(self) -> AgentRow:
        return AgentRow._make(self._homes.agent.item())

    def _do(self, verb: int, place: int, item: int = NOTHING) -> None:
        """Make a move, and make it again if a sticky place fails it."""
        move: Move = int(verb), place, item
        for _ in range(2):
            self.commands.append(self._view.spell(*move))
            failed = rules.step(self._homes, self._status, *move)
            if self._status["refusal"].item():
                break
            if not failed:
                return
        raise _NoWay
