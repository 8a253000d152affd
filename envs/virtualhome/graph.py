"""The parts of a VirtualHome graph: its nodes, the edges of one relation, and the flat that tasks share."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise
from typing import Annotated, Literal, NamedTuple, get_args

from pydantic import AfterValidator, BaseModel, Field
from pydantic_core import to_json

from ...core.errors import input_errors
from ...core.models import FailsFast
from ..asset import Asset
from ..scenario import BY_KEY, digest

MAX_NODES = 10_000

RelationName = Literal["ON", "INSIDE", "CLOSE", "FACING", "HOLDS_RH", "HOLDS_LH", "BETWEEN", "SITTING"]
StateName = Literal[
    "OPEN", "CLOSED", "ON", "OFF", "PLUGGED_IN", "PLUGGED_OUT", "CLEAN", "DIRTY", "SITTING", "LYING"
]
RELATIONS: tuple[RelationName, ...] = get_args(RelationName)
STATES: tuple[StateName, ...] = get_args(StateName)

NodeId = Annotated[int, Field(ge=0, lt=10**9)]
ClassName = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_-]{0,59}$")]
Word = Annotated[str, Field(pattern=r"^[\w -]{0,60}$")]
Edge = tuple[int, RelationName, int]
Pair = tuple[int, int]
"""An edge of some relation, as its source and target."""
Adjacency = dict[int, tuple[int, ...]]
"""For each node, the other ends of its edges, in order."""


def distinct(items: tuple[object, ...]) -> tuple[object, ...]:
    """Return items without their repeats."""
    return tuple(dict.fromkeys(items))


Ids = Annotated[tuple[NodeId, ...], AfterValidator(distinct)]
EdgeTable = Annotated[dict[RelationName, Annotated[dict[NodeId, Ids], BY_KEY]], BY_KEY]
"""Edges as they are stored: for each relation, each node's targets."""


class Node(NamedTuple):
    """A room, a thing or a person, without its states."""

    id: NodeId
    class_name: ClassName
    category: Word = ""
    properties: tuple[Word, ...] = ()

    @property
    def label(self) -> str:
        """How a script line names it, such as `<cup> (123)`."""
        return f"<{self.class_name}> ({self.id})"

    @property
    def pddl_name(self) -> str:
        """How the facts view names it, such as `cup-123`."""
        return f"{self.class_name}-{self.id}"

    @property
    def is_room(self) -> bool:
        """Whether it is a room."""
        return self.category == "Rooms"

    @property
    def is_grabbable(self) -> bool:
        """Whether it can be picked up. The simulator lets two classes off having the property."""
        return "GRABBABLE" in self.properties or self.class_name in ("water", "child")


@dataclass(slots=True, eq=False)
class Relation:
    """The edges of one relation. A change makes a new one, so states can share it."""

    targets: Adjacency
    sources: Adjacency
    key: int = 0
    """A hash of how the edges differ from the first state's, whatever the order of the changes."""

    @classmethod
    def of(cls, targets: Adjacency) -> "Relation":
        """Return the relation with these edges."""
        sources: dict[int, list[int]] = {}
        for source, ends in targets.items():
            for end in ends:
                sources.setdefault(end, []).append(source)
        return cls(targets, {node: tuple(ends) for node, ends in sources.items()})

    def overridden(self, targets: Adjacency) -> "Relation":
        """Return a first state's relation, in which these nodes have these edges in place of their own."""
        old = {(node, end) for node in targets for end in self.targets.get(node, ())}
        new = {(node, end) for node, ends in targets.items() for end in ends}
        sources = self.changed(old - new, new - old).sources
        return Relation(self.targets | targets, sources)

    def has(self, source: int, target: int) -> bool:
        """Return whether there is an edge from `source` to `target`."""
        return target in self.targets.get(source, ())

    def changed(self, removed: Collection[Pair], added: Collection[Pair]) -> "Relation":
        """Return the relation without some edges that it has, and with some that it lacks."""
        if not removed and not added:
            return self
        targets, sources, key = self.targets.copy(), self.sources.copy(), self.key
        for edge in removed:
            source, target = edge
            targets[source] = _without(targets[source], target)
            sources[target] = _without(sources[target], source)
            key ^= hash(edge)
        for edge in added:
            source, target = edge
            targets[source] = (*targets.get(source, ()), target)
            sources[target] = (*sources.get(target, ()), source)
            key ^= hash(edge)
        return Relation(targets, sources, key)

    def adding(self, *edges: Pair) -> "Relation":
        """Return the relation with these edges too."""
        return self.changed((), {edge for edge in edges if not self.has(*edge)})

    def removing(self, *edges: Pair) -> "Relation":
        """Return the relation without these edges."""
        return self.changed({edge for edge in edges if self.has(*edge)}, ())

    def edges_of(self, node: int) -> set[Pair]:
        """Return the edges that leave or enter a node."""
        edges = {(node, end) for end in self.targets.get(node, ())}
        edges.update([(end, node) for end in self.sources.get(node, ())])
        return edges

    def stripping(self, node: int) -> "Relation":
        """Return the relation without any edge that leaves or enters a node."""
        return self.changed(self.edges_of(node), ())

    def resetting(self, node: int, target: int) -> "Relation":
        """Return the relation in which a node's only edge is the one to `target`."""
        if self.targets.get(node) == (target,) and not self.sources.get(node):
            return self
        return self.changed(self.edges_of(node), [(node, target)])

    def changes_since(self, earlier: "Relation") -> "Relation":
        """Return only the entries that differ from an earlier state's. `updated` puts them back."""
        targets = {node: ends for node, ends in self.targets.items() if ends != earlier.targets.get(node)}
        sources = {node: ends for node, ends in self.sources.items() if ends != earlier.sources.get(node)}
        return Relation(targets, sources, self.key)

    def updated(self, changes: "Relation") -> "Relation":
        """Return the relation after what `changes_since` returned."""
        return Relation(self.targets | changes.targets, self.sources | changes.sources, changes.key)


