"""The PDDL domain, and a state and a goal in its terms."""

from collections.abc import Callable, Collection, Iterable, Iterator
from string import Template

from ...core.data import packaged, packaged_text
from ...planners.task import Fact, format_fact
from . import needs
from .graph import Node, RelationName, StateName
from .home import Home
from .judge import actions_met
from .rules import SYNONYMS
from .scenario import VirtualHomeScenario
from .script import ARITIES, Line, Refusal, checked_line

_SCHEMAS = packaged(__package__, "domain.toml", dict[str, tuple[str, str]])
VERBS = [verb for verb in ARITIES if SYNONYMS.get(verb, verb) in _SCHEMAS]
"""The actions that the domain has."""
PROPERTIES: dict[str, Callable[[Node], bool]] = {
    **{need.predicate: need.allows for need in needs.AFFORDANCES},
    "has-lid": lambda node: "CAN_OPEN" in node.properties,
    "container": lambda node: "CONTAINERS" in node.properties,
    "water": lambda node: node.class_name == "water",
    "knife": needs.is_knife,
}
"""The predicates that no action changes, each with its test."""

_POSTURES: tuple[StateName, ...] = ("SITTING", "LYING")
_AGENTS_EDGES: dict[RelationName, str] = {
    "CLOSE": "close",
    "FACING": "facing",
    "HOLDS_RH": "holds-right",
    "HOLDS_LH": "holds-left",
    "ON": "seated-on",
    "INSIDE": "at",
}


def _action(verb: str) -> str:
    precondition, effect = _SCHEMAS[SYNONYMS.get(verb, verb)]
    parameters = ("", "?x - node", "?x ?y - node")[ARITIES[verb]]
    counted = f"(forall (?s - step) (when (due ?s v-{verb.lower()}) (met ?s)))"
    return (
        f"  (:action {verb.lower()} :parameters ({parameters})\n"
        f"    :precondition (and (not (ended)) {precondition})\n"
        f"    :effect (and {effect} {counted}))"
    )


DOMAIN = Template(packaged_text(__package__, "domain_template.pddl")).substitute(
    verbs=" ".join(f"v-{verb.lower()}" for verb in ARITIES),
    properties=" ".join(f"({predicate} ?x - node)" for predicate in PROPERTIES),
    actions="\n".join(map(_action, VERBS)),
)


def facts_of(home: Home, things: Collection[int]) -> list[Fact]:
    """Return what is true of the agent, the rooms, these things and the goal's actions."""
    names = {node: home.nodes[node].pddl_name for node in sorted({*things, *home.rooms})}
    facts: list[Fact] = [(state.lower(),) for state in _POSTURES if home.me in home.states[state]]
    facts.append(("at", names[home.room]))
    for relation, predicate in _AGENTS_EDGES.items():
        if relation != "INSIDE":
            targets = sorted(home.all_targets(home.me, relation))
            facts += [(predicate, names[node]) for node in targets if node in names]
    for node, name in names.items():
        if node in home.rooms:
            facts += [("room", name), ("in-room", name, name)]
        else:
            facts += _facts_of_thing(home, node, names)
    return [*facts, *_facts_of_action_goals(home)]


def _facts_of_thing(home: Home, node: int, names: dict[int, str]) -> Iterator[Fact]:
    name = names[node]
    rooms = home.rooms
    properties = [predicate for predicate, test in PROPERTIES.items() if test(home.nodes[node])]
    for predicate in properties:
        yield predicate, name
    for state in home.states_of(node):
        if state not in _POSTURES:
            yield _state_predicate(state), name
    if node not in home.held and not rooms.isdisjoint(home.targets(node, "INSIDE")):
        yield "in-room", name, names[home.first_room(node)]
    for relation in ("ON", "INSIDE"):
        for place in sorted(home.targets(node, relation)):
            if place in names and place not in rooms:
                yield relation.lower(), name, names[place]
    if needs.WORN.holds(home, node):
        yield "worn", name
    if node in home.origins or node in home.held:
        yield "taken", name
    if "sittable" in properties and needs.SPACE_TO_SIT.holds(home, node):
        yield "space-to-sit", name
    if "lieable" in properties and needs.SPACE_TO_LIE.holds(home, node):
        yield "space-to-lie", name


def _facts_of_action_goals(home: Home) -> Iterator[Fact]:
    met = actions_met(home)
    for number, choice in enumerate(home.goal.actions, 1):
        for verb in choice.split("|"):
            yield "asks", f"step-{number}", f"v-{verb.lower()}"
        if number > 1:
            yield "after", f"step-{number}", f"step-{number - 1}"
        if number <= met:
            yield "met", f"step-{number}"


def _state_predicate(state: StateName) -> str:
    return f"is-{state.lower().replace('_', '-')}"


def goal_facts(scenario: VirtualHomeScenario) -> list[Fact]:
    """Return the facts that must hold at the end."""
    nodes, me = scenario.nodes, scenario.me
    facts: list[Fact] = []
    for node, state in scenario.goal.states:
        facts.append(
            (state.lower(),) if state in _POSTURES else (_state_predicate(state), nodes[node].pddl_name)
        )
    for source, relation, target in scenario.goal.edges:
        if source == me:
            facts.append((_AGENTS_EDGES[relation], nodes[target].pddl_name))
        elif target == me:
            facts.append(("worn", nodes[source].pddl_name))
        else:
            predicate = "in-room" if target in scenario.rooms else relation.lower()
            facts.append((predicate, nodes[source].pddl_name, nodes[target].pddl_name))
    return facts + [("met", f"step-{number + 1}") for number in range(len(scenario.goal.actions))]


def goal_section(goal: Iterable[Fact]) -> str:
    """Return a problem's `(:goal ...)`."""
    return f"(:goal (and {' '.join(map(format_fact, goal))}))"


def problem_of(facts: Collection[Fact], goal: Collection[Fact]) -> str:
    """Return the text of a problem, whose objects are those that the facts and the goal name."""
    nodes: set[str] = set()
    steps: set[str] = set()
    for predicate, *names in [*facts, *goal]:
        if predicate in ("asks", "after", "met"):
            steps.add(names[0])
        else:
            nodes.update(names)
    objects = [f"{name} - node" for name in sorted(nodes)] + [f"{name} - step" for name in sorted(steps)]
    return (
        "(define (problem task) (:domain virtualhome)\n"
        f"  (:objects {' '.join(objects)})\n"
        f"  (:init {' '.join(map(format_fact, facts))})\n"
        f"  {goal_section(goal)})\n"
    )


def line_of(action: Fact) -> Line | Refusal:
    """Return the script line for an action such as `("grab", "cup-123")`. Only the ids in its names count."""
    if not action:
        return Refusal("parsing", "Write an action such as (grab cup-123), or (done).")
    numbers = [name.rpartition("-")[2] for name in action[1:]]
    if not all(number.isascii() and number.isdigit() and len(number) < 10 for number in numbers):
        return Refusal("parsing", "An object's name ends in its id, as in (grab cup-123).")
    return checked_line(action[0], tuple(map(int, numbers)))
