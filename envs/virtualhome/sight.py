"""What the agent can see: the things in its room, less those that are shut away."""

from functools import lru_cache

from .home import Home, first_state
from .needs import OPENABLE
from .scenario import VirtualHomeScenario

_SURFACES_OF_A_ROOM = ("floor", "wall", "ceiling")
"""Classes that make up a third of a flat's nodes. They are left out, unless the goal names them."""
_MAX_REMEMBERED = 64


class Sight:
    """Works out what is in sight in the states of one scenario.

    Attributes:
        things: Every node that can be shown, other than the rooms and the agent.
    """

    def __init__(self, scenario: VirtualHomeScenario) -> None:
        self._is_full = scenario.observability == "full"
        things = scenario.nodes.keys() - scenario.rooms - {scenario.me}
        surfaces = {node for node in things if scenario.nodes[node].class_name in _SURFACES_OF_A_ROOM}
        self.things = frozenset(things - (surfaces - scenario.goal.ids))
        # Counters are CLOSED and cannot be opened, and yet a sink in one is there to be seen.
        openable = [node for node in things if OPENABLE.allows(scenario.nodes[node])]
        # Pairs of curtains are each INSIDE the other, and would hide each other for ever.
        first = first_state(scenario)
        self._lidded = frozenset(
            node
            for node in openable
            if set(first.targets(node, "INSIDE")).isdisjoint(first.sources(node, "INSIDE"))
        )
        self._furnishings = {
            room: self.things.intersection(first.sources(room, "INSIDE")) for room in scenario.rooms
        }
        self._remembered: dict[tuple[object, ...], tuple[frozenset[int], frozenset[int]]] = {}

    def shown(self, home: Home) -> frozenset[int]:
        """Return the things that the agent is shown, which with full observability are all of them."""
        return self.things if self._is_full else self.in_sight(home)

    def in_sight(self, home: Home) -> frozenset[int]:
        """Return the things that are in the agent's room or close to the agent, and are not shut away."""
        if home.in_sight is not None:
            return home.in_sight
        key = (home.room, home.graph_key, home.loose)
        found = self._remembered.get(key)
        if not found:
            if len(self._remembered) >= _MAX_REMEMBERED:
                self._remembered = {}
            found = self._remembered[key] = self._look(home)
        in_room, elsewhere = found
        home.in_sight = in_room if home.close.isdisjoint(elsewhere) else in_room | (home.close & elsewhere)
        return home.in_sight

    def _look(self, home: Home) -> tuple[frozenset[int], frozenset[int]]:
        """The things that are not shut away: those in the agent's room, and the others."""
        return _divided(self.things, self.in_room(home, home.room), frozenset(self.shut_away(home)))

    def in_room(self, home: Home, room: int) -> frozenset[int]:
        """Return the things in a room, hidden or not."""
        brought = [node for node in home.loose if room in _rooms_around(home, node)]
        return (self._furnishings[room] - home.loose) | self.things.intersection(brought)

    def shut_away(self, home: Home) -> set[int]:
        """Return the things that are inside something closed, however deep, and are not held."""
        contents = home.relations["INSIDE"].sources
        hidden: set[int] = set()
        holders = contents.keys() & (home.states["CLOSED"] & self._lidded)
        while holders:
            found = {node for holder in holders for node in contents[holder]} - hidden
            hidden |= found
            holders = found & contents.keys()
        return hidden.difference(home.held)


@lru_cache(maxsize=4096)
def _divided(
    things: frozenset[int], in_room: frozenset[int], hidden: frozenset[int]
) -> tuple[frozenset[int], frozenset[int]]:
    """Many states have the same things in sight. Through this cache they share the sets."""
    return in_room - hidden, things - in_room - hidden


def _rooms_around(home: Home, node: int) -> tuple[int, ...]:
    """Where a loose thing is to be seen. Its own edge lags a room behind, so what it rests on decides."""
    rooms = home.rooms
    visited = {node}
    while node != home.me and node not in home.held:
        places = home.targets(node, "ON") + home.targets(node, "INSIDE")
        supports = [place for place in places if place not in rooms and place not in visited]
        if not supports or node not in home.loose:
            return places
        node = supports[0]
        visited.add(node)
    return (home.room,)


@lru_cache(maxsize=512)
def sight_of(scenario: VirtualHomeScenario) -> Sight:
    """Return the one `Sight` of a scenario."""
    return Sight(scenario)
