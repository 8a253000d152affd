"""The agent `llm-pddl`: a model writes a goal and guesses in the world's PDDL, and the planner plans."""

import re
from collections import deque
from typing import Any, NamedTuple

from ...core.errors import InputError
from ...envs.world import world_named
from ...planners.planner import plan_repeatably
from ...planners.s_expressions import Form
from ...planners.task import format_fact
from ..agent import Step, Stop
from ..config import ModelSettings
from .chat_function import ChatFunction
from .language_agent import PROMPTS, LanguageAgent, examples_for
from .pddl_problems import KnownFacts, conventions, find_section

_MAX_PLANNER_WORK = 1e8
_MAX_REPAIRS = 2
_MAX_RECENT_EVENTS = 20
_MAX_STEPS_WITHOUT_PLAN = 4
_MAX_ERROR_LENGTH = 500
_GOAL_LINE = re.compile(r"^\(:goal .*", re.MULTILINE)
_COMMENT_LINE = re.compile(r"^; (?!Your task).*", re.MULTILINE)
_POSITION_IN_ERROR = re.compile(r"^\S+:\d+:\d+: ")


class _Proposal(NamedTuple):
    """What the model wrote: a goal, and the facts that it guesses but has not seen."""

    goal: Form
    guesses: list[Form]


class LlmPddl(LanguageAgent):
    """Asks the model for a goal whenever there is no plan, and for a repair if the goal gives no plan.

    The facts view may state the true goal. The model is not shown that goal, unless it changes because the
    user has answered a question.
    """

    view = "facts"

    def __init__(self, model: ModelSettings, world: str, function: ChatFunction | None = None) -> None:
        if world_named(world).domain is None or "facts" not in world_named(world).views:
            raise InputError(f"llm-pddl needs a fixed domain and a facts view, which the {world} world lacks")
        if model.tools or model.sees != "text":
            raise InputError("model.tools and model.sees are settings of react, and not of llm-pddl")
        super().__init__(model, world, function)

    def reset(self, observation: str, info: dict[str, Any], seed: int) -> None:
        """Begin a chat whose rules hold the world's domain, and whose examples are tasks with their goals."""
        self._known = KnownFacts(self._world)
        self._stated_goals = _GOAL_LINE.findall(observation)
        self._proposal: _Proposal | None = None
        self._plan: list[str] = []
        self._events: deque[str] = deque(maxlen=_MAX_RECENT_EVENTS)
        """What has happened lately, in lines for the model."""
        self._steps_without_plan = 0
        self._replanned_for: set[str] = set()
        """The blocked actions that have already caused a new plan for the present proposal."""

        domain = re.sub(" +", " ", self._known.domain_text)
        rules = f"{PROMPTS.pddl_form}\n\n{domain}\n{conventions(self._world).advice}"
        examples = [
            f"The task: {example.task}\nIts final goal: {example.goal}"
            for example in examples_for(self._world, self._model.examples)
        ]
        self._start_chat(PROMPTS.pddl, rules, examples, info, seed)

    def act(self, observation: str, info: dict[str, Any]) -> Step:
        """Take the plan's next action, first getting a new plan if the old one is done or blocked."""
        self._observe(observation)
        self._reflect_if_stuck(info["refusal"])
        legal = info["admissible_commands"]
        if self._plan and self._plan[0] not in legal:
            self._replan(legal)
        if not self._plan:
            self._ask_for_plan(legal)

        if not self._plan:
            self._steps_without_plan += 1
            if self._steps_without_plan == _MAX_STEPS_WITHOUT_PLAN:
                raise Stop("the model writes no problem that can be solved", self._chat.take_notes())
            return Step("", **self._chat.take_notes())  # The step is spent all the same.
        self._steps_without_plan = 0
        action = self._plan.pop(0)
        self._events.append(f"Did {action}")
        return Step(action, **self._chat.take_notes())

    def _observe(self, observation: str) -> None:
        """Take in the facts and comments. If the stated goal has changed, drop the plan."""
        self._known.observe(observation)
        self._events += _COMMENT_LINE.findall(observation)
        goals = _GOAL_LINE.findall(observation)
        if goals != self._stated_goals:
            self._stated_goals = goals
            self._plan = []
            self._events += [f"The user means: {goal}" for goal in goals]

    def _replan(self, legal: list[str]) -> None:
        """Plan again for the same proposal, without the model, after the plan's next action was blocked.

        What has been seen since the last plan, such as a closed lid, may be all that the planner needs.
        """
        blocked = self._plan[0]
        self._plan = []
        if self._proposal and blocked not in self._replanned_for:
            self._replanned_for.add(blocked)
            self._plan_for(self._proposal, legal)
        if not self._plan:
            self._events.append(f"Could not {blocked}")

    def _ask_for_plan(self, legal: list[str]) -> None:
        """Ask the model for a proposal. If it gives no plan, ask for up to `_MAX_REPAIRS` corrections."""
        self._replanned_for.clear()
        self._chat.forget()
        facts = " ".join(map(format_fact, self._known.facts))
        question = "\n".join(["Known facts:", facts, *self._events])
        for _ in range(1 + _MAX_REPAIRS):
            answer = self._chat.ask(question)
            try:
                error = self._plan_for(_read_proposal(answer), legal)
            except InputError as mistake:
                error = _POSITION_IN_ERROR.sub("", str(mistake))  # The model never saw the problem's text.
            if not error:
                return
            question = PROMPTS.pddl_again.format(error=error[:_MAX_ERROR_LENGTH])

    def _plan_for(self, proposal: _Proposal, legal: list[str]) -> str:
        """Plan for a proposal. Adopt the plan and return "", or else return why there is no plan."""
        problem = self._known.problem(proposal.goal, proposal.guesses)
        result = plan_repeatably(self._known.domain_text, problem, _MAX_PLANNER_WORK)
        if not result.actions:
            return result.reason or "the goal holds already, and yet the task is not done"
        if result.actions[0] not in legal:
            return f"the plan begins with {result.actions[0]}, which cannot be done here, so a guess is wrong"
        self._proposal = proposal
        self._plan = list(result.actions)
        self._chat.notes["plan"] = result.actions
        return ""


def _read_proposal(answer: str) -> _Proposal:
    """Return the goal and guesses in a model's answer, or raise `InputError`."""
    goal = find_section(answer, ":goal")
    init = find_section(answer, ":init")
    guesses = []
    if init and init[1:] != ["none"]:
        guesses = init.forms(1, "a fact")
    if not goal:
        raise InputError("there is no (:goal ...)")
    return _Proposal(goal, guesses)
