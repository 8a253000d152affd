"""The household in PDDL: the domain, states as problems, and ground actions as text commands."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from string import Template

from ...core.data import packaged_text
from ...planners.task import Fact, format_fact
from .arrays import HELD, NOTHING, AgentRow, Homes, ItemRow, PlacementRow, true_place
from .packing import Place, places_of
from .scenario import Clarification, Condition, HouseholdScenario, word_of
from .treatments import Treatment, TreatmentTable, treatment_table
from .wording import TREAT, Wording

ACTION_PARAMETERS = {
    "look": (),
    "inventory": (),
    "ask": (),
    "go": ("place",),
    "enter": ("place", "room", "beyond"),
    "open": ("place",),
    "close": ("place",),
    "inspect": ("place",),
    "put": ("item", "place"),
    TREAT: ("item", "place"),
    "take": ("item", "place"),
    "use": ("item",),
    "slice": ("item", "blade"),
    "examine": ("item",),
}
"""The parameters of each PDDL action, by the names that its text command gives them.

So `(take mug-1 desk-1)` fills in the command "take {item} from {place}".
"""

_TREATMENT_ACTION = """\
  (:action {verb}
    :parameters (?i - item ?p - receptacle)
    :precondition (and (holding ?i) (near ?p) ({function} ?p) ({trait} ?i))
    :effect {effect})"""


@lru_cache(maxsize=256)
def domain_text(table: TreatmentTable) -> str:
    """Return the PDDL domain, with an action for each of these treatments."""
    return Template(packaged_text(__package__, "domain_template.pddl")).substitute(
        state_predicates=" ".join(f"(is-{state} ?i - item)" for state in table.states),
        function_predicates=" ".join(f"({function} ?p - receptacle)" for function in table.by_function),
        trait_predicates=" ".join(f"({treatment.trait} ?i - item)" for treatment in table.treatments),
        treatment_actions="\n\n".join(map(_treatment_action, table.treatments)),
    )


def _treatment_action(treatment: Treatment) -> str:
    effect = f"(is-{treatment.state} ?i)"
    if treatment.removes:
        removals = " ".join(f"(not (is-{state} ?i))" for state in treatment.removes)
        effect = f"(and {effect} {removals})"
    return _TREATMENT_ACTION.format(
        verb=treatment.verb, function=treatment.function, trait=treatment.trait, effect=effect
    )


def command_for(action: Fact, wording: Wording, own_treatments: tuple[Treatment, ...] = ()) -> str:
    """Return the text command for a ground action, or "" if the domain has no such action."""
    if not action:
        return ""
    verb, *arguments = action
    if verb in treatment_table(own_treatments).by_verb:
        key = TREAT
    elif verb in ACTION_PARAMETERS and verb != TREAT:
        key = verb
    else:
        return ""
    if len(arguments) != len(ACTION_PARAMETERS[key]):
        return ""
    names = [argument.replace("-", " ") for argument in arguments]
    return wording.commands[key].format(verb=verb, **dict(zip(ACTION_PARAMETERS[key], names, strict=True)))


def _symbol(name: str) -> str:
    return name.replace(" ", "-")


def fact_text(fact: Fact) -> str:
    """Return a fact or a ground action in PDDL, where "mug 1" is `mug-1`."""
    return format_fact(tuple(map(_symbol, fact)))


def goal_text(goal: Sequence[Condition], clarification: Clarification | None = None) -> str:
    """Return a problem's `(:goal ...)`. A clarification may narrow a condition to one particular thing."""
    conditions = []
    for position, condition in enumerate(goal):
        narrowing = []
        if clarification and clarification.meant and clarification.condition == position:
            variable = "?i1" if clarification.about == "kind" else "?p"
            narrowing.append(f"(= {variable} {_symbol(clarification.meant)})")
        conditions.append(_condition_text(condition, narrowing))
    return f"(:goal (and {' '.join(conditions)}))"


def _condition_text(condition: Condition, narrowing: list[str]) -> str:
    items = [f"?i{number}" for number in range(1, condition.count + 1)]
    variables = f"{' '.join(items)} - item"
    literals = list(narrowing)
    for position, item in enumerate(items):
        literals.append(f"(item-kind {item} {condition.kind})")
        literals += [f"(is-{state} {item})" for state in condition.states]
        literals += [f"(not (= {earlier} {item}))" for earlier in items[:position]]
        if condition.held:
            literals.append(f"(holding {item})")
    if condition.place or condition.room or condition.nearby:
        variables += " ?p - receptacle"
        literals += [f"(inside {item} ?p)" for item in items]
    if condition.place:
        literals.append(f"(place-kind ?p {condition.place})")
    if condition.nearby:
        literals.append("(near ?p)")
    if condition.room:
        variables += " ?r - room"
        literals += ["(part-of ?p ?r)", f"(room-kind ?r {condition.room})"]
    return f"(exists ({variables}) (and {' '.join(literals)}))"


