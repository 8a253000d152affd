"""Makes a goal for a task that has only a program, from what the program brings about."""

from ...envs.virtualhome.graph import Edge, RelationName
from ...envs.virtualhome.home import Home
from ...envs.virtualhome.plans import played
from ...envs.virtualhome.rules import RULES
from ...envs.virtualhome.scenario import Goal, VirtualHomeScenario
from ...envs.virtualhome.script import Line

_HANDS: tuple[RelationName, ...] = ("HOLDS_RH", "HOLDS_LH")


def goal_of_program(scenario: VirtualHomeScenario, program: list[Line]) -> Goal:
    """Return the states and places that a program changes, and its actions that leave no mark, such as READ.

    If it has none of those, the goal is that the agent is where the program leaves it. If even that is so at
    the start, there is no goal.
    """
    start = Home.at_start(scenario)
    end, accepted = played(start, program)
    states = [
        (node, state) for state, nodes in end.states.items() for node in sorted(nodes - start.states[state])
    ]
    added = sorted(end.edges() - start.edges())
    edges = [edge for edge in added if _is_an_outcome(end, edge)]
    actions = [line.verb for line in accepted if not RULES[line.verb].effect]
    if not (states or edges or actions):
        named = {node for line in accepted for node in line.ids}
        edges = [edge for edge in added if edge[0] == end.me and edge[2] in named | scenario.rooms]
    is_set = bool(states or edges or actions)
    return Goal(states=tuple(states), edges=tuple(edges), actions=tuple(actions), is_set=is_set)


def _is_an_outcome(home: Home, edge: Edge) -> bool:
    """Whether an edge says where something was put, what is held, or where the agent rests."""
    source, relation, target = edge
    if source == home.me:
        return relation in _HANDS or (relation == "ON" and home.is_down)
    return relation in ("ON", "INSIDE") and target not in home.scenario.rooms
