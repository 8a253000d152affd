"""The model writes a goal and guesses for the world's domain, and repairs them; the planner plans."""

import re
from collections import deque
from typing import Any

from ...core.errors import InputError
from ...envs.world import world_named
from ...planners.planner import plan_repeatably
from ...planners.s_expressions import Form
from ...planners.task import format_fact
from ..agent import Step, Stop
from ..config import ModelSettings
from .language_agent import PROMPTS, LanguageAgent, examples_for
from .pddl_problems import KnownFacts, conventions, find_section

_WORK, _REPAIRS, _RECENT, _MAX_FAILURES = 1e8, 2, 20, 4
_GOAL, _REMARK = re.compile(r"^\(:goal .*", re.MULTILINE), re.compile(r"^; (?!Your task).*", re.MULTILINE)


class LlmPddl(LanguageAgent):
    """The facts view may state the goal. The model is not shown that, unless the user's answer changes it."""

    view = "facts"

    def __init__(self, model: ModelSettings, world: str) -> None:
        if world_named(world).domain is None or "facts" not in world_named(world).views:
            raise InputError(f"llm-pddl needs a fixed domain and a facts view, which the {world} world lacks")
        super().__init__(model, world)

    def reset(self, observation: str, info: dict[str, Any], seed: int) -> None:
        self._knowledge, self._stated = KnownFacts(self._world), _GOAL.findall(observation)
        domain = re.sub(" +", " ", self._knowledge.domain_text)
        rules = f"{PROMPTS.pddl}\n\n{domain}\n{conventions(self._world).advice}"
        examples = [
            f"The task: {example.task}\nIts final goal: {example.goal}"
            for example in examples_for(self._world, self._model.examples)
        ]
        self._begin(rules, examples, info, seed)
        self._aim: tuple[Form, list[Form]] | None = None
        self._plan: list[str] = []
        self._events: deque[str] = deque(maxlen=_RECENT)
        self._failures, self._replanned = 0, set[str]()

    def act(self, observation: str, info: dict[str, Any]) -> Step:
        self._knowledge.see(observation)
        self._events += _REMARK.findall(observation)
        stated = _GOAL.findall(observation)
        if stated != self._stated:
            self._stated, self._plan = stated, []
            self._events += [f"The user means: {goal}" for goal in stated]
        self._reflect_if_stuck(info["refusal"])
        legal = info["admissible_commands"]
        if self._plan and self._plan[0] not in legal:
            self._mend(legal)
        if not self._plan:
            self._consult(legal)
        # A step for which the model gave nothing usable is spent on an empty command.
        self._failures = 0 if self._plan else self._failures + 1
        if self._failures == _MAX_FAILURES:
            raise Stop("the model writes no problem that can be solved", self._chat.take_notes())
        action = self._plan.pop(0) if self._plan else ""
        if action:
            self._events.append(f"Did {action}")
        return Step(action, **self._chat.take_notes())

    def _mend(self, legal: list[str]) -> None:
        """What was seen since, such as a closed lid, may call for another plan and no new guess."""
        blocked, self._plan = self._plan[0], []
        if self._aim and blocked not in self._replanned:
            self._replanned.add(blocked)
            if not self._solve(*self._aim, legal):
                return
        self._events.append(f"Could not {blocked}")

    def _consult(self, legal: list[str]) -> None:
        self._replanned.clear()
        self._chat.forget()
        question = "\n".join(
            ["Known facts:", " ".join(map(format_fact, self._knowledge.facts)), *self._events]
        )
        for _ in range(1 + _REPAIRS):
            text = self._chat.ask(question)
            try:
                goal, init = find_section(text, ":goal"), find_section(text, ":init")
                guesses = init.forms(1, "a fact") if init and init[1:] != ["none"] else []
                error = self._solve(goal, guesses, legal) if goal else "there is no (:goal ...)"
            except InputError as mistake:
                error = re.sub(r"^\S+:\d+:\d+: ", "", str(mistake))
            if not error:
                return
            question = PROMPTS.pddl_again.format(error=error[:500])

    def _solve(self, goal: Form, guesses: list[Form], legal: list[str]) -> str:
        """Take up a plan for this goal, or say why there is none."""
        problem = self._knowledge.problem(goal, guesses)
        result = plan_repeatably(self._knowledge.domain_text, problem, _WORK)
        if not result.actions:
            return result.reason or "the goal holds already, and yet the task is not done"
        if result.actions[0] not in legal:
            return f"the plan begins with {result.actions[0]}, which cannot be done here, so a guess is wrong"
        self._aim, self._plan = (goal, guesses), list(result.actions)
        self._chat.notes["plan"] = result.actions
        return ""