def problem_text(
    objects: Mapping[str, Iterable[str]],
    facts: Collection[Fact],
    goal: Sequence[Condition],
    clarification: Clarification | None = None,
) -> str:
    """Return the text of a PDDL problem.

    `objects` lists the names of each PDDL type. The objects of the type `kind`, such as `mug`, are not
    given: they are collected from the facts and the goal.
    """
    kinds = {fact[-1] for fact in facts if fact[0] in ("room-kind", "place-kind", "item-kind")}
    for condition in goal:
        kinds.update(filter(None, (condition.kind, condition.place, condition.room)))
    lines = ["(define (problem chore) (:domain household)", "  (:objects"]
    for type_name, names in {**objects, "kind": sorted(kinds)}.items():
        symbols = " ".join(map(_symbol, names))
        if symbols:
            lines.append(f"    {symbols} - {type_name}")
    lines += ["  )", "  (:init"]
    lines += [f"    {fact_text(fact)}" for fact in facts]
    lines += ["  )", f"  {goal_text(goal, clarification)})\n"]
    return "\n".join(lines)


def true_problem(scenario: HouseholdScenario, homes: Homes) -> str:
    """Return the problem of reaching the goal from the state of a batch of one, with nothing hidden."""
    objects = {
        "room": scenario.rooms,
        "door": [door.name for door in scenario.doors],
        "receptacle": [receptacle.name for receptacle in scenario.receptacles],
        "item": [item.name for item in scenario.items],
    }
    distinct_facts = dict.fromkeys(_true_facts(scenario, homes))
    return problem_text(objects, distinct_facts, scenario.goal, scenario.clarification)


def _true_facts(scenario: HouseholdScenario, homes: Homes) -> Iterator[Fact]:
    """Yield every fact of the state. A spot is where the agent stands, and may reach several places."""
    places = places_of(scenario)
    agent = AgentRow._make(homes.agent[0].tolist())
    names_at_spot: dict[int, list[str]] = {}
    for place, spot in zip(places, homes.places["spot"][0].tolist(), strict=True):
        names_at_spot.setdefault(spot, []).append(place.name)

    yield "in-room", scenario.rooms[agent.room]
    for name in names_at_spot.get(agent.spot, ()):
        yield "near", name
    if agent.held == NOTHING:
        yield ("empty-handed",)
    else:
        yield "holding", scenario.items[agent.held].name
    if scenario.reach_through:  # As in ALFWorld, `use` and `slice` work on what is shut away.
        yield ("reach-through",)
    if scenario.wording == "afield":  # ALFWorld's games have no user, and so no `ask`.
        yield ("has-user",)
    for room in scenario.rooms:
        yield "room-kind", room, word_of(room)
    for names in names_at_spot.values():  # To go to one of these places is to be near them all.
        yield from (("together", first, second) for first in names for second in names)
    for place, closed in zip(places, homes.closed[0].tolist(), strict=True):
        yield from _place_facts(place, closed, broken=place.name in scenario.broken)
    for number in range(len(scenario.items)):
        yield from _item_facts(scenario, homes, number)
        yield from _placement_facts(scenario, homes, number, places, names_at_spot)


def _place_facts(place: Place, closed: bool, broken: bool) -> Iterator[Fact]:
    """Yield the facts of a receptacle or a door.

    An appliance's `function` is the predicate for what it does, such as `heats`. A broken appliance opens
    but does not work. Any other broken place is jammed shut.
    """
    yield "part-of", place.name, place.room
    if not place.leads_to:
        yield "place-kind", place.name, place.kind
    jammed = broken and not place.function
    if place.lid != "none" and not jammed:
        yield "openable", place.name
    if closed:
        yield "closed", place.name
    if place.function and not broken:
        yield place.function, place.name


def _item_facts(scenario: HouseholdScenario, homes: Homes, number: int) -> Iterator[Fact]:
    item = scenario.items[number]
    yield "item-kind", item.name, item.kind
    for trait in item.traits:
        if trait != "hollow":  # Being hollow changes only what `examine` says.
            yield trait, item.name
    for state in scenario.treatment_table.state_names(homes.states.item(number)):
        yield f"is-{state}", item.name
    for receptacle in scenario.receptacles:
        if receptacle.kind not in scenario.accepts or item.kind in scenario.accepts[receptacle.kind]:
            yield "fits", item.name, receptacle.name


def _placement_facts(
    scenario: HouseholdScenario,
    homes: Homes,
    number: int,
    places: list[Place],
    names_at_spot: dict[int, list[str]],
) -> Iterator[Fact]:
    """Yield the facts of where an item is. An ALFWorld item may be in several places at once."""
    name = scenario.items[number].name
    item = ItemRow._make(homes.items.item(number))
    placements = map(PlacementRow._make, homes.placements[0, item.first : item.end].tolist())
    for placement in placements:
        place = true_place(placement.place)
        if place not in (HELD, NOTHING):
            yield "inside", name, places[place].name
        if scenario.reach_through:  # The item can be used or sliced from any place at its spot.
            for neighbour in names_at_spot.get(placement.spot, ()):
                yield "lies-by", name, neighbour
