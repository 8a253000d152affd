"""Moves a task into another flat: matches its furniture there, and finds new places for its things."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from random import Random
from typing import Any

from ...core.errors import InputError
from ...core.rng import pick
from ...envs.virtualhome.graph import Node, RelationName
from ...envs.virtualhome.scenario import Goal, VirtualHomeScenario
from ...envs.virtualhome.script import Line, read_line
from .importer import FIRST_ADDED_ID

Spot = tuple[RelationName, str]
"""A relation and a class of furniture, such as ("INSIDE", "cupboard")."""
_SUPPORTS: tuple[RelationName, ...] = ("ON", "INSIDE")


def usual_spots(tasks: Iterable[VirtualHomeScenario]) -> dict[str, set[Spot]]:
    """Return, for each class of thing, the spots in which these tasks have one."""
    spots = defaultdict(set)
    for task in tasks:
        for thing in task.things:
            for relation, place in _supports(task, thing.id):
                if place < FIRST_ADDED_ID and place != task.me:
                    spots[thing.class_name].add((relation, task.nodes[place].class_name))
    return dict(spots)


def _supports(scenario: VirtualHomeScenario, node: int) -> list[tuple[RelationName, int]]:
    """What a node is on or inside at the start, other than its room."""
    edges = [(relation, place) for relation in _SUPPORTS for place in scenario.first_targets(node, relation)]
    return [(relation, place) for relation, place in edges if place not in scenario.rooms]


def _room_of(scenario: VirtualHomeScenario, node: int) -> int | None:
    return min(scenario.rooms.intersection(scenario.first_targets(node, "INSIDE")), default=None)


class Placement:
    """One task, placed in a flat that is given as a scenario with no task.

    Each room and piece of furniture that the task uses is matched with one of the same class. What the flat
    lacks is brought along, as are the task's own things. They keep their kind of room, so that the people's
    description stays true, and take any usual spot in it.
    """

    def __init__(
        self,
        task: VirtualHomeScenario,
        flat: VirtualHomeScenario,
        spots: Mapping[str, set[Spot]],
        rng: Random,
    ) -> None:
        """Raises `InputError` if the flat lacks a kind of room that the task has."""
        self._task = task
        self._flat = flat
        self._spots = spots
        self._rng = rng
        self._new_ids = {task.me: flat.me}
        """For each node of the task that has a counterpart in the flat, the counterpart's id."""
        self._things = list(flat.things)
        self._edges = defaultdict(dict, {name: dict(table) for name, table in flat.edges.items()})

        for room in sorted(task.rooms):
            self._new_ids[room] = self._match_room(task.nodes[room])
        used = _used_by(task) - self._new_ids.keys()
        for node in sorted(used):
            if node < FIRST_ADDED_ID:
                self._match_furniture(task.nodes[node])
        brought = sorted((used | {thing.id for thing in task.things}) - self._new_ids.keys())
        for node in brought:
            self._bring(task.nodes[node])
        for node in brought:
            self._place(node, used)
        self._place_character()

    def fields(self) -> dict[str, Any]:
        """Return the new scenario's graph and goal."""
        ids, goal = self._new_ids, self._task.goal
        things = {
            node: new for node, new in ids.items() if node not in self._task.rooms and node != self._task.me
        }
        states: defaultdict[str, list[int]] = defaultdict(list)
        for state, nodes in self._flat.states.items():
            states[state] += [node for node in nodes if node not in things.values()]
        for state, nodes in self._task.states.items():
            states[state] += [things[node] for node in nodes if node in things]
        new_goal = Goal(
            states=tuple((ids[node], state) for node, state in goal.states),
            edges=tuple((ids[source], relation, ids[target]) for source, relation, target in goal.edges),
            actions=goal.actions,
        )
        return {"things": self._things, "states": states, "edges": self._edges, "goal": new_goal}

    def _match_room(self, room: Node) -> int:
        rooms = [
            node for node in sorted(self._flat.rooms) if self._flat.nodes[node].class_name == room.class_name
        ]
        if not rooms:
            raise InputError(f"the flat {self._flat.tags['id']} has no {room.class_name}")
        return pick(self._rng, rooms)

    def _match_furniture(self, node: Node) -> None:
        """Match a node with an unused one of its class in the same kind of room, if there is one."""
        free = [
            other
            for other in self._furniture(self._new_room(node.id), node.class_name)
            if other not in self._new_ids.values()
        ]
        if free:
            self._new_ids[node.id] = pick(self._rng, free)

    def _new_room(self, node: int) -> int:
        room = _room_of(self._task, node)
        return self._new_ids[min(self._task.rooms) if room is None else room]

    def _furniture(self, room: int, class_name: str) -> list[int]:
        """The flat's own nodes of one class in one room."""
        of_class = [node.id for node in self._flat.nodes.values() if node.class_name == class_name]
        return [node for node in sorted(of_class) if _room_of(self._flat, node) == room]

    def _bring(self, node: Node) -> None:
        new_id = max([FIRST_ADDED_ID - 1, *[thing.id for thing in self._things]]) + 1
        self._new_ids[node.id] = new_id
        self._things.append(node._replace(id=new_id))

    def _place(self, node: int, used: set[int]) -> None:
        """A thing stays on or in what the task uses, such as clothes in their machine. Others move."""
        room = self._new_room(node)
        self._add(self._new_ids[node], "INSIDE", room)
        supports = [
            (relation, self._new_ids[place])
            for relation, place in _supports(self._task, node)
            if place in used
        ]
        if not supports:
            spots = sorted(self._spots.get(self._task.nodes[node].class_name, ()))
            choices = [(relation, place) for relation, kind in spots for place in self._furniture(room, kind)]
            supports = [pick(self._rng, choices)] if choices else []
        for relation, place in supports:
            self._add(self._new_ids[node], relation, place)
            self._add(self._new_ids[node], "CLOSE", place)
            self._add(place, "CLOSE", self._new_ids[node])

    def _place_character(self) -> None:
        """The agent starts in any room, standing and close to nothing."""
        me = self._flat.me
        for node in self._flat.first_targets(me, "CLOSE"):
            self._edges["CLOSE"][node] = tuple(end for end in self._targets(node, "CLOSE") if end != me)
        for relation in ("CLOSE", "FACING", "ON"):
            self._edges[relation][me] = ()
        self._edges["INSIDE"][me] = (pick(self._rng, sorted(self._flat.rooms)),)

    def _targets(self, node: int, relation: RelationName) -> tuple[int, ...]:
        return self._edges[relation].get(node, self._flat.first_targets(node, relation))

    def _add(self, source: int, relation: RelationName, target: int) -> None:
        self._edges[relation][source] = (*self._targets(source, relation), target)


def _used_by(task: VirtualHomeScenario) -> set[int]:
    """The nodes that the goal or the people's program names."""
    lines = [line for line in map(read_line, task.witness) if isinstance(line, Line)]
    return {*task.goal.ids, *[node for line in lines for node in line.ids]}
