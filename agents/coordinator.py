"""An agent that chooses which of several options plays a task, and escalates to a dearer one in trouble."""

from typing import Any

from ..core.errors import InputError
from ..envs.views import text_of
from .agent import Step, Stop, merge_notes, probability_in, tokens_in
from .awaiting import awaited
from .config import CoordinatorSettings, Option
from .coordinator_policy import Policy, opening_of
from .parts import SEPARATOR, nested, nested_notes, parts_in, template_of

_PART = "coordinator"
_CATCHING_UP = "catching up"
_LEGAL_ACTIONS = ("admissible_commands", "action_mask")
_PROBABILITIES = ("confidence", "certainty")
"""The notes that say how sure an option is of winning, and of its action."""
_DOUBTS = (*_PROBABILITIES, "stuck")
"""The notes in which an option doubts itself. They do not hold for the option that takes over."""

Info = dict[str, Any]
Notes = dict[str, Any]


class Watch:
    """Follows one option's play, and says when the next option should take over."""

    def __init__(self, settings: CoordinatorSettings) -> None:
        self._settings = settings
        self._steps = 0
        self._fruitless_steps = 0
        """How many steps in a row were refused, or got a reply that had been seen before."""
        self._replies: set[str] = set()

    def see(self, reply: str | None, was_refused: bool) -> None:
        """Take in the outcome of a step. `reply` is None in a view without text."""
        self._steps += 1
        is_fruitless = was_refused or reply in self._replies
        self._fruitless_steps = self._fruitless_steps + 1 if is_fruitless else 0
        if reply is not None:
            self._replies.add(reply)

    def trouble(self) -> str:
        """Return why the option should not be asked for another step, or ""."""
        if self._fruitless_steps >= self._settings.patience:
            return f"is stuck: nothing new in {self._fruitless_steps} steps"
        if self._settings.max_steps and self._steps >= self._settings.max_steps:
            return f"is slow: not done in {self._steps} steps"
        return ""

    def doubt(self, notes: Notes) -> str:
        """Return why the action that came with these notes should not be played, or ""."""
        if notes.get("stuck"):
            return f"is stuck: {notes['stuck']}"
        for name in _PROBABILITIES:
            probability = probability_in(notes, name)
            if probability is not None and probability < self._settings.min_confidence:
                return f"is unsure: its {name} is {probability:.2f}"
        return ""


