"""Sets the state of a flat against its goal, in words."""

from collections.abc import Hashable

from ..assessment import Assessment, Shortfall
from .home import Home
from .judge import actions_met
from .scenario import VirtualHomeScenario


def assess(scenario: VirtualHomeScenario, home: Home) -> Assessment:
    """List the goal's states, edges and actions that are not met."""
    nodes = scenario.nodes
    goal = scenario.goal
    shortfalls = []
    for node, state in goal.states:
        if node not in home.states[state]:
            states = ", ".join(home.states_of(node)) or "in no state"
            shortfalls.append(Shortfall(f"{nodes[node].label} to be {state}", f"it is {states}"))
    for source, relation, target in goal.edges:
        if target not in home.all_targets(source, relation):
            shortfalls.append(Shortfall(f"{nodes[source].label} {relation} {nodes[target].label}", "not so"))
    for choice in goal.actions[actions_met(home) :]:
        shortfalls.append(Shortfall(f"the action {choice.replace('|', ' or ')}", "not taken in its turn"))
    return Assessment(shortfalls)


def needed_sights(scenario: VirtualHomeScenario) -> dict[str, list[Hashable]]:
    """Each thing that the goal names."""
    nodes = [scenario.nodes[node] for node in sorted(scenario.goal.ids)]
    return {node.label: [node.id] for node in nodes if not node.is_room and node.class_name != "character"}
