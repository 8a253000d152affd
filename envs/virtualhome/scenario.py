"""One VirtualHome task as a scenario: a flat, what the task puts in it, and a goal."""

from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, Field, model_validator
from pydantic_core import to_json

from ...core.errors import did_you_mean
from ...core.models import FailsFast
from ..asset import Asset
from ..scenario import ANY_CASE, BY_KEY, Scenario, StepLimit, digest
from .graph import (
    MAX_NODES,
    RELATIONS,
    Adjacency,
    EdgeTable,
    Ids,
    Node,
    NodeId,
    RelationName,
    StateName,
    distinct,
    flat_of,
    ids_in,
)
from .script import ARITIES

MAX_CONDITIONS = 200
STEP_LIMIT = 100
_MAX_INSTRUCTION_LETTERS = 2000
Observability = Annotated[Literal["partial", "full"], ANY_CASE]
_AGENTS_RELATIONS = ("CLOSE", "FACING", "HOLDS_RH", "HOLDS_LH")


_CONDITIONS = (Field(max_length=MAX_CONDITIONS), AfterValidator(distinct))


class Goal(FailsFast, BaseModel, frozen=True, extra="forbid"):
    """What must hold at the end, and what must have been done. A condition given twice counts once."""

    states: Annotated[tuple[tuple[NodeId, StateName], ...], *_CONDITIONS] = ()
    edges: Annotated[tuple[tuple[NodeId, RelationName, NodeId], ...], *_CONDITIONS] = ()
    actions: Annotated[tuple[Annotated[str, Field(pattern=r"^[A-Z]+(\|[A-Z]+)*$")], ...], *_CONDITIONS] = ()
    """Actions to take, in this order. "WASH|RINSE" means either."""
    is_set: bool = True
    """False for a graph that came with no task, which cannot be won. EAI takes an empty goal to be met."""

    @cached_property
    def size(self) -> int:
        """How many conditions there are."""
        return len(self.states) + len(self.edges) + len(self.actions)

    @cached_property
    def verbs(self) -> frozenset[str]:
        """Every action that `actions` names."""
        return frozenset(verb for choice in self.actions for verb in choice.split("|"))

    @cached_property
    def ids(self) -> frozenset[int]:
        """Every node that a condition names."""
        ids = {node for node, _ in self.states}
        for source, _, target in self.edges:
            ids |= {source, target}
        return frozenset(ids)

    def in_words(self, nodes: Mapping[int, Node]) -> str:
        """Return the conditions as a sentence or two, with VirtualHome's names for states and relations."""
        if not self.is_set:
            return "There is no goal."
        conditions = [f"{nodes[node].label} is {state}" for node, state in self.states]
        for source, relation, target in self.edges:
            conditions.append(f"{nodes[source].label} {relation} {nodes[target].label}")
        sentences = []
        if conditions:
            sentences.append(f"At the end: {'; '.join(conditions)}.")
        if self.actions:
            choices = [" or ".join(f"[{verb}]" for verb in choice.split("|")) for choice in self.actions]
            sentences.append(f"On the way, use {', and then '.join(choices)}.")
        return " ".join(sentences) or "The goal has no conditions."


def instruction_for(name: str, description: str, goal_text: str) -> str:
    """Return a task's name, its description and, if there is room for them, the goal's conditions."""
    words = " ".join(description.split())
    if name.strip():
        words = f"{name.strip().removesuffix('.')}. {words}".strip()
    whole = f"{words} {goal_text}".strip()
    return whole if len(whole) <= _MAX_INSTRUCTION_LETTERS else words


