"""Judges a `Request`: which of its deliveries are made, and whether anything has been damaged."""

from ...core.jit import Array
from ..world import Ending
from .arrays import Homes, true_place
from .packing import Place
from .scenario import Delivery, HouseholdScenario


class Judge:
    """How a request stands in one state. It needs no history, since the first damage ends an episode.

    Args:
        scenario: A scenario that has a `request`.
        places: `places_of(scenario)`.
        homes: The state, as a batch of one.
    """

    def __init__(self, scenario: HouseholdScenario, places: list[Place], homes: Homes) -> None:
        assert scenario.request
        self._scenario = scenario
        self._request = scenario.request
        self._deliveries = {delivery.item: delivery for delivery in self._request.deliveries}
        closed = homes.closed[0].tolist()
        self.closed = {place.name for place, is_closed in zip(places, closed, strict=True) if is_closed}
        """The receptacles and doors that are closed."""
        self.place_of: dict[str, str] = {}
        """The receptacle that each item is in. The item in the agent's hand is left out."""
        for item, place, _ in homes.placements[0].tolist():
            if true_place(place) >= 0:
                self.place_of[scenario.items[item].name] = places[true_place(place)].name
        state_names = scenario.treatment_table.state_names
        self.states_of = {
            item.name: state_names(bits)
            for item, bits in zip(scenario.items, homes.states[0].tolist(), strict=True)
        }

    def missing_states(self, delivery: Delivery) -> list[str]:
        """Return the states that a delivery asks for, and that its item lacks."""
        return [state for state in delivery.states if state not in self.states_of[delivery.item]]

    def remaining(self) -> list[Delivery]:
        """Return the deliveries that are not made yet."""
        return [
            delivery
            for delivery in self._request.deliveries
            if self.place_of.get(delivery.item) != delivery.place or self.missing_states(delivery)
        ]

    def revision(self) -> str | None:
        """Return what the user says once the first stage is done, or None until then."""
        first_stage = {delivery for delivery in self._request.deliveries if delivery.stage == 0}
        is_done = bool(first_stage) and first_stage.isdisjoint(self.remaining())
        return self._request.revision if is_done else None

    def damage(self) -> str:
        """Return what was done that the request does not allow, or "" if nothing was."""
        for name in self._request.keep_shut:
            if name not in self.closed:
                return f"{name} was to stay shut"
        # To pick a finished item up again does not reopen its stage.
        unfinished = [d.stage for d in self.remaining() if d.item in self.place_of or self.missing_states(d)]
        for item in self._scenario.items:
            place = self.place_of.get(item.name)
            is_moved = place is not None and place not in item.places
            new_states = [state for state in self.states_of[item.name] if state not in item.states]
            if not is_moved and not new_states:
                continue
            delivery = self._deliveries.get(item.name)
            if is_moved and (delivery is None or place not in self._places_allowed(delivery)):
                return f"{item.name} was not to be moved to {place}"
            if delivery is None or not set(new_states).issubset(delivery.states):
                return f"{item.name} was not to be changed in that way"
            if any(stage < delivery.stage for stage in unfinished):
                return f"an earlier job was to be finished before the one with {item.name}"
        return ""

    def _places_allowed(self, delivery: Delivery) -> list[str]:
        """A delivery's place, and the appliances in which an agent may well put its item to treat it."""
        treatments = self._scenario.treatment_table.in_working_order(delivery.states)
        functions = [treatment.function for treatment in treatments]
        appliances = [place.name for place in self._scenario.receptacles if place.function in functions]
        return [delivery.place, *appliances]

    def write_status(self, status: Array) -> None:
        """Replace the rules' verdict in a status of shape (1,). Progress is the share of deliveries made."""
        total = len(self._request.deliveries)
        made = total - len(self.remaining())
        if self._scenario.infeasible:
            total += 1  # The last thing to do is to report that.
        ending = Ending.WON if made == total else Ending.NONE
        if self.damage():
            ending = Ending.LOST
        status["progress"] = made / total
        status["ending"] = ending
        status["reward"] = float(ending == Ending.WON)
