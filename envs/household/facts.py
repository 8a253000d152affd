"""The facts view. Actions are ground PDDL actions. Observations list the facts in sight, and the goal."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ...core.jit import Array
from ...planners.plan_parser import read_step
from ...planners.task import Fact, format_fact
from . import rules
from .arrays import Homes, Verb
from .dialogue import REFUSED, HouseholdDialogue
from .pddl import ACTION_PARAMETERS, command_for, fact_text, goal_text
from .scenario import word_of
from .sight import Sight
from .wording import VERB_KEYS


class FactsView(HouseholdDialogue):
    """Carries out ground actions of the scenario's domain, and shows what is in sight as facts."""

    def spell(self, verb: int, place: int, item: int) -> str:
        """Return the ground action for a move, or "" for `help`, which the domain lacks."""
        if verb == Verb.HELP:
            return ""
        names = {"item": self.scenario.items[item].name}
        if verb == Verb.SLICE:
            names["blade"] = self.scenario.items[place].name
        else:
            target = self.places[place]
            names.update(place=target.name, room=target.room, beyond=target.leads_to)
        arguments = [names[field] for field in ACTION_PARAMETERS[VERB_KEYS[verb]]]
        return fact_text((self.verb_name(verb), *arguments))

    def commands(self, arrays: Homes) -> dict[str, int]:
        """Return the ground actions that would not be refused, each with its move's code."""
        return {action: code for action, code in super().commands(arrays).items() if action}

    def opening(self, arrays: Homes) -> str:
        """Return the facts in sight and the goal. Every observation of this view has that form."""
        distinct_facts = dict.fromkeys(visible_facts(self.sight(arrays)))
        return "\n".join([*map(fact_text, distinct_facts), self._goal_as_told(arrays)])

    def _goal_as_told(self, arrays: Homes) -> str:
        """The goal, with "unspecified" for what a vague instruction left out, until the agent asks."""
        goal = list(self.scenario.goal)
        clarification = self.scenario.clarification
        if clarification and arrays.agent["untold"][0]:
            blank: dict[str, Any] = {clarification.about: "unspecified"}
            goal[clarification.condition] = replace(goal[clarification.condition], **blank)
            return goal_text(goal)
        return goal_text(goal, clarification)

    def step(self, arrays: Homes, status: Array, command: str, admissible: dict[str, int]) -> tuple[str, str]:
        """Carry out any string. Return the observation, and why the action did nothing (or "")."""
        action = read_step(command)
        if action and action[0] == "ask":  # The words of the question do not matter.
            action = ("ask",)
        code = admissible.get(format_fact(action))
        if code is not None:
            rules.step(arrays, status, *rules.decode_move(code))
            return self.opening(arrays), ""
        why = self._why_refused(action, arrays)
        rules.step(arrays, status, *REFUSED)
        return self.opening(arrays), why

    def _why_refused(self, action: Fact, arrays: Homes) -> str:
        """The reason that the text view would give."""
        command = command_for(action, self.wording, self.scenario.treatments)
        if not command:
            return "That is not an action of the domain."
        move, why = self.interpret(command, arrays)
        return why or self.wording.reason("inexact", item=self.spell(*move))


def visible_facts(sight: Sight) -> Iterator[Fact]:
    """Yield the facts of all that is in sight. Some may come twice."""
    yield "in-room", sight.room
    yield "room-kind", sight.room, word_of(sight.room)
    for number in sight.at_hand:
        yield "near", sight.places[number].name
    yield ("holding", sight.held.name) if sight.held else ("empty-handed",)

    for number, place in sight.places.items():
        yield "part-of", place.name, sight.room
        if place.leads_to:
            yield "part-of", place.name, place.leads_to
            yield "room-kind", place.leads_to, word_of(place.leads_to)
        else:
            yield "place-kind", place.name, place.kind
        lid = sight.lids.get(number, "none")
        if lid != "none":
            yield "openable", place.name
        if lid == "closed":
            yield "closed", place.name
        for item in sight.contents.get(number, ()):
            yield "inside", item.name, place.name

    for item in sight.items:
        yield "item-kind", item.name, item.kind
        for state in item.states:
            yield f"is-{state}", item.name
