"""The state of a VirtualHome episode, and the questions that the rules ask of it."""

from dataclasses import dataclass, field, fields, replace
from functools import lru_cache
from operator import attrgetter
from typing import Any, NamedTuple

from .graph import RELATIONS, STATES, Edge, Node, Pair, Relation, RelationName, StateName, flat_of
from .scenario import Goal, VirtualHomeScenario

NOTHING: frozenset[int] = frozenset()


class Origin(NamedTuple):
    """Where a thing was when it was picked up."""

    relation: RelationName
    place: int


@dataclass(slots=True, eq=False, repr=False)
class Home:
    """A graph, with what the simulator remembers beside it.

    No attribute's value is ever changed in place. So a step works on a shallow `copy`, and snapshots can
    share the original.
    """

    scenario: VirtualHomeScenario
    nodes: dict[int, Node]
    rooms: frozenset[int]
    goal: Goal
    me: int
    """This and the three above are the scenario's. They are quicker to reach here."""

    states: dict[StateName, frozenset[int]]
    """For each state, the nodes that are in it."""
    relations: dict[RelationName, Relation]
    """The edges of each relation, less those in the next three, which are all that most steps change."""
    close: frozenset[int]
    """What the agent is CLOSE to, both ways."""
    faced: frozenset[int]
    room: int

    held: tuple[int, ...] = ()
    """What is in the agent's hands, the right one first."""
    origins: dict[int, Origin] = field(default_factory=dict)
    """Where each thing that has been picked up, and not put down, came from."""
    new_links: frozenset[Pair] = frozenset()
    """The CLOSE edges between things that were added since the agent last walked."""
    verbs: tuple[str, ...] = ()
    """The actions taken so far that the goal names."""

    # What has been true at some moment of the episode. It tells a wrong order from a missing step.
    was_close: frozenset[int] = NOTHING
    was_faced: frozenset[int] = NOTHING
    was_held: frozenset[int] = NOTHING
    was_worn: frozenset[int] = NOTHING
    was_open: frozenset[int] = NOTHING
    was_empty_handed: bool = False
    was_lying: bool = False
    was_not_lying: bool = False
    was_not_sitting: bool = False

    loose: frozenset[int] = NOTHING
    """The things whose room is told from what they rest on: those once picked up, and those in no room."""
    touched: frozenset[int] = NOTHING
    """The things whose states or places may differ from the first state's."""
    is_down: bool = False
    """Whether the agent is sitting or lying."""
    states_key: int = 0
    graph_key: int = 0
    """A hash of `states`, `relations` and `origins`."""
    in_sight: frozenset[int] | None = None
    """What `Sight` found, once it has been asked."""

    @classmethod
    def at_start(cls, scenario: VirtualHomeScenario) -> "Home":
        """Make a scenario's first state. `first_state` does so only once."""
        me, rooms = scenario.me, scenario.rooms
        states = {state: frozenset(scenario.states.get(state, ())) for state in STATES}
        close = frozenset(scenario.first_targets(me, "CLOSE"))
        faced = frozenset(scenario.first_targets(me, "FACING"))
        room = next(place for place in set(scenario.first_targets(me, "INSIDE")) if place in rooms)

        in_flat = flat_of(scenario.flat).relations
        relations = {name: in_flat[name].overridden(scenario.edges.get(name, {})) for name in RELATIONS}
        relations["CLOSE"] = relations["CLOSE"].stripping(me)
        relations["FACING"] = relations["FACING"].removing(*[(me, node) for node in faced])
        relations["INSIDE"] = relations["INSIDE"].removing((me, room))

        home = cls(scenario, scenario.nodes, rooms, scenario.goal, me, states, relations, close, faced, room)
        home.held = home.in_hands()
        home.touched = frozenset(home.held)
        in_rooms = NOTHING.union(*[home.sources(room, "INSIDE") for room in rooms])
        home.loose = home.touched.union(home.nodes.keys() - in_rooms - rooms - {me})
        home.was_close, home.was_faced = close, faced
        home._sum_up_states()
        home._sum_up_graph()
        return home

    def copy(self) -> "Home":
        """Return a state that a step may change."""
        return Home(*_ALL_BUT_SIGHT(self))

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle only how it differs from the first state, which keeps a snapshot small."""
        first = first_state(self.scenario)
        changed = {
            name: getattr(self, name) for name in _FIELDS if getattr(self, name) is not getattr(first, name)
        }
        changed["relations"] = {
            name: relation.changes_since(first.relations[name]) for name, relation in self.relations.items()
        }
        for name in ("scenario", "nodes", "rooms", "goal"):
            changed.pop(name, None)
        return _unpickled, (self.scenario, changed)

    # Edges and states.

    def targets(self, node: int, relation: RelationName) -> tuple[int, ...]:
        """Return where a node's edges in `relations` lead."""
        return self.relations[relation].targets.get(node, ())

    def sources(self, node: int, relation: RelationName) -> tuple[int, ...]:
        """Return the nodes that have an edge in `relations` to this one."""
        return self.relations[relation].sources.get(node, ())

    def all_targets(self, node: int, relation: RelationName) -> tuple[int, ...]:
        """Return where a node's edges lead, including those in `close`, `faced` and `room`."""
        targets = self.targets(node, relation)
        if relation == "CLOSE" and node == self.me:
            return tuple(self.close)
        if relation == "CLOSE" and node in self.close:
            return (*targets, self.me)
        if relation == "FACING" and node == self.me:
            return tuple(self.faced)
        if relation == "INSIDE" and node == self.me:
            return (self.room, *targets)
        return targets

    def edges(self) -> set[Edge]:
        """Return every edge of the graph."""
        edges: set[Edge] = {(self.me, "FACING", node) for node in self.faced}
        edges.add((self.me, "INSIDE", self.room))
        for node in self.close:
            edges |= {(self.me, "CLOSE", node), (node, "CLOSE", self.me)}
        for name, relation in self.relations.items():
            edges.update((node, name, end) for node, ends in relation.targets.items() for end in ends)
        return edges

    def states_of(self, node: int) -> list[StateName]:
        """Return a node's states."""
        return [state for state, nodes in self.states.items() if node in nodes]

    def replace(self, name: RelationName, relation: Relation) -> None:
        """Replace all the edges of one relation."""
        if relation is not self.relations[name]:
            self.relations = self.relations | {name: relation}

    def add(self, source: int, name: RelationName, target: int) -> None:
        """Add an edge to `relations`."""
        self.replace(name, self.relations[name].adding((source, target)))

    def remove(self, source: int, name: RelationName, target: int) -> None:
        """Remove an edge from `relations`, if it is there."""
        self.replace(name, self.relations[name].removing((source, target)))

    def strip(self, node: int, *names: RelationName) -> None:
        """Remove from `relations` each edge of these relations that leaves or enters a node."""
        for name in names:
            relation = self.relations[name]
            if relation.targets.get(node) or relation.sources.get(node):
                self.relations = self.relations | {name: relation.stripping(node)}

    def set_state(self, node: int, old: StateName, new: StateName) -> None:
        """Take a node out of one state, and put it in another."""
        if node in self.states[old] or node not in self.states[new]:
            self.states = self.states | {old: self.states[old] - {node}, new: self.states[new] | {node}}
            self.touched |= {node}

    def in_hands(self) -> tuple[int, ...]:
        """Return what `held` must be, now that the edges have changed."""
        return self.targets(self.me, "HOLDS_RH") + self.targets(self.me, "HOLDS_LH")

    def sum_up(self, before: "Home") -> None:
        """Finish a step from an earlier state: add this moment to the past, and bring the keys up to date."""
        if not self.close <= self.was_close:
            self.was_close |= self.close
        if self.faced:
            self.was_faced |= self.faced
        if self.states is not before.states:
            self._sum_up_states()
        elif self.relations is before.relations and self.origins is before.origins:
            return
        self._sum_up_graph()

    def _sum_up_states(self) -> None:
        is_sitting, is_lying = self.me in self.states["SITTING"], self.me in self.states["LYING"]
        self.is_down = is_sitting or is_lying
        self.was_open |= self.states["OPEN"]
        self.was_lying |= is_lying
        self.was_not_lying |= not is_lying
        self.was_not_sitting |= not is_sitting
        self.states_key = hash(tuple(self.states.values()))

    def _sum_up_graph(self) -> None:
        self.was_held = self.was_held.union(self.held)
        self.was_worn = self.was_worn.union(self.sources(self.me, "ON"))
        self.was_empty_handed |= not self.held
        key = hash((self.states_key, *map(_KEY, self.relations.values())))
        for node, (relation, place) in self.origins.items():
            key ^= hash((node, RELATIONS.index(relation), place))
        self.graph_key = key

    # What the rules ask.

    def is_near(self, node: int) -> bool:
        """Whether the agent is close to a node, to something close to it, or to what it is on."""
        if node in self.close or (node == self.me and self.close):
            return True
        return not self.close.isdisjoint(self.sources(node, "CLOSE") + self.targets(node, "ON"))

    def faces(self, node: int) -> bool:
        """Whether the agent faces a node, or something that faces it."""
        return node in self.faced or not self.faced.isdisjoint(self.sources(node, "FACING"))

    def is_shut_in(self, node: int) -> bool:
        """Whether a node is directly inside something that is closed, other than a room."""
        for container in self.targets(node, "INSIDE"):
            if container in self.states["CLOSED"] and container not in self.rooms:
                return True
        return False

    def room_of(self, node: int) -> int | None:
        """Return the room that the simulator takes a node to be in, or None if it finds none."""
        rooms = self.rooms
        if node in rooms:
            return node
        containers = self.relations["INSIDE"].targets.get(node, ())
        if node == self.me:
            containers = (self.room, *containers)
        around = rooms.intersection(containers)
        if len(around) == 1:
            (room,) = around
            return room
        if len(containers) > 1:
            return self.first_room(node) if around else None
        visited = {node}
        while containers and node not in rooms:
            node = self.in_simulators_order(node, "INSIDE")[0]
            if node in visited:
                return None
            visited.add(node)
            containers = self.all_targets(node, "INSIDE")
        return node if node in rooms else None

    def first_room(self, node: int) -> int:
        """Return the first of the rooms that a node has an edge to. It must have one."""
        return next(place for place in self.in_simulators_order(node, "INSIDE") if place in self.rooms)

    def in_simulators_order(self, node: int, relation: RelationName) -> tuple[int, ...]:
        """Return where a node's edges lead, in the order in which the simulator meets them.

        That is the order of a Python set, into which go the targets that were added since the start, oldest
        first, and then those from the start. It decides which of several places a thing is taken from.
        """
        targets = self.all_targets(node, relation)
        if len(targets) <= 1:
            return targets
        first = self.scenario.first_targets(node, relation)
        added = [target for target in targets if target not in first]
        if relation == "CLOSE":  # The agent came close to the node before it put anything there.
            added.sort(key=lambda target: (node, target) in self.new_links)
        kept = [target for target in first if target in targets]
        return tuple(set(added + kept))


_FIELDS = [one.name for one in fields(Home) if one.name != "in_sight"]
_ALL_BUT_SIGHT = attrgetter(*_FIELDS)
_KEY = attrgetter("key")


@lru_cache(maxsize=512)
def first_state(scenario: VirtualHomeScenario) -> Home:
    """Return the state in which a scenario begins."""
    return Home.at_start(scenario)


def _unpickled(scenario: VirtualHomeScenario, changed: dict[str, Any]) -> Home:
    first = first_state(scenario)
    relations = {
        name: first.relations[name].updated(changes) for name, changes in changed["relations"].items()
    }
    changed |= {"relations": relations, "in_sight": None}
    return replace(first, **changed)
