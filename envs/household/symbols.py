"""The household in PDDL: states as facts and problems, and ground actions as commands."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ...core.jit import Array
from ...planners.plan_parser import read_step
from ...planners.task import Fact, format_fact
from . import rules
from .arrays import NOTHING, OVERLOOKED, Homes, Verb
from .packing import places_of
from .scenario import Condition, HouseholdScenario, word_of
from .sight import Sight, state_names
from .speaker import REFUSED, VERB_NAMES, Speaker
from .wording import Wording

# The fields of a wording's command that each of an action's parameters fills.
_PARAMETERS = {
    **dict.fromkeys(["look", "inventory", "ask"], ()),
    **dict.fromkeys(["go", "open", "close", "inspect"], ("place",)),
    **dict.fromkeys(["put", "heat", "cool", "clean", "take"], ("item", "place")),
    **dict.fromkeys(["examine", "use"], ("item",)),
    "enter": ("place", "room", "beyond"),
    "slice": ("item", "blade"),
}


def symbol(name: str) -> str:
    return name.replace(" ", "-")


def command_for(action: Fact, wording: Wording) -> str:
    """The text command for a ground action, or "" if it is none."""
    if not action or action[0] not in _PARAMETERS or len(action) != 1 + len(_PARAMETERS[action[0]]):
        return ""
    names = [name.replace("-", " ") for name in action[1:]]
    return wording.commands[action[0]].format_map(dict(zip(_PARAMETERS[action[0]], names, strict=True)))


def problem(objects: Mapping[str, Iterable[str]], facts: Iterable[Fact], goal: Sequence[Condition]) -> str:
    """A problem's text. `objects` has the names of each type, save kinds, which the facts and goal imply."""
    facts = list(facts)
    kinds = {fact[2] for fact in facts if fact[0].endswith("-kind")}
    kinds |= {kind for part in goal for kind in (part.kind, part.place, part.room) if kind}
    typed = [
        (" ".join(map(symbol, names)), sort) for sort, names in {**objects, "kind": sorted(kinds)}.items()
    ]
    return "\n".join(
        [
            "(define (problem chore) (:domain household)",
            "  (:objects",
            *(f"    {names} - {sort}" for names, sort in typed if names),
            "  )",
            "  (:init",
            *(f"    {_write(fact)}" for fact in facts),
            "  )",
            f"  {_goal(goal)})\n",
        ]
    )


def true_problem(scenario: HouseholdScenario, homes: Homes, items: Collection[int] | None = None) -> str:
    """The problem of reaching the goal from this state, with all items or only some."""
    numbers = range(len(scenario.items)) if items is None else items
    objects = {
        "room": scenario.rooms,
        "door": [door.name for door in scenario.doors],
        "receptacle": [receptacle.name for receptacle in scenario.receptacles],
        "item": [scenario.items[number].name for number in numbers],
    }
    return problem(objects, dict.fromkeys(_true_facts(scenario, homes, numbers)), scenario.goal)


def _true_facts(scenario: HouseholdScenario, homes: Homes, numbers: Collection[int]) -> Iterator[Fact]:
    places, (room, agent_spot, held, *_) = places_of(scenario), homes.agent.item()
    at_spot: dict[int, list[str]] = {}
    for place, spot in zip(places, homes.places["spot"][0].tolist(), strict=True):
        at_spot.setdefault(spot, []).append(place.name)

    yield "in-room", scenario.rooms[room]
    yield from (("near", name) for name in at_spot.get(agent_spot, ()))
    yield ("holding", scenario.items[held].name) if held != NOTHING else ("empty-handed",)
    yield from [("reach-through",)] * scenario.reach_through + [("has-user",)] * (
        scenario.wording == "afield"
    )
    yield from (("room-kind", name, word_of(name)) for name in scenario.rooms)
    yield from (
        ("together", first, second) for names in at_spot.values() for first in names for second in names
    )
    for place, closed in zip(places, homes.closed[0].tolist(), strict=True):
        yield "part-of", place.name, place.room
        yield from [("place-kind", place.name, place.kind)] * (not place.leads_to)
        broken = place.name in scenario.broken
        yield from [("openable", place.name)] * (place.lid != "none" and bool(place.function or not broken))
        yield from [("closed", place.name)] * closed
        if place.function and not broken:
            yield place.function, place.name
    for number in numbers:
        item = scenario.items[number]
        yield "item-kind", item.name, item.kind
        yield from ((trait, item.name) for trait in item.traits if trait != "hollow")
        yield from ((f"is-{state}", item.name) for state in state_names(homes.states.item(number)))
        for receptacle in scenario.receptacles:
            if item.kind in scenario.accepts.get(receptacle.kind, [item.kind]):
                yield "fits", item.name, receptacle.name
        _, first, end, _, _ = homes.items.item(number)
        for _, inside, spot in homes.placements[0, first:end].tolist():
            if inside >= 0 or inside <= OVERLOOKED:
                yield "inside", item.name, places[max(inside, OVERLOOKED - inside)].name
            if scenario.reach_through:
                yield from (("lies-by", item.name, name) for name in at_spot.get(spot, ()))


