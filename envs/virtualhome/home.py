"""The state of a VirtualHome episode, and the questions that the rules ask of it."""

from functools import lru_cache
from typing import Any, NamedTuple

from .graph import RELATIONS, STATES, Edge, Relation, RelationName, StateName, flat_of
from .scenario import VirtualHomeScenario

NOTHING: frozenset[int] = frozenset()


class Origin(NamedTuple):
    """Where a thing was when it was picked up."""

    relation: RelationName
    place: int


class Past(NamedTuple):
    """What has been true at some moment of the episode, of the things that seldom change."""

    worn: frozenset[int] = NOTHING
    open: frozenset[int] = NOTHING
    lying: bool = False
    not_lying: bool = False
    not_sitting: bool = False


class Home:
    """A graph, with what the simulator remembers beside it.

    No attribute's value is ever changed in place. So a step works on a shallow `copy`, and snapshots can
    share the original.

    Attributes:
        states: For each state, the nodes that are in it.
        relations: The edges of each relation, less those in `close`, `faced` and `room`.
        close: What the agent is CLOSE to, both ways. Most steps change only this or the next two.
        faced: What the agent is FACING.
        room: The agent's room.
        held: What is in the agent's hands, the right one first.
        origins: Where each thing that has been picked up, and not put down, came from.
        new_links: The CLOSE edges between things that were added since the agent last walked.
        loose: The things whose room must be told from what they rest on: those that have been picked up,
            and those with no edge to a room.
        touched: The things whose states or places may differ from the first state's.
        verbs: The actions taken so far that the goal names.
        is_down: Whether the agent is sitting or lying.
        graph_key: A hash of `states`, `relations` and `origins`.
        was_close, was_faced, was_held, was_empty_handed, past: What has been true at some moment of the
            episode. It tells a wrong order from a missing step.
        in_sight: What `Sight` found, once it has been asked.
    """

    def __init__(self, scenario: VirtualHomeScenario) -> None:
        """Make a scenario's first state. `first_state` does so only once."""
        self.scenario = scenario
        self.nodes = scenario.nodes
        self.me = me = scenario.me
        self.states = {state: frozenset(scenario.states.get(state, ())) for state in STATES}

        in_flat = flat_of(scenario.flat).relations
        relations = {name: in_flat[name].overridden(scenario.edges.get(name, {})) for name in RELATIONS}
        self.close = frozenset(scenario.first_targets(me, "CLOSE"))
        self.faced = frozenset(scenario.first_targets(me, "FACING"))
        self.room = next(
            place for place in set(scenario.first_targets(me, "INSIDE")) if place in scenario.rooms
        )
        relations["CLOSE"] = relations["CLOSE"].stripping(me)
        relations["FACING"] = relations["FACING"].removing(*[(me, node) for node in self.faced])
        relations["INSIDE"] = relations["INSIDE"].removing((me, self.room))
        self.relations = relations

        self.held = self.targets(me, "HOLDS_RH") + self.targets(me, "HOLDS_LH")
        self.origins: dict[int, Origin] = {}
        self.new_links: frozenset[tuple[int, int]] = frozenset()
        in_rooms = NOTHING.union(*[self.sources(room, "INSIDE") for room in scenario.rooms])
        self.loose = frozenset(self.nodes.keys() - in_rooms - scenario.rooms - {me}).union(self.held)
        self.touched = frozenset(self.held)
        self.verbs: tuple[str, ...] = ()
        self.in_sight: frozenset[int] | None = None
        self.was_close, self.was_faced, self.was_held = self.close, self.faced, NOTHING
        self.was_empty_handed = False
        self.past = Past()
        self._sum_up_graph()

    def copy(self) -> "Home":
        """Return a state that a step may change."""
        twin = Home.__new__(Home)
        twin.__dict__ = self.__dict__.copy()
        twin.in_sight = None
        return twin

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle only how the edges differ from the first state's, which keeps a snapshot small."""
        first = first_state(self.scenario).relations
        changes = {name: relation.changes_since(first[name]) for name, relation in self.relations.items()}
        rest = {
            name: value
            for name, value in vars(self).items()
            if name not in ("nodes", "relations", "in_sight")
        }
        return _unpickled, (rest, changes)

    def key(self, actions_met: int) -> int:
        """Return a hash of the state, given how many action goals are met. It leaves out the past."""
        return hash((self.graph_key, self.close, self.faced, self.room, actions_met))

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

    def sum_up(self, before: "Home") -> None:
        """Finish a step from an earlier state: add this moment to the past, and bring the key up to date."""
        if self.close is not before.close:
            self.was_close |= self.close
        if self.faced:
            self.was_faced |= self.faced
        is_same = self.relations is before.relations and self.states is before.states
        if not is_same or self.origins is not before.origins:
            self._sum_up_graph()

    def _sum_up_graph(self) -> None:
        states, past = self.states, self.past
        is_sitting, is_lying = self.me in states["SITTING"], self.me in states["LYING"]
        self.is_down = is_sitting or is_lying
        self.was_held = self.was_held.union(self.held)
        self.was_empty_handed |= not self.held
        self.past = Past(
            past.worn.union(self.sources(self.me, "ON")),
            past.open | states["OPEN"],
            past.lying or is_lying,
            past.not_lying or not is_lying,
            past.not_sitting or not is_sitting,
        )
        edges = [relation.key for relation in self.relations.values()]
        origins = [(node, RELATIONS.index(how), place) for node, (how, place) in self.origins.items()]
        self.graph_key = hash((frozenset(origins), *edges, *states.values()))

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
            if container in self.states["CLOSED"] and container not in self.scenario.rooms:
                return True
        return False

    def room_of(self, node: int) -> int | None:
        """Return the room that the simulator takes a node to be in, or None if it finds none."""
        rooms = self.scenario.rooms
        if node in rooms:
            return node
        containers = self.relations["INSIDE"].targets.get(node, ())
        if node == self.me:
            containers = (self.room, *containers)
        if len(containers) == 1 and containers[0] in rooms:
            return containers[0]
        if len(containers) > 1:
            return None if rooms.isdisjoint(containers) else self.first_room(node)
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
        rooms = self.scenario.rooms.intersection(self.all_targets(node, "INSIDE"))
        if len(rooms) == 1:
            return min(rooms)
        return next(
            place for place in self.in_simulators_order(node, "INSIDE") if place in self.scenario.rooms
        )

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


@lru_cache(maxsize=512)
def first_state(scenario: VirtualHomeScenario) -> Home:
    """Return the state in which a scenario begins."""
    return Home(scenario)


def _unpickled(rest: dict[str, Any], changes: dict[RelationName, Relation]) -> Home:
    home = first_state(rest["scenario"]).copy()
    vars(home).update(rest)
    home.relations = {name: relation.updated(changes[name]) for name, relation in home.relations.items()}
    return home
