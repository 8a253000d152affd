"""VirtualHome's `planner`: it is given the goal, looks for the things, and plans on what it has seen.

VirtualHome lets a line name any id, seen or not. This agent names only what it has seen.
"""

import re
from collections.abc import Iterator
from typing import Any

from ...envs.virtualhome.solutions import plan_for
from ...planners.task import Fact, format_fact
from ..agent import Step
from ..language.pddl_problems import KnownFacts
from ..reasoner import Reasoner

_DONE = ("done",)
_GOAL_LINE = re.compile(r"^\(:goal \(and (.*)\)\)$", re.MULTILINE)
_ATOM = re.compile(r"\(([^()]*)\)")


class VirtualHomePlanner(Reasoner):
    """Goes round the rooms and then opens what is closed, until it has a plan for the goal."""

    view = "facts"

    def reset(self, observation: str, info: dict[str, Any], seed: int) -> None:
        (atoms,) = _GOAL_LINE.findall(observation)
        self._goal: list[Fact] = [tuple(atom.split()) for atom in _ATOM.findall(atoms)]
        self._wanted = {name for predicate, *names in self._goal for name in names if predicate != "met"}
        self._known = KnownFacts("virtualhome")
        self._seen: set[str] = set()
        self._searched: set[str] = set()
        """The rooms that it has been in, and the containers that it has tried to open."""
        self._plan: list[Fact] = []

    def act(self, observation: str, info: dict[str, Any]) -> Step:
        self._observe(observation)
        if info["refusal"] or not self._plan:
            self._plan = self._next_plan()
            self._notes["plan"] = list(map(format_fact, self._plan))
        return self._step(format_fact(self._plan.pop(0)))

    def _observe(self, observation: str) -> None:
        self._known.observe(observation)
        facts = self._known.facts
        for predicate, *names in facts:
            if predicate == "inside" and names[0] in self._wanted - self._seen:
                self.findings.append((_class_of(names[0]), _class_of(names[1])))
        self._seen.update(name for _, *names in facts for name in names)
        self._searched.update(fact[1] for fact in facts if fact[0] == "at")

    def _next_plan(self) -> list[Fact]:
        """Return a plan for the goal, or else for the next place to search. If none is left, give up."""
        facts = self._known.facts
        if self._wanted <= self._seen:
            plan = plan_for(facts, self._goal)
            if plan is not None:
                return [*plan, _DONE]
        for subgoal in self._places_to_search():
            self._searched.add(subgoal[1])
            plan = plan_for(facts, [subgoal])
            if plan:
                return plan
        self._notes["stuck"] = "there is no plan, and nowhere left to look"
        return [_DONE]

    def _places_to_search(self) -> Iterator[Fact]:
        """Yield a goal for each room not yet entered, and then for each closed thing, the likeliest first."""
        facts = set(self._known.facts)
        for predicate, *names in self._known.facts:
            if predicate == "room" and names[0] not in self._searched:
                yield "at", names[0]

        (here,) = [fact[1] for fact in facts if fact[0] == "at"]
        missing = [_class_of(name) for name in self._wanted - self._seen]

        def promise(name: str) -> tuple[float, bool, bool, bool]:
            met_there = sum((self.priors or {}).get((thing, _class_of(name)), 0) for thing in missing)
            return (
                met_there,
                name in self._wanted,
                ("container", name) in facts,
                ("in-room", name, here) in facts,
            )

        closed = {fact[1] for fact in facts if fact[0] == "is-closed" and ("openable", fact[1]) in facts}
        for name in sorted(sorted(closed - self._searched), key=promise, reverse=True):
            yield "is-open", name


def _class_of(name: str) -> str:
    return name.rpartition("-")[0]