def _visible_facts(sight: Sight) -> Iterator[Fact]:
    yield "in-room", sight.room
    yield "room-kind", sight.room, word_of(sight.room)
    yield from (("near", sight.places[number].name) for number in sight.at_hand)
    yield ("holding", sight.held.name) if sight.held else ("empty-handed",)
    for number, place in sight.places.items():
        yield "part-of", place.name, sight.room
        if place.leads_to:
            yield "part-of", place.name, place.leads_to
            yield "room-kind", place.leads_to, word_of(place.leads_to)
        else:
            yield "place-kind", place.name, place.kind
        lid = sight.lids.get(number, "none")
        yield from [("openable", place.name)] * (lid != "none") + [("closed", place.name)] * (lid == "closed")
        yield from (("inside", seen.name, place.name) for seen in sight.contents.get(number, ()))
    for seen in [
        *([sight.held] if sight.held else []),
        *(s for lying in sight.contents.values() for s in lying),
    ]:
        yield "item-kind", seen.name, seen.kind
        yield from ((f"is-{state}", seen.name) for state in seen.states)


def _write(fact: Fact) -> str:
    return format_fact(tuple(map(symbol, fact)))


def _goal(goal: Sequence[Condition]) -> str:
    return f"(:goal (and {' '.join(map(_condition, goal))}))"


def _condition(part: Condition) -> str:
    items = [f"?i{index + 1}" for index in range(part.count)]
    variables, needs = f"{' '.join(items)} - item", []
    for index, item in enumerate(items):
        needs += [f"(item-kind {item} {part.kind})", *(f"(is-{state} {item})" for state in part.states)]
        needs += [f"(not (= {other} {item}))" for other in items[:index]] + [f"(holding {item})"] * part.held
    if part.place or part.room or part.nearby:
        variables += " ?p - receptacle"
        needs += [f"(inside {item} ?p)" for item in items]
        needs += [f"(place-kind ?p {part.place})"] * bool(part.place) + ["(near ?p)"] * part.nearby
    if part.room:
        variables += " ?r - room"
        needs += ["(part-of ?p ?r)", f"(room-kind ?r {part.room})"]
    return f"(exists ({variables}) (and {' '.join(needs)}))"


class FactsView(Speaker):
    """The facts view: ground actions in; out, the facts in sight, a line each, and the goal."""

    def spell(self, verb: int, place: int, item: int) -> str:
        if verb == Verb.HELP:
            return ""
        names = {"item": self.scenario.items[item].name}
        if verb == Verb.SLICE:
            names["blade"] = self.scenario.items[place].name
        else:
            names |= {"place": (here := self.places[place]).name, "room": here.room, "beyond": here.leads_to}
        return _write((VERB_NAMES[verb], *(names[role] for role in _PARAMETERS[VERB_NAMES[verb]])))

    def commands(self, arrays: Homes) -> dict[str, int]:
        return {action: code for action, code in super().commands(arrays).items() if action}

    def opening(self, arrays: Homes) -> str:
        goal = list(self.scenario.goal)
        if (unsaid := self.scenario.clarification) and arrays.agent["unsure"][0]:
            blank: dict[str, Any] = {unsaid.about: "unspecified"}
            goal[unsaid.condition] = replace(goal[unsaid.condition], **blank)
        return "\n".join([*map(_write, dict.fromkeys(_visible_facts(self.sight(arrays)))), _goal(goal)])

    def step(self, arrays: Homes, status: Array, command: str, admissible: dict[str, int]) -> tuple[str, str]:
        action = read_step(command)
        action = action[:1] if action[:1] == ("ask",) else action
        if (code := admissible.get(format_fact(action))) is not None:
            move, why = rules.decode(code), ""
        elif text := command_for(action, self.wording):
            meant, why = self.interpret(text, arrays)
            move, why = REFUSED, why or self.wording.reason("inexact", item=self.spell(*meant))
        else:
            move, why = REFUSED, "That is not an action of the domain."
        rules.step(arrays, status, *move)
        return self.opening(arrays), why
