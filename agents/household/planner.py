"""The household's planning agent: it guesses, plans in PDDL, acts, and replans when it learns something."""

import re
from dataclasses import replace
from functools import lru_cache
from typing import Any

from ...envs.household.scenario import Condition, word_of
from ...envs.household.symbols import command_for
from ...envs.household.wording import load_wording
from ...envs.household.world import HOUSEHOLD
from ...planners.task import Fact
from ..agent import Step
from ..reasoner import Reasoner
from ..solving import solve
from .belief import Belief
from .knowledge import Experience, priors, stem
from .problems import Sketch
from .reading import Goal, is_vague, readings
from .reflection import Reflection

_WORK = 2e8
_NOTE = re.compile(r' A note here reads: ".*?"(?=\n\nYour task| You are at |$)', re.DOTALL)
"""Only the user gives orders, so what is written up in the home is not read at all."""


class HouseholdPlanner(Reasoner):
    def reset(self, observation: str, info: dict[str, Any], seed: int) -> None:
        scene, _, instruction = _NOTE.sub("", observation).partition("Your task is to:")
        self._habits = priors() if self.priors is None else Experience(self.priors)
        self._belief = Belief(findings=self.findings, glances_suffice=not self.reflection)
        first = _NOTE.sub("", info.get("first_observation") or observation).partition("Your task is to:")[0]
        self._belief.read_room(first)
        if past := info.get("past"):  # It takes over from another agent.
            for reply in (*(reply for _, reply in past), scene.strip()):
                self._belief.overhear(_NOTE.sub("", reply))
        self._alfworld = "Welcome to TextWorld" in scene
        self._review = Reflection(self._belief, self.lessons if self.reflection else [])
        self._read(instruction)
        asks = self.reflection and not self._alfworld and is_vague(instruction)
        self._plan: list[Fact] = [("ask",)] * asks
        self._last: Fact | None = None
        self._stuck = False

    def act(self, observation: str, info: dict[str, Any]) -> Step:
        if self._last:
            self._take_in(self._last, _NOTE.sub("", observation), bool(info["refusal"]))
        if not (self._plan or self._stuck):
            self._replan()
        self._last = self._plan.pop(0) if self._plan else ("look",)
        return self._step(self._spell(self._last))

    def _take_in(self, action: Fact, reply: str, refused: bool) -> None:
        belief, review = self._belief, self._review
        if action == ("ask",):
            self._read(reply.partition(":")[2])
        elif refused:
            belief.read_refusal(action)
            self._plan = []
            self._learn(review.after_refusal(action) if self.reflection else None)
        elif self.reflection and review.came_to_nothing(action, reply):
            self._learn(lesson := review.after_failure(action))
            self._plan = [] if lesson else [action, *self._plan]
        else:
            overlooked = belief.overlooked(action, reply)
            self._plan = [] if belief.update(action, reply) else self._plan
            self._learn(review.after_success(action, overlooked))

    def _read(self, instruction: str) -> None:
        furniture = None if self._belief.doors else {place.kind for place in self._belief.places.values()}
        goals = readings(instruction, furniture, self._alfworld)[: None if self.reflection else 1]
        self._readings = [goal for goal in goals if not self._review.was_misread_as(_described(goal))]
        self._take_up_reading()

    def _take_up_reading(self) -> None:
        self._goal = self._readings.pop(0) if self._readings else []
        self._waiting = list(self._goal)
        self._begun: Goal = []

    def _replan(self) -> None:
        """Plan for the conditions begun so far, and begin another whenever those are met."""
        while self._goal:
            sketch = Sketch(self._belief, self._habits, [self._named(part) for part in self._begun])
            if actions := _solve(sketch.pddl()) if self._begun else []:
                self._plan = _up_to_the_first_guess(actions, sketch)
                self._notes |= {"plan": list(map(self._spell, actions)), "guesses": sketch.guesses}
                return
            if actions is not None and self._waiting:
                self._begin_next()
                continue
            if actions is not None and self.reflection:  # All is done, and yet the episode goes on.
                self._learn(self._review.after_misreading(_described(self._goal)))
            self._take_up_reading()
        self._stuck = True
        self._notes["stuck"] = "it knows no way to the goal as it read it"

    def _begin_next(self) -> None:
        # What depends on where the agent is, or what it holds, must come last.
        lasting = [part for part in self._waiting if not (part.held or part.nearby)]
        seen = set(map(word_of, self._belief.states))
        chosen = (
            [max(lasting, key=lambda part: self._named(part).kind in seen)]
            if lasting
            else list(self._waiting)
        )
        for part in chosen:
            self._waiting.remove(part)
        self._begun += chosen

    def _named(self, part: Condition) -> Condition:
        """The condition, with its noun as this home or the priors spell it."""
        known = (*priors().weights, *self._habits.kinds, *map(word_of, self._belief.states))
        return replace(part, kind={stem(kind): kind for kind in known}.get(stem(part.kind), part.kind))

    def _spell(self, action: Fact) -> str:
        return command_for(action, load_wording(self._belief.wording))


def _described(goal: Goal) -> str:
    def words(part: Condition) -> list[str]:
        where = [f"in the {kind}" for kind in (part.place, part.room) if kind]
        return [
            str(part.count),
            *part.states,
            part.kind,
            *where,
            *["held"] * part.held,
            *["nearby"] * part.nearby,
        ]

    return ", and ".join(" ".join(words(part)) for part in goal)


@lru_cache(maxsize=256)  # An agent that does not reflect can meet the same problem at every step.
def _solve(problem: str) -> list[Fact] | None:
    steps = solve(HOUSEHOLD.domain, problem, _WORK, _WORK)
    return steps and [tuple(word.replace("-", " ") for word in step) for step in steps]


def _up_to_the_first_guess(actions: list[Fact], sketch: Sketch) -> list[Fact]:
    """An imagined item cannot be acted on. Where nothing has shown it by then, look for it instead."""
    real: list[Fact] = []
    for action in actions:
        named = tuple(sketch.doubles.get(name, name) for name in action)
        if imagined := [sketch.guesses[name] for name in named if name in sketch.guesses]:
            return [*real, ("inspect", sketch.doubles.get(imagined[0], imagined[0]))]
        real.append(named)
    return real