class Coordinator:
    """Plays with one option at a time, and never goes back to a cheaper one.

    Args:
        settings: The table `[coordinator]` of the agent's file.
        agents: A fresh agent for each option, cheapest first. Each is reset only if it comes to play.
        policy: What picks the option that starts. With None, the first does.
        instruction: The task.

    Raises:
        InputError: If the agents do not all have the same view.
    """

    def __init__(
        self, settings: CoordinatorSettings, agents: dict[str, Any], policy: Policy | None, instruction: str
    ) -> None:
        self._settings = settings
        self.agents = agents
        self._policy = policy
        self._instruction = instruction
        self.lessons: dict[str, Any] = {}
        """The lessons of each option that has played a try at this scenario."""

        views = {name: getattr(agent, "view", "text") for name, agent in agents.items()}
        if len(set(views.values())) > 1:
            raise InputError(f"a coordinator's options must have one view, but they have {views}")
        [self.view] = set(views.values())
        self.privileged = any(getattr(agent, "privileged", False) for agent in agents.values())
        self.hand_built = any(getattr(agent, "hand_built", False) for agent in agents.values())
        self.sees_legal_actions = any(getattr(agent, "sees_legal_actions", True) for agent in agents.values())
        self.declared_parts = [_PART]
        for name, agent in agents.items():
            self.declared_parts += nested(name, template_of(agent))

    def reset(self, observation: Any, info: Info, seed: int) -> None:
        """Choose the option that starts, and reset it."""
        self._seed = seed
        # The coordinator may itself be taking over, in the middle of an episode.
        self._first_observation = info.get("first_observation", observation)
        self._past: list[tuple[Any, str | None]] = list(info.get("past", ()))
        self._last_step: Step | None = None
        self._notes: Notes = {"parts": [_PART]}
        """The notes that have gathered for the coming step."""
        chosen = self._choose()
        self._notes["option"] = chosen
        self._start(chosen, observation, info)

    def act(self, observation: Any, info: Info) -> Step:
        """Return the present option's action, after escalating for as long as there is trouble."""
        if self._last_step:
            reply = text_of(observation)
            self._past.append((self._last_step.action, reply))
            self._watch.see(reply, was_refused=bool(info["refusal"]))
        action, trouble = self._propose(observation, info)
        while trouble:
            self._escalate(trouble, info)
            action, trouble = self._propose(observation, info)
        self._last_step = Step(action, **self._notes)
        self._notes = {}
        return self._last_step

    def finish(self, observation: Any, info: Info) -> Notes:
        """Show the last option how the episode ended, and return its notes."""
        notes: Notes = awaited(self._agent.finish(observation, self._shown(info)))
        self._keep_lessons()
        if parts_in(notes) or tokens_in(notes):
            return self._priced(notes, calls=0)
        return notes

    @property
    def _agent(self) -> Any:
        return self.agents[self._playing]

    @property
    def _next_option(self) -> str | None:
        names = [*self.agents, None]
        return names[names.index(self._playing) + 1]

    def _choose(self) -> str:
        """Return the cheapest option whose chance of winning is within the tolerance of the best chance."""
        if self._policy is None:
            return next(iter(self.agents))
        opening = opening_of(self._instruction, self._first_observation)
        chances = {name: self._policy.options[name].win_probability(opening) for name in self.agents}
        self._notes["chances"] = {name: round(chance, 3) for name, chance in chances.items()}
        return first_good_enough(chances, self._settings.tolerance)

    def _start(self, option: str, observation: Any, info: Info) -> None:
        self._playing = option
        self._watch = Watch(self._settings)
        if self.lessons.get(option) is not None:
            self._agent.lessons = self.lessons[option]
        awaited(self._agent.reset(observation, self._shown(info), self._seed))

    def _propose(self, observation: Any, info: Info) -> tuple[Any, str]:
        """Return the present option's action, and any reason to escalate in place of playing it."""
        is_last = self._next_option is None
        if not is_last and self._watch.trouble():
            return None, self._watch.trouble()
        try:
            step: Step = awaited(self._agent.act(observation, self._shown(info)))
        except Stop as stop:
            self._add_notes(stop.notes)
            if is_last or stop.is_error:
                stop.notes, self._notes = self._notes, {}
                raise
            return None, f"gave up: {stop}"
        self._add_notes(step.notes)
        return step.action, "" if is_last else self._watch.doubt(step.notes)

    def _escalate(self, reason: str, info: Info) -> None:
        """Start the next option on the episode so far. Each earlier step costs it the price of a call."""
        option = self._next_option
        assert option is not None
        self._keep_lessons()
        notes: Notes = {"parts": [_PART], "option": option, "escalated": f"{self._playing} {reason}"}
        if self._past:
            part = option + SEPARATOR + _CATCHING_UP
            notes["parts"] = [_PART, option, part]
            price = self._settings.options[option].price
            if price:
                notes["part_costs"] = {part: price * len(self._past)}
        earlier_notes = {name: note for name, note in self._notes.items() if name not in _DOUBTS}
        self._notes = merge_notes(earlier_notes, notes)
        history = {"past": list(self._past), "first_observation": self._first_observation}
        self._start(option, self._first_observation, info | history)

    def _add_notes(self, notes: Notes) -> None:
        self._notes = merge_notes(self._notes, self._priced(notes, reasoner_calls(notes)))

    def _priced(self, notes: Notes, calls: int) -> Notes:
        """Return the present option's notes as a call of the part that has its name, with what that cost."""
        outer = nested_notes(self._playing, notes)
        cost = cost_of(self._settings.options[self._playing], calls, tokens_in(notes))
        if cost:
            outer["part_costs"] = {self._playing: cost} | outer.get("part_costs", {})
        return outer

    def _keep_lessons(self) -> None:
        self.lessons = self.lessons | {self._playing: getattr(self._agent, "lessons", None)}

    def _shown(self, info: Info) -> Info:
        """Return `info` without what the present option does not ask for, though another option does."""
        withheld: list[str] = []
        if not getattr(self._agent, "privileged", False):
            withheld.append("env")
        if not getattr(self._agent, "sees_legal_actions", True):
            withheld += _LEGAL_ACTIONS
        return {key: value for key, value in info.items() if key not in withheld}


def first_good_enough(chances: dict[str, float], tolerance: float) -> str:
    """Return the first option whose chance of winning is no more than `tolerance` below the best."""
    best = max(chances.values())
    return next(name for name, chance in chances.items() if chance >= best - tolerance)


def reasoner_calls(notes: Notes) -> int:
    """Return how often an option's reasoner was called on a step. A program's later steps need no call."""
    return sum(part.rpartition(SEPARATOR)[2] == "reasoner" for part in parts_in(notes))


def cost_of(option: Option, calls: int, tokens: int | None) -> float:
    """Return what an option's prices come to."""
    return option.price * calls + option.token_price * (tokens or 0)
