"""Finds plans with the PDDL planner, on the few things that bear on a goal."""

from collections.abc import Collection, Iterator

from ...planners.plan_parser import read_step
from ...planners.planner import plan_repeatably
from ...planners.task import Fact
from . import needs
from .home import Home
from .judge import is_won
from .pddl import DOMAIN, facts_of, goal_facts, line_of, problem_of
from .plans import played
from .rules import RULES
from .script import Line

_MAX_WORK = 2e8
_SPARES = 2
"""How many things are kept for each object of an action that the goal names."""
_TOOLS = {"CUT": "knife", "WIPE": "grabbable", "SLEEP": "lieable", "WAKEUP": "lieable", "STANDUP": "sittable"}
"""What these actions need besides their objects."""


def winning_lines(home: Home) -> list[Line] | None:
    """Return lines after which `done` wins, none of which can be left out; or None if none are found."""
    things = home.nodes.keys() - home.rooms - {home.me}
    actions = plan_for(facts_of(home, things), goal_facts(home.scenario))
    if actions is None:
        return None
    lines = [line for line in map(line_of, actions) if isinstance(line, Line)]
    end, lines = played(home, lines)
    return shortened(home, lines) if is_won(end) else None


def shortened(home: Home, lines: list[Line]) -> list[Line]:
    """Leave out each line that the rules do not need. They ask less nearness than the domain does."""
    position = 0
    while position < len(lines):
        end, accepted = played(home, lines[:position] + lines[position + 1 :])
        if is_won(end):
            lines, position = accepted, 0
        else:
            position += 1
    return lines


def plan_for(facts: Collection[Fact], goal: Collection[Fact]) -> list[Fact] | None:
    """Return actions of the domain that lead from these facts to the goal, or None if none are found."""
    kept = _relevant_names(facts, goal)
    relevant = [fact for fact in facts if kept.issuperset(fact[1:])]
    result = plan_repeatably(DOMAIN, problem_of(relevant, goal), _MAX_WORK)
    if result.status != "solved":
        return None
    return [read_step(action) for action in result.actions]


def _relevant_names(facts: Collection[Fact], goal: Collection[Fact]) -> set[str]:
    """The goal's objects, the rooms, what is held, things to act on, and whatever is in the way of those."""
    known = set(facts)
    kept = {name for _, *names in goal for name in names}
    for predicate, *names in facts:
        if predicate in ("room", "holds-right", "holds-left", "asks"):
            kept.update(names)
    things = _handiest_first(known, kept)
    for wanted in _wanted_properties(known, goal):
        suitable = [name for name in things if all((predicate, name) in known for predicate in wanted)]
        kept.update(suitable[:_SPARES])

    size = 0
    while size != len(kept):
        size = len(kept)
        for predicate, *names in facts:
            if predicate == "inside" and names[0] in kept:
                kept.add(names[1])
            elif predicate == "on" and names[1] in kept and _is_seat(names[1], known):
                kept.add(names[0])
    return kept


def _handiest_first(known: set[Fact], named: set[str]) -> list[str]:
    """The things that can be used, starting with those that are named anyway, and those within reach."""
    things = {fact[1] for fact in known if fact[0] in ("in-room", "holds-right", "holds-left")}
    shut_in = {fact[1] for fact in known if fact[0] == "inside" and ("is-closed", fact[2]) in known}

    def trouble(name: str) -> tuple[bool, bool, bool, str]:
        return name not in named, name in shut_in, ("close", name) not in known, name

    return sorted([name for name in things if ("room", name) not in known], key=trouble)


def _is_seat(name: str, known: set[Fact]) -> bool:
    return ("sittable", name) in known or ("lieable", name) in known


def _wanted_properties(known: set[Fact], goal: Collection[Fact]) -> Iterator[list[str]]:
    """For each thing that the goal needs and does not name, the predicates that must be true of it."""
    predicates = {fact[0] for fact in goal}
    if "holds-left" in predicates:  # The left hand is used only when the right is full.
        yield ["grabbable"]
    if "sitting" in predicates and "seated-on" not in predicates:
        yield ["sittable"]
    if "lying" in predicates and "seated-on" not in predicates:
        yield ["lieable"]
    asked_for = {fact[2] for fact in known if fact[0] == "asks" and ("met", fact[1]) in goal}
    for constant in asked_for:
        verb = constant.removeprefix("v-").upper()
        if verb in _TOOLS:
            yield [_TOOLS[verb]]
        checks = RULES[verb].checks
        for position in {position for _, position in checks} | {0}:
            asked = [need for need, place in checks if place == position]
            wanted = [need.predicate for need in asked if isinstance(need, needs.Affordance)]
            if needs.HELD in asked:
                wanted.append("grabbable")
            if needs.IS_OR_HAS_FOOD in asked:
                wanted.append("eatable")
            yield wanted
