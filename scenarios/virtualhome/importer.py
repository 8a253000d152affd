"""Turns VirtualHome's graphs, programs and goals into scenarios."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import TypeAdapter

from ...core.errors import InputError, PathLike, did_you_mean, input_errors, path_of
from ...envs.asset import Asset
from ...envs.virtualhome.graph import RELATIONS, STATES, Flat, Node, flat_of
from ...envs.virtualhome.home import Home
from ...envs.virtualhome.judge import is_won
from ...envs.virtualhome.plans import played
from ...envs.virtualhome.scenario import STEP_LIMIT, Goal, VirtualHomeScenario, instruction_for
from ...envs.virtualhome.script import DONE, Line, Refusal, read_line
from ..load_cache import once_per_load, one_load
from .data_files import GoalsRecord, GraphRecord, NodeRecord, TaskRecord, read_tasks
from .program_goals import goal_of_program

FIRST_ADDED_ID = 1000
"""VirtualHome numbers a flat's own nodes below this, and the things that a task adds from this on."""
_FIRST_SCATTERED_ID = 2000
"""From here on are the things that VirtualHome scatters at random, which no task needs."""
Name = TypeVar("Name", bound=str)
_Edges = dict[str, dict[int, tuple[int, ...]]]
_NODE = TypeAdapter(Node)
_BARE_ID = re.compile(r"<([^<>]*)>\s*\(\s*(\d+)\s*\)")


def from_virtualhome(
    path: PathLike, program: PathLike | None = None, observability: Literal["partial", "full"] = "partial"
) -> list[VirtualHomeScenario]:
    """Read VirtualHome's tasks from your own copy of its data.

    A task's goal is the one that the Embodied Agent Interface (EAI) gives it, or else what its program brings
    about. A graph with neither can be explored, and cannot be won.

    Args:
        path: The folder `virtualhome_eval` of an installed `eai-eval`; a JSON Lines file of tasks, such as
            `tasks.jsonl.xz`; or the JSON file of one graph.
        program: For one graph, the text file of its program. By default, the file of the same name beside
            it, or in VirtualHome's folder `executable_programs`.
        observability: "partial" shows the agent its room, less what is shut away. "full" shows all.

    Returns:
        A scenario for each task. Its tag `id` is the task's id, and `scored` is "yes" if EAI scores it.

    Raises:
        InputError: If a file is missing or malformed, or there are no tasks.
    """
    path = path_of(path)
    with one_load():
        scenarios = load_tasks(path, path_of(program) if program else None, observability)
    if not scenarios:
        raise InputError(f"{path}: found no VirtualHome tasks")
    return scenarios


def load_tasks(
    path: Path, program: Path | None = None, observability: str = "partial"
) -> list[VirtualHomeScenario]:
    """Return the scenarios in a file or package. Those of one `load_scenarios` call share their flats."""
    flats = once_per_load(_no_flats, Path())
    scenarios = []
    for place, record in read_tasks(path, program):
        with input_errors(place):
            bare = VirtualHomeScenario.model_validate(
                {"instruction": "", "observability": observability, **_graph_fields(record.init_graph, flats)}
            )
            scenarios.append(_with_task(bare, record))
    return scenarios


def _no_flats(_: Path) -> dict[tuple[Node, ...], Asset]:
    return {}


def _graph_fields(graph: GraphRecord, flats: dict[tuple[Node, ...], Asset]) -> dict[str, Any]:
    """Divide a graph into its flat and the rest. The first graph met in a flat gives the flat its edges."""
    nodes = []
    states = defaultdict(list)
    for node in _without_replaced(graph.nodes):
        category = node.get("category") or ""
        properties = tuple(node.get("properties", ()))
        nodes.append(_checked_node(node["id"], node["class_name"], category, properties))
        for state in node.get("states", ()):
            states[_known("state", state, STATES)].append(node["id"])

    edges = _edges_of(graph)
    furniture = tuple(node for node in nodes if node.id < FIRST_ADDED_ID)
    if furniture not in flats:
        flats[furniture] = _flat_asset(furniture, edges)
    in_flat = flat_of(flats[furniture]).edges
    own_edges = {name: _differences(edges.get(name, {}), in_flat.get(name, {})) for name in RELATIONS}
    return {
        "flat": flats[furniture],
        "things": nodes[len(furniture) :],
        "states": states,
        "edges": {name: table for name, table in own_edges.items() if table},
    }


@lru_cache(maxsize=4096)
def _checked_node(node: int, name: str, category: str, properties: tuple[str, ...]) -> Node:
    """Return a node in afield's letter case and order. Tasks have most of their nodes in common."""
    fields = {
        "id": node,
        "class_name": _class_name(name),
        "category": "Rooms" if category.lower() == "rooms" else category,
        "properties": sorted({word.upper() for word in properties}),
    }
    with input_errors(f"the node {node}"):
        return _NODE.validate_python(fields)


