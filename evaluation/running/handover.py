"""Lets another agent take over an episode, from any of its steps."""

from dataclasses import dataclass, replace
from typing import Any

from ...agents.agent import Agent, Step
from ...agents.factory import AgentFactory, AgentLabel, Description
from ...core.checks import whole_number
from ...core.errors import InputError
from ...envs.episode import Episode
from ...envs.scenario import Scenario
from ...envs.views import WordView
from ..traces.trace import Trace, Turn
from .runner import EpisodeRunner, Job


def hand_over(trace: Trace, agent: Description, step: int) -> Trace:
    """Return the episode that follows if an agent takes over after so many of a trace's steps.

    It is labelled as privileged, or as having seen the legal actions, if either agent was.

    Raises:
        InputError: If the trace has no such step, or the agent's view is not the trace's.
    """
    whole_number("step", step, 0, len(trace.steps))
    factory, view = AgentFactory(agent), trace.env_arguments.view
    wanted = getattr(factory.check(trace.scenario), "view", "text")
    if wanted != view:
        raise InputError(f"the episode was played in the {view} view, but the agent's view is {wanted}")
    opening = None
    if trace.observation is not None:
        # A reply alone would not tell the task. With none, the view describes the state as it does a start.
        snapshot = trace.fork(step).unwrapped.snapshot()  # type: ignore[attr-defined]
        opening = WordView(view).observe(Episode.restored(replace(snapshot, exchange=("", "", ""))))[0]
    runner = EpisodeRunner(
        _Succession(agent, past=trace.steps[:step], opening=opening), trace.env_arguments.max_steps
    )
    played = runner.play(Job(trace.scenario, trace.seed))[0]
    if step == 0:
        return played
    given = {
        "privileged": played.agent.privileged or trace.agent.privileged,
        "sees_legal_actions": played.agent.sees_legal_actions or trace.agent.sees_legal_actions,
    }
    return played.model_copy(update={"agent": played.agent.model_copy(update=given)})


@dataclass(frozen=True)
class _Succession(AgentFactory):
    past: tuple[Turn, ...] = ()
    opening: str | None = None

    def make(self, scenario: Scenario) -> Agent:
        return _Heir(super().make(scenario), self.past, self.opening)

    def label(self, agent: Agent | None) -> AgentLabel:
        return super().label(agent.wrapped if isinstance(agent, _Heir) else agent)


class _Heir:
    """Repeats the past, and only then starts the agent."""

    def __init__(self, agent: Agent, past: tuple[Turn, ...], opening: str | None) -> None:
        self.wrapped, self._past, self._opening, self._step = agent, past, opening, -1

    def __getattr__(self, name: str) -> Any:
        return getattr(self.wrapped, name)

    def reset(self, observation: Any, info: dict[str, Any], seed: int) -> None:
        self._seed, self._first = seed, observation

    def act(self, observation: Any, info: dict[str, Any]) -> Any:
        self._step += 1
        if self._step < len(self._past):
            step = Step(self._past[self._step].action)
            step.notes = self._past[self._step].notes
            return step
        if self._step == len(self._past):
            past = [(turn.action, turn.observation) for turn in self._past]
            observation, info = (
                self._opening or observation,
                info | {"refusal": "", "past": past, "first_observation": self._first},
            )
            self.wrapped.reset(observation, info, self._seed)
        return self.wrapped.act(observation, info)
