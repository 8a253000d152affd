"""The household's planning agent: it guesses, plans in PDDL, acts, and replans when it learns something."""

from dataclasses import replace
from typing import Any

from ...envs.household.scenario import Condition, word_of
from ...envs.household.symbols import command_for
from ...envs.household.wording import load_wording
from ...envs.household.world import HOUSEHOLD
from ...planners.lifted import Fact
from ...planners.planner import plan_repeatably
from ...planners.validate import read_step
from ..agent import Step
from .belief import Belief
from .knowledge import priors, stem
from .problems import Sketch
from .reading import read_goal

_WORK = 2e8


class HouseholdPlanner:
    sees_legal_actions = False

    def reset(self, observation: str, info: dict[str, Any], seed: int) -> None:
        scene, _, instruction = observation.partition("Your task is to:")
        self._priors, self._belief = priors(), Belief()
        self._belief.read_room(scene)
        self._waiting = read_goal(instruction)
        self._begun: list[Condition] = []
        self._plan: list[Fact] = []
        self._last: Fact | None = None
        self._stuck = False

    def act(self, observation: str, info: dict[str, Any]) -> Step:
        if self._last and self._belief.update(self._last, observation, refused=bool(info["refusal"])):
            self._plan = []
        notes = {} if self._plan or self._stuck else self._replan()
        self._last = self._plan.pop(0) if self._plan else ("look",)
        return Step(self._spell(self._last), **notes)

    def _replan(self) -> dict[str, Any]:
        """Plan for the conditions begun so far, and begin another whenever those are met."""
        while True:
            if self._begun:
                sketch = Sketch(self._belief, self._priors, [self._named(part) for part in self._begun])
                if (actions := _solve(sketch.pddl())) is None:
                    break
                if actions:
                    self._plan = _up_to_the_first_guess(actions, sketch)
                    return {"plan": list(map(self._spell, actions)), "guesses": sketch.guesses}
            if not self._waiting:
                break
            self._begin_next()
        self._stuck = True
        return {"stuck": "it knows no way to the goal as it read it"}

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
        kinds = {stem(kind): kind for kind in (*self._priors.weights, *map(word_of, self._belief.states))}
        return replace(part, kind=kinds.get(stem(part.kind), part.kind))

    def _spell(self, action: Fact) -> str:
        return command_for(action, load_wording(self._belief.wording))


def _solve(problem: str) -> list[Fact] | None:
    for optimal in (True, False):
        result = plan_repeatably(HOUSEHOLD.domain, problem, optimal, _WORK)
        if result.status != "timeout":
            break
    steps = [tuple(word.replace("-", " ") for word in read_step(action)) for action in result.actions]
    return steps if result.status == "solved" else None


def _up_to_the_first_guess(actions: list[Fact], sketch: Sketch) -> list[Fact]:
    """An imagined item cannot be acted on. Where nothing has shown it by then, look for it instead."""
    real: list[Fact] = []
    for action in actions:
        named = tuple(sketch.doubles.get(name, name) for name in action)
        if imagined := [sketch.guesses[name] for name in named if name in sketch.guesses]:
            return [*real, ("inspect", sketch.doubles.get(imagined[0], imagined[0]))]
        real.append(named)
    return real
