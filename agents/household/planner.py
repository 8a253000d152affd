"""The household's planning agent: it guesses, plans in PDDL, acts, and replans when it learns something."""

import re
from dataclasses import replace
from functools import lru_cache
from typing import Any

from ...envs.household.pddl import command_for, domain_text
from ...envs.household.scenario import Condition, word_of
from ...envs.household.wording import load_wording
from ...planners.task import Fact
from ..agent import Step
from ..reasoner import Reasoner
from ..solving import solve
from .belief import NAME, Belief
from .guessed_problem import GuessedProblem
from .instruction_parser import Goal, is_vague, readings
from .lexicon import stem
from .priors import LearnedPriors, built_in_priors
from .reflection import Reflection

_MAX_PLANNING_WORK = 2e8
_TASK_HEADING = "Your task is to:"
_NOTE = re.compile(r' A note here reads: ".*?"(?=\n\nYour task| You are at |$)', re.DOTALL)


class HouseholdPlanner(Reasoner):
    """The household's `planner`. It sees only the text, and whether its last command was refused."""

    def reset(self, observation: str, info: dict[str, Any], seed: int) -> None:
        """Read the room and the task. When taking over from another agent, also read its past replies."""
        scene, _, instruction = _without_notes(observation).partition(_TASK_HEADING)
        first_observation = _without_notes(info.get("first_observation") or observation)
        first_scene, _, _ = first_observation.partition(_TASK_HEADING)
        self._where_to_look = built_in_priors() if self.priors is None else LearnedPriors(self.priors)
        self._belief = Belief(findings=self.findings, glances_suffice=not self.reflection)
        self._belief.read_opening(first_scene)
        if info.get("past"):
            for _, reply in info["past"]:
                self._belief.overhear(_without_notes(reply))
            if scene != first_scene:  # A coordinator has no description of the present, and gives the first.
                self._belief.overhear(scene.strip())
        self._is_alfworld = "Welcome to TextWorld" in scene
        self._reflection = Reflection(self._belief, self.lessons if self.reflection else [])
        self._read_instruction(instruction)

        self._plan: list[Fact] = []
        if self.reflection and not self._is_alfworld and is_vague(instruction):
            self._plan.append(("ask",))
        self._instruction = instruction
        self._may_ask = self.reflection and not self._is_alfworld
        self._last_action: Fact | None = None
        self._is_stuck = False

    def act(self, observation: str, info: dict[str, Any]) -> Step:
        """Learn from the last reply, plan anew if that calls for it, and return the plan's next command."""
        if self._last_action:
            self._read_reply(self._last_action, _without_notes(observation), refused=bool(info["refusal"]))
        if not self._plan and not self._is_stuck:
            self._replan()
        self._last_action = self._plan.pop(0) if self._plan else ("look",)
        return self._step(self._command_for(self._last_action))

    def _read_reply(self, action: Fact, reply: str, refused: bool) -> None:
        """Update the belief, and drop the plan if the reply was not what the plan assumed."""
        if action[0] == "ask":
            _, _, answer = reply.partition(":")
            named = re.search(NAME, answer)
            if named and named[0] not in self._instruction:
                self._belief.meant = named[0]
                answer = answer.replace(named[0], f"the {word_of(named[0])}")
            self._read_instruction(answer)
        elif refused:
            self._belief.read_refusal(action)
            self._plan = []
            if self.reflection:
                self._learn(self._reflection.after_refusal(action))
        elif self.reflection and self._reflection.came_to_nothing(action, reply):
            lesson = self._reflection.after_failure(action)
            self._learn(lesson)
            if lesson:
                self._plan = []
            else:
                self._plan.insert(0, action)
        else:
            overlooked = self._belief.overlooked(action, reply)
            if self._belief.update(action, reply):
                self._plan = []
            self._learn(self._reflection.after_success(action, overlooked))

    def _read_instruction(self, instruction: str) -> None:
        """List the goals that the instruction may mean (its *readings*), and adopt the likeliest.

        Readings that a lesson rules out are skipped. Without reflection, only the likeliest is ever tried.
        """
        belief = self._belief
        all_furniture = None if belief.doors else {place.kind for place in belief.places.values()}
        goals = readings(instruction, all_furniture, self._is_alfworld, belief.table.own)
        if not self.reflection:
            goals = goals[:1]
        self._readings = [goal for goal in goals if not self._reflection.was_misread_as(_in_words(goal))]
        self._take_next_reading()

    def _take_next_reading(self) -> None:
        """Make the next reading of the instruction the goal, with none of its conditions begun."""
        self._goal = self._readings.pop(0) if self._readings else []
        self._waiting = list(self._goal)
        self._begun: Goal = []

    def _replan(self) -> None:
        """Plan for the conditions begun so far, and begin another whenever those are met.

        If there is no plan, or all the conditions are met and the episode goes on, try the next reading.
        """
        while self._goal:
            actions: list[Fact] | None = []
            if self._begun:
                goal = [self._respelled(condition) for condition in self._begun]
                problem = GuessedProblem(self._belief, self._where_to_look, goal)
                actions = _solve(domain_text(self._belief.table), problem.pddl())
                if actions:
                    self._plan = _up_to_the_first_guess(actions, problem)
                    self._notes.update(plan=list(map(self._command_for, actions)), guesses=problem.guesses)
                    return
            are_met = actions is not None
            if are_met and self._waiting:
                self._begin_next_condition()
                continue
            if are_met and self._may_ask:  # The user may have meant another thing of the same kind.
                self._may_ask = False
                kinds = [kind for c in map(self._respelled, self._goal) for kind in (c.kind, c.place) if kind]
                self._plan = [("ask", f"which {' or '.join(kinds)} do you mean?")]
                return
            if are_met and self.reflection:  # All is done, and yet the episode goes on.
                self._learn(self._reflection.after_misreading(_in_words(self._goal)))
            self._take_next_reading()
        self._is_stuck = True
        self._notes["stuck"] = "it knows no way to the goal as it read it"

    def _begin_next_condition(self) -> None:
        """Move a waiting condition to those begun, preferring one whose kind of item has been seen.

        Conditions on what the agent holds or is near come last and together, since other work would undo
        them.
        """
        lasting = [condition for condition in self._waiting if not (condition.held or condition.nearby)]
        seen_kinds = set(map(word_of, self._belief.states))
        if lasting:
            chosen = [max(lasting, key=lambda condition: self._respelled(condition).kind in seen_kinds)]
        else:
            chosen = list(self._waiting)
        for condition in chosen:
            self._waiting.remove(condition)
        self._begun += chosen

    def _respelled(self, condition: Condition) -> Condition:
        """The condition, with its noun as this home or the priors spell it: "knife" for "knives"."""
        kinds = *built_in_priors().weights, *self._where_to_look.kinds, *map(word_of, self._belief.states)
        kind_of_stem = {stem(kind): kind for kind in kinds}
        return replace(condition, kind=kind_of_stem.get(stem(condition.kind), condition.kind))

    def _command_for(self, action: Fact) -> str:
        if action[0] == "ask":
            return " ".join(action)
        return command_for(action, load_wording(self._belief.wording), self._belief.table.own)