def _class_name(name: str) -> str:
    return name.strip().lower().replace(" ", "_")


def _without_replaced(nodes: list[NodeRecord]) -> list[NodeRecord]:
    """Sort nodes by id. As in the simulator, a scattered thing gives way to a later node with its id."""
    by_id: dict[int, NodeRecord] = {}
    for node in nodes:
        if node["id"] in by_id and node["id"] < _FIRST_SCATTERED_ID:
            raise InputError(f"duplicate id: two nodes have the id {node['id']}")
        by_id[node["id"]] = node
    return [by_id[node] for node in sorted(by_id)]


def _edges_of(graph: GraphRecord) -> _Edges:
    """Return each node's targets for each relation, in the file's order."""
    targets: defaultdict[str, defaultdict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for edge in graph.edges:
        targets[edge["relation_type"].upper()][edge["from_id"]].append(edge["to_id"])
    return {
        _known("relation", name, RELATIONS): {node: tuple(ends) for node, ends in table.items()}
        for name, table in targets.items()
    }


def _flat_asset(furniture: tuple[Node, ...], edges: _Edges) -> Asset:
    ids = {node.id for node in furniture if node.class_name != "character"}
    between = {}
    for name, table in edges.items():
        between[name] = {
            node: tuple(end for end in ends if end in ids) for node, ends in table.items() if node in ids
        }
    return Asset(Flat.of(furniture, between).model_dump_json())


def _differences(
    table: dict[int, tuple[int, ...]], in_flat: dict[int, tuple[int, ...]]
) -> dict[int, tuple[int, ...]]:
    """The targets of each node whose targets are not those in the flat."""
    differing = [
        node for node in table.keys() | in_flat.keys() if table.get(node, ()) != in_flat.get(node, ())
    ]
    return {node: table.get(node, ()) for node in differing}


def _known(kind: str, word: object, known: tuple[Name, ...]) -> Name:
    name = str(word).strip().upper()
    if name not in known:
        raise InputError(f"unknown {kind} {word!r:.60}{did_you_mean(name, known)}")
    return known[known.index(name)]


def _with_task(bare: VirtualHomeScenario, record: TaskRecord) -> VirtualHomeScenario:
    """Give a graph its goal, instruction and tags. The program is its witness, if it wins."""
    program = _read_lines(record.program or (), bare.nodes)
    tags = {"source": "virtualhome", "id": record.id, "scored": "no"}
    if record.name:
        tags["task"] = record.name.strip()
    if record.goals:
        goal = _goal_of(record.goals)
        # EAI stops counting at the first edge goal that is met, and leaves out the tasks that have several.
        tags |= {"goal": "eai", "split": "test", "scored": "yes" if len(goal.edges) <= 1 else "no"}
    elif program:
        goal = goal_of_program(bare, program)
        tags["goal"] = "program"
    else:
        goal = Goal(is_set=False)
        tags["goal"] = "none"

    scenario = bare.model_copy(update={"goal": goal})
    end, accepted = played(Home.at_start(scenario), program)
    witness = [*[line.spelled(scenario.nodes) for line in accepted], DONE] if is_won(end) else []
    task = {
        "instruction": instruction_for(record.name, record.description, scenario.goal_text),
        "max_steps": max(STEP_LIMIT, len(witness)),
        "tags": tags,
        "witness": witness,
    }
    return scenario.model_copy(update=task)


def _read_lines(texts: Iterable[str], nodes: Mapping[int, Node]) -> list[Line]:
    lines = []
    for number, text in enumerate(texts, 1):
        with input_errors(f"line {number} of the program, {text!r:.80}"):
            lines.append(_read_line(text, nodes))
    return lines


def _read_line(text: str, nodes: Mapping[int, Node]) -> Line:
    line = read_line(text)
    if isinstance(line, Refusal):
        raise InputError(line.reason)
    for node in line.ids:
        if node not in nodes:
            raise InputError(f"the graph has no node with the id {node}")
    # In the dataset's programs that were never matched to a graph, (1) means only "the first of its class".
    for name, number in _BARE_ID.findall(text):
        named = nodes[int(number)]
        if _class_name(name) != named.class_name:
            raise InputError(f"that id is {named.label}; use the program from `executable_programs`")
    return line


def _goal_of(goals: GoalsRecord) -> Goal:
    states, edges = [], []
    for condition in goals.goal:
        match condition:
            case {"id": node, "state": state}:
                states.append((node, _known("state", state, STATES)))
            case {"from_id": source, "relation_type": relation, "to_id": target}:
                edges.append((source, _known("relation", relation, RELATIONS), target))
            case _:
                raise InputError(f"the goal {condition!r:.100} is neither a node's state nor an edge")
    actions = [choice.upper().replace(" ", "") for choice in goals.actions]
    with input_errors("goals"):
        return Goal.model_validate({"states": states, "edges": edges, "actions": actions})