class VirtualHomeScenario(Scenario, frozen=True):
    """A task that a person described, in a flat. The graph is the flat's nodes and edges, and the task's."""

    world: Literal["virtualhome"] = "virtualhome"
    max_steps: StepLimit = STEP_LIMIT
    flat: Asset
    """A `Flat`, as JSON."""
    things: Annotated[tuple[Node, ...], Field(max_length=MAX_NODES)] = ()
    """The nodes that the task adds to the flat."""
    states: Annotated[dict[StateName, Ids], BY_KEY] = Field(default={})
    """For each state, the nodes that begin in it."""
    edges: EdgeTable = Field(default={})
    """For each relation, the nodes whose targets are not those in the flat, each with all its targets."""
    goal: Goal = Goal()
    observability: Observability = "partial"
    """Whether the agent sees only its room, less what is shut away, or the whole graph."""

    @cached_property
    def nodes(self) -> dict[int, Node]:
        """Every node, by its id."""
        return flat_of(self.flat).by_id | {node.id: node for node in self.things}

    @cached_property
    def rooms(self) -> frozenset[int]:
        """The ids of the rooms."""
        return frozenset(node.id for node in self.nodes.values() if node.is_room)

    @cached_property
    def body_parts(self) -> frozenset[int]:
        """The ids of the nodes, such as hands, that the agent is close to after walking to any thing."""
        return frozenset(node.id for node in self.nodes.values() if "BODY_PART" in node.properties)

    @cached_property
    def me(self) -> int:
        """The id of the character that the agent plays, which is the lowest-numbered one."""
        characters = [node.id for node in self.nodes.values() if node.class_name == "character"]
        if not characters:
            raise ValueError("the graph has no node of the class 'character'")
        return min(characters)

    @cached_property
    def id(self) -> str:
        """A hash of all that affects an episode, however the edges are divided between flat and task."""
        graph_fields = {"flat", "edges"}
        rest = self.model_dump_json(exclude={"tags", "witness", *graph_fields}, exclude_defaults=True)
        edges = [sorted(item for item in self.first_edges(name).items() if item[1]) for name in RELATIONS]
        return digest(self.world + rest + self.layout_id + to_json(edges).decode())

    @property
    def layout_id(self) -> str:
        """A hash of the flat's rooms and furniture."""
        return flat_of(self.flat).layout_id

    @cached_property
    def goal_text(self) -> str:
        """The goal's conditions, as the agent is told them."""
        return self.goal.in_words(self.nodes)

    def first_edges(self, relation: RelationName) -> Adjacency:
        """Return the edges of one relation at the start."""
        return flat_of(self.flat).edges.get(relation, {}) | self.edges.get(relation, {})

    def first_targets(self, node: int, relation: RelationName) -> tuple[int, ...]:
        """Return where a node's edges of one relation lead at the start, in the order of the graph's file."""
        own = self.edges.get(relation, {})
        if node in own:
            return own[node]
        return flat_of(self.flat).edges.get(relation, {}).get(node, ())

    @model_validator(mode="after")
    def _check_ids(self) -> Self:
        flat = flat_of(self.flat)
        if len(self.nodes) > MAX_NODES:
            raise ValueError(f"the graph has more than the limit of {MAX_NODES:,} nodes")
        if len(self.nodes) != len(flat.nodes) + len(self.things):
            raise ValueError("two nodes have the same id")
        named = {
            "an edge": flat.named_ids | ids_in(self.edges),
            "a state": set().union(*self.states.values()),
            "the goal": self.goal.ids,
        }
        for part, ids in named.items():
            unknown = ids - self.nodes.keys()
            if unknown:
                raise ValueError(f"{part} names the node {min(unknown)}, which is not in the graph")
        return self

    @model_validator(mode="after")
    def _check_character(self) -> Self:
        character = self.nodes[self.me].label
        if self.rooms.isdisjoint(self.first_targets(self.me, "INSIDE")):
            raise ValueError(f"{character} is not INSIDE a room, which is a node of the category 'Rooms'")
        for hand in ("HOLDS_RH", "HOLDS_LH"):
            if len(self.first_targets(self.me, hand)) > 1:
                raise ValueError(f"{character} has more than one {hand} edge")

        close_to_me = {node for node, targets in self.first_edges("CLOSE").items() if self.me in targets}
        one_way = close_to_me.symmetric_difference(self.first_targets(self.me, "CLOSE"))
        if one_way:
            raise ValueError(
                f"the CLOSE edge between {character} and the node {min(one_way)} goes only one way"
            )
        return self

    @model_validator(mode="after")
    def _check_goal(self) -> Self:
        for source, relation, target in self.goal.edges:
            is_the_agents = source == self.me and relation in _AGENTS_RELATIONS
            if relation not in ("ON", "INSIDE") and not is_the_agents:
                raise ValueError(
                    f"the goal has the edge {source} {relation} {target}; an edge goal is ON or INSIDE, "
                    f"or from the character and one of {', '.join(_AGENTS_RELATIONS)}"
                )
        for verb in sorted(self.goal.verbs):
            if verb not in ARITIES:
                raise ValueError(f"the goal has the unknown action {verb!r}{did_you_mean(verb, ARITIES)}")
        return self
