"""Lets another agent take over an episode, from any of its steps."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from ...agents.agent import Agent, Step
from ...agents.awaiting import awaited
from ...agents.factory import AgentFactory, AgentLabel
from ...agents.sources import Description
from ...core.checks import whole_number
from ...core.errors import InputError
from ...envs.episode import Episode
from ...envs.scenario import Scenario
from ...envs.views import make_view
from ..traces.trace import Trace, Turn
from .runner import EpisodeRunner, Job


def hand_over(trace: Trace, agent: Description, step: int) -> Trace:
    """Return the episode that follows if an agent takes over after a trace's first `step` steps.

    The new trace is labelled as privileged, or as having seen the legal actions, if either agent was.

    Raises:
        InputError: If the trace has no such step, or the agent's view is not the trace's.
    """
    whole_number("step", step, 0, len(trace.steps))
    view = trace.env_arguments.view
    agents_view = getattr(AgentFactory(agent).check(trace.scenario), "view", "text")
    if agents_view != view:
        raise InputError(f"the episode was played in the {view} view, but the agent's view is {agents_view}")
    factory = _TakeoverFactory(agent, past=trace.steps[:step], opening=_opening_at(trace, step))
    runner = EpisodeRunner(factory, trace.env_arguments.max_steps)
    (played,) = runner.play(Job(trace.scenario, trace.seed))
    if step == 0:
        return played
    given_to_either = {
        "privileged": played.agent.privileged or trace.agent.privileged,
        "sees_legal_actions": played.agent.sees_legal_actions or trace.agent.sees_legal_actions,
    }
    return played.model_copy(update={"agent": played.agent.model_copy(update=given_to_either)})


def _opening_at(trace: Trace, step: int) -> Any:
    """Describe the state after `step` steps as a first observation would, or return None if not in text.

    The agent that takes over needs this, since the reply to the last step would not tell it the task.
    """
    if trace.observation is None:
        return None
    snapshot = trace.fork(step).unwrapped.snapshot()  # type: ignore[attr-defined]
    without_reply = replace(snapshot, exchange=("", "", ""))
    episode = Episode.restored(without_reply)
    opening, _info = make_view(trace.env_arguments.view, episode.packed.world, []).observe(episode)
    return opening


@dataclass(frozen=True)
class _TakeoverFactory(AgentFactory):
    """Makes agents that first repeat the steps in `past`, and then begin with `opening` as an observation."""

    past: tuple[Turn, ...] = ()
    opening: Any = None

    def make(self, scenario: Scenario) -> Agent:
        return _TakeoverAgent(super().make(scenario), self.past, self.opening)

    def label(self, agent: Agent | None) -> AgentLabel:
        return super().label(agent.wrapped if isinstance(agent, _TakeoverAgent) else agent)


class _TakeoverAgent:
    """Repeats the past steps, and only then starts the agent that it wraps."""

    def __init__(self, agent: Agent, past: tuple[Turn, ...], opening: Any) -> None:
        self.wrapped = agent
        self._past = past
        self._opening = opening
        self._steps_taken = 0

    def __getattr__(self, name: str) -> Any:
        return getattr(self.wrapped, name)

    def reset(self, observation: Any, info: dict[str, Any], seed: int) -> None:
        self._seed = seed
        self._first_observation = observation

    def act(self, observation: Any, info: dict[str, Any]) -> Any:
        position = self._steps_taken
        self._steps_taken += 1
        if position < len(self._past):
            step = Step(self._past[position].action)
            step.notes = self._past[position].notes
            return step
        if position == len(self._past):
            observation = self._opening or observation
            past = [(turn.action, turn.observation) for turn in self._past]
            info = info | {"refusal": "", "past": past, "first_observation": self._first_observation}
            start: Callable[..., Any] = self.wrapped.reset
            awaited(start(observation, info, self._seed))
        return self.wrapped.act(observation, info)