def _without_notes(text: str) -> str:
    """Remove the home's written notes from a text. Only the user gives orders, so notes are never read."""
    return _NOTE.sub("", text)


def _in_words(goal: Goal) -> str:
    """A goal as a lesson says it: "1 hot egg in the fridge"."""
    phrases = []
    for condition in goal:
        words = [str(condition.count), *condition.states, condition.kind]
        words += [f"in the {kind}" for kind in (condition.place, condition.room) if kind]
        if condition.held:
            words.append("held")
        if condition.nearby:
            words.append("nearby")
        phrases.append(" ".join(words))
    return ", and ".join(phrases)


@lru_cache(maxsize=256)  # An agent that does not reflect can meet the same problem at every step.
def _solve(domain: str, problem: str) -> list[Fact] | None:
    """Return a plan with names as in the text ("mug 1"), [] if the goal holds, or None if none is found."""
    actions = solve(domain, problem, _MAX_PLANNING_WORK, _MAX_PLANNING_WORK)
    if actions is None:
        return None
    return [tuple(word.replace("-", " ") for word in action) for action in actions]


def _up_to_the_first_guess(actions: list[Fact], problem: GuessedProblem) -> list[Fact]:
    """Cut a plan at its first action on an imagined thing, and examine the guessed place instead.

    The agent cannot act on a thing that it has only imagined. Stand-ins get their real receptacles' names.
    """
    real_actions: list[Fact] = []
    for action in actions:
        action = tuple(problem.stand_ins.get(name, name) for name in action)
        for name in action:
            if name in problem.guesses:
                where = problem.guesses[name]
                return [*real_actions, ("inspect", problem.stand_ins.get(where, where))]
        real_actions.append(action)
    return real_actions