def _without(ends: tuple[int, ...], node: int) -> tuple[int, ...]:
    position = ends.index(node)
    return ends[:position] + ends[position + 1 :]


def _steps(ids: tuple[int, ...]) -> list[int]:
    return [later - earlier for earlier, later in pairwise((0, *ids))]


class Flat(FailsFast, BaseModel, frozen=True, extra="forbid"):
    """What the tasks in one flat share: its rooms and furniture, and the edges between them."""

    kinds: tuple[tuple[ClassName, Word, tuple[Word, ...], tuple[NodeId, ...]], ...]
    """Each class name, category and properties, with the ids of the nodes that have them."""
    edge_steps: Annotated[dict[RelationName, Annotated[dict[NodeId, tuple[int, ...]], BY_KEY]], BY_KEY]
    """Each node's targets, as the first id and then the step to each next one. That halves a flat's size."""

    @classmethod
    def of(cls, nodes: Iterable[Node], edges: Mapping[str, Adjacency]) -> "Flat":
        """Return the flat with these nodes and edges."""
        kinds = defaultdict(list)
        for node in nodes:
            kinds[node.class_name, node.category, node.properties].append(node.id)
        steps = {
            name: {node: _steps(ends) for node, ends in table.items() if ends}
            for name, table in edges.items()
        }
        return cls.model_validate(
            {"kinds": [(*kind, ids) for kind, ids in kinds.items()], "edge_steps": steps}
        )

    @cached_property
    def edges(self) -> dict[RelationName, Adjacency]:
        """For each relation, each node's targets."""
        return {
            name: {node: tuple(dict.fromkeys(accumulate(steps))) for node, steps in table.items()}
            for name, table in self.edge_steps.items()
        }

    @cached_property
    def nodes(self) -> list[Node]:
        """The rooms, the furniture and the character, in the order of their ids."""
        return sorted(
            Node(node, class_name, category, properties)
            for class_name, category, properties, ids in self.kinds
            for node in ids
        )

    @cached_property
    def by_id(self) -> dict[int, Node]:
        """The nodes, by their ids."""
        return {node.id: node for node in self.nodes}

    @cached_property
    def layout_id(self) -> str:
        """A hash of the nodes. The edges are left out, since each task changes a few."""
        return digest(to_json(self.nodes).decode())

    @cached_property
    def named_ids(self) -> set[int]:
        """Every id that an edge names."""
        return ids_in(self.edges)

    @cached_property
    def relations(self) -> dict[RelationName, Relation]:
        """The edges of each relation."""
        return {name: Relation.of(self.edges.get(name, {})) for name in RELATIONS}


@lru_cache(maxsize=64)
def flat_of(asset: Asset) -> Flat:
    """Return the flat that an asset holds as JSON. Raises `InputError` if it is malformed."""
    with input_errors("flat"):
        return Flat.model_validate_json(asset.text)


def ids_in(edges: EdgeTable) -> set[int]:
    """Return every id at either end of some edge."""
    ids: set[int] = set()
    for table in edges.values():
        ids.update(table, *table.values())
    return ids
